#include "runtime/definitions.h"

#include "runtime/arena.h"
#include "runtime/clock.h"
#include "runtime/intern.h"
#include "runtime/listener.h"
#include "runtime/process.h"
#include "runtime/ring_space.h"
#include "runtime/stream.h"
#include "runtime/system.h"
#include "util/guest.h"
#include "util/program_name.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Pairs come at doubling intervals, so a killed process never leaves a stretch of events longer
 * than the one over which the clock's rate was measured. The longest is under a second. */
#define SHORTEST_PAIR_INTERVAL_TICKS (UINT64_C(1) << 18)
#define LONGEST_PAIR_INTERVAL_TICKS (UINT64_C(1) << 30)

/* Names are never overwritten, so a process's may take only this part of a ring. */
#define RING_SHARE_DIVISOR 8

/* An interned name keeps its category, role and flags in its tag. */
#define ROLE_SHIFT 16
#define FLAGS_SHIFT 32

static void write_name(struct ittg_interned *name);
static void write_note(struct ittg_interned *note);
static bool names_fill_their_share(void);

static struct ittg_intern_table names = {.entry_size = sizeof(struct ittg_interned),
                                         .added = write_name,
                                         .is_full = names_fill_their_share};
static struct ittg_intern_table notes = {.entry_size = sizeof(struct ittg_interned),
                                         .added = write_note};

static struct {
    struct ittg_stream lasting;
    struct ittg_stream overwritable; /* A ring overwrites this with the events of its time. */
    bool has_gpu_pair;
    uint32_t gpu_pair_slot; /* In a ring, the newest is here. */
} * streams;

static struct ittg_clock_pair_record oldest_pair;
static uint64_t next_pair_ticks;
static uint32_t track_count, clock_count;

static bool names_fill_their_share(void)
{
    return ittg_process_is_ring() &&
           streams->lasting.sequence > ittg_ring_space()->count / RING_SHARE_DIVISOR;
}

static void put_in_stream(const struct ittg_record *record, bool lasting)
{
    struct ittg_stream *stream =
        lasting || !ittg_process_is_ring() ? &streams->lasting : &streams->overwritable;
    size_t words = ittg_record_words(record);
    if (ittg_chunk_has_room(&stream->writer, words) ||
        ittg_stream_next_chunk(stream, words, 0, NULL))
        ittg_chunk_put_record(&stream->writer, record);
}

static void put(const struct ittg_record *record)
{
    put_in_stream(record,
                  record->kind != ITTG_RECORD_CLOCK_PAIR && record->kind != ITTG_RECORD_ALIVE);
}

static struct ittg_record with_text(enum ittg_record_kind kind, const void *fields, size_t size,
                                    const char *text)
{
    return (struct ittg_record){kind,
                                {{fields, size}, {text, strnlen(text, ITTG_MAX_TEXT)}, {"", 1}}};
}

static void put_with_text(enum ittg_record_kind kind, const void *fields, size_t size,
                          const char *text)
{
    struct ittg_record record = with_text(kind, fields, size, text);
    put(&record);
}

static void put_with_texts(enum ittg_record_kind kind, const void *fields, size_t size,
                           const char *first, const char *second)
{
    put(&(struct ittg_record){
        kind, {{fields, size}, {first, strlen(first) + 1}, {second, strlen(second) + 1}}});
}

static void write_name(struct ittg_interned *name)
{
    ITTG_TELL_LISTENER(name(name->id, name->text));
    if (!streams->lasting.writer_number)
        return;
    struct ittg_name_record fields = {
        .facts = {(uint16_t)name->tag, (uint16_t)(name->tag >> ROLE_SHIFT),
                  (uint32_t)(name->tag >> FLAGS_SHIFT), name->number},
        .id = name->id,
    };
    /* The table that overflowed may be one of the ITT API's, which hands on only a text. */
    if (strncmp(name->text, ITTG_OVERFLOW_PREFIX, strlen(ITTG_OVERFLOW_PREFIX)) == 0)
        fields.facts.flags |= ITTG_NAME_OVERFLOW;
    put_with_texts(ITTG_RECORD_NAME, &fields, sizeof(fields), name->domain, name->text);
}

static void write_note(struct ittg_interned *note)
{
    ittg_definitions_writer_locked();
    put_with_texts(ITTG_RECORD_NOTE, NULL, 0, note->text, note->domain);
}

static void put_process(const struct ittg_process_record *process)
{
    uint32_t pid_namespace = (uint32_t)ittg_system_pid_namespace();
    char name[NAME_MAX + 1];

    ittg_program_name_of(program_invocation_name, name, sizeof(name));
    put(ITTG_RECORD_OF(ITTG_RECORD_PROCESS, *process, {name, strlen(name) + 1},
                       {&pid_namespace, sizeof(pid_namespace)}));
}

uint32_t ittg_definitions_writer_locked(void)
{
    if (streams->lasting.writer_number)
        return streams->lasting.writer_number;

    ITTG_AS_GUEST;
    struct ittg_process_record process = {ittg_system_process_identity(), (uint32_t)getpid(),
                                          (uint32_t)getppid()};
    streams->lasting.writer_number = streams->overwritable.writer_number =
        ittg_run_file_add_writer(&ittg_process_file, process.identity);
    streams->overwritable.thread_number = ITTG_CLOCKS_THREAD;
    put_process(&process);
    put(ITTG_RECORD_OF(ITTG_RECORD_CLOCK_PAIR, oldest_pair));
    for (struct ittg_interned *name = names.first; name; name = name->next)
        write_name(name);
    return streams->lasting.writer_number;
}

uint32_t ittg_define_writer(void)
{
    ittg_process_lock();
    uint32_t number = ittg_definitions_writer_locked();
    ittg_process_unlock();
    return number;
}

int ittg_definitions_start(const struct ittg_clock_pair_record *first_pair)
{
    streams = ittg_arena_allocate_unforked(sizeof(*streams));
    if (!streams)
        return ENOMEM;
    oldest_pair = *first_pair;
    ittg_define_writer();
    return 0;
}

void ittg_definitions_name_thread_locked(const struct ittg_thread_name_record *thread,
                                         const char *name, bool lasting)
{
    struct ittg_record record = with_text(ITTG_RECORD_THREAD_NAME, thread, sizeof(*thread), name);
    ittg_definitions_writer_locked();
    put_in_stream(&record, lasting && !names_fill_their_share());
}

uint64_t ittg_definitions_put_due_pair_locked(void)
{
    if (ittg_clock_ticks() >= next_pair_ticks) {
        struct ittg_clock_pair_record pair = ittg_clock_read_pair();
        put(ITTG_RECORD_OF(ITTG_RECORD_CLOCK_PAIR, pair));
        uint64_t interval = MAX(pair.ticks - oldest_pair.ticks, SHORTEST_PAIR_INTERVAL_TICKS);
        next_pair_ticks = pair.ticks + MIN(interval, LONGEST_PAIR_INTERVAL_TICKS);
    }
    return next_pair_ticks;
}

void ittg_definitions_finish_locked(void)
{
    if (!streams->lasting.writer_number)
        return;
    struct ittg_clock_pair_record pair = ittg_clock_read_pair();
    struct ittg_process_end_record end = {pair.ticks};
    put(ITTG_RECORD_OF(ITTG_RECORD_CLOCK_PAIR, pair));
    put(ITTG_RECORD_OF(ITTG_RECORD_PROCESS_END, end));
    ittg_stream_seal(&streams->lasting);
    ittg_stream_seal(&streams->overwritable);
}

uint32_t ittg_define_name_with(struct ittg_name_facts facts, const char *domain, const char *text)
{
    uint64_t tag =
        facts.category | (uint64_t)facts.role << ROLE_SHIFT | (uint64_t)facts.flags << FLAGS_SHIFT;
    struct ittg_interned *name = ittg_intern_numbered(&names, tag, facts.number, domain, text);
    if (name)
        return name->id;
    /* Events already under way may use this id; in a stopped capture an unknown one is allowed. */
    ittg_process_stop(ENOMEM);
    return ITTG_MAX_ID;
}

uint32_t ittg_define_compiled_object(void)
{
    static uint32_t count;
    return __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
}

void ittg_define_note(const char *text)
{
    ittg_intern(&notes, 0, NULL, text);
}

void ittg_define_note_item(const char *heading, const char *item)
{
    ittg_intern(&notes, 0, item, heading);
}

static void define(enum ittg_record_kind kind, void *fields, size_t size, uint32_t *id,
                   uint32_t *count, const char *name)
{
    ittg_process_lock();
    ittg_definitions_writer_locked();
    if (!*id && *count < ITTG_MAX_ID)
        *id = ++*count;
    if (*id)
        put_with_text(kind, fields, size, name);
    ittg_process_unlock();
}

void ittg_define_queue(struct ittg_track_record *track, const char *name)
{
    define(ITTG_RECORD_TRACK, track, sizeof(*track), &track->id, &track_count, name);
}

void ittg_define_gpu_clock(struct ittg_clock_record *clock, const char *name)
{
    define(ITTG_RECORD_CLOCK, clock, sizeof(*clock), &clock->id, &clock_count, name);
}

void ittg_define_record(const struct ittg_record *record)
{
    ittg_process_lock();
    ittg_definitions_writer_locked();
    put(record);
    ittg_process_unlock();
}

/* Each chunk has a pair of the CPU's clock, but GPU work has no other tie to time. */
static void keep_newest_gpu_pair(void)
{
    if (streams->has_gpu_pair)
        ittg_ring_keep_for_events(ittg_ring_space(), streams->gpu_pair_slot, false);
    streams->has_gpu_pair = true;
    streams->gpu_pair_slot = streams->overwritable.space.slot;
    ittg_ring_keep_for_events(ittg_ring_space(), streams->gpu_pair_slot, true);
}

void ittg_define_gpu_clock_pair(const struct ittg_clock_pair_record *pair)
{
    ittg_process_lock();
    ittg_definitions_writer_locked();
    put(ITTG_RECORD_OF(ITTG_RECORD_CLOCK_PAIR, *pair));
    if (ittg_process_is_ring() && streams->overwritable.writer.chunk)
        keep_newest_gpu_pair();
    ittg_process_unlock();
}

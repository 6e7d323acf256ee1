#include "runtime/thread_events.h"

#include "capture/control.h"
#include "runtime/background.h"
#include "runtime/process.h"
#include "runtime/run_control.h"
#include "util/guest.h"

/* The longest event is a TICKS record and a long begin. */
#define LONGEST_EVENT_WORDS (1 + sizeof(struct ittg_ticks_record) / sizeof(uint32_t) + 2)

/* The hot path never reads the control word, so it hands over after this many words. */
#define HOT_WORDS 2048u

bool ittg_thread_all_cold;

void ittg_thread_stay_cold(void)
{
    if (!ittg_thread_all_are_cold())
        __atomic_store_n(&ittg_thread_all_cold, true, __ATOMIC_RELAXED);
    ittg_thread_close_hot_path(ittg_thread_self());
    if (ittg_thread_self()
            ->paused_word) /* Threads share their stand-ins, so those are only read. */
        ittg_thread_self()->paused_word = NULL;
}

static bool is_paused(const struct ittg_thread *thread)
{
    return ittg_control_is_paused(thread->control);
}

static uint32_t listed_count(const struct ittg_thread *thread)
{
    return ittg_chunk_listed_spans(thread->depth);
}

static const struct ittg_open_span *gather_open_spans(struct ittg_thread *thread)
{
    for (uint32_t i = 0; i < listed_count(thread); i++)
        thread->listed[i] = (struct ittg_open_span){thread->begin_ticks[i], thread->names[i],
                                                    (thread->owners[i] & ITTG_CUT_BY_PAUSE) != 0};
    return thread->listed;
}

__attribute__((noinline)) static bool open_chunk(struct ittg_thread *thread, size_t words)
{
    struct ittg_stream *stream = &thread->stream;
    if (!stream->writer.chunk && ittg_process_has_stopped())
        return false;

    ITTG_HOLD_SIGNALS_IF(thread->holds_signals);
    ITTG_AS_GUEST;
    ittg_thread_set_self(&ittg_thread_busy);
    ittg_thread_close_hot_path(thread);
    /* Spans that begin during a pause have no time until it ends. */
    ittg_stream_next_chunk(stream, words, is_paused(thread) ? 0 : thread->depth,
                           gather_open_spans(thread));
    const struct ittg_chunk_header *chunk = stream->writer.chunk;
    if (chunk) {
        thread->last_ticks = chunk->base_ticks;
        if (chunk->sequence == 0)
            ittg_thread_note_system_name(thread);
        ittg_background_run_if_needed();
    }
    ittg_thread_set_self(thread);
    return chunk;
}

static bool make_room(struct ittg_thread *thread, size_t words)
{
    return ITTG_LIKELY(ittg_chunk_has_room(&thread->stream.writer, words)) ||
           open_chunk(thread, words);
}

static bool put(struct ittg_thread *thread, const struct ittg_record *record)
{
    if (!make_room(thread, ittg_record_words(record)))
        return false;
    ittg_chunk_put_record(&thread->stream.writer, record);
    return true;
}

static void note_pause(struct ittg_thread *thread, const struct ittg_file_header *header)
{
    for (uint32_t i = 0; i < listed_count(thread); i++)
        thread->owners[i] |= ITTG_CUT_BY_PAUSE;
    struct ittg_paused_record paused = {__atomic_load_n(&header->paused_ns, __ATOMIC_RELAXED)};
    thread->wrote_paused = put(thread, ITTG_RECORD_OF(ITTG_RECORD_PAUSED, paused));
}

static void list_open_spans(struct ittg_thread *thread, const struct ittg_file_header *header)
{
    uint64_t now = ittg_clock_ticks();
    for (uint32_t i = 0; i < listed_count(thread); i++)
        thread->begin_ticks[i] = thread->begin_ticks[i] ?: now;
    struct ittg_resumed_record resumed = {
        .ns = __atomic_load_n(&header->resumed_ns, __ATOMIC_RELAXED), .depth = thread->depth};
    put(thread, ITTG_RECORD_OF(
                    ITTG_RECORD_RESUMED, resumed,
                    {gather_open_spans(thread), listed_count(thread) * sizeof(*thread->listed)}));
    thread->wrote_paused = false;
}

/* A whole pause may have come and gone since the thread last looked. */
__attribute__((noinline)) static struct ittg_thread *follow_control_word(void)
{
    const struct ittg_file_header *header = ittg_process_file.header;
    struct ittg_thread *thread = ittg_thread_attach();
    uint32_t word = ittg_run_control_word();
    if (!thread)
        return NULL;
    bool stays_paused = ittg_control_is_paused(word) && !ittg_control_has_schedule(header);
    thread->paused_word = stays_paused && !ittg_thread_all_are_cold() ? &header->control : NULL;
    if (word == thread->control)
        return thread;

    ittg_thread_close_hot_path(thread);
    if (!is_paused(thread) && (thread->depth || thread->stream.writer.chunk))
        note_pause(thread, header);
    thread->control = word;
    if (!is_paused(thread) && (thread->depth || thread->wrote_paused))
        list_open_spans(thread, header);
    return thread;
}

/* Returns the calling thread, in step with the control word, or NULL if its event is lost. */
static inline struct ittg_thread *current_thread(void)
{
    const struct ittg_file_header *header = ittg_process_file.header;
    struct ittg_thread *thread = ittg_thread_self();
    bool in_step = ittg_thread_is_attached(thread) &&
                   ittg_control_word(header) == thread->control &&
                   !ittg_control_has_schedule(header);
    return ITTG_LIKELY(in_step) ? thread : follow_control_word();
}

/* A pause changes the word and then closes the hot paths, so one of us sees the other. */
static void open_hot_path(struct ittg_thread *thread)
{
    const struct ittg_chunk_writer *writer = &thread->stream.writer;
    if (ittg_thread_is_hot(thread) || !ittg_clock_uses_cycles || ittg_thread_all_are_cold())
        return;
    uint32_t *end = ittg_chunk_has_room(writer, HOT_WORDS) ? writer->next + HOT_WORDS : writer->end;
    __atomic_store_n(&thread->hot_end, end, __ATOMIC_SEQ_CST);
    if (ittg_control_word(ittg_process_file.header) != thread->control)
        ittg_thread_close_hot_path(thread);
}

/* Moves the thread's time to `ticks`, and returns the delta for the event that must follow. */
static uint32_t advance(struct ittg_thread *thread, uint64_t ticks)
{
    uint64_t delta = ticks - thread->last_ticks;
    thread->last_ticks = ticks;
    if (ITTG_LIKELY(!(delta >> ITTG_DELTA_BITS)))
        return (uint32_t)delta;

    struct ittg_ticks_record record = {ticks};
    ittg_chunk_put_record(&thread->stream.writer, ITTG_RECORD_OF(ITTG_RECORD_TICKS, record));
    return 0;
}

/* Returns the thread, with room for the begin, or NULL if the begin has been dealt with. */
static inline struct ittg_thread *admit_begin(uint32_t name, uint32_t owner)
{
    struct ittg_thread *thread = current_thread();
    if (thread && is_paused(thread))
        ittg_thread_push(thread, 0, name, owner | ITTG_CUT_BY_PAUSE);
    else if (thread && make_room(thread, LONGEST_EVENT_WORDS))
        return thread;
    else
        ittg_thread_count_lost(1);
    return NULL;
}

static inline struct ittg_thread *admit_end(void)
{
    struct ittg_thread *thread = current_thread();
    if (thread && is_paused(thread))
        thread->depth -= thread->depth != 0;
    else if (thread)
        return thread;
    else
        ittg_thread_count_lost(1);
    return NULL;
}

static void write_begin(struct ittg_thread *thread, uint32_t name, uint32_t owner, uint64_t now)
{
    struct ittg_chunk_writer *writer = &thread->stream.writer;
    uint32_t delta = advance(thread, now);
    ittg_thread_push(thread, now, name, owner);
    if (delta >> ITTG_SHORT_DELTA_BITS || !ittg_thread_name_is_short(name)) {
        writer->next[1] = name;
        ittg_chunk_commit(writer, ittg_begin_word(delta), 2);
    } else {
        ittg_chunk_commit(writer, ittg_short_begin_word(name, delta), 1);
    }
    open_hot_path(thread);
}

static void write_end(struct ittg_thread *thread, uint64_t now)
{
    if (!make_room(thread, LONGEST_EVENT_WORDS)) {
        ittg_thread_count_lost(1);
        return;
    }
    uint32_t delta = advance(thread, now);
    thread->depth -= thread->depth != 0;
    ittg_chunk_commit(&thread->stream.writer, ittg_end_word(delta), 1);
    open_hot_path(thread);
    if (now >= thread->refresh_ticks)
        ittg_thread_refresh(thread);
}

void ittg_thread_begin_at(uint32_t name, uint32_t owner, uint64_t now)
{
    struct ittg_thread *thread = admit_begin(name, owner);
    if (thread)
        write_begin(thread, name, owner, now);
}

/* A begin reads the clock after making room, and an end before, so that our own work stays out of
 * the span. Neither reads it while paused. */
void ittg_thread_begin_slowly(uint32_t name, uint32_t owner)
{
    struct ittg_thread *thread = admit_begin(name, owner);
    if (thread)
        write_begin(thread, name, owner, ittg_clock_ticks());
}

void ittg_thread_end_at(uint64_t now)
{
    struct ittg_thread *thread = admit_end();
    if (thread)
        write_end(thread, now);
}

void ittg_thread_end_slowly(void)
{
    struct ittg_thread *thread = admit_end();
    if (thread)
        write_end(thread, ittg_clock_ticks());
}

void ittg_thread_abandon(uint32_t depth)
{
    struct ittg_thread *thread = current_thread();
    if (!thread)
        return;
    thread->depth = depth;
    if (!is_paused(thread))
        list_open_spans(thread, ittg_process_file.header);
}

static bool put_or_count(struct ittg_thread *thread, const struct ittg_record *record,
                         uint64_t events, uint64_t now)
{
    if (!thread || !put(thread, record)) {
        ittg_thread_count_lost(events);
        return false;
    }
    if (now >= thread->refresh_ticks)
        ittg_thread_refresh(thread);
    return true;
}

bool ittg_thread_put(const struct ittg_record *record, uint64_t events, uint64_t now)
{
    struct ittg_thread *thread = current_thread();
    return !(thread && is_paused(thread)) && put_or_count(thread, record, events, now);
}

void ittg_thread_put_even_if_paused(const struct ittg_record *record, uint64_t events, uint64_t now)
{
    put_or_count(current_thread(), record, events, now);
}

/* The program can write to the shared memory at any time, so everything is copied first and then
 * checked, and the place in each ring is kept here. */
#include "cpu_perf/host/waits/wait_source.h"

#include "cpu_perf/host/shared_memory.h"
#include "cpu_perf/host/waits/shared_keys.h"
#include "cpu_perf/host/waits/wake_history.h"
#include "cpu_perf/host/watcher/system_call.h"
#include "cpu_perf/wait_shm.h"
#include "runtime/definitions.h"
#include "util/time.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#define TIDYING_NS 1000000000u
#define LONGEST_RUN_NS 1000000000u
#define RUN_OVER_NS 200000u
#define SURELY_BLOCKED_NS 10000000u
#define PUBLIC_FLAGS \
    (ITTG_WAIT_TIMED_OUT | ITTG_OBJECT_IS_SHARED | ITTG_WAKE_ENDS_ALL | ITTG_WAIT_STARTS_THREAD)

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

/* What is known of the thread that has a ring. */
struct ring_reader {
    uint32_t pid, tid; /* Zero while the ring is free. */
    char program[ITTG_COMM_SIZE];
    uint32_t tail;
    bool is_noted;
    bool was_claimed;           /* At the last tidying, it was claimed and not yet open. */
    struct ittg_cpu_event *run; /* Held back, since the next round may bring more of it. */
    uint64_t run_seen_ns;
    char *names[ITTG_WAIT_NAME_SLOTS];
};

struct wait_source {
    struct ittg_sample_source source;
    struct ittg_wait_shm *shm;
    struct ittg_shared_memory memory;
    struct ittg_shared_keys *shared_keys;
    struct ittg_wake_history *history;
    GPtrArray *waits; /* Read, but not yet matched. They still have the flags of their entries. */
    uint64_t opened_ns, round_ns, tidied_ns;
    uint64_t damaged;
    uint32_t noted_obstacles;
    uint32_t ring_count;
    struct ring_reader readers[ITTG_WAIT_RINGS];
};

/* ---- Entries ---- */

static void read_name(struct ring_reader *reader, const struct ittg_wait_entry *entry,
                      const char *text)
{
    g_autofree char *path =
        g_strndup(text, MIN(entry->object, entry->size - ITTG_SHORT_ENTRY_SIZE));
    g_autofree char *name =
        *path == '/' ? ittg_file_name_to_show((pid_t)reader->pid, path) : g_steal_pointer(&path);

    g_free(reader->names[entry->name_slot - 1]);
    reader->names[entry->name_slot - 1] = *name ? g_utf8_make_valid(name, -1) : NULL;
}

/* A condition and its lock have one flag between them, so they are shared together or not at all.
 */
static void translate_keys(struct wait_source *waits, const struct ring_reader *reader,
                           struct ittg_wait_entry *entry)
{
    if (!(entry->flags & ITTG_ENTRY_SHAREABLE) ||
        !ittg_shared_keys_translate(waits->shared_keys, reader->pid, waits->round_ns,
                                    &entry->object))
        return;
    entry->flags |= ITTG_OBJECT_IS_SHARED;
    if (entry->relocked)
        ittg_shared_keys_translate(waits->shared_keys, reader->pid, waits->round_ns,
                                   &entry->relocked);
}

static void release_run(struct wait_source *waits, struct ring_reader *reader)
{
    if (reader->run)
        g_ptr_array_add(waits->waits, g_steal_pointer(&reader->run));
}

static void read_wait(struct wait_source *waits, struct ring_reader *reader,
                      const struct ittg_wait_entry *entry, const uint8_t *rest)
{
    struct ittg_cpu_event *run = reader->run;
    reader->run_seen_ns = waits->round_ns;
    if (run && entry->flags & ITTG_ENTRY_CONTINUES && entry->ns >= run->ns &&
        entry->ns - run->wait.record.begin_ns < LONGEST_RUN_NS && entry->size == sizeof(*entry)) {
        run->ns = run->wait.record.end_ns = entry->ns;
        return;
    }
    release_run(waits, reader);

    struct ittg_cpu_event event = {
        .kind = ITTG_CPU_WAIT, .pid = reader->pid, .tid = reader->tid, .ns = entry->ns};
    event.wait = (struct ittg_observed_wait){.record = {.begin_ns = entry->begin_ns,
                                                        .end_ns = entry->ns,
                                                        .object = entry->object,
                                                        .kind = entry->kind,
                                                        .flags = entry->flags},
                                             .relocked = entry->relocked,
                                             .site = entry->site,
                                             .site_stack = entry->site_stack};
    memcpy(event.wait.program, reader->program, sizeof(reader->program));
    if (entry->flags & ITTG_WAIT_STARTS_THREAD)
        event.object_name = "thread start";
    else if (entry->name_slot)
        event.object_name = reader->names[entry->name_slot - 1];

    struct ittg_registers registers;
    size_t stack_size = 0;
    if (entry->size >= sizeof(*entry) + sizeof(registers)) {
        memcpy(&registers, rest, sizeof(registers));
        registers.count = MIN(registers.count, ITTG_MAX_REGISTERS);
        registers.word_size = registers.word_size == 4 ? 4 : 8;
        event.registers = &registers;
        stack_size = entry->size - sizeof(*entry) - sizeof(registers);
        rest += sizeof(registers);
    }
    ittg_cpu_event_add(waits->waits, event, rest, stack_size);
    if (entry->flags & ITTG_ENTRY_RUN)
        reader->run = g_ptr_array_steal_index(waits->waits, waits->waits->len - 1);
}

/* Returns false if the entry makes no sense. */
static bool read_entry(struct wait_source *waits, struct ring_reader *reader,
                       struct ittg_wait_entry *entry, const uint8_t *bytes, uint64_t now_ns)
{
    if (entry->type == ITTG_ENTRY_PADDING)
        return true;
    if (entry->size < ITTG_SHORT_ENTRY_SIZE)
        return false;
    if (entry->type == ITTG_ENTRY_NAME) {
        if (entry->name_slot - 1u >= ITTG_WAIT_NAME_SLOTS)
            return false;
        read_name(reader, entry, (const char *)bytes + ITTG_SHORT_ENTRY_SIZE);
        return true;
    }

    if (entry->ns > now_ns)
        now_ns = ittg_monotonic_ns();
    if (entry->ns < waits->opened_ns || entry->ns > now_ns)
        return false;
    if (entry->type == ITTG_ENTRY_WAKE) {
        entry->relocked = 0;
        translate_keys(waits, reader, entry);
        struct ittg_wake_record wake = {entry->ns, entry->object, 0, entry->flags & PUBLIC_FLAGS};
        ittg_wake_history_add(waits->history, reader->pid, reader->tid, &wake);
        return true;
    }
    if (entry->type != ITTG_ENTRY_WAIT || entry->size < sizeof(*entry) ||
        entry->kind >= ITTG_WAIT_KINDS || entry->name_slot > ITTG_WAIT_NAME_SLOTS ||
        entry->begin_ns < waits->opened_ns || entry->begin_ns > entry->ns)
        return false;
    translate_keys(waits, reader, entry);
    read_wait(waits, reader, entry, bytes + sizeof(*entry));
    return true;
}

/* ---- Rings ---- */

static void note_counting(struct ring_reader *reader)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%" PRIu32 "/task/%" PRIu32 "/comm", reader->pid, reader->tid);
    g_autofree char *name = NULL;

    reader->is_noted = true;
    if (!g_file_get_contents(path, &name, NULL, NULL))
        name = g_strdup_printf("%" PRIu32, reader->tid);
    g_autofree char *item = g_utf8_make_valid(g_strchomp(name), -1);
    ittg_define_note_item("These threads waited or woke others too often to record it all, so for "
                          "a while their wakes and short waits were only counted",
                          item);
}

static void empty_ring(struct wait_source *waits, uint32_t index)
{
    struct ittg_wait_ring_header *header = &waits->shm->headers[index];
    struct ring_reader *reader = &waits->readers[index];
    uint32_t head = LOAD(header->head) & ~7u;
    if (head == reader->tail)
        return;

    uint64_t now_ns = ittg_monotonic_ns();
    bool is_sound = head - reader->tail <= ITTG_WAIT_RING_SIZE;
    while (is_sound && reader->tail != head) {
        uint32_t at = reader->tail % ITTG_WAIT_RING_SIZE;
        uint32_t room = MIN(head - reader->tail, ITTG_WAIT_RING_SIZE - at);
        const uint8_t *bytes = &waits->shm->rings[index].bytes[at];
        struct ittg_wait_entry entry = {0};
        memcpy(&entry, bytes, MIN(room, sizeof(entry)));
        is_sound = entry.size && entry.size <= room && entry.size % 8 == 0 &&
                   read_entry(waits, reader, &entry, bytes, now_ns);
        reader->tail += entry.size;
    }
    waits->damaged += !is_sound;
    reader->tail = head;
    __atomic_store_n(&header->tail, head, __ATOMIC_RELEASE);
    if (!reader->is_noted && LOAD(header->counted))
        note_counting(reader);
}

static void clear_reader(struct ring_reader *reader)
{
    for (size_t i = 0; i < ITTG_WAIT_NAME_SLOTS; i++)
        g_free(reader->names[i]);
    g_free(reader->run);
    *reader = (struct ring_reader){0};
}

static void free_ring(struct wait_source *waits, uint32_t index)
{
    struct ring_reader *reader = &waits->readers[index];

    if (reader->tid && !reader->is_noted && LOAD(waits->shm->headers[index].counted))
        note_counting(reader);
    release_run(waits, reader);
    clear_reader(reader);
    __atomic_store_n(&waits->shm->headers[index].state, ITTG_RING_FREE, __ATOMIC_RELEASE);
}

static void empty_rings(struct wait_source *waits)
{
    uint32_t count = LOAD(waits->shm->ring_count);

    waits->ring_count = MAX(waits->ring_count, MIN(count, ITTG_WAIT_RINGS));
    for (uint32_t i = 0; i < waits->ring_count; i++) {
        struct ittg_wait_ring_header *header = &waits->shm->headers[i];
        struct ring_reader *reader = &waits->readers[i];
        uint32_t state = LOAD(header->state);
        if (state != ITTG_RING_OPEN && state != ITTG_RING_ENDED)
            continue;
        if (!reader->tid) {
            struct ittg_thread_ids ids = ittg_pid_map_outward(
                waits->source.pids, (struct ittg_thread_ids){LOAD(header->pid_namespace),
                                                             LOAD(header->pid), LOAD(header->tid)});
            reader->pid = ids.pid;
            reader->tid = ids.tid;
            memcpy(reader->program, header->program, sizeof(reader->program) - 1);
        }
        empty_ring(waits, i);
        if (state == ITTG_RING_ENDED)
            free_ring(waits, i);
    }
}

/* A thread that is killed, or whose process exits, has no chance to give up its ring. The signal
 * zero is never sent: it only asks whether the thread exists. */
static void free_abandoned_rings(struct wait_source *waits)
{
    for (uint32_t i = 0; i < waits->ring_count; i++) {
        struct ring_reader *reader = &waits->readers[i];
        uint32_t state = LOAD(waits->shm->headers[i].state);
        bool is_claimed = state != ITTG_RING_FREE && !reader->tid;
        if (reader->tid ? tgkill((pid_t)reader->pid, (pid_t)reader->tid, 0) != 0 && errno != EPERM
                        : is_claimed && reader->was_claimed) {
            if (reader->tid)
                empty_ring(waits, i);
            free_ring(waits, i);
        } else {
            reader->was_claimed = is_claimed;
        }
    }
}

/* ---- Rounds ---- */

static void match_wait(struct wait_source *waits, struct ittg_cpu_event *event, GPtrArray *events)
{
    struct ittg_wait_record *record = &event->wait.record;
    uint16_t flags = record->flags;

    record->flags &= PUBLIC_FLAGS;
    if (flags & ITTG_ENTRY_IF_WOKEN && record->end_ns - record->begin_ns < SURELY_BLOCKED_NS &&
        !ittg_wake_history_has_waker(waits->history, event)) {
        g_free(event);
        return;
    }
    if (record->kind == ITTG_WAIT_FUTEX && record->object &&
        ittg_wake_history_judge_futex(waits->history, event, flags & ITTG_ENTRY_LIKE_LOCK))
        record->kind = ITTG_WAIT_LOCK;
    ittg_wake_history_give(waits->history, event, events);
    g_ptr_array_add(events, event);
}

static void note_obstacles(struct wait_source *waits)
{
    uint32_t obstacles = LOAD(waits->shm->obstacles) & ~waits->noted_obstacles;

    waits->noted_obstacles |= obstacles;
    if (obstacles & ITTG_OBSTACLE_SANDBOX)
        ittg_define_note(
            "A process restricts its system calls with seccomp. From then on its waits "
            "may lack names and wakers, and its threads may not be sampled.");
    if (obstacles & ITTG_OBSTACLE_NAMESPACE)
        ittg_define_note(
            "A process in a sandbox cannot tell its pid namespace, so its waits are not "
            "recorded, and only perf events can sample it.");
}

static uint64_t take(struct ittg_sample_source *source, GPtrArray *events)
{
    struct wait_source *waits = (struct wait_source *)source;
    uint64_t now_ns = waits->round_ns = ittg_monotonic_ns();
    uint32_t period = (uint32_t)((now_ns - waits->opened_ns) / ITTG_WAIT_PERIOD_NS);

    if (LOAD(waits->shm->period) != period)
        __atomic_store_n(&waits->shm->period, period, __ATOMIC_RELAXED);
    empty_rings(waits);
    /* With many short processes, a second's dead ones could hold every ring. */
    if (now_ns - waits->tidied_ns >
        TIDYING_NS / (waits->ring_count > ITTG_WAIT_RINGS / 2 ? 10 : 1)) {
        waits->tidied_ns = now_ns;
        free_abandoned_rings(waits);
        ittg_wake_history_expire(waits->history, now_ns);
        ittg_shared_keys_expire(waits->shared_keys, now_ns);
    }
    for (uint32_t i = 0; i < waits->ring_count; i++) {
        if (waits->readers[i].run && (waits->readers[i].run_seen_ns != now_ns ||
                                      now_ns - waits->readers[i].run->ns > RUN_OVER_NS))
            release_run(waits, &waits->readers[i]);
    }

    /* A wake is written before its wait ends, but perhaps after its ring was read. */
    guint ready = waits->waits->len;
    if (ready)
        empty_rings(waits);
    for (guint i = 0; i < ready; i++)
        match_wait(waits, waits->waits->pdata[i], events);
    g_ptr_array_remove_range(waits->waits, 0, ready);

    note_obstacles(waits);
    uint64_t lost = waits->damaged;
    waits->damaged = 0;
    return lost + (LOAD(waits->shm->lost)
                       ? __atomic_exchange_n(&waits->shm->lost, 0, __ATOMIC_RELAXED)
                       : 0);
}

static void close_source(struct ittg_sample_source *source)
{
    struct wait_source *waits = (struct wait_source *)source;

    __atomic_store_n(&waits->shm->closed, true, __ATOMIC_RELAXED);
    ittg_shared_memory_close(&waits->memory);
    for (uint32_t i = 0; i < waits->ring_count; i++)
        clear_reader(&waits->readers[i]);
    g_ptr_array_set_free_func(waits->waits, g_free);
    g_ptr_array_unref(waits->waits);
    ittg_wake_history_free(waits->history);
    ittg_shared_keys_free(waits->shared_keys);
    g_free(waits);
}

struct ittg_sample_source *ittg_wait_source_open(uint64_t run_id, char ***environment)
{
    struct ittg_shared_memory memory;
    if (!ittg_shared_memory_open(&memory, sizeof(struct ittg_wait_shm), run_id,
                                 ITTG_WAIT_SHM_VARIABLE, environment))
        return NULL;

    struct wait_source *waits = g_new0(struct wait_source, 1);
    waits->source = (struct ittg_sample_source){.take = take, .close = close_source};
    waits->shm = memory.bytes;
    waits->memory = memory;
    waits->shared_keys = ittg_shared_keys_new();
    waits->history = ittg_wake_history_new();
    waits->waits = g_ptr_array_new();
    waits->opened_ns = waits->tidied_ns = ittg_monotonic_ns();
    return &waits->source;
}

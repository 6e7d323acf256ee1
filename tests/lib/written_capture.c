#include "tests/lib/written_capture.h"

#include "capture/checksum.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* This is only address space. Chunks never move, so a writer may point into it. */
#define RESERVED_SIZE ((size_t)1 << 30)

#define TICKS_PER_NS 4
#define ORIGIN_TICKS UINT64_C(0x7000000000000000)
#define OBSERVER_PID 7

#define PART(value)             \
    {                           \
        &(value), sizeof(value) \
    }
#define TEXT(text)            \
    {                         \
        text, text_size(text) \
    }
#define PUT(thread, kind, ...) put_record(thread, (struct ittg_record){kind, {__VA_ARGS__}})

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

uint64_t cpu_ticks(int64_t ns)
{
    return ORIGIN_TICKS + (uint64_t)(ns * TICKS_PER_NS);
}

static void free_process(void *data)
{
    struct process *process = data;

    g_ptr_array_unref(process->threads);
    g_hash_table_unref(process->names);
    g_free(process);
}

struct capture *new_capture(void)
{
    struct capture *capture = g_new0(struct capture, 1);

    capture->bytes = mmap(NULL, RESERVED_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    g_assert(capture->bytes != MAP_FAILED);
    capture->header->run_id = WRITTEN_RUN_ID;
    capture->header->created_ns = ORIGIN_NS;
    capture->header->size_limit = RESERVED_SIZE;
    ittg_file_header_finish(capture->header);
    capture->size = capture->chunk_size = ITTG_BLOCK_SIZE;
    capture->processes = g_ptr_array_new_with_free_func(free_process);
    return capture;
}

void free_capture(struct capture *capture)
{
    g_ptr_array_unref(capture->processes);
    munmap(capture->bytes, RESERVED_SIZE);
    g_free(capture);
}

void finish(struct capture *capture)
{
    for (guint i = 0; i < capture->processes->len; i++) {
        struct process *process = capture->processes->pdata[i];
        if (!process->ended)
            end_process(process);
    }
}

bool write_capture(struct capture *capture, const char *path)
{
    finish(capture);
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fwrite(capture->bytes, capture->size, 1, file) == 1;
    return fclose(file) == 0 && written;
}

void make_ring(struct capture *capture)
{
    /* The limit is too small for a table, so the chunks stay where a plain file has them. */
    capture->header->ring_slot_size = ITTG_BLOCK_SIZE;
    capture->header->size_limit = 0;
    capture->header->checksum = ittg_file_header_checksum(capture->header);
}

void make_supervised(struct capture *capture, enum ittg_exit_kind kind, uint32_t code)
{
    capture->header->flags |= ITTG_FILE_SUPERVISED;
    capture->header->exit_kind = kind;
    capture->header->exit_code = code;
    capture->header->checksum = ittg_file_header_checksum(capture->header);
}

struct ittg_chunk_header *chunk_at(const struct capture *capture, size_t offset)
{
    return (struct ittg_chunk_header *)(capture->bytes + offset);
}

/* It is larger than usual if that many words would not fit. */
static void open_chunk(struct thread *thread, size_t words)
{
    struct process *process = thread->process;
    struct capture *capture = process->capture;
    size_t needed = ittg_chunk_overhead(thread->depth) + words * sizeof(uint32_t);
    struct ittg_chunk_header fields = {
        .size = MAX(capture->chunk_size,
                    (needed + ITTG_BLOCK_SIZE - 1) / ITTG_BLOCK_SIZE * ITTG_BLOCK_SIZE),
        .writer = process->writer,
        .thread = thread->number,
        .pid = process->pid,
        .tid = process->pid + thread->number,
        .sequence = thread->sequence++,
        .base_ticks = thread->ticks,
        .base_ns = ORIGIN_NS + (thread->ticks - ORIGIN_TICKS) / TICKS_PER_NS,
        .depth = thread->depth,
    };

    g_assert(capture->size + fields.size <= RESERVED_SIZE);
    ittg_chunk_open(&thread->writer, capture->header, chunk_at(capture, capture->size), &fields,
                    thread->open);
    capture->size += fields.size;
    capture->header->claimed = capture->header->allocated = capture->size;
}

size_t next_chunk(struct thread *thread)
{
    size_t offset = (size_t)((uint8_t *)thread->writer.chunk - thread->process->capture->bytes);

    ittg_chunk_seal(&thread->writer);
    open_chunk(thread, 0);
    return offset;
}

void skip_chunk(struct thread *thread, int64_t ns)
{
    thread->sequence++;
    thread->ticks = cpu_ticks(ns);
    next_chunk(thread);
}

void erase_chunk(struct capture *capture, size_t offset)
{
    memset(chunk_at(capture, offset), 0, chunk_at(capture, offset)->size);
}

static void make_room(struct thread *thread, size_t words)
{
    if (!ittg_chunk_has_room(&thread->writer, words)) {
        ittg_chunk_seal(&thread->writer);
        open_chunk(thread, words);
    }
}

void put_word(struct thread *thread, uint32_t word)
{
    make_room(thread, 1);
    ittg_chunk_commit(&thread->writer, word, 1);
}

void put_record(struct thread *thread, struct ittg_record record)
{
    make_room(thread, ittg_record_words(&record));
    ittg_chunk_put_record(&thread->writer, &record);
}

void put(struct thread *thread, int kind, const void *fields, size_t size, const char *first,
         const char *second)
{
    PUT(thread, kind, {fields, size}, TEXT(first), TEXT(second));
}

struct thread *add_thread(struct process *process)
{
    struct thread *thread = g_new0(struct thread, 1);

    thread->process = process;
    thread->number = process->threads->len;
    thread->ticks = cpu_ticks(0);
    g_ptr_array_add(process->threads, thread);
    open_chunk(thread, 0);
    return thread;
}

void name_thread(struct thread *thread, const char *text)
{
    struct ittg_thread_name_record record = {thread->number, thread->process->pid + thread->number,
                                             ITTG_THREAD_NAMED_BY_PROGRAM};
    PUT(thread->process->definitions, ITTG_RECORD_THREAD_NAME, PART(record), TEXT(text));
}

struct process *add_process(struct capture *capture, uint32_t pid, const char *program)
{
    struct process *process = g_new0(struct process, 1);
    struct ittg_process_record record = {.identity = pid, .pid = pid};

    g_ptr_array_add(capture->processes, process);
    process->capture = capture;
    process->writer = ++capture->header->writers;
    process->pid = pid;
    process->threads = g_ptr_array_new_with_free_func(g_free);
    process->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    process->definitions = add_thread(process);
    PUT(process->definitions, ITTG_RECORD_PROCESS, PART(record), TEXT(program));
    add_clock_pair(process, ITTG_CPU_CLOCK, cpu_ticks(-SECONDS), -SECONDS);
    return process;
}

struct process *add_observer(struct capture *capture)
{
    struct process *observer = add_process(capture, OBSERVER_PID, "itt-trace");

    PUT(observer->definitions, ITTG_RECORD_OBSERVER, {NULL, 0});
    return observer;
}

void end_process(struct process *process)
{
    struct thread **threads = (struct thread **)process->threads->pdata;
    struct ittg_process_end_record record = {0};

    for (guint i = 0; i < process->threads->len; i++)
        record.ticks = MAX(record.ticks, threads[i]->ticks);
    PUT(process->definitions, ITTG_RECORD_PROCESS_END, PART(record));
    for (guint i = 0; i < process->threads->len; i++)
        ittg_chunk_seal(&threads[i]->writer);
    process->ended = true;
}

void kill_process(struct process *process)
{
    process->ended = true;
}

void define_name(struct process *process, uint32_t id, struct ittg_name_facts facts,
                 const char *domain, const char *text)
{
    struct ittg_name_record record = {facts, .id = id};
    PUT(process->definitions, ITTG_RECORD_NAME, PART(record), TEXT(domain), TEXT(text));
}

uint32_t name_with_facts(struct process *process, struct ittg_name_facts facts, const char *domain,
                         const char *text)
{
    g_autofree char *key = g_strdup_printf("%u %u %u %" PRIu64 "\n%s\n%s", facts.category,
                                           facts.role, facts.flags, facts.number, domain, text);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(process->names, key));

    if (!id) {
        id = g_hash_table_size(process->names) + 1;
        g_hash_table_insert(process->names, g_steal_pointer(&key), GUINT_TO_POINTER(id));
        define_name(process, id, facts, domain, text);
    }
    return id;
}

void define_gpu_clock(struct process *process, struct ittg_clock_record clock, const char *device)
{
    PUT(process->definitions, ITTG_RECORD_CLOCK, PART(clock), TEXT(device));
}

void define_gpu_queue(struct process *process, struct ittg_track_record track, const char *text)
{
    PUT(process->definitions, ITTG_RECORD_TRACK, PART(track), TEXT(text));
}

void add_clock_pair(struct process *process, uint32_t clock, uint64_t ticks, int64_t ns)
{
    struct ittg_clock_pair_record record = {ticks, (uint64_t)(ORIGIN_NS + ns), clock, 0};
    PUT(process->definitions, ITTG_RECORD_CLOCK_PAIR, PART(record));
}

/* Moves the thread to `ns`, with room for an event. Returns that event's delta. */
static uint32_t step_to(struct thread *thread, int64_t ns)
{
    struct ittg_ticks_record record = {cpu_ticks(ns)};
    uint64_t delta = record.ticks - thread->ticks;

    make_room(thread, 1 + sizeof(record) / sizeof(uint32_t) + 2);
    thread->ticks = record.ticks;
    if (delta >> ITTG_DELTA_BITS == 0)
        return (uint32_t)delta;
    PUT(thread, ITTG_RECORD_TICKS, PART(record));
    return 0;
}

void begin_named(struct thread *thread, int64_t ns, uint32_t name)
{
    uint32_t delta = step_to(thread, ns);

    if (delta >> ITTG_SHORT_DELTA_BITS == 0 && name >> ITTG_SHORT_NAME_BITS == 0) {
        ittg_chunk_commit(&thread->writer, ittg_short_begin_word(name, delta), 1);
    } else {
        thread->writer.next[1] = name;
        ittg_chunk_commit(&thread->writer, ittg_begin_word(delta), 2);
    }
    if (thread->depth < G_N_ELEMENTS(thread->open))
        thread->open[thread->depth] = (struct ittg_open_span){thread->ticks, name, 0};
    thread->depth++;
}

void end_span(struct thread *thread, int64_t ns)
{
    uint32_t delta = step_to(thread, ns);

    ittg_chunk_commit(&thread->writer, ittg_end_word(delta), 1);
    thread->depth -= thread->depth > 0;
}

void add_instant(struct thread *thread, int64_t ns, uint32_t name)
{
    struct ittg_instant_record record = {cpu_ticks(ns), name, ITTG_SCOPE_THREAD};
    PUT(thread, ITTG_RECORD_INSTANT, PART(record));
}

void add_pause(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t still_open)
{
    struct ittg_paused_record paused = {ORIGIN_NS + begin_ns};
    struct ittg_resumed_record resumed = {ORIGIN_NS + end_ns, .depth = still_open};

    PUT(thread, ITTG_RECORD_PAUSED, PART(paused));
    PUT(thread, ITTG_RECORD_RESUMED, PART(resumed),
        {thread->open, MIN(still_open, ITTG_MAX_LISTED_SPANS) * sizeof(*thread->open)});
    thread->depth = still_open;
}

void add_frame_edge(struct thread *thread, int64_t ns, uint32_t series, enum ittg_frame_edge edge,
                    uint16_t pauses, uint64_t key)
{
    struct ittg_frame_edge_record record = {cpu_ticks(ns), series, edge, pauses};
    struct ittg_frame_key whole_key = {{0, 0, key}};
    PUT(thread, ITTG_RECORD_FRAME_EDGE, PART(record), {&whole_key, key ? sizeof(whole_key) : 0});
}

void add_presentation(struct thread *thread, enum ittg_present_mode mode, uint16_t interval,
                      uint32_t refresh_ns)
{
    struct ittg_presentation_record record = {refresh_ns, mode, interval};
    PUT(thread, ITTG_RECORD_PRESENTATION, PART(record));
}

void add_whole_frame(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t series)
{
    struct ittg_whole_frame_record record = {ORIGIN_NS + begin_ns, ORIGIN_NS + end_ns, series, 0};
    PUT(thread, ITTG_RECORD_WHOLE_FRAME, PART(record));
}

void add_thread_times(struct thread *thread, int64_t ns, int64_t running_ns, int64_t queued_ns)
{
    struct ittg_thread_times_record record = {
        cpu_ticks(ns), running_ns, queued_ns < 0 ? ITTG_QUEUED_UNKNOWN : (uint64_t)queued_ns};
    PUT(thread, ITTG_RECORD_THREAD_TIMES, PART(record));
}

void mark_submit(struct thread *thread, uint32_t queue, uint32_t number)
{
    struct ittg_submit_record record = {queue, number};
    PUT(thread, ITTG_RECORD_SUBMIT, PART(record));
}

void mark_gpu_wait(struct thread *thread, uint32_t queue, uint32_t number)
{
    struct ittg_gpu_wait_record record = {.track = queue, .number = number};
    PUT(thread, ITTG_RECORD_GPU_WAIT, PART(record));
}

void add_gpu_polls(struct thread *thread, int64_t begin_ns, int64_t end_ns, uint32_t call,
                   uint32_t queue, uint32_t number)
{
    struct ittg_gpu_wait_record record = {cpu_ticks(begin_ns), cpu_ticks(end_ns), queue, number,
                                          .call = call};
    PUT(thread, ITTG_RECORD_GPU_WAIT, PART(record));
}

void add_queue_wait(struct thread *thread, uint32_t queue, uint32_t number, uint32_t awaited_queue,
                    uint32_t awaited_number)
{
    struct ittg_queue_wait_record record = {queue, number, awaited_queue, awaited_number};
    PUT(thread, ITTG_RECORD_QUEUE_WAIT, PART(record));
}

void add_work_spans(struct thread *thread, uint32_t queue, uint32_t number, int64_t submitted_ns,
                    int64_t seen_ns, const struct ittg_work_span *spans, uint32_t count)
{
    struct ittg_work_record record = {cpu_ticks(submitted_ns), cpu_ticks(seen_ns), queue, number};
    PUT(thread, ITTG_RECORD_WORK, PART(record), {spans, count * sizeof(*spans)});
}

void add_counter_value(struct thread *thread, int64_t ns, bool monotonic, uint32_t name,
                       uint32_t unit, enum ittg_value_type type, const union ittg_number *value)
{
    uint64_t time = monotonic ? (uint64_t)(ORIGIN_NS + ns) : cpu_ticks(ns);
    struct ittg_counter_record record = {time, value->bits, name, unit, type, monotonic};
    PUT(thread, ITTG_RECORD_COUNTER, PART(record));
}

void add_named_edge(struct thread *thread, int64_t ns, struct edge edge, uint32_t name)
{
    struct ittg_key key = {{edge.key, edge.level}};
    struct ittg_edge_record record = {
        .ticks = cpu_ticks(ns),
        .ns = edge.given_ns ? ORIGIN_NS + edge.given_ns : 0,
        .name = name,
        .kind = edge.kind,
        .pairing = edge.pairing,
        .pauses = edge.pauses,
    };
    PUT(thread, ITTG_RECORD_EDGE, PART(record), PART(key));
}

void add_argument(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id,
                  uint32_t name, const char *text)
{
    struct ittg_metadata_record record = {cpu_ticks(ns), name, subject, ITTG_VALUE_TEXT};
    struct ittg_key key = {{id}};
    PUT(thread, ITTG_RECORD_ARGUMENT, PART(record),
        {&key, ittg_subject_has_key(subject) ? sizeof(key) : 0}, TEXT(text));
}

void give_id(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id)
{
    struct ittg_metadata_record record = {cpu_ticks(ns), .subject = subject};
    struct ittg_key key = {{id}};
    PUT(thread, ITTG_RECORD_IDENTITY, PART(record), PART(key));
}

void add_relation(struct thread *thread, int64_t ns, uint32_t name, uint64_t to_id)
{
    struct ittg_metadata_record record = {cpu_ticks(ns), name, .subject = ITTG_SUBJECT_SPAN};
    struct ittg_key key = {{to_id}};
    PUT(thread, ITTG_RECORD_LINK, PART(record), PART(key));
}

void add_sampled_thread(struct process *observer, uint32_t id, uint32_t pid, uint32_t tid,
                        const char *text)
{
    struct ittg_sampled_thread_record record = {id, pid, tid};
    PUT(observer->definitions, ITTG_RECORD_SAMPLED_THREAD, PART(record), TEXT("game"), TEXT(text));
}

void add_place(struct process *observer, uint32_t id, uint32_t function, uint32_t line)
{
    struct ittg_place_record record = {.id = id, .function = function, .line = line};
    const char *file = line ? "game.c" : "";
    PUT(observer->definitions, ITTG_RECORD_PLACE, PART(record), TEXT(file));
}

void add_place_of(struct process *observer, uint32_t id, uint32_t function,
                  enum ittg_function_origin origin)
{
    struct ittg_place_record record = {.id = id, .function = function, .origin = origin};
    PUT(observer->definitions, ITTG_RECORD_PLACE, PART(record), TEXT(""));
}

void add_stack(struct thread *stream, uint32_t sampled_thread, int64_t ns, uint32_t weight_ns,
               const uint32_t *places, uint32_t count)
{
    struct ittg_sample_record record = {ORIGIN_NS + ns, sampled_thread, weight_ns};
    PUT(stream, ITTG_RECORD_SAMPLE, PART(record), {places, count * sizeof(*places)});
}

void add_thread_state(struct thread *stream, uint32_t sampled_thread, int64_t begin_ns,
                      int64_t end_ns, enum ittg_thread_state state)
{
    struct ittg_thread_state_record record = {ORIGIN_NS + begin_ns, ORIGIN_NS + end_ns,
                                              sampled_thread, state};
    PUT(stream, ITTG_RECORD_THREAD_STATE, PART(record));
}

void add_wait(struct thread *stream, struct ittg_wait_record wait, uint64_t relocked)
{
    wait.begin_ns += ORIGIN_NS;
    wait.end_ns += ORIGIN_NS;
    PUT(stream, ITTG_RECORD_WAIT, PART(wait), {&relocked, relocked ? sizeof(relocked) : 0});
}

void add_wake(struct thread *stream, uint32_t sampled_thread, int64_t ns, uint64_t object,
              uint32_t flags)
{
    struct ittg_wake_record record = {ORIGIN_NS + ns, object, sampled_thread, flags};
    PUT(stream, ITTG_RECORD_WAKE, PART(record));
}

void define_stack(struct process *observer, uint32_t id, const uint32_t *places, uint32_t count)
{
    PUT(observer->definitions, ITTG_RECORD_STACK, PART(id), {places, count * sizeof(*places)});
}

void add_thread_totals(struct thread *stream, uint32_t sampled_thread, int64_t ns,
                       int64_t running_ns, int64_t queued_ns)
{
    struct ittg_thread_totals_record record = {
        ORIGIN_NS + ns, running_ns, queued_ns < 0 ? ITTG_QUEUED_UNKNOWN : (uint64_t)queued_ns,
        .thread = sampled_thread};
    PUT(stream, ITTG_RECORD_THREAD_TOTALS, PART(record));
}

void define_experiment(struct process *process, struct ittg_experiment_record experiment,
                       const char *point, const char *target)
{
    PUT(process->definitions, ITTG_RECORD_EXPERIMENT, PART(experiment), TEXT(point), TEXT(target));
}

void define_delays(struct process *process, int64_t begin_ns, int64_t end_ns)
{
    struct ittg_delays_record record = {ORIGIN_NS + begin_ns, ORIGIN_NS + end_ns};
    PUT(process->definitions, ITTG_RECORD_DELAYS, PART(record));
}

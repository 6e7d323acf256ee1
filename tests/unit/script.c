#include "tests/unit/script.h"

#include "capture/checksum.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Address space only. Chunks never move, so a writer may point into it. */
#define RESERVED_SIZE ((size_t)1 << 30)

#define TICKS_PER_NS 4
#define ORIGIN_TICKS UINT64_C(0x7000000000000000)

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

int script_set_up(void **state)
{
    struct script *script = *state = g_new0(struct script, 1);

    script->fd = memfd_create("capture", MFD_CLOEXEC);
    script->bytes = mmap(NULL, RESERVED_SIZE, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (script->fd < 0 || script->bytes == MAP_FAILED)
        return -1;
    g_snprintf(script->path, sizeof(script->path), "/proc/self/fd/%d", script->fd);

    script->header->run_id = 7;
    script->header->created_ns = ORIGIN_NS;
    script->header->size_limit = RESERVED_SIZE;
    ittg_file_header_finish(script->header);
    script->size = script->chunk_size = ITTG_BLOCK_SIZE;
    script->processes = g_ptr_array_new_with_free_func(free_process);
    script->process = add_process(script, 100, "game");
    script->thread = add_thread(script->process);
    return 0;
}

int script_tear_down(void **state)
{
    struct script *script = *state;

    ittg_timeline_free(script->timeline);
    g_ptr_array_unref(script->processes);
    munmap(script->bytes, RESERVED_SIZE);
    close(script->fd);
    g_free(script);
    return 0;
}

struct ittg_chunk_header *chunk_at(const struct script *script, size_t offset)
{
    return (struct ittg_chunk_header *)(script->bytes + offset);
}

static void open_chunk(struct thread *thread)
{
    struct process *process = thread->process;
    struct script *script = process->script;
    struct ittg_chunk_header fields = {
        .size = script->chunk_size,
        .writer = process->writer,
        .thread = thread->number,
        .pid = process->pid,
        .tid = process->pid + thread->number,
        .sequence = thread->sequence++,
        .base_ticks = thread->ticks,
        .base_ns = ORIGIN_NS + (thread->ticks - ORIGIN_TICKS) / TICKS_PER_NS,
        .depth = thread->depth,
    };

    ittg_chunk_open(&thread->writer, script->header, chunk_at(script, script->size), &fields,
                    thread->open);
    script->size += fields.size;
    script->header->claimed = script->header->allocated = script->size;
}

size_t next_chunk(struct thread *thread)
{
    size_t offset = (size_t)((uint8_t *)thread->writer.chunk - thread->process->script->bytes);

    ittg_chunk_seal(&thread->writer);
    open_chunk(thread);
    return offset;
}

static void make_room(struct thread *thread, size_t words)
{
    if (!ittg_chunk_has_room(&thread->writer, words))
        next_chunk(thread);
}

void put_record(struct thread *thread, struct ittg_record record)
{
    make_room(thread, ittg_record_words(&record));
    ittg_chunk_put_record(&thread->writer, &record);
}

#define PART(value)             \
    {                           \
        &(value), sizeof(value) \
    }
#define TEXT(text)             \
    {                          \
        text, strlen(text) + 1 \
    }
#define PUT(thread, kind, ...) put_record(thread, (struct ittg_record){kind, {__VA_ARGS__}})

struct thread *add_thread(struct process *process)
{
    struct thread *thread = g_new0(struct thread, 1);

    thread->process = process;
    thread->number = process->threads->len;
    thread->ticks = cpu_ticks(0);
    g_ptr_array_add(process->threads, thread);
    open_chunk(thread);
    return thread;
}

struct process *add_process(struct script *script, uint32_t pid, const char *program)
{
    struct process *process = g_new0(struct process, 1);
    struct ittg_process_record record = {.identity = pid, .pid = pid};

    g_ptr_array_add(script->processes, process);
    process->script = script;
    process->writer = ++script->header->writers;
    process->pid = pid;
    process->threads = g_ptr_array_new_with_free_func(g_free);
    process->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    process->definitions = add_thread(process);
    PUT(process->definitions, ITTG_RECORD_PROCESS, PART(record), TEXT(program));
    add_clock_pair(process, ITTG_CPU_CLOCK, cpu_ticks(-SECONDS), -SECONDS);
    return process;
}

uint32_t name_with_facts(struct process *process, struct ittg_name_facts facts, const char *domain,
                         const char *text)
{
    g_autofree char *key = g_strdup_printf("%u %u %u %" PRIu64 "\n%s\n%s", facts.category,
                                           facts.role, facts.flags, facts.number, domain, text);
    struct ittg_name_record record = {
        facts, .id = GPOINTER_TO_UINT(g_hash_table_lookup(process->names, key))};

    if (!record.id) {
        record.id = g_hash_table_size(process->names) + 1;
        g_hash_table_insert(process->names, g_steal_pointer(&key), GUINT_TO_POINTER(record.id));
        PUT(process->definitions, ITTG_RECORD_NAME, PART(record), TEXT(domain), TEXT(text));
    }
    return record.id;
}

uint32_t name_id(struct process *process, enum ittg_category category, const char *domain,
                 const char *text)
{
    struct ittg_name_facts facts = {.category = category};

    if (category == ITTG_CATEGORY_API || category == ITTG_CATEGORY_SERIES)
        facts.number = g_str_equal(domain, "gl")       ? ITTG_API_LEVEL_MANAGED
                       : g_str_equal(domain, "vulkan") ? ITTG_API_LEVEL_EXPLICIT
                                                       : ITTG_API_LEVEL_NONE;
    if (category == ITTG_CATEGORY_SERIES)
        facts.flags = facts.number ? ITTG_NAME_PRESENTED : ITTG_NAME_BOTH_ENDS_MARKED;
    return name_with_facts(process, facts, domain, text);
}

uint32_t call_id(struct process *process, enum ittg_role role, const char *text)
{
    struct ittg_name_facts facts = {ITTG_CATEGORY_API, role, 0, ITTG_API_LEVEL_EXPLICIT};
    return name_with_facts(process, facts, "vulkan", text);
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
    g_assert(thread->depth < MAX_SCRIPTED_DEPTH);
    thread->open[thread->depth++] = (struct ittg_open_span){thread->ticks, name, 0};
}

void begin_task(struct thread *thread, int64_t ns, const char *text)
{
    begin_named(thread, ns, name_id(thread->process, ITTG_CATEGORY_TASK, "engine", text));
}

void begin_call(struct thread *thread, int64_t ns, const char *text)
{
    begin_named(thread, ns, name_id(thread->process, ITTG_CATEGORY_API, "vulkan", text));
}

void end_span(struct thread *thread, int64_t ns)
{
    uint32_t delta = step_to(thread, ns);

    ittg_chunk_commit(&thread->writer, ittg_end_word(delta), 1);
    thread->depth -= thread->depth > 0;
}

void add_task(struct thread *thread, int64_t begin_ns, int64_t end_ns, const char *text)
{
    begin_task(thread, begin_ns, text);
    end_span(thread, end_ns);
}

void add_marker(struct thread *thread, int64_t ns, const char *text)
{
    struct ittg_instant_record record = {
        .ticks = cpu_ticks(ns),
        .name = name_id(thread->process, ITTG_CATEGORY_MARKER, "engine", text),
    };
    PUT(thread, ITTG_RECORD_INSTANT, PART(record));
}

void add_present(struct thread *thread, int64_t ns, const char *source, const char *series)
{
    struct ittg_frame_edge_record record = {
        .ticks = cpu_ticks(ns),
        .series = name_id(thread->process, ITTG_CATEGORY_SERIES, source, series),
        .edge = ITTG_FRAME_NEXT,
    };
    PUT(thread, ITTG_RECORD_FRAME_EDGE, PART(record));
}

void add_itt_edge(struct thread *thread, int64_t ns, enum ittg_frame_edge edge, uint64_t key)
{
    struct ittg_frame_edge_record record = {
        .ticks = cpu_ticks(ns),
        .series = name_id(thread->process, ITTG_CATEGORY_SERIES, "itt", "engine"),
        .edge = edge,
    };
    struct ittg_frame_key whole_key = {{0, 0, key}};
    PUT(thread, ITTG_RECORD_FRAME_EDGE, PART(record), {&whole_key, key ? sizeof(whole_key) : 0});
}

void add_gpu_track(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits,
                   enum ittg_queue_kind kind)
{
    struct ittg_clock_record clock = {ns_per_tick, id, valid_bits, 0, 0};
    struct ittg_track_record track = {id, kind, id, valid_bits};
    g_autofree char *name = g_strdup_printf("queue%u", id);

    PUT(process->definitions, ITTG_RECORD_CLOCK, PART(clock), TEXT("Scripted GPU"));
    PUT(process->definitions, ITTG_RECORD_TRACK, PART(track), TEXT(name));
}

void add_queue(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits)
{
    add_gpu_track(process, id, ns_per_tick, valid_bits, ITTG_QUEUE_EXPLICIT);
}

void add_clock_pair(struct process *process, uint32_t clock, uint64_t ticks, int64_t ns)
{
    struct ittg_clock_pair_record record = {ticks, (uint64_t)(ORIGIN_NS + ns), clock, 0};
    PUT(process->definitions, ITTG_RECORD_CLOCK_PAIR, PART(record));
}

void add_submit(struct thread *thread, int64_t ns, uint32_t queue, uint32_t number)
{
    struct ittg_submit_record record = {queue, number};

    begin_call(thread, ns, "vkQueueSubmit");
    PUT(thread, ITTG_RECORD_SUBMIT, PART(record));
    end_span(thread, ns + 1);
}

void add_work(struct thread *thread, struct gpu_work work)
{
    struct ittg_work_record record = {cpu_ticks(work.submitted_ns), cpu_ticks(work.seen_ns),
                                      work.queue, work.number};
    struct ittg_work_span spans[G_N_ELEMENTS(work.spans)];
    size_t count = 0;

    for (; count < G_N_ELEMENTS(spans) && work.spans[count].text; count++) {
        const struct gpu_span *span = &work.spans[count];
        uint32_t name = name_id(thread->process, span->category, "", span->text);
        spans[count] = (struct ittg_work_span){span->begin_ticks, span->end_ticks, name, 0};
    }
    PUT(thread, ITTG_RECORD_WORK, PART(record), {spans, count * sizeof(*spans)});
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

void finish(struct script *script)
{
    for (guint i = 0; i < script->processes->len; i++) {
        struct process *process = script->processes->pdata[i];
        if (!process->ended)
            end_process(process);
    }
}

void erase_chunk(struct script *script, size_t offset)
{
    memset(chunk_at(script, offset), 0, chunk_at(script, offset)->size);
}

void make_ring(struct script *script)
{
    /* Too small a limit for a table, so that the chunks are where a plain file has them. */
    script->header->ring_slot_size = ITTG_BLOCK_SIZE;
    script->header->size_limit = 0;
    script->header->checksum = ittg_file_header_checksum(script->header);
}

void make_supervised(struct script *script, enum ittg_exit_kind kind, uint32_t code)
{
    script->header->flags |= ITTG_FILE_SUPERVISED;
    script->header->exit_kind = kind;
    script->header->exit_code = code;
    script->header->checksum = ittg_file_header_checksum(script->header);
}

void save(struct script *script, size_t size)
{
    finish(script);
    assert_int_equal(ftruncate(script->fd, (off_t)size), 0);
    assert_int_equal(pwrite(script->fd, script->bytes, size, 0), size);
}

const struct ittg_timeline *load_saved(struct script *script)
{
    ittg_timeline_free(script->timeline);
    script->timeline = ittg_timeline_load(script->path, NULL);
    if (script->timeline)
        select_part(script, NULL, NULL);
    return script->timeline;
}

const struct ittg_timeline *load(struct script *script)
{
    finish(script);
    save(script, script->size);
    assert_non_null(load_saved(script));
    return script->timeline;
}

void select_part(struct script *script, const char *series, const char *frames)
{
    struct ittg_frame_range range;

    assert_true(!frames || ittg_parse_frame_range(frames, &range, NULL));
    assert_true(
        ittg_select(&script->selection, script->timeline, series, frames ? &range : NULL, NULL));
}

static void append_cell(GString *text, const struct ittg_column *column, union ittg_cell cell)
{
    int64_t origin = column->type == ITTG_COLUMN_INSTANT ? ORIGIN_NS : 0;

    if (ittg_cell_is_null(column, cell))
        g_string_append_c(text, '-');
    else if (column->type == ITTG_COLUMN_TEXT || column->type == ITTG_COLUMN_DECIMAL)
        g_string_append(text, cell.text);
    else
        g_string_append_printf(text, "%" PRId64, cell.number - origin);
}

char *table_text(struct script *script, const char *table, const char *columns)
{
    const struct ittg_timeline *timeline = script->timeline ?: load(script);
    struct ittg_table *made =
        ittg_report_table(ittg_find_report(table, NULL), timeline, &script->selection);
    g_auto(GStrv) names = g_strsplit(columns, ",", 0);
    GString *text = g_string_new(NULL);

    for (size_t row = 0; row < made->rows->len; row++) {
        for (char **name = names; *name; name++) {
            int column = ittg_find_column(made->columns, made->column_count, *name, NULL);
            g_assert(column >= 0);
            append_cell(text, &made->columns[column], ittg_table_row(made, row)[column]);
            g_string_append_c(text, name[1] ? ' ' : ';');
        }
    }
    ittg_table_free(made);
    return g_string_free(text, false);
}

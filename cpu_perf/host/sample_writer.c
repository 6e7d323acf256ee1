#include "cpu_perf/host/sample_writer.h"

#include "runtime/runtime.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Each process that has been unwound holds its modules open, so their number is limited. */
#define MAX_UNWOUND_PROCESSES 64

#define VDSO "[vdso]"
#define LARGEST_VDSO (1u << 20)

#define UNKNOWN_STATE ITTG_STATE_COUNT

#define KERNEL_NAME "(unsampled)"

/* Each core counts towards a thread's next sample by itself, so samples may lag this far. */
#define LAGGING_PERIODS 3

/* Fewer withheld samples than this, or than one in this many, are not worth a note. */
#define NOTABLE_SAMPLES 10

struct followed_process {
    struct ittg_address_space *space;
    char name[ITTG_COMM_SIZE];
    uint32_t thread_count;
    bool unwound;
};

struct followed_thread {
    struct ittg_sampled_thread_record record; /* Its id is zero until it is first written. */
    struct followed_process *process;
    char name[ITTG_COMM_SIZE];
    bool described; /* The capture has its latest name. */
    uint32_t state;
    uint64_t since_ns;
    uint64_t counted_until_ns;
    uint64_t unsampled_ns; /* Running time until then for which no sample stands yet. */
};

struct ittg_sample_writer {
    GHashTable *processes; /* By pid. */
    GHashTable *threads;   /* By tid. */
    GHashTable *modules;   /* By inode and path. */
    GHashTable *places;    /* A struct ittg_code_address to its id. */
    struct ittg_stack_listener listener;
    uint32_t thread_count;
    uint32_t unwound_count;
    uint32_t place_count;
    uint32_t stack_count;
    uint32_t kernel_place;
    uint64_t withheld_period_ns;
    uint64_t samples, withheld_samples; /* The first includes the second. */
    bool paused;
};

static guint hash_address(const void *key)
{
    const struct ittg_code_address *place = key;
    return g_int64_hash(&place->address) * 31 + g_direct_hash(place->module);
}

static gboolean equal_addresses(const void *left, const void *right)
{
    const struct ittg_code_address *a = left, *b = right;
    return a->module == b->module && a->address == b->address;
}

static void free_process(void *data)
{
    ittg_address_space_free(((struct followed_process *)data)->space);
    g_free(data);
}

struct ittg_sample_writer *ittg_sample_writer_new(uint64_t withheld_period_ns,
                                                  struct ittg_stack_listener listener)
{
    struct ittg_sample_writer *writer = g_new0(struct ittg_sample_writer, 1);

    writer->withheld_period_ns = withheld_period_ns;
    writer->listener = listener;
    writer->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    writer->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    writer->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ittg_module_free);
    writer->places = g_hash_table_new_full(hash_address, equal_addresses, g_free, NULL);
    return writer;
}

void ittg_sample_writer_free(struct ittg_sample_writer *writer)
{
    if (writer->withheld_samples >= MAX(NOTABLE_SAMPLES, writer->samples / NOTABLE_SAMPLES))
        ittg_define_note("Much of the running time shows as " KERNEL_NAME
                         ", in the kernel. To see which functions "
                         "entered it, record as root or with kernel.perf_event_paranoid at 1.");
    g_hash_table_unref(writer->places);
    g_hash_table_unref(writer->threads);
    g_hash_table_unref(writer->processes);
    g_hash_table_unref(writer->modules);
    g_free(writer);
}

/* ---- Threads and processes ---- */

static struct followed_thread *find_thread(const struct ittg_sample_writer *writer, uint32_t tid)
{
    return g_hash_table_lookup(writer->threads, GUINT_TO_POINTER(tid));
}

static void forget_thread(struct ittg_sample_writer *writer, struct followed_thread *thread)
{
    if (--thread->process->thread_count == 0)
        g_hash_table_remove(writer->processes, GUINT_TO_POINTER(thread->record.pid));
    g_hash_table_remove(writer->threads, GUINT_TO_POINTER(thread->record.tid));
}

static struct followed_thread *thread_of(struct ittg_sample_writer *writer,
                                         const struct ittg_cpu_event *event)
{
    struct followed_thread *thread = find_thread(writer, event->tid);
    if (thread && thread->record.pid == event->pid)
        return thread;
    if (thread)
        forget_thread(writer, thread);

    struct followed_process *process =
        g_hash_table_lookup(writer->processes, GUINT_TO_POINTER(event->pid));
    if (!process) {
        process = g_new0(struct followed_process, 1);
        process->space = ittg_address_space_new(NULL);
        g_hash_table_insert(writer->processes, GUINT_TO_POINTER(event->pid), process);
    }
    process->thread_count++;
    thread = g_new(struct followed_thread, 1);
    *thread = (struct followed_thread){.record = {.pid = event->pid, .tid = event->tid},
                                       .process = process,
                                       .state = UNKNOWN_STATE};
    g_hash_table_insert(writer->threads, GUINT_TO_POINTER(event->tid), thread);
    return thread;
}

static uint32_t id_of(struct ittg_sample_writer *writer, struct followed_thread *thread)
{
    if (!thread->described) {
        const char *process_name = thread->process->name;
        thread->record.id = thread->record.id ?: ++writer->thread_count;
        ittg_define_record(&(struct ittg_record){ITTG_RECORD_SAMPLED_THREAD,
                                                 {{&thread->record, sizeof(thread->record)},
                                                  {process_name, strlen(process_name) + 1},
                                                  {thread->name, strlen(thread->name) + 1}}});
        thread->described = true;
    }
    return thread->record.id;
}

static void rename_thread(struct followed_thread *thread, const char *name)
{
    if (strncmp(thread->name, name, ITTG_COMM_SIZE - 1) == 0)
        return;
    g_strlcpy(thread->name, name, ITTG_COMM_SIZE);
    if (thread->record.tid == thread->record.pid)
        g_strlcpy(thread->process->name, name, ITTG_COMM_SIZE);
    thread->described = false;
}

static void replace_space(struct followed_process *process, const struct ittg_address_space *parent)
{
    ittg_address_space_free(process->space);
    process->space = ittg_address_space_new(parent);
}

/* ---- Samples ---- */

static uint32_t define_place(struct ittg_sample_writer *writer, struct ittg_place_record record,
                             const char *file)
{
    record.id = ++writer->place_count;
    ittg_define_record(&(struct ittg_record){
        ITTG_RECORD_PLACE, {{&record, sizeof(record)}, {file, strlen(file) + 1}}});
    return record.id;
}

static void put_sample(struct ittg_sample_writer *writer, struct followed_thread *thread,
                       uint64_t ns, uint64_t weight_ns, const uint32_t *places, size_t depth)
{
    struct ittg_sample_record record = {ns, id_of(writer, thread),
                                        (uint32_t)MIN(weight_ns, UINT32_MAX)};
    ittg_emit_even_if_paused(&(struct ittg_record){
        ITTG_RECORD_SAMPLE, {{&record, sizeof(record)}, {places, depth * sizeof(*places)}}});
    thread->unsampled_ns -= MIN(weight_ns, thread->unsampled_ns);
    writer->samples++;
}

/* Context switches tell how long a thread ran, and so how many samples the kernel has withheld. */
static void add_withheld_samples(struct ittg_sample_writer *writer, struct followed_thread *thread,
                                 uint64_t ns)
{
    uint64_t period_ns = writer->withheld_period_ns;
    uint64_t from_ns = MAX(thread->since_ns, thread->counted_until_ns);

    if (!period_ns || writer->paused || thread->state != ITTG_STATE_RUNNING || ns <= from_ns)
        return;
    thread->counted_until_ns = ns;
    thread->unsampled_ns += ns - from_ns;
    while (thread->unsampled_ns > LAGGING_PERIODS * period_ns) {
        if (!writer->kernel_place) {
            uint32_t name = ittg_define_name(ITTG_CATEGORY_FUNCTION, "(kernel)", KERNEL_NAME);
            writer->kernel_place =
                define_place(writer, (struct ittg_place_record){.function = name}, "");
        }
        put_sample(writer, thread, ns - (thread->unsampled_ns - LAGGING_PERIODS * period_ns),
                   period_ns, &writer->kernel_place, 1);
        writer->withheld_samples++;
    }
}

/* ---- States ---- */

static void change_state(struct ittg_sample_writer *writer, struct followed_thread *thread,
                         uint32_t state, uint64_t ns)
{
    add_withheld_samples(writer, thread, ns);
    if (!writer->paused && thread->state != UNKNOWN_STATE && ns > thread->since_ns) {
        struct ittg_thread_state_record record = {thread->since_ns, ns, id_of(writer, thread),
                                                  thread->state};
        ittg_emit_even_if_paused(
            &(struct ittg_record){ITTG_RECORD_THREAD_STATE, {{&record, sizeof(record)}}});
    }
    thread->state = state;
    thread->since_ns = MAX(ns, thread->since_ns);
}

static void follow_all(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, writer->threads);
    for (struct followed_thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
        if (event->kind == ITTG_CPU_GAP)
            thread->state = UNKNOWN_STATE;
        change_state(writer, thread, thread->state, event->ns);
    }
    if (event->kind != ITTG_CPU_GAP)
        writer->paused = event->kind == ITTG_CPU_PAUSE;
}

static void follow_fork(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct followed_thread *child = thread_of(writer, event);
    const struct followed_thread *parent = find_thread(writer, event->parent.tid);

    if (parent && parent->process != child->process)
        replace_space(child->process, parent->process->space);
    if (parent && parent != child)
        rename_thread(child, parent->name);
    change_state(writer, child, ITTG_STATE_PREEMPTED, event->ns); /* It waits for a core. */
}

/* ---- Code ---- */

/* All processes of one word size have the same vDSO. Ours, unlike theirs, is sure to be there. */
static struct ittg_module *copy_vdso(const struct ittg_cpu_event *event, bool wide)
{
    size_t size = MIN(event->range.end - event->range.begin, LARGEST_VDSO);
    return wide ? ittg_module_copy(VDSO, getpid(), getauxval(AT_SYSINFO_EHDR), size)
                : ittg_module_copy(VDSO, (pid_t)event->pid, event->range.begin, size);
}

static struct ittg_module *module_of(struct ittg_sample_writer *writer,
                                     const struct ittg_cpu_event *event)
{
    const char *path = event->data;
    bool is_vdso = strcmp(path, VDSO) == 0, wide = event->range.begin > UINT32_MAX;
    bool in_file = event->range.inode && *path == '/' && !g_str_has_prefix(path, "/memfd:") &&
                   !g_str_has_prefix(path, "/dev/zero");
    if (!in_file && !is_vdso)
        return NULL;

    g_autofree char *key =
        g_strdup_printf("%" PRIu64 " %s", is_vdso ? wide : event->range.inode, path);
    struct ittg_module *module = g_hash_table_lookup(writer->modules, key);
    if (module)
        return module;
    module = is_vdso ? copy_vdso(event, wide) : ittg_module_open(path, event->range.inode);
    if (module)
        g_hash_table_insert(writer->modules, g_steal_pointer(&key), module);
    return module;
}

static uint32_t place_of(struct ittg_sample_writer *writer, const struct ittg_code_address *code)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->places, code));
    if (id)
        return id;

    struct ittg_place_record record = {.address = code->address};
    struct ittg_source_line source = {0};
    if (code->module) {
        record.function = ittg_module_name_function(code->module, code->address);
        ittg_module_find_line(code->module, code->address, &source);
        record.line = source.line;
    } else if (!code->address) {
        record.function = ittg_define_name(ITTG_CATEGORY_FUNCTION, "(unknown)", "");
    }
    id = define_place(writer, record, source.file);
    g_hash_table_insert(writer->places, g_memdup2(code, sizeof(*code)), GUINT_TO_POINTER(id));
    return id;
}

static void drop_process_cache(G_GNUC_UNUSED void *pid, void *value, G_GNUC_UNUSED void *unused)
{
    struct followed_process *process = value;

    ittg_address_space_drop_cache(process->space);
    process->unwound = false;
}

static void follow_sample(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct followed_thread *thread = thread_of(writer, event);
    struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH];
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];

    if (!thread->process->unwound && ++writer->unwound_count % MAX_UNWOUND_PROCESSES == 0)
        g_hash_table_foreach(writer->processes, drop_process_cache, NULL);
    thread->process->unwound = true;

    size_t depth = ittg_address_space_unwind(thread->process->space, event, frames);
    for (size_t i = 0; i < depth; i++)
        places[i] = place_of(writer, &frames[i]);
    if (writer->listener.on_stack) {
        writer->listener.on_stack(writer->listener.data, event->tag, frames, places, depth);
        return;
    }
    add_withheld_samples(writer, thread, event->ns);
    put_sample(writer, thread, event->ns, event->weight_ns, places, depth);
}

static uint32_t define_stack(struct ittg_sample_writer *writer, struct followed_thread *thread,
                             const struct ittg_cpu_event *event)
{
    struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH];
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];
    struct ittg_stack_record record = {++writer->stack_count};

    size_t depth = ittg_address_space_unwind(thread->process->space, event, frames);
    for (size_t i = 0; i < depth; i++)
        places[i] = place_of(writer, &frames[i]);
    ittg_define_record(&(struct ittg_record){
        ITTG_RECORD_STACK, {{&record, sizeof(record)}, {places, depth * sizeof(*places)}}});
    return record.id;
}

static void follow_wait(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct followed_thread *thread = thread_of(writer, event);
    struct ittg_observed_wait wait = event->wait;

    wait.record.thread = id_of(writer, thread);
    wait.record.stack = event->registers ? define_stack(writer, thread, event) : 0;
    if (event->object_name)
        wait.record.name = ittg_define_name(ITTG_CATEGORY_WAIT_OBJECT, NULL, event->object_name);
    ittg_emit_even_if_paused(
        ITTG_RECORD_OF(ITTG_RECORD_WAIT, wait.record,
                       {&wait.relocked, wait.relocked ? sizeof(wait.relocked) : 0}));
}

static void follow_wake(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_wake_record record = event->wake;

    record.thread = id_of(writer, thread_of(writer, event));
    ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_WAKE, record));
}

static void follow_totals(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_thread_totals_record record = event->totals;

    record.thread = id_of(writer, thread_of(writer, event));
    ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_THREAD_TOTALS, record));
}

void ittg_sample_writer_follow(struct ittg_sample_writer *writer,
                               const struct ittg_cpu_event *event)
{
    struct followed_thread *thread = find_thread(writer, event->tid);

    switch (event->kind) {
    case ITTG_CPU_SAMPLE:
        if (!writer->paused)
            follow_sample(writer, event);
        break;
    case ITTG_CPU_WAIT:
        if (!writer->paused)
            follow_wait(writer, event);
        break;
    case ITTG_CPU_WAKE:
        if (!writer->paused)
            follow_wake(writer, event);
        break;
    case ITTG_CPU_TOTALS:
        if (!writer->paused)
            follow_totals(writer, event);
        break;
    case ITTG_CPU_MAP:
        ittg_address_space_map(thread_of(writer, event)->process->space, &event->range,
                               module_of(writer, event));
        break;
    case ITTG_CPU_NAME:
        rename_thread(thread_of(writer, event), event->data);
        break;
    case ITTG_CPU_EXEC:
        thread = thread_of(writer, event);
        rename_thread(thread, event->data);
        replace_space(thread->process, NULL);
        change_state(writer, thread, ITTG_STATE_RUNNING, event->ns);
        break;
    case ITTG_CPU_FORK:
        follow_fork(writer, event);
        break;
    case ITTG_CPU_EXIT:
        if (thread) {
            change_state(writer, thread, UNKNOWN_STATE, event->ns);
            forget_thread(writer, thread);
        }
        break;
    case ITTG_CPU_SWITCH:
        if (thread)
            change_state(writer, thread, event->state, event->ns);
        break;
    case ITTG_CPU_GAP:
    case ITTG_CPU_PAUSE:
    case ITTG_CPU_RESUME:
        follow_all(writer, event);
        break;
    }
}

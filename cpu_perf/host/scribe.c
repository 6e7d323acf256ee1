#include "cpu_perf/host/scribe.h"

#include "runtime/runtime.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Each holds its modules open. */
#define MAX_UNWOUND_PROCESSES 64

#define VDSO "[vdso]"
#define LARGEST_VDSO (1u << 20)

#define UNKNOWN_STATE ITTG_STATE_COUNT

#define KERNEL_NAME "(unsampled)"

/* Each core counts towards a thread's next sample by itself, so samples may lag this far. */
#define LAGGING_PERIODS 3

/* Fewer withheld samples than this, or than one in this many, are not worth a note. */
#define NOTABLE_SAMPLES 10

struct process {
    struct ittg_address_space *space;
    char name[ITTG_COMM_SIZE];
    uint32_t thread_count;
    bool unwound;
};

struct thread {
    struct ittg_sampled_thread_record record; /* Its id is zero until it is first written. */
    struct process *process;
    char name[ITTG_COMM_SIZE];
    bool described; /* The capture has its latest name. */
    uint32_t state;
    uint64_t since_ns;
    uint64_t counted_until_ns;
    uint64_t unsampled_ns; /* Running time until then for which no sample stands yet. */
};

struct ittg_scribe {
    GHashTable *processes; /* By pid. */
    GHashTable *threads;   /* By tid. */
    GHashTable *modules;   /* By inode and path. */
    GHashTable *places;    /* A struct ittg_code_address to its id. */
    struct ittg_stack_listener listener;
    uint32_t thread_count;
    uint32_t unwound_count;
    uint32_t place_count;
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
    ittg_address_space_free(((struct process *)data)->space);
    g_free(data);
}

struct ittg_scribe *ittg_scribe_new(uint64_t withheld_period_ns,
                                    struct ittg_stack_listener listener)
{
    struct ittg_scribe *scribe = g_new0(struct ittg_scribe, 1);

    scribe->withheld_period_ns = withheld_period_ns;
    scribe->listener = listener;
    scribe->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    scribe->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    scribe->modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ittg_module_free);
    scribe->places = g_hash_table_new_full(hash_address, equal_addresses, g_free, NULL);
    return scribe;
}

void ittg_scribe_free(struct ittg_scribe *scribe)
{
    if (scribe->withheld_samples >= MAX(NOTABLE_SAMPLES, scribe->samples / NOTABLE_SAMPLES))
        ittg_note("Much of the running time shows as " KERNEL_NAME
                  ", in the kernel. To see which functions "
                  "entered it, record as root or with kernel.perf_event_paranoid at 1.");
    g_hash_table_unref(scribe->places);
    g_hash_table_unref(scribe->threads);
    g_hash_table_unref(scribe->processes);
    g_hash_table_unref(scribe->modules);
    g_free(scribe);
}

/* ---- Threads and processes ---- */

static struct thread *find_thread(const struct ittg_scribe *scribe, uint32_t tid)
{
    return g_hash_table_lookup(scribe->threads, GUINT_TO_POINTER(tid));
}

static void forget_thread(struct ittg_scribe *scribe, struct thread *thread)
{
    if (--thread->process->thread_count == 0)
        g_hash_table_remove(scribe->processes, GUINT_TO_POINTER(thread->record.pid));
    g_hash_table_remove(scribe->threads, GUINT_TO_POINTER(thread->record.tid));
}

static struct thread *thread_of(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    struct thread *thread = find_thread(scribe, event->tid);
    if (thread && thread->record.pid == event->pid)
        return thread;
    if (thread)
        forget_thread(scribe, thread);

    struct process *process = g_hash_table_lookup(scribe->processes, GUINT_TO_POINTER(event->pid));
    if (!process) {
        process = g_new0(struct process, 1);
        process->space = ittg_address_space_new(NULL);
        g_hash_table_insert(scribe->processes, GUINT_TO_POINTER(event->pid), process);
    }
    process->thread_count++;
    thread = g_new(struct thread, 1);
    *thread = (struct thread){.record = {.pid = event->pid, .tid = event->tid},
                              .process = process,
                              .state = UNKNOWN_STATE};
    g_hash_table_insert(scribe->threads, GUINT_TO_POINTER(event->tid), thread);
    return thread;
}

static uint32_t id_of(struct ittg_scribe *scribe, struct thread *thread)
{
    if (!thread->described) {
        const char *process_name = thread->process->name;
        thread->record.id = thread->record.id ?: ++scribe->thread_count;
        ittg_define(&(struct ittg_record){ITTG_RECORD_SAMPLED_THREAD,
                                          {{&thread->record, sizeof(thread->record)},
                                           {process_name, strlen(process_name) + 1},
                                           {thread->name, strlen(thread->name) + 1}}});
        thread->described = true;
    }
    return thread->record.id;
}

static void rename_thread(struct thread *thread, const char *name)
{
    if (strncmp(thread->name, name, ITTG_COMM_SIZE - 1) == 0)
        return;
    g_strlcpy(thread->name, name, ITTG_COMM_SIZE);
    if (thread->record.tid == thread->record.pid)
        g_strlcpy(thread->process->name, name, ITTG_COMM_SIZE);
    thread->described = false;
}

static void replace_space(struct process *process, const struct ittg_address_space *parent)
{
    ittg_address_space_free(process->space);
    process->space = ittg_address_space_new(parent);
}

/* ---- Samples ---- */

static uint32_t define_place(struct ittg_scribe *scribe, struct ittg_place_record record,
                             const char *file)
{
    record.id = ++scribe->place_count;
    ittg_define(&(struct ittg_record){ITTG_RECORD_PLACE,
                                      {{&record, sizeof(record)}, {file, strlen(file) + 1}}});
    return record.id;
}

static void put_sample(struct ittg_scribe *scribe, struct thread *thread, uint64_t ns,
                       uint64_t weight_ns, const uint32_t *places, size_t depth)
{
    struct ittg_sample_record record = {ns, id_of(scribe, thread),
                                        (uint32_t)MIN(weight_ns, UINT32_MAX)};
    ittg_put_earlier(&(struct ittg_record){
        ITTG_RECORD_SAMPLE, {{&record, sizeof(record)}, {places, depth * sizeof(*places)}}});
    thread->unsampled_ns -= MIN(weight_ns, thread->unsampled_ns);
    scribe->samples++;
}

/* Context switches tell how long a thread ran, and so how many samples the kernel has withheld. */
static void add_withheld_samples(struct ittg_scribe *scribe, struct thread *thread, uint64_t ns)
{
    uint64_t period_ns = scribe->withheld_period_ns;
    uint64_t from_ns = MAX(thread->since_ns, thread->counted_until_ns);

    if (!period_ns || scribe->paused || thread->state != ITTG_STATE_RUNNING || ns <= from_ns)
        return;
    thread->counted_until_ns = ns;
    thread->unsampled_ns += ns - from_ns;
    while (thread->unsampled_ns > LAGGING_PERIODS * period_ns) {
        if (!scribe->kernel_place) {
            uint32_t name = ittg_name(ITTG_CATEGORY_FUNCTION, "(kernel)", KERNEL_NAME);
            scribe->kernel_place =
                define_place(scribe, (struct ittg_place_record){.function = name}, "");
        }
        put_sample(scribe, thread, ns - (thread->unsampled_ns - LAGGING_PERIODS * period_ns),
                   period_ns, &scribe->kernel_place, 1);
        scribe->withheld_samples++;
    }
}

/* ---- States ---- */

static void change_state(struct ittg_scribe *scribe, struct thread *thread, uint32_t state,
                         uint64_t ns)
{
    add_withheld_samples(scribe, thread, ns);
    if (!scribe->paused && thread->state != UNKNOWN_STATE && ns > thread->since_ns) {
        struct ittg_thread_state_record record = {thread->since_ns, ns, id_of(scribe, thread),
                                                  thread->state};
        ittg_put_earlier(
            &(struct ittg_record){ITTG_RECORD_THREAD_STATE, {{&record, sizeof(record)}}});
    }
    thread->state = state;
    thread->since_ns = MAX(ns, thread->since_ns);
}

static void follow_all(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, scribe->threads);
    for (struct thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
        if (event->kind == ITTG_CPU_GAP)
            thread->state = UNKNOWN_STATE;
        change_state(scribe, thread, thread->state, event->ns);
    }
    if (event->kind != ITTG_CPU_GAP)
        scribe->paused = event->kind == ITTG_CPU_PAUSE;
}

static void follow_fork(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    struct thread *child = thread_of(scribe, event);
    const struct thread *parent = find_thread(scribe, event->parent.tid);

    if (parent && parent->process != child->process)
        replace_space(child->process, parent->process->space);
    if (parent && parent != child)
        rename_thread(child, parent->name);
    change_state(scribe, child, ITTG_STATE_PREEMPTED, event->ns); /* It waits for a core. */
}

/* ---- Code ---- */

/* All processes of one width have the same. Ours is sure to be there still. */
static struct ittg_module *copy_vdso(const struct ittg_cpu_event *event, bool wide)
{
    size_t size = MIN(event->range.end - event->range.begin, LARGEST_VDSO);
    return wide ? ittg_module_copy(VDSO, getpid(), getauxval(AT_SYSINFO_EHDR), size)
                : ittg_module_copy(VDSO, (pid_t)event->pid, event->range.begin, size);
}

static struct ittg_module *module_of(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    const char *path = event->data;
    bool is_vdso = strcmp(path, VDSO) == 0, wide = event->range.begin > UINT32_MAX;
    bool in_file = event->range.inode && *path == '/' && !g_str_has_prefix(path, "/memfd:") &&
                   !g_str_has_prefix(path, "/dev/zero");
    if (!in_file && !is_vdso)
        return NULL;

    g_autofree char *key =
        g_strdup_printf("%" PRIu64 " %s", is_vdso ? wide : event->range.inode, path);
    struct ittg_module *module = g_hash_table_lookup(scribe->modules, key);
    if (module)
        return module;
    module = is_vdso ? copy_vdso(event, wide) : ittg_module_open(path, event->range.inode);
    if (module)
        g_hash_table_insert(scribe->modules, g_steal_pointer(&key), module);
    return module;
}

static uint32_t place_of(struct ittg_scribe *scribe, const struct ittg_code_address *code)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(scribe->places, code));
    if (id)
        return id;

    struct ittg_place_record record = {.address = code->address};
    struct ittg_source_line source = {0};
    if (code->module) {
        record.function = ittg_module_name_function(code->module, code->address);
        ittg_module_find_line(code->module, code->address, &source);
        record.line = source.line;
    } else if (!code->address) {
        record.function = ittg_name(ITTG_CATEGORY_FUNCTION, "(unknown)", "");
    }
    id = define_place(scribe, record, source.file);
    g_hash_table_insert(scribe->places, g_memdup2(code, sizeof(*code)), GUINT_TO_POINTER(id));
    return id;
}

static void rest_process(G_GNUC_UNUSED void *pid, void *value, G_GNUC_UNUSED void *unused)
{
    struct process *process = value;

    ittg_address_space_rest(process->space);
    process->unwound = false;
}

static void follow_sample(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    struct thread *thread = thread_of(scribe, event);
    struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH];
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];

    if (!thread->process->unwound && ++scribe->unwound_count % MAX_UNWOUND_PROCESSES == 0)
        g_hash_table_foreach(scribe->processes, rest_process, NULL);
    thread->process->unwound = true;

    size_t depth = ittg_unwind(thread->process->space, event, frames);
    for (size_t i = 0; i < depth; i++)
        places[i] = place_of(scribe, &frames[i]);
    if (scribe->listener.hear) {
        scribe->listener.hear(scribe->listener.data, event->tag, frames, places, depth);
        return;
    }
    add_withheld_samples(scribe, thread, event->ns);
    put_sample(scribe, thread, event->ns, event->weight_ns, places, depth);
}

void ittg_scribe_follow(struct ittg_scribe *scribe, const struct ittg_cpu_event *event)
{
    struct thread *thread = find_thread(scribe, event->tid);

    switch (event->kind) {
    case ITTG_CPU_SAMPLE:
        if (!scribe->paused)
            follow_sample(scribe, event);
        break;
    case ITTG_CPU_MAP:
        ittg_address_space_map(thread_of(scribe, event)->process->space, &event->range,
                               module_of(scribe, event));
        break;
    case ITTG_CPU_NAME:
        rename_thread(thread_of(scribe, event), event->data);
        break;
    case ITTG_CPU_EXEC:
        thread = thread_of(scribe, event);
        rename_thread(thread, event->data);
        replace_space(thread->process, NULL);
        change_state(scribe, thread, ITTG_STATE_RUNNING, event->ns);
        break;
    case ITTG_CPU_FORK:
        follow_fork(scribe, event);
        break;
    case ITTG_CPU_EXIT:
        if (thread) {
            change_state(scribe, thread, UNKNOWN_STATE, event->ns);
            forget_thread(scribe, thread);
        }
        break;
    case ITTG_CPU_SWITCH:
        if (thread)
            change_state(scribe, thread, event->state, event->ns);
        break;
    case ITTG_CPU_GAP:
    case ITTG_CPU_PAUSE:
    case ITTG_CPU_RESUME:
        follow_all(scribe, event);
        break;
    }
}

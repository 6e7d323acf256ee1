#include "cpu_perf/host/thread_table.h"

#include "runtime/thread_poll.h"

#include <string.h>

/* The watcher may look at a thread until it is reaped, and tells of what it saw a little later. */
#define AFTER_EXIT_NS 2000000000
#define MAX_ENDED 1024

/* When room is short, a thread must live this long to get any. */
#define LASTING_NS 1000000000

struct ittg_thread_table {
    GHashTable *processes; /* By pid. */
    GHashTable *threads;   /* By tid. */
    GQueue ended;          /* Of those threads, the ones that have exited, oldest first. */
    struct ittg_function_names *names;
    time_t started_s;
    struct ittg_definition_room *room;
    uint32_t defined_count;
};

static void free_process(void *data)
{
    ittg_address_space_free(((struct ittg_followed_process *)data)->space);
    g_free(data);
}

struct ittg_thread_table *ittg_thread_table_new(struct ittg_function_names *names,
                                                struct ittg_definition_room *room)
{
    struct ittg_thread_table *table = g_new(struct ittg_thread_table, 1);

    *table = (struct ittg_thread_table){
        .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
        .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .names = names,
        .started_s = time(NULL),
        .room = room,
    };
    return table;
}

static void name_generated_code(const struct ittg_thread_table *table,
                                struct ittg_followed_process *process)
{
    if (process->generated)
        ittg_generated_code_finish(g_steal_pointer(&process->generated), table->names, table->room);
}

void ittg_thread_table_free(struct ittg_thread_table *table)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, table->processes);
    for (void *process; g_hash_table_iter_next(&each, NULL, &process);)
        name_generated_code(table, process);
    g_hash_table_unref(table->threads);
    g_hash_table_unref(table->processes);
    g_free(table);
}

struct ittg_followed_thread *ittg_thread_table_find(const struct ittg_thread_table *table,
                                                    uint32_t tid)
{
    return g_hash_table_lookup(table->threads, GUINT_TO_POINTER(tid));
}

void ittg_thread_table_iterate(const struct ittg_thread_table *table, GHashTableIter *each)
{
    g_hash_table_iter_init(each, table->threads);
}

static void forget(struct ittg_thread_table *table, struct ittg_followed_thread *thread)
{
    if (!thread)
        return;
    if (thread->exit_ns)
        g_queue_unlink(&table->ended, &thread->among_ended);
    else
        thread->process->live_count--;
    if (--thread->process->thread_count == 0) {
        name_generated_code(table, thread->process);
        g_hash_table_remove(table->processes, GUINT_TO_POINTER(thread->record.pid));
    }
    g_hash_table_remove(table->threads, GUINT_TO_POINTER(thread->record.tid));
}

static void forget_long_ended(struct ittg_thread_table *table, uint64_t now_ns)
{
    for (struct ittg_followed_thread *oldest;
         (oldest = g_queue_peek_head(&table->ended)) &&
         (table->ended.length > MAX_ENDED || now_ns > oldest->exit_ns + AFTER_EXIT_NS);)
        forget(table, oldest);
}

struct ittg_followed_thread *ittg_thread_table_get(struct ittg_thread_table *table,
                                                   const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_find(table, event->tid);
    if (thread && thread->record.pid == event->pid) {
        if (event->own_ids.pid_namespace && !thread->own_ids.pid_namespace) {
            thread->own_ids = event->own_ids;
            thread->record.id = 0; /* The capture cannot change a thread's ids. */
            thread->described = false;
        }
        return thread;
    }
    forget(table, thread);

    struct ittg_followed_process *process =
        g_hash_table_lookup(table->processes, GUINT_TO_POINTER(event->pid));
    if (!process) {
        process = g_new0(struct ittg_followed_process, 1);
        process->space = ittg_address_space_new(NULL);
        g_hash_table_insert(table->processes, GUINT_TO_POINTER(event->pid), process);
    }
    process->thread_count++;
    process->live_count++;
    thread = g_new(struct ittg_followed_thread, 1);
    *thread = (struct ittg_followed_thread){.record = {.pid = event->pid, .tid = event->tid},
                                            .own_ids = event->own_ids,
                                            .process = process,
                                            .first_seen_ns = event->ns,
                                            .state = ITTG_UNKNOWN_STATE};
    g_hash_table_insert(table->threads, GUINT_TO_POINTER(event->tid), thread);
    return thread;
}

static void write_thread(const struct ittg_thread_table *table,
                         const struct ittg_followed_thread *thread)
{
    const struct ittg_thread_ids *ids = &thread->own_ids;
    struct ittg_sampled_thread_record record = {thread->record.id, ids->pid, ids->tid};
    const char *process_name = thread->process->name;
    char names[2 * ITTG_COMM_SIZE];

    /* One that ended before its name was read most likely had its process's. */
    const char *end =
        stpcpy(stpcpy(names, process_name) + 1, *thread->name ? thread->name : process_name) + 1;
    ittg_definition_room_write(
        table->room,
        ITTG_RECORD_OF(ITTG_RECORD_SAMPLED_THREAD, record, {names, (size_t)(end - names)},
                       {&ids->pid_namespace, ids->pid_namespace ? sizeof(uint32_t) : 0}));
}

uint32_t ittg_thread_table_define(struct ittg_thread_table *table,
                                  struct ittg_followed_thread *thread, uint64_t now_ns)
{
    if (thread->is_ours)
        return 0;
    if (thread->described)
        return thread->record.id;
    if (ittg_definition_room_is_short(table->room) &&
        (thread->record.id || now_ns < thread->first_seen_ns + LASTING_NS ||
         ittg_definition_room_is_full(table->room)))
        return thread->record.id;

    thread->record.id = thread->record.id ?: ++table->defined_count;
    write_thread(table, thread);
    thread->described = true;
    return thread->record.id;
}

static void rename_thread(struct ittg_followed_thread *thread, const char *name)
{
    if (strncmp(thread->name, name, ITTG_COMM_SIZE - 1) == 0)
        return;
    g_strlcpy(thread->name, name, ITTG_COMM_SIZE);
    if (thread->record.tid == thread->record.pid)
        g_strlcpy(thread->process->name, name, ITTG_COMM_SIZE);
    thread->described = false;
}

static void name_if_nameless(struct ittg_followed_thread *thread, const char *name)
{
    if (*thread->process->name || !*name)
        return;
    g_strlcpy(thread->process->name, name, ITTG_COMM_SIZE);
    thread->described = false;
}

static void replace_space(struct ittg_followed_process *process,
                          const struct ittg_address_space *parent)
{
    ittg_address_space_free(process->space);
    process->space = ittg_address_space_new(parent);
}

/* A thread of ours has its creator's name at first, and may have been written by then. */
static void mark_as_ours(struct ittg_thread_table *table, struct ittg_followed_thread *thread)
{
    struct ittg_own_thread_record record = {thread->record.id};

    if (record.thread && !thread->is_ours)
        ittg_definition_room_write(table->room, ITTG_RECORD_OF(ITTG_RECORD_OWN_THREAD, record));
    thread->is_ours = true;
}

static void follow_name(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_get(table, event);

    rename_thread(thread, event->data);
    if (event->tid != event->pid && ittg_thread_name_is_ours(thread->name))
        mark_as_ours(table, thread);
}

static void follow_fork(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *child = ittg_thread_table_get(table, event);
    const struct ittg_followed_thread *parent = ittg_thread_table_find(table, event->parent.tid);

    if (!parent || parent == child)
        return;
    if (parent->process != child->process)
        replace_space(child->process, parent->process->space);
    else if (parent->is_ours)
        mark_as_ours(table, child);
    rename_thread(child, parent->name);
}

static void follow_exit(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_find(table, event->tid);

    if (!thread || thread->exit_ns)
        return;
    thread->exit_ns = event->ns;
    thread->among_ended.data = thread;
    g_queue_push_tail_link(&table->ended, &thread->among_ended);
    if (--thread->process->live_count == 0)
        name_generated_code(table, thread->process);
}

/* The id of a thread that has exited may go to a new one. */
static void make_way_for(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_find(table, event->tid);

    if (thread && thread->exit_ns)
        forget(table, thread);
}

static struct ittg_generated_code *generated_code_of(const struct ittg_thread_table *table,
                                                     const struct ittg_followed_thread *thread)
{
    struct ittg_followed_process *process = thread->process;

    if (!process->generated)
        process->generated =
            ittg_generated_code_new((pid_t)thread->record.pid, thread->own_ids.pid_namespace,
                                    thread->own_ids.pid, table->started_s);
    return process->generated;
}

void ittg_thread_table_unwind(struct ittg_thread_table *table, const struct ittg_cpu_event *event,
                              struct ittg_unwound_stack *stack)
{
    const struct ittg_followed_thread *thread = ittg_thread_table_get(table, event);
    struct ittg_stack_copy copy = {event->registers, event->data, event->size, false};

    copy.is_at_return = event->kind == ITTG_CPU_WAIT && event->registers->count &&
                        event->registers->pc == event->wait.site;
    ittg_unwind(thread->process->space, &copy, stack);
    for (size_t i = 0; i < stack->depth && !ittg_definition_room_is_short(table->room); i++) {
        if (!stack->frames[i].module && stack->frames[i].address)
            ittg_generated_code_add_address(generated_code_of(table, thread),
                                            stack->frames[i].address, event->ns);
    }
}

static void follow_mapping(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    const struct ittg_followed_thread *thread = ittg_thread_table_get(table, event);

    if (ittg_generated_code_is_dump(event->data))
        ittg_generated_code_add_dump(generated_code_of(table, thread), event->data);
    ittg_address_space_map(thread->process->space, &event->range, event->module);
}

void ittg_thread_table_follow(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    forget_long_ended(table, event->ns);
    switch (event->kind) {
    case ITTG_CPU_MAP:
        follow_mapping(table, event);
        break;
    case ITTG_CPU_NAME:
        follow_name(table, event);
        break;
    case ITTG_CPU_EXEC:
        make_way_for(table, event);
        rename_thread(ittg_thread_table_get(table, event), event->data);
        name_generated_code(table, ittg_thread_table_get(table, event)->process);
        replace_space(ittg_thread_table_get(table, event)->process, NULL);
        break;
    case ITTG_CPU_FORK:
        make_way_for(table, event);
        follow_fork(table, event);
        break;
    case ITTG_CPU_WAIT:
        name_if_nameless(ittg_thread_table_get(table, event), event->wait.program);
        break;
    case ITTG_CPU_EXIT:
        follow_exit(table, event);
        break;
    default:
        break;
    }
}

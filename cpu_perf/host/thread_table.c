#include "cpu_perf/host/thread_table.h"

#include "symbols/module_set.h"

#include <string.h>

#define RECORDERS_THREAD "itt-trace"

/* When room is short, a thread must live this long to get any. */
#define LASTING_NS 1000000000

struct ittg_thread_table {
    GHashTable *processes; /* By pid. */
    GHashTable *threads;   /* By tid. */
    struct ittg_module_set *modules;
    struct ittg_definition_room *room;
    uint32_t defined_count;
    bool is_light;
};

static void free_process(void *data)
{
    ittg_address_space_free(((struct ittg_followed_process *)data)->space);
    g_free(data);
}

struct ittg_thread_table *ittg_thread_table_new(struct ittg_definition_room *room, bool is_light)
{
    struct ittg_thread_table *table = g_new(struct ittg_thread_table, 1);

    *table = (struct ittg_thread_table){
        .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
        .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .modules = ittg_module_set_new(is_light),
        .room = room,
        .is_light = is_light,
    };
    return table;
}

void ittg_thread_table_free(struct ittg_thread_table *table)
{
    g_hash_table_unref(table->threads);
    g_hash_table_unref(table->processes);
    ittg_module_set_free(table->modules);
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
    if (--thread->process->thread_count == 0)
        g_hash_table_remove(table->processes, GUINT_TO_POINTER(thread->record.pid));
    g_hash_table_remove(table->threads, GUINT_TO_POINTER(thread->record.tid));
}

struct ittg_followed_thread *ittg_thread_table_get(struct ittg_thread_table *table,
                                                   const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_find(table, event->tid);
    if (thread && thread->record.pid == event->pid)
        return thread;
    forget(table, thread);

    struct ittg_followed_process *process =
        g_hash_table_lookup(table->processes, GUINT_TO_POINTER(event->pid));
    if (!process) {
        process = g_new0(struct ittg_followed_process, 1);
        process->space = ittg_address_space_new(NULL);
        g_hash_table_insert(table->processes, GUINT_TO_POINTER(event->pid), process);
    }
    process->thread_count++;
    thread = g_new(struct ittg_followed_thread, 1);
    *thread = (struct ittg_followed_thread){.record = {.pid = event->pid, .tid = event->tid},
                                            .process = process,
                                            .first_seen_ns = event->ns,
                                            .state = ITTG_UNKNOWN_STATE};
    g_hash_table_insert(table->threads, GUINT_TO_POINTER(event->tid), thread);
    return thread;
}

uint32_t ittg_thread_table_define(struct ittg_thread_table *table,
                                  struct ittg_followed_thread *thread, uint64_t now_ns)
{
    if (thread->described)
        return thread->record.id;
    if (table->is_light && thread->record.tid != thread->record.pid &&
        strcmp(thread->name, RECORDERS_THREAD) == 0)
        return 0;
    if (ittg_definition_room_is_short(table->room) &&
        (thread->record.id || now_ns < thread->first_seen_ns + LASTING_NS ||
         ittg_definition_room_is_full(table->room)))
        return thread->record.id;

    /* One that ended before its name was read most likely had its process's. */
    const char *process_name = thread->process->name;
    const char *name = *thread->name ? thread->name : process_name;
    thread->record.id = thread->record.id ?: ++table->defined_count;
    ittg_definition_room_write(table->room,
                               ITTG_RECORD_OF(ITTG_RECORD_SAMPLED_THREAD, thread->record,
                                              {process_name, strlen(process_name) + 1},
                                              {name, strlen(name) + 1}));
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

static void follow_fork(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *child = ittg_thread_table_get(table, event);
    const struct ittg_followed_thread *parent = ittg_thread_table_find(table, event->parent.tid);

    if (parent && parent->process != child->process)
        replace_space(child->process, parent->process->space);
    if (parent && parent != child)
        rename_thread(child, parent->name);
}

void ittg_followed_process_unwind(const struct ittg_followed_process *process,
                                  const struct ittg_cpu_event *event,
                                  struct ittg_unwound_stack *stack)
{
    struct ittg_stack_copy copy = {event->registers, event->data, event->size, false};

    copy.is_at_return = event->kind == ITTG_CPU_WAIT && event->registers->count &&
                        event->registers->pc == event->wait.site;
    ittg_unwind(process->space, &copy, stack);
}

void ittg_thread_table_follow(struct ittg_thread_table *table, const struct ittg_cpu_event *event)
{
    switch (event->kind) {
    case ITTG_CPU_MAP:
        ittg_address_space_map(
            ittg_thread_table_get(table, event)->process->space, &event->range,
            ittg_module_set_find(table->modules, (pid_t)event->pid, &event->range, event->data));
        break;
    case ITTG_CPU_NAME:
        rename_thread(ittg_thread_table_get(table, event), event->data);
        break;
    case ITTG_CPU_EXEC:
        rename_thread(ittg_thread_table_get(table, event), event->data);
        replace_space(ittg_thread_table_get(table, event)->process, NULL);
        break;
    case ITTG_CPU_FORK:
        follow_fork(table, event);
        break;
    case ITTG_CPU_WAIT:
        name_if_nameless(ittg_thread_table_get(table, event), event->wait.program);
        break;
    case ITTG_CPU_EXIT:
        forget(table, ittg_thread_table_find(table, event->tid));
        break;
    default:
        break;
    }
}

/* The program's threads and processes, with their names and mapped code, as events tell of them.
 * One thread at a time. */
#ifndef ITTG_CPU_PERF_HOST_THREAD_TABLE_H
#define ITTG_CPU_PERF_HOST_THREAD_TABLE_H

#include "cpu_perf/host/source.h"
#include "symbols/generated/generated_code.h"
#include "symbols/unwinder.h"

#define ITTG_UNKNOWN_STATE ITTG_STATE_COUNT

struct ittg_followed_process {
    struct ittg_address_space *space;
    struct ittg_generated_code *generated; /* NULL until it shows any. */
    char name[ITTG_COMM_SIZE];
    uint32_t thread_count, live_count; /* The second leaves out those that have exited. */
};

/* It lasts until a little after its exit, or until another thread has its tid. */
struct ittg_followed_thread {
    struct ittg_sampled_thread_record record; /* Its id is zero until it is first written. */
    struct ittg_thread_ids own_ids;           /* These are written in place of the record's. */
    struct ittg_followed_process *process;
    char name[ITTG_COMM_SIZE];
    bool described; /* The capture has its latest name. */
    bool is_ours;   /* It is the recorder's, and is left out. */
    uint64_t first_seen_ns;
    uint64_t exit_ns; /* Zero while it lives. */
    GList among_ended;
    uint64_t wine_call; /* That of the last sample that had one. */

    /* These are for state_writer.c. */
    uint32_t state;
    uint64_t since_ns;
    uint64_t counted_until_ns;
    uint64_t unsampled_ns; /* Running time until then for which no sample stands yet. */
};

/* The names and the room must outlive it. A process's generated code gets its names when the
 * process ends, or the table is freed. */
struct ittg_thread_table *ittg_thread_table_new(struct ittg_function_names *names,
                                                struct ittg_definition_room *room);
void ittg_thread_table_free(struct ittg_thread_table *table);

/* Takes in a MAP, NAME, EXEC, FORK or EXIT, and passes over other events. */
void ittg_thread_table_follow(struct ittg_thread_table *table, const struct ittg_cpu_event *event);

/* The event's thread, which is added if it is new. */
struct ittg_followed_thread *ittg_thread_table_get(struct ittg_thread_table *table,
                                                   const struct ittg_cpu_event *event);

/* NULL if it is not known. */
struct ittg_followed_thread *ittg_thread_table_find(const struct ittg_thread_table *table,
                                                    uint32_t tid);

/* Starts a pass over all threads. They are the values. */
void ittg_thread_table_iterate(const struct ittg_thread_table *table, GHashTableIter *each);

/* The thread's id in the capture, which is told its names if they are new. It is zero if the
 * thread's events must be left out, as when there is no room for it. */
uint32_t ittg_thread_table_define(struct ittg_thread_table *table,
                                  struct ittg_followed_thread *thread, uint64_t now_ns);

/* The event must have registers. */
void ittg_thread_table_unwind(struct ittg_thread_table *table, const struct ittg_cpu_event *event,
                              struct ittg_unwound_stack *stack);

#endif

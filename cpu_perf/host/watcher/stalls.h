/*
 * Turns glimpses of one thread into waits. A glimpse tells what the thread is blocked in, and its
 * totals tell for how long it has been blocked. So many short waits, of which few are seen, still
 * add up to their true time. Only the watcher's thread may call.
 */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_STALLS_H
#define ITTG_CPU_PERF_HOST_WATCHER_STALLS_H

#include "cpu_perf/host/source.h"
#include "cpu_perf/host/watcher/blocked_thread.h"
#include "cpu_perf/host/watcher/faulted_file.h"
#include "runtime/thread_poll.h"

enum ittg_watch_round {
    ITTG_ROUND_ORDINARY,
    ITTG_ROUND_FIRST_OVERDUE,
    ITTG_ROUND_OVERDUE,
    ITTG_ROUND_LAST_OVERDUE, /* The frame has just ended. */
};

/* What all watched processes share. */
struct ittg_watch {
    const struct ittg_file_header *header;
    GPtrArray *events;
    struct ittg_cpu_budget search_budget;
    enum ittg_watch_round round;
    /* Of the overdue frame. The end is UINT64_MAX until the last round. */
    uint64_t frame_begin_ns, frame_end_ns;
    bool was_allowed; /* Whether any process has let its system calls be seen, or refused. */
    bool was_refused;
};

/* What the threads of a process share. */
struct ittg_stalls_process {
    struct ittg_watch *watch;
    pid_t pid;
    struct ittg_faulted_file *faulted;
    bool refuses;
};

/* Returns whether the thread is blocked, and then fills in as much of `in` as is allowed. */
bool ittg_stalls_look(struct ittg_stalls_process *process, pid_t tid, struct ittg_blocked_in *in);

/* Adds a wait to the events, with what `in` says of it. The stack may be NULL. */
void ittg_stalls_send(const struct ittg_stalls_process *process, pid_t tid,
                      struct ittg_observed_wait wait, const struct ittg_blocked_in *in,
                      GBytes *stack);

struct ittg_stalls *ittg_stalls_new(struct ittg_stalls_process *process, pid_t tid);
void ittg_stalls_free(struct ittg_stalls *stalls); /* It may be NULL. */

/* Call this after each poll of the thread. Returns true if it looked at the thread, which it does
 * only if it may. A wait is added to the events if it ends while a frame is overdue. */
bool ittg_stalls_follow(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                        uint64_t now_ns, bool may_look);

#endif

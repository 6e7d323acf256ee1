/* One process under the watcher, with its threads. Only the watcher's thread may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_WATCHED_PROCESS_H
#define ITTG_CPU_PERF_HOST_WATCHER_WATCHED_PROCESS_H

#include "cpu_perf/host/watcher/stalls.h"

/* Returns NULL if it has ended. `watch` must outlive it. */
struct ittg_watched_process *ittg_watched_process_new(struct ittg_watch *watch, pid_t pid);
void ittg_watched_process_free(struct ittg_watched_process *process);

/* Adds to the watch's events. Returns false if the process has ended. */
bool ittg_watched_process_round(struct ittg_watched_process *process);

/* Records that it still lives, if it does, and perhaps where each of its threads is. */
void ittg_watched_process_witness(struct ittg_watched_process *process, bool takes_census);

/* Each appends to an array of pid_t. The first asks only the threads that ran since its last call.
 */
void ittg_watched_process_list_children(struct ittg_watched_process *process, GArray *children);
void ittg_thread_list_children(pid_t pid, pid_t tid, GArray *children);

#endif

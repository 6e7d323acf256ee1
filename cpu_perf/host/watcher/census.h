/* Looks at all threads of a process together, so that the capture of a freeze shows where each one
 * was, and who held what. Only the watcher's thread may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_CENSUS_H
#define ITTG_CPU_PERF_HOST_WATCHER_CENSUS_H

#include "cpu_perf/host/watcher/stalls.h"

/* Both must outlive it. */
struct ittg_census *ittg_census_new(struct ittg_stalls_process *process,
                                    const struct ittg_thread_poll *poll);
void ittg_census_free(struct ittg_census *census);

/* Adds a glimpse of each thread to the watch's events. */
void ittg_census_take(struct ittg_census *census);

#endif

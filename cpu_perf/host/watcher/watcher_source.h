/* Watches a program from outside, through /proc, on a thread of its own. While the program draws it
 * gives the totals of the threads that run, and while a frame is overdue, what the others are
 * blocked in. It never stops or signals the program. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_WATCHER_SOURCE_H
#define ITTG_CPU_PERF_HOST_WATCHER_WATCHER_SOURCE_H

#include "cpu_perf/host/source.h"

/* Follows the program's descendants too, and the orphans that the caller adopts, but not the
 * caller's other children. The header must outlive the source. Returns NULL and sets errno if it
 * fails. */
struct ittg_sample_source *ittg_watcher_source_open(const struct ittg_file_header *header,
                                                    pid_t program);

#endif

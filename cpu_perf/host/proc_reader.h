/* Reads from /proc what perf events would tell: mapped code, names and exits, of the processes and
 * threads that events come from. One thread at a time. */
#ifndef ITTG_CPU_PERF_HOST_PROC_READER_H
#define ITTG_CPU_PERF_HOST_PROC_READER_H

#include "cpu_perf/host/source.h"

/* It reads a process's mappings again, unprompted, for at most one part of the time in so many. */
struct ittg_proc_reader *ittg_proc_reader_new(uint32_t idle_ratio);
void ittg_proc_reader_free(struct ittg_proc_reader *reader);

/* Appends what it learns for the events from `first` on, dated so as to come before them. Returns
 * whether it found new code. */
bool ittg_proc_reader_follow(struct ittg_proc_reader *reader, GPtrArray *events, guint first);

#endif

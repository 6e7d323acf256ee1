/* Waits and wakes from libitt_trace_waits.so, as ITTG_CPU_WAIT and ITTG_CPU_WAKE events. A wake is
 * given only once a wait has come that it may have ended, so it can be older than its round. */
#ifndef ITTG_CPU_PERF_HOST_WAITS_WAIT_SOURCE_H
#define ITTG_CPU_PERF_HOST_WAITS_WAIT_SOURCE_H

#include "cpu_perf/host/source.h"

/* Sets the variable through which the preload finds the source. NULL, with errno set, if it fails.
 */
struct ittg_sample_source *ittg_wait_source_open(uint64_t run_id, char ***environment);

#endif

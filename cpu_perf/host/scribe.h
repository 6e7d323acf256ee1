/* Follows a source's events and writes their records, on the calling thread. One at a time. */
#ifndef ITTG_CPU_PERF_HOST_SCRIBE_H
#define ITTG_CPU_PERF_HOST_SCRIBE_H

#include "cpu_perf/host/source.h"

/* The argument is the source's. */
struct ittg_scribe *ittg_scribe_new(uint64_t withheld_period_ns);

/* In the order of their times. */
void ittg_scribe_follow(struct ittg_scribe *scribe, const struct ittg_cpu_event *event);

void ittg_scribe_free(struct ittg_scribe *scribe);

#endif

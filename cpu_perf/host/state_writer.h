/* Writes when each thread ran, from context switches, and the samples that the kernel has withheld.
 * One thread at a time. */
#ifndef ITTG_CPU_PERF_HOST_STATE_WRITER_H
#define ITTG_CPU_PERF_HOST_STATE_WRITER_H

#include "cpu_perf/host/thread_table.h"
#include "symbols/places.h"

/* The first two must outlive it. The period is the source's. */
struct ittg_state_writer *ittg_state_writer_new(struct ittg_thread_table *threads,
                                                struct ittg_places *places,
                                                uint64_t withheld_period_ns);
void ittg_state_writer_free(struct ittg_state_writer *writer);

/* Takes every event of a source that sees switches, in order, and an EXIT before the table does. */
void ittg_state_writer_follow(struct ittg_state_writer *writer, const struct ittg_cpu_event *event);

#endif

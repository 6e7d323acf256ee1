/* Takes the sources' events into the capture, on two threads of its own. The recorder must have
 * been started. */
#ifndef ITTG_CPU_PERF_HOST_SAMPLER_H
#define ITTG_CPU_PERF_HOST_SAMPLER_H

#include "cpu_perf/host/sample_writer.h"

/* Owns the array and its sources from now on. There must be at least one, and the first is the one
 * that samples. Returns NULL, and sets the error, if it cannot start threads. */
struct ittg_sampler *ittg_sampler_start(GPtrArray *sources, const struct ittg_sampling_plan *plan,
                                        GError **error);

/* Returns when all that has happened is in the capture. */
void ittg_sampler_stop(struct ittg_sampler *sampler);

#endif

/* The files of `i915-perf-recorder`: the kernel's records, with a few of the recorder's own. One
 * thread at a time may use a recording. */
#ifndef ITTG_GPU_PERF_I915_RECORDING_H
#define ITTG_GPU_PERF_I915_RECORDING_H

#include "gpu_perf/metrics.h"
#include "gpu_perf/oa_decoder.h"

struct ittg_i915_recording {
    const uint8_t *begin;
    const uint8_t *end;
    struct ittg_metrics metrics;
    const struct igt_set *set;
    bool set_has_changed; /* The library's set of that name has another GUID. */
    struct ittg_oa_decoder decoder;
};

/* Checks all of the bytes, which it borrows. It needs closing whatever the result. */
bool ittg_i915_recording_open(struct ittg_i915_recording *recording, const void *bytes, size_t size,
                              struct ittg_problem *problem);
void ittg_i915_recording_close(struct ittg_i915_recording *recording);

/* Hands over an interval for each pair of reports. Call it once. */
void ittg_i915_recording_decode(struct ittg_i915_recording *recording,
                                ittg_oa_interval_function *take_interval, void *context);

#endif

/* When a GPU's fdinfo may be read. On xe each reading wakes the GPU, and starts its count-down to
 * sleep again, so one that the program leaves idle is hardly asked. One thread at a time. */
#ifndef ITTG_GPU_PERF_IDLE_GPU_H
#define ITTG_GPU_PERF_IDLE_GPU_H

#include "gpu_perf/drm_devices.h"

enum ittg_gpu_reading {
    ITTG_READING_USUAL,
    ITTG_READING_NONE,
    ITTG_READING_AFTER_GAP, /* It tells whether there was work in the gap, but not when. */
};

/* It must start zeroed. */
struct ittg_idle_gpu {
    int64_t
        used_ns; /* The caller sets this whenever it sees the GPU used, or has no client of it. */
    int64_t read_ns;
    enum ittg_gpu_reading reading; /* What may be done in this round. */
    bool sleeps;
};

/* Sets `reading`. This wakes no GPU. */
void ittg_idle_gpu_begin_round(struct ittg_idle_gpu *gpu, const struct ittg_drm_device *device,
                               int64_t now_ns);

#endif

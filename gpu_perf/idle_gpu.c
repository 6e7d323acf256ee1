#include "gpu_perf/idle_gpu.h"

#include <string.h>

#define MS INT64_C(1000000)
#define IDLE_AFTER_NS (1000 * MS)

/* The driver's default, and the time that the GPU then gets to fall asleep. */
#define USUAL_DELAY_MS 1000
#define FALLING_ASLEEP_MS 1000

static bool has_had_time_to_sleep(const struct ittg_drm_device *device, int64_t undisturbed_ns)
{
    uint64_t delay_ms;

    if (!ittg_drm_device_read_number(device, "device/power/autosuspend_delay_ms", &delay_ms))
        delay_ms = USUAL_DELAY_MS;
    return (uint64_t)(undisturbed_ns / MS) >= delay_ms + FALLING_ASLEEP_MS;
}

void ittg_idle_gpu_begin_round(struct ittg_idle_gpu *gpu, const struct ittg_drm_device *device,
                               int64_t now_ns)
{
    if (strcmp(device->driver, "xe") != 0)
        return;
    if (gpu->sleeps)
        gpu->used_ns = now_ns; /* Whoever wakes it is about to use it. */
    gpu->sleeps = ittg_drm_device_sleeps(device);

    bool is_idle = now_ns - gpu->used_ns > IDLE_AFTER_NS;
    if (gpu->sleeps || (is_idle && !has_had_time_to_sleep(device, now_ns - gpu->read_ns))) {
        gpu->reading = ITTG_READING_NONE;
        return;
    }
    gpu->reading = gpu->reading == ITTG_READING_NONE ? ITTG_READING_AFTER_GAP : ITTG_READING_USUAL;
    gpu->read_ns = now_ns;
}

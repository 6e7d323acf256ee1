/* The machine's GPUs, from libdrm and sysfs. Listing them wakes none that is asleep. Any thread
 * may call these. */
#ifndef ITTG_GPU_PERF_DRM_DEVICES_H
#define ITTG_GPU_PERF_DRM_DEVICES_H

#include "gpu_perf/problem.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITTG_DRM_MAX_DEVICES 16
#define ITTG_DRM_TEXT_SIZE 32

struct ittg_drm_device {
    char node[64];                    /* This is the path of the render node. */
    char card[ITTG_DRM_TEXT_SIZE];    /* This names its folder in /sys/class/drm. */
    char driver[ITTG_DRM_TEXT_SIZE];  /* Examples are "i915", "xe" and "amdgpu". */
    char address[ITTG_DRM_TEXT_SIZE]; /* This is empty unless it is on the PCI bus. */
};

struct ittg_drm_devices {
    struct ittg_drm_device each[ITTG_DRM_MAX_DEVICES]; /* They are sorted by node. */
    size_t count;
};

void ittg_drm_devices_find(struct ittg_drm_devices *devices);

bool ittg_drm_device_is_i915(const struct ittg_drm_device *device);

/* Reads a file below the card's folder that holds one number. */
bool ittg_drm_device_read_number(const struct ittg_drm_device *device, const char *file,
                                 uint64_t *number);

/* Whether the kernel has powered it down, or is doing so. Asking does not wake it. */
bool ittg_drm_device_sleeps(const struct ittg_drm_device *device);

/* Reads the GPU's present clock rate. It is false if the driver does not say. */
bool ittg_drm_device_read_frequency(const struct ittg_drm_device *device, uint64_t *hz);

/* The highest rate that its governor may choose, in Hz; zero if the driver does not say. */
uint64_t ittg_drm_device_top_frequency(const struct ittg_drm_device *device);

/* Tells the user what to do about an errno value from opening the render node. */
void ittg_drm_device_explain_error(const struct ittg_drm_device *device, int error,
                                   struct ittg_problem *problem);

#endif

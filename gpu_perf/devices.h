/* The machine's GPUs, from libdrm and sysfs. Listing them wakes none that is asleep. */
#ifndef ITTG_GPU_PERF_DEVICES_H
#define ITTG_GPU_PERF_DEVICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITTG_MAX_DEVICES 16
#define ITTG_DEVICE_TEXT_SIZE 32

struct ittg_device {
    char node[64];                       /* The render node. */
    char card[ITTG_DEVICE_TEXT_SIZE];    /* Its folder in /sys/class/drm. */
    char driver[ITTG_DEVICE_TEXT_SIZE];  /* "i915", "xe", "amdgpu" */
    char address[ITTG_DEVICE_TEXT_SIZE]; /* As in fdinfo; empty unless it is on the PCI bus. */
};

struct ittg_devices {
    struct ittg_device each[ITTG_MAX_DEVICES]; /* By node. */
    size_t count;
};

void ittg_find_devices(struct ittg_devices *devices);

bool ittg_device_is_i915(const struct ittg_device *device);

/* Reads a file below the card's folder that holds one number. */
bool ittg_device_read_number(const struct ittg_device *device, const char *file, uint64_t *number);

/* What the GPU runs at now. False if its driver does not say. */
bool ittg_device_read_frequency(const struct ittg_device *device, uint64_t *hz);

/* Leaves a string in `text`, and returns its length: zero if the file cannot be read. */
size_t ittg_read_text(const char *path, char *text, size_t size);

#endif

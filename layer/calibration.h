/* Ties a device's timestamps to CLOCK_MONOTONIC, by writing clock pairs now and then. A device that
 * cannot calibrate writes none, and readers place its work by the submissions. */
#ifndef ITTG_LAYER_CALIBRATION_H
#define ITTG_LAYER_CALIBRATION_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct ittg_device;

struct ittg_calibration {
    const char *function_name;   /* NULL if the device cannot calibrate. */
    const char *added_extension; /* What the layer adds to the program's list, if anything. */
    bool has_monotonic_domain;
    PFN_vkGetCalibratedTimestampsEXT sample;
    uint32_t clock; /* In the capture. */
    uint64_t started_ns;
    _Alignas(8) uint64_t due_ns; /* Atomic. */
};

/* Before the device is made. */
void ittg_calibration_choose(struct ittg_device *device, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *info);

/* After it is made. Defines the clock, whether or not the device can calibrate. */
void ittg_calibration_start(struct ittg_device *device,
                            const VkPhysicalDeviceProperties *properties, uint32_t valid_bits);

/* Writes a pair if one is due. Any thread. */
void ittg_calibration_keep(struct ittg_device *device);

/* Whether the function exists only because of the extension that the layer added. */
bool ittg_calibration_hides(const struct ittg_calibration *calibration, const char *name);

#endif

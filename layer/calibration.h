/* Reads a device's clock for runtime/gpu_clock_sync.h, through VK_EXT_calibrated_timestamps or its
 * KHR form. Only the thread that creates the device changes this state. */
#ifndef ITTG_LAYER_CALIBRATION_H
#define ITTG_LAYER_CALIBRATION_H

#include "layer/instance.h"
#include "runtime/gpu_clock_sync.h"

struct ittg_vk_calibration {
    const char *function_name;   /* NULL if the device cannot calibrate. */
    const char *added_extension; /* What the layer adds to the program's list, if anything. */
    bool has_monotonic_domain;
    VkDevice device;
    PFN_vkGetCalibratedTimestampsEXT get_timestamps;
    struct ittg_gpu_clock_sync clock;
};

/* Chooses the extension, before the device is made. */
void ittg_vk_calibration_choose(struct ittg_vk_calibration *calibration,
                                const struct ittg_vk_instance *instance, VkPhysicalDevice physical,
                                const VkDeviceCreateInfo *info);

/* Starts the clock once the device is made, whether or not it can calibrate. */
void ittg_vk_calibration_start(struct ittg_vk_calibration *calibration, VkDevice device,
                               PFN_vkGetDeviceProcAddr look_up,
                               const VkPhysicalDeviceProperties *properties, uint32_t valid_bits);

/* Whether the function exists only because of the extension that the layer added. */
bool ittg_vk_calibration_hides(const struct ittg_vk_calibration *calibration, const char *name);

#endif

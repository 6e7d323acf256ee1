/* The layer's state for a VkDevice. Each part says how threads share it; the plain members are
 * constant once the device is made. */
#ifndef ITTG_LAYER_DEVICE_H
#define ITTG_LAYER_DEVICE_H

#include "layer/calibration.h"
#include "layer/instance.h"
#include "layer/objects.h"
#include "layer/series.h"
#include "layer/slots.h"

#include <vulkan/vk_layer.h>

struct ittg_family {
    uint32_t valid_bits;  /* Zero if its work is not timed. */
    const char *untimed;  /* Then why, unless the level of detail is the reason. */
    uint32_t queue_count; /* Of the queues that the program asked for. */
};

struct ittg_device {
    VkDevice handle;
    struct ittg_instance *instance;
    enum ittg_detail detail;
    struct ittg_device_table next;
    PFN_vkGetDeviceProcAddr look_up;
    PFN_vkSetDeviceLoaderData set_loader_data;

    struct ittg_family *families;
    bool has_dynamic_rendering;
    bool stamps_need_barrier;
    bool lost; /* Atomic. */

    struct ittg_series boundaries;
    struct ittg_calibration calibration;
    struct ittg_slots slots;
    struct ittg_objects objects;
    struct ittg_handle_map swapchains, pools, buffers, queues;
    struct ittg_queue *first_queue; /* A list that only grows, at its head. Atomic. */
};

/* Takes a device, a queue or a command buffer. */
struct ittg_device *ittg_device_of(const void *handle);

VKAPI_ATTR VkResult VKAPI_CALL ittg_device_create(VkPhysicalDevice physical,
                                                  const VkDeviceCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkDevice *handle);
VKAPI_ATTR void VKAPI_CALL ittg_device_destroy(VkDevice handle,
                                               const VkAllocationCallbacks *allocator);

/* Records the work that has finished on any queue. It never waits, for the GPU or for a queue's
 * lock. `result` is that of the program's call, which may report the loss of the device. */
void ittg_device_collect(struct ittg_device *device, VkResult result);

static inline bool ittg_device_is_lost(const struct ittg_device *device)
{
    return __atomic_load_n(&device->lost, __ATOMIC_RELAXED);
}

#endif

/* The layer's state for a VkInstance. Any thread may use it: only `surfaces` ever changes. */
#ifndef ITTG_LAYER_INSTANCE_H
#define ITTG_LAYER_INSTANCE_H

#include "runtime/settings.h"
#include "tables.h"
#include "util/handle_map.h"

struct ittg_vk_instance {
    VkInstance handle;
    const struct ittg_settings *settings; /* NULL if nothing can be recorded. */
    enum ittg_detail detail;
    bool can_extend_devices; /* It has what the calibration extensions depend on. */

    PFN_vkGetInstanceProcAddr look_up;

    /* These are fetched at creation, since a later look-up may return a layer above's function. */
    struct ittg_vk_instance_table next;
    struct ittg_vk_device_table next_for_devices; /* It has instance extensions' commands. */

    struct ittg_handle_map surfaces; /* Each has its series of frames. */
};

/* An instance shares it with its physical devices; a device with its queues and command buffers. */
static inline uint64_t ittg_vk_dispatch_key(const void *handle)
{
    return (uintptr_t)((void *const *)handle)[0];
}

/* Takes an instance or a physical device. */
struct ittg_vk_instance *ittg_vk_instance_of(const void *handle);

VKAPI_ATTR VkResult VKAPI_CALL ittg_vk_instance_create(const VkInstanceCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkInstance *handle);
VKAPI_ATTR void VKAPI_CALL ittg_vk_instance_destroy(VkInstance handle,
                                                    const VkAllocationCallbacks *allocator);

#endif

/* The layer's state for a VkDevice, which layer/device_setup.h makes and frees. Each part says how
 * threads share it. The plain members are constant once the device is made. */
#ifndef ITTG_LAYER_DEVICE_H
#define ITTG_LAYER_DEVICE_H

#include "layer/calibration.h"
#include "layer/overlays.h"
#include "layer/query_slots.h"
#include "runtime/gpu_exit.h"

#include <vulkan/vk_layer.h>

struct ittg_vk_queue_family {
    uint32_t valid_bits;     /* Zero if its work is not timed. */
    const char *why_untimed; /* A note for the user, unless the level of detail is the reason. */
    uint32_t queue_count;    /* How many queues the program asked for. */
};

struct ittg_vk_device {
    VkDevice handle;
    struct ittg_vk_instance *instance;
    enum ittg_detail detail;
    struct ittg_vk_device_table next;
    PFN_vkGetDeviceProcAddr look_up;
    PFN_vkSetDeviceLoaderData set_loader_data;

    struct ittg_vk_queue_family *families;
    bool has_dynamic_rendering, has_module_identifiers;
    bool lost, has_several_windows; /* These are read and written atomically. */

    struct ittg_vk_series *boundaries; /* NULL unless VK_EXT_frame_boundary is followed. */
    struct ittg_vk_calibration calibration;
    struct ittg_vk_query_slots slots;
    struct ittg_vk_overlays overlays;
    struct ittg_gpu_exit_baseline exit_baseline;
    struct ittg_handle_map swapchains, pools, buffers, queues;
    struct ittg_vk_queue *first_queue; /* The list only grows, atomically and at its head. */

    /* These belong to layer/signals.h and layer/semaphores.h. */
    bool buffers_signal;
    struct ittg_handle_map fences, semaphores, events, query_pools;

    /* These belong to layer/objects.h and layer/pipelines.h. */
    pthread_mutex_t names_lock;
    struct ittg_handle_map render_passes, framebuffers, images, image_views;
    struct ittg_handle_map modules, shaders, pipelines, shader_sets, deferred;
};

/* Every device, by its dispatch key. */
extern struct ittg_handle_map ittg_vk_devices;

/* Every hook looks its device up, and most programs have one. Both members are atomic. A thread
 * that finds its own key here is using that device, which therefore stays. */
extern __attribute__((visibility("hidden"))) struct ittg_vk_first_device {
    uintptr_t key;
    struct ittg_vk_device *device;
} ittg_vk_first_device;

/* False without memory. */
bool ittg_vk_device_register(struct ittg_vk_device *device);
void ittg_vk_device_unregister(uint64_t key);

/* Takes a device, a queue or a command buffer. */
static inline struct ittg_vk_device *ittg_vk_device_of(const void *handle)
{
    uint64_t key = ittg_vk_dispatch_key(handle);
    if (__builtin_expect(__atomic_load_n(&ittg_vk_first_device.key, __ATOMIC_ACQUIRE) == key, true))
        return __atomic_load_n(&ittg_vk_first_device.device, __ATOMIC_RELAXED);
    return ittg_handle_map_find(&ittg_vk_devices, key);
}

static inline bool ittg_vk_device_is_lost(const struct ittg_vk_device *device)
{
    return __atomic_load_n(&device->lost, __ATOMIC_RELAXED);
}

#endif

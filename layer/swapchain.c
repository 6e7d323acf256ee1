#include "layer/swapchain.h"

#include "itt/mirror/mirror.h"
#include "runtime/runtime.h"

#include <stdio.h>

struct series {
    uint32_t name;
    __itt_domain *mirror;
};

static struct series *start_series(struct ittg_instance *instance, VkSurfaceKHR surface)
{
    static uint32_t series_count;

    struct series *series = malloc(sizeof(*series));
    if (!series || !ittg_handle_map_put(&instance->surfaces, ITTG_KEY(surface), series)) {
        free(series);
        return NULL;
    }
    char text[32];
    snprintf(text, sizeof(text), "swapchain %u",
             __atomic_fetch_add(&series_count, 1, __ATOMIC_RELAXED));
    series->name = ittg_name(ITTG_CATEGORY_SERIES, ITTG_ROLE_NONE, "vulkan", text);
    series->mirror = ittg_mirror_open_series(text);
    ittg_frame_edge(series->name, ITTG_FRAME_BEGIN, NULL);
    return series;
}

void ittg_swapchains_add(struct ittg_device *device, uint32_t count,
                         const VkSwapchainCreateInfoKHR *infos, const VkSwapchainKHR *swapchains)
{
    for (uint32_t i = 0; i < count; i++) {
        struct series *series =
            ittg_handle_map_find(&device->instance->surfaces, ITTG_KEY(infos[i].surface));
        if (!series)
            series = start_series(device->instance, infos[i].surface);
        if (series)
            ittg_handle_map_put(&device->swapchains, ITTG_KEY(swapchains[i]), series);
    }
}

void ittg_swapchain_forget(struct ittg_device *device, VkSwapchainKHR swapchain)
{
    ittg_handle_map_remove(&device->swapchains, ITTG_KEY(swapchain));
}

/* A present that the swapchain turned down still ends the program's frame. */
void ittg_swapchains_presented(struct ittg_device *device, const VkPresentInfoKHR *info)
{
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        const struct series *series =
            ittg_handle_map_find(&device->swapchains, ITTG_KEY(info->pSwapchains[i]));
        if (series) {
            ittg_frame_edge(series->name, ITTG_FRAME_NEXT, NULL);
            ittg_mirror_next_frame(series->mirror);
        }
    }
}

void ittg_surface_destroy(VkInstance handle, VkSurfaceKHR surface,
                          const VkAllocationCallbacks *allocator)
{
    struct ittg_instance *instance = ittg_instance_of(handle);
    free(ittg_handle_map_remove(&instance->surfaces, ITTG_KEY(surface)));
    instance->next.DestroySurfaceKHR(handle, surface, allocator);
}

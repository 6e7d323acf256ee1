#include "layer/swapchain.h"

static struct ittg_series *start_series(struct ittg_instance *instance, VkSurfaceKHR surface)
{
    static uint32_t series_count;

    struct ittg_series *series = malloc(sizeof(*series));
    if (!series || !ittg_handle_map_put(&instance->surfaces, ITTG_KEY(surface), series)) {
        free(series);
        return NULL;
    }
    *series = ittg_series_start("swapchain", &series_count, ITTG_NAME_PRESENTED);
    return series;
}

void ittg_swapchains_add(struct ittg_device *device, uint32_t count,
                         const VkSwapchainCreateInfoKHR *infos, const VkSwapchainKHR *swapchains)
{
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_series *series =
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
        const struct ittg_series *series =
            ittg_handle_map_find(&device->swapchains, ITTG_KEY(info->pSwapchains[i]));
        if (series)
            ittg_series_next_frame(series);
    }
}

void ittg_surface_forget(struct ittg_instance *instance, VkSurfaceKHR surface)
{
    free(ittg_handle_map_remove(&instance->surfaces, ITTG_KEY(surface)));
}

/* Frames. A series belongs to a surface, so that it runs on when a resize replaces the swapchain.
 * Any thread, under Vulkan's own rules for surfaces and swapchains. */
#ifndef ITTG_LAYER_SWAPCHAIN_H
#define ITTG_LAYER_SWAPCHAIN_H

#include "layer/device.h"

void ittg_swapchains_add(struct ittg_device *device, uint32_t count,
                         const VkSwapchainCreateInfoKHR *infos, const VkSwapchainKHR *swapchains);
void ittg_swapchain_forget(struct ittg_device *device, VkSwapchainKHR swapchain);
void ittg_swapchains_presented(struct ittg_device *device, const VkPresentInfoKHR *info);

void ittg_surface_forget(struct ittg_instance *instance, VkSurfaceKHR surface);

#endif

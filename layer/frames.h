/*
 * Series of frames, in the capture and for anyone else's ITT collector. Each surface has one, which
 * runs on when a resize replaces the swapchain. So has each device that enables
 * VK_EXT_frame_boundary. Any thread may call, under Vulkan's own rules for the objects.
 */
#ifndef ITTG_LAYER_FRAMES_H
#define ITTG_LAYER_FRAMES_H

#include "layer/device.h"

void ittg_vk_frames_add_swapchains(struct ittg_vk_device *device, uint32_t count,
                                   const VkSwapchainCreateInfoKHR *infos,
                                   const VkSwapchainKHR *swapchains);

/* Its name; zero if the swapchain is not known. */
uint32_t ittg_vk_frames_series_of(struct ittg_vk_device *device, VkSwapchainKHR swapchain);

void ittg_vk_frames_note_refresh(struct ittg_vk_device *device, VkSwapchainKHR swapchain,
                                 uint64_t refresh_ns);
void ittg_vk_frames_forget_swapchain(struct ittg_vk_device *device, VkSwapchainKHR swapchain);
void ittg_vk_frames_forget_surface(struct ittg_vk_instance *instance, VkSurfaceKHR surface);
void ittg_vk_frames_presented(struct ittg_vk_device *device, const VkPresentInfoKHR *info);

void ittg_vk_frames_start_boundaries(struct ittg_vk_device *device, const VkDeviceCreateInfo *info);

/* Call this after a queue's call, with its `count` batches or presents of `size` bytes each. */
void ittg_vk_frames_find_boundaries(const struct ittg_vk_device *device, uint32_t count,
                                    const void *infos, size_t size);

#endif

/* The program's calls that wait or poll for the GPU. Each times itself as `call`, records what it
 * waited for, collects the results that are then likely to be ready, and returns what the driver
 * did. Any thread. */
#ifndef ITTG_LAYER_WAITS_H
#define ITTG_LAYER_WAITS_H

#include "layer/device.h"
#include "layer/hook.h"

VkResult ittg_vk_wait_for_fences(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 uint32_t count, const VkFence *fences, VkBool32 all,
                                 uint64_t timeout_ns);
VkResult ittg_vk_wait_poll_fence(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkFence fence);

VkResult ittg_vk_wait_for_semaphores(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                     PFN_vkWaitSemaphores next, const VkSemaphoreWaitInfo *info,
                                     uint64_t timeout_ns);
VkResult ittg_vk_wait_poll_semaphore(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                     PFN_vkGetSemaphoreCounterValue next, VkSemaphore semaphore,
                                     uint64_t *value);

VkResult ittg_vk_wait_for_queries(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                  VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                                  void *data, VkDeviceSize stride, VkQueryResultFlags flags);
VkResult ittg_vk_wait_poll_event(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkEvent event);

/* With a null queue, it waits for the whole device. */
VkResult ittg_vk_wait_until_idle(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkQueue handle);

#endif

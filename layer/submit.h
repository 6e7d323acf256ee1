/* The program's submit calls, passed down with the layer's command buffers among its own. Each
 * returns what the driver did. Any thread, under Vulkan's own rules for the queue. */
#ifndef ITTG_LAYER_SUBMIT_H
#define ITTG_LAYER_SUBMIT_H

#include "layer/device.h"

VkResult ittg_vk_submit(struct ittg_vk_device *device, PFN_vkQueueSubmit next, VkQueue handle,
                        uint32_t count, const VkSubmitInfo *batches, VkFence fence);
VkResult ittg_vk_submit2(struct ittg_vk_device *device, PFN_vkQueueSubmit2 next, VkQueue handle,
                         uint32_t count, const VkSubmitInfo2 *batches, VkFence fence);

#endif

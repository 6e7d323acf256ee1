/* The layer's vkCreateDevice and vkDestroyDevice, which make and free every part of its state. */
#ifndef ITTG_LAYER_DEVICE_SETUP_H
#define ITTG_LAYER_DEVICE_SETUP_H

#include <vulkan/vulkan_core.h>

VKAPI_ATTR VkResult VKAPI_CALL ittg_vk_device_create(VkPhysicalDevice physical,
                                                     const VkDeviceCreateInfo *info,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkDevice *handle);
VKAPI_ATTR void VKAPI_CALL ittg_vk_device_destroy(VkDevice handle,
                                                  const VkAllocationCallbacks *allocator);

#endif

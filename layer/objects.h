/* What the layer remembers of the objects that passes are named after: the names that the program
 * gave them, their sizes and formats, and the views of a multiview pass. Any thread. */
#ifndef ITTG_LAYER_OBJECTS_H
#define ITTG_LAYER_OBJECTS_H

#include "layer/device.h"

/* A NULL or empty text takes the name away. */
void ittg_vk_object_set_name(struct ittg_vk_device *device, VkObjectType type, uint64_t key,
                             const char *text);
void ittg_vk_object_forget(struct ittg_handle_map *map, uint64_t key);

/* Zero if the program gave it no name. */
uint32_t ittg_vk_object_name_of_pass(struct ittg_vk_device *device, VkRenderPass pass);

/* These give the name of the framebuffer or the first view, or else describe the attachments. */
uint32_t ittg_vk_object_name_of_target(struct ittg_vk_device *device,
                                       const VkRenderPassBeginInfo *info);
uint32_t ittg_vk_object_name_of_views(struct ittg_vk_device *device, const VkRenderingInfo *info);

void ittg_vk_object_add_image(struct ittg_vk_device *device, VkImage image,
                              const VkImageCreateInfo *info);
void ittg_vk_object_add_view(struct ittg_vk_device *device, VkImageView view,
                             const VkImageViewCreateInfo *info);
void ittg_vk_object_add_framebuffer(struct ittg_vk_device *device, VkFramebuffer framebuffer,
                                    const VkFramebufferCreateInfo *info);
void ittg_vk_object_add_pass(struct ittg_vk_device *device, VkRenderPass pass,
                             const VkRenderPassCreateInfo *info);
void ittg_vk_object_add_pass2(struct ittg_vk_device *device, VkRenderPass pass,
                              const VkRenderPassCreateInfo2 *info);
uint32_t ittg_vk_object_view_mask(struct ittg_vk_device *device, VkRenderPass pass,
                                  uint32_t subpass);

void ittg_vk_objects_finish(struct ittg_vk_device *device);

#endif

/* What the layer remembers of the objects that spans are named after: the names that the program
 * gave them, and the views of a multiview pass. Other objects have no entry. Any thread. */
#ifndef ITTG_LAYER_OBJECTS_H
#define ITTG_LAYER_OBJECTS_H

#include "layer/device.h"

/* A NULL or empty text takes the name away. */
void ittg_vk_object_set_name(struct ittg_vk_device *device, VkObjectType type, uint64_t key,
                             const char *text);
void ittg_vk_object_forget(struct ittg_handle_map *map, uint64_t key);

/* The object's name in the capture, or zero if it has none. An object has only one category. */
uint32_t ittg_vk_object_name(struct ittg_vk_device *device, struct ittg_handle_map *map,
                             uint64_t key, enum ittg_category category);

void ittg_vk_object_add_pass(struct ittg_vk_device *device, VkRenderPass pass,
                             const VkRenderPassCreateInfo *info);
void ittg_vk_object_add_pass2(struct ittg_vk_device *device, VkRenderPass pass,
                              const VkRenderPassCreateInfo2 *info);
uint32_t ittg_vk_object_view_mask(struct ittg_vk_device *device, VkRenderPass pass,
                                  uint32_t subpass);

void ittg_vk_objects_finish(struct ittg_vk_device *device);

#endif

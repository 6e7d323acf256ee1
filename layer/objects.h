/* What the layer remembers of the objects that spans are named after: the names that the program
 * gave them, and the views of a multiview pass. Other objects have no entry. Any thread. */
#ifndef ITTG_LAYER_OBJECTS_H
#define ITTG_LAYER_OBJECTS_H

#include "capture/format.h"
#include "layer/handle_map.h"

#include <vulkan/vulkan_core.h>

struct ittg_device;

struct ittg_objects {
    pthread_mutex_t names_lock;
    struct ittg_handle_map render_passes, framebuffers, image_views, pipelines;
};

/* A NULL or empty text takes the name away. */
void ittg_object_name(struct ittg_device *device, VkObjectType type, uint64_t key,
                      const char *text);
void ittg_object_forget(struct ittg_handle_map *map, uint64_t key);

/* The object's name in the capture, or zero if it has none. An object has only one category. */
uint32_t ittg_object_span_name(struct ittg_objects *objects, struct ittg_handle_map *map,
                               uint64_t key, enum ittg_category category);

void ittg_render_pass_add(struct ittg_device *device, VkRenderPass pass,
                          const VkRenderPassCreateInfo *info);
void ittg_render_pass_add2(struct ittg_device *device, VkRenderPass pass,
                           const VkRenderPassCreateInfo2 *info);
uint32_t ittg_render_pass_view_mask(struct ittg_objects *objects, VkRenderPass pass,
                                    uint32_t subpass);

void ittg_objects_finish(struct ittg_objects *objects);

#endif

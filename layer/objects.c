#include "layer/objects.h"

#include "layer/buffers.h"
#include "layer/create_info.h"
#include "layer/device.h"
#include "layer/queue.h"
#include "runtime/runtime.h"

#include <string.h>

struct object {
    /* Kept as text: engines name thousands of views, and few of them ever name a pass. */
    char *name;
    uint32_t span_name;     /* Zero until it is first needed. Atomic. */
    uint32_t subpass_count; /* Zero unless it is a multiview pass. */
    uint32_t view_masks[];
};

static void free_object(void *object)
{
    if (object)
        free(((struct object *)object)->name);
    free(object);
}

static struct object *add(struct ittg_handle_map *map, uint64_t key, uint32_t subpass_count)
{
    struct object *object = calloc(1, sizeof(*object) + subpass_count * sizeof(uint32_t));
    if (!object || !ittg_handle_map_put(map, key, object)) {
        free(object);
        return NULL;
    }
    object->subpass_count = subpass_count;
    return object;
}

static void name_in(struct ittg_objects *objects, struct ittg_handle_map *map, uint64_t key,
                    const char *text)
{
    char *name = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    pthread_mutex_lock(&objects->names_lock);
    struct object *object = ittg_handle_map_find(map, key);
    if (!object && name)
        object = add(map, key, 0);
    if (object) {
        ITTG_SWAP(object->name, name);
        __atomic_store_n(&object->span_name, 0, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&objects->names_lock);
    free(name);
}

void ittg_object_name(struct ittg_device *device, VkObjectType type, uint64_t key, const char *text)
{
    struct ittg_objects *objects = &device->objects;
    if (text && !*text)
        text = NULL;

    if (type == VK_OBJECT_TYPE_QUEUE)
        ittg_queue_name(device, key, text);
    else if (device->detail < ITTG_DETAIL_PASSES)
        return;
    else if (type == VK_OBJECT_TYPE_COMMAND_BUFFER)
        ittg_buffer_name(device, key, text);
    else if (type == VK_OBJECT_TYPE_RENDER_PASS)
        name_in(objects, &objects->render_passes, key, text);
    else if (type == VK_OBJECT_TYPE_FRAMEBUFFER)
        name_in(objects, &objects->framebuffers, key, text);
    else if (type == VK_OBJECT_TYPE_IMAGE_VIEW)
        name_in(objects, &objects->image_views, key, text);
    else if (type == VK_OBJECT_TYPE_PIPELINE && device->detail == ITTG_DETAIL_CALLS)
        name_in(objects, &objects->pipelines, key, text);
}

void ittg_object_forget(struct ittg_handle_map *map, uint64_t key)
{
    free_object(ittg_handle_map_remove(map, key));
}

uint32_t ittg_object_span_name(struct ittg_objects *objects, struct ittg_handle_map *map,
                               uint64_t key, enum ittg_category category)
{
    struct object *object = ittg_handle_map_find(map, key);
    uint32_t name = object ? __atomic_load_n(&object->span_name, __ATOMIC_RELAXED) : 0;
    if (!object || name)
        return name;
    pthread_mutex_lock(&objects->names_lock);
    if (object->name)
        name = ittg_name(category, NULL, object->name);
    __atomic_store_n(&object->span_name, name, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&objects->names_lock);
    return name;
}

void ittg_render_pass_add(struct ittg_device *device, VkRenderPass pass,
                          const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        ittg_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    if (!multiview || !multiview->subpassCount)
        return;
    struct object *object =
        add(&device->objects.render_passes, ITTG_KEY(pass), multiview->subpassCount);
    for (uint32_t i = 0; object && i < multiview->subpassCount; i++)
        object->view_masks[i] = multiview->pViewMasks[i];
}

void ittg_render_pass_add2(struct ittg_device *device, VkRenderPass pass,
                           const VkRenderPassCreateInfo2 *info)
{
    /* Either every subpass has a view mask or none has. */
    if (!info->subpassCount || !info->pSubpasses[0].viewMask)
        return;
    struct object *object = add(&device->objects.render_passes, ITTG_KEY(pass), info->subpassCount);
    for (uint32_t i = 0; object && i < info->subpassCount; i++)
        object->view_masks[i] = info->pSubpasses[i].viewMask;
}

uint32_t ittg_render_pass_view_mask(struct ittg_objects *objects, VkRenderPass pass,
                                    uint32_t subpass)
{
    const struct object *object = ittg_handle_map_find(&objects->render_passes, ITTG_KEY(pass));
    return object && subpass < object->subpass_count ? object->view_masks[subpass] : 0;
}

void ittg_objects_finish(struct ittg_objects *objects)
{
    ittg_handle_map_finish(&objects->render_passes, free_object);
    ittg_handle_map_finish(&objects->framebuffers, free_object);
    ittg_handle_map_finish(&objects->image_views, free_object);
    ittg_handle_map_finish(&objects->pipelines, free_object);
}

#include "layer/objects.h"

#include "layer/create_info.h"
#include "layer/queue.h"
#include "runtime/runtime.h"

#include <string.h>

struct named_object {
    /* It is kept as text, since engines name thousands of views and few ever name a pass. */
    char *name;
    uint32_t span_name;     /* It is set atomically, when first needed. */
    uint32_t subpass_count; /* Zero unless it is a multiview pass. */
    uint32_t view_masks[];
};

static void free_object(void *object)
{
    if (object)
        free(((struct named_object *)object)->name);
    free(object);
}

static struct named_object *add(struct ittg_handle_map *map, uint64_t key, uint32_t subpass_count)
{
    struct named_object *object =
        ittg_handle_map_add(map, key, sizeof(*object) + subpass_count * sizeof(uint32_t));
    if (object)
        object->subpass_count = subpass_count;
    return object;
}

static void name_in(struct ittg_vk_device *device, struct ittg_handle_map *map, uint64_t key,
                    const char *text)
{
    char *name = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    pthread_mutex_lock(&device->names_lock);
    struct named_object *object = ittg_handle_map_find(map, key);
    if (!object && name)
        object = add(map, key, 0);
    if (object) {
        ITTG_SWAP(object->name, name);
        __atomic_store_n(&object->span_name, 0, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&device->names_lock);
    free(name);
}

void ittg_vk_object_set_name(struct ittg_vk_device *device, VkObjectType type, uint64_t key,
                             const char *text)
{
    if (text && !*text)
        text = NULL;

    if (type == VK_OBJECT_TYPE_QUEUE)
        ittg_vk_queue_set_name(device, key, text);
    else if (device->detail < ITTG_DETAIL_PASSES)
        return;
    else if (type == VK_OBJECT_TYPE_COMMAND_BUFFER)
        ittg_vk_cmd_buffer_set_name(device, key, text);
    else if (type == VK_OBJECT_TYPE_RENDER_PASS)
        name_in(device, &device->render_passes, key, text);
    else if (type == VK_OBJECT_TYPE_FRAMEBUFFER)
        name_in(device, &device->framebuffers, key, text);
    else if (type == VK_OBJECT_TYPE_IMAGE_VIEW)
        name_in(device, &device->image_views, key, text);
    else if (type == VK_OBJECT_TYPE_PIPELINE && device->detail == ITTG_DETAIL_CALLS)
        name_in(device, &device->pipelines, key, text);
}

void ittg_vk_object_forget(struct ittg_handle_map *map, uint64_t key)
{
    free_object(ittg_handle_map_remove(map, key));
}

uint32_t ittg_vk_object_name(struct ittg_vk_device *device, struct ittg_handle_map *map,
                             uint64_t key, enum ittg_category category)
{
    struct named_object *object = ittg_handle_map_find(map, key);
    uint32_t name = object ? __atomic_load_n(&object->span_name, __ATOMIC_RELAXED) : 0;
    if (!object || name)
        return name;
    pthread_mutex_lock(&device->names_lock);
    if (object->name)
        name = ittg_define_name(category, NULL, object->name);
    __atomic_store_n(&object->span_name, name, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&device->names_lock);
    return name;
}

void ittg_vk_object_add_pass(struct ittg_vk_device *device, VkRenderPass pass,
                             const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    if (!multiview || !multiview->subpassCount)
        return;
    struct named_object *object =
        add(&device->render_passes, ITTG_HANDLE_KEY(pass), multiview->subpassCount);
    for (uint32_t i = 0; object && i < multiview->subpassCount; i++)
        object->view_masks[i] = multiview->pViewMasks[i];
}

void ittg_vk_object_add_pass2(struct ittg_vk_device *device, VkRenderPass pass,
                              const VkRenderPassCreateInfo2 *info)
{
    /* Either every subpass has a view mask or none has. */
    if (!info->subpassCount || !info->pSubpasses[0].viewMask)
        return;
    struct named_object *object =
        add(&device->render_passes, ITTG_HANDLE_KEY(pass), info->subpassCount);
    for (uint32_t i = 0; object && i < info->subpassCount; i++)
        object->view_masks[i] = info->pSubpasses[i].viewMask;
}

uint32_t ittg_vk_object_view_mask(struct ittg_vk_device *device, VkRenderPass pass,
                                  uint32_t subpass)
{
    const struct named_object *object =
        ittg_handle_map_find(&device->render_passes, ITTG_HANDLE_KEY(pass));
    return object && subpass < object->subpass_count ? object->view_masks[subpass] : 0;
}

void ittg_vk_objects_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->render_passes, free_object);
    ittg_handle_map_finish(&device->framebuffers, free_object);
    ittg_handle_map_finish(&device->image_views, free_object);
    ittg_handle_map_finish(&device->pipelines, free_object);
}

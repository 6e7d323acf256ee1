#include "layer/cmd_buffer.h"

#include "runtime/runtime.h"

struct ittg_vk_cmd_pool {
    struct ittg_vk_cmd_buffer *first;
    bool untimed, single_queue;
    uint32_t layer_name;
};

static void clear(struct ittg_vk_cmd_buffer *buffer)
{
    ittg_vk_slots_give_back(&buffer->device->slots, &buffer->blocks);
    buffer->recording = (struct ittg_vk_recording){0};
    buffer->marks.count = buffer->recent_labels.count = buffer->signalled.count = 0;
}

static void free_buffer(void *pointer)
{
    struct ittg_vk_cmd_buffer *buffer = pointer;
    free(buffer->marks.items);
    free(buffer->blocks.items);
    free(buffer->recent_labels.items);
    free(buffer->signalled.items);
    free(buffer);
}

static void forget(struct ittg_vk_device *device, struct ittg_vk_cmd_buffer *buffer)
{
    ittg_handle_map_remove(&device->buffers, ITTG_HANDLE_KEY(buffer->handle));
    *(buffer->previous ? &buffer->previous->next : &buffer->pool->first) = buffer->next;
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    clear(buffer);
    free_buffer(buffer);
}

void ittg_vk_cmd_pool_add(struct ittg_vk_device *device, VkCommandPool handle,
                          const VkCommandPoolCreateInfo *info, const void *caller)
{
    const struct ittg_vk_queue_family *family = &device->families[info->queueFamilyIndex];
    bool untimed = !family->valid_bits || info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT ||
                   device->detail < ITTG_DETAIL_PASSES || ittg_vk_device_is_lost(device);
    struct ittg_vk_cmd_pool *pool =
        ittg_handle_map_add(&device->pools, ITTG_HANDLE_KEY(handle), sizeof(*pool));
    if (pool)
        *pool = (struct ittg_vk_cmd_pool){NULL, untimed, family->queue_count == 1,
                                          ittg_vk_overlays_note_pool(&device->overlays, caller)};
}

void ittg_vk_cmd_pool_reset(struct ittg_vk_device *device, VkCommandPool handle)
{
    const struct ittg_vk_cmd_pool *pool =
        ittg_handle_map_find(&device->pools, ITTG_HANDLE_KEY(handle));
    for (struct ittg_vk_cmd_buffer *buffer = pool ? pool->first : NULL; buffer;
         buffer = buffer->next)
        clear(buffer);
}

void ittg_vk_cmd_pool_forget(struct ittg_vk_device *device, VkCommandPool handle)
{
    struct ittg_vk_cmd_pool *pool = ittg_handle_map_remove(&device->pools, ITTG_HANDLE_KEY(handle));
    for (struct ittg_vk_cmd_buffer *buffer = pool ? pool->first : NULL, *next; buffer;
         buffer = next) {
        next = buffer->next;
        forget(device, buffer);
    }
    free(pool);
}

static uint32_t span_name(bool secondary, const char *text)
{
    return ittg_define_name(ITTG_CATEGORY_GPU_COMMAND_BUFFER, NULL,
                            text        ? text
                            : secondary ? "secondary command buffer"
                                        : "command buffer");
}

void ittg_vk_cmd_buffers_add(struct ittg_vk_device *device, const VkCommandBufferAllocateInfo *info,
                             const VkCommandBuffer *handles)
{
    struct ittg_vk_cmd_pool *pool =
        ittg_handle_map_find(&device->pools, ITTG_HANDLE_KEY(info->commandPool));
    bool secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++) {
        struct ittg_vk_cmd_buffer *buffer =
            ittg_handle_map_add(&device->buffers, ITTG_HANDLE_KEY(handles[i]), sizeof(*buffer));
        if (!buffer)
            return;
        *buffer =
            (struct ittg_vk_cmd_buffer){.handle = handles[i],
                                        .device = device,
                                        .pool = pool,
                                        .next = pool->first,
                                        .name = pool->untimed ? 0 : span_name(secondary, NULL),
                                        .layer_name = pool->layer_name,
                                        .secondary = secondary,
                                        .untimed = pool->untimed,
                                        .single_queue = pool->single_queue};
        if (pool->first)
            pool->first->previous = buffer;
        pool->first = buffer;
    }
}

void ittg_vk_cmd_buffers_forget(struct ittg_vk_device *device, uint32_t count,
                                const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handles[i]);
        if (buffer)
            forget(device, buffer);
    }
}

void ittg_vk_cmd_buffers_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->buffers, free_buffer);
    ittg_handle_map_finish(&device->pools, free);
}

struct ittg_vk_cmd_buffer *ittg_vk_cmd_buffer_reset(struct ittg_vk_device *device,
                                                    VkCommandBuffer handle)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    if (buffer)
        clear(buffer);
    /* Its passes would be taken for the program's. */
    if (ittg_vk_cmd_buffer_overlay(buffer))
        buffer->untimed = true;
    return buffer && !buffer->untimed ? buffer : NULL;
}

void ittg_vk_cmd_buffer_set_name(struct ittg_vk_device *device, uint64_t key, const char *text)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_handle_map_find(&device->buffers, key);
    if (buffer && !buffer->untimed)
        __atomic_store_n(&buffer->name, span_name(buffer->secondary, text), __ATOMIC_RELAXED);
}

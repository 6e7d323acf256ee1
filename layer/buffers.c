#include "layer/buffers.h"

#include "runtime/runtime.h"

struct ittg_pool {
    struct ittg_buffer *first;
    bool only_counted, single_queue;
};

static void clear(struct ittg_device *device, struct ittg_buffer *buffer)
{
    ittg_slots_give_back(device, &buffer->blocks);
    buffer->recording = (struct ittg_recording){0};
    buffer->marks.count = buffer->fresh_labels.count = 0;
}

static void free_buffer(void *pointer)
{
    struct ittg_buffer *buffer = pointer;
    free(buffer->marks.items);
    free(buffer->blocks.items);
    free(buffer->fresh_labels.items);
    free(buffer);
}

static void forget(struct ittg_device *device, struct ittg_buffer *buffer)
{
    ittg_handle_map_remove(&device->buffers, ITTG_KEY(buffer->handle));
    *(buffer->previous ? &buffer->previous->next : &buffer->pool->first) = buffer->next;
    if (buffer->next)
        buffer->next->previous = buffer->previous;
    clear(device, buffer);
    free_buffer(buffer);
}

void ittg_pool_add(struct ittg_device *device, VkCommandPool handle,
                   const VkCommandPoolCreateInfo *info)
{
    const struct ittg_family *family = &device->families[info->queueFamilyIndex];
    bool only_counted = !family->valid_bits || info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    if (only_counted && device->detail < ITTG_DETAIL_CALLS)
        return;
    struct ittg_pool *pool = calloc(1, sizeof(*pool));
    if (pool && ittg_handle_map_put(&device->pools, ITTG_KEY(handle), pool))
        *pool = (struct ittg_pool){.only_counted = only_counted,
                                   .single_queue = family->queue_count == 1};
    else
        free(pool);
}

void ittg_pool_reset(struct ittg_device *device, VkCommandPool handle)
{
    const struct ittg_pool *pool = ittg_handle_map_find(&device->pools, ITTG_KEY(handle));
    for (struct ittg_buffer *buffer = pool ? pool->first : NULL; buffer; buffer = buffer->next)
        clear(device, buffer);
}

void ittg_pool_forget(struct ittg_device *device, VkCommandPool handle)
{
    struct ittg_pool *pool = ittg_handle_map_remove(&device->pools, ITTG_KEY(handle));
    for (struct ittg_buffer *buffer = pool ? pool->first : NULL, *next; buffer; buffer = next) {
        next = buffer->next;
        forget(device, buffer);
    }
    free(pool);
}

static uint32_t span_name(bool secondary, const char *text)
{
    return ittg_name(ITTG_CATEGORY_GPU_COMMAND_BUFFER, NULL,
                     text        ? text
                     : secondary ? "secondary command buffer"
                                 : "command buffer");
}

void ittg_buffers_add(struct ittg_device *device, const VkCommandBufferAllocateInfo *info,
                      const VkCommandBuffer *handles)
{
    struct ittg_pool *pool = ittg_handle_map_find(&device->pools, ITTG_KEY(info->commandPool));
    bool secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    for (uint32_t i = 0; pool && i < info->commandBufferCount; i++) {
        struct ittg_buffer *buffer = malloc(sizeof(*buffer));
        if (!buffer)
            return;
        *buffer = (struct ittg_buffer){.handle = handles[i],
                                       .pool = pool,
                                       .next = pool->first,
                                       .name = span_name(secondary, NULL),
                                       .secondary = secondary,
                                       .only_counted = pool->only_counted,
                                       .single_queue = pool->single_queue};
        if (!ittg_handle_map_put(&device->buffers, ITTG_KEY(handles[i]), buffer)) {
            free(buffer);
            return;
        }
        if (pool->first)
            pool->first->previous = buffer;
        pool->first = buffer;
    }
}

void ittg_buffers_forget(struct ittg_device *device, uint32_t count, const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_buffer *buffer = ittg_counted_buffer_of(device, handles[i]);
        if (buffer)
            forget(device, buffer);
    }
}

void ittg_buffers_finish(struct ittg_device *device)
{
    ittg_handle_map_finish(&device->buffers, free_buffer);
    ittg_handle_map_finish(&device->pools, free);
}

struct ittg_buffer *ittg_buffer_reset(struct ittg_device *device, VkCommandBuffer handle)
{
    struct ittg_buffer *buffer = ittg_counted_buffer_of(device, handle);
    if (buffer)
        clear(device, buffer);
    return buffer && !buffer->only_counted ? buffer : NULL;
}

void ittg_buffer_name(struct ittg_device *device, uint64_t key, const char *text)
{
    struct ittg_buffer *buffer = ittg_handle_map_find(&device->buffers, key);
    if (buffer)
        __atomic_store_n(&buffer->name, span_name(buffer->secondary, text), __ATOMIC_RELAXED);
}

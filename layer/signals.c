#include "layer/signals.h"

/* A fence or an event has one. Each is read and written atomically. */
struct signallers {
    uint32_t count;
    ittg_submission submissions[];
};

static struct signallers *add(struct ittg_handle_map *map, uint64_t key, uint32_t count)
{
    struct signallers *added = calloc(1, sizeof(*added) + (size_t)count * sizeof(ittg_submission));
    if (!added)
        return NULL;
    added->count = count;
    if (ittg_handle_map_put(map, key, added))
        return added;
    free(added);
    return NULL;
}

void ittg_vk_signals_add_query_pool(struct ittg_vk_device *device, VkQueryPool pool,
                                    uint32_t query_count)
{
    add(&device->query_pools, ITTG_HANDLE_KEY(pool), query_count);
}

void ittg_vk_signals_add_event(struct ittg_vk_device *device, VkEvent event)
{
    add(&device->events, ITTG_HANDLE_KEY(event), 1);
}

void ittg_vk_signals_forget(struct ittg_handle_map *map, uint64_t key)
{
    free(ittg_handle_map_remove(map, key));
}

void ittg_vk_signals_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->fences, free);
    ittg_handle_map_finish(&device->events, free);
    ittg_handle_map_finish(&device->query_pools, free);
}

void ittg_vk_signals_set(struct ittg_handle_map *map, uint64_t key, ittg_submission submission)
{
    struct signallers *object = ittg_handle_map_find(map, key);
    if (!object && key && submission)
        object = add(map, key, 1);
    if (object)
        __atomic_store_n(&object->submissions[0], submission, __ATOMIC_RELAXED);
}

ittg_submission ittg_vk_signals_find(struct ittg_handle_map *map, uint64_t key)
{
    const struct signallers *object = ittg_handle_map_find(map, key);
    return object ? __atomic_load_n(&object->submissions[0], __ATOMIC_RELAXED) : 0;
}

static uint32_t end_within(const struct signallers *object, uint32_t first, uint32_t count)
{
    if (!object)
        return 0;
    return (uint64_t)first + count < object->count ? first + count : object->count;
}

void ittg_vk_signals_await_queries(struct ittg_vk_device *device, VkQueryPool pool, uint32_t first,
                                   uint32_t count, struct ittg_gpu_wait_call *wait)
{
    const struct signallers *queries =
        ittg_handle_map_find(&device->query_pools, ITTG_HANDLE_KEY(pool));
    ittg_submission previous = 0;
    for (uint32_t i = first, end = end_within(queries, first, count); i < end; i++) {
        ittg_submission submission = __atomic_load_n(&queries->submissions[i], __ATOMIC_RELAXED);
        if (submission != previous)
            ittg_gpu_wait_add(wait, submission);
        previous = submission;
    }
}

static bool continues(const struct ittg_vk_signalled_range *last,
                      const struct ittg_vk_signalled_range *range)
{
    return last->map == range->map && last->key == range->key &&
           last->first + last->count == range->first;
}

static void append(struct ittg_vk_cmd_buffer *buffer, struct ittg_vk_signalled_range range)
{
    uint32_t count = buffer->signalled.count;
    if (count && continues(&buffer->signalled.items[count - 1], &range))
        buffer->signalled.items[count - 1].count += range.count;
    else
        (void)ITTG_VECTOR_PUSH(&buffer->signalled, range);
}

void ittg_vk_signals_record(struct ittg_vk_device *device, VkCommandBuffer handle,
                            struct ittg_vk_signalled_range range)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    if (buffer)
        append(buffer, range);
    if (!ittg_vk_signals_are_in_buffers(device))
        __atomic_store_n(&device->buffers_signal, true, __ATOMIC_RELAXED);
}

void ittg_vk_signals_record_secondary(struct ittg_vk_cmd_buffer *buffer,
                                      const struct ittg_vk_cmd_buffer *secondary)
{
    for (uint32_t i = 0; i < secondary->signalled.count; i++)
        append(buffer, secondary->signalled.items[i]);
}

void ittg_vk_signals_submit_buffer(struct ittg_vk_device *device, VkCommandBuffer handle,
                                   ittg_submission submission)
{
    const struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    for (uint32_t r = 0; buffer && r < buffer->signalled.count; r++) {
        const struct ittg_vk_signalled_range *range = &buffer->signalled.items[r];
        struct signallers *object = ittg_handle_map_find(range->map, range->key);
        for (uint32_t i = range->first, end = end_within(object, i, range->count); i < end; i++)
            __atomic_store_n(&object->submissions[i], submission, __ATOMIC_RELAXED);
    }
}

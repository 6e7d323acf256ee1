/*
 * Which submission signals each fence, event and query. An object is noted before the driver sees
 * the submit, so a thread that finds it signalled also finds the submission. A reset needs no hook:
 * whatever signals the object next replaces the entry.
 *
 * Any thread may call, under Vulkan's own rules for the objects.
 */
#ifndef ITTG_LAYER_SIGNALS_H
#define ITTG_LAYER_SIGNALS_H

#include "layer/cmd_buffer.h"

void ittg_vk_signals_add_query_pool(struct ittg_vk_device *device, VkQueryPool pool,
                                    uint32_t query_count);
void ittg_vk_signals_add_event(struct ittg_vk_device *device, VkEvent event);

/* The map is the device's of fences, events or query pools. */
void ittg_vk_signals_forget(struct ittg_handle_map *map, uint64_t key);
void ittg_vk_signals_finish(struct ittg_vk_device *device);

/* For a fence or an event, which may be null. The submission may be zero, or stand for the display.
 */
void ittg_vk_signals_set(struct ittg_handle_map *map, uint64_t key, ittg_submission submission);
ittg_submission ittg_vk_signals_find(struct ittg_handle_map *map, uint64_t key);

void ittg_vk_signals_await_queries(struct ittg_vk_device *device, VkQueryPool pool, uint32_t first,
                                   uint32_t count, struct ittg_gpu_wait_call *wait);

/* The command buffer makes these queries available, or sets this event. */
void ittg_vk_signals_record(struct ittg_vk_device *device, VkCommandBuffer handle,
                            struct ittg_vk_signalled_range range);
void ittg_vk_signals_record_secondary(struct ittg_vk_cmd_buffer *buffer,
                                      const struct ittg_vk_cmd_buffer *secondary);

/* Until this is true, submits need not look for such buffers. */
static inline bool ittg_vk_signals_are_in_buffers(const struct ittg_vk_device *device)
{
    return __atomic_load_n(&device->buffers_signal, __ATOMIC_RELAXED);
}

void ittg_vk_signals_submit_buffer(struct ittg_vk_device *device, VkCommandBuffer handle,
                                   ittg_submission submission);

#endif

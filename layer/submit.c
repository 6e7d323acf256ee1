#include "layer/submit.h"

#include "layer/create_info.h"
#include "layer/dependencies.h"
#include "layer/newer_extensions.h"
#include "layer/queue.h"
#include "runtime/runtime.h"

#include <string.h>

/* At most one of the layer's buffers goes before each of the program's, and one after. */
#define MAX_BUFFERS_PER_BUFFER 3u

enum treatment {
    WRAP,
    LEAVE_ALONE,
    RESET_AHEAD,
};

/* Room for the structures that may come before a VkDeviceGroupSubmitInfo, each at most once. */
struct submit_chain_copy {
    VkTimelineSemaphoreSubmitInfo timeline;
    VkProtectedSubmitInfo protection;
    VkPerformanceQuerySubmitInfoKHR performance;
    struct ittg_vk_frame_boundary boundary;
};

/* Walks the plan and the readback's buffers together while a call is rewritten. */
struct rewrite_position {
    const struct ittg_vk_planned_buffer *planned;
    const VkCommandBuffer *own;
};

/* A VkDeviceGroupSubmitInfo has a mask for each buffer, so ours cannot go in beside it. On one GPU
 * it says nothing, and can go, unless a structure of unknown size comes before it. */
static bool drop_device_group(const void **chain, struct submit_chain_copy *copy)
{
    if (!ittg_vk_chain_find(*chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO))
        return true;
    for (;;) {
        const VkBaseInStructure *node = *chain;
        switch ((uint32_t)node->sType) {
        case VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO:
            *chain = node->pNext;
            return true;
        case VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO:
            *chain = memcpy(&copy->timeline, node, sizeof(copy->timeline));
            chain = &copy->timeline.pNext;
            break;
        case VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO:
            *chain = memcpy(&copy->protection, node, sizeof(copy->protection));
            chain = &copy->protection.pNext;
            break;
        case VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR:
            *chain = memcpy(&copy->performance, node, sizeof(copy->performance));
            chain = &copy->performance.pNext;
            break;
        case ITTG_VK_TYPE_FRAME_BOUNDARY:
            *chain = memcpy(&copy->boundary, node, sizeof(copy->boundary));
            chain = &copy->boundary.pNext;
            break;
        default:
            return false;
        }
    }
}

static enum treatment treatment_of(const VkSubmitInfo *batch)
{
    const VkProtectedSubmitInfo *protection =
        ittg_vk_chain_find(batch->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    if (!batch->commandBufferCount || (protection && protection->protectedSubmit))
        return LEAVE_ALONE;
    const void *chain = batch->pNext;
    struct submit_chain_copy copy;
    return drop_device_group(&chain, &copy) ? WRAP : RESET_AHEAD;
}

static enum treatment treatment_of2(const VkSubmitInfo2 *batch)
{
    return batch->flags & VK_SUBMIT_PROTECTED_BIT ? LEAVE_ALONE : WRAP;
}

static void count_commands(struct ittg_vk_queue *queue, VkCommandBuffer handle)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(queue->device, handle);
    if (!buffer || ittg_vk_cmd_buffer_overlay(buffer))
        return;
    ittg_vk_counts_add(&queue->counts, buffer->recording.counts);
    queue->stamp_ticks += ittg_vk_cmd_buffer_take_stamp_ticks(buffer);
}

/* `handles` points to the first of `count` command buffers that lie `stride` bytes apart. */
static void plan_batch(struct ittg_vk_queue *queue, uint32_t part, enum treatment treatment,
                       uint32_t count, const VkCommandBuffer *handles, size_t stride)
{
    if (!count)
        return;
    if (!ITTG_VECTOR_RESERVE(&queue->planned, (size_t)queue->planned.count + count)) {
        queue->plan.out_of_memory = true;
        return;
    }
    struct ittg_vk_planned_buffer *buffers = queue->planned.items + queue->planned.count;
    queue->planned.count += count;
    for (uint32_t i = 0; i < count; i++) {
        VkCommandBuffer handle = *(const VkCommandBuffer *)((const char *)handles + i * stride);
        struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(queue->device, handle);
        if (&buffers[i] == queue->planned.items || queue->overlay_name)
            queue->overlay_name = ittg_vk_cmd_buffer_overlay(buffer);
        buffers[i] =
            (struct ittg_vk_planned_buffer){.state = buffer && !buffer->untimed ? buffer : NULL};
    }
    if (part != queue->plan.part && treatment != LEAVE_ALONE)
        ittg_vk_queue_plan_part(queue, part);

    switch (treatment) {
    case WRAP:
        ittg_vk_submit_plan_add_batch(&queue->plan, buffers, count,
                                      queue->device->detail >= ITTG_DETAIL_PASSES);
        break;
    case LEAVE_ALONE:
        ittg_define_note("GPU times are left out for protected work");
        break;
    case RESET_AHEAD:
        ittg_define_note(
            "GPU times are left out for batches that combine a device group with an unknown "
            "extension");
        ittg_vk_submit_plan_add_resets(&queue->plan, buffers, count);
        break;
    }
}

/* Also makes room for the rewritten call: `batch_size` for each batch, then the buffers. */
static struct ittg_vk_readback *take_readback(struct ittg_vk_queue *queue, uint32_t batch_count,
                                              size_t batch_size, size_t buffer_size)
{
    size_t size = batch_count * batch_size +
                  (size_t)queue->planned.count * MAX_BUFFERS_PER_BUFFER * buffer_size;
    queue->plan.out_of_memory |= !ITTG_VECTOR_RESERVE(&queue->rewritten, size);
    return ittg_vk_queue_take_readback(queue);
}

static struct ittg_vk_readback *plan_call(struct ittg_vk_queue *queue, uint32_t count,
                                          const VkSubmitInfo *batches)
{
    if (!ittg_vk_queue_is_timed(queue))
        return NULL;
    bool has_work = false;
    for (uint32_t i = 0, part = 0; i < count; i++) {
        part += ittg_vk_batch_begins_submission(&has_work, batches[i].waitSemaphoreCount,
                                                batches[i].commandBufferCount);
        plan_batch(queue, part, treatment_of(&batches[i]), batches[i].commandBufferCount,
                   batches[i].pCommandBuffers, sizeof(VkCommandBuffer));
    }
    return take_readback(queue, count, 2 * sizeof(VkSubmitInfo) + sizeof(struct submit_chain_copy),
                         sizeof(VkCommandBuffer));
}

static uint32_t rewrite(const struct ittg_vk_queue *queue, struct rewrite_position at,
                        uint32_t count, const VkSubmitInfo *batches)
{
    VkSubmitInfo *first = (VkSubmitInfo *)queue->rewritten.items, *out = first;
    struct submit_chain_copy *chains = (struct submit_chain_copy *)(first + 2 * (size_t)count);
    VkCommandBuffer *handles = (VkCommandBuffer *)(chains + count);

    for (uint32_t i = 0; i < count; i++, out++) {
        enum treatment treatment = treatment_of(&batches[i]);
        if (treatment == RESET_AHEAD)
            *out++ = (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .commandBufferCount = 1,
                                    .pCommandBuffers = at.own++};
        *out = batches[i];
        if (treatment == WRAP)
            drop_device_group(&out->pNext, &chains[i]);

        out->pCommandBuffers = handles;
        for (uint32_t b = 0; b < batches[i].commandBufferCount; b++, at.planned++) {
            if (at.planned->insert_before)
                *handles++ = *at.own++;
            *handles++ = batches[i].pCommandBuffers[b];
            if (at.planned->insert_after)
                *handles++ = *at.own++;
        }
        out->commandBufferCount = (uint32_t)(handles - out->pCommandBuffers);
    }
    return (uint32_t)(out - first);
}

VkResult ittg_vk_submit(struct ittg_vk_device *device, PFN_vkQueueSubmit next, VkQueue handle,
                        uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    struct ittg_vk_queue *queue = ittg_vk_queue_begin_submit(device, handle);
    if (!queue)
        return next(handle, count, batches, fence);
    struct ittg_vk_guard guard;
    ITTG_VK_GUARD_BEGIN(&guard, ittg_vk_queue_abandon, queue);

    ittg_vk_dependencies_submit(queue, count, batches, fence);
    for (uint32_t i = 0; device->detail == ITTG_DETAIL_CALLS && i < count; i++) {
        for (uint32_t b = 0; b < batches[i].commandBufferCount; b++)
            count_commands(queue, batches[i].pCommandBuffers[b]);
    }
    struct ittg_vk_readback *readback = plan_call(queue, count, batches);
    if (!readback && ittg_vk_queue_plan_again(queue))
        readback = plan_call(queue, count, batches);
    if (readback) {
        count =
            rewrite(queue, (struct rewrite_position){queue->planned.items, readback->buffers.items},
                    count, batches);
        batches = (const VkSubmitInfo *)queue->rewritten.items;
        fence = ittg_vk_queue_choose_fence(queue, readback, fence);
    }
    VkResult result = next(handle, count, batches, fence);
    ittg_vk_queue_end_submit(queue, readback, result, &guard);
    return result;
}

static struct ittg_vk_readback *plan_call2(struct ittg_vk_queue *queue, uint32_t count,
                                           const VkSubmitInfo2 *batches)
{
    if (!ittg_vk_queue_is_timed(queue))
        return NULL;
    bool has_work = false;
    for (uint32_t i = 0, part = 0; i < count; i++) {
        part += ittg_vk_batch_begins_submission(&has_work, batches[i].waitSemaphoreInfoCount,
                                                batches[i].commandBufferInfoCount);
        if (batches[i].commandBufferInfoCount)
            plan_batch(queue, part, treatment_of2(&batches[i]), batches[i].commandBufferInfoCount,
                       &batches[i].pCommandBufferInfos->commandBuffer,
                       sizeof(VkCommandBufferSubmitInfo));
    }
    return take_readback(queue, count, sizeof(VkSubmitInfo2), sizeof(VkCommandBufferSubmitInfo));
}

static VkCommandBufferSubmitInfo own_info(struct rewrite_position *at)
{
    return (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                       .commandBuffer = *at->own++};
}

static void rewrite2(const struct ittg_vk_queue *queue, struct rewrite_position at, uint32_t count,
                     const VkSubmitInfo2 *batches)
{
    VkSubmitInfo2 *out = (VkSubmitInfo2 *)queue->rewritten.items;
    VkCommandBufferSubmitInfo *infos = (VkCommandBufferSubmitInfo *)(out + count);

    for (uint32_t i = 0; i < count; i++, out++) {
        *out = batches[i];
        out->pCommandBufferInfos = infos;
        for (uint32_t b = 0; b < batches[i].commandBufferInfoCount; b++, at.planned++) {
            if (at.planned->insert_before)
                *infos++ = own_info(&at);
            *infos++ = batches[i].pCommandBufferInfos[b];
            if (at.planned->insert_after)
                *infos++ = own_info(&at);
        }
        out->commandBufferInfoCount = (uint32_t)(infos - out->pCommandBufferInfos);
    }
}

VkResult ittg_vk_submit2(struct ittg_vk_device *device, PFN_vkQueueSubmit2 next, VkQueue handle,
                         uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    struct ittg_vk_queue *queue = ittg_vk_queue_begin_submit(device, handle);
    if (!queue)
        return next(handle, count, batches, fence);
    struct ittg_vk_guard guard;
    ITTG_VK_GUARD_BEGIN(&guard, ittg_vk_queue_abandon, queue);

    ittg_vk_dependencies_submit2(queue, count, batches, fence);
    for (uint32_t i = 0; device->detail == ITTG_DETAIL_CALLS && i < count; i++) {
        for (uint32_t b = 0; b < batches[i].commandBufferInfoCount; b++)
            count_commands(queue, batches[i].pCommandBufferInfos[b].commandBuffer);
    }
    struct ittg_vk_readback *readback = plan_call2(queue, count, batches);
    if (!readback && ittg_vk_queue_plan_again(queue))
        readback = plan_call2(queue, count, batches);
    if (readback) {
        rewrite2(queue, (struct rewrite_position){queue->planned.items, readback->buffers.items},
                 count, batches);
        batches = (const VkSubmitInfo2 *)queue->rewritten.items;
        fence = ittg_vk_queue_choose_fence(queue, readback, fence);
    }
    VkResult result = next(handle, count, batches, fence);
    ittg_vk_queue_end_submit(queue, readback, result, &guard);
    return result;
}

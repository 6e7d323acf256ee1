#include "layer/dependencies.h"

#include "layer/create_info.h"
#include "layer/frames.h"
#include "layer/semaphores.h"
#include "layer/signals.h"

struct submit_position {
    struct ittg_vk_queue *queue;
    ittg_submission submission;
    bool has_work; /* One of its batches so far has command buffers. */
};

static struct submit_position begin_call(struct ittg_vk_queue *queue)
{
    return (struct submit_position){queue, ittg_submission_of(queue->track.id, queue->submit_count),
                                    false};
}

static void become_newest(const struct submit_position *at)
{
    __atomic_store_n(&at->queue->newest_work, at->submission, __ATOMIC_RELAXED);
}

static void begin_batch(struct submit_position *at, uint32_t wait_count, uint32_t buffer_count)
{
    if (!ittg_vk_batch_begins_submission(&at->has_work, wait_count, buffer_count))
        return;
    ittg_vk_queue_add_submission(at->queue);
    at->submission = ittg_submission_of(at->queue->track.id, at->queue->submit_count);
}

static void wait_for(const struct submit_position *at, VkSemaphore semaphore, uint64_t value)
{
    if (ittg_vk_semaphore_wait(at->queue->device, semaphore, value, at->submission))
        become_newest(at);
}

/* `handles` points to the first of `count` command buffers that lie `stride` bytes apart. */
static void run_buffers(const struct submit_position *at, uint32_t count,
                        const VkCommandBuffer *handles, size_t stride)
{
    struct ittg_vk_device *device = at->queue->device;
    become_newest(at);
    for (uint32_t i = 0; ittg_vk_signals_are_in_buffers(device) && i < count; i++)
        ittg_vk_signals_submit_buffer(
            device, *(const VkCommandBuffer *)((const char *)handles + i * stride), at->submission);
}

static void signal_semaphore(const struct submit_position *at, VkSemaphore semaphore,
                             uint64_t value)
{
    ittg_vk_semaphore_signal(at->queue->device, semaphore, value,
                             ittg_vk_queue_newest_work(at->queue));
}

static void signal_fence(const struct submit_position *at, VkFence fence)
{
    if (fence)
        ittg_vk_signals_set(&at->queue->device->fences, ITTG_HANDLE_KEY(fence),
                            ittg_vk_queue_newest_work(at->queue));
}

static const VkTimelineSemaphoreSubmitInfo *values_in(const void *chain)
{
    static const VkTimelineSemaphoreSubmitInfo none;
    const void *found =
        chain ? ittg_vk_chain_find(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO) : NULL;
    return found ? found : &none;
}

static uint64_t wait_value(const VkTimelineSemaphoreSubmitInfo *values, uint32_t i)
{
    return i < values->waitSemaphoreValueCount && values->pWaitSemaphoreValues
               ? values->pWaitSemaphoreValues[i]
               : 0;
}

static uint64_t signal_value(const VkTimelineSemaphoreSubmitInfo *values, uint32_t i)
{
    return i < values->signalSemaphoreValueCount && values->pSignalSemaphoreValues
               ? values->pSignalSemaphoreValues[i]
               : 0;
}

void ittg_vk_dependencies_submit(struct ittg_vk_queue *queue, uint32_t count,
                                 const VkSubmitInfo *batches, VkFence fence)
{
    struct submit_position at = begin_call(queue);
    for (uint32_t b = 0; b < count; b++) {
        const VkSubmitInfo *batch = &batches[b];
        const VkTimelineSemaphoreSubmitInfo *values = values_in(batch->pNext);
        begin_batch(&at, batch->waitSemaphoreCount, batch->commandBufferCount);
        for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
            wait_for(&at, batch->pWaitSemaphores[i], wait_value(values, i));
        if (batch->commandBufferCount)
            run_buffers(&at, batch->commandBufferCount, batch->pCommandBuffers,
                        sizeof(VkCommandBuffer));
        for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
            signal_semaphore(&at, batch->pSignalSemaphores[i], signal_value(values, i));
    }
    signal_fence(&at, fence);
}

void ittg_vk_dependencies_submit2(struct ittg_vk_queue *queue, uint32_t count,
                                  const VkSubmitInfo2 *batches, VkFence fence)
{
    struct submit_position at = begin_call(queue);
    for (uint32_t b = 0; b < count; b++) {
        const VkSubmitInfo2 *batch = &batches[b];
        begin_batch(&at, batch->waitSemaphoreInfoCount, batch->commandBufferInfoCount);
        for (uint32_t i = 0; i < batch->waitSemaphoreInfoCount; i++)
            wait_for(&at, batch->pWaitSemaphoreInfos[i].semaphore,
                     batch->pWaitSemaphoreInfos[i].value);
        if (batch->commandBufferInfoCount)
            run_buffers(&at, batch->commandBufferInfoCount,
                        &batch->pCommandBufferInfos->commandBuffer,
                        sizeof(VkCommandBufferSubmitInfo));
        for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
            signal_semaphore(&at, batch->pSignalSemaphoreInfos[i].semaphore,
                             batch->pSignalSemaphoreInfos[i].value);
    }
    signal_fence(&at, fence);
}

void ittg_vk_dependencies_bind_sparse(struct ittg_vk_device *device, uint32_t count,
                                      const VkBindSparseInfo *batches, VkFence fence)
{
    for (uint32_t b = 0; b < count; b++) {
        const VkBindSparseInfo *batch = &batches[b];
        const VkTimelineSemaphoreSubmitInfo *values = values_in(batch->pNext);
        for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
            ittg_vk_semaphore_take(device, batch->pWaitSemaphores[i]);
        for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
            ittg_vk_semaphore_signal(device, batch->pSignalSemaphores[i], signal_value(values, i),
                                     0);
    }
    ittg_vk_signals_set(&device->fences, ITTG_HANDLE_KEY(fence), 0);
}

static void signal_by_display(struct ittg_vk_device *device, VkFence fence)
{
    /* Below this level the layer sees neither submits nor the end of a fence. */
    if (fence && device->detail >= ITTG_DETAIL_SUBMITS)
        ittg_vk_signals_set(&device->fences, ITTG_HANDLE_KEY(fence), ITTG_SUBMISSION_DISPLAY);
}

void ittg_vk_dependencies_acquire(struct ittg_vk_device *device, VkSwapchainKHR swapchain,
                                  VkSemaphore semaphore, VkFence fence)
{
    signal_by_display(device, fence);
    if (semaphore && __atomic_load_n(&device->has_several_windows, __ATOMIC_RELAXED))
        ittg_vk_semaphore_acquire(device, semaphore, ittg_vk_frames_series_of(device, swapchain));
}

void ittg_vk_dependencies_present(struct ittg_vk_device *device, VkQueue handle,
                                  const VkPresentInfoKHR *info)
{
    struct ittg_gpu_wait_call wait;

    ittg_gpu_polls_note_progress();
    ittg_gpu_wait_begin(&wait, 0, UINT64_MAX);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        ittg_gpu_wait_add(&wait, ittg_vk_semaphore_take(device, info->pWaitSemaphores[i]));
    const struct ittg_vk_queue *queue =
        info->waitSemaphoreCount ? NULL
                                 : ittg_handle_map_find(&device->queues, ITTG_HANDLE_KEY(handle));
    if (queue)
        ittg_gpu_wait_add(&wait, ittg_vk_queue_newest_work(queue));
    ittg_gpu_wait_end(&wait, wait.count);
    ittg_gpu_wait_write_call(&wait);

    const VkSwapchainPresentFenceInfoEXT *fences =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    for (uint32_t i = 0; fences && i < fences->swapchainCount; i++)
        signal_by_display(device, fences->pFences[i]);
}

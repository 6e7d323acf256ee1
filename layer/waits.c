#include "layer/waits.h"

#include "layer/queue.h"
#include "layer/semaphores.h"
#include "layer/signals.h"

struct hooked_wait {
    struct ittg_vk_device *device;
    struct ittg_vk_call *call;
    bool has_span;
    struct ittg_gpu_wait_call gpu;
};

__attribute__((always_inline)) static inline void begin(struct hooked_wait *wait,
                                                        struct ittg_vk_device *device,
                                                        struct ittg_vk_call *call, uint64_t object,
                                                        uint64_t timeout_ns)
{
    wait->device = device;
    wait->call = call;
    ittg_gpu_wait_begin(&wait->gpu, object, timeout_ns);
    wait->has_span =
        device->detail == ITTG_DETAIL_CALLS || (call->role != ITTG_ROLE_NONE && !wait->gpu.quiet);
    if (wait->has_span)
        ittg_vk_call_begin(call);
}

static inline VkResult end(const struct hooked_wait *wait, VkResult result)
{
    /* Where no submit is seen, the layer cannot say that a call waited for none. */
    if (wait->has_span && wait->call->role != ITTG_ROLE_NONE &&
        wait->device->detail >= ITTG_DETAIL_SUBMITS)
        ittg_gpu_wait_write_call(&wait->gpu);
    if (wait->has_span)
        ittg_vk_call_end(wait->call);
    ITTG_GPU_WAIT_WRITE_RUN(&wait->gpu, ittg_vk_call_name(wait->call));

    bool found_nothing = result == VK_NOT_READY || result == VK_EVENT_RESET ||
                         (wait->gpu.quiet && wait->gpu.record == ITTG_GPU_RECORD_NOTHING);
    if (!found_nothing || result < VK_SUCCESS)
        ittg_vk_queues_collect(wait->device, result);
    return result;
}

/* Of several objects that are signalled, the one that is sure to have been first. */
static void keep_earlier(struct hooked_wait *wait, ittg_submission submission)
{
    ittg_submission *kept = wait->gpu.awaited;
    if (!wait->gpu.count || !submission ||
        (ittg_submission_track(submission) == ittg_submission_track(*kept) && submission < *kept))
        *kept = submission;
    wait->gpu.count = 1;
}

static ittg_submission signaller_of(struct ittg_vk_device *device, VkFence fence)
{
    return ittg_vk_signals_find(&device->fences, ITTG_HANDLE_KEY(fence));
}

VkResult ittg_vk_wait_for_fences(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 uint32_t count, const VkFence *fences, VkBool32 all,
                                 uint64_t timeout_ns)
{
    struct hooked_wait wait;
    begin(&wait, device, call, count ? ITTG_HANDLE_KEY(fences[0]) : 0, timeout_ns);
    VkResult result = device->next.WaitForFences(device->handle, count, fences, all, timeout_ns);
    bool waited = ittg_gpu_wait_end(&wait.gpu, result == VK_SUCCESS);
    for (uint32_t i = 0; waited && i < count; i++) {
        if (all || count == 1)
            ittg_gpu_wait_add(&wait.gpu, signaller_of(device, fences[i]));
        else if (device->next.GetFenceStatus(device->handle, fences[i]) == VK_SUCCESS)
            keep_earlier(&wait, signaller_of(device, fences[i]));
    }
    return end(&wait, result);
}

VkResult ittg_vk_wait_poll_fence(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkFence fence)
{
    struct hooked_wait wait;
    begin(&wait, device, call, ITTG_HANDLE_KEY(fence), 0);
    VkResult result = device->next.GetFenceStatus(device->handle, fence);
    if (ittg_gpu_wait_end(&wait.gpu, result == VK_SUCCESS))
        ittg_gpu_wait_add(&wait.gpu, signaller_of(device, fence));
    return end(&wait, result);
}

VkResult ittg_vk_wait_for_semaphores(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                     PFN_vkWaitSemaphores next, const VkSemaphoreWaitInfo *info,
                                     uint64_t timeout_ns)
{
    uint32_t count = info->semaphoreCount;
    bool all = count == 1 || !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT);
    PFN_vkGetSemaphoreCounterValue read = next == device->next.WaitSemaphores
                                              ? device->next.GetSemaphoreCounterValue
                                              : device->next.GetSemaphoreCounterValueKHR;
    struct hooked_wait wait;
    begin(&wait, device, call,
          count ? ITTG_HANDLE_KEY(info->pSemaphores[0]) ^ info->pValues[0] << 40 : 0, timeout_ns);
    VkResult result = next(device->handle, info, timeout_ns);
    bool waited = ittg_gpu_wait_end(&wait.gpu, result == VK_SUCCESS);
    for (uint32_t i = 0; waited && i < count; i++) {
        VkSemaphore semaphore = info->pSemaphores[i];
        uint64_t wanted = info->pValues[i], value;
        if (all)
            ittg_gpu_wait_add(&wait.gpu, ittg_vk_semaphore_reached(device, semaphore, wanted));
        else if (read(device->handle, semaphore, &value) == VK_SUCCESS && value >= wanted)
            keep_earlier(&wait, ittg_vk_semaphore_reached(device, semaphore, wanted));
    }
    return end(&wait, result);
}

VkResult ittg_vk_wait_poll_semaphore(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                     PFN_vkGetSemaphoreCounterValue next, VkSemaphore semaphore,
                                     uint64_t *value)
{
    struct hooked_wait wait;
    begin(&wait, device, call, ITTG_HANDLE_KEY(semaphore), 0);
    VkResult result = next(device->handle, semaphore, value);
    if (result != VK_SUCCESS)
        ittg_gpu_wait_end(&wait.gpu, false);
    else if (ittg_gpu_wait_end_reading(&wait.gpu, *value))
        ittg_gpu_wait_add(&wait.gpu, ittg_vk_semaphore_reached(device, semaphore, *value));
    return end(&wait, result);
}

VkResult ittg_vk_wait_for_queries(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                  VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                                  void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    struct hooked_wait wait;
    begin(&wait, device, call, ITTG_HANDLE_KEY(pool) ^ (uint64_t)first << 40,
          flags & VK_QUERY_RESULT_WAIT_BIT ? UINT64_MAX : 0);
    VkResult result = device->next.GetQueryPoolResults(device->handle, pool, first, count, size,
                                                       data, stride, flags);
    if (ittg_gpu_wait_end(&wait.gpu, result == VK_SUCCESS))
        ittg_vk_signals_await_queries(device, pool, first, count, &wait.gpu);
    return end(&wait, result);
}

VkResult ittg_vk_wait_poll_event(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkEvent event)
{
    struct hooked_wait wait;
    begin(&wait, device, call, ITTG_HANDLE_KEY(event), 0);
    VkResult result = device->next.GetEventStatus(device->handle, event);
    if (ittg_gpu_wait_end(&wait.gpu, result == VK_EVENT_SET))
        ittg_gpu_wait_add(&wait.gpu, ittg_vk_signals_find(&device->events, ITTG_HANDLE_KEY(event)));
    return end(&wait, result);
}

VkResult ittg_vk_wait_until_idle(struct ittg_vk_device *device, struct ittg_vk_call *call,
                                 VkQueue handle)
{
    struct hooked_wait wait;
    begin(&wait, device, call, 0, UINT64_MAX);
    /* Other threads may submit to an internally synchronised queue meanwhile. */
    for (const struct ittg_vk_queue *queue =
             __atomic_load_n(&device->first_queue, __ATOMIC_ACQUIRE);
         queue; queue = queue->next) {
        if (!handle || queue->handle == handle)
            ittg_gpu_wait_add(&wait.gpu, ittg_vk_queue_newest_work(queue));
    }
    VkResult result =
        handle ? device->next.QueueWaitIdle(handle) : device->next.DeviceWaitIdle(device->handle);
    ittg_gpu_wait_end(&wait.gpu, result == VK_SUCCESS);
    return end(&wait, result);
}

/* A queue is a list of steps, carried out in order. */
#include "tests/support/vulkan/driver/driver.h"

#include <string.h>

enum action {
    WAIT,
    RUN,
    SIGNAL,
    SHOW,
};

struct step {
    enum action action;
    void *object;
    uint64_t value; /* A timeline's value, or an image's index. */
    int64_t submitted_ns;
};

struct queue {
    VK_LOADER_DATA loader_data;
    struct queue *next;
    uint32_t family, index;
    VkDeviceQueueCreateFlags flags;
    int users; /* Threads inside a submit or a present. Atomic. */
    GThread *thread;
    GArray *steps;
    guint done;
    int64_t now_ns; /* How far its schedule has come. */
    int64_t entered_ns;
    bool closing;
};

struct device {
    VK_LOADER_DATA loader_data;
    struct queue *queues;
    bool presents;
};

bool ittg_device_presents(VkDevice handle)
{
    return ((struct device *)handle)->presents;
}

static bool takes_time(void)
{
    return ittg_driver.draw_us || ittg_driver.dispatch_us;
}

/* False if the next step has to wait, or there is none. */
static bool take_step_locked(struct queue *queue)
{
    if (!queue->steps->len)
        return false;
    struct step step = g_array_index(queue->steps, struct step, queue->done);
    struct ittg_sync *sync = step.object;
    queue->now_ns = MAX(queue->now_ns, step.submitted_ns);

    switch (step.action) {
    case WAIT:
        if (sync->value < (sync->timeline ? step.value : 1))
            return false;
        queue->now_ns = MAX(queue->now_ns, sync->signalled_ns);
        if (!sync->timeline)
            sync->value = 0;
        break;
    case RUN:
        ittg_commands_run_locked(step.object, &queue->now_ns);
        break;
    case SIGNAL:
        ittg_sync_signal_locked(sync, step.value, queue->now_ns);
        break;
    case SHOW:
        ittg_swapchain_show_locked(step.object, (uint32_t)step.value, queue->now_ns);
        break;
    }
    if (++queue->done == queue->steps->len) {
        g_array_set_size(queue->steps, 0);
        queue->done = 0;
        ittg_driver_wake_all();
    }
    return true;
}

static void *serve(void *argument)
{
    struct queue *queue = argument;
    ITTG_DRIVER_LOCK_SCOPE();
    while (!queue->closing) {
        if (!take_step_locked(queue))
            ittg_driver_wait_locked(ITTG_NEVER);
    }
    return NULL;
}

/* Takes the lock. */
static struct queue *enter(VkQueue handle)
{
    struct queue *queue = (struct queue *)handle;
    bool is_exclusive = !(queue->flags & ITTG_QUEUE_INTERNALLY_SYNCHRONIZED);
    if (is_exclusive)
        ittg_driver_use_exclusively(&queue->users);
    if (g_atomic_int_add(&queue->users, 1) && is_exclusive)
        ittg_driver_offence("two threads that use one queue at once");
    g_mutex_lock(&ittg_driver_lock);
    queue->entered_ns = ittg_driver_now_ns();
    return queue;
}

static void add(struct queue *queue, enum action action, void *object, uint64_t value)
{
    struct step step = {action, object, value, queue->entered_ns};
    g_array_append_val(queue->steps, step);
}

/* A queue gets its thread only when it needs one, so that benchmarks wake none. */
static VkResult leave(struct queue *queue, VkFence fence)
{
    if (fence)
        add(queue, SIGNAL, fence, 1);
    while (!takes_time() && take_step_locked(queue))
        continue;
    if (queue->steps->len && !queue->thread)
        queue->thread = g_thread_new("test driver", serve, queue);
    ittg_driver_wake_all();
    g_mutex_unlock(&ittg_driver_lock);
    g_atomic_int_add(&queue->users, -1);
    return VK_SUCCESS;
}

static void add_run(struct queue *queue, VkCommandBuffer buffer, bool protected)
{
    ittg_commands_submit(buffer, protected);
    add(queue, RUN, buffer, 0);
}

static void add_batch(struct queue *queue, const VkSubmitInfo *batch)
{
    const VkTimelineSemaphoreSubmitInfo *values =
        ittg_driver_find(batch, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    const VkProtectedSubmitInfo *protection =
        ittg_driver_find(batch, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    const VkDeviceGroupSubmitInfo *group =
        ittg_driver_find(batch, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
    if (group && group->commandBufferCount != batch->commandBufferCount)
        ittg_driver_offence("a batch with more or fewer device masks than command buffers");

    for (uint32_t i = 0; i < batch->waitSemaphoreCount; i++)
        add(queue, WAIT, batch->pWaitSemaphores[i],
            values && i < values->waitSemaphoreValueCount ? values->pWaitSemaphoreValues[i] : 0);
    for (uint32_t i = 0; i < batch->commandBufferCount; i++)
        add_run(queue, batch->pCommandBuffers[i], protection && protection->protectedSubmit);
    for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
        add(queue, SIGNAL, batch->pSignalSemaphores[i],
            values && i < values->signalSemaphoreValueCount ? values->pSignalSemaphoreValues[i]
                                                            : 0);
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    ittg_driver_call_back("vkQueueSubmit");
    struct queue *queue = enter(handle);
    for (uint32_t i = 0; i < count; i++)
        add_batch(queue, &batches[i]);
    return leave(queue, fence);
}

static void add_semaphores(struct queue *queue, enum action action, uint32_t count,
                           const VkSemaphoreSubmitInfo *infos)
{
    for (uint32_t i = 0; i < count; i++)
        add(queue, action, infos[i].semaphore, infos[i].value);
}

static VkResult submit_2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches,
                         VkFence fence)
{
    struct queue *queue = enter(handle);
    for (uint32_t b = 0; b < count; b++) {
        const VkSubmitInfo2 *batch = &batches[b];
        add_semaphores(queue, WAIT, batch->waitSemaphoreInfoCount, batch->pWaitSemaphoreInfos);
        for (uint32_t i = 0; i < batch->commandBufferInfoCount; i++)
            add_run(queue, batch->pCommandBufferInfos[i].commandBuffer,
                    batch->flags & VK_SUBMIT_PROTECTED_BIT);
        add_semaphores(queue, SIGNAL, batch->signalSemaphoreInfoCount,
                       batch->pSignalSemaphoreInfos);
    }
    return leave(queue, fence);
}

static VkResult present(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct queue *queue = enter(handle);
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++)
        add(queue, WAIT, info->pWaitSemaphores[i], 0);
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        ittg_swapchain_hold_locked(info->pSwapchains[i]);
        add(queue, SHOW, info->pSwapchains[i], info->pImageIndices[i]);
        if (info->pResults)
            info->pResults[i] = VK_SUCCESS;
    }
    leave(queue, VK_NULL_HANDLE);
    for (uint32_t i = 0; ittg_driver.blocking_present && i < info->swapchainCount; i++)
        ittg_swapchain_throttle(info->pSwapchains[i]);
    return VK_SUCCESS;
}

/* It counts as a use of the queue throughout, which gives a trespasser time to be caught. */
static VkResult wait_for_queue(VkQueue handle)
{
    struct queue *queue = enter(handle);
    while (queue->steps->len)
        ittg_driver_wait_locked(ITTG_NEVER);
    return leave(queue, VK_NULL_HANDLE);
}

static VkResult wait_for_device(VkDevice handle)
{
    for (struct queue *queue = ((struct device *)handle)->queues; queue; queue = queue->next)
        wait_for_queue((VkQueue)queue);
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    struct device *device = ittg_dispatchable_new(sizeof(*device));
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *wanted = &info->pQueueCreateInfos[i];
        for (uint32_t index = 0; index < wanted->queueCount; index++) {
            struct queue *queue = ittg_dispatchable_new(sizeof(*queue));
            queue->family = wanted->queueFamilyIndex;
            queue->index = index;
            queue->flags = wanted->flags;
            queue->steps = g_array_new(FALSE, FALSE, sizeof(struct step));
            queue->next = device->queues;
            device->queues = queue;
        }
    }
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        device->presents |= strcmp(info->ppEnabledExtensionNames[i], "VK_KHR_swapchain") == 0;
    *handle = (VkDevice)device;
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    ittg_driver_call_back("vkDestroyDevice");
    for (struct queue *queue = ((struct device *)handle)->queues, *next; queue; queue = next) {
        g_mutex_lock(&ittg_driver_lock);
        queue->closing = true;
        ittg_driver_wake_all();
        g_mutex_unlock(&ittg_driver_lock);
        if (queue->thread)
            g_thread_join(queue->thread);
        g_array_unref(queue->steps);
        next = queue->next;
        g_free(queue);
    }
    g_free(handle);
}

static void get_queue_2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *found)
{
    struct queue *queue = ((struct device *)handle)->queues;
    while (queue && (queue->family != info->queueFamilyIndex || queue->index != info->queueIndex ||
                     queue->flags != info->flags))
        queue = queue->next;
    if (!queue)
        ittg_driver_offence("a request for a queue that was not made with those flags");
    *found = (VkQueue)queue;
}

static void get_queue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *found)
{
    get_queue_2(handle, &(VkDeviceQueueInfo2){.queueFamilyIndex = family, .queueIndex = index},
                found);
}

const struct ittg_hook ittg_queue_functions[] = {
    ITTG_HOOK(vkCreateDevice, create_device),
    ITTG_HOOK(vkDestroyDevice, destroy_device),
    ITTG_HOOK(vkGetDeviceQueue, get_queue),
    ITTG_HOOK(vkGetDeviceQueue2, get_queue_2),
    ITTG_HOOK(vkQueueSubmit, submit),
    ITTG_HOOK(vkQueueSubmit2, submit_2),
    ITTG_HOOK(vkQueuePresentKHR, present),
    ITTG_HOOK(vkQueueWaitIdle, wait_for_queue),
    ITTG_HOOK(vkDeviceWaitIdle, wait_for_device),
    {0},
};

/* Queue families, submits that fail, and who waits. */
#include "tests/support/vulkan/quirks/quirks.h"

#include <dlfcn.h>
#include <stdatomic.h>

#define MAX_FAMILIES 16
#define FATEFUL_SUBMIT 5

uint32_t ittg_transfer_family = UINT32_MAX;

/* The queue that a quirk adds. The loader keeps its table in a dispatchable object's first word. */
static struct {
    void *loader_data;
    VkQueue real;
} added_queue;

static VkDevice newest_device;
static atomic_bool lost;

static void get_families(VkPhysicalDevice device, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    VkQueueFamilyProperties all[MAX_FAMILIES + 1];
    uint32_t total;
    ITTG_NEXT(vkGetPhysicalDeviceQueueFamilyProperties)(device, &total, NULL);
    total = MIN(total, MAX_FAMILIES);
    ITTG_NEXT(vkGetPhysicalDeviceQueueFamilyProperties)(device, &total, all);
    if (ittg_quirks & ITTG_TRANSFER_FAMILY) {
        for (uint32_t i = 0; i < total; i++) { /* So that programs pass over the driver's own. */
            if (!(all[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
                all[i].queueFlags &= ~VK_QUEUE_TRANSFER_BIT;
        }
        ittg_transfer_family = total++;
        all[ittg_transfer_family] = all[0];
        all[ittg_transfer_family].queueFlags = VK_QUEUE_TRANSFER_BIT;
        all[ittg_transfer_family].queueCount = 1;
    }

    *count = families ? MIN(*count, total) : total;
    for (uint32_t i = 0; families && i < *count; i++) {
        families[i] = all[i];
        if (ittg_quirks & ITTG_SECOND_QUEUE)
            families[i].queueCount = MAX(all[i].queueCount, 2);
        if (ittg_quirks & ITTG_WRAPPING_CLOCK)
            families[i].timestampValidBits = ITTG_WRAPPING_BITS;
        if (ittg_quirks & ITTG_NO_TIMESTAMPS)
            families[i].timestampValidBits = 0;
    }
}

static void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    newest_device = device;
    if (family != ittg_transfer_family && !(index && (ittg_quirks & ITTG_SECOND_QUEUE))) {
        ITTG_NEXT(vkGetDeviceQueue)(device, family, index, queue);
        return;
    }
    ITTG_NEXT(vkGetDeviceQueue)(device, 0, 0, &added_queue.real);
    added_queue.loader_data = *(void **)added_queue.real;
    *queue = (VkQueue)&added_queue;
}

static void get_queue_2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    if (info->flags)
        ITTG_NEXT(vkGetDeviceQueue2)(device, info, queue);
    else
        get_queue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

static VkQueue real_queue(VkQueue queue)
{
    return queue == (VkQueue)&added_queue ? added_queue.real : queue;
}

static VkResult fate_of_submit(bool has_work)
{
    static unsigned submits;
    bool fateful = has_work && ++submits == FATEFUL_SUBMIT;
    if (fateful && (ittg_quirks & ITTG_DEVICE_LOSS)) {
        /* Work on a lost device counts as finished, so everything may be destroyed. */
        ITTG_NEXT(vkDeviceWaitIdle)(newest_device);
        lost = true;
    }
    if (lost)
        return VK_ERROR_DEVICE_LOST;
    if ((fateful && (ittg_quirks & ITTG_FAILING_SUBMIT)) ||
        (!has_work && (ittg_quirks & ITTG_FAILING_FENCES)))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return VK_SUCCESS;
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
    {
        ITTG_LOCK_SCOPE();
        bool has_work = false;
        for (uint32_t i = 0; i < count; i++)
            has_work |= batches[i].commandBufferCount > 0;
        VkResult fate = fate_of_submit(has_work);
        if (fate != VK_SUCCESS)
            return fate;

        for (uint32_t i = 0; i < count; i++)
            ittg_commands_execute(batches[i].pCommandBuffers, batches[i].commandBufferCount);
        ittg_clock_queue_signal(fence);
    }
    if (ittg_quirks & ITTG_NO_EXECUTION)
        count = 0;
    return ITTG_NEXT(vkQueueSubmit)(real_queue(queue), count, batches, fence);
}

static VkResult submit_2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t buffer_count = batches[i].commandBufferInfoCount;
        g_autofree VkCommandBuffer *buffers = g_new(VkCommandBuffer, buffer_count);
        for (uint32_t j = 0; j < buffer_count; j++)
            buffers[j] = batches[i].pCommandBufferInfos[j].commandBuffer;
        ittg_commands_execute(buffers, buffer_count);
    }
    ittg_clock_queue_signal(fence);
    return ITTG_NEXT(vkQueueSubmit2)(real_queue(queue), count, batches, fence);
}

static VkResult get_fence_status(VkDevice device, VkFence fence)
{
    VkResult result = lost ? VK_ERROR_DEVICE_LOST : ITTG_NEXT(vkGetFenceStatus)(device, fence);
    if (result == VK_SUCCESS)
        ittg_clock_saw_signal(fence);
    return result;
}

static VkResult get_event_status(VkDevice device, VkEvent event)
{
    if (ittg_quirks & ITTG_LATE_EVENTS)
        return VK_EVENT_RESET;
    VkResult result = lost ? VK_ERROR_DEVICE_LOST : ITTG_NEXT(vkGetEventStatus)(device, event);
    if (result == VK_EVENT_SET)
        ittg_clock_saw_signal(event);
    return result;
}

/* Only our test programs can say which calls are theirs. */
static void check_blocking_call(const char *function)
{
    bool (*made_call)(const char *) = dlsym(RTLD_DEFAULT, "ittg_rig_made_call");
    if (made_call && !made_call(function))
        ittg_quirks_report("%s, which the program did not call", function);
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout_ns)
{
    if (timeout_ns)
        check_blocking_call("vkWaitForFences");
    if (lost)
        return VK_ERROR_DEVICE_LOST;
    VkResult result = ITTG_NEXT(vkWaitForFences)(device, count, fences, all, timeout_ns);
    for (uint32_t i = 0; result == VK_SUCCESS && all && i < count; i++)
        ittg_clock_saw_signal(fences[i]);
    return result;
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                    uint64_t timeout_ns)
{
    if (timeout_ns)
        check_blocking_call("vkWaitSemaphores");
    return ITTG_NEXT(vkWaitSemaphores)(device, info, timeout_ns);
}

static VkResult wait_for_semaphores_khr(VkDevice device, const VkSemaphoreWaitInfo *info,
                                        uint64_t timeout_ns)
{
    if (timeout_ns)
        check_blocking_call("vkWaitSemaphoresKHR");
    return ITTG_NEXT(vkWaitSemaphoresKHR)(device, info, timeout_ns);
}

static VkResult wait_for_queue(VkQueue queue)
{
    check_blocking_call("vkQueueWaitIdle");
    return lost ? VK_ERROR_DEVICE_LOST : ITTG_NEXT(vkQueueWaitIdle)(real_queue(queue));
}

static VkResult wait_for_device(VkDevice device)
{
    check_blocking_call("vkDeviceWaitIdle");
    return lost ? VK_ERROR_DEVICE_LOST : ITTG_NEXT(vkDeviceWaitIdle)(device);
}

/* Lavapipe waits for the whole device here, whatever the flags say. */
static VkResult get_query_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride,
                                  VkQueryResultFlags flags)
{
    check_blocking_call("vkGetQueryPoolResults");
    return ITTG_NEXT(vkGetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
}

const struct ittg_hook ittg_queue_hooks[] = {
    ITTG_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
    ITTG_HOOK(vkGetDeviceQueue, get_queue),
    ITTG_HOOK(vkGetDeviceQueue2, get_queue_2),
    ITTG_HOOK(vkQueueSubmit, submit),
    ITTG_HOOK(vkQueueSubmit2, submit_2),
    ITTG_HOOK(vkQueueSubmit2KHR, submit_2),
    ITTG_HOOK(vkGetFenceStatus, get_fence_status),
    ITTG_HOOK(vkGetEventStatus, get_event_status),
    ITTG_HOOK(vkWaitForFences, wait_for_fences),
    ITTG_HOOK(vkWaitSemaphores, wait_for_semaphores),
    ITTG_HOOK(vkWaitSemaphoresKHR, wait_for_semaphores_khr),
    ITTG_HOOK(vkQueueWaitIdle, wait_for_queue),
    ITTG_HOOK(vkDeviceWaitIdle, wait_for_device),
    ITTG_HOOK(vkGetQueryPoolResults, get_query_results),
    {0},
};

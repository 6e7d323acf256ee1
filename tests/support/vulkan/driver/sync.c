#include "tests/support/vulkan/driver/driver.h"

GMutex ittg_driver_lock;
static GCond changed;

void ittg_driver_wake_all(void)
{
    g_cond_broadcast(&changed);
}

int64_t ittg_driver_deadline(uint64_t timeout_ns)
{
    return timeout_ns > ITTG_NEVER / 2 ? ITTG_NEVER : ittg_driver_now_ns() + (int64_t)timeout_ns;
}

bool ittg_driver_wait_locked(int64_t deadline_ns)
{
    if (deadline_ns == ITTG_NEVER)
        g_cond_wait(&changed, &ittg_driver_lock);
    else if (ittg_driver_now_ns() < deadline_ns)
        g_cond_wait_until(&changed, &ittg_driver_lock, deadline_ns / 1000 + 1);
    else
        return false;
    return true;
}

void ittg_driver_sleep_locked(int64_t until_ns)
{
    while (ittg_driver_wait_locked(until_ns))
        continue;
}

void ittg_sync_signal_locked(struct ittg_sync *sync, uint64_t value, int64_t at_ns)
{
    if (!sync)
        return;
    sync->value = sync->timeline ? value : 1;
    sync->signalled_ns = at_ns;
    ittg_driver_wake_all();
}

static void *new_sync(uint64_t value, bool timeline)
{
    struct ittg_sync sync = {.value = value, .timeline = timeline};
    return g_memdup2(&sync, sizeof(sync));
}

static uint64_t value_of(const void *sync)
{
    ITTG_DRIVER_LOCK_SCOPE();
    return ((const struct ittg_sync *)sync)->value;
}

static VkResult signal_now(void *sync, uint64_t value)
{
    ITTG_DRIVER_LOCK_SCOPE();
    ittg_sync_signal_locked(sync, value, ittg_driver_now_ns());
    return VK_SUCCESS;
}

static VkResult reset(void *sync)
{
    ITTG_DRIVER_LOCK_SCOPE();
    ((struct ittg_sync *)sync)->value = 0;
    return VK_SUCCESS;
}

/* `values` is NULL for fences. */
static VkResult wait_for(uint32_t count, const struct ittg_sync *const *syncs,
                         const uint64_t *values, bool all, uint64_t timeout_ns)
{
    int64_t deadline_ns = ittg_driver_deadline(timeout_ns);
    ITTG_DRIVER_LOCK_SCOPE();
    do {
        uint32_t reached = 0;
        for (uint32_t i = 0; i < count; i++)
            reached += syncs[i]->value >= (values ? values[i] : 1);
        if (reached >= (all ? count : 1))
            return VK_SUCCESS;
    } while (ittg_driver_wait_locked(deadline_ns));
    return VK_TIMEOUT;
}

static VkResult create_fence(VkDevice device, const VkFenceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkFence *fence)
{
    *fence = new_sync(info->flags & VK_FENCE_CREATE_SIGNALED_BIT, false);
    return VK_SUCCESS;
}

static VkResult get_fence_status(VkDevice device, VkFence fence)
{
    return value_of(fence) ? VK_SUCCESS : VK_NOT_READY;
}

static VkResult reset_fences(VkDevice device, uint32_t count, const VkFence *fences)
{
    for (uint32_t i = 0; i < count; i++)
        reset(fences[i]);
    return VK_SUCCESS;
}

static VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences,
                                VkBool32 all, uint64_t timeout_ns)
{
    return wait_for(count, (const void *)fences, NULL, all, timeout_ns);
}

static VkResult create_event(VkDevice device, const VkEventCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkEvent *event)
{
    *event = new_sync(0, false);
    return VK_SUCCESS;
}

static VkResult get_event_status(VkDevice device, VkEvent event)
{
    ittg_driver_call_back("vkGetEventStatus");
    return value_of(event) ? VK_EVENT_SET : VK_EVENT_RESET;
}

static VkResult set_event(VkDevice device, VkEvent event)
{
    return signal_now(event, 1);
}

static VkResult reset_event(VkDevice device, VkEvent event)
{
    ittg_driver_call_back("vkResetEvent");
    return reset(event);
}

static VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkSemaphore *semaphore)
{
    const VkSemaphoreTypeCreateInfo *type =
        ittg_driver_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    bool timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    *semaphore = new_sync(timeline ? type->initialValue : 0, timeline);
    return VK_SUCCESS;
}

static VkResult get_semaphore_value(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    *value = value_of(semaphore);
    return VK_SUCCESS;
}

static VkResult signal_semaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    return signal_now(info->semaphore, info->value);
}

static VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info,
                                    uint64_t timeout_ns)
{
    return wait_for(info->semaphoreCount, (const void *)info->pSemaphores, info->pValues,
                    !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT), timeout_ns);
}

const struct ittg_hook ittg_sync_functions[] = {
    ITTG_HOOK(vkCreateFence, create_fence),
    ITTG_HOOK(vkGetFenceStatus, get_fence_status),
    ITTG_HOOK(vkResetFences, reset_fences),
    ITTG_HOOK(vkWaitForFences, wait_for_fences),
    ITTG_HOOK(vkCreateEvent, create_event),
    ITTG_HOOK(vkGetEventStatus, get_event_status),
    ITTG_HOOK(vkSetEvent, set_event),
    ITTG_HOOK(vkResetEvent, reset_event),
    ITTG_HOOK(vkCreateSemaphore, create_semaphore),
    ITTG_HOOK(vkGetSemaphoreCounterValue, get_semaphore_value),
    ITTG_HOOK(vkSignalSemaphore, signal_semaphore),
    ITTG_HOOK(vkWaitSemaphores, wait_for_semaphores),
    {0},
};

#include "tests/support/vulkan/scenarios/waiting.h"

#include <stdio.h>
#include <string.h>

#define MAX_OBJECTS 16

static int submit_count;
static VkFence fences[MAX_OBJECTS];
static VkSemaphore semaphores[MAX_OBJECTS];
static VkQueryPool pools[MAX_OBJECTS];
static uint32_t object_count;

static void submit(VkQueue queue, const struct ittg_order *order)
{
    static const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo batch = ittg_rig_batch(order->commands != NULL, &order->commands);
    batch.waitSemaphoreCount = order->wait != NULL;
    batch.pWaitSemaphores = &order->wait;
    batch.pWaitDstStageMask = &stages;
    batch.signalSemaphoreCount = order->signal != NULL;
    batch.pSignalSemaphores = &order->signal;
    VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            NULL,
                                            batch.waitSemaphoreCount,
                                            &order->wait_value,
                                            batch.signalSemaphoreCount,
                                            &order->signal_value};
    batch.pNext = order->wait_value || order->signal_value ? &values : NULL;
    ITTG_MUST(vkQueueSubmit, queue, 1, &batch, order->fence);
}

static void submit2(VkQueue queue, const struct ittg_order *order)
{
    VkSemaphoreSubmitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, order->wait, order->wait_value,
        VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,    0};
    VkSemaphoreSubmitInfo signal = wait;
    signal.semaphore = order->signal;
    signal.value = order->signal_value;
    VkCommandBufferSubmitInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                          .commandBuffer = order->commands};
    VkSubmitInfo2 batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2,  .waitSemaphoreInfoCount = order->wait != NULL,
        .pWaitSemaphoreInfos = &wait,     .commandBufferInfoCount = order->commands != NULL,
        .pCommandBufferInfos = &commands, .signalSemaphoreInfoCount = order->signal != NULL,
        .pSignalSemaphoreInfos = &signal};
    ITTG_MUST(vkQueueSubmit2, queue, 1, &batch, order->fence);
}

int ittg_waiting_submit(struct ittg_stage stage, struct ittg_order order)
{
    char **last = stage.arguments;
    while (last[0] && last[1])
        last++;
    VkQueue queue;
    vkGetDeviceQueue(stage.rig->device, stage.rig->family, order.queue, &queue);
    if (*last && strcmp(*last, "vkQueueSubmit2") == 0)
        submit2(queue, &order);
    else
        submit(queue, &order);
    return submit_count++;
}

static uint32_t next_object(void)
{
    ittg_rig_require(object_count < MAX_OBJECTS, "fewer objects");
    return object_count++;
}

VkFence ittg_waiting_fence(struct ittg_stage stage, VkFenceCreateFlags flags)
{
    VkFence *fence = &fences[next_object()];
    VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = flags};
    ITTG_MUST(vkCreateFence, stage.rig->device, &info, NULL, fence);
    return *fence;
}

VkSemaphore ittg_waiting_semaphore(struct ittg_stage stage, VkSemaphoreType type)
{
    VkSemaphore *semaphore = &semaphores[next_object()];
    VkSemaphoreTypeCreateInfo typed = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &typed};
    ITTG_MUST(vkCreateSemaphore, stage.rig->device, &info, NULL, semaphore);
    return *semaphore;
}

VkQueryPool ittg_waiting_timestamps(struct ittg_stage stage, uint32_t count)
{
    VkQueryPool *pool = &pools[next_object()];
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = count};
    ITTG_MUST(vkCreateQueryPool, stage.rig->device, &info, NULL, pool);
    return *pool;
}

void ittg_waiting_finish(struct ittg_stage stage)
{
    ITTG_MUST(vkDeviceWaitIdle, stage.rig->device);
    for (uint32_t i = 0; i < object_count; i++) {
        vkDestroyFence(stage.rig->device, fences[i], NULL);
        vkDestroySemaphore(stage.rig->device, semaphores[i], NULL);
        vkDestroyQueryPool(stage.rig->device, pools[i], NULL);
    }
}

VkCommandBuffer ittg_waiting_work(struct ittg_stage stage)
{
    return ittg_rig_end(ittg_rig_begin(stage.rig, NULL, 0));
}

void ittg_waiting_tell(const char *call, const char *form, int awaited)
{
    if (awaited == ITTG_NO_SUBMIT)
        printf("waited %s %s nothing\n", call, form);
    else
        printf("waited %s %s %d\n", call, form, awaited);
}

/* Queues and devices that only the test driver has. It needs no pipeline for a dispatch. */
#include "tests/support/vulkan/newer.h"
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <pthread.h>
#include <string.h>

#define ROUNDS 200

static VkCommandBuffer record_dispatch(const struct ittg_rig *rig, const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, label, 0);
    ittg_rig_push_label(rig, commands, label);
    vkCmdDispatch(commands, 1, 1, 1);
    ittg_rig_pop_label(rig, commands);
    return ittg_rig_end(commands);
}

/* A batch for each buffer, which is protected if it is `secret`. */
static void run_mixed(struct ittg_stage stage, uint32_t count, const VkCommandBuffer *buffers,
                      VkCommandBuffer secret)
{
    static const VkProtectedSubmitInfo protection = {VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO, NULL,
                                                     VK_TRUE};
    VkSubmitInfo batches[3];
    VkSubmitInfo2 batches2[3];
    VkCommandBufferSubmitInfo infos[3];
    for (uint32_t i = 0; i < count; i++) {
        batches[i] = ittg_rig_batch(1, &buffers[i]);
        batches[i].pNext = buffers[i] == secret ? &protection : NULL;
        infos[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                               .commandBuffer = buffers[i]};
        batches2[i] =
            (VkSubmitInfo2){VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                            .flags = buffers[i] == secret ? VK_SUBMIT_PROTECTED_BIT : 0,
                            .commandBufferInfoCount = 1, .pCommandBufferInfos = &infos[i]};
    }
    if (stage.arguments[0] && strcmp(stage.arguments[0], "vkQueueSubmit2") == 0)
        ITTG_MUST(vkQueueSubmit2, stage.rig->queue, count, batches2, stage.rig->fence);
    else
        ITTG_MUST(vkQueueSubmit, stage.rig->queue, count, batches, stage.rig->fence);
    ittg_rig_wait(stage.rig);
}

/* One frame of three calls: protected work between plain batches, then each kind alone. */
static void protected_work(struct ittg_stage stage)
{
    struct ittg_rig guarded = *stage.rig;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_PROTECTED_BIT, guarded.family};
    ITTG_MUST(vkCreateCommandPool, guarded.device, &pool, NULL, &guarded.pool);
    VkCommandBuffer buffers[] = {record_dispatch(stage.rig, "plain"),
                                 record_dispatch(&guarded, "secret"),
                                 record_dispatch(stage.rig, "plain")};
    ittg_stage_mark_frame(true);
    run_mixed(stage, 3, buffers, buffers[1]);
    run_mixed(stage, 1, &buffers[1], buffers[1]);
    run_mixed(stage, 1, &buffers[0], buffers[1]);
    ittg_stage_mark_frame(false);
    vkDestroyCommandPool(guarded.device, guarded.pool, NULL);
}

static void *submit_and_idle(void *argument)
{
    struct ittg_rig *rig = argument;
    rig->pool = ittg_rig_create_pool(rig, rig->family);
    for (int i = 0; i < ROUNDS; i++) {
        ittg_rig_submit(rig, record_dispatch(rig, "step"));
        ITTG_MUST(vkQueueWaitIdle, rig->queue);
    }
    vkDestroyCommandPool(rig->device, rig->pool, NULL);
    return NULL;
}

/* Two threads with no lock between them, on the rig's two queues or else on its one. */
static void two_threads(struct ittg_stage stage)
{
    struct ittg_rig rigs[] = {*stage.rig, *stage.rig};
    if (stage.rig->options.second_queue)
        vkGetDeviceQueue(stage.rig->device, stage.rig->family, 1, &rigs[1].queue);
    pthread_t other;
    ittg_rig_require(!pthread_create(&other, NULL, submit_and_idle, &rigs[1]), "a thread");
    submit_and_idle(&rigs[0]);
    pthread_join(other, NULL);
}

/* The first queue waits for a value that the second is only afterwards told to signal. */
static void queue_waits_for_queue(struct ittg_stage stage)
{
    struct ittg_rig rigs[] = {*stage.rig, *stage.rig};
    vkGetDeviceQueue(stage.rig->device, stage.rig->family, 1, &rigs[1].queue);
    struct ittg_timeline_use uses[] = {{.wait = 1}, {.signal = 1}};
    for (size_t i = 0; i < ITTG_COUNT(rigs); i++) {
        VkCommandBuffer commands = record_dispatch(stage.rig, i ? "producer" : "consumer");
        VkSubmitInfo batch = ittg_rig_batch(1, &commands);
        ittg_rig_use_timeline(stage.rig, &batch, &uses[i]);
        ITTG_MUST(vkQueueSubmit, rigs[i].queue, 1, &batch, VK_NULL_HANDLE);
    }
    ITTG_MUST(vkDeviceWaitIdle, stage.rig->device);
}

/* One buffer for each GPU. */
static void split_over_gpus(struct ittg_stage stage)
{
    VkCommandBuffer buffers[] = {ittg_rig_record_fill(stage.rig, NULL, "left"),
                                 ittg_rig_record_fill(stage.rig, NULL, "right")};
    VkSubmitInfo batch = ittg_rig_batch(ITTG_COUNT(buffers), buffers);
    batch.pNext = &(VkDeviceGroupSubmitInfo){VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                             .commandBufferCount = ITTG_COUNT(buffers),
                                             .pCommandBufferDeviceMasks = (uint32_t[]){1, 2}};
    ittg_rig_run_batch(stage.rig, batch);
}

const struct ittg_scenario ittg_queue_scenarios[] = {
    {"protected", protected_work, .options.queue_flags = VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT},
    {"two-threads-two-queues", two_threads, .options.second_queue = true},
    {"two-threads-one-queue", two_threads,
     .options = {.queue_flags = ITTG_QUEUE_INTERNALLY_SYNCHRONIZED,
                 .extension = ITTG_INTERNALLY_SYNCHRONIZED_QUEUES}},
    {"two-threads-at-fault", two_threads, .scene = false},
    {"queue-waits-for-queue", queue_waits_for_queue, .options.second_queue = true},
    {"split-over-gpus", split_over_gpus, .options.all_gpus = true},
    {0},
};

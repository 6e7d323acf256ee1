#include "tests/support/vulkan/scenarios/scenarios.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

/* Batches of the given sizes. Each buffer is new, and it and its label have the given name. */
struct shape {
    const char *name;
    uint32_t batch_count;
    uint32_t sizes[4];
};

#define MAX_BUFFERS 8

static const struct shape shapes[] = {
    {"single", 1, {1}},      {"no batch", 0, {0}},        {"several", 3, {2, 1, 3}},
    {"empty batch", 1, {0}}, {"padded", 4, {0, 1, 1, 0}},
};

static void submit_shape(const struct ittg_rig *rig, const struct shape *shape, VkFence fence)
{
    VkCommandBuffer buffers[MAX_BUFFERS];
    VkSubmitInfo batches[ITTG_COUNT(shape->sizes)];
    VkCommandBuffer *next = buffers;
    for (uint32_t i = 0; i < shape->batch_count; i++) {
        batches[i] = ittg_rig_batch(shape->sizes[i], shape->sizes[i] ? next : NULL);
        for (uint32_t j = 0; j < shape->sizes[i]; j++)
            *next++ = ittg_rig_record_fill(rig, shape->name, shape->name);
    }
    ITTG_MUST(vkQueueSubmit, rig->queue, shape->batch_count, shape->batch_count ? batches : NULL,
              fence);
}

static void submit2_shape(const struct ittg_rig *rig, const struct shape *shape, VkFence fence,
                          bool khr)
{
    VkCommandBufferSubmitInfo buffers[MAX_BUFFERS];
    VkSubmitInfo2 batches[ITTG_COUNT(shape->sizes)];
    VkCommandBufferSubmitInfo *next = buffers;
    for (uint32_t i = 0; i < shape->batch_count; i++) {
        batches[i] = (VkSubmitInfo2){
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
            .commandBufferInfoCount = shape->sizes[i],
            .pCommandBufferInfos = shape->sizes[i] ? next : NULL,
        };
        for (uint32_t j = 0; j < shape->sizes[i]; j++) {
            *next++ = (VkCommandBufferSubmitInfo){
                .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                .commandBuffer = ittg_rig_record_fill(rig, shape->name, shape->name),
            };
        }
    }
    ITTG_LOAD(rig, vkQueueSubmit2KHR);
    const VkSubmitInfo2 *first = shape->batch_count ? batches : NULL;
    if (khr)
        ITTG_MUST(vkQueueSubmit2KHR, rig->queue, shape->batch_count, first, fence);
    else
        ITTG_MUST(vkQueueSubmit2, rig->queue, shape->batch_count, first, fence);
}

/* Every shape without a fence and then with one, through the function that the argument names. */
static void submit_shapes(struct ittg_stage stage)
{
    const char *function = stage.arguments[0] ? stage.arguments[0] : "";
    bool khr = strcmp(function, "vkQueueSubmit2KHR") == 0;
    for (size_t i = 0; i < 2 * ITTG_COUNT(shapes); i++) {
        const struct shape *shape = &shapes[i % ITTG_COUNT(shapes)];
        VkFence fence = i < ITTG_COUNT(shapes) ? VK_NULL_HANDLE : stage.rig->fence;
        if (khr || strcmp(function, "vkQueueSubmit2") == 0)
            submit2_shape(stage.rig, shape, fence, khr);
        else
            submit_shape(stage.rig, shape, fence);
        if (fence)
            ittg_rig_wait(stage.rig);
    }
}

/* The masks must stay as many as the buffers. */
static const uint32_t device_masks[] = {1, 1};
static const VkDeviceGroupSubmitInfo group = {
    .sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
    .commandBufferCount = ITTG_COUNT(device_masks),
    .pCommandBufferDeviceMasks = device_masks,
};

static void run_chains(const struct ittg_rig *rig, const void *first_chain, const void *last_chain)
{
    VkCommandBuffer buffers[] = {ittg_rig_record_fill(rig, "first", "fill"),
                                 ittg_rig_record_fill(rig, "second", "fill")};
    VkSubmitInfo batch = ittg_rig_batch(ITTG_COUNT(buffers), buffers);
    batch.pNext = first_chain;
    ittg_rig_run_batch(rig, batch);
    batch.pNext = last_chain;
    ittg_rig_run_batch(rig, batch);
}

static void device_group(struct ittg_stage stage)
{
    static const VkProtectedSubmitInfo unprotected = {
        .sType = VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO,
        .pNext = &group,
    };
    run_chains(stage.rig, &group, &unprotected);
}

/* Drivers must skip a structure that they do not know, but a layer cannot copy it. */
static void device_group_behind_unknown(struct ittg_stage stage)
{
    static const VkBaseInStructure unknown = {
        .sType = VK_STRUCTURE_TYPE_MAX_ENUM - 1,
        .pNext = (const VkBaseInStructure *)&group,
    };
    run_chains(stage.rig, &unknown, NULL);
}

enum {
    GATE_OPEN = 1,
    GATE_PASSED
};

static void *wait_until_passed(void *rig)
{
    ittg_rig_wait_for_timeline(rig, GATE_PASSED);
    return NULL;
}

static void *wait_until_passed_khr(void *argument)
{
    const struct ittg_rig *rig = argument;
    ITTG_LOAD(rig, vkWaitSemaphoresKHR);
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                .pSemaphores = &rig->timeline, .pValues = &(uint64_t){GATE_PASSED}};
    ITTG_MUST(vkWaitSemaphoresKHR, rig->device, &info, UINT64_MAX);
    return NULL;
}

static void *wait_for_fence(void *argument)
{
    ittg_rig_wait(argument);
    return NULL;
}

/* No work can finish until the last step, so a tracer that waits for any of it never gets there. */
static void gated(struct ittg_stage stage)
{
    struct ittg_rig *rig = stage.rig;
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, SIMULTANEOUS);
    ittg_rig_fill(rig, commands, "fill");
    ittg_rig_end(commands);
    ittg_rig_run(rig, commands); /* Finished results tempt a tracer to read them from the host. */

    struct ittg_timeline_use gate = {.wait = GATE_OPEN, .signal = GATE_PASSED};
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    ittg_rig_use_timeline(rig, &batch, &gate);
    ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, rig->fence);

    VkResult early = ITTG_TRY(vkWaitForFences, rig->device, 1, &rig->fence, VK_TRUE, 1000);
    ittg_rig_require(early == VK_TIMEOUT, "the gate to hold the work back");
    pthread_t waiters[3];
    ittg_rig_require(!pthread_create(&waiters[0], NULL, wait_until_passed, rig) &&
                         !pthread_create(&waiters[1], NULL, wait_until_passed_khr, rig) &&
                         !pthread_create(&waiters[2], NULL, wait_for_fence, rig),
                     "three threads");
    for (int i = 0; i < 100; i++) {
        usleep(100);
        ittg_rig_submit(rig, i % 2 ? commands : ittg_rig_record_fill(rig, NULL, "fill"));
    }

    printf("opened %" PRIu64 "\n", ittg_rig_now_ns());
    ittg_rig_signal_timeline(rig, GATE_OPEN);
    for (size_t i = 0; i < ITTG_COUNT(waiters); i++)
        pthread_join(waiters[i], NULL);
    ITTG_MUST(vkDeviceWaitIdle, rig->device);
}

/* In bursts of 500 with no fence. */
static void bursts(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, SIMULTANEOUS);
    ittg_rig_fill(stage.rig, commands, "fill");
    ittg_rig_end(commands);
    for (int i = 1; i <= 1500; i++) {
        ittg_rig_submit(stage.rig, commands);
        if (i % 500 == 0)
            ITTG_MUST(vkQueueWaitIdle, stage.rig->queue);
    }
}

/* It prints each result, and gives up only on a lost device. */
static void forty_submits(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_record_fill(stage.rig, NULL, "fill");
    VkResult result = VK_SUCCESS;
    for (int i = 0; i < 40 && result != VK_ERROR_DEVICE_LOST; i++) {
        result = ittg_rig_try_run(stage.rig, ittg_rig_batch(1, &commands));
        printf("result %d\n", result);
    }
}

/* The host holds each submit between its two batches, and prints "held FROM TO". That is a time
 * which must lie between their spans, known without any GPU clock. */
static void held(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkCommandBuffer buffers[] = {ittg_rig_record_fill(rig, NULL, NULL),
                                 ittg_rig_record_fill(rig, NULL, NULL)};
    for (uint64_t round = 0; round < 12; round++) {
        struct ittg_timeline_use uses[] = {{.signal = 2 * round + 1}, {.wait = 2 * round + 2}};
        VkSubmitInfo batches[ITTG_COUNT(buffers)];
        for (size_t i = 0; i < ITTG_COUNT(buffers); i++) {
            batches[i] = ittg_rig_batch(1, &buffers[i]);
            ittg_rig_use_timeline(rig, &batches[i], &uses[i]);
        }
        uint64_t submitted_ns = ittg_rig_now_ns();
        ITTG_MUST(vkQueueSubmit, rig->queue, ITTG_COUNT(batches), batches, rig->fence);
        ittg_rig_wait_for_timeline(rig, uses[0].signal);
        uint64_t held_ns = ittg_rig_now_ns();
        usleep(25000);
        printf("held %" PRIu64 " %" PRIu64 "\n", held_ns, ittg_rig_now_ns());
        ittg_rig_signal_timeline(rig, uses[1].wait);
        ittg_rig_wait(rig);
        printf("window %" PRIu64 " %" PRIu64 "\n", submitted_ns, ittg_rig_now_ns());
    }
}

/* The main queue and a transfer-only one take turns. */
static void transfer_queue(struct ittg_stage stage)
{
    struct ittg_rig transfer = *stage.rig;
    VkDeviceQueueInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
        .queueFamilyIndex = transfer.transfer_family,
    };
    vkGetDeviceQueue2(transfer.device, &info, &transfer.queue);
    transfer.pool = ittg_rig_create_pool(&transfer, transfer.transfer_family);
    printf("family %" PRIu32 "\n", transfer.transfer_family);

    for (int i = 0; i < 3; i++) {
        ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, "main", "on main"));
        ittg_rig_run(&transfer, ittg_rig_record_fill(&transfer, "transfer", "on transfer"));
    }
    vkDestroyCommandPool(transfer.device, transfer.pool, NULL);
}

/* Two queues of one family take turns with the same two buffers. */
static void second_queue(struct ittg_stage stage)
{
    struct ittg_rig rigs[] = {*stage.rig, *stage.rig};
    vkGetDeviceQueue(stage.rig->device, stage.rig->family, 1, &rigs[1].queue);
    VkCommandBuffer buffers[] = {ittg_rig_record_fill(stage.rig, "plain", "in plain"),
                                 ittg_rig_begin(stage.rig, "simultaneous", SIMULTANEOUS)};
    ittg_rig_fill(stage.rig, buffers[1], "in simultaneous");
    ittg_rig_end(buffers[1]);
    for (int i = 0; i < 6; i++)
        ittg_rig_run_batch(&rigs[i % 2], ittg_rig_batch(ITTG_COUNT(buffers), buffers));
}

const struct ittg_scenario ittg_submit_scenarios[] = {
    {"shapes", submit_shapes, .scene = false},
    {"device-group", device_group, .scene = false},
    {"device-group-behind-unknown", device_group_behind_unknown, .scene = false},
    {"gated", gated, .scene = false},
    {"bursts", bursts, .scene = false},
    {"forty-submits", forty_submits, .scene = false},
    {"held", held, .scene = false},
    {"transfer-queue", transfer_queue, .options.transfer_queue = true},
    {"second-queue", second_queue, .options.second_queue = true},
    {0},
};

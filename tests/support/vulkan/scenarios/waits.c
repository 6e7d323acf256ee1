/* Calls that wait, and queues that wait for each other. */
#include "tests/support/vulkan/scenarios/waiting.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#define FRAMES 20
#define ROUNDS 200
#define MANY_SIGNALS 1500

#define SUBMIT(...) ittg_waiting_submit(stage, (struct ittg_order){__VA_ARGS__})
#define RUN(...) SUBMIT(.commands = ittg_waiting_work(stage), __VA_ARGS__)

static void wait_for_fence(struct ittg_stage stage, VkFence fence, int awaited)
{
    ITTG_MUST(vkWaitForFences, stage.rig->device, 1, &fence, VK_TRUE, UINT64_MAX);
    ittg_waiting_tell("vkWaitForFences", "call", awaited);
}

static void reset(struct ittg_stage stage, VkFence fence)
{
    ITTG_MUST(vkResetFences, stage.rig->device, 1, &fence);
}

static void finish(struct ittg_stage stage, int awaited, int also_awaited)
{
    ittg_waiting_finish(stage);
    ittg_waiting_tell("vkDeviceWaitIdle", "call", awaited);
    if (also_awaited != ITTG_NO_SUBMIT)
        ittg_waiting_tell("vkDeviceWaitIdle", "call", also_awaited);
}

static void fences(struct ittg_stage stage)
{
    VkDevice device = stage.rig->device;
    VkFence all[] = {ittg_waiting_fence(stage, VK_FENCE_CREATE_SIGNALED_BIT),
                     ittg_waiting_fence(stage, 0), ittg_waiting_fence(stage, 0)};
    wait_for_fence(stage, all[0], ITTG_NO_SUBMIT);
    reset(stage, all[0]);
    ittg_rig_require(ITTG_TRY(vkWaitForFences, device, 1, all, VK_TRUE, 1000) == VK_TIMEOUT,
                     "a timeout");

    int first = RUN(.fence = all[0]), second = RUN(.fence = all[1]);
    int beside = RUN(.queue = 1, .fence = all[2]);
    wait_for_fence(stage, all[1], second);
    wait_for_fence(stage, all[0], first);
    ITTG_MUST(vkWaitForFences, device, 3, all, VK_TRUE, UINT64_MAX);
    ittg_waiting_tell("vkWaitForFences", "call", second);
    ittg_waiting_tell("vkWaitForFences", "call", beside);

    /* Of any, one is never signalled and one is the earlier. */
    reset(stage, all[2]);
    ITTG_MUST(vkWaitForFences, device, 3, (VkFence[]){all[2], all[1], all[0]}, VK_FALSE,
              UINT64_MAX);
    ittg_waiting_tell("vkWaitForFences", "call", first);

    reset(stage, all[0]);
    beside = RUN(.queue = 1, .fence = all[0]);
    wait_for_fence(stage, all[0], beside);
    SUBMIT(.fence = all[2]);
    wait_for_fence(stage, all[2], second);

    /* A new fence may get the handle of one that is gone. */
    VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence brief;
    ITTG_MUST(vkCreateFence, device, &info, NULL, &brief);
    int last = RUN(.fence = brief);
    wait_for_fence(stage, brief, last);
    vkDestroyFence(device, brief, NULL);
    wait_for_fence(stage, ittg_waiting_fence(stage, VK_FENCE_CREATE_SIGNALED_BIT), ITTG_NO_SUBMIT);

    beside = RUN(.queue = 1);
    ITTG_MUST(vkQueueWaitIdle, stage.rig->queue);
    ittg_waiting_tell("vkQueueWaitIdle", "call", last);
    finish(stage, last, beside);
}

static void wait_for_value(struct ittg_stage stage, uint64_t value, int awaited)
{
    ittg_rig_wait_for_timeline(stage.rig, value);
    ittg_waiting_tell("vkWaitSemaphores", "call", awaited);
}

static void timelines(struct ittg_stage stage)
{
    VkSemaphore both[] = {ittg_waiting_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE),
                          stage.rig->timeline};
    wait_for_value(stage, 0, ITTG_NO_SUBMIT);
    int ten = RUN(.signal = both[1], .signal_value = 10);
    int twenty = RUN(.signal = both[1], .signal_value = 20);
    int beside = RUN(.queue = 1, .signal = both[0], .signal_value = 1);
    wait_for_value(stage, 20, twenty);
    wait_for_value(stage, 15, twenty);
    wait_for_value(stage, 10, ten);

    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 2,
                                .pSemaphores = both, .pValues = (uint64_t[]){1, 20}};
    ITTG_MUST(vkWaitSemaphores, stage.rig->device, &info, UINT64_MAX);
    ittg_waiting_tell("vkWaitSemaphores", "call", twenty);
    ittg_waiting_tell("vkWaitSemaphores", "call", beside);
    info.flags = VK_SEMAPHORE_WAIT_ANY_BIT;
    info.pValues = (uint64_t[]){2, 5};
    ITTG_MUST(vkWaitSemaphores, stage.rig->device, &info, UINT64_MAX);
    ittg_waiting_tell("vkWaitSemaphores", "call", ten);

    ittg_rig_signal_timeline(stage.rig, 25);
    int thirty = RUN(.signal = both[1], .signal_value = 30);
    wait_for_value(stage, 25, ITTG_NO_SUBMIT);
    wait_for_value(stage, 30, thirty);
    finish(stage, beside, thirty);
}

/* The layer keeps only so many signals, and must not take an old value for the oldest of those. */
static void long_timeline(struct ittg_stage stage)
{
    int last = 0;
    for (uint64_t value = 1; value <= MANY_SIGNALS; value++)
        last = RUN(.signal = stage.rig->timeline, .signal_value = value);
    wait_for_value(stage, MANY_SIGNALS - 500, last - 500);
    wait_for_value(stage, 1, ITTG_NO_SUBMIT);
    finish(stage, last, ITTG_NO_SUBMIT);
}

static VkCommandBuffer stamp(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
    vkCmdResetQueryPool(commands, pool, query, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
    return ittg_rig_end(commands);
}

static void wait_for_queries(struct ittg_stage stage, VkQueryPool pool, uint32_t first,
                             uint32_t count, int awaited)
{
    uint64_t results[3];
    ITTG_MUST(vkGetQueryPoolResults, stage.rig->device, pool, first, count, sizeof(results),
              results, sizeof(results[0]), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    ittg_waiting_tell("vkGetQueryPoolResults", "call", awaited);
}

static void queries(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkQueryPool pool = ittg_waiting_timestamps(stage, 3);
    VkCommandBuffer reused = stamp(ittg_rig_begin(rig, NULL, 0), pool, 0);
    VkCommandBuffer secondary =
        stamp(ittg_rig_begin_secondary(rig, NULL, 0, (VkCommandBufferInheritanceInfo){0}), pool, 1);
    VkCommandBuffer primary = ittg_rig_begin(rig, NULL, 0);
    vkCmdExecuteCommands(primary, 1, &secondary);

    int first = SUBMIT(.commands = reused), second = SUBMIT(.commands = ittg_rig_end(primary));
    int last = RUN(.fence = rig->fence);
    wait_for_fence(stage, rig->fence, last);
    wait_for_queries(stage, pool, 0, 1, first);
    wait_for_queries(stage, pool, 0, 2, second);

    int again = SUBMIT(.commands = reused);
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    ittg_waiting_tell("vkQueueWaitIdle", "call", again);
    ittg_rig_restart(reused, 0);
    last = SUBMIT(.commands = stamp(reused, pool, 2));
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    ittg_waiting_tell("vkQueueWaitIdle", "call", last);
    wait_for_queries(stage, pool, 0, 1, again);
    wait_for_queries(stage, pool, 2, 1, last);
    finish(stage, last, ITTG_NO_SUBMIT);
}

static void tell_queued(int submit, int awaited)
{
    printf("queued %d %d\n", submit, awaited);
}

static void queues(struct ittg_stage stage)
{
    VkSemaphore binary = ittg_waiting_semaphore(stage, VK_SEMAPHORE_TYPE_BINARY);
    VkSemaphore timeline = stage.rig->timeline;

    /* A value means nothing for a binary semaphore, and a queue does not wait for itself. */
    int producer = RUN(.signal = binary, .signal_value = 7);
    RUN(.queue = 0);
    tell_queued(RUN(.queue = 1, .wait = binary, .wait_value = 3), producer);
    RUN(.queue = 1, .signal = binary);
    RUN(.queue = 1, .wait = binary);

    producer = RUN(.queue = 1, .signal = timeline, .signal_value = 10);
    int later = RUN(.queue = 1, .signal = timeline, .signal_value = 20);
    tell_queued(RUN(.wait = timeline, .wait_value = 10), producer);
    producer = RUN(.wait = timeline, .wait_value = 11);
    tell_queued(producer, later);

    /* Direct3D 12's waits and signals are submits with no work. */
    SUBMIT(.signal = timeline, .signal_value = 30);
    int waiter = SUBMIT(.queue = 1, .wait = timeline, .wait_value = 30);
    tell_queued(waiter, producer);
    SUBMIT(.queue = 1, .fence = stage.rig->fence);
    wait_for_fence(stage, stage.rig->fence, waiter);
    finish(stage, producer, waiter);
}

/* When the second is submitted, the only signal that would satisfy it is the first's. */
static void waits_before_signals(struct ittg_stage stage)
{
    VkSemaphore timeline = stage.rig->timeline;
    int last = RUN(.wait = timeline, .wait_value = 3, .signal = timeline, .signal_value = 4);
    RUN(.queue = 1, .wait = timeline, .wait_value = 2);
    int after_middle = RUN(.queue = 1, .signal = timeline, .signal_value = 3);
    ittg_rig_signal_timeline(stage.rig, 2);
    tell_queued(last, after_middle);
    wait_for_value(stage, 4, last);

    int middle = RUN(.queue = 1, .wait = timeline, .wait_value = 5);
    last = RUN(.signal = timeline, .signal_value = 6);
    tell_queued(middle, last);
    finish(stage, middle, last);
}

static VkCommandBuffer record_dispatches(struct ittg_stage stage, const char *label, int count)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_rig_push_label(stage.rig, commands, label);
    while (count--)
        vkCmdDispatch(commands, 1, 1, 1);
    ittg_rig_pop_label(stage.rig, commands);
    return ittg_rig_end(commands);
}

/* For the test driver. Both queues start together, and the decoy ends one dispatch after the work
 * that the frame waits for. A wait takes a while to return, so by timing the decoy would end it. */
static void decoy(struct ittg_stage stage)
{
    VkSemaphore timeline = stage.rig->timeline;
    VkCommandBuffer awaited = record_dispatches(stage, "awaited", 500);
    VkCommandBuffer other = record_dispatches(stage, "decoy", 501);
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        ittg_stage_mark_frame(true);
        SUBMIT(.commands = awaited, .wait = timeline, .wait_value = frame,
               .fence = stage.rig->fence);
        SUBMIT(.queue = 1, .commands = other, .wait = timeline, .wait_value = frame);
        ittg_rig_signal_timeline(stage.rig, frame);
        ittg_rig_wait(stage.rig);
        ittg_stage_mark_frame(false);
        ITTG_MUST(vkDeviceWaitIdle, stage.rig->device);
    }
}

/* For the test driver. The frame waits for a short piece of work, which waits for a long one. */
static void relay(struct ittg_stage stage)
{
    VkSemaphore timeline = stage.rig->timeline;
    VkCommandBuffer producer = record_dispatches(stage, "producer", 8);
    VkCommandBuffer consumer = record_dispatches(stage, "consumer", 1);
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        ittg_stage_mark_frame(true);
        SUBMIT(.wait = timeline, .wait_value = frame);
        SUBMIT(.commands = consumer);
        SUBMIT(.fence = stage.rig->fence);
        SUBMIT(.queue = 1, .commands = producer);
        SUBMIT(.queue = 1, .signal = timeline, .signal_value = frame);
        ittg_rig_wait(stage.rig);
        ittg_stage_mark_frame(false);
    }
    ittg_waiting_finish(stage);
}

struct player {
    struct ittg_rig rig;
    uint64_t first_value;
};

/* Each value is signalled by one queue and awaited by the other, whichever is submitted first. */
static void *take_turns(void *argument)
{
    struct player *player = argument;
    struct ittg_rig *rig = &player->rig;
    rig->pool = ittg_rig_create_pool(rig, rig->family);
    for (uint64_t value = player->first_value; value <= ROUNDS; value += 2) {
        VkCommandBuffer commands = ittg_rig_record_fill(rig, NULL, NULL);
        VkSubmitInfo batch = ittg_rig_batch(1, &commands);
        struct ittg_timeline_use use = {.wait = value - 1, .signal = value};
        ittg_rig_use_timeline(rig, &batch, &use);
        ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, VK_NULL_HANDLE);
        if (value % 8 < 2)
            ittg_rig_wait_for_timeline(rig, value);
        for (uint64_t reached = 0; value % 8 > 5 && reached < value; sched_yield())
            vkGetSemaphoreCounterValue(rig->device, rig->timeline, &reached);
    }
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    vkDestroyCommandPool(rig->device, rig->pool, NULL);
    return NULL;
}

/* For the test driver. */
static void threads_take_turns(struct ittg_stage stage)
{
    struct player players[] = {{*stage.rig, 1}, {*stage.rig, 2}};
    vkGetDeviceQueue(stage.rig->device, stage.rig->family, 1, &players[1].rig.queue);
    pthread_t other;
    ittg_rig_require(!pthread_create(&other, NULL, take_turns, &players[1]), "a thread");
    take_turns(&players[0]);
    pthread_join(other, NULL);
}

const struct ittg_scenario ittg_wait_scenarios[] = {
    {"wait-for-fences", fences, .options.second_queue = true},
    {"wait-for-timelines", timelines, .options.second_queue = true},
    {"wait-for-long-timeline", long_timeline, .scene = false},
    {"wait-for-queries", queries, .scene = false},
    {"wait-between-queues", queues, .options.second_queue = true},
    {"wait-before-signal", waits_before_signals, .options.second_queue = true},
    {"wait-beside-decoy", decoy, .options.second_queue = true},
    {"wait-through-relay", relay, .options.second_queue = true},
    {"wait-on-two-threads", threads_take_turns, .options.second_queue = true},
    {0},
};

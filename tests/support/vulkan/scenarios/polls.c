/*
 * poll CALL BETWEEN POLLS: polls with that call until the work is done, with one of these between:
 *     nothing, yield, sleep, work, submit
 * The work is held back until that many polls have failed, over at least 20 ms. It prints "polled
 * NS", for the time from the first poll to the last.
 */
#include "tests/support/vulkan/scenarios/waiting.h"

#include "util/time.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define WORK_NS 1000000
#define SLEEP_US 500
#define HELD_NS 20000000
#define LIMITER_US 50000
#define FRAMES 20

struct target {
    struct ittg_stage stage;
    VkSemaphore done;
    VkEvent event;
    VkQueryPool pool;
    sem_t may_start;
};

static bool fence_status(const struct target *target)
{
    return vkGetFenceStatus(target->stage.rig->device, target->stage.rig->fence) == VK_SUCCESS;
}

static bool fence_within(const struct target *target, uint64_t timeout_ns)
{
    const struct ittg_rig *rig = target->stage.rig;
    return vkWaitForFences(rig->device, 1, &rig->fence, VK_TRUE, timeout_ns) == VK_SUCCESS;
}

static bool fence_now(const struct target *target)
{
    return fence_within(target, 0);
}

static bool fence_soon(const struct target *target)
{
    return fence_within(target, 1000000);
}

static bool value_now(const struct target *target)
{
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                .pSemaphores = &target->done, .pValues = &(uint64_t){1}};
    return vkWaitSemaphores(target->stage.rig->device, &info, 0) == VK_SUCCESS;
}

static bool counter_value(const struct target *target)
{
    uint64_t value = 0;
    vkGetSemaphoreCounterValue(target->stage.rig->device, target->done, &value);
    return value;
}

static bool query_results(const struct target *target)
{
    uint64_t ticks;
    return vkGetQueryPoolResults(target->stage.rig->device, target->pool, 0, 1, sizeof(ticks),
                                 &ticks, sizeof(ticks), VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
}

static bool event_status(const struct target *target)
{
    return vkGetEventStatus(target->stage.rig->device, target->event) == VK_EVENT_SET;
}

typedef bool poll_function(const struct target *target);

static poll_function *choose_poll(const char *name)
{
    static const struct {
        const char *name;
        poll_function *poll;
    } polls[] = {
        {"vkGetFenceStatus", fence_status},
        {"vkWaitForFences", fence_now},
        {"vkWaitForFences-1ms", fence_soon},
        {"vkWaitSemaphores", value_now},
        {"vkGetQueryPoolResults", query_results},
        {"vkGetEventStatus", event_status},
        {"vkGetSemaphoreCounterValue", counter_value},
    };
    size_t i = 0;
    while (i < ITTG_COUNT(polls) && strcmp(polls[i].name, name) != 0)
        i++;
    ittg_rig_require(i < ITTG_COUNT(polls), "the name of a call");
    return polls[i].poll;
}

static void work(void)
{
    uint64_t end_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + WORK_NS;
    while (ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static void pass_time(struct ittg_stage stage, const char *how)
{
    if (strcmp(how, "yield") == 0)
        sched_yield();
    else if (strcmp(how, "sleep") == 0)
        usleep(SLEEP_US);
    else if (strcmp(how, "work") == 0)
        work();
    else if (strcmp(how, "submit") == 0)
        ittg_waiting_submit(stage, (struct ittg_order){0});
}

static void *start_work(void *argument)
{
    struct target *target = argument;
    sem_wait(&target->may_start);
    ittg_rig_signal_timeline(target->stage.rig, 1);
    return NULL;
}

static void poll_held_work(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    poll_function *poll = choose_poll(stage.arguments[0]);
    long failures = strtol(stage.arguments[2], NULL, 10);
    struct target target = {stage, ittg_waiting_semaphore(stage, VK_SEMAPHORE_TYPE_TIMELINE),
                            .pool = ittg_waiting_timestamps(stage, 1)};
    VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    ITTG_MUST(vkCreateEvent, rig->device, &info, NULL, &target.event);

    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    vkCmdResetQueryPool(commands, target.pool, 0, 1);
    ittg_waiting_submit(stage, (struct ittg_order){.commands = ittg_rig_end(commands)});
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    commands = ittg_rig_begin(rig, NULL, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, target.pool, 0);
    vkCmdSetEvent(commands, target.event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    ittg_waiting_submit(stage, (struct ittg_order){.commands = ittg_rig_end(commands),
                                                   .wait = rig->timeline,
                                                   .wait_value = 1,
                                                   .signal = target.done,
                                                   .signal_value = 1,
                                                   .fence = rig->fence});
    ittg_waiting_submit(stage, (struct ittg_order){.commands = ittg_waiting_work(stage)});

    pthread_t starter;
    sem_init(&target.may_start, 0, 0);
    ittg_rig_require(!pthread_create(&starter, NULL, start_work, &target), "a thread");
    uint64_t from_ns = ittg_rig_now_ns(), last_ns = from_ns, held_ns = 0;
    for (bool held = true; !poll(&target); pass_time(stage, stage.arguments[1])) {
        /* Time that other programs take from the thread counts for little. */
        uint64_t now_ns = ittg_rig_now_ns();
        held_ns += MIN(now_ns - last_ns, HELD_NS / 10);
        last_ns = now_ns;
        if (held && --failures <= 0 && held_ns > HELD_NS) {
            held = false;
            sem_post(&target.may_start);
        }
    }
    printf("polled %" PRIu64 "\n", ittg_rig_now_ns() - from_ns);
    pthread_join(starter, NULL);
    ittg_waiting_finish(stage);
    vkDestroyEvent(rig->device, target.event, NULL);
}

/* For the test driver: frames of one dispatch, for which the program spins. */
static void poll_each_frame(struct ittg_stage stage)
{
    struct target target = {.stage = stage};
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    ittg_rig_end(commands);
    for (int frame = 0; frame < FRAMES; frame++) {
        ittg_stage_mark_frame(true);
        ittg_waiting_submit(stage,
                            (struct ittg_order){.commands = commands, .fence = stage.rig->fence});
        while (!fence_status(&target))
            continue;
        ITTG_MUST(vkResetFences, stage.rig->device, 1, &stage.rig->fence);
        ittg_stage_mark_frame(false);
    }
}

/* For the test driver. A frame looks twice at its work, and sleeps until the next is due. */
static void poll_around_limiter(struct ittg_stage stage)
{
    struct target target = {stage, .done = stage.rig->timeline};
    poll_function *poll = choose_poll(stage.arguments[0]);
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    ittg_waiting_submit(stage, (struct ittg_order){.commands = ittg_rig_end(commands),
                                                   .signal = target.done,
                                                   .signal_value = 1,
                                                   .fence = stage.rig->fence});
    poll(&target);
    poll(&target);
    usleep(LIMITER_US);
    poll(&target);
    ittg_waiting_finish(stage);
}

const struct ittg_scenario ittg_poll_scenarios[] = {
    {"poll", poll_held_work, .scene = false},
    {"poll-each-frame", poll_each_frame, .scene = false},
    {"poll-around-limiter", poll_around_limiter, .scene = false},
    {0},
};

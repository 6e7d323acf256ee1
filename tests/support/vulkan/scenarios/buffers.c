#include "tests/support/vulkan/scenarios/scenarios.h"

#include <pthread.h>
#include <stdio.h>

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define THREADS 4

static const VkCommandBufferInheritanceInfo outside_pass;

/* Three times in one batch and then in four submits of its own, with no wait in between. */
static void simultaneous(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "reused", SIMULTANEOUS);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_pass(stage.scene, commands, 0, ITTG_HEAVY, "work");
    ittg_rig_end(commands);

    VkCommandBuffer thrice[] = {commands, commands, commands};
    VkSubmitInfo batch = ittg_rig_batch(ITTG_COUNT(thrice), thrice);
    ITTG_MUST(vkQueueSubmit, stage.rig->queue, 1, &batch, VK_NULL_HANDLE);
    for (int i = 0; i < 4; i++)
        ittg_rig_submit(stage.rig, commands);
    ITTG_MUST(vkQueueWaitIdle, stage.rig->queue);
}

static void record_and_run(struct ittg_rig *rig, VkCommandBuffer commands, const char *label)
{
    ittg_rig_restart(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    ittg_rig_fill(rig, commands, label);
    ittg_rig_run_quietly(rig, ittg_rig_end(commands));
}

/* Every way in which a recording ends its life. Drivers hand the same handles out again. */
static void recycled(struct ittg_stage stage)
{
    struct ittg_rig *rig = stage.rig;
    for (int round = 0; round < 10; round++) {
        VkCommandPool pool = ittg_rig_create_pool(rig, rig->family);
        VkCommandBuffer commands = ittg_rig_allocate(rig, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        record_and_run(rig, commands, "new pool");
        ittg_rig_name(rig, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "freed");
        record_and_run(rig, commands, "begun again");

        ittg_rig_restart(commands, 0);
        ittg_rig_fill(rig, commands, "abandoned");
        ittg_rig_push_label(rig, commands, "abandoned");
        ITTG_MUST(vkResetCommandBuffer, commands, 0);
        record_and_run(rig, commands, "buffer reset");

        ITTG_MUST(vkResetCommandPool, rig->device, pool,
                  VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
        record_and_run(rig, commands, "pool reset");

        VkCommandBuffer with_null[] = {VK_NULL_HANDLE, commands};
        vkFreeCommandBuffers(rig->device, pool, ITTG_COUNT(with_null), with_null);
        commands = ittg_rig_allocate(rig, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        record_and_run(rig, commands, "allocated again");
        ittg_rig_name(rig, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "destroyed");
        record_and_run(rig, commands, "last");
        vkDestroyCommandPool(rig->device, pool, NULL);
    }
}

static VkCommandBuffer record_secondary_fill(const struct ittg_rig *rig, const char *name,
                                             VkCommandBufferUsageFlags usage, const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin_secondary(rig, name, usage, outside_pass);
    ittg_rig_fill(rig, commands, label);
    return ittg_rig_end(commands);
}

static void secondaries(struct ittg_stage stage)
{
    struct ittg_rig *rig = stage.rig;
    VkCommandBuffer inside[] = {
        ittg_scene_record_draw(stage.scene, "inside", "named draw"),
        ittg_scene_record_draw(stage.scene, NULL, "unnamed draw"),
    };
    VkCommandBuffer heavy = ittg_rig_begin_secondary(rig, "heavy", 0, outside_pass);
    ittg_scene_dispatch(stage.scene, heavy, ITTG_HEAVY, "dispatch");
    VkCommandBuffer outside[] = {ittg_rig_end(heavy),
                                 record_secondary_fill(rig, "light", 0, "fill")};
    record_secondary_fill(rig, "never executed", 0, "never executed");

    VkCommandBuffer commands = ittg_rig_begin(rig, "primary", 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_rig_push_label(rig, commands, "delegated");
    ittg_scene_begin_pass(stage.scene, commands, 0,
                          VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, ITTG_COUNT(inside), inside);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_pop_label(rig, commands);
    vkCmdExecuteCommands(commands, ITTG_COUNT(outside), outside);
    ittg_rig_end(commands);
    for (int i = 0; i < 6; i++)
        ittg_rig_run(rig, commands);
}

static void freed_secondaries(struct ittg_stage stage)
{
    struct ittg_rig *rig = stage.rig;
    for (int i = 0; i < 10; i++) {
        char label[32];
        snprintf(label, sizeof(label), "fill %d", i);
        VkCommandBuffer secondary = record_secondary_fill(rig, "short-lived", 0, label);
        VkCommandBuffer commands = ittg_rig_begin(rig, "primary", 0);
        vkCmdExecuteCommands(commands, 1, &secondary);
        ittg_rig_run_quietly(rig, ittg_rig_end(commands));
        vkFreeCommandBuffers(rig->device, rig->pool, 1, &secondary);
    }
}

static void simultaneous_secondary(struct ittg_stage stage)
{
    VkCommandBuffer secondary = record_secondary_fill(stage.rig, "twice", SIMULTANEOUS, "inside");
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "primary", 0);
    ittg_rig_push_label(stage.rig, commands, "around");
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdExecuteCommands(commands, 1, &secondary);
    ittg_rig_pop_label(stage.rig, commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

struct worker {
    pthread_t thread;
    struct ittg_rig rig; /* With a pool and a fence of its own. */
    char name[32];
};

static void *work(void *argument)
{
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    struct worker *worker = argument;
    struct ittg_rig *rig = &worker->rig;
    rig->pool = ittg_rig_create_pool(rig, rig->family);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    ITTG_MUST(vkCreateFence, rig->device, &fence, NULL, &rig->fence);

    for (int i = 0; i < 50; i++) {
        VkCommandBuffer commands = ittg_rig_begin(rig, worker->name, 0);
        for (int j = 0; j < 3; j++)
            ittg_rig_fill(rig, commands, worker->name);
        ittg_rig_end(commands);

        VkSubmitInfo batch = ittg_rig_batch(1, &commands);
        pthread_mutex_lock(&queue_lock);
        ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, rig->fence);
        pthread_mutex_unlock(&queue_lock);
        ittg_rig_wait(rig);
        vkFreeCommandBuffers(rig->device, rig->pool, 1, &commands);
    }
    vkDestroyFence(rig->device, rig->fence, NULL);
    vkDestroyCommandPool(rig->device, rig->pool, NULL);
    return NULL;
}

static void threads(struct ittg_stage stage)
{
    struct worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].rig = *stage.rig;
        snprintf(workers[i].name, sizeof(workers[i].name), "worker %d", i);
        ittg_rig_require(!pthread_create(&workers[i].thread, NULL, work, &workers[i]), "a thread");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

const struct ittg_scenario ittg_buffer_scenarios[] = {
    {"simultaneous", simultaneous, .scene = true},
    {"recycled", recycled, .scene = false},
    {"secondaries", secondaries, .scene = true},
    {"freed-secondaries", freed_secondaries, .scene = false},
    {"simultaneous-secondary", simultaneous_secondary, .scene = false},
    {"threads", threads, .scene = false},
    {0},
};

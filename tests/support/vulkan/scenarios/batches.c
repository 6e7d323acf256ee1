/* Submit calls whose batches wait for semaphores. */
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <string.h>
#include <unistd.h>

#define FRAMES 10
#define LIMITER_US 30000
#define BATCHES 4

struct batch {
    VkCommandBuffer commands; /* It may be null. */
    uint64_t awaited;         /* A value of the rig's timeline, or zero. */
};

static void submit(const struct ittg_rig *rig, const struct batch *plan)
{
    VkSubmitInfo batches[BATCHES];
    struct ittg_timeline_use uses[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        batches[i] = ittg_rig_batch(plan[i].commands != NULL, &plan[i].commands);
        uses[i] = (struct ittg_timeline_use){.wait = plan[i].awaited};
        ittg_rig_use_timeline(rig, &batches[i], &uses[i]);
    }
    ITTG_MUST(vkQueueSubmit, rig->queue, BATCHES, batches, rig->fence);
}

static void submit2(const struct ittg_rig *rig, const struct batch *plan)
{
    VkSubmitInfo2 batches[BATCHES];
    VkCommandBufferSubmitInfo buffers[BATCHES];
    VkSemaphoreSubmitInfo waits[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        buffers[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                 .commandBuffer = plan[i].commands};
        waits[i] = (VkSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                           .semaphore = rig->timeline, .value = plan[i].awaited,
                                           .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        batches[i] = (VkSubmitInfo2){
            VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .waitSemaphoreInfoCount = plan[i].awaited != 0,
            .pWaitSemaphoreInfos = &waits[i], .commandBufferInfoCount = plan[i].commands != NULL,
            .pCommandBufferInfos = &buffers[i]};
    }
    ITTG_MUST(vkQueueSubmit2, rig->queue, BATCHES, batches, rig->fence);
}

static VkCommandBuffer record_pass(struct ittg_stage stage, const char *name)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, name, 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_pass(stage.scene, commands, 0, ITTG_LIGHT, name);
    return ittg_rig_end(commands);
}

/* STYLE FUNCTION own|apart. Each frame is one call with three draws, of which a limiter holds back
 * the last. The wait is in that draw's own batch, or apart in an empty one before it. */
static void limiter_between_batches(struct ittg_stage stage)
{
    ittg_rig_require(stage.arguments[1] && stage.arguments[2], "three arguments");
    bool is_newer = strcmp(stage.arguments[1] ?: "", "vkQueueSubmit2") == 0;
    bool apart = strcmp(stage.arguments[2] ?: "", "apart") == 0;
    struct batch plan[BATCHES] = {{record_pass(stage, "first"), 0},
                                  {record_pass(stage, "second"), 0},
                                  {NULL, 0},
                                  {record_pass(stage, "held"), 0}};

    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        ittg_stage_mark_frame(true);
        plan[apart ? 2 : 3].awaited = frame;
        (is_newer ? submit2 : submit)(stage.rig, plan);
        usleep(LIMITER_US);
        ittg_rig_signal_timeline(stage.rig, frame);
        ittg_rig_wait(stage.rig);
        ittg_stage_mark_frame(false);
    }
}

const struct ittg_scenario ittg_batch_scenarios[] = {
    {"limiter-between-batches", limiter_between_batches, .scene = true},
    {0},
};

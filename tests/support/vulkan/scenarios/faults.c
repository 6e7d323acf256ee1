/* The mistakes that a tracer could make, to show that the layers which watch for them do. */
#include "tests/support/vulkan/scenarios/scenarios.h"

static void faults(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2,
    };
    VkQueryPool slots;
    ITTG_MUST(vkCreateQueryPool, rig->device, &info, NULL, &slots);

    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    vkCmdResetQueryPool(commands, slots, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slots, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, slots, 0);
    vkCmdCopyQueryPoolResults(commands, slots, 0, 2, rig->buffer, 0, sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    vkCmdFillBuffer(commands, rig->buffer, 0, VK_WHOLE_SIZE, 0); /* With no barrier. */
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_begin_pass(stage.scene, commands, 0, VK_RENDERING_SUSPENDING_BIT);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_barrier(commands);
    ittg_scene_begin_pass(stage.scene, commands, 0, VK_RENDERING_RESUMING_BIT);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_run(rig, ittg_rig_end(commands));

    vkQueueWaitIdle(rig->queue); /* Not announced, so it passes for a layer's. */
    vkDestroyQueryPool(rig->device, slots, NULL);
}

const struct ittg_scenario ittg_fault_scenarios[] = {
    {"faults", faults, .scene = true},
    {0},
};

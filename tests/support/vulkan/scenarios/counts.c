/* Draws and dispatches, in frames that the program marks through the ITT API. */
#include "tests/support/vulkan/scenarios/scenarios.h"

#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

static void run_frame(const struct ittg_rig *rig, uint32_t count, const VkCommandBuffer *buffers)
{
    ittg_stage_mark_frame(true);
    ittg_rig_run_batch(rig, ittg_rig_batch(count, buffers));
    ittg_stage_mark_frame(false);
}

static void record_three_draws_and_a_dispatch(const struct ittg_scene *scene,
                                              VkCommandBuffer commands)
{
    ittg_scene_prepare(scene, commands);
    ittg_scene_begin_pass(scene, commands, 0, 0);
    for (int i = 0; i < 3; i++)
        ittg_scene_draw(scene, commands, ITTG_LIGHT, NULL);
    ittg_scene_end_pass(scene, commands);
    ittg_scene_dispatch(scene, commands, ITTG_LIGHT, NULL);
    ittg_rig_end(commands);
}

/* Two draws, and one dispatch that runs twice. */
static VkCommandBuffer record_secondaries(const struct ittg_scene *scene)
{
    VkCommandBuffer draws[] = {ittg_scene_record_draw(scene, NULL, NULL),
                               ittg_scene_record_draw(scene, NULL, NULL)};
    VkCommandBuffer dispatch = ittg_rig_begin_secondary(scene->rig, NULL, SIMULTANEOUS,
                                                        (VkCommandBufferInheritanceInfo){0});
    ittg_rig_barrier(dispatch);
    ittg_scene_dispatch(scene, dispatch, ITTG_LIGHT, NULL);
    ittg_rig_end(dispatch);

    VkCommandBuffer commands = ittg_rig_begin(scene->rig, NULL, 0);
    ittg_scene_prepare(scene, commands);
    ittg_scene_begin_pass(scene, commands, 0, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, ITTG_COUNT(draws), draws);
    ittg_scene_end_pass(scene, commands);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){dispatch, dispatch});
    return ittg_rig_end(commands);
}

/* Its frames: a buffer; the same twice; the same recorded anew, now that the pipelines have names;
 * secondaries; no shader at all. */
static void counted(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, SIMULTANEOUS);
    record_three_draws_and_a_dispatch(stage.scene, commands);
    run_frame(rig, 1, &commands);
    run_frame(rig, 2, (VkCommandBuffer[]){commands, commands});

    ittg_rig_name(rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->graphics, "sky");
    ittg_rig_name(rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->compute, "waves");
    ittg_rig_restart(commands, 0);
    record_three_draws_and_a_dispatch(stage.scene, commands);
    run_frame(rig, 1, &commands);

    run_frame(rig, 1, (VkCommandBuffer[]){record_secondaries(stage.scene)});
    run_frame(rig, 1, (VkCommandBuffer[]){ittg_rig_record_fill(rig, NULL, NULL)});
}

/* A heavy dispatch between two light ones, each under its own name. */
static void weighed_dispatches(struct ittg_stage stage)
{
    static const char *const names[] = {"before", "heavy", "after"};
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    for (size_t i = 0; i < ITTG_COUNT(names); i++) {
        ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->compute, names[i]);
        ittg_rig_barrier(commands);
        ittg_scene_dispatch(stage.scene, commands, i == 1 ? ITTG_HEAVY : ITTG_LIGHT, NULL);
    }
    ittg_rig_end(commands);
    for (int i = 0; i < 6; i++)
        ittg_rig_run(stage.rig, commands);
}

/* Forty frames of one dispatch, whatever becomes of their submits. */
static void counted_failures(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_rig_barrier(commands);
    ittg_scene_dispatch(stage.scene, commands, ITTG_LIGHT, NULL);
    ittg_rig_end(commands);
    for (int i = 0; i < 40; i++) {
        ittg_stage_mark_frame(true);
        ittg_rig_try_run(stage.rig, ittg_rig_batch(1, &commands));
        ittg_stage_mark_frame(false);
    }
}

const struct ittg_scenario ittg_count_scenarios[] = {
    {"counted", counted, .scene = true},
    {"counted-on-all-gpus", counted, .scene = true, .options.all_gpus = true},
    {"weighed-dispatches", weighed_dispatches, .scene = true},
    {"counted-failures", counted_failures, .scene = true},
    {0},
};

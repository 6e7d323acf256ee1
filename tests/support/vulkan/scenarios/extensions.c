/* Extensions that only the test driver has. */
#include "tests/support/vulkan/newer.h"
#include "tests/support/vulkan/scenarios/scenarios.h"

static ittg_newer_command load_newer(const struct ittg_rig *rig, const char *name)
{
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(rig->device, name);
    ittg_rig_require(function, name);
    return (ittg_newer_command)function;
}

static void debug_markers(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    ITTG_LOAD(rig, vkDebugMarkerSetObjectNameEXT);
    ITTG_LOAD(rig, vkCmdDebugMarkerBeginEXT);
    ITTG_LOAD(rig, vkCmdDebugMarkerInsertEXT);
    ITTG_LOAD(rig, vkCmdDebugMarkerEndEXT);
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    const VkStructureType naming = VK_STRUCTURE_TYPE_DEBUG_MARKER_OBJECT_NAME_INFO_EXT;
    const VkDebugMarkerObjectNameInfoEXT names[] = {
        {naming, NULL, VK_DEBUG_REPORT_OBJECT_TYPE_QUEUE_EXT, (uintptr_t)rig->queue, "main"},
        {naming, NULL, VK_DEBUG_REPORT_OBJECT_TYPE_COMMAND_BUFFER_EXT, (uintptr_t)commands,
         "world"},
        {naming, NULL, VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT, (uint64_t)stage.scene->graphics,
         "sky"},
    };
    for (size_t i = 0; i < ITTG_COUNT(names); i++)
        ITTG_MUST(vkDebugMarkerSetObjectNameEXT, rig->device, &names[i]);

    VkDebugMarkerMarkerInfoEXT marker = {VK_STRUCTURE_TYPE_DEBUG_MARKER_MARKER_INFO_EXT,
                                         .pMarkerName = "scene"};
    ittg_scene_prepare(stage.scene, commands);
    vkCmdDebugMarkerBeginEXT(commands, &marker);
    ittg_scene_pass(stage.scene, commands, 0, ITTG_LIGHT, NULL);
    marker.pMarkerName = "drawn";
    vkCmdDebugMarkerInsertEXT(commands, &marker);
    vkCmdDebugMarkerEndEXT(commands);
    ittg_rig_run(rig, ittg_rig_end(commands));
}

/* Six frames of two submits. Both name their frame, and the second ends it, in turn through each
 * kind of submit. */
static void frame_boundaries(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkCommandBuffer commands = ittg_rig_record_fill(rig, NULL, NULL);
    const VkDeviceGroupSubmitInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                           .commandBufferCount = 1,
                                           .pCommandBufferDeviceMasks = &(uint32_t){1}};
    const VkCommandBufferSubmitInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                            .commandBuffer = commands};
    for (uint64_t frame = 0; frame < 6; frame++) {
        struct ittg_boundary_info boundary = {
            {(VkStructureType)ITTG_FRAME_BOUNDARY_INFO, (const void *)&group}, .frame = frame};
        VkSubmitInfo batch = ittg_rig_batch(1, &commands);
        batch.pNext = &boundary;
        ittg_rig_run_batch(rig, batch);

        boundary.base.pNext = NULL;
        boundary.ends_frame = 1;
        VkSubmitInfo2 batch2 = {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, &boundary,
                                .commandBufferInfoCount = 1, .pCommandBufferInfos = &info};
        if (frame % 2)
            ITTG_MUST(vkQueueSubmit2, rig->queue, 1, &batch2, rig->fence);
        else
            ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, rig->fence);
        ittg_rig_wait(rig);
    }
}

static void no_frame_boundaries(struct ittg_stage stage)
{
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, NULL));
}

static void end_rendering_2(struct ittg_stage stage)
{
    static const char *const functions[] = {"vkCmdEndRendering2KHR", "vkCmdEndRendering2EXT"};
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    for (size_t i = 0; i < ITTG_COUNT(functions); i++) {
        ittg_rig_push_label(stage.rig, commands, functions[i]);
        ittg_scene_begin_pass(stage.scene, commands, 0, 0);
        ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
        load_newer(stage.rig, functions[i])(commands, NULL);
        ittg_scene_dispatch(stage.scene, commands, ITTG_LIGHT, NULL);
        ittg_rig_pop_label(stage.rig, commands);
    }
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

/* A draw with a named pipeline; then three with shader objects, and a clear among them. */
static void kinds_of_draw(struct ittg_stage stage)
{
    ittg_bind_shaders bind_shaders =
        (ittg_bind_shaders)vkGetDeviceProcAddr(stage.rig->device, "vkCmdBindShadersEXT");
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->graphics, "sky");
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_begin_pass(stage.scene, commands, 0, 0);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    bind_shaders(commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_FRAGMENT_BIT}, NULL);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdClearAttachments(commands, 1, &(VkClearAttachment){0}, 1, &(VkClearRect){0});
    vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    vkCmdDrawIndirect(commands, stage.rig->buffer, 0, 1, 0);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

static VkCommandBuffer begin_within_pass(const struct ittg_rig *rig, const char *name,
                                         const void *chain)
{
    return ittg_rig_begin_secondary(rig, name, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                    (VkCommandBufferInheritanceInfo){.pNext = chain});
}

/* Each of three levels draws before and after the next, in a pass that takes both kinds of
 * contents. It runs twice. */
static void nested_secondaries(struct ittg_stage stage)
{
    VkCommandBuffer inner = ittg_scene_record_draw(stage.scene, "inner", "in inner");
    VkCommandBuffer outer = begin_within_pass(stage.rig, "outer", NULL);
    ittg_scene_draw(stage.scene, outer, ITTG_LIGHT, NULL);
    vkCmdExecuteCommands(outer, 1, &inner);
    ittg_scene_draw(stage.scene, outer, ITTG_LIGHT, NULL);
    ittg_rig_end(outer);

    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "primary", 0);
    ittg_stage_mark_frame(true);
    ittg_scene_begin_pass(stage.scene, commands, 0,
                          VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT |
                              ITTG_RENDERING_CONTENTS_INLINE);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    vkCmdExecuteCommands(commands, 1, &outer);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, "inline");
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_end(commands);
    ittg_rig_run(stage.rig, commands);
    ittg_rig_run(stage.rig, commands);
    ittg_stage_mark_frame(false);
}

/* A draw before, three for each tile, of which one is in a secondary, and a draw after. */
static void per_tile(struct ittg_stage stage)
{
    const struct ittg_tile_info tiles = {{(VkStructureType)ITTG_TILE_SHADING_INFO, NULL},
                                         .flags =
                                             ITTG_TILE_SHADING_ENABLE | ITTG_TILE_SHADING_PER_TILE};
    VkCommandBuffer secondary = begin_within_pass(stage.rig, "for each tile", &tiles);
    ittg_scene_draw(stage.scene, secondary, ITTG_LIGHT, "for each tile");
    ittg_rig_end(secondary);

    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "primary", 0);
    ittg_scene_begin_pass(stage.scene, commands, 0, 0);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    ittg_rig_push_label(stage.rig, commands, "tiles");
    load_newer(stage.rig, "vkCmdBeginPerTileExecutionQCOM")(commands, NULL);
    vkCmdExecuteCommands(commands, 1, &secondary);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, "for each tile");
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    load_newer(stage.rig, "vkCmdEndPerTileExecutionQCOM")(commands, NULL);
    ittg_rig_pop_label(stage.rig, commands);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

const struct ittg_scenario ittg_extension_scenarios[] = {
    {"debug-markers", debug_markers, .scene = true,
     .options = {.instance_extension = VK_EXT_DEBUG_REPORT_EXTENSION_NAME,
                 .extension = VK_EXT_DEBUG_MARKER_EXTENSION_NAME}},
    {"frame-boundaries", frame_boundaries, .options.extension = ITTG_FRAME_BOUNDARY},
    {"no-frame-boundaries", no_frame_boundaries, .options.extension = ITTG_FRAME_BOUNDARY},
    {"end-rendering-2", end_rendering_2, .scene = true, .options.extension = ITTG_MAINTENANCE_10},
    {"kinds-of-draw", kinds_of_draw, .scene = true, .options.extension = ITTG_SHADER_OBJECT},
    {"nested-secondaries", nested_secondaries, .scene = true,
     .options.extension = ITTG_NESTED_COMMAND_BUFFER},
    {"per-tile", per_tile, .scene = true, .options.extension = ITTG_TILE_SHADING},
    {0},
};

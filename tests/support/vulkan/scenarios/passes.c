#include "tests/support/vulkan/scenarios/scenarios.h"

#define SECONDARY_CONTENTS VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT
#define SUSPENDING VK_RENDERING_SUSPENDING_BIT
#define RESUMING VK_RENDERING_RESUMING_BIT

/* Light and heavy work side by side, with no barrier of the program's between the passes. */
static void weights(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "frame", 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_pass(stage.scene, commands, 0, ITTG_LIGHT, "light before");
    ittg_scene_pass(stage.scene, commands, 1, ITTG_HEAVY, "heavy pass");
    ittg_scene_pass(stage.scene, commands, 2, ITTG_LIGHT, "light after");
    ittg_rig_barrier(commands); /* Or a GPU may hide the dispatch behind the heavy pass. */
    ittg_scene_dispatch(stage.scene, commands, ITTG_HEAVY, "heavy dispatch");
    ittg_rig_fill(stage.rig, commands, "light fill");
    ittg_rig_end(commands);
    for (int i = 0; i < 6; i++)
        ittg_rig_run(stage.rig, commands);
}

static void run_pass(struct ittg_stage stage, unsigned target, const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_pass(stage.scene, commands, target, ITTG_LIGHT, label);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

/* The same pass again and again, each time with a better source for its name. */
static void pass_names(struct ittg_stage stage)
{
    const struct ittg_target *target = &stage.scene->targets[0];
    run_pass(stage, 0, NULL);
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)target->view, "view");
    run_pass(stage, 0, NULL);
    if (stage.scene->render_pass) {
        ittg_rig_name(stage.rig, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)target->framebuffer,
                      "framebuffer");
        run_pass(stage, 0, NULL);
    }
    run_pass(stage, 0, "label");
    if (stage.scene->render_pass) {
        ittg_rig_name(stage.rig, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)stage.scene->render_pass,
                      "named pass");
        run_pass(stage, 0, "label");
    }
}

/* Only the first pass has a label of its own: "inner". */
static void passes_under_labels(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_rig_push_label(stage.rig, commands, "outer");
    ittg_rig_push_label(stage.rig, commands, "inner");
    ittg_rig_fill(stage.rig, commands, "closed");
    for (unsigned target = 0; target < ITTG_SCENE_TARGETS; target++) {
        ittg_scene_pass(stage.scene, commands, target, ITTG_LIGHT, NULL);
        if (target > 0)
            ittg_rig_pop_label(stage.rig, commands);
    }
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

/* Enough labels that a stamp's several slots meet the end of any block that they come from. */
static void multiview(struct ittg_stage stage)
{
    VkCommandBuffer secondary = ittg_scene_record_draw(stage.scene, "eyes", "in secondary");
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, "frame", 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_rig_push_label(stage.rig, commands, "inline");
    ittg_scene_begin_pass(stage.scene, commands, 0, 0);
    for (int i = 0; i < 50; i++)
        ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, "in pass");
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_pop_label(stage.rig, commands);

    ittg_rig_push_label(stage.rig, commands, "delegated");
    ittg_scene_begin_pass(stage.scene, commands, 1, SECONDARY_CONTENTS);
    vkCmdExecuteCommands(commands, 1, &secondary);
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_pop_label(stage.rig, commands);

    ittg_rig_fill(stage.rig, commands, "after");
    ittg_rig_end(commands);
    ittg_rig_run(stage.rig, commands);
    ittg_rig_run(stage.rig, commands);
}

/* Three subpasses of two views each and no attachment. */
static VkRenderPass create_three_subpasses(VkDevice device)
{
    const VkSubpassDescription2 subpass = {
        .sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
        .viewMask = 0x3,
    };
    VkRenderPassCreateInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
        .subpassCount = 3,
        .pSubpasses = (VkSubpassDescription2[]){subpass, subpass, subpass},
    };
    VkRenderPass pass;
    ITTG_MUST(vkCreateRenderPass2, device, &info, NULL, &pass);
    return pass;
}

static void empty_label(const struct ittg_rig *rig, VkCommandBuffer commands, const char *text)
{
    ittg_rig_push_label(rig, commands, text);
    ittg_rig_pop_label(rig, commands);
}

/* The middle subpass takes only secondaries. Its label breaks that rule, as programs do, and must
 * not bring a stamp with it. */
static void subpasses(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = create_three_subpasses(rig->device),
        .renderArea.extent = {32, 16},
    };
    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = begin.renderPass,
        .width = begin.renderArea.extent.width,
        .height = begin.renderArea.extent.height,
        .layers = 1,
    };
    ITTG_MUST(vkCreateFramebuffer, rig->device, &framebuffer, NULL, &begin.framebuffer);

    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    empty_label(rig, commands, "first");
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    empty_label(rig, commands, "second");
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    empty_label(rig, commands, "third");
    vkCmdEndRenderPass(commands);
    ittg_rig_run(rig, ittg_rig_end(commands));

    vkDestroyFramebuffer(rig->device, begin.framebuffer, NULL);
    vkDestroyRenderPass(rig->device, begin.renderPass, NULL);
}

static void record_part(struct ittg_stage stage, VkCommandBuffer commands, VkRenderingFlags flags,
                        enum ittg_weight weight)
{
    ittg_scene_begin_pass(stage.scene, commands, 0, flags);
    ittg_scene_draw(stage.scene, commands, weight, NULL);
    ittg_scene_end_pass(stage.scene, commands);
}

/* One pass over three buffers, heavy in the middle one, with labels in the gaps. */
static void suspended(struct ittg_stage stage)
{
    VkCommandBuffer first = ittg_rig_begin(stage.rig, "first", 0);
    ittg_scene_prepare(stage.scene, first);
    ittg_scene_pass(stage.scene, first, 1, ITTG_LIGHT, "before");
    ittg_rig_push_label(stage.rig, first, "split");
    record_part(stage, first, SUSPENDING, ITTG_LIGHT);
    empty_label(stage.rig, first, "seam");

    VkCommandBuffer middle = ittg_rig_begin(stage.rig, "middle", 0);
    ittg_rig_push_label(stage.rig, middle, "seam");
    record_part(stage, middle, RESUMING | SUSPENDING, ITTG_HEAVY);
    ittg_rig_pop_label(stage.rig, middle);
    record_part(stage, middle, RESUMING | SUSPENDING, ITTG_LIGHT);

    VkCommandBuffer last = ittg_rig_begin(stage.rig, "last", 0);
    empty_label(stage.rig, last, "seam");
    record_part(stage, last, RESUMING, ITTG_LIGHT);
    ittg_scene_pass(stage.scene, last, 2, ITTG_LIGHT, "after");
    ittg_rig_pop_label(stage.rig, last);

    VkCommandBuffer buffers[] = {ittg_rig_end(first), ittg_rig_end(middle), ittg_rig_end(last)};
    for (int i = 0; i < 6; i++)
        ittg_rig_run_batch(stage.rig, ittg_rig_batch(ITTG_COUNT(buffers), buffers));
}

/* A buffer with no part of the pass lies in the gap, and so does a secondary's boundary. */
static void suspended_over_gaps(struct ittg_stage stage)
{
    VkCommandBuffer first = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_prepare(stage.scene, first);
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)stage.scene->targets[0].view,
                  "split");
    record_part(stage, first, SUSPENDING, ITTG_LIGHT);

    VkCommandBuffer idle = ittg_rig_begin(stage.rig, NULL, 0);
    empty_label(stage.rig, idle, "seam");

    VkCommandBuffer secondary =
        ittg_rig_begin_secondary(stage.rig, NULL, 0, (VkCommandBufferInheritanceInfo){0});
    record_part(stage, secondary, RESUMING | SUSPENDING, ITTG_LIGHT);
    ittg_rig_end(secondary);

    VkCommandBuffer last = ittg_rig_begin(stage.rig, NULL, 0);
    vkCmdExecuteCommands(last, 1, &secondary);
    record_part(stage, last, RESUMING, ITTG_LIGHT);

    VkCommandBuffer buffers[] = {ittg_rig_end(first), ittg_rig_end(idle), ittg_rig_end(last)};
    ittg_rig_run_batch(stage.rig, ittg_rig_batch(ITTG_COUNT(buffers), buffers));
}

const struct ittg_scenario ittg_pass_scenarios[] = {
    {"weights", weights, .scene = true},
    {"pass-names", pass_names, .scene = true},
    {"passes-under-labels", passes_under_labels, .scene = true},
    {"multiview", multiview, .scene = true, .view_mask = 0x7},
    {"subpasses", subpasses, .scene = false},
    {"suspended", suspended, .scene = true},
    {"suspended-over-gaps", suspended_over_gaps, .scene = true},
    {0},
};

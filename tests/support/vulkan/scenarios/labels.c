#include "tests/support/vulkan/scenarios/scenarios.h"

#include <string.h>

static VkDebugUtilsLabelEXT label_of(const char *text)
{
    return (VkDebugUtilsLabelEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = text,
    };
}

static void nested_labels(struct ittg_stage stage)
{
    ITTG_LOAD(stage.rig, vkCmdInsertDebugUtilsLabelEXT);
    VkDebugUtilsLabelEXT mark = label_of("mark");

    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_rig_push_label(stage.rig, commands, "outer");
    ittg_rig_fill(stage.rig, commands, "inner");
    vkCmdInsertDebugUtilsLabelEXT(commands, &mark);
    ittg_rig_fill(stage.rig, commands, "inner");
    ittg_rig_pop_label(stage.rig, commands);

    for (int depth = 0; depth < 100; depth++)
        ittg_rig_push_label(stage.rig, commands, "deep");
    ittg_rig_fill(stage.rig, commands, NULL);
    for (int depth = 0; depth < 100; depth++)
        ittg_rig_pop_label(stage.rig, commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

static void many_labels(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_rig_fill(stage.rig, commands, NULL);
    for (int i = 0; i < 2500; i++) {
        ittg_rig_push_label(stage.rig, commands, "one of many");
        ittg_rig_pop_label(stage.rig, commands);
    }
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
    vkFreeCommandBuffers(stage.rig->device, stage.rig->pool, 1, &commands);
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "afterwards"));
}

static VkCommandBuffer record_opening(const struct ittg_rig *rig, const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    ittg_rig_push_label(rig, commands, label);
    ittg_rig_fill(rig, commands, NULL);
    return ittg_rig_end(commands);
}

static VkCommandBuffer record_closing(const struct ittg_rig *rig)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    ittg_rig_fill(rig, commands, NULL);
    ittg_rig_pop_label(rig, commands);
    return ittg_rig_end(commands);
}

/* Recorded backwards: labels pair in the order of submission, not of recording. */
static void spanning_labels(struct ittg_stage stage)
{
    VkCommandBuffer closing = record_closing(stage.rig);
    VkCommandBuffer pair[] = {record_opening(stage.rig, "two buffers"), closing};
    VkCommandBuffer opening = record_opening(stage.rig, "three submits");

    ittg_rig_run(stage.rig, opening);
    ittg_rig_run_batch(stage.rig, ittg_rig_batch(ITTG_COUNT(pair), pair));
    ittg_rig_run(stage.rig, closing);
}

/* The stray end breaks a rule of Vulkan, but programs do it. */
static void unbalanced_labels(struct ittg_stage stage)
{
    ittg_rig_run(stage.rig, record_closing(stage.rig));
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "after the stray end"));
    ittg_rig_run(stage.rig, record_opening(stage.rig, "left open"));
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "after the open one"));
}

static void queue_labels(struct ittg_stage stage)
{
    ITTG_LOAD(stage.rig, vkQueueBeginDebugUtilsLabelEXT);
    ITTG_LOAD(stage.rig, vkQueueEndDebugUtilsLabelEXT);
    ITTG_LOAD(stage.rig, vkQueueInsertDebugUtilsLabelEXT);
    VkDebugUtilsLabelEXT label = label_of("on the queue");
    VkDebugUtilsLabelEXT mark = label_of("mark"), empty = label_of("around nothing");
    VkCommandBuffer commands = ittg_rig_record_fill(stage.rig, NULL, "in the buffer");

    ittg_rig_run(stage.rig, commands);
    vkQueueBeginDebugUtilsLabelEXT(stage.rig->queue, &label);
    ittg_rig_run(stage.rig, commands);
    vkQueueInsertDebugUtilsLabelEXT(stage.rig->queue, &mark);
    ittg_rig_run(stage.rig, commands);
    vkQueueEndDebugUtilsLabelEXT(stage.rig->queue);
    vkQueueBeginDebugUtilsLabelEXT(stage.rig->queue, &empty);
    vkQueueEndDebugUtilsLabelEXT(stage.rig->queue);
    ittg_rig_run(stage.rig, commands);
}

/* Each argument names a buffer and its label. The text is gone by the time of the submit. */
static void given_names(struct ittg_stage stage)
{
    for (char **text = stage.arguments; *text; text++) {
        VkCommandBuffer commands = ittg_rig_record_fill(stage.rig, *text, *text);
        memset(*text, '?', strlen(*text));
        ittg_rig_run(stage.rig, commands);
    }
}

/* One submit unnamed, two and three under a first and a second name, four with names removed. */
static void renamed_objects(struct ittg_stage stage)
{
    static const char *const names[][2] = {
        {NULL, NULL}, {"first queue", "first buffer"}, {"second queue", "second buffer"}, {"", ""}};
    VkCommandBuffer commands = ittg_rig_record_fill(stage.rig, NULL, NULL);
    for (size_t i = 0; i < ITTG_COUNT(names); i++) {
        ittg_rig_name(stage.rig, VK_OBJECT_TYPE_QUEUE, (uintptr_t)stage.rig->queue, names[i][0]);
        ittg_rig_name(stage.rig, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, names[i][1]);
        for (size_t run = 0; run <= i; run++)
            ittg_rig_run_quietly(stage.rig, commands);
    }
}

const struct ittg_scenario ittg_label_scenarios[] = {
    {"nested-labels", nested_labels, .scene = false},
    {"many-labels", many_labels, .scene = false},
    {"spanning-labels", spanning_labels, .scene = false},
    {"unbalanced-labels", unbalanced_labels, .scene = false},
    {"queue-labels", queue_labels, .scene = false},
    {"given-names", given_names, .scene = false},
    {"renamed-objects", renamed_objects, .scene = false},
    {0},
};

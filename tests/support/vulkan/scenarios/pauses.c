/* The program pauses its own recording, so that each pause falls between two known calls. The
 * argument is the itt-trace command. */
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void control(struct ittg_stage stage, char *action)
{
    char *words[] = {stage.arguments[0], "control", "capture.bin", action, NULL};
    pid_t child;
    int status;
    ittg_rig_require(words[0] && !posix_spawn(&child, words[0], NULL, NULL, words, environ) &&
                         waitpid(child, &status, 0) == child && status == 0,
                     "itt-trace control to succeed");
}

static void paused(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkCommandBuffer reused = ittg_rig_record_fill(rig, NULL, "reused");
    ittg_rig_run(rig, reused);

    VkCommandBuffer held = ittg_rig_record_fill(rig, NULL, "finished in the pause");
    VkSubmitInfo batch = ittg_rig_batch(1, &held);
    struct ittg_timeline_use gate = {.wait = 1};
    ittg_rig_use_timeline(rig, &batch, &gate);
    ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, rig->fence);
    control(stage, "pause");
    ittg_rig_signal_timeline(rig, gate.wait);
    ittg_rig_wait(rig);

    VkCommandBuffer late = ittg_rig_record_fill(rig, NULL, "recorded in the pause");
    for (int i = 0; i < 40; i++)
        ittg_rig_run(rig, i % 2 ? reused : ittg_rig_record_fill(rig, NULL, "only in the pause"));
    control(stage, "resume");
    ittg_rig_run(rig, late);
    ittg_rig_run(rig, reused);
}

static void finished(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    VkCommandBuffer reused = ittg_rig_record_fill(rig, NULL, "reused");
    ittg_rig_run(rig, reused);

    void *runtime = dlopen("libitt_trace.so", RTLD_LAZY | RTLD_NOLOAD);
    void (*finish)(void) = runtime ? dlsym(runtime, "ittg_run_finish") : NULL;
    ittg_rig_require(finish, "the runtime");
    if (finish)
        finish();
    puts("finished");
    ittg_rig_run(rig, ittg_rig_record_fill(rig, NULL, "too late"));
    ittg_rig_run(rig, reused);
}

static void slots_run_out_in_a_pause(struct ittg_stage stage)
{
    control(stage, "pause");
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    for (int i = 0; i < 2500; i++)
        ittg_rig_fill(stage.rig, commands, "one of many");
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
    vkFreeCommandBuffers(stage.rig->device, stage.rig->pool, 1, &commands);
    control(stage, "resume");
    ittg_rig_run(stage.rig, ittg_rig_record_fill(stage.rig, NULL, "afterwards"));
}

/* Each of these runs one submit within the label: after its begin, or, given null, before its end.
 */

static void step_in_buffer(const struct ittg_rig *rig, const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    if (label)
        ittg_rig_push_label(rig, commands, label);
    ittg_rig_fill(rig, commands, NULL);
    if (!label)
        ittg_rig_pop_label(rig, commands);
    ittg_rig_run(rig, ittg_rig_end(commands));
}

static void step_on_queue(const struct ittg_rig *rig, const char *label)
{
    ITTG_LOAD(rig, vkQueueBeginDebugUtilsLabelEXT);
    ITTG_LOAD(rig, vkQueueEndDebugUtilsLabelEXT);
    VkDebugUtilsLabelEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = label};
    if (label)
        vkQueueBeginDebugUtilsLabelEXT(rig->queue, &info);
    ittg_rig_run(rig, ittg_rig_record_fill(rig, NULL, NULL));
    if (!label)
        vkQueueEndDebugUtilsLabelEXT(rig->queue);
}

static void cross_pause(struct ittg_stage stage,
                        void (*step)(const struct ittg_rig *, const char *))
{
    const struct ittg_rig *rig = stage.rig;
    step(rig, "across");
    step(rig, "into the pause");
    control(stage, "pause");
    step(rig, NULL);
    step(rig, "within");
    step(rig, NULL);
    step(rig, "out of the pause");
    control(stage, "resume");
    step(rig, NULL);
    step(rig, NULL);
    step(rig, "afterwards");
    step(rig, NULL);
}

static void buffer_labels_cross_pause(struct ittg_stage stage)
{
    cross_pause(stage, step_in_buffer);
}

static void queue_labels_cross_pause(struct ittg_stage stage)
{
    cross_pause(stage, step_on_queue);
}

const struct ittg_scenario ittg_pause_scenarios[] = {
    {"paused", paused, .scene = false},
    {"finished", finished, .scene = false},
    {"slots-run-out-in-a-pause", slots_run_out_in_a_pause, .scene = false},
    {"buffer-labels-cross-pause", buffer_labels_cross_pause, .scene = false},
    {"queue-labels-cross-pause", queue_labels_cross_pause, .scene = false},
    {0},
};

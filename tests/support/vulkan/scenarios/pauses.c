/* The program pauses its own recording, so that each pause falls between two known calls. */
#include "capture/format.h"
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static void set_paused(bool paused)
{
    int file = open("capture.bin", O_RDWR);
    struct ittg_file_header *header =
        mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ittg_rig_require(header != MAP_FAILED, "a capture");
    if (paused)
        __atomic_fetch_or(&header->control, 1, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(&header->control, ~1u, __ATOMIC_SEQ_CST);
    munmap(header, sizeof(*header));
    close(file);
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
    set_paused(true);
    ittg_rig_signal_timeline(rig, gate.wait);
    ittg_rig_wait(rig);

    VkCommandBuffer late = ittg_rig_record_fill(rig, NULL, "recorded in the pause");
    for (int i = 0; i < 40; i++)
        ittg_rig_run(rig, i % 2 ? reused : ittg_rig_record_fill(rig, NULL, "only in the pause"));
    set_paused(false);
    ittg_rig_run(rig, late);
    ittg_rig_run(rig, reused);
}

static void slots_run_out_in_a_pause(struct ittg_stage stage)
{
    set_paused(true);
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    for (int i = 0; i < 2500; i++)
        ittg_rig_fill(stage.rig, commands, "one of many");
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
    vkFreeCommandBuffers(stage.rig->device, stage.rig->pool, 1, &commands);
    set_paused(false);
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

static void cross_pause(const struct ittg_rig *rig,
                        void (*step)(const struct ittg_rig *, const char *))
{
    step(rig, "across");
    step(rig, "into the pause");
    set_paused(true);
    step(rig, NULL);
    step(rig, "within");
    step(rig, NULL);
    step(rig, "out of the pause");
    set_paused(false);
    step(rig, NULL);
    step(rig, NULL);
    step(rig, "afterwards");
    step(rig, NULL);
}

static void buffer_labels_cross_pause(struct ittg_stage stage)
{
    cross_pause(stage.rig, step_in_buffer);
}

static void queue_labels_cross_pause(struct ittg_stage stage)
{
    cross_pause(stage.rig, step_on_queue);
}

const struct ittg_scenario ittg_pause_scenarios[] = {
    {"paused", paused, .scene = false},
    {"slots-run-out-in-a-pause", slots_run_out_in_a_pause, .scene = false},
    {"buffer-labels-cross-pause", buffer_labels_cross_pause, .scene = false},
    {"queue-labels-cross-pause", queue_labels_cross_pause, .scene = false},
    {0},
};

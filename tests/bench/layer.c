/* bench-layer DRAWS: frames of six labelled passes, which share that many draws. "plain" and
 * "traced" draw them on two instances, of which one has the layer. A "game" has ITT tasks too, and
 * whichever layers the environment names. */
#include "tests/bench/rounds.h"
#include "tests/support/vulkan/scene.h"

#include <ittnotify.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAMES_IN_FLIGHT 2
#define PASSES 6
#define TASKS_PER_GAME_FRAME 50

static long draws_per_frame;

static struct side {
    struct ittg_rig rig;
    struct ittg_scene scene;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence fences[FRAMES_IN_FLIGHT];
    unsigned long frames;
} plain, traced;

static void open_side(struct side *side, const char *layer)
{
    const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = layer != NULL,
        .ppEnabledLayerNames = &layer,
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &extension,
    };
    VkInstance instance;
    ITTG_MUST(vkCreateInstance, &info, NULL, &instance);
    side->rig = ittg_rig_open((struct ittg_rig_options){.instance = instance});
    side->scene = ittg_scene_create(&side->rig, "render-pass", 0);

    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        side->commands[i] =
            ittg_rig_allocate(&side->rig, side->rig.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        ITTG_MUST(vkCreateFence, side->rig.device, &fence, NULL, &side->fences[i]);
    }
}

static void submit_frame(const struct side *side, VkCommandBuffer commands, VkFence fence)
{
    static const char *const labels[PASSES] = {"shadow", "depth", "light", "fog", "bloom", "hud"};

    ittg_rig_restart(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (unsigned pass = 0; pass < PASSES; pass++) {
        if (pass % ITTG_SCENE_TARGETS == 0)
            ittg_scene_prepare(&side->scene, commands);
        ittg_rig_push_label(&side->rig, commands, labels[pass]);
        ittg_scene_begin_pass(&side->scene, commands, pass % ITTG_SCENE_TARGETS, 0);
        for (long draw = pass; draw < draws_per_frame; draw += PASSES)
            ittg_scene_draw(&side->scene, commands, ITTG_LIGHT, NULL);
        ittg_scene_end_pass(&side->scene, commands);
        ittg_rig_pop_label(&side->rig, commands);
    }
    ittg_rig_end(commands);
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    ITTG_MUST(vkQueueSubmit, side->rig.queue, 1, &batch, fence);
}

static void draw_frames(struct side *side, const char *layer, long count)
{
    if (!side->frames)
        open_side(side, layer);
    for (; count; count--, side->frames++) {
        const VkFence *fence = &side->fences[side->frames % FRAMES_IN_FLIGHT];
        ITTG_MUST(vkWaitForFences, side->rig.device, 1, fence, VK_TRUE, UINT64_MAX);
        ITTG_MUST(vkResetFences, side->rig.device, 1, fence);
        submit_frame(side, side->commands[side->frames % FRAMES_IN_FLIGHT], *fence);
    }
}

static void draw_plain(long count)
{
    draw_frames(&plain, NULL, count);
}

static void draw_traced(long count)
{
    draw_frames(&traced, "VK_LAYER_itt_trace", count);
}

static void play_game(long count)
{
    __itt_domain *domain = __itt_domain_create("game");
    __itt_string_handle *name = __itt_string_handle_create("update");

    for (; count; count--) {
        __itt_frame_begin_v3(domain, NULL);
        for (int task = 0; task < TASKS_PER_GAME_FRAME; task++) {
            __itt_task_begin(domain, __itt_null, __itt_null, name);
            __itt_task_end(domain);
        }
        draw_plain(1);
        __itt_frame_end_v3(domain, NULL);
    }
}

int main(int argc, char **argv)
{
    ittg_rig_require(argc == 2, "a number of draws");
    draws_per_frame = strtol(argv[1], NULL, 10);
    ittg_rig_require(freopen("/dev/null", "w", stdout), "a place for the rig's log");
    int status = serve_rounds((struct subject[]){
        {"plain", draw_plain}, {"traced", draw_traced}, {"game", play_game}, {0}});
    _Exit(status); /* A driver's threads may still be drawing. */
}

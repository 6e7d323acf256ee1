/* What the Vulkan layer adds to a frame. One process draws the same frames on two instances, only
 * one of which has the layer. The frames draw next to nothing, so this is the worst case as a
 * ratio.
 *
 *     bench-layer [DRAWS]    that many draws in a frame; else one in each pass
 */
#include "tests/bench/measure.h"
#include "tests/support/vulkan/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ROUNDS 31
#define FRAMES_IN_FLIGHT 2
#define PASSES 6
#define MOST_FRAMES_PER_ROUND 100
#define MOST_DRAWS_PER_ROUND 100000

static long draws_per_frame = PASSES;

struct side {
    struct ittg_rig rig;
    struct ittg_scene scene;
    VkCommandBuffer commands[FRAMES_IN_FLIGHT];
    VkFence fences[FRAMES_IN_FLIGHT];
};

struct cost {
    double calls_ns; /* Recording and submitting. */
    double frame_ns;
};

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

static void close_side(struct side *side)
{
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        vkDestroyFence(side->rig.device, side->fences[i], NULL);
    ittg_scene_destroy(&side->scene);
    ittg_rig_close(&side->rig);
    vkDestroyInstance(side->rig.instance, NULL);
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

static struct cost measure(const struct side *side)
{
    long frames = MOST_DRAWS_PER_ROUND / draws_per_frame;
    frames = frames < MOST_FRAMES_PER_ROUND ? frames : MOST_FRAMES_PER_ROUND;
    VkDevice device = side->rig.device;
    double calls_ns = 0, start_ns = read_ns(CLOCK_MONOTONIC);

    for (int frame = 0; frame < frames; frame++) {
        const VkFence *fence = &side->fences[frame % FRAMES_IN_FLIGHT];
        ITTG_MUST(vkWaitForFences, device, 1, fence, VK_TRUE, UINT64_MAX);
        ITTG_MUST(vkResetFences, device, 1, fence);
        calls_ns -= read_ns(CLOCK_MONOTONIC);
        submit_frame(side, side->commands[frame % FRAMES_IN_FLIGHT], *fence);
        calls_ns += read_ns(CLOCK_MONOTONIC);
    }
    ITTG_MUST(vkDeviceWaitIdle, device);
    return (struct cost){calls_ns / frames, (read_ns(CLOCK_MONOTONIC) - start_ns) / frames};
}

static void print_cost(FILE *out, const char *what, double *plain_ns, const double *traced_ns)
{
    double ratios[ROUNDS], added_ns[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        ratios[i] = traced_ns[i] / plain_ns[i];
        added_ns[i] = traced_ns[i] - plain_ns[i];
    }
    struct spread ratio = spread_of(ratios, ROUNDS);
    fprintf(out, "  %-26s %5.2f x (%.2f to %.2f)   %+.1f us on %.1f\n", what, ratio.median,
            ratio.low, ratio.high, spread_of(added_ns, ROUNDS).median / 1e3,
            spread_of(plain_ns, ROUNDS).median / 1e3);
}

int main(int argc, char **argv)
{
    struct side sides[2];
    double calls_ns[2][ROUNDS], frame_ns[2][ROUNDS];

    if (argc > 1)
        draws_per_frame = strtol(argv[1], NULL, 10);
    ittg_rig_require(draws_per_frame > 0 && draws_per_frame <= MOST_DRAWS_PER_ROUND,
                     "from 1 to 100000 draws");

    /* The rig logs its calls on stdout. */
    FILE *out = fdopen(dup(STDOUT_FILENO), "w");
    ittg_rig_require(out && freopen("/dev/null", "w", stdout), "an output");
    open_side(&sides[0], NULL);
    open_side(&sides[1], "VK_LAYER_itt_trace");

    for (int round = 0; round < ROUNDS; round++) {
        for (int traced = 0; traced < 2; traced++) {
            struct cost cost = measure(&sides[traced]);
            calls_ns[traced][round] = cost.calls_ns;
            frame_ns[traced][round] = cost.frame_ns;
        }
    }

    VkPhysicalDeviceProperties device;
    vkGetPhysicalDeviceProperties(sides[0].rig.physical_device, &device);
    fprintf(out,
            "A frame of %ld draws in %d labelled passes at detail %s, against no layer, on %s\n",
            draws_per_frame, PASSES, getenv("ITT_TRACE_DETAIL") ?: "passes", device.deviceName);
    print_cost(out, "recording and submitting", calls_ns[0], calls_ns[1]);
    print_cost(out, "frame time", frame_ns[0], frame_ns[1]);

    close_side(&sides[0]);
    close_side(&sides[1]);
    return fclose(out) != 0;
}

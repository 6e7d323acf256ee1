/*
 * itt-trace-demo: a small Vulkan program, built like a game, to try the tracer on.
 *
 * Time advances by a fixed step, so that a frame's picture depends on its number alone.
 */
#include "apps/demo/flock.h"
#include "apps/demo/options.h"
#include "apps/demo/renderer.h"
#include "apps/demo/screenshot.h"
#include "apps/demo/slowdowns.h"
#include "apps/demo/trace.h"
#include "apps/demo/window.h"

#include <glib.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

#define STEP_S (1.0 / 60)
#define SPLASH_PERIOD_FRAMES 70
#define SPLASH_FRAMES 8

struct demo {
    struct demo_options options;
    struct demo_flock *flock;
    struct demo_gpu gpu;
    struct demo_window *window; /* NULL offscreen. */
    struct demo_renderer *renderer;
    struct demo_scene scene;
    uint64_t frame;
};

__itt_domain *demo_domain;

/* Sways around the pool, looking at its middle. */
static void move_camera(struct demo_scene *scene, VkExtent2D size)
{
    DEMO_TASK(demo_domain, "Move camera");
    const float distance = 17, pitch = 0.24f, half_height = 0.5f;
    float half_width = half_height * size.width / size.height;
    float yaw = 0.3f * sinf(0.2f * scene->time_s);
    demo_vec4 level = {sinf(yaw), 0, cosf(yaw), 0}, vertical = {0, 1, 0, 0};

    scene->forward = cosf(pitch) * level - sinf(pitch) * vertical;
    scene->up = half_height * (sinf(pitch) * level + cosf(pitch) * vertical);
    scene->right = half_width * (demo_vec4){cosf(yaw), 0, -sinf(yaw), 0};
    scene->eye = 2.2f * vertical - distance * scene->forward;
}

static demo_vec4 splash(uint64_t frame)
{
    uint64_t number = frame / SPLASH_PERIOD_FRAMES, age = frame % SPLASH_PERIOD_FRAMES;
    if (age == 0)
        DEMO_MARK("Splash");
    return (demo_vec4){6 * sinf(2.4f * number), age < SPLASH_FRAMES, -3 * cosf(1.7f * number), 0};
}

static void update(struct demo *demo)
{
    const struct demo_options *options = &demo->options;
    struct demo_scene *scene = &demo->scene;

    DEMO_TASK(demo_domain, "Update");
    scene->time_s = demo->frame * STEP_S;
    scene->parity = demo->frame % 2;
    scene->gpu_load = options->gpu_load;
    scene->splash = splash(demo->frame);
    demo_flock_start_step(demo->flock, scene->time_s, scene->fireflies);
    move_camera(scene, demo_renderer_picture(demo->renderer).size);
    demo_slowdowns_apply(options, demo->frame, demo->renderer);
    demo_flock_finish_step(demo->flock);
}

static void render(struct demo *demo)
{
    DEMO_TASK(demo_domain, "Render");
    demo_renderer_wait(demo->renderer);
    if (demo->window)
        demo_window_show(demo->window, demo->renderer, &demo->scene);
    else
        demo_renderer_draw(demo->renderer, &demo->scene, NULL);
    if (demo->options.take_turns)
        DEMO_CHECK(vkQueueWaitIdle, demo->gpu.queue);
}

static void run(struct demo *demo)
{
    gint64 start_us = g_get_monotonic_time();
    do {
        /* With a window the presents are the frames, and marks would make a second series. */
        if (!demo->window)
            __itt_frame_begin_v3(demo_domain, NULL);
        demo_slowdowns_run_scripts(&demo->options, demo->frame);
        update(demo);
        render(demo);
        if (!demo->window)
            __itt_frame_end_v3(demo_domain, NULL);
    } while (++demo->frame < demo->options.frames &&
             (!demo->window || demo_window_poll(demo->window)));
    DEMO_CHECK(vkDeviceWaitIdle, demo->gpu.device);

    printf("%" PRIu64 " frame%s in %.2f s on %s\n", demo->frame, demo->frame == 1 ? "" : "s",
           (g_get_monotonic_time() - start_us) / 1e6, demo->gpu.properties.deviceName);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    struct demo demo = {.options = demo_options_parse(argc, argv)};
    VkExtent2D size = {demo.options.width, demo.options.height};

    /* As in most engines, domains and threads exist long before Vulkan loads any layer. */
    demo_domain = __itt_domain_create("demo");
    __itt_thread_set_name("Main");
    demo.flock = demo_flock_create();

    if (demo.options.offscreen) {
        demo_gpu_init_instance(&demo.gpu, NULL, 0);
        demo_gpu_init_device(&demo.gpu, VK_NULL_HANDLE);
    } else {
        demo.window = demo_window_create(&demo.gpu, size);
    }
    demo.renderer = demo_renderer_create(&demo.gpu, size);
    DEMO_MARK("Ready");

    run(&demo);
    if (demo.options.screenshot)
        demo_screenshot_save(&demo.gpu, demo_renderer_picture(demo.renderer),
                             demo.options.screenshot);

    demo_renderer_destroy(demo.renderer);
    if (demo.window)
        demo_window_destroy(demo.window);
    demo_gpu_finish(&demo.gpu);
    demo_flock_destroy(demo.flock);
    g_free(demo.options.screenshot);
    return 0;
}

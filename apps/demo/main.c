/*
 * itt-trace-demo: a small Vulkan program, built like a game, to try the tracer on.
 *
 * Time advances by a fixed step, so that a frame's picture depends on its number alone.
 */
#include "apps/demo/flock.h"
#include "apps/demo/options.h"
#include "apps/demo/plants.h"
#include "apps/demo/renderer.h"
#include "apps/demo/screenshot.h"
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
    struct ittg_options options;
    struct ittg_flock *flock;
    struct ittg_gpu gpu;
    struct ittg_window *window; /* NULL offscreen. */
    struct ittg_renderer *renderer;
    struct ittg_scene scene;
    uint64_t frame;
};

__itt_domain *ittg_demo_domain;

/* Sways around the pool, looking at its middle. */
static void move_camera(struct ittg_scene *scene, VkExtent2D size)
{
    ITTG_TASK(ittg_demo_domain, "Move camera");
    const float distance = 17, pitch = 0.24f, half_height = 0.5f;
    float half_width = half_height * size.width / size.height;
    float yaw = 0.3f * sinf(0.2f * scene->time_s);
    ittg_vec4 level = {sinf(yaw), 0, cosf(yaw), 0}, vertical = {0, 1, 0, 0};

    scene->forward = cosf(pitch) * level - sinf(pitch) * vertical;
    scene->up = half_height * (sinf(pitch) * level + cosf(pitch) * vertical);
    scene->right = half_width * (ittg_vec4){cosf(yaw), 0, -sinf(yaw), 0};
    scene->eye = 2.2f * vertical - distance * scene->forward;
}

static ittg_vec4 splash(uint64_t frame)
{
    uint64_t number = frame / SPLASH_PERIOD_FRAMES, age = frame % SPLASH_PERIOD_FRAMES;
    if (age == 0)
        ITTG_MARK("Splash");
    return (ittg_vec4){6 * sinf(2.4f * number), age < SPLASH_FRAMES, -3 * cosf(1.7f * number), 0};
}

static void update(struct demo *demo)
{
    const struct ittg_options *options = &demo->options;
    struct ittg_scene *scene = &demo->scene;

    ITTG_TASK(ittg_demo_domain, "Update");
    scene->time_s = demo->frame * STEP_S;
    scene->parity = demo->frame % 2;
    scene->gpu_load = options->gpu_load;
    scene->splash = splash(demo->frame);
    ittg_flock_start_step(demo->flock, scene->time_s, scene->fireflies);
    move_camera(scene, ittg_renderer_picture(demo->renderer).size);
    ittg_plant(options, demo->frame, demo->renderer);
    ittg_flock_finish_step(demo->flock);
}

static void render(struct demo *demo)
{
    ITTG_TASK(ittg_demo_domain, "Render");
    ittg_renderer_wait(demo->renderer);
    if (demo->window)
        ittg_window_show(demo->window, demo->renderer, &demo->scene);
    else
        ittg_renderer_draw(demo->renderer, &demo->scene, NULL);
    if (demo->options.take_turns)
        ITTG_CHECK(vkQueueWaitIdle, demo->gpu.queue);
}

static void run(struct demo *demo)
{
    gint64 start_us = g_get_monotonic_time();
    do {
        /* With a window the presents are the frames, and marks would make a second series. */
        if (!demo->window)
            __itt_frame_begin_v3(ittg_demo_domain, NULL);
        update(demo);
        render(demo);
        if (!demo->window)
            __itt_frame_end_v3(ittg_demo_domain, NULL);
    } while (++demo->frame < demo->options.frames &&
             (!demo->window || ittg_window_poll(demo->window)));
    ITTG_CHECK(vkDeviceWaitIdle, demo->gpu.device);

    printf("%" PRIu64 " frame%s in %.2f s on %s\n", demo->frame, demo->frame == 1 ? "" : "s",
           (g_get_monotonic_time() - start_us) / 1e6, demo->gpu.properties.deviceName);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    struct demo demo = {.options = ittg_options_parse(argc, argv)};
    VkExtent2D size = {demo.options.width, demo.options.height};

    /* As in most engines, domains and threads exist long before Vulkan loads any layer. */
    ittg_demo_domain = __itt_domain_create("demo");
    __itt_thread_set_name("Main");
    demo.flock = ittg_flock_create();

    if (demo.options.offscreen) {
        ittg_gpu_init_instance(&demo.gpu, NULL, 0);
        ittg_gpu_init_device(&demo.gpu, VK_NULL_HANDLE);
    } else {
        demo.window = ittg_window_create(&demo.gpu, size);
    }
    demo.renderer = ittg_renderer_create(&demo.gpu, size);
    ITTG_MARK("Ready");

    run(&demo);
    if (demo.options.screenshot)
        ittg_screenshot_save(&demo.gpu, ittg_renderer_picture(demo.renderer),
                             demo.options.screenshot);

    ittg_renderer_destroy(demo.renderer);
    if (demo.window)
        ittg_window_destroy(demo.window);
    ittg_gpu_finish(&demo.gpu);
    ittg_flock_destroy(demo.flock);
    g_free(demo.options.screenshot);
    return 0;
}

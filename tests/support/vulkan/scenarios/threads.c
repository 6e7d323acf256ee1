/* Threads that do everything at once, on the test driver. They draw with no lock, which would hide
 * the layer's races from ThreadSanitizer. */
#include "tests/support/vulkan/newer.h"
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <ittnotify.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* tests/e2e/vulkan/test_layer_threads.py has the same. */
#define WORKERS 4
#define SWAPCHAINS_EACH 5
#define FRAMES_EACH 10
#define DEVICES_EACH 5

struct worker {
    pthread_t thread;
    char name[32];
    struct ittg_rig rig;     /* With a pool and a fence of its own, and one of the two queues. */
    struct ittg_scene scene; /* All workers draw with the same objects. */
    VkCommandBuffer shared;  /* All workers submit it. */
    bool renames, pauses;
};

static pthread_barrier_t naming_is_over;

static void name_pass(const struct ittg_scene *scene, const char *name)
{
    ittg_rig_name(scene->rig, VK_OBJECT_TYPE_RENDER_PASS, (uintptr_t)scene->render_pass, name);
}

/* A pass on the shared scene, and one with a secondary on objects that live for this frame. */
static void run_frame(const struct worker *worker)
{
    const struct ittg_rig *rig = &worker->rig;
    struct ittg_scene own = ittg_scene_create(rig, "render-pass", 0);
    name_pass(&own, worker->name);
    VkCommandBuffer secondary = ittg_scene_record_draw(&own, "secondary", NULL);
    VkCommandBuffer commands = ittg_rig_begin(rig, worker->name, 0);
    ittg_scene_pass(&worker->scene, commands, 0, ITTG_LIGHT, NULL);
    ittg_scene_begin_pass(&own, commands, 0, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(commands, 1, &secondary);
    ittg_scene_end_pass(&own, commands);

    ittg_rig_submit(rig, worker->shared);
    ittg_rig_run(rig, ittg_rig_end(commands));
    vkFreeCommandBuffers(rig->device, rig->pool, 2, (VkCommandBuffer[]){commands, secondary});
    ittg_scene_destroy(&own);
}

static void present_to_new_surface(const struct worker *worker)
{
    const struct ittg_rig *rig = &worker->rig;
    VkHeadlessSurfaceCreateInfoEXT headless = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR};
    VkSwapchainKHR swapchain;
    uint32_t image;
    VkPresentInfoKHR present = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                .pSwapchains = &swapchain, .pImageIndices = &image};

    ITTG_MUST(vkCreateHeadlessSurfaceEXT, rig->instance, &headless, NULL, &info.surface);
    ITTG_MUST(vkCreateSwapchainKHR, rig->device, &info, NULL, &swapchain);
    for (int i = 0; i < FRAMES_EACH; i++) {
        ITTG_MUST(vkAcquireNextImageKHR, rig->device, swapchain, UINT64_MAX, VK_NULL_HANDLE,
                  rig->fence, &image);
        ittg_rig_wait(rig);
        if (worker->renames)
            name_pass(&worker->scene, "shared");
        if (worker->pauses && i % 2 == 0)
            __itt_pause();
        else if (worker->pauses)
            __itt_resume();
        run_frame(worker);
        ITTG_MUST(vkQueuePresentKHR, rig->queue, &present);
    }
    vkDestroySwapchainKHR(rig->device, swapchain, NULL);
    vkDestroySurfaceKHR(rig->instance, info.surface, NULL);
}

/* Loader 1.3.239 searches its instances with no lock, to name an object or look up a function. So
 * none may come or go meanwhile. */
static void run_on_new_device(void)
{
    static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&loader_lock);
    struct ittg_rig rig = ittg_rig_open((struct ittg_rig_options){0});
    pthread_mutex_unlock(&loader_lock);
    ittg_rig_run(&rig, ittg_rig_record_fill(&rig, NULL, NULL));
    pthread_mutex_lock(&loader_lock);
    ittg_rig_close(&rig);
    pthread_mutex_unlock(&loader_lock);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct ittg_rig *rig = &worker->rig;
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};

    ITTG_MUST(vkCreateFence, rig->device, &fence, NULL, &rig->fence);
    for (int i = 0; i < SWAPCHAINS_EACH; i++) {
        rig->pool = ittg_rig_create_pool(rig, rig->family);
        present_to_new_surface(worker);
        vkDestroyCommandPool(rig->device, rig->pool, NULL);
    }
    vkDestroyFence(rig->device, rig->fence, NULL);

    pthread_barrier_wait(&naming_is_over);
    for (int i = 0; i < DEVICES_EACH; i++)
        run_on_new_device();
    return NULL;
}

/* With "pausing" as the second argument, the first worker pauses the recording now and then. */
static void everything_at_once(struct ittg_stage stage)
{
    const struct ittg_rig *rig = stage.rig;
    bool pauses = stage.arguments[1] && strcmp(stage.arguments[1], "pausing") == 0;
    struct worker workers[WORKERS];

    name_pass(stage.scene, "shared");
    VkCommandBuffer shared =
        ittg_rig_begin(rig, "shared", VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    ittg_scene_dispatch(stage.scene, shared, ITTG_LIGHT, NULL);
    ittg_rig_end(shared);
    pthread_barrier_init(&naming_is_over, NULL, WORKERS);
    for (uint32_t i = 0; i < WORKERS; i++) {
        struct worker *worker = &workers[i];
        VkDeviceQueueInfo2 queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL,
                                    rig->options.queue_flags, rig->family, i % 2};
        *worker = (struct worker){.rig = *rig,
                                  .scene = *stage.scene,
                                  .shared = shared,
                                  .renames = i == 0,
                                  .pauses = i == 0 && pauses};
        snprintf(worker->name, sizeof(worker->name), "worker %u", i);
        vkGetDeviceQueue2(rig->device, &queue, &worker->rig.queue);
        ittg_rig_require(!pthread_create(&worker->thread, NULL, work, worker), "a thread");
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i].thread, NULL);
}

static const char *headless_extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME,
                                            VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};

const struct ittg_scenario ittg_thread_scenarios[] = {
    {"everything-at-once", everything_at_once, .scene = true,
     .options = {.second_queue = true,
                 .queue_flags = ITTG_QUEUE_INTERNALLY_SYNCHRONIZED,
                 .extension = ITTG_INTERNALLY_SYNCHRONIZED_QUEUES,
                 .surface_extensions = headless_extensions,
                 .surface_extension_count = ITTG_COUNT(headless_extensions)}},
    {0},
};

#include "tests/corpus/engine/swapchain.h"

#include "tests/support/vulkan/scene.h"

#include <stdlib.h>

#define IN_FLIGHT 2
#define IMAGES 3
#define SIDE 64

/* The rig's own macro logs each call, which a game would not. */
#define MUST(call) ittg_rig_require((call) == VK_SUCCESS, #call " to succeed")

struct slot {
    VkCommandBuffer commands;
    VkFence done;
    VkSemaphore acquired, drawn;
};

static struct ittg_rig rig;
static struct ittg_scene scene;
static VkSurfaceKHR surface;
static VkSwapchainKHR swapchain;
static struct slot slots[IN_FLIGHT];
static uint64_t submitted;
static bool waits_for_presents;

static void open_slot(struct slot *slot)
{
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                                     .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    slot->commands = ittg_rig_allocate(&rig, rig.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    MUST(vkCreateFence(rig.device, &fence, NULL, &slot->done));
    MUST(vkCreateSemaphore(rig.device, &semaphore, NULL, &slot->acquired));
    MUST(vkCreateSemaphore(rig.device, &semaphore, NULL, &slot->drawn));
}

static void open_window(void)
{
    const VkHeadlessSurfaceCreateInfoEXT headless = {
        .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    MUST(vkCreateHeadlessSurfaceEXT(rig.instance, &headless, NULL, &surface));
    const VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = IMAGES,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = {SIDE, SIDE},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode =
            getenv("SCENE_VSYNC") ? VK_PRESENT_MODE_FIFO_KHR : VK_PRESENT_MODE_IMMEDIATE_KHR,
    };
    MUST(vkCreateSwapchainKHR(rig.device, &info, NULL, &swapchain));
    if (getenv("SCENE_REFRESH")) {
        ITTG_LOAD(&rig, vkGetRefreshCycleDurationGOOGLE);
        MUST(vkGetRefreshCycleDurationGOOGLE(rig.device, swapchain,
                                             &(VkRefreshCycleDurationGOOGLE){0}));
    }
}

static void close_window(void)
{
    MUST(vkDeviceWaitIdle(rig.device));
    vkDestroySwapchainKHR(rig.device, swapchain, NULL);
    vkDestroySurfaceKHR(rig.instance, surface, NULL);
}

static void open_swapchain(void)
{
    static const char *extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME,
                                       VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME};
    rig = ittg_rig_open((struct ittg_rig_options){
        .extension = waits_for_presents        ? VK_KHR_PRESENT_WAIT_EXTENSION_NAME
                     : getenv("SCENE_REFRESH") ? VK_GOOGLE_DISPLAY_TIMING_EXTENSION_NAME
                                               : NULL,
        .surface_extensions = extensions,
        .surface_extension_count = ITTG_COUNT(extensions)});
    scene = ittg_scene_create(&rig, "render-pass", 0);
    open_window();
    for (int i = 0; i < IN_FLIGHT; i++)
        open_slot(&slots[i]);
}

static void wait_for_slot(const struct slot *slot, enum gpu_wait wait)
{
    if (wait == GPU_POLL_FENCE) {
        while (vkGetFenceStatus(rig.device, slot->done) == VK_NOT_READY)
            continue;
    } else if (wait == GPU_WAIT_TIMELINE) {
        const VkSemaphoreWaitInfo info = {
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
            .semaphoreCount = 1,
            .pSemaphores = &rig.timeline,
            .pValues = &(uint64_t){submitted < IN_FLIGHT ? 0 : submitted + 1 - IN_FLIGHT},
        };
        MUST(vkWaitSemaphores(rig.device, &info, UINT64_MAX));
    } else {
        MUST(vkWaitForFences(rig.device, 1, &slot->done, VK_TRUE, UINT64_MAX));
    }
}

static void record_pass(VkCommandBuffer commands, unsigned target, const char *name, int draws)
{
    ittg_rig_push_label(&rig, commands, name);
    ittg_scene_begin_pass(&scene, commands, target, 0);
    for (int i = 0; i < draws; i++)
        ittg_scene_draw(&scene, commands, ITTG_LIGHT, NULL);
    ittg_scene_end_pass(&scene, commands);
    ittg_rig_pop_label(&rig, commands);
}

static void record(VkCommandBuffer commands, int lighting_draws)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    MUST(vkBeginCommandBuffer(commands, &info));
    ittg_scene_prepare(&scene, commands);
    record_pass(commands, 0, "Shadows", 1);
    record_pass(commands, 1, "Lighting", lighting_draws);
    MUST(vkEndCommandBuffer(commands));
}

static void submit(const struct slot *slot, bool on_timeline)
{
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .signalSemaphoreValueCount = 2,
        .pSignalSemaphoreValues = (uint64_t[]){0, ++submitted},
    };
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = on_timeline ? &values : NULL,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &slot->acquired,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &slot->commands,
        .signalSemaphoreCount = on_timeline ? 2 : 1,
        .pSignalSemaphores = (VkSemaphore[]){slot->drawn, rig.timeline},
    };
    if (!on_timeline)
        MUST(vkResetFences(rig.device, 1, &slot->done));
    MUST(vkQueueSubmit(rig.queue, 1, &batch, on_timeline ? VK_NULL_HANDLE : slot->done));
}

void swapchain_draw(int lighting_draws, enum gpu_wait wait)
{
    if (!swapchain)
        open_swapchain();
    const struct slot *slot = &slots[submitted % IN_FLIGHT];
    uint32_t image;

    wait_for_slot(slot, wait);
    MUST(vkAcquireNextImageKHR(rig.device, swapchain, UINT64_MAX, slot->acquired, VK_NULL_HANDLE,
                               &image));
    record(slot->commands, lighting_draws);
    submit(slot, wait == GPU_WAIT_TIMELINE);
    const VkPresentIdKHR id = {VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, 1, &submitted};
    const VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .pNext = waits_for_presents ? &id : NULL,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &slot->drawn,
        .swapchainCount = 1,
        .pSwapchains = &swapchain,
        .pImageIndices = &image,
    };
    MUST(vkQueuePresentKHR(rig.queue, &info));
    if (wait == GPU_TAKE_TURNS)
        wait_for_slot(slot, wait);
}

void swapchain_replace(void)
{
    close_window();
    open_window();
}

void swapchain_allow_present_waits(void)
{
    waits_for_presents = true;
}

void swapchain_wait_until_shown(int frame)
{
    ITTG_LOAD(&rig, vkWaitForPresentKHR);
    MUST(vkWaitForPresentKHR(rig.device, swapchain, (uint64_t)frame + 1, UINT64_MAX));
}

void swapchain_close(void)
{
    close_window();
    for (int i = 0; i < IN_FLIGHT; i++) {
        vkDestroyFence(rig.device, slots[i].done, NULL);
        vkDestroySemaphore(rig.device, slots[i].acquired, NULL);
        vkDestroySemaphore(rig.device, slots[i].drawn, NULL);
    }
    ittg_scene_destroy(&scene);
    ittg_rig_close(&rig);
}

/* vulkan-windowed SCENARIO: the scenarios that present. */
#include "tests/support/vulkan/rig.h"

#include <GLFW/glfw3.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_WINDOWS 2
#define MAX_IMAGES 16
#define SIDE 64

struct window {
    GLFWwindow *handle;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[MAX_IMAGES];
};

/* Retires the window's swapchain, if it has one. */
static void create_swapchain(const struct ittg_rig *rig, struct window *window)
{
    VkSurfaceCapabilitiesKHR limits;
    ITTG_MUST(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, rig->physical_device, window->surface,
              &limits);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = limits.minImageCount,
        .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
        .imageExtent = limits.currentExtent.width == UINT32_MAX ? (VkExtent2D){SIDE, SIDE}
                                                                : limits.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = limits.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .oldSwapchain = window->swapchain,
    };
    ITTG_MUST(vkCreateSwapchainKHR, rig->device, &info, NULL, &window->swapchain);
    vkDestroySwapchainKHR(rig->device, info.oldSwapchain, NULL);

    uint32_t count;
    ITTG_MUST(vkGetSwapchainImagesKHR, rig->device, window->swapchain, &count, NULL);
    ittg_rig_require(count <= MAX_IMAGES, "fewer images");
    ITTG_MUST(vkGetSwapchainImagesKHR, rig->device, window->swapchain, &count, window->images);
}

static struct window open_window(const struct ittg_rig *rig)
{
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    struct window window = {.handle = glfwCreateWindow(SIDE, SIDE, "test", NULL, NULL)};
    ittg_rig_require(window.handle, "a window");
    ITTG_MUST(glfwCreateWindowSurface, rig->instance, window.handle, NULL, &window.surface);
    create_swapchain(rig, &window);
    return window;
}

static void close_window(const struct ittg_rig *rig, struct window *window)
{
    ITTG_MUST(vkDeviceWaitIdle, rig->device);
    vkDestroySwapchainKHR(rig->device, window->swapchain, NULL);
    vkDestroySurfaceKHR(rig->instance, window->surface, NULL);
    glfwDestroyWindow(window->handle);
}

static void make_presentable(VkCommandBuffer commands, VkImage image)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1},
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* One submit, and one present that names all the windows. */
static void show_frame(const struct ittg_rig *rig, const struct window *windows, uint32_t count)
{
    VkSwapchainKHR swapchains[MAX_WINDOWS];
    uint32_t images[MAX_WINDOWS];
    VkResult results[MAX_WINDOWS];
    VkCommandBuffer commands = ittg_rig_begin(rig, "frame", 0);
    for (uint32_t i = 0; i < count; i++) {
        swapchains[i] = windows[i].swapchain;
        results[i] = VK_ERROR_UNKNOWN;
        ITTG_MUST(vkAcquireNextImageKHR, rig->device, swapchains[i], UINT64_MAX, VK_NULL_HANDLE,
                  rig->fence, &images[i]);
        ittg_rig_wait(rig);
        make_presentable(commands, windows[i].images[images[i]]);
    }
    ittg_rig_fill(rig, commands, "fill");
    ittg_rig_run(rig, ittg_rig_end(commands));

    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .swapchainCount = count,
        .pSwapchains = swapchains,
        .pImageIndices = images,
        .pResults = results,
    };
    ITTG_MUST(vkQueuePresentKHR, rig->queue, &info);
    for (uint32_t i = 0; i < count; i++)
        ittg_rig_require(results[i] == VK_SUCCESS, "a result for each swapchain");
}

static void show_frames(const struct ittg_rig *rig, const struct window *windows, uint32_t count,
                        int frames)
{
    for (int i = 0; i < frames; i++)
        show_frame(rig, windows, count);
}

/* Ten frames in both windows, and five more in the first. */
static void two_swapchains(const struct ittg_rig *rig, const struct window *first)
{
    struct window windows[] = {*first, open_window(rig)};
    show_frames(rig, windows, 2, 10);
    close_window(rig, &windows[1]);
    show_frames(rig, windows, 1, 5);
}

static VkCommandBuffer record_dispatches(const struct ittg_rig *rig, int count)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, NULL, 0);
    for (int i = 0; i < count; i++)
        vkCmdDispatch(commands, 1, 1, 1);
    return ittg_rig_end(commands);
}

/* The last dispatch is the one that uses the image. Without semaphores, fences order the calls. */
static void show_dispatches(const struct ittg_rig *rig, const struct window *window, int count,
                            const VkSemaphore *acquired, const VkSemaphore *drawn)
{
    static const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    uint32_t image, semaphore_count = acquired != NULL;
    if (count > 1)
        ittg_rig_submit(rig, record_dispatches(rig, count - 1));
    ITTG_MUST(vkAcquireNextImageKHR, rig->device, window->swapchain, UINT64_MAX,
              acquired ? *acquired : VK_NULL_HANDLE, acquired ? VK_NULL_HANDLE : rig->fence,
              &image);
    if (!acquired)
        ittg_rig_wait(rig);

    VkCommandBuffer commands = record_dispatches(rig, 1);
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    batch.waitSemaphoreCount = batch.signalSemaphoreCount = semaphore_count;
    batch.pWaitSemaphores = acquired;
    batch.pWaitDstStageMask = &stages;
    batch.pSignalSemaphores = drawn;
    ittg_rig_run_batch(rig, batch);
    VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .waitSemaphoreCount = semaphore_count,
        .pWaitSemaphores = drawn,           .swapchainCount = 1,
        .pSwapchains = &window->swapchain,  .pImageIndices = &image};
    ITTG_MUST(vkQueuePresentKHR, rig->queue, &info);
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
}

/* Ten frames of five dispatches in the first window, and of one in the second. They have no
 * pipeline, which suits only the test driver. */
static void unequal_windows(const struct ittg_rig *rig, const struct window *first, bool by_fence)
{
    static const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    struct window second = open_window(rig);
    VkSemaphore acquired, drawn;
    ITTG_MUST(vkCreateSemaphore, rig->device, &info, NULL, &acquired);
    ITTG_MUST(vkCreateSemaphore, rig->device, &info, NULL, &drawn);
    for (int i = 0; i < 10; i++) {
        show_dispatches(rig, first, 5, by_fence ? NULL : &acquired, &drawn);
        show_dispatches(rig, &second, 1, by_fence ? NULL : &acquired, &drawn);
    }
    close_window(rig, &second);
    vkDestroySemaphore(rig->device, acquired, NULL);
    vkDestroySemaphore(rig->device, drawn, NULL);
}

/* Five frames each: at first, after a handover, after a gap with no swapchain, in a new window. */
static void recreated(const struct ittg_rig *rig, struct window *window)
{
    show_frames(rig, window, 1, 5);
    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    create_swapchain(rig, window);
    show_frames(rig, window, 1, 5);

    ITTG_MUST(vkQueueWaitIdle, rig->queue);
    vkDestroySwapchainKHR(rig->device, window->swapchain, NULL);
    window->swapchain = VK_NULL_HANDLE;
    create_swapchain(rig, window);
    show_frames(rig, window, 1, 5);

    close_window(rig, window);
    *window = open_window(rig);
    show_frames(rig, window, 1, 5);
}

int main(int argc, char **argv)
{
    const char *scenario = argc == 2 ? argv[1] : "";
    setlinebuf(stdout);
    ittg_rig_require(glfwInit(), "a display");
    struct ittg_rig_options options = {0};
    options.surface_extensions =
        glfwGetRequiredInstanceExtensions(&options.surface_extension_count);
    struct ittg_rig rig = ittg_rig_open(options);
    struct window window = open_window(&rig);

    if (strcmp(scenario, "two-swapchains") == 0) {
        two_swapchains(&rig, &window);
    } else if (strcmp(scenario, "unequal-windows") == 0) {
        unequal_windows(&rig, &window, false);
    } else if (strcmp(scenario, "unequal-windows-by-fence") == 0) {
        unequal_windows(&rig, &window, true);
    } else if (strcmp(scenario, "recreated") == 0) {
        recreated(&rig, &window);
    } else if (strcmp(scenario, "frozen") == 0) {
        recreated(&rig, &window);
        puts("stopping");
        pause();
    } else if (strcmp(scenario, "late-crash") == 0) {
        show_frames(&rig, &window, 1, 10);
        close_window(&rig, &window);
        usleep(1400000);
        raise(SIGKILL);
    } else {
        ittg_rig_require(strcmp(scenario, "killed") == 0, "the name of a scenario");
        show_frames(&rig, &window, 1, 25);
        raise(SIGKILL);
    }

    close_window(&rig, &window);
    ittg_rig_close(&rig);
    glfwTerminate();
    return 0;
}

#include "apps/demo/window.h"

#include "apps/demo/options.h"
#include "apps/demo/trace.h"

#include <GLFW/glfw3.h>
#include <glib.h>
#include <stdlib.h>

struct demo_window {
    const struct demo_gpu *gpu;
    GLFWwindow *handle;
    VkSurfaceKHR surface;

    VkSwapchainKHR swapchain;
    VkExtent2D size;
    bool stale; /* The swapchain no longer suits the window. */
    uint32_t image_count;
    VkImage *images;
    VkSemaphore *copied; /* Each image has one, as only its next acquire ends a present. */

    VkSemaphore acquired[DEMO_FRAMES_IN_FLIGHT];
    VkCommandBuffer commands[DEMO_FRAMES_IN_FLIGHT];
    uint64_t presented;
};

static VkSemaphore create_semaphore(VkDevice device)
{
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore;
    DEMO_CHECK(vkCreateSemaphore, device, &info, NULL, &semaphore);
    return semaphore;
}

static VkSurfaceFormatKHR choose_format(const struct demo_window *window)
{
    VkPhysicalDevice physical = window->gpu->physical;
    uint32_t count;
    DEMO_CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR, physical, window->surface, &count, NULL);
    VkSurfaceFormatKHR *formats = g_newa(VkSurfaceFormatKHR, count);
    DEMO_CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR, physical, window->surface, &count, formats);
    for (uint32_t i = 0; i < count; i++)
        if (formats[i].format == VK_FORMAT_B8G8R8A8_SRGB ||
            formats[i].format == VK_FORMAT_R8G8B8A8_SRGB)
            return formats[i];
    demo_fail(EXIT_FAILURE, "the display has no 8-bit sRGB format; try --offscreen");
}

static VkSurfaceCapabilitiesKHR get_capabilities(const struct demo_window *window)
{
    for (;;) {
        VkSurfaceCapabilitiesKHR can;
        DEMO_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, window->gpu->physical,
                   window->surface, &can);
        if (can.currentExtent.width == UINT32_MAX) { /* On Wayland the program decides. */
            int width, height;
            glfwGetFramebufferSize(window->handle, &width, &height);
            can.currentExtent = (VkExtent2D){width, height};
        }
        if (can.currentExtent.width && can.currentExtent.height)
            return can;
        glfwWaitEvents(); /* The window is minimised. */
    }
}

static void destroy_swapchain(struct demo_window *window)
{
    for (uint32_t i = 0; i < window->image_count; i++)
        vkDestroySemaphore(window->gpu->device, window->copied[i], NULL);
    g_free(window->copied);
    g_free(window->images);
    vkDestroySwapchainKHR(window->gpu->device, window->swapchain, NULL);
}

static void replace_swapchain(struct demo_window *window)
{
    VkDevice device = window->gpu->device;
    VkSurfaceCapabilitiesKHR can = get_capabilities(window);
    if (!(can.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        demo_fail(EXIT_FAILURE, "the driver cannot copy to a window; try --offscreen");
    VkSurfaceFormatKHR format = choose_format(window);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = can.minImageCount + (can.minImageCount != can.maxImageCount),
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = can.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = can.currentTransform,
        /* The lowest bit on offer. The picture is opaque, so any will do. */
        .compositeAlpha = can.supportedCompositeAlpha & -can.supportedCompositeAlpha,
        .presentMode = VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE,
        .oldSwapchain = window->swapchain,
    };
    VkSwapchainKHR swapchain;
    DEMO_CHECK(vkCreateSwapchainKHR, device, &info, NULL, &swapchain);
    destroy_swapchain(window);
    window->swapchain = swapchain;
    window->size = can.currentExtent;
    window->stale = false;

    DEMO_CHECK(vkGetSwapchainImagesKHR, device, swapchain, &window->image_count, NULL);
    window->images = g_new(VkImage, window->image_count);
    DEMO_CHECK(vkGetSwapchainImagesKHR, device, swapchain, &window->image_count, window->images);
    window->copied = g_new(VkSemaphore, window->image_count);
    for (uint32_t i = 0; i < window->image_count; i++)
        window->copied[i] = create_semaphore(device);
}

static _Noreturn void fail_to_open(const char *advice)
{
    const char *cause = NULL;
    glfwGetError(&cause);
    demo_fail(EXIT_FAILURE, "cannot open a window (%s). %s",
              cause ? g_strescape(cause, NULL) : "no cause given", advice);
}

struct demo_window *demo_window_create(struct demo_gpu *gpu, VkExtent2D size)
{
    struct demo_window *window = g_new0(struct demo_window, 1);
    window->gpu = gpu;

    if (!glfwInit())
        fail_to_open("Set DISPLAY, or try --offscreen.");
    uint32_t count;
    const char **extensions = glfwGetRequiredInstanceExtensions(&count);
    demo_gpu_init_instance(gpu, extensions, count);
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    window->handle = glfwCreateWindow(size.width, size.height, "itt-trace demo", NULL, NULL);
    if (!window->handle ||
        glfwCreateWindowSurface(gpu->instance, window->handle, NULL, &window->surface) < 0)
        fail_to_open("Try --offscreen.");
    glfwSetInputMode(window->handle, GLFW_STICKY_KEYS, GLFW_TRUE);

    demo_gpu_init_device(gpu, window->surface);
    for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++) {
        window->acquired[i] = create_semaphore(gpu->device);
        window->commands[i] = demo_commands_create(gpu, "Window commands");
    }
    replace_swapchain(window);
    return window;
}

static bool equal(VkExtent2D a, VkExtent2D b)
{
    return a.width == b.width && a.height == b.height;
}

bool demo_window_poll(struct demo_window *window)
{
    glfwPollEvents();
    int width, height;
    glfwGetFramebufferSize(window->handle, &width, &height);
    window->stale |= !equal(window->size, (VkExtent2D){width, height});
    return !glfwWindowShouldClose(window->handle) &&
           glfwGetKey(window->handle, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}

static void check_swapchain(struct demo_window *window, VkResult result, const char *call)
{
    if (result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR)
        window->stale = true;
    else
        demo_gpu_check(result, call);
}

static uint32_t acquire(struct demo_window *window, VkSemaphore acquired)
{
    uint32_t index;
    VkResult result;
    do {
        if (window->stale) {
            DEMO_CHECK(vkDeviceWaitIdle, window->gpu->device);
            replace_swapchain(window);
            DEMO_MARK("Resized");
        }
        result = vkAcquireNextImageKHR(window->gpu->device, window->swapchain, UINT64_MAX, acquired,
                                       VK_NULL_HANDLE, &index);
        check_swapchain(window, result, "vkAcquireNextImageKHR");
    } while (result == VK_ERROR_OUT_OF_DATE_KHR);
    return index;
}

static void record_copy(const struct demo_gpu *gpu, VkCommandBuffer commands,
                        struct demo_picture picture, VkImage target)
{
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    VkImageMemoryBarrier before = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = target,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1},
    };
    VkImageMemoryBarrier after = before;
    after.srcAccessMask = before.dstAccessMask;
    after.dstAccessMask = 0;
    after.oldLayout = before.newLayout;
    after.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    VkImageSubresourceLayers color = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    VkOffset3D corner = {picture.size.width, picture.size.height, 1};
    VkImageBlit region = {color, {{0}, corner}, color, {{0}, corner}};

    demo_commands_begin(commands);
    demo_label_begin(gpu, commands, "Copy to window");
    vkCmdPipelineBarrier(commands, transfer, transfer, 0, 0, NULL, 0, NULL, 1, &before);
    vkCmdBlitImage(commands, picture.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target,
                   before.newLayout, 1, &region, VK_FILTER_NEAREST);
    vkCmdPipelineBarrier(commands, transfer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0,
                         NULL, 1, &after);
    gpu->end_label(commands);
    DEMO_CHECK(vkEndCommandBuffer, commands);
}

void demo_window_show(struct demo_window *window, struct demo_renderer *renderer,
                      const struct demo_scene *scene)
{
    int slot = window->presented++ % DEMO_FRAMES_IN_FLIGHT;
    uint32_t index = acquire(window, window->acquired[slot]);
    /* The sizes differ only under a new swapchain, which left the device idle. */
    if (!equal(demo_renderer_picture(renderer).size, window->size))
        demo_renderer_resize(renderer, window->size);

    record_copy(window->gpu, window->commands[slot], demo_renderer_picture(renderer),
                window->images[index]);
    VkSubmitInfo copy = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &window->acquired[slot],
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_TRANSFER_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &window->commands[slot],
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &window->copied[index],
    };
    demo_renderer_draw(renderer, scene, &copy);

    VkPresentInfoKHR present = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &window->copied[index],
        .swapchainCount = 1,
        .pSwapchains = &window->swapchain,
        .pImageIndices = &index,
    };
    check_swapchain(window, vkQueuePresentKHR(window->gpu->queue, &present), "vkQueuePresentKHR");
}

void demo_window_destroy(struct demo_window *window)
{
    destroy_swapchain(window);
    for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
        vkDestroySemaphore(window->gpu->device, window->acquired[i], NULL);
    vkDestroySurfaceKHR(window->gpu->instance, window->surface, NULL);
    glfwDestroyWindow(window->handle);
    g_free(window);
}

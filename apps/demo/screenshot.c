#include "apps/demo/screenshot.h"

#include "apps/demo/options.h"

#include <cairo.h>
#include <errno.h>
#include <glib.h>

static void read_back(const struct demo_gpu *gpu, struct demo_picture picture, VkBuffer buffer)
{
    VkCommandBuffer commands = demo_commands_create(gpu, "Screenshot commands");
    demo_commands_begin(commands);
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
                                .imageExtent = {picture.size.width, picture.size.height, 1}};
    vkCmdCopyImageToBuffer(commands, picture.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer, 1,
                           &region);
    demo_commands_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT);
    DEMO_CHECK(vkEndCommandBuffer, commands);

    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    DEMO_CHECK(vkQueueSubmit, gpu->queue, 1, &batch, VK_NULL_HANDLE);
    DEMO_CHECK(vkQueueWaitIdle, gpu->queue);
}

void demo_screenshot_save(const struct demo_gpu *gpu, struct demo_picture picture, const char *path)
{
    int stride = 4 * picture.size.width;
    struct demo_buffer pixels =
        demo_buffer_create(gpu, (VkDeviceSize)stride * picture.size.height, 0, DEMO_MEMORY_HOST);
    read_back(gpu, picture, pixels.handle);

    cairo_surface_t *surface = cairo_image_surface_create_for_data(
        pixels.mapped, CAIRO_FORMAT_RGB24, picture.size.width, picture.size.height, stride);
    cairo_status_t status = cairo_surface_write_to_png(surface, path);
    if (status != CAIRO_STATUS_SUCCESS) {
        const char *cause =
            status == CAIRO_STATUS_WRITE_ERROR ? g_strerror(errno) : cairo_status_to_string(status);
        demo_fail(DEMO_EXIT_USAGE, "cannot write \"%s\": %s", g_strescape(path, NULL), cause);
    }
    cairo_surface_destroy(surface);
    demo_buffer_destroy(gpu, pixels);
}

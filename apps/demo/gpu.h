/*
 * The Vulkan device and the plumbing around it. All Vulkan work is on the main thread, and a call
 * that fails ends the demo with a message.
 */
#ifndef ITTG_APPS_DEMO_GPU_H
#define ITTG_APPS_DEMO_GPU_H

#include <stdint.h>
#include <vulkan/vulkan.h>

#define DEMO_FRAMES_IN_FLIGHT 2
#define DEMO_CHECK(call, ...) demo_gpu_check(call(__VA_ARGS__), #call)

struct demo_gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue; /* Draws, computes and presents. */
    VkCommandPool pool;
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
};

struct demo_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped; /* NULL unless it is host-visible. */
};

struct demo_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
};

enum demo_memory {
    DEMO_MEMORY_DEVICE = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    DEMO_MEMORY_HOST = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
};

void demo_gpu_check(VkResult result, const char *call);

/* Two steps, as a window's surface needs the instance and then decides the device. Offscreen
 * there are no extensions and no surface. The caller may choose `physical` and set `properties`. */
void demo_gpu_init_instance(struct demo_gpu *gpu, const char **extensions, uint32_t count);
void demo_gpu_init_device(struct demo_gpu *gpu, VkSurfaceKHR surface);
void demo_gpu_finish(struct demo_gpu *gpu);

/* A queue family that can do all that the demo needs, or -1. */
int demo_gpu_find_family(VkPhysicalDevice physical, VkSurfaceKHR surface);

void demo_gpu_name(const struct demo_gpu *gpu, VkObjectType type, uint64_t handle,
                   const char *name);

/* The command buffer lives as long as the device. */
VkCommandBuffer demo_commands_create(const struct demo_gpu *gpu, const char *name);
void demo_commands_begin(VkCommandBuffer commands);
void demo_label_begin(const struct demo_gpu *gpu, VkCommandBuffer commands, const char *name);

/* Whatever the stages in `from` wrote, those in `to` will see. */
void demo_commands_barrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                           VkPipelineStageFlags to);

/* Transfers may write to any buffer. */
struct demo_buffer demo_buffer_create(const struct demo_gpu *gpu, VkDeviceSize size,
                                      VkBufferUsageFlags usage, enum demo_memory memory);
void demo_buffer_destroy(const struct demo_gpu *gpu, struct demo_buffer buffer);

struct demo_image demo_image_create(const struct demo_gpu *gpu, VkExtent2D size, VkFormat format,
                                    VkImageUsageFlags usage);
void demo_image_destroy(const struct demo_gpu *gpu, struct demo_image image);

#endif

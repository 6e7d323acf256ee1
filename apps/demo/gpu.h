/*
 * The Vulkan device and the plumbing around it. All Vulkan work is on the main thread, and a call
 * that fails ends the demo with a message.
 */
#ifndef ITTG_APPS_DEMO_GPU_H
#define ITTG_APPS_DEMO_GPU_H

#include <stdint.h>
#include <vulkan/vulkan.h>

#define ITTG_FRAMES_IN_FLIGHT 2
#define ITTG_CHECK(call, ...) ittg_gpu_check(call(__VA_ARGS__), #call)

struct ittg_gpu {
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

struct ittg_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped; /* NULL unless it is host-visible. */
};

struct ittg_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
};

enum ittg_memory {
    ITTG_MEMORY_DEVICE = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    ITTG_MEMORY_HOST = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
};

void ittg_gpu_check(VkResult result, const char *call);

/* Two steps, as a window's surface needs the instance and then decides the device. Offscreen
 * there are no extensions and no surface. */
void ittg_gpu_init_instance(struct ittg_gpu *gpu, const char **extensions, uint32_t count);
void ittg_gpu_init_device(struct ittg_gpu *gpu, VkSurfaceKHR surface);
void ittg_gpu_finish(struct ittg_gpu *gpu);

void ittg_gpu_name(const struct ittg_gpu *gpu, VkObjectType type, uint64_t handle,
                   const char *name);

/* The command buffer lives as long as the device. */
VkCommandBuffer ittg_commands_create(const struct ittg_gpu *gpu, const char *name);
void ittg_commands_begin(VkCommandBuffer commands);
void ittg_label_begin(const struct ittg_gpu *gpu, VkCommandBuffer commands, const char *name);

/* Whatever the stages in `from` wrote, those in `to` will see. */
void ittg_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to);

/* Transfers may write to any buffer. */
struct ittg_buffer ittg_buffer_create(const struct ittg_gpu *gpu, VkDeviceSize size,
                                      VkBufferUsageFlags usage, enum ittg_memory memory);
void ittg_buffer_destroy(const struct ittg_gpu *gpu, struct ittg_buffer buffer);

struct ittg_image ittg_image_create(const struct ittg_gpu *gpu, VkExtent2D size, VkFormat format,
                                    VkImageUsageFlags usage);
void ittg_image_destroy(const struct ittg_gpu *gpu, struct ittg_image image);

#endif

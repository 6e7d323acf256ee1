#include "apps/demo/gpu.h"

#include "apps/demo/options.h"

#include <glib.h>
#include <stdlib.h>

#define DRIVER_ADVICE                                                                         \
    "Install your GPU's Vulkan driver, or mesa-vulkan-drivers to draw on the CPU, and check " \
    "VK_DRIVER_FILES and VK_ICD_FILENAMES if they are set."

void demo_gpu_check(VkResult result, const char *call)
{
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        demo_fail(EXIT_FAILURE, "%s ran out of memory; try a smaller --size", call);
    if (result == VK_ERROR_DEVICE_LOST)
        demo_fail(EXIT_FAILURE, "%s lost the device; try a smaller --gpu-load or --size", call);
    if (result < 0)
        demo_fail(EXIT_FAILURE, "%s failed with VkResult %d", call, result);
}

void demo_gpu_init_instance(struct demo_gpu *gpu, const char **extensions, uint32_t count)
{
    const char **names = g_newa(const char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = extensions[i];
    names[count] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME; /* The loader itself provides it. */

    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "itt-trace-demo",
                                                 .apiVersion = VK_API_VERSION_1_0},
        .enabledExtensionCount = count + 1,
        .ppEnabledExtensionNames = names,
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        demo_fail(EXIT_FAILURE, "found no Vulkan driver. " DRIVER_ADVICE);
    demo_gpu_check(result, "vkCreateInstance");

#define LOAD(name) (PFN_##name) vkGetInstanceProcAddr(gpu->instance, #name)
    gpu->set_name = LOAD(vkSetDebugUtilsObjectNameEXT);
    gpu->begin_label = LOAD(vkCmdBeginDebugUtilsLabelEXT);
    gpu->end_label = LOAD(vkCmdEndDebugUtilsLabelEXT);
#undef LOAD
}

int demo_gpu_find_family(VkPhysicalDevice physical, VkSurfaceKHR surface)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t count;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *families = g_newa(VkQueueFamilyProperties, count);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        VkBool32 presents = !surface;
        if (surface)
            vkGetPhysicalDeviceSurfaceSupportKHR(physical, i, surface, &presents);
        if (presents && (families[i].queueFlags & needed) == needed)
            return i;
    }
    return -1;
}

static int rank(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void choose_device(struct demo_gpu *gpu, VkSurfaceKHR surface)
{
    uint32_t count;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, NULL) < 0 || count == 0)
        demo_fail(EXIT_FAILURE, "found no Vulkan device. " DRIVER_ADVICE);
    VkPhysicalDevice *devices = g_newa(VkPhysicalDevice, count);
    DEMO_CHECK(vkEnumeratePhysicalDevices, gpu->instance, &count, devices);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (demo_gpu_find_family(devices[i], surface) >= 0 &&
            (!gpu->physical || rank(properties.deviceType) > rank(gpu->properties.deviceType))) {
            gpu->physical = devices[i];
            gpu->properties = properties;
        }
    }
    if (!gpu->physical)
        demo_fail(EXIT_FAILURE, "no Vulkan device can draw%s",
                  surface ? " on this display; try --offscreen" : ". " DRIVER_ADVICE);
}

void demo_gpu_init_device(struct demo_gpu *gpu, VkSurfaceKHR surface)
{
    if (!gpu->physical)
        choose_device(gpu, surface);
    uint32_t family = demo_gpu_find_family(gpu->physical, surface);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue, .enabledExtensionCount = surface ? 1 : 0,
        .ppEnabledExtensionNames = &(const char *){VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
    DEMO_CHECK(vkCreateDevice, gpu->physical, &device, NULL, &gpu->device);
    vkGetDeviceQueue(gpu->device, family, 0, &gpu->queue);
    demo_gpu_name(gpu, VK_OBJECT_TYPE_QUEUE, (uintptr_t)gpu->queue, "Main queue");

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    DEMO_CHECK(vkCreateCommandPool, gpu->device, &pool, NULL, &gpu->pool);
}

void demo_gpu_finish(struct demo_gpu *gpu)
{
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void demo_gpu_name(const struct demo_gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                          .objectType = type, .objectHandle = handle,
                                          .pObjectName = name};
    DEMO_CHECK(gpu->set_name, gpu->device, &info);
}

VkCommandBuffer demo_commands_create(const struct demo_gpu *gpu, const char *name)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = gpu->pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    DEMO_CHECK(vkAllocateCommandBuffers, gpu->device, &info, &commands);
    demo_gpu_name(gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name);
    return commands;
}

void demo_commands_begin(VkCommandBuffer commands)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    DEMO_CHECK(vkBeginCommandBuffer, commands, &info);
}

void demo_label_begin(const struct demo_gpu *gpu, VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
    gpu->begin_label(commands, &label);
}

void demo_commands_barrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                           VkPipelineStageFlags to)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static VkDeviceMemory allocate(const struct demo_gpu *gpu, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties offer;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offer);
    for (uint32_t type = 0; type < offer.memoryTypeCount; type++) {
        if (needs.memoryTypeBits >> type & 1 &&
            (offer.memoryTypes[type].propertyFlags & flags) == flags) {
            VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         type};
            VkDeviceMemory memory;
            DEMO_CHECK(vkAllocateMemory, gpu->device, &info, NULL, &memory);
            return memory;
        }
    }
    demo_fail(EXIT_FAILURE, "the device has no memory type with the flags %#x", flags);
}

struct demo_buffer demo_buffer_create(const struct demo_gpu *gpu, VkDeviceSize size,
                                      VkBufferUsageFlags usage, enum demo_memory memory)
{
    struct demo_buffer buffer = {0};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                               .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    DEMO_CHECK(vkCreateBuffer, gpu->device, &info, NULL, &buffer.handle);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    buffer.memory = allocate(gpu, needs, memory);
    DEMO_CHECK(vkBindBufferMemory, gpu->device, buffer.handle, buffer.memory, 0);
    if (memory == DEMO_MEMORY_HOST)
        DEMO_CHECK(vkMapMemory, gpu->device, buffer.memory, 0, size, 0, &buffer.mapped);
    return buffer;
}

void demo_buffer_destroy(const struct demo_gpu *gpu, struct demo_buffer buffer)
{
    vkDestroyBuffer(gpu->device, buffer.handle, NULL);
    vkFreeMemory(gpu->device, buffer.memory, NULL);
}

struct demo_image demo_image_create(const struct demo_gpu *gpu, VkExtent2D size, VkFormat format,
                                    VkImageUsageFlags usage)
{
    uint32_t max_side = gpu->properties.limits.maxImageDimension2D;
    if (MAX(size.width, size.height) > max_side)
        demo_fail(DEMO_EXIT_USAGE, "--size is limited to %u a side on this device", max_side);

    struct demo_image image;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {size.width, size.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
    DEMO_CHECK(vkCreateImage, gpu->device, &info, NULL, &image.handle);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
    image.memory = allocate(gpu, needs, DEMO_MEMORY_DEVICE);
    DEMO_CHECK(vkBindImageMemory, gpu->device, image.handle, image.memory, 0);

    bool depth = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT,
                             .levelCount = 1, .layerCount = 1},
    };
    DEMO_CHECK(vkCreateImageView, gpu->device, &view, NULL, &image.view);
    return image;
}

void demo_image_destroy(const struct demo_gpu *gpu, struct demo_image image)
{
    vkDestroyImageView(gpu->device, image.view, NULL);
    vkDestroyImage(gpu->device, image.handle, NULL);
    vkFreeMemory(gpu->device, image.memory, NULL);
}

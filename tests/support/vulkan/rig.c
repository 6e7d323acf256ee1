#include "tests/support/vulkan/rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_FAMILIES 16
#define MAX_EXTENSIONS 8

static _Thread_local const char *current_call = "";

void ittg_rig_require(bool condition, const char *expectation)
{
    if (!condition) {
        fprintf(stderr, "expected %s\n", expectation);
        exit(1);
    }
}

void ittg_rig_enter(const char *function)
{
    printf("call %s\n", function);
    current_call = function;
}

VkResult ittg_rig_leave(VkResult result)
{
    current_call = "";
    return result;
}

bool ittg_rig_made_call(const char *function)
{
    /* A tracer may wait for its own fences while the device is being destroyed. */
    if (strcmp(current_call, "vkDestroyDevice") == 0)
        return strcmp(function, "vkWaitForFences") == 0;
    if (strcmp(current_call, function) != 0)
        return false;
    current_call = ""; /* A second one is someone else's. */
    return true;
}

uint64_t ittg_rig_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static VkInstance create_instance(const struct ittg_rig_options *options)
{
    const char *extensions[MAX_EXTENSIONS] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    uint32_t count = 1;
    ittg_rig_require(options->surface_extension_count + 2 <= MAX_EXTENSIONS, "fewer extensions");
    for (uint32_t i = 0; i < options->surface_extension_count; i++)
        extensions[count++] = options->surface_extensions[i];
    if (options->instance_extension)
        extensions[count++] = options->instance_extension;

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    if (!options->bare) {
        info.pApplicationInfo = &application;
        info.enabledExtensionCount = count;
        info.ppEnabledExtensionNames = extensions;
    }
    VkInstance instance;
    ITTG_MUST(vkCreateInstance, &info, NULL, &instance);
    return instance;
}

/* The first family that has the wanted ones of graphics, compute and transfer, and no other. */
static uint32_t find_family(VkPhysicalDevice physical_device, VkQueueFlags wanted)
{
    const VkQueueFlags shaders = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count;
    vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, NULL);
    count = count < MAX_FAMILIES ? count : MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families);

    uint32_t family = 0;
    while (family < count && (families[family].queueFlags & (shaders | wanted)) != wanted)
        family++;
    ittg_rig_require(family < count, "a suitable queue family");
    return family;
}

/* In read-only memory, so that a layer which edits the program's structures crashes. */
static const void *features(bool protected)
{
    static const VkPhysicalDeviceVulkan13Features features_1_3 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE,
    };
    static const VkPhysicalDeviceVulkan12Features features_1_2 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = (void *)&features_1_3,
        .timelineSemaphore = VK_TRUE,
    };
    static const VkPhysicalDeviceVulkan11Features features_1_1[] = {
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, (void *)&features_1_2,
         .multiview = VK_TRUE},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, (void *)&features_1_2,
         .multiview = VK_TRUE, .protectedMemory = VK_TRUE},
    };
    return &features_1_1[protected];
}

static void create_device_of_all_gpus(struct ittg_rig *rig, VkDeviceCreateInfo info)
{
    VkPhysicalDeviceGroupProperties group = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES};
    uint32_t count;
    ITTG_MUST(vkEnumeratePhysicalDeviceGroups, rig->instance, &count, NULL);
    ittg_rig_require(count == 1, "one group of GPUs");
    ITTG_MUST(vkEnumeratePhysicalDeviceGroups, rig->instance, &count, &group);
    ittg_rig_require(group.physicalDeviceCount > 1, "several GPUs");
    info.pNext = &(VkDeviceGroupDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO,
                                                  info.pNext, group.physicalDeviceCount,
                                                  group.physicalDevices};
    ITTG_MUST(vkCreateDevice, rig->physical_device, &info, NULL, &rig->device);
}

static void fetch_queue(struct ittg_rig *rig)
{
    const VkDeviceQueueInfo2 info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL,
                                     rig->options.queue_flags, rig->family, 0};
    if (info.flags)
        vkGetDeviceQueue2(rig->device, &info, &rig->queue);
    else
        vkGetDeviceQueue(rig->device, rig->family, 0, &rig->queue);
}

static void create_device(struct ittg_rig *rig)
{
    const char *extensions[MAX_EXTENSIONS] = {
        VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME,
        VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME,
        VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
    };
    uint32_t extension_count = 3;
    if (rig->options.surface_extension_count)
        extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    if (rig->options.extension)
        extensions[extension_count++] = rig->options.extension;

    const float priorities[] = {1, 1};
    VkDeviceQueueCreateInfo queues[2];
    queues[0] = queues[1] = (VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .flags = rig->options.queue_flags,
        .queueFamilyIndex = rig->family,
        .queueCount = rig->options.second_queue ? 2 : 1,
        .pQueuePriorities = priorities,
    };
    queues[1].queueFamilyIndex = rig->transfer_family;
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = rig->options.transfer_queue ? 2 : 1,
        .pQueueCreateInfos = queues,
    };
    if (!rig->options.bare) {
        info.pNext = features(rig->options.queue_flags & VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT);
        info.enabledExtensionCount = extension_count;
        info.ppEnabledExtensionNames = extensions;
    }
    VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT identifiers = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT, (void *)info.pNext,
        VK_TRUE};
    if (rig->options.module_identifiers) {
        info.pNext = &identifiers;
        extensions[info.enabledExtensionCount++] = VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME;
    }
    if (rig->options.all_gpus)
        create_device_of_all_gpus(rig, info);
    else
        ITTG_MUST(vkCreateDevice, rig->physical_device, &info, NULL, &rig->device);
    fetch_queue(rig);
}

VkDeviceMemory ittg_rig_allocate_memory(const struct ittg_rig *rig, VkMemoryRequirements needs)
{
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits),
    };
    VkPhysicalDeviceMemoryProperties memory_properties;
    vkGetPhysicalDeviceMemoryProperties(rig->physical_device, &memory_properties);
    for (uint32_t type = memory_properties.memoryTypeCount; type-- > 0;) {
        VkMemoryPropertyFlags flags = memory_properties.memoryTypes[type].propertyFlags;
        if ((needs.memoryTypeBits >> type & 1) && (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            info.memoryTypeIndex = type;
    }
    VkDeviceMemory memory;
    ITTG_MUST(vkAllocateMemory, rig->device, &info, NULL, &memory);
    return memory;
}

static void create_buffer(struct ittg_rig *rig)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = ITTG_RIG_BUFFER_FLOATS * sizeof(float),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    ITTG_MUST(vkCreateBuffer, rig->device, &info, NULL, &rig->buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(rig->device, rig->buffer, &needs);
    rig->buffer_memory = ittg_rig_allocate_memory(rig, needs);
    ITTG_MUST(vkBindBufferMemory, rig->device, rig->buffer, rig->buffer_memory, 0);
}

static void create_timeline(struct ittg_rig *rig)
{
    VkSemaphoreTypeCreateInfo type = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    ITTG_MUST(vkCreateSemaphore, rig->device, &info, NULL, &rig->timeline);
}

struct ittg_rig ittg_rig_open(struct ittg_rig_options options)
{
    struct ittg_rig rig = {.options = options};
    rig.instance = options.instance ? options.instance : create_instance(&options);

    uint32_t count = 1;
    VkResult result = vkEnumeratePhysicalDevices(rig.instance, &count, &rig.physical_device);
    ittg_rig_require(result >= VK_SUCCESS && count == 1, "a Vulkan device");
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(rig.physical_device, &properties);
    printf("device %s\n", properties.deviceName);
    rig.family = find_family(rig.physical_device, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    if (options.transfer_queue)
        rig.transfer_family = find_family(rig.physical_device, VK_QUEUE_TRANSFER_BIT);

    create_device(&rig);
    ITTG_LOAD(&rig, vkCmdBeginDebugUtilsLabelEXT);
    ITTG_LOAD(&rig, vkCmdEndDebugUtilsLabelEXT);
    rig.begin_label = vkCmdBeginDebugUtilsLabelEXT;
    rig.end_label = vkCmdEndDebugUtilsLabelEXT;
    create_buffer(&rig);
    if (!options.bare)
        create_timeline(&rig);
    rig.pool = ittg_rig_create_pool(&rig, rig.family);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    ITTG_MUST(vkCreateFence, rig.device, &fence, NULL, &rig.fence);
    return rig;
}

/* Does not wait for idleness: scenarios have waited for their work, and the API asks no more. */
void ittg_rig_close(struct ittg_rig *rig)
{
    vkDestroyCommandPool(rig->device, rig->pool, NULL);
    vkDestroyFence(rig->device, rig->fence, NULL);
    vkDestroySemaphore(rig->device, rig->timeline, NULL);
    vkDestroyBuffer(rig->device, rig->buffer, NULL);
    vkFreeMemory(rig->device, rig->buffer_memory, NULL);
    ittg_rig_enter("vkDestroyDevice");
    vkDestroyDevice(rig->device, NULL);
    ittg_rig_leave(VK_SUCCESS);
    if (!rig->options.instance)
        vkDestroyInstance(rig->instance, NULL);
}

VkCommandPool ittg_rig_create_pool(const struct ittg_rig *rig, uint32_t family)
{
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = family,
    };
    VkCommandPool pool;
    ITTG_MUST(vkCreateCommandPool, rig->device, &info, NULL, &pool);
    return pool;
}

VkCommandBuffer ittg_rig_allocate(const struct ittg_rig *rig, VkCommandPool pool,
                                  VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    ITTG_MUST(vkAllocateCommandBuffers, rig->device, &info, &commands);
    return commands;
}

void ittg_rig_name(const struct ittg_rig *rig, VkObjectType type, uint64_t handle, const char *name)
{
    if (!name)
        return;
    VkDebugUtilsObjectNameInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = name,
    };
    ITTG_LOAD(rig, vkSetDebugUtilsObjectNameEXT);
    ITTG_MUST(vkSetDebugUtilsObjectNameEXT, rig->device, &info);
}

void ittg_rig_restart(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
    };
    ITTG_MUST(vkBeginCommandBuffer, commands, &info);
}

VkCommandBuffer ittg_rig_begin(const struct ittg_rig *rig, const char *name,
                               VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = ittg_rig_allocate(rig, rig->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    ittg_rig_name(rig, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name);
    ittg_rig_restart(commands, usage);
    return commands;
}

VkCommandBuffer ittg_rig_begin_secondary(const struct ittg_rig *rig, const char *name,
                                         VkCommandBufferUsageFlags usage,
                                         VkCommandBufferInheritanceInfo inheritance)
{
    VkCommandBuffer commands = ittg_rig_allocate(rig, rig->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    ittg_rig_name(rig, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, name);
    inheritance.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO;
    VkCommandBufferBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = usage,
        .pInheritanceInfo = &inheritance,
    };
    ITTG_MUST(vkBeginCommandBuffer, commands, &info);
    return commands;
}

VkCommandBuffer ittg_rig_end(VkCommandBuffer commands)
{
    ITTG_MUST(vkEndCommandBuffer, commands);
    return commands;
}

void ittg_rig_push_label(const struct ittg_rig *rig, VkCommandBuffer commands, const char *text)
{
    VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = text,
    };
    rig->begin_label(commands, &label);
}

void ittg_rig_pop_label(const struct ittg_rig *rig, VkCommandBuffer commands)
{
    rig->end_label(commands);
}

void ittg_rig_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void ittg_rig_fill(const struct ittg_rig *rig, VkCommandBuffer commands, const char *label)
{
    if (label)
        ittg_rig_push_label(rig, commands, label);
    ittg_rig_barrier(commands);
    vkCmdFillBuffer(commands, rig->buffer, 0, VK_WHOLE_SIZE, 1);
    if (label)
        ittg_rig_pop_label(rig, commands);
}

VkCommandBuffer ittg_rig_record_fill(const struct ittg_rig *rig, const char *name,
                                     const char *label)
{
    VkCommandBuffer commands = ittg_rig_begin(rig, name, 0);
    ittg_rig_fill(rig, commands, label);
    return ittg_rig_end(commands);
}

VkSubmitInfo ittg_rig_batch(uint32_t count, const VkCommandBuffer *buffers)
{
    return (VkSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = count,
        .pCommandBuffers = buffers,
    };
}

void ittg_rig_submit(const struct ittg_rig *rig, VkCommandBuffer commands)
{
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, VK_NULL_HANDLE);
}

void ittg_rig_wait(const struct ittg_rig *rig)
{
    ITTG_MUST(vkWaitForFences, rig->device, 1, &rig->fence, VK_TRUE, UINT64_MAX);
    ITTG_MUST(vkResetFences, rig->device, 1, &rig->fence);
}

VkResult ittg_rig_try_run(const struct ittg_rig *rig, VkSubmitInfo batch)
{
    uint64_t from_ns = ittg_rig_now_ns();
    VkResult result = ITTG_TRY(vkQueueSubmit, rig->queue, 1, &batch, rig->fence);
    if (result == VK_SUCCESS)
        ittg_rig_wait(rig);
    printf("window %" PRIu64 " %" PRIu64 "\n", from_ns, ittg_rig_now_ns());
    return result;
}

void ittg_rig_run_batch(const struct ittg_rig *rig, VkSubmitInfo batch)
{
    ittg_rig_require(ittg_rig_try_run(rig, batch) == VK_SUCCESS, "the submit to succeed");
}

void ittg_rig_run(const struct ittg_rig *rig, VkCommandBuffer commands)
{
    ittg_rig_run_batch(rig, ittg_rig_batch(1, &commands));
}

void ittg_rig_wait_for_timeline(const struct ittg_rig *rig, uint64_t value)
{
    VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &rig->timeline,
        .pValues = &value,
    };
    ITTG_MUST(vkWaitSemaphores, rig->device, &info, UINT64_MAX);
}

void ittg_rig_signal_timeline(const struct ittg_rig *rig, uint64_t value)
{
    VkSemaphoreSignalInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
        .semaphore = rig->timeline,
        .value = value,
    };
    ITTG_MUST(vkSignalSemaphore, rig->device, &info);
}

void ittg_rig_use_timeline(const struct ittg_rig *rig, VkSubmitInfo *batch,
                           struct ittg_timeline_use *use)
{
    static const VkPipelineStageFlags all_stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    batch->waitSemaphoreCount = use->wait != 0;
    batch->signalSemaphoreCount = use->signal != 0;
    batch->pWaitSemaphores = batch->pSignalSemaphores = &rig->timeline;
    batch->pWaitDstStageMask = &all_stages;
    use->values = (VkTimelineSemaphoreSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .pNext = batch->pNext,
        .waitSemaphoreValueCount = batch->waitSemaphoreCount,
        .pWaitSemaphoreValues = &use->wait,
        .signalSemaphoreValueCount = batch->signalSemaphoreCount,
        .pSignalSemaphoreValues = &use->signal,
    };
    batch->pNext = &use->values;
}

void ittg_rig_run_quietly(struct ittg_rig *rig, VkCommandBuffer commands)
{
    struct ittg_timeline_use use = {.signal = ++rig->timeline_value};
    VkSubmitInfo batch = ittg_rig_batch(1, &commands);
    ittg_rig_use_timeline(rig, &batch, &use);
    ITTG_MUST(vkQueueSubmit, rig->queue, 1, &batch, VK_NULL_HANDLE);

    for (uint64_t value = 0; value < rig->timeline_value; usleep(100))
        ITTG_MUST(vkGetSemaphoreCounterValue, rig->device, rig->timeline, &value);
}

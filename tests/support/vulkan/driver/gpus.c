#include "tests/support/vulkan/driver/driver.h"

#include <time.h>

#define GPUS 2
#define FAMILIES 3
#define QUEUES_PER_FAMILY 2
#define PERIOD_NS 8
#define CLOCK_ORIGIN_TICKS UINT64_C(0x123456789abc) /* So that a missing calibration shows. */
#define SHADER_QUEUE (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)
#define ALL_FORMAT_FEATURES 0x1ffffu
#define MAX_VIEWS 8
#define ROOMY 16384u

struct instance {
    VK_LOADER_DATA loader_data;
    VkPhysicalDevice gpus[GPUS];
};

int64_t ittg_driver_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

uint64_t ittg_driver_ticks_at(int64_t ns)
{
    int64_t drift_ns = (int64_t)((double)ns * 1e-6 * (double)ittg_driver.drift_ppm);
    return CLOCK_ORIGIN_TICKS + (uint64_t)(ns + drift_ns) / PERIOD_NS;
}

static VkResult get_time_domains(VkPhysicalDevice gpu, uint32_t *count, VkTimeDomainEXT *domains)
{
    static const VkTimeDomainEXT offered[] = {VK_TIME_DOMAIN_DEVICE_EXT,
                                              VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
    return ITTG_LIST(offered, count, domains);
}

static VkResult calibrate(VkDevice device, uint32_t count,
                          const VkCalibratedTimestampInfoEXT *infos, uint64_t *times,
                          uint64_t *deviation_ns)
{
    static int calls;
    int64_t now_ns = ittg_driver_now_ns();
    for (uint32_t i = 0; i < count; i++)
        times[i] = infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT ? ittg_driver_ticks_at(now_ns)
                                                                    : (uint64_t)now_ns;
    bool worse = g_atomic_int_add(&calls, 1) && ittg_driver.rising_deviation;
    *deviation_ns = worse ? 100 * PERIOD_NS : PERIOD_NS;
    return VK_SUCCESS;
}

static VkResult get_version(uint32_t *version)
{
    *version = VK_API_VERSION_1_3;
    return VK_SUCCESS;
}

static VkResult get_instance_extensions(const char *layer, uint32_t *count,
                                        VkExtensionProperties *extensions)
{
    static const VkExtensionProperties offered[] = {
        {"VK_EXT_headless_surface", 1}, {"VK_KHR_get_physical_device_properties2", 2},
        {"VK_KHR_surface", 25},         {"VK_KHR_wayland_surface", 6},
        {"VK_KHR_xcb_surface", 6},      {"VK_KHR_xlib_surface", 6},
    };
    return ITTG_LIST(offered, count, extensions);
}

static VkResult get_device_extensions(VkPhysicalDevice gpu, const char *layer, uint32_t *count,
                                      VkExtensionProperties *extensions)
{
    VkExtensionProperties offered[] = {
        {"VK_EXT_calibrated_timestamps", 2},
        {"VK_EXT_debug_marker", 4},
        {"VK_EXT_shader_module_identifier", 1},
        {"VK_GOOGLE_display_timing", 1},
        {"VK_KHR_dynamic_rendering", 1},
        {"VK_KHR_present_wait", 1},
        {"VK_KHR_swapchain", 70},
        {"VK_KHR_synchronization2", 1},
        {"VK_KHR_timeline_semaphore", 2},
        {ITTG_FRAME_BOUNDARY, 1},
        {ITTG_INTERNALLY_SYNCHRONIZED_QUEUES, 1},
        {ITTG_MAINTENANCE_10, 1},
        {ITTG_NESTED_COMMAND_BUFFER, 1},
        {ITTG_SHADER_OBJECT, 1},
        {ITTG_TILE_SHADING, 1},
    };
    if (ittg_driver.khr_calibration)
        offered[0] = (VkExtensionProperties){"VK_KHR_calibrated_timestamps", 1};
    return ITTG_LIST(offered, count, extensions);
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    struct instance *instance = ittg_dispatchable_new(sizeof(*instance));
    for (int i = 0; i < GPUS; i++)
        instance->gpus[i] = ittg_dispatchable_new(sizeof(VK_LOADER_DATA));
    *handle = (VkInstance)instance;
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    for (int i = 0; i < GPUS; i++)
        g_free(((struct instance *)handle)->gpus[i]);
    g_free(handle);
}

static VkResult get_gpus(VkInstance handle, uint32_t *count, VkPhysicalDevice *gpus)
{
    return ITTG_LIST(((struct instance *)handle)->gpus, count, gpus);
}

static VkResult get_groups(VkInstance handle, uint32_t *count,
                           VkPhysicalDeviceGroupProperties *groups)
{
    if (groups && !*count)
        return VK_INCOMPLETE;
    *count = 1;
    if (!groups)
        return VK_SUCCESS;
    groups->physicalDeviceCount = GPUS;
    groups->subsetAllocation = VK_FALSE;
    return get_gpus(handle, &groups->physicalDeviceCount, groups->physicalDevices);
}

/* The limits that the test programs and the validation layer look at. */
static const VkPhysicalDeviceLimits limits = {
    .maxImageDimension2D = ROOMY,
    .maxImageArrayLayers = ROOMY,
    .maxUniformBufferRange = UINT32_MAX,
    .maxStorageBufferRange = UINT32_MAX,
    .maxPushConstantsSize = 256,
    .maxMemoryAllocationCount = ROOMY,
    .maxSamplerAllocationCount = ROOMY,
    .bufferImageGranularity = 1,
    .maxBoundDescriptorSets = 8,
    .maxPerStageDescriptorSamplers = ROOMY,
    .maxPerStageDescriptorUniformBuffers = ROOMY,
    .maxPerStageDescriptorStorageBuffers = ROOMY,
    .maxPerStageDescriptorSampledImages = ROOMY,
    .maxPerStageResources = ROOMY,
    .maxDescriptorSetSamplers = ROOMY,
    .maxDescriptorSetUniformBuffers = ROOMY,
    .maxDescriptorSetStorageBuffers = ROOMY,
    .maxDescriptorSetSampledImages = ROOMY,
    .maxVertexOutputComponents = 128,
    .maxFragmentInputComponents = 128,
    .maxFragmentOutputAttachments = 8,
    .maxFragmentCombinedOutputResources = ROOMY,
    .maxComputeWorkGroupCount = {ROOMY, ROOMY, ROOMY},
    .maxComputeWorkGroupInvocations = 1024,
    .maxComputeWorkGroupSize = {1024, 1024, 64},
    .maxViewports = 1,
    .maxViewportDimensions = {ROOMY, ROOMY},
    .viewportBoundsRange = {-2.0f * ROOMY, 2.0f * ROOMY},
    .minMemoryMapAlignment = 8,
    .minTexelBufferOffsetAlignment = 1,
    .minUniformBufferOffsetAlignment = 1,
    .minStorageBufferOffsetAlignment = 1,
    .maxFramebufferWidth = ROOMY,
    .maxFramebufferHeight = ROOMY,
    .maxFramebufferLayers = ROOMY,
    .framebufferColorSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .framebufferDepthSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .framebufferNoAttachmentsSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .maxColorAttachments = 8,
    .timestampComputeAndGraphics = VK_TRUE,
    .timestampPeriod = PERIOD_NS,
    .nonCoherentAtomSize = 1,
};

static void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *properties)
{
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_3,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
        .deviceName = "test driver",
        .limits = limits,
    };
}

static void get_properties_2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2 *properties)
{
    get_properties(gpu, &properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) {
            VkPhysicalDeviceVulkan11Properties *core = (void *)link;
            core->maxMultiviewViewCount = MAX_VIEWS;
            core->maxMemoryAllocationSize = UINT32_MAX;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES) {
            ((VkPhysicalDeviceMultiviewProperties *)link)->maxMultiviewViewCount = MAX_VIEWS;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
            VkPhysicalDeviceVulkan12Properties *core = (void *)link;
            core->maxTimelineSemaphoreValueDifference = UINT64_MAX;
            core->maxPerStageDescriptorUpdateAfterBindSamplers = ROOMY;
            core->maxPerStageDescriptorUpdateAfterBindUniformBuffers = ROOMY;
            core->maxPerStageDescriptorUpdateAfterBindStorageBuffers = ROOMY;
            core->maxPerStageDescriptorUpdateAfterBindSampledImages = ROOMY;
            core->maxDescriptorSetUpdateAfterBindSamplers = ROOMY;
            core->maxDescriptorSetUpdateAfterBindUniformBuffers = ROOMY;
            core->maxDescriptorSetUpdateAfterBindStorageBuffers = ROOMY;
            core->maxDescriptorSetUpdateAfterBindSampledImages = ROOMY;
        }
    }
}

static void get_features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures *features)
{
    *features = (VkPhysicalDeviceFeatures){.robustBufferAccess = VK_TRUE};
}

static void get_features_2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features)
{
    get_features(gpu, &features->features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES) {
            VkPhysicalDeviceVulkan11Features *core = (void *)link;
            core->multiview = core->protectedMemory = VK_TRUE;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
            ((VkPhysicalDeviceVulkan12Features *)link)->timelineSemaphore = VK_TRUE;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
            VkPhysicalDeviceVulkan13Features *core = (void *)link;
            core->synchronization2 = core->dynamicRendering = VK_TRUE;
        }
    }
}

static const VkQueueFamilyProperties families[FAMILIES] = {
    {VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_PROTECTED_BIT | SHADER_QUEUE,
     QUEUES_PER_FAMILY,
     64,
     {1, 1, 1}},
    {SHADER_QUEUE, QUEUES_PER_FAMILY, 64, {1, 1, 1}},
    {VK_QUEUE_TRANSFER_BIT, QUEUES_PER_FAMILY, 64, {1, 1, 1}},
};

static void get_families(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties *out)
{
    ITTG_LIST(families, count, out);
}

static void get_families_2(VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties2 *out)
{
    *count = out ? MIN(*count, FAMILIES) : FAMILIES;
    for (uint32_t i = 0; out && i < *count; i++)
        out[i].queueFamilyProperties = families[i];
}

static void get_memory(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties *memory)
{
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 2,
        .memoryTypes = {{local | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                         0},
                        {local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 0}},
        .memoryHeapCount = 1,
        .memoryHeaps = {{UINT32_MAX, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}},
    };
}

static void get_memory_2(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties2 *memory)
{
    get_memory(gpu, &memory->memoryProperties);
}

static void get_format(VkPhysicalDevice gpu, VkFormat format, VkFormatProperties *properties)
{
    *properties =
        (VkFormatProperties){ALL_FORMAT_FEATURES, ALL_FORMAT_FEATURES, ALL_FORMAT_FEATURES};
}

static void get_format_2(VkPhysicalDevice gpu, VkFormat format, VkFormatProperties2 *properties)
{
    get_format(gpu, format, &properties->formatProperties);
    VkFormatProperties3 *wide =
        (void *)ittg_driver_find(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
    if (wide)
        wide->linearTilingFeatures = wide->optimalTilingFeatures = wide->bufferFeatures =
            ALL_FORMAT_FEATURES;
}

static const VkImageFormatProperties any_image = {
    {ROOMY, ROOMY, 1}, 15, ROOMY, VK_SAMPLE_COUNT_1_BIT, UINT32_MAX};

static VkResult get_image_format(VkPhysicalDevice gpu, VkFormat format, VkImageType type,
                                 VkImageTiling tiling, VkImageUsageFlags usage,
                                 VkImageCreateFlags flags, VkImageFormatProperties *properties)
{
    *properties = any_image;
    return VK_SUCCESS;
}

static VkResult get_image_format_2(VkPhysicalDevice gpu,
                                   const VkPhysicalDeviceImageFormatInfo2 *info,
                                   VkImageFormatProperties2 *properties)
{
    properties->imageFormatProperties = any_image;
    return VK_SUCCESS;
}

static void get_sparse_formats(VkPhysicalDevice gpu, VkFormat format, VkImageType type,
                               VkSampleCountFlagBits samples, VkImageUsageFlags usage,
                               VkImageTiling tiling, uint32_t *count,
                               VkSparseImageFormatProperties *properties)
{
    *count = 0;
}

const struct ittg_hook ittg_gpu_functions[] = {
    ITTG_HOOK(vkEnumerateInstanceVersion, get_version),
    ITTG_HOOK(vkEnumerateInstanceExtensionProperties, get_instance_extensions),
    ITTG_HOOK(vkEnumerateDeviceExtensionProperties, get_device_extensions),
    ITTG_HOOK(vkCreateInstance, create_instance),
    ITTG_HOOK(vkDestroyInstance, destroy_instance),
    ITTG_HOOK(vkEnumeratePhysicalDevices, get_gpus),
    ITTG_HOOK(vkEnumeratePhysicalDeviceGroups, get_groups),
    ITTG_HOOK(vkGetPhysicalDeviceProperties, get_properties),
    ITTG_HOOK(vkGetPhysicalDeviceProperties2, get_properties_2),
    ITTG_HOOK(vkGetPhysicalDeviceFeatures, get_features),
    ITTG_HOOK(vkGetPhysicalDeviceFeatures2, get_features_2),
    ITTG_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, get_families),
    ITTG_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, get_families_2),
    ITTG_HOOK(vkGetPhysicalDeviceMemoryProperties, get_memory),
    ITTG_HOOK(vkGetPhysicalDeviceMemoryProperties2, get_memory_2),
    ITTG_HOOK(vkGetPhysicalDeviceFormatProperties, get_format),
    ITTG_HOOK(vkGetPhysicalDeviceFormatProperties2, get_format_2),
    ITTG_HOOK(vkGetPhysicalDeviceImageFormatProperties, get_image_format),
    ITTG_HOOK(vkGetPhysicalDeviceImageFormatProperties2, get_image_format_2),
    ITTG_HOOK(vkGetPhysicalDeviceSparseImageFormatProperties, get_sparse_formats),
    ITTG_HOOK(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, get_time_domains),
    ITTG_HOOK(vkGetCalibratedTimestampsEXT, calibrate),
    {"vkGetPhysicalDeviceCalibrateableTimeDomainsKHR", (PFN_vkVoidFunction)get_time_domains},
    {"vkGetCalibratedTimestampsKHR", (PFN_vkVoidFunction)calibrate},
    {0},
};

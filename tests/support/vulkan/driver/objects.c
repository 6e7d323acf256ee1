#include "tests/support/vulkan/driver/driver.h"

#include <string.h>

#define LARGEST_TEXEL 16
#define PLAIN_MEMORY 0x1u
#define PROTECTED_MEMORY 0x2u

/* These stand in for many functions, whose parameters they ignore or take as untyped pointers. */

static VkResult do_nothing(void)
{
    return VK_SUCCESS;
}

/* A handle that is not used twice, and that nothing lies behind. */
static uint64_t new_handle(void)
{
    static uint64_t count;
    return __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
}

static VkResult create_idle(VkDevice device, const void *info, const void *allocator,
                            uint64_t *handle)
{
    *handle = new_handle();
    return VK_SUCCESS;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const void *infos, const void *allocator, uint64_t *handles)
{
    for (uint32_t i = 0; i < count; i++)
        handles[i] = new_handle();
    return VK_SUCCESS;
}

static VkResult create_shaders(VkDevice device, uint32_t count, const void *infos,
                               const void *allocator, uint64_t *handles)
{
    return create_pipelines(device, VK_NULL_HANDLE, count, infos, allocator, handles);
}

/* The size of the code is enough to tell the tests' shaders apart. */
static void identify_code(VkDevice device, const VkShaderModuleCreateInfo *info,
                          VkShaderModuleIdentifierEXT *found)
{
    found->identifierSize = sizeof(info->codeSize);
    memcpy(found->identifier, &info->codeSize, sizeof(info->codeSize));
}

/* An operation holds the place for one pipeline, which is made when it is joined. */
static VkResult create_operation(VkDevice device, const void *allocator, uint64_t ***operation)
{
    *operation = g_new0(uint64_t *, 1);
    return VK_SUCCESS;
}

static VkResult defer_pipeline(VkDevice device, uint64_t **operation, VkPipelineCache cache,
                               uint32_t count, const void *infos, const void *allocator,
                               uint64_t *handles)
{
    *operation = handles;
    return VK_OPERATION_DEFERRED_KHR;
}

static VkResult join_operation(VkDevice device, uint64_t **operation)
{
    **operation = new_handle();
    return VK_SUCCESS;
}

static void free_object(VkDevice device, void *object, const void *allocator)
{
    g_free(object);
}

static bool is_among(const char *name, const char *prefix, const char *const *endings)
{
    return g_str_has_prefix(name, prefix) && g_strv_contains(endings, name + strlen(prefix));
}

PFN_vkVoidFunction ittg_idle_function(const char *name)
{
    static const char *const idle_objects[] = {"BufferView",
                                               "DescriptorPool",
                                               "DescriptorSetLayout",
                                               "Framebuffer",
                                               "ImageView",
                                               "PipelineCache",
                                               "PipelineLayout",
                                               "RenderPass",
                                               "RenderPass2",
                                               "Sampler",
                                               "ShaderModule",
                                               "Surface",
                                               "HeadlessSurfaceEXT",
                                               "WaylandSurface",
                                               "XcbSurface",
                                               "XlibSurface",
                                               NULL};
    static const char *const allocated_objects[] = {"Buffer",    "Event",     "Fence", "Image",
                                                    "QueryPool", "Semaphore", NULL};
    static const char *const idle_calls[] = {"DebugMarkerSetObjectNameEXT",
                                             "DestroyPipeline",
                                             "FlushMappedMemoryRanges",
                                             "FreeDescriptorSets",
                                             "ResetCommandBuffer",
                                             "InvalidateMappedMemoryRanges",
                                             "ResetCommandPool",
                                             "ResetDescriptorPool",
                                             "TrimCommandPool",
                                             "UnmapMemory",
                                             "UpdateDescriptorSets",
                                             NULL};

    if (is_among(name, "vkCreate", idle_objects))
        return (PFN_vkVoidFunction)create_idle;
    if (is_among(name, "vkDestroy", allocated_objects) || strcmp(name, "vkFreeMemory") == 0)
        return (PFN_vkVoidFunction)free_object;
    if (is_among(name, "vkDestroy", idle_objects) || is_among(name, "vk", idle_calls) ||
        g_str_has_prefix(name, "vkCmd") || g_str_has_suffix(name, "DebugUtilsLabelEXT"))
        return (PFN_vkVoidFunction)do_nothing;
    return NULL;
}

static void get_set_support(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                            VkDescriptorSetLayoutSupport *support)
{
    support->supported = VK_TRUE;
}

static VkResult allocate_sets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                              VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < info->descriptorSetCount; i++)
        sets[i] = (VkDescriptorSet)new_handle();
    return VK_SUCCESS;
}

static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    *memory = g_try_malloc0(info->allocationSize);
    return *memory ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                           VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    *data = (char *)memory + offset;
    return VK_SUCCESS;
}

static void *new_resource(VkDeviceSize size, VkDeviceSize row_size, bool protected)
{
    struct ittg_resource resource = {size, row_size, protected ? PROTECTED_MEMORY : PLAIN_MEMORY,
                                     NULL};
    return g_memdup2(&resource, sizeof(resource));
}

static VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    *buffer = new_resource(info->size, 0, info->flags & VK_BUFFER_CREATE_PROTECTED_BIT);
    return VK_SUCCESS;
}

static VkResult create_image(VkDevice device, const VkImageCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImage *image)
{
    VkDeviceSize row_size = (VkDeviceSize)info->extent.width * LARGEST_TEXEL;
    *image = new_resource(row_size * info->extent.height, row_size,
                          info->flags & VK_IMAGE_CREATE_PROTECTED_BIT);
    return VK_SUCCESS;
}

static void get_needs(VkDevice device, const struct ittg_resource *resource,
                      VkMemoryRequirements *needs)
{
    *needs = (VkMemoryRequirements){resource->size, sizeof(uint64_t), resource->memory_types};
}

static VkResult bind_memory(VkDevice device, struct ittg_resource *resource, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    resource->bytes = (char *)memory + offset;
    return VK_SUCCESS;
}

static void get_layout(VkDevice device, VkImage image, const VkImageSubresource *part,
                       VkSubresourceLayout *layout)
{
    const struct ittg_resource *resource = (void *)image;
    *layout = (VkSubresourceLayout){.size = resource->size, .rowPitch = resource->row_size};
}

const struct ittg_hook ittg_object_functions[] = {
    ITTG_HOOK(vkAllocateDescriptorSets, allocate_sets),
    ITTG_HOOK(vkGetDescriptorSetLayoutSupport, get_set_support),
    ITTG_HOOK(vkAllocateMemory, allocate_memory),
    ITTG_HOOK(vkMapMemory, map_memory),
    ITTG_HOOK(vkCreateBuffer, create_buffer),
    ITTG_HOOK(vkCreateImage, create_image),
    ITTG_HOOK(vkGetImageSubresourceLayout, get_layout),
    {"vkGetBufferMemoryRequirements", (PFN_vkVoidFunction)get_needs},
    {"vkGetImageMemoryRequirements", (PFN_vkVoidFunction)get_needs},
    {"vkBindBufferMemory", (PFN_vkVoidFunction)bind_memory},
    {"vkBindImageMemory", (PFN_vkVoidFunction)bind_memory},
    ITTG_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, identify_code),
    {"vkCreateDeferredOperationKHR", (PFN_vkVoidFunction)create_operation},
    {"vkDeferredOperationJoinKHR", (PFN_vkVoidFunction)join_operation},
    {"vkDestroyDeferredOperationKHR", (PFN_vkVoidFunction)free_object},
    {"vkCreateRayTracingPipelinesKHR", (PFN_vkVoidFunction)defer_pipeline},
    {"vkCreateShadersEXT", (PFN_vkVoidFunction)create_shaders},
    {"vkCreateComputePipelines", (PFN_vkVoidFunction)create_pipelines},
    {"vkCreateGraphicsPipelines", (PFN_vkVoidFunction)create_pipelines},
    {0},
};

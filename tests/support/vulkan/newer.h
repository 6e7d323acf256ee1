/* Extensions that are newer than Debian 12's headers, as the test driver offers them and the
 * scenarios use them. The layer's own declarations are left aside, so that a slip there shows. */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_NEWER_H
#define ITTG_TESTS_SUPPORT_VULKAN_NEWER_H

#include <vulkan/vulkan.h>

#define ITTG_FRAME_BOUNDARY "VK_EXT_frame_boundary"
#define ITTG_INTERNALLY_SYNCHRONIZED_QUEUES "VK_KHR_internally_synchronized_queues"
#define ITTG_MAINTENANCE_10 "VK_KHR_maintenance10"
#define ITTG_NESTED_COMMAND_BUFFER "VK_EXT_nested_command_buffer"
#define ITTG_SHADER_OBJECT "VK_EXT_shader_object"
#define ITTG_TILE_SHADING "VK_QCOM_tile_shading"

enum {
    ITTG_QUEUE_INTERNALLY_SYNCHRONIZED = 0x4,
    ITTG_RENDERING_CONTENTS_INLINE = 0x10,
    ITTG_FRAME_BOUNDARY_INFO = 1000375001,
    ITTG_SHADER_OBJECT_TYPE = 1000482000,
    ITTG_SHADER_CODE_SPIRV = 1,
    ITTG_TILE_SHADING_INFO = 1000309002,
    ITTG_TILE_SHADING_ENABLE = 0x1,
    ITTG_TILE_SHADING_PER_TILE = 0x2,
};

struct ittg_boundary_info {
    VkBaseInStructure base;
    VkFlags ends_frame;
    uint64_t frame;
    struct {
        uint32_t count;
        const void *handles;
    } images, buffers;
    uint64_t tag_name;
    size_t tag_size;
    const void *tag;
};

struct ittg_tile_info {
    VkBaseInStructure base;
    VkFlags flags;
    VkExtent2D apron;
};

struct ittg_shader_info {
    VkBaseInStructure base;
    VkFlags flags, stage, next_stages, code_type;
    size_t code_size;
    const void *code;
    const char *entry_point;
    struct {
        uint32_t count;
        const void *items;
    } set_layouts, push_constants;
    const VkSpecializationInfo *constants;
};

struct ittg_generated_info {
    VkBaseInStructure base;
    VkFlags stages;
    uint64_t pipelines, layout, addresses_and_counts[7];
};

/* vkCreateShadersEXT and vkCmdExecuteGeneratedCommandsEXT */
typedef VkResult (*ittg_create_shaders)(VkDevice device, uint32_t count,
                                        const struct ittg_shader_info *infos, const void *allocator,
                                        uint64_t *shaders);
typedef void (*ittg_generate_commands)(VkCommandBuffer commands, VkBool32 is_preprocessed,
                                       const struct ittg_generated_info *info);

/* vkCmdEndRendering2KHR, vkCmdBeginPerTileExecutionQCOM and vkCmdEndPerTileExecutionQCOM */
typedef void (*ittg_newer_command)(VkCommandBuffer commands, const void *info);

/* vkCmdBindShadersEXT */
typedef void (*ittg_bind_shaders)(VkCommandBuffer commands, uint32_t count,
                                  const VkShaderStageFlagBits *stages, const uint64_t *shaders);

#endif

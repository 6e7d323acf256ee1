/* What the layer reads of extensions that are newer than some headers that we build with. The
 * commands of such extensions are in newer_commands.py. */
#ifndef ITTG_LAYER_NEWER_EXTENSIONS_H
#define ITTG_LAYER_NEWER_EXTENSIONS_H

#include <vulkan/vulkan_core.h>

/* VK_KHR_maintenance7 and VK_EXT_nested_command_buffer */
#define ITTG_VK_SUBPASS_CONTENTS_BOTH ((VkSubpassContents)1000451000)
#define ITTG_VK_RENDERING_CONTENTS_INLINE_BIT 0x10u

/* VK_KHR_present_mode_fifo_latest_ready */
#define ITTG_VK_PRESENT_MODE_FIFO_LATEST_READY 1000361000

#define ITTG_VK_FRAME_BOUNDARY_EXTENSION "VK_EXT_frame_boundary"
#define ITTG_VK_TYPE_FRAME_BOUNDARY 1000375001
#define ITTG_VK_FRAME_END_BIT 0x1u

struct ittg_vk_frame_boundary {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    uint64_t frameID;
    uint32_t imageCount;
    const VkImage *pImages;
    uint32_t bufferCount;
    const VkBuffer *pBuffers;
    uint64_t tagName;
    size_t tagSize;
    const void *pTag;
};

/* VK_EXT_shader_object */
#define ITTG_VK_OBJECT_TYPE_SHADER ((VkObjectType)1000482000)
#define ITTG_VK_SHADER_CODE_SPIRV 1u

struct ittg_vk_shader_info {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
};

/* VK_EXT_device_generated_commands. This is only how the structure starts. */
struct ittg_vk_generated_commands {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    uint64_t indirectExecutionSet;
};

/* VK_EXT_present_timing. This is only how the structure starts. */
struct ittg_vk_swapchain_timing {
    VkStructureType sType;
    void *pNext;
    uint64_t refreshDuration;
};

/* VK_KHR_maintenance5 */
#define ITTG_VK_TYPE_PIPELINE_FLAGS_2 1000470005

struct ittg_vk_pipeline_flags {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
};

/* VK_QCOM_tile_shading */
#define ITTG_VK_TYPE_TILE_SHADING 1000309002
#define ITTG_VK_PER_TILE_EXECUTION_BIT 0x2u

struct ittg_vk_tile_shading {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkExtent2D tileApronSize;
};

#endif

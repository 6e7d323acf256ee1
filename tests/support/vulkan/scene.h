/* Render targets and pipelines on a rig, for work that is light or heavy on any device. */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_SCENE_H
#define ITTG_TESTS_SUPPORT_VULKAN_SCENE_H

#include "tests/support/vulkan/rig.h"

/* Several, so that passes can follow each other with no barrier of the program's between them. */
#define ITTG_SCENE_TARGETS 3
#define ITTG_SCENE_FORMAT VK_FORMAT_R8G8B8A8_UNORM

/* The ways in which Vulkan begins and ends a pass. */
enum ittg_pass_style {
    ITTG_RENDER_PASS,
    ITTG_RENDER_PASS_2,
    ITTG_DYNAMIC,
    ITTG_DYNAMIC_KHR,
};

enum ittg_weight {
    ITTG_LIGHT,
    ITTG_HEAVY,
};

struct ittg_target {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkFramebuffer framebuffer;
};

struct ittg_scene {
    const struct ittg_rig *rig; /* Borrowed. */
    enum ittg_pass_style style;
    uint32_t view_mask; /* 0, or the lowest few bits for multiview. */
    uint32_t heavy_rounds;
    VkRenderPass render_pass; /* Null with dynamic rendering, as are the framebuffers. */
    struct ittg_target targets[ITTG_SCENE_TARGETS];
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline graphics;
    VkPipeline compute;
};

/* The style is "render-pass", "render-pass-2", "dynamic" or "dynamic-khr". */
struct ittg_scene ittg_scene_create(const struct ittg_rig *rig, const char *style,
                                    uint32_t view_mask);
void ittg_scene_destroy(struct ittg_scene *scene);

/* The SPIR-V of its vertex, fragment or compute shader; and a stage with a new module of that. */
VkShaderModuleCreateInfo ittg_scene_code(VkShaderStageFlagBits kind);
VkPipelineShaderStageCreateInfo ittg_scene_create_stage(const struct ittg_scene *scene,
                                                        VkShaderStageFlagBits kind);

/* A pipeline for its passes. Of `given`, only the chain, the flags and the stages count. */
VkPipeline ittg_scene_create_pipeline(const struct ittg_scene *scene,
                                      VkGraphicsPipelineCreateInfo given);

/* Makes each target ready for one pass, and the rig's buffer for one dispatch. */
void ittg_scene_prepare(const struct ittg_scene *scene, VkCommandBuffer commands);

/* A render pass knows only the flag for secondary contents. */
void ittg_scene_begin_pass(const struct ittg_scene *scene, VkCommandBuffer commands,
                           unsigned target, VkRenderingFlags flags);
void ittg_scene_end_pass(const struct ittg_scene *scene, VkCommandBuffer commands);

/* Inside a label unless that is null. ittg_scene_pass is a whole pass of one draw. */
void ittg_scene_draw(const struct ittg_scene *scene, VkCommandBuffer commands,
                     enum ittg_weight weight, const char *label);
void ittg_scene_pass(const struct ittg_scene *scene, VkCommandBuffer commands, unsigned target,
                     enum ittg_weight weight, const char *label);
void ittg_scene_dispatch(const struct ittg_scene *scene, VkCommandBuffer commands,
                         enum ittg_weight weight, const char *label);

/* A finished secondary that continues a pass with one light draw. */
VkCommandBuffer ittg_scene_record_draw(const struct ittg_scene *scene, const char *name,
                                       const char *label);

#endif

#include "tests/support/vulkan/scene.h"

#include <string.h>

#include "churn.comp.inc"
#include "churn.frag.inc"
#include "cover.vert.inc"

#define WIDTH 256
#define HEIGHT 128
#define GROUP_SIZE 64
#define LAYOUT VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
#define LOADED_STAGES (VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

static const VkRect2D whole_target = {.extent = {WIDTH, HEIGHT}};
static const VkFormat format = ITTG_SCENE_FORMAT;
static const VkClearValue black;

static enum ittg_pass_style parse_style(const char *text)
{
    static const char *const names[] = {"render-pass", "render-pass-2", "dynamic", "dynamic-khr"};
    unsigned style = 0;
    while (style < ITTG_COUNT(names) && strcmp(text, names[style]) != 0)
        style++;
    ittg_rig_require(style < ITTG_COUNT(names), "a style of pass");
    return style;
}

static VkImageSubresourceRange all_layers(const struct ittg_scene *scene)
{
    return (VkImageSubresourceRange){
        .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT,
        .levelCount = 1,
        .layerCount = __builtin_popcount(scene->view_mask | 1),
    };
}

static void create_render_pass(struct ittg_scene *scene)
{
    VkAttachmentDescription attachment = {
        .format = format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .initialLayout = LAYOUT,
        .finalLayout = LAYOUT,
    };
    VkAttachmentReference color = {.layout = LAYOUT};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = 1,
        .pViewMasks = &scene->view_mask,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = scene->view_mask ? &multiview : NULL,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    ITTG_MUST(vkCreateRenderPass, scene->rig->device, &info, NULL, &scene->render_pass);
}

static void create_target(const struct ittg_scene *scene, struct ittg_target *target)
{
    VkDevice device = scene->rig->device;
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {WIDTH, HEIGHT, 1},
        .mipLevels = 1,
        .arrayLayers = all_layers(scene).layerCount,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
    };
    ITTG_MUST(vkCreateImage, device, &image, NULL, &target->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, target->image, &needs);
    target->memory = ittg_rig_allocate_memory(scene->rig, needs);
    ITTG_MUST(vkBindImageMemory, device, target->image, target->memory, 0);

    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = target->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = all_layers(scene),
    };
    ITTG_MUST(vkCreateImageView, device, &view, NULL, &target->view);

    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = scene->render_pass,
        .attachmentCount = 1,
        .pAttachments = &target->view,
        .width = WIDTH,
        .height = HEIGHT,
        .layers = 1,
    };
    if (scene->render_pass)
        ITTG_MUST(vkCreateFramebuffer, device, &framebuffer, NULL, &target->framebuffer);
}

static void create_bindings(struct ittg_scene *scene)
{
    VkDevice device = scene->rig->device;
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    ITTG_MUST(vkCreateDescriptorSetLayout, device, &set_layout, NULL, &scene->set_layout);

    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &scene->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){LOADED_STAGES, 0, sizeof(uint32_t)},
    };
    ITTG_MUST(vkCreatePipelineLayout, device, &layout, NULL, &scene->layout);

    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){type, 1},
    };
    ITTG_MUST(vkCreateDescriptorPool, device, &pool, NULL, &scene->descriptor_pool);

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = scene->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &scene->set_layout,
    };
    ITTG_MUST(vkAllocateDescriptorSets, device, &set, &scene->set);

    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = scene->set,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = &(VkDescriptorBufferInfo){scene->rig->buffer, 0, VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
}

VkShaderModuleCreateInfo ittg_scene_code(VkShaderStageFlagBits kind)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
    if (kind == VK_SHADER_STAGE_VERTEX_BIT)
        return (VkShaderModuleCreateInfo){type, NULL, 0, sizeof(cover_vert), cover_vert};
    if (kind == VK_SHADER_STAGE_FRAGMENT_BIT)
        return (VkShaderModuleCreateInfo){type, NULL, 0, sizeof(churn_frag), churn_frag};
    return (VkShaderModuleCreateInfo){type, NULL, 0, sizeof(churn_comp), churn_comp};
}

VkPipelineShaderStageCreateInfo ittg_scene_create_stage(const struct ittg_scene *scene,
                                                        VkShaderStageFlagBits kind)
{
    VkShaderModuleCreateInfo module = ittg_scene_code(kind);
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .pName = "main",
    };
    ITTG_MUST(vkCreateShaderModule, scene->rig->device, &module, NULL, &stage.module);
    return stage;
}

VkPipeline ittg_scene_create_pipeline(const struct ittg_scene *scene,
                                      VkGraphicsPipelineCreateInfo given)
{
    VkPipelineVertexInputStateCreateInfo vertices = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    };
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &(VkViewport){.width = WIDTH, .height = HEIGHT, .maxDepth = 1},
        .scissorCount = 1,
        .pScissors = &whole_target,
    };
    VkPipelineRasterizationStateCreateInfo raster = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .lineWidth = 1,
    };
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
    };
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .pNext = given.pNext,
        .viewMask = scene->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = scene->render_pass ? given.pNext : &rendering,
        .flags = given.flags,
        .stageCount = given.stageCount,
        .pStages = given.pStages,
        .pVertexInputState = &vertices,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = scene->layout,
        .renderPass = scene->render_pass,
    };
    VkPipeline pipeline;
    ITTG_MUST(vkCreateGraphicsPipelines, scene->rig->device, VK_NULL_HANDLE, 1, &info, NULL,
              &pipeline);
    return pipeline;
}

static void create_graphics_pipeline(struct ittg_scene *scene)
{
    VkDevice device = scene->rig->device;
    VkPipelineShaderStageCreateInfo stages[] = {
        ittg_scene_create_stage(scene, VK_SHADER_STAGE_VERTEX_BIT),
        ittg_scene_create_stage(scene, VK_SHADER_STAGE_FRAGMENT_BIT),
    };
    scene->graphics = ittg_scene_create_pipeline(
        scene, (VkGraphicsPipelineCreateInfo){.stageCount = ITTG_COUNT(stages), .pStages = stages});
    for (size_t i = 0; i < ITTG_COUNT(stages); i++)
        vkDestroyShaderModule(device, stages[i].module, NULL);
}

static void create_compute_pipeline(struct ittg_scene *scene)
{
    VkDevice device = scene->rig->device;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = ittg_scene_create_stage(scene, VK_SHADER_STAGE_COMPUTE_BIT),
        .layout = scene->layout,
    };
    ITTG_MUST(vkCreateComputePipelines, device, VK_NULL_HANDLE, 1, &info, NULL, &scene->compute);
    vkDestroyShaderModule(device, info.stage.module, NULL);
}

struct ittg_scene ittg_scene_create(const struct ittg_rig *rig, const char *style,
                                    uint32_t view_mask)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(rig->physical_device, &properties);
    struct ittg_scene scene = {
        .rig = rig,
        .style = parse_style(style),
        .view_mask = view_mask,
        .heavy_rounds = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 400 : 100000,
    };
    if (scene.style == ITTG_RENDER_PASS || scene.style == ITTG_RENDER_PASS_2)
        create_render_pass(&scene);
    for (unsigned i = 0; i < ITTG_SCENE_TARGETS; i++)
        create_target(&scene, &scene.targets[i]);
    create_bindings(&scene);
    create_graphics_pipeline(&scene);
    create_compute_pipeline(&scene);
    return scene;
}

void ittg_scene_destroy(struct ittg_scene *scene)
{
    VkDevice device = scene->rig->device;
    vkDestroyPipeline(device, scene->compute, NULL);
    vkDestroyPipeline(device, scene->graphics, NULL);
    vkDestroyDescriptorPool(device, scene->descriptor_pool, NULL);
    vkDestroyPipelineLayout(device, scene->layout, NULL);
    vkDestroyDescriptorSetLayout(device, scene->set_layout, NULL);
    for (unsigned i = 0; i < ITTG_SCENE_TARGETS; i++) {
        vkDestroyFramebuffer(device, scene->targets[i].framebuffer, NULL);
        vkDestroyImageView(device, scene->targets[i].view, NULL);
        vkDestroyImage(device, scene->targets[i].image, NULL);
        vkFreeMemory(device, scene->targets[i].memory, NULL);
    }
    vkDestroyRenderPass(device, scene->render_pass, NULL);
}

void ittg_scene_prepare(const struct ittg_scene *scene, VkCommandBuffer commands)
{
    VkImageMemoryBarrier barriers[ITTG_SCENE_TARGETS];
    for (unsigned i = 0; i < ITTG_SCENE_TARGETS; i++) {
        barriers[i] = (VkImageMemoryBarrier){
            .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
            .newLayout = LAYOUT,
            .image = scene->targets[i].image,
            .subresourceRange = all_layers(scene),
        };
    }
    ittg_rig_barrier(commands);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL,
                         ITTG_COUNT(barriers), barriers);
}

static void begin_render_pass(const struct ittg_scene *scene, VkCommandBuffer commands,
                              VkFramebuffer framebuffer, VkSubpassContents contents)
{
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = scene->render_pass,
        .framebuffer = framebuffer,
        .renderArea = whole_target,
        .clearValueCount = 1,
        .pClearValues = &black,
    };
    VkSubpassBeginInfo subpass = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, contents};
    if (scene->style == ITTG_RENDER_PASS)
        vkCmdBeginRenderPass(commands, &info, contents);
    else
        vkCmdBeginRenderPass2(commands, &info, &subpass);
}

static void begin_rendering(const struct ittg_scene *scene, VkCommandBuffer commands,
                            VkImageView view, VkRenderingFlags flags)
{
    VkRenderingAttachmentInfo attachment = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = view,
        .imageLayout = LAYOUT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = flags,
        .renderArea = whole_target,
        .layerCount = 1,
        .viewMask = scene->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &attachment,
    };
    ITTG_LOAD(scene->rig, vkCmdBeginRenderingKHR);
    (scene->style == ITTG_DYNAMIC ? vkCmdBeginRendering : vkCmdBeginRenderingKHR)(commands, &info);
}

void ittg_scene_begin_pass(const struct ittg_scene *scene, VkCommandBuffer commands,
                           unsigned target, VkRenderingFlags flags)
{
    if (scene->render_pass)
        begin_render_pass(scene, commands, scene->targets[target].framebuffer,
                          flags ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                : VK_SUBPASS_CONTENTS_INLINE);
    else
        begin_rendering(scene, commands, scene->targets[target].view, flags);
}

void ittg_scene_end_pass(const struct ittg_scene *scene, VkCommandBuffer commands)
{
    VkSubpassEndInfo subpass = {.sType = VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    switch (scene->style) {
    case ITTG_RENDER_PASS:
        vkCmdEndRenderPass(commands);
        break;
    case ITTG_RENDER_PASS_2:
        vkCmdEndRenderPass2(commands, &subpass);
        break;
    case ITTG_DYNAMIC:
        vkCmdEndRendering(commands);
        break;
    case ITTG_DYNAMIC_KHR: {
        ITTG_LOAD(scene->rig, vkCmdEndRenderingKHR);
        vkCmdEndRenderingKHR(commands);
        break;
    }
    }
}

static void set_weight(const struct ittg_scene *scene, VkCommandBuffer commands,
                       enum ittg_weight weight)
{
    uint32_t rounds = weight == ITTG_HEAVY ? scene->heavy_rounds : 0;
    vkCmdPushConstants(commands, scene->layout, LOADED_STAGES, 0, sizeof(rounds), &rounds);
}

void ittg_scene_draw(const struct ittg_scene *scene, VkCommandBuffer commands,
                     enum ittg_weight weight, const char *label)
{
    if (label)
        ittg_rig_push_label(scene->rig, commands, label);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene->graphics);
    set_weight(scene, commands, weight);
    vkCmdDraw(commands, 3, 1, 0, 0);
    if (label)
        ittg_rig_pop_label(scene->rig, commands);
}

void ittg_scene_pass(const struct ittg_scene *scene, VkCommandBuffer commands, unsigned target,
                     enum ittg_weight weight, const char *label)
{
    if (label)
        ittg_rig_push_label(scene->rig, commands, label);
    ittg_scene_begin_pass(scene, commands, target, 0);
    ittg_scene_draw(scene, commands, weight, NULL);
    ittg_scene_end_pass(scene, commands);
    if (label)
        ittg_rig_pop_label(scene->rig, commands);
}

void ittg_scene_dispatch(const struct ittg_scene *scene, VkCommandBuffer commands,
                         enum ittg_weight weight, const char *label)
{
    if (label)
        ittg_rig_push_label(scene->rig, commands, label);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->compute);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene->layout, 0, 1,
                            &scene->set, 0, NULL);
    set_weight(scene, commands, weight);
    vkCmdDispatch(commands, ITTG_RIG_BUFFER_FLOATS / GROUP_SIZE, 1, 1);
    if (label)
        ittg_rig_pop_label(scene->rig, commands);
}

VkCommandBuffer ittg_scene_record_draw(const struct ittg_scene *scene, const char *name,
                                       const char *label)
{
    VkCommandBufferInheritanceRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .viewMask = scene->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &format,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    VkCommandBufferInheritanceInfo inheritance = {
        .pNext = scene->render_pass ? NULL : &rendering,
        .renderPass = scene->render_pass,
    };
    VkCommandBuffer commands = ittg_rig_begin_secondary(
        scene->rig, name, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, inheritance);
    ittg_scene_draw(scene, commands, ITTG_LIGHT, label);
    return ittg_rig_end(commands);
}

#include "apps/demo/pass.h"

#include <glib.h>

VkPipelineShaderStageCreateInfo
demo_shader_stage(const struct demo_gpu *gpu, VkShaderStageFlagBits stage, struct demo_shader code)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = code.size, .pCode = code.words};
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .pName = "main"};
    DEMO_CHECK(vkCreateShaderModule, gpu->device, &module, NULL, &info.module);
    return info;
}

static VkRenderPass create_render_pass(const struct demo_gpu *gpu,
                                       const struct demo_pass_plan *plan)
{
    const VkAttachmentDescription attachments[] = {
        {
            .format = plan->color ? plan->color : plan->depth,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = plan->color ? VK_ATTACHMENT_LOAD_OP_DONT_CARE : VK_ATTACHMENT_LOAD_OP_CLEAR,
            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .finalLayout = plan->last ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
                                      : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
        },
        {
            .format = plan->depth,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
            .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
            .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        },
    };
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkAttachmentReference depth = {plan->color ? 1 : 0,
                                   VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {
        .colorAttachmentCount = plan->color ? 1 : 0,
        .pColorAttachments = &color,
        .pDepthStencilAttachment = plan->depth ? &depth : NULL,
    };

    /* The frames in flight share the images: a pass waits for the last frame's use of its own. */
    const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
                                         VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT |
                                         VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkPipelineStageFlags reading =
        VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkAccessFlags writes =
        VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
    const VkAccessFlags tests =
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT;
    const VkAccessFlags reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
    const VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, drawing | reading, drawing, writes, writes | tests, 0},
        {0, VK_SUBPASS_EXTERNAL, drawing, reading, writes, reads, 0},
    };

    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = plan->color && plan->depth ? 2 : 1,
        .pAttachments = attachments,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = G_N_ELEMENTS(dependencies),
        .pDependencies = dependencies,
    };
    VkRenderPass handle;
    DEMO_CHECK(vkCreateRenderPass, gpu->device, &info, NULL, &handle);
    demo_gpu_name(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)handle, plan->name);
    return handle;
}

static VkPipeline create_pipeline(const struct demo_pass *pass, const struct demo_gpu *gpu,
                                  const struct demo_draw *draw, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stages[2] = {
        demo_shader_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, draw->vertex)};
    if (draw->fragment.words)
        stages[1] = demo_shader_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, draw->fragment);

    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = VK_TRUE,
        .depthWriteEnable = !draw->additive, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    VkPipelineColorBlendAttachmentState color = {
        .blendEnable = draw->additive,
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                          VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = pass->plan->color ? 1 : 0, .pAttachments = &color};
    VkPipelineDynamicStateCreateInfo dynamic = {
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};

    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = draw->fragment.words ? 2 : 1,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = layout,
        .renderPass = pass->handle,
    };
    VkPipeline pipeline;
    DEMO_CHECK(vkCreateGraphicsPipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    for (uint32_t i = 0; i < info.stageCount; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return pipeline;
}

void demo_pass_init(struct demo_pass *pass, const struct demo_gpu *gpu,
                    const struct demo_pass_plan *plan, VkPipelineLayout layout)
{
    *pass = (struct demo_pass){.plan = plan, .handle = create_render_pass(gpu, plan)};
    for (int i = 0; i < DEMO_MAX_DRAWS && plan->draws[i].vertices; i++)
        pass->pipelines[i] = create_pipeline(pass, gpu, &plan->draws[i], layout);
}

static void destroy_images(struct demo_pass *pass, const struct demo_gpu *gpu)
{
    vkDestroyFramebuffer(gpu->device, pass->framebuffer, NULL);
    demo_image_destroy(gpu, pass->images[0]);
    demo_image_destroy(gpu, pass->images[1]);
}

void demo_pass_resize(struct demo_pass *pass, const struct demo_gpu *gpu, VkExtent2D picture)
{
    const struct demo_pass_plan *plan = pass->plan;
    destroy_images(pass, gpu);
    pass->size.width = plan->side ? plan->side : MAX(picture.width >> plan->halvings, 1);
    pass->size.height = plan->side ? plan->side : MAX(picture.height >> plan->halvings, 1);

    VkImageUsageFlags use =
        plan->last ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    uint32_t count = 0;
    if (plan->color)
        pass->images[count++] = demo_image_create(gpu, pass->size, plan->color,
                                                  use | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    if (plan->depth)
        pass->images[count++] = demo_image_create(
            gpu, pass->size, plan->depth, use | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);

    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass->handle,
        .attachmentCount = count,
        .pAttachments = (VkImageView[]){pass->images[0].view, pass->images[1].view},
        .width = pass->size.width,
        .height = pass->size.height,
        .layers = 1,
    };
    DEMO_CHECK(vkCreateFramebuffer, gpu->device, &info, NULL, &pass->framebuffer);
}

void demo_pass_record(const struct demo_pass *pass, VkCommandBuffer commands)
{
    const VkClearValue far = {.depthStencil = {.depth = 1}};
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = pass->handle,
        .framebuffer = pass->framebuffer,
        .renderArea.extent = pass->size,
        .clearValueCount = pass->plan->depth ? 2 : 0,
        .pClearValues = (VkClearValue[]){far, far},
    };
    vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){0, 0, pass->size.width, pass->size.height, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &info.renderArea);
    for (int i = 0; i < DEMO_MAX_DRAWS && pass->pipelines[i]; i++) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pass->pipelines[i]);
        for (uint32_t turn = 0; turn <= pass->repeats; turn++) {
            if (pass->plan->draws[i].indexed)
                vkCmdDrawIndexed(commands, pass->plan->draws[i].vertices, 1, 0, 0, 0);
            else
                vkCmdDraw(commands, pass->plan->draws[i].vertices, 1, 0, 0);
        }
    }
    vkCmdEndRenderPass(commands);
}

void demo_pass_finish(struct demo_pass *pass, const struct demo_gpu *gpu)
{
    destroy_images(pass, gpu);
    for (int i = 0; i < DEMO_MAX_DRAWS; i++)
        vkDestroyPipeline(gpu->device, pass->pipelines[i], NULL);
    vkDestroyRenderPass(gpu->device, pass->handle, NULL);
}

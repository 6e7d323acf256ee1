/* The ways in which programs make pipelines, and the kinds of draw that run them. */
#include "tests/support/vulkan/newer.h"
#include "tests/support/vulkan/scenarios/scenarios.h"

#include <pthread.h>
#include <stdio.h>

#define VERTEX VK_SHADER_STAGE_VERTEX_BIT
#define FRAGMENT VK_SHADER_STAGE_FRAGMENT_BIT
#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define SUBSET(name) VK_GRAPHICS_PIPELINE_LIBRARY_##name##_BIT_EXT

/* tests/e2e/vulkan/test_layer_threads.py has the same. */
#define MAKERS 4
#define MADE_EACH 50

/* A pass is open in it. */
static VkCommandBuffer begin_drawing(struct ittg_stage stage)
{
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    ittg_scene_prepare(stage.scene, commands);
    ittg_scene_begin_pass(stage.scene, commands, 0, 0);
    vkCmdPushConstants(commands, stage.scene->layout, FRAGMENT | VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(uint32_t), &(uint32_t){0});
    return commands;
}

static void end_drawing(struct ittg_stage stage, VkCommandBuffer commands)
{
    ittg_scene_end_pass(stage.scene, commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

/* Tests know each draw by its number of vertices. The pipeline is then destroyed. */
static void draw_once(struct ittg_stage stage, VkPipeline pipeline, uint32_t vertices)
{
    VkCommandBuffer commands = begin_drawing(stage);
    vkCmdBindPipeline(commands, GRAPHICS, pipeline);
    vkCmdDraw(commands, vertices, 1, 0, 0);
    end_drawing(stage, commands);
    vkDestroyPipeline(stage.rig->device, pipeline, NULL);
}

static VkPipelineShaderStageCreateInfo stage_with(VkShaderStageFlagBits kind, const void *chain)
{
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             chain, .stage = kind, .pName = "main"};
}

static VkPipeline create_from(const struct ittg_scene *scene, VkPipelineShaderStageCreateInfo first,
                              VkPipelineShaderStageCreateInfo second)
{
    return ittg_scene_create_pipeline(
        scene, (VkGraphicsPipelineCreateInfo){
                   .stageCount = 2, .pStages = (VkPipelineShaderStageCreateInfo[]){first, second}});
}

/* The scene's shaders, with a constant that they ignore. `padding` is beside it in the data. */
static VkPipeline create_specialized(const struct ittg_scene *scene, uint32_t value,
                                     uint32_t padding, const char *fragment_name)
{
    VkPipelineShaderStageCreateInfo vertex = ittg_scene_create_stage(scene, VERTEX);
    VkPipelineShaderStageCreateInfo fragment = ittg_scene_create_stage(scene, FRAGMENT);
    const uint32_t data[] = {padding, value};
    const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){7, 4, 4}, sizeof(data),
                                            data};
    fragment.pSpecializationInfo = &constants;
    ittg_rig_name(scene->rig, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)fragment.module,
                  fragment_name);
    VkPipeline pipeline = create_from(scene, vertex, fragment);
    vkDestroyShaderModule(scene->rig->device, vertex.module, NULL);
    vkDestroyShaderModule(scene->rig->device, fragment.module, NULL);
    return pipeline;
}

/* Each is destroyed before the next is made, so a driver may give them one handle. */
static void variants(struct ittg_stage stage)
{
    VkPipeline named = create_specialized(stage.scene, 1, 0, "lighting.frag");
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)named, "water");
    draw_once(stage, named, 3);
    draw_once(stage, create_specialized(stage.scene, 1, 11, NULL), 6);
    draw_once(stage, create_specialized(stage.scene, 1, 22, NULL), 9);
    draw_once(stage, create_specialized(stage.scene, 2, 22, NULL), 12);
}

static VkPipeline create_library(const struct ittg_scene *scene, VkFlags subset,
                                 const VkPipelineShaderStageCreateInfo *shader)
{
    VkGraphicsPipelineLibraryCreateInfoEXT library = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, NULL, subset};
    return ittg_scene_create_pipeline(
        scene, (VkGraphicsPipelineCreateInfo){.pNext = &library,
                                              .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                              .stageCount = 1,
                                              .pStages = shader});
}

static void draw_from_libraries(struct ittg_stage stage, VkPipelineShaderStageCreateInfo vertex,
                                VkPipelineShaderStageCreateInfo fragment, uint32_t vertices)
{
    const VkPipelineShaderStageCreateInfo *ignored = (const void *)1;
    VkPipeline parts[] = {create_library(stage.scene, SUBSET(FRAGMENT_SHADER), &fragment),
                          create_library(stage.scene, SUBSET(VERTEX_INPUT_INTERFACE), ignored),
                          create_library(stage.scene, SUBSET(PRE_RASTERIZATION_SHADERS), &vertex),
                          create_library(stage.scene, SUBSET(FRAGMENT_OUTPUT_INTERFACE), ignored)};
    VkPipelineLibraryCreateInfoKHR all = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                          ITTG_COUNT(parts), parts};
    VkPipeline linked = ittg_scene_create_pipeline(
        stage.scene,
        (VkGraphicsPipelineCreateInfo){.pNext = &all, .stageCount = 1, .pStages = ignored});
    for (size_t i = 0; i < ITTG_COUNT(parts); i++)
        vkDestroyPipeline(stage.rig->device, parts[i], NULL);
    draw_once(stage, linked, vertices);
}

/* The second draw has only the vertex shader. */
static void draw_with_shader_objects(struct ittg_stage stage, uint32_t vertices)
{
    VkDevice device = stage.rig->device;
    ittg_create_shaders create = (void *)vkGetDeviceProcAddr(device, "vkCreateShadersEXT");
    ittg_bind_shaders bind = (void *)vkGetDeviceProcAddr(device, "vkCmdBindShadersEXT");
    const VkShaderStageFlagBits kinds[] = {FRAGMENT, VERTEX};
    struct ittg_shader_info infos[2];
    uint64_t shaders[2];
    for (size_t i = 0; i < 2; i++) {
        VkShaderModuleCreateInfo code = ittg_scene_code(kinds[i]);
        infos[i] = (struct ittg_shader_info){.stage = kinds[i],
                                             .code_type = ITTG_SHADER_CODE_SPIRV,
                                             .code_size = code.codeSize,
                                             .code = code.pCode,
                                             .entry_point = "main"};
    }
    ittg_rig_require(create(device, 2, infos, NULL, shaders) == VK_SUCCESS, "shaders");

    VkCommandBuffer commands = begin_drawing(stage);
    bind(commands, 1, &kinds[0], &shaders[0]);
    bind(commands, 1, &kinds[1], &shaders[1]);
    vkCmdDraw(commands, vertices, 1, 0, 0);
    ittg_rig_name(stage.rig, (VkObjectType)ITTG_SHADER_OBJECT_TYPE, shaders[1], "depth.vert");
    bind(commands, 1, &kinds[0], NULL);
    vkCmdDraw(commands, vertices + 3, 1, 0, 0);
    end_drawing(stage, commands);
}

/* The scene's two shaders, brought together in every way. */
static void routes(struct ittg_stage stage)
{
    const VkShaderModuleCreateInfo codes[] = {ittg_scene_code(VERTEX), ittg_scene_code(FRAGMENT)};
    VkPipelineShaderStageCreateInfo vertex = stage_with(VERTEX, &codes[0]);
    VkPipelineShaderStageCreateInfo fragment = stage_with(FRAGMENT, &codes[1]);

    VkCommandBuffer commands = begin_drawing(stage);
    ittg_scene_draw(stage.scene, commands, ITTG_LIGHT, NULL);
    end_drawing(stage, commands);
    draw_once(stage, create_from(stage.scene, fragment, vertex), 6);
    draw_from_libraries(stage, vertex, fragment, 9);
    draw_with_shader_objects(stage, 12);
}

/* As in a first run, and then as in one that has only what it kept of that. */
static void identifiers(struct ittg_stage stage)
{
    ITTG_LOAD(stage.rig, vkGetShaderModuleCreateInfoIdentifierEXT);
    const VkShaderStageFlagBits kinds[] = {VERTEX, FRAGMENT};
    VkShaderModuleIdentifierEXT kept[2];
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT given[2];
    for (size_t i = 0; i < 2; i++) {
        VkShaderModuleCreateInfo code = ittg_scene_code(kinds[i]);
        vkGetShaderModuleCreateInfoIdentifierEXT(stage.rig->device, &code, &kept[i]);
        given[i] = (VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
            kept[i].identifierSize, kept[i].identifier};
    }
    draw_once(stage,
              create_from(stage.scene, ittg_scene_create_stage(stage.scene, VERTEX),
                          ittg_scene_create_stage(stage.scene, FRAGMENT)),
              3);
    draw_once(
        stage,
        create_from(stage.scene, stage_with(VERTEX, &given[0]), stage_with(FRAGMENT, &given[1])),
        6);
}

/* Its handle is written only as the operation is joined. */
static VkPipeline create_rays_deferred(struct ittg_stage stage)
{
    ITTG_LOAD(stage.rig, vkCreateDeferredOperationKHR);
    ITTG_LOAD(stage.rig, vkCreateRayTracingPipelinesKHR);
    ITTG_LOAD(stage.rig, vkDeferredOperationJoinKHR);
    ITTG_LOAD(stage.rig, vkDestroyDeferredOperationKHR);
    VkShaderModuleCreateInfo code = ittg_scene_code(VERTEX);
    VkPipelineShaderStageCreateInfo stages[7];
    for (size_t i = 0; i < ITTG_COUNT(stages); i++)
        stages[i] =
            stage_with(i ? VK_SHADER_STAGE_MISS_BIT_KHR : VK_SHADER_STAGE_RAYGEN_BIT_KHR, &code);
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, .stageCount = ITTG_COUNT(stages),
        .pStages = stages};
    VkDeferredOperationKHR operation;
    VkPipeline pipeline = VK_NULL_HANDLE;

    ITTG_MUST(vkCreateDeferredOperationKHR, stage.rig->device, NULL, &operation);
    ITTG_TRY(vkCreateRayTracingPipelinesKHR, stage.rig->device, operation, VK_NULL_HANDLE, 1, &info,
             NULL, &pipeline);
    ittg_rig_require(!pipeline, "a deferred pipeline");
    ITTG_MUST(vkDeferredOperationJoinKHR, stage.rig->device, operation);
    vkDestroyDeferredOperationKHR(stage.rig->device, operation, NULL);
    return pipeline;
}

static void counts(struct ittg_stage stage)
{
    ITTG_LOAD(stage.rig, vkCmdDrawMultiIndexedEXT);
    ITTG_LOAD(stage.rig, vkCmdDrawMeshTasksEXT);
    ITTG_LOAD(stage.rig, vkCmdTraceRaysKHR);
    ITTG_LOAD(stage.rig, vkCmdExecuteGeneratedCommandsNV);
    ittg_generate_commands generate =
        (void *)vkGetDeviceProcAddr(stage.rig->device, "vkCmdExecuteGeneratedCommandsEXT");
    const VkMultiDrawIndexedInfoEXT every_other[] = {{0, 30, 0}, {0, 999, 0}, {0, 12, 0}};
    const VkStridedDeviceAddressRegionKHR table = {0};
    VkPipeline rays = create_rays_deferred(stage);
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)rays, "mirror");
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->graphics, "sky");
    ittg_rig_name(stage.rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)stage.scene->compute, "waves");

    ittg_stage_mark_frame(true);
    VkCommandBuffer commands = begin_drawing(stage);
    vkCmdBindPipeline(commands, GRAPHICS, stage.scene->graphics);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, stage.scene->compute);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, rays);
    vkCmdDraw(commands, 6, 2, 1, 1);
    vkCmdDrawIndexed(commands, 36, 500, 1, 1, 1);
    vkCmdDrawMultiIndexedEXT(commands, 2, every_other, 3, 0, 2 * sizeof(*every_other), NULL);
    vkCmdDrawIndirect(commands, stage.rig->buffer, 0, 1, 0);
    vkCmdDrawMeshTasksEXT(commands, 2, 3, 4);
    vkCmdExecuteGeneratedCommandsNV(
        commands, VK_FALSE,
        &(VkGeneratedCommandsInfoNV){.pipelineBindPoint = GRAPHICS,
                                     .pipeline = stage.scene->graphics});
    generate(commands, VK_FALSE, &(struct ittg_generated_info){.stages = VERTEX, .pipelines = 1});
    ittg_scene_end_pass(stage.scene, commands);
    generate(commands, VK_FALSE,
             &(struct ittg_generated_info){.stages = VK_SHADER_STAGE_COMPUTE_BIT});
    vkCmdDispatch(commands, 5, 6, 7);
    vkCmdDispatch(commands, 65535, 65535, 65535);
    vkCmdTraceRaysKHR(commands, &table, &table, &table, &table, 640, 480, 1);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
    ittg_stage_mark_frame(false);
}

/* Frames of three unnamed passes. They are recorded backwards, and the last two are submitted
 * together. */
static void pass_order(struct ittg_stage stage)
{
    VkCommandBuffer buffers[ITTG_SCENE_TARGETS];
    for (unsigned pass = ITTG_SCENE_TARGETS; pass--;) {
        buffers[pass] = ittg_rig_begin(stage.rig, NULL, 0);
        ittg_scene_begin_pass(stage.scene, buffers[pass], pass, 0);
        for (unsigned draw = 0; draw <= pass; draw++)
            ittg_scene_draw(stage.scene, buffers[pass], ITTG_LIGHT, NULL);
        ittg_scene_end_pass(stage.scene, buffers[pass]);
        ittg_rig_end(buffers[pass]);
    }
    for (int frame = 0; frame < 4; frame++) {
        ittg_stage_mark_frame(true);
        ittg_rig_run(stage.rig, buffers[0]);
        ittg_rig_run_batch(stage.rig, ittg_rig_batch(2, buffers + 1));
        ittg_stage_mark_frame(false);
    }
}

static VkImageView create_view(VkDevice device, VkFormat format, uint32_t size, uint32_t level,
                               VkSampleCountFlagBits samples)
{
    VkImageCreateInfo image = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .format = format,
                               .extent = {size, size / 2, 1}, .samples = samples,
                               .usage = format == VK_FORMAT_D32_SFLOAT
                                            ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                            : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .format = format,
                                  .subresourceRange.baseMipLevel = level};
    VkImageView view;
    ITTG_MUST(vkCreateImage, device, &image, NULL, &info.image);
    ITTG_MUST(vkCreateImageView, device, &info, NULL, &view);
    vkDestroyImage(device, info.image, NULL);
    return view;
}

/* It suits only the test driver, which needs no memory behind an image. */
static void render_to(struct ittg_stage stage, uint32_t size, uint32_t level,
                      VkSampleCountFlagBits samples, const VkFormat *formats)
{
    VkRenderingAttachmentInfo attachments[4];
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {5, 5},
                            .pColorAttachments = attachments};
    for (size_t i = 0; formats[i]; i++) {
        attachments[i] = (VkRenderingAttachmentInfo){
            VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = create_view(stage.rig->device, formats[i], size, level, samples)};
        if (formats[i] == VK_FORMAT_D32_SFLOAT)
            info.pDepthAttachment = &attachments[i];
        else
            info.colorAttachmentCount++;
    }
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    vkCmdBeginRendering(commands, &info);
    vkCmdEndRendering(commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

/* Two colours and a depth, with a resolve, and a second subpass that draws to one of them again. */
static void render_with_resolve(struct ittg_stage stage)
{
    const VkAttachmentDescription attachments[] = {
        {.format = VK_FORMAT_B8G8R8A8_SRGB, .samples = 1},
        {.format = VK_FORMAT_D24_UNORM_S8_UINT, .samples = 2},
        {.format = VK_FORMAT_B8G8R8A8_SRGB, .samples = 2},
        {.format = VK_FORMAT_R32_UINT, .samples = 2}};
    const VkAttachmentReference colours[] = {{2, 0}, {VK_ATTACHMENT_UNUSED, 0}, {3, 0}};
    const VkSubpassDescription subpasses[] = {
        {.colorAttachmentCount = 3,
         .pColorAttachments = colours,
         .pDepthStencilAttachment = &(VkAttachmentReference){1, 0}},
        {.colorAttachmentCount = 1,
         .pColorAttachments = colours,
         .pResolveAttachments = &(VkAttachmentReference){0, 0}}};
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .attachmentCount = 4,
                                   .pAttachments = attachments, .subpassCount = 2,
                                   .pSubpasses = subpasses};
    VkFramebufferCreateInfo target = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .flags = VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT, .width = 800,
                                      .height = 600};
    VkRenderPassBeginInfo begin = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderArea.extent = {5, 5}};

    ITTG_MUST(vkCreateRenderPass, stage.rig->device, &pass, NULL, &begin.renderPass);
    target.renderPass = begin.renderPass;
    ITTG_MUST(vkCreateFramebuffer, stage.rig->device, &target, NULL, &begin.framebuffer);
    VkCommandBuffer commands = ittg_rig_begin(stage.rig, NULL, 0);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
    ittg_rig_run(stage.rig, ittg_rig_end(commands));
}

static void attachments(struct ittg_stage stage)
{
    render_to(stage, 2048, 0, 1, (VkFormat[]){VK_FORMAT_D32_SFLOAT, 0});
    render_to(stage, 2048, 3, 1, (VkFormat[]){VK_FORMAT_B10G11R11_UFLOAT_PACK32, 0});
    render_to(stage, 640, 0, 4,
              (VkFormat[]){VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R8G8_UNORM,
                           VK_FORMAT_R8G8_UNORM, VK_FORMAT_D32_SFLOAT, 0});
    render_with_resolve(stage);
}

struct pipeline_maker {
    pthread_t thread;
    const struct ittg_scene *scene;
    uint32_t index;
};

/* Each also names and binds the scene's pipelines, as the others do. */
static void *make_pipelines(void *argument)
{
    const struct pipeline_maker *maker = argument;
    const struct ittg_rig *rig = maker->scene->rig;
    VkCommandPool pool = ittg_rig_create_pool(rig, rig->family);
    VkCommandBuffer commands = ittg_rig_allocate(rig, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    char name[32];

    ittg_rig_restart(commands, 0);
    snprintf(name, sizeof(name), "maker %u", maker->index);
    for (int i = 0; i < MADE_EACH; i++) {
        VkPipeline pipeline = create_specialized(maker->scene, maker->index, 0, NULL);
        ittg_rig_name(rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
        if (!maker->index)
            ittg_rig_name(rig, VK_OBJECT_TYPE_PIPELINE, (uint64_t)maker->scene->graphics, "shared");
        vkCmdBindPipeline(commands, GRAPHICS, pipeline);
        vkCmdBindPipeline(commands, GRAPHICS, maker->scene->graphics);
        vkDestroyPipeline(rig->device, pipeline, NULL);
    }
    vkDestroyCommandPool(rig->device, pool, NULL);
    return NULL;
}

static void pipelines_on_threads(struct ittg_stage stage)
{
    struct pipeline_maker makers[MAKERS];
    for (uint32_t i = 0; i < MAKERS; i++) {
        makers[i] = (struct pipeline_maker){.scene = stage.scene, .index = i};
        ittg_rig_require(!pthread_create(&makers[i].thread, NULL, make_pipelines, &makers[i]),
                         "a thread");
    }
    for (size_t i = 0; i < MAKERS; i++)
        pthread_join(makers[i].thread, NULL);
}

const struct ittg_scenario ittg_pipeline_scenarios[] = {
    {"pipeline-variants", variants, .scene = true},
    {"pipeline-routes", routes, .scene = true, .options.extension = ITTG_SHADER_OBJECT},
    {"module-identifiers", identifiers, .scene = true, .options.module_identifiers = true},
    {"draw-counts", counts, .scene = true},
    {"pass-order", pass_order, .scene = true},
    {"attachments", attachments, .scene = false},
    {"pipelines-on-threads", pipelines_on_threads, .scene = true},
    {0},
};

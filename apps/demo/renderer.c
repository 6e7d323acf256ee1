#include "apps/demo/renderer.h"

#include "apps/demo/pass.h"
#include "apps/demo/trace.h"

#include "apps/demo/spirv/bloom_across.frag.h"
#include "apps/demo/spirv/bloom_down.frag.h"
#include "apps/demo/spirv/column.frag.h"
#include "apps/demo/spirv/column.vert.h"
#include "apps/demo/spirv/firefly.frag.h"
#include "apps/demo/spirv/firefly.vert.h"
#include "apps/demo/spirv/mist.frag.h"
#include "apps/demo/spirv/screen.vert.h"
#include "apps/demo/spirv/shadow.vert.h"
#include "apps/demo/spirv/sky.frag.h"
#include "apps/demo/spirv/tone_map.frag.h"
#include "apps/demo/spirv/waves.comp.h"

#include <glib.h>

/* clang-format off */
#define SHADER(array) {array, sizeof(array)}
#define FULL_SCREEN(array) {3, SHADER(screen_vert), .fragment = SHADER(array)}
/* clang-format on */
#define POOL_INDICES (DEMO_COLUMNS * G_N_ELEMENTS(column_indices))

/* A column's top and three of its sides; shaders/column.vert numbers the corners. */
static const uint16_t column_indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 6, 7, 1,
                                          6, 1, 0, 7, 8, 2, 7, 2, 1, 8, 9, 3, 8, 3, 2};

/* Every Vulkan device supports these in the ways that they are used here. */
#define HDR VK_FORMAT_R16G16B16A16_SFLOAT
#define DEPTH VK_FORMAT_D16_UNORM

enum {
    SHADOW,
    LIT,
    MIST,
    BLOOM_ACROSS,
    BLOOM_DOWN,
    TONE_MAP,
    PASSES
};

static const struct demo_pass_plan plans[PASSES] = {
    [SHADOW] = {"Shadow pass", .depth = DEPTH, .side = 384,
                .draws = {{6 * DEMO_COLUMNS, .vertex = SHADER(shadow_vert)}}},
    [LIT] = {"Lighting pass", HDR, DEPTH,
             .draws = {{POOL_INDICES, SHADER(column_vert), SHADER(column_frag), .indexed = true},
                       FULL_SCREEN(sky_frag),
                       {6 * DEMO_FIREFLIES, SHADER(firefly_vert), SHADER(firefly_frag),
                        .additive = true}}},
    [MIST] = {"Mist pass", HDR, .halvings = 1, .draws = {FULL_SCREEN(mist_frag)}},
    [BLOOM_ACROSS] = {"Bloom pass X", HDR, .halvings = 2,
                      .draws = {FULL_SCREEN(bloom_across_frag)}},
    [BLOOM_DOWN] = {"Bloom pass Y", HDR, .halvings = 2, .draws = {FULL_SCREEN(bloom_down_frag)}},
    [TONE_MAP] = {"Tone map pass", VK_FORMAT_B8G8R8A8_SRGB, .last = true,
                  .draws = {FULL_SCREEN(tone_map_frag)}},
};

struct frame_in_flight {
    VkCommandBuffer simulation;
    VkCommandBuffer drawing;
    VkFence finished;
};

struct demo_renderer {
    const struct demo_gpu *gpu;
    VkSampler smooth_sampler;
    VkSampler shadow_sampler;
    VkDescriptorSetLayout set_layout; /* One for all shaders; each uses the part that it needs. */
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline wave_pipeline;
    struct demo_buffer scene;
    struct demo_buffer waves;
    struct demo_buffer indices;
    struct demo_pass passes[PASSES];
    struct frame_in_flight frames[DEMO_FRAMES_IN_FLIGHT];
    uint64_t submitted;
};

static VkDescriptorType binding_type(uint32_t binding)
{
    return binding == DEMO_BINDING_SCENE   ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
           : binding == DEMO_BINDING_WAVES ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                           : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static VkSampler create_sampler(VkDevice device, bool compares)
{
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = VK_FILTER_LINEAR,
        .minFilter = VK_FILTER_LINEAR,
        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .compareEnable = compares,
        .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
    };
    VkSampler sampler;
    DEMO_CHECK(vkCreateSampler, device, &info, NULL, &sampler);
    return sampler;
}

static void create_layouts(struct demo_renderer *renderer)
{
    VkDevice device = renderer->gpu->device;
    VkDescriptorSetLayoutBinding bindings[DEMO_BINDINGS];
    VkDescriptorPoolSize sizes[DEMO_BINDINGS];
    for (uint32_t i = 0; i < DEMO_BINDINGS; i++) {
        bindings[i] =
            (VkDescriptorSetLayoutBinding){i, binding_type(i), 1, VK_SHADER_STAGE_ALL, NULL};
        sizes[i] = (VkDescriptorPoolSize){binding_type(i), 1};
    }
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = DEMO_BINDINGS, .pBindings = bindings};
    DEMO_CHECK(vkCreateDescriptorSetLayout, device, &set, NULL, &renderer->set_layout);
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = DEMO_BINDINGS, .pPoolSizes = sizes};
    DEMO_CHECK(vkCreateDescriptorPool, device, &pool, NULL, &renderer->set_pool);
    VkDescriptorSetAllocateInfo one = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       renderer->set_pool, 1, &renderer->set_layout};
    DEMO_CHECK(vkAllocateDescriptorSets, device, &one, &renderer->set);
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1, .pSetLayouts = &renderer->set_layout};
    DEMO_CHECK(vkCreatePipelineLayout, device, &layout, NULL, &renderer->layout);
}

static void create_buffers(struct demo_renderer *renderer)
{
    const struct demo_gpu *gpu = renderer->gpu;
    renderer->scene = demo_buffer_create(gpu, sizeof(struct demo_scene),
                                         VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, DEMO_MEMORY_DEVICE);
    renderer->waves = demo_buffer_create(gpu, sizeof(demo_vec4[2][DEMO_COLUMNS]),
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, DEMO_MEMORY_DEVICE);
    renderer->indices = demo_buffer_create(gpu, POOL_INDICES * sizeof(uint16_t),
                                           VK_BUFFER_USAGE_INDEX_BUFFER_BIT, DEMO_MEMORY_HOST);
    uint16_t *index = renderer->indices.mapped;
    for (int column = 0; column < DEMO_COLUMNS; column++)
        for (size_t i = 0; i < G_N_ELEMENTS(column_indices); i++)
            *index++ = column * DEMO_COLUMN_VERTICES + column_indices[i];
}

static void create_wave_pipeline(struct demo_renderer *renderer)
{
    const struct demo_gpu *gpu = renderer->gpu;
    struct demo_shader shader = SHADER(waves_comp);
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = demo_shader_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, shader),
        .layout = renderer->layout};
    DEMO_CHECK(vkCreateComputePipelines, gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
               &renderer->wave_pipeline);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

static void init_frame(struct frame_in_flight *frame, const struct demo_gpu *gpu)
{
    frame->simulation = demo_commands_create(gpu, "Simulation commands");
    frame->drawing = demo_commands_create(gpu, "Drawing commands");
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    DEMO_CHECK(vkCreateFence, gpu->device, &fence, NULL, &frame->finished);
}

struct demo_renderer *demo_renderer_create(const struct demo_gpu *gpu, VkExtent2D size)
{
    struct demo_renderer *renderer = g_new0(struct demo_renderer, 1);
    renderer->gpu = gpu;
    renderer->smooth_sampler = create_sampler(gpu->device, false);
    renderer->shadow_sampler = create_sampler(gpu->device, true);
    create_layouts(renderer);
    create_buffers(renderer);
    create_wave_pipeline(renderer);
    for (int i = 0; i < PASSES; i++)
        demo_pass_init(&renderer->passes[i], gpu, &plans[i], renderer->layout);
    for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
        init_frame(&renderer->frames[i], gpu);
    demo_renderer_resize(renderer, size);
    return renderer;
}

static void write_binding(const struct demo_renderer *renderer, uint32_t binding)
{
    VkDescriptorBufferInfo buffer = {renderer->waves.handle, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {renderer->smooth_sampler,
                                   .imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    if (binding == DEMO_BINDING_SCENE)
        buffer.buffer = renderer->scene.handle;
    if (binding == DEMO_BINDING_SHADOW)
        image.sampler = renderer->shadow_sampler;
    if (binding >= DEMO_BINDING_SHADOW)
        image.imageView = renderer->passes[binding - DEMO_BINDING_SHADOW].images[0].view;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = renderer->set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = binding_type(binding), /* Says which of the next two is read. */
        .pImageInfo = &image,
        .pBufferInfo = &buffer,
    };
    vkUpdateDescriptorSets(renderer->gpu->device, 1, &write, 0, NULL);
}

void demo_renderer_resize(struct demo_renderer *renderer, VkExtent2D size)
{
    for (int i = 0; i < PASSES; i++)
        demo_pass_resize(&renderer->passes[i], renderer->gpu, size);
    for (uint32_t binding = 0; binding < DEMO_BINDINGS; binding++)
        write_binding(renderer, binding);
}

static void record_simulation(const struct demo_renderer *renderer, VkCommandBuffer commands,
                              const struct demo_scene *scene)
{
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkPipelineStageFlags shaders =
        compute | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;

    DEMO_TASK(demo_domain, "Record simulation");
    demo_commands_begin(commands);
    /* The frames in flight share the buffers, so the queue itself updates them. */
    demo_commands_barrier(commands, shaders | transfer, transfer | compute);
    if (renderer->submitted == 0)
        vkCmdFillBuffer(commands, renderer->waves.handle, 0, VK_WHOLE_SIZE, 0);
    vkCmdUpdateBuffer(commands, renderer->scene.handle, 0, sizeof(*scene), scene);
    demo_commands_barrier(commands, transfer, shaders);
    demo_label_begin(renderer->gpu, commands, "Waves");
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->wave_pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->layout, 0, 1,
                            &renderer->set, 0, NULL);
    _Static_assert(DEMO_COLUMNS % DEMO_WAVE_GROUP_SIZE == 0, "the shader checks no bounds");
    vkCmdDispatch(commands, DEMO_COLUMNS / DEMO_WAVE_GROUP_SIZE, 1, 1);
    renderer->gpu->end_label(commands);
    demo_commands_barrier(commands, compute, shaders);
    DEMO_CHECK(vkEndCommandBuffer, commands);
}

static void record_passes(const struct demo_renderer *renderer, VkCommandBuffer commands,
                          const char *label, int first, int last)
{
    demo_label_begin(renderer->gpu, commands, label);
    for (int i = first; i <= last; i++)
        demo_pass_record(&renderer->passes[i], commands);
    renderer->gpu->end_label(commands);
}

static void record_drawing(const struct demo_renderer *renderer, VkCommandBuffer commands)
{
    DEMO_TASK(demo_domain, "Record drawing");
    demo_commands_begin(commands);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, 0, 1,
                            &renderer->set, 0, NULL);
    vkCmdBindIndexBuffer(commands, renderer->indices.handle, 0, VK_INDEX_TYPE_UINT16);
    record_passes(renderer, commands, "Scene", SHADOW, LIT);
    demo_label_begin(renderer->gpu, commands, "Post-processing");
    record_passes(renderer, commands, "Mist", MIST, MIST);
    record_passes(renderer, commands, "Bloom", BLOOM_ACROSS, BLOOM_DOWN);
    record_passes(renderer, commands, "Tone map", TONE_MAP, TONE_MAP);
    renderer->gpu->end_label(commands);
    DEMO_CHECK(vkEndCommandBuffer, commands);
}

static const struct frame_in_flight *next_frame(const struct demo_renderer *renderer)
{
    return &renderer->frames[renderer->submitted % DEMO_FRAMES_IN_FLIGHT];
}

void demo_renderer_wait(struct demo_renderer *renderer)
{
    DEMO_CHECK(vkWaitForFences, renderer->gpu->device, 1, &next_frame(renderer)->finished, VK_TRUE,
               UINT64_MAX);
}

void demo_renderer_draw(struct demo_renderer *renderer, const struct demo_scene *scene,
                        const VkSubmitInfo *after)
{
    const struct frame_in_flight *frame = next_frame(renderer);
    record_simulation(renderer, frame->simulation, scene);
    record_drawing(renderer, frame->drawing);

    VkSubmitInfo batches[2] = {{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 2,
        .pCommandBuffers = (VkCommandBuffer[]){frame->simulation, frame->drawing},
    }};
    if (after)
        batches[1] = *after;
    DEMO_CHECK(vkResetFences, renderer->gpu->device, 1, &frame->finished);
    DEMO_CHECK(vkQueueSubmit, renderer->gpu->queue, after ? 2 : 1, batches, frame->finished);
    renderer->submitted++;
}

void demo_renderer_compile_unused(const struct demo_renderer *renderer)
{
    struct demo_pass spare;
    demo_pass_init(&spare, renderer->gpu, &plans[LIT], renderer->layout);
    demo_pass_finish(&spare, renderer->gpu);
}

void demo_renderer_repeat_mist(struct demo_renderer *renderer, uint32_t repeats)
{
    renderer->passes[MIST].repeats = repeats;
}

struct demo_picture demo_renderer_picture(const struct demo_renderer *renderer)
{
    const struct demo_pass *last = &renderer->passes[TONE_MAP];
    return (struct demo_picture){last->images[0].handle, last->size};
}

void demo_renderer_destroy(struct demo_renderer *renderer)
{
    const struct demo_gpu *gpu = renderer->gpu;
    for (int i = 0; i < DEMO_FRAMES_IN_FLIGHT; i++)
        vkDestroyFence(gpu->device, renderer->frames[i].finished, NULL);
    for (int i = 0; i < PASSES; i++)
        demo_pass_finish(&renderer->passes[i], gpu);
    demo_buffer_destroy(gpu, renderer->scene);
    demo_buffer_destroy(gpu, renderer->waves);
    demo_buffer_destroy(gpu, renderer->indices);
    vkDestroyPipeline(gpu->device, renderer->wave_pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, renderer->layout, NULL);
    vkDestroyDescriptorPool(gpu->device, renderer->set_pool, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, renderer->set_layout, NULL);
    vkDestroySampler(gpu->device, renderer->shadow_sampler, NULL);
    vkDestroySampler(gpu->device, renderer->smooth_sampler, NULL);
    g_free(renderer);
}

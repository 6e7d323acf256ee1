/* A render pass with its pipelines and the images that it draws into, made from a description. */
#ifndef ITTG_APPS_DEMO_PASS_H
#define ITTG_APPS_DEMO_PASS_H

#include "apps/demo/gpu.h"

#include <stdbool.h>

#define ITTG_MAX_DRAWS 3

struct ittg_shader {
    const uint32_t *words;
    size_t size;
};

/* Shaders make their vertices from the index alone. */
struct ittg_draw {
    uint32_t vertices; /* Zero ends the list. */
    struct ittg_shader vertex;
    struct ittg_shader fragment; /* Optional. */
    bool indexed;
    bool glows; /* Adds to the colour, and leaves alpha and depth alone. */
};

struct ittg_pass_plan {
    const char *name;
    VkFormat color; /* Either may be left out. The draws must cover the colour image. */
    VkFormat depth;
    uint32_t side;   /* A fixed square, or zero to follow the picture's size... */
    uint32_t shrink; /* ...halved this many times. */
    bool last;       /* Its result is copied, not sampled. */
    struct ittg_draw draws[ITTG_MAX_DRAWS];
};

struct ittg_pass {
    const struct ittg_pass_plan *plan; /* Borrowed. */
    VkRenderPass handle;
    VkPipeline pipelines[ITTG_MAX_DRAWS];
    VkExtent2D size;
    struct ittg_image images[2]; /* The result first; then depth, if the result is colour. */
    VkFramebuffer framebuffer;
    uint32_t repeats; /* Each draw is recorded this many more times. */
};

/* The caller destroys the stage's module. */
VkPipelineShaderStageCreateInfo
ittg_shader_stage(const struct ittg_gpu *gpu, VkShaderStageFlagBits stage, struct ittg_shader code);

void ittg_pass_init(struct ittg_pass *pass, const struct ittg_gpu *gpu,
                    const struct ittg_pass_plan *plan, VkPipelineLayout layout);

/* Makes new images. Needed before the first use; the old ones must be idle. */
void ittg_pass_resize(struct ittg_pass *pass, const struct ittg_gpu *gpu, VkExtent2D picture);

void ittg_pass_record(const struct ittg_pass *pass, VkCommandBuffer commands);
void ittg_pass_finish(struct ittg_pass *pass, const struct ittg_gpu *gpu);

#endif

/* A render pass with its pipelines and the images that it draws into, made from a description. */
#ifndef ITTG_APPS_DEMO_PASS_H
#define ITTG_APPS_DEMO_PASS_H

#include "apps/demo/gpu.h"

#include <stdbool.h>

#define DEMO_MAX_DRAWS 3

struct demo_shader {
    const uint32_t *words;
    size_t size;
};

/* Shaders make their vertices from the index alone. */
struct demo_draw {
    uint32_t vertices; /* Zero ends the list. */
    struct demo_shader vertex;
    struct demo_shader fragment; /* It may be left out. */
    bool indexed;
    bool additive; /* It adds to the colour, and leaves alpha and depth alone. */
};

struct demo_pass_plan {
    const char *name;
    VkFormat color; /* Either may be left out. The draws must cover the colour image. */
    VkFormat depth;
    uint32_t side;     /* The images are squares of this size. Zero follows the picture's size, */
    uint32_t halvings; /* which is then halved this many times. */
    bool last;         /* Its result is copied, not sampled. */
    struct demo_draw draws[DEMO_MAX_DRAWS];
};

struct demo_pass {
    const struct demo_pass_plan *plan; /* The pass borrows it. */
    VkRenderPass handle;
    VkPipeline pipelines[DEMO_MAX_DRAWS];
    VkExtent2D size;
    struct demo_image images[2]; /* The result first; then depth, if the result is colour. */
    VkFramebuffer framebuffer;
    uint32_t repeats; /* Each draw is recorded this many more times. */
};

/* The caller destroys the stage's module. */
VkPipelineShaderStageCreateInfo
demo_shader_stage(const struct demo_gpu *gpu, VkShaderStageFlagBits stage, struct demo_shader code);

void demo_pass_init(struct demo_pass *pass, const struct demo_gpu *gpu,
                    const struct demo_pass_plan *plan, VkPipelineLayout layout);

/* Makes new images. Call it before the first use. The old images must be idle. */
void demo_pass_resize(struct demo_pass *pass, const struct demo_gpu *gpu, VkExtent2D picture);

void demo_pass_record(const struct demo_pass *pass, VkCommandBuffer commands);
void demo_pass_finish(struct demo_pass *pass, const struct demo_gpu *gpu);

#endif

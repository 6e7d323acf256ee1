/* Draws the scene into a picture of its own, which the window or a screenshot then copies. */
#ifndef ITTG_APPS_DEMO_RENDERER_H
#define ITTG_APPS_DEMO_RENDERER_H

#include "apps/demo/gpu.h"
#include "apps/demo/scene.h"

/* B8G8R8A8_SRGB. Once a frame is submitted, later transfers may read it as TRANSFER_SRC_OPTIMAL. */
struct demo_picture {
    VkImage image;
    VkExtent2D size;
};

struct demo_renderer;

/* Borrows `gpu`. */
struct demo_renderer *demo_renderer_create(const struct demo_gpu *gpu, VkExtent2D size);

/* The device must be idle for these two. */
void demo_renderer_resize(struct demo_renderer *renderer, VkExtent2D size);
void demo_renderer_destroy(struct demo_renderer *renderer);

/* Waits until fewer than DEMO_FRAMES_IN_FLIGHT frames are on the GPU. */
void demo_renderer_wait(struct demo_renderer *renderer);

/* Records and submits a frame; call demo_renderer_wait first. `after` is an optional batch, which
 * joins the submission and is finished when the frame is. */
void demo_renderer_draw(struct demo_renderer *renderer, const struct demo_scene *scene,
                        const VkSubmitInfo *after);

/* Two ways to make a hitch. The first builds pipelines and throws them away. The second has
 * frames draw their mist that many more times, which leaves the picture the same. */
void demo_renderer_compile_unused(const struct demo_renderer *renderer);
void demo_renderer_repeat_mist(struct demo_renderer *renderer, uint32_t repeats);

struct demo_picture demo_renderer_picture(const struct demo_renderer *renderer);

#endif

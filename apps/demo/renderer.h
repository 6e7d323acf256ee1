/* Draws the scene into a picture of its own, which the window or a screenshot then copies. */
#ifndef ITTG_APPS_DEMO_RENDERER_H
#define ITTG_APPS_DEMO_RENDERER_H

#include "apps/demo/gpu.h"
#include "apps/demo/scene.h"

/* B8G8R8A8_SRGB. Once a frame is submitted, later transfers may read it as TRANSFER_SRC_OPTIMAL. */
struct ittg_picture {
    VkImage image;
    VkExtent2D size;
};

struct ittg_renderer;

/* Borrows `gpu`. */
struct ittg_renderer *ittg_renderer_create(const struct ittg_gpu *gpu, VkExtent2D size);

/* The device must be idle for these two. */
void ittg_renderer_resize(struct ittg_renderer *renderer, VkExtent2D size);
void ittg_renderer_destroy(struct ittg_renderer *renderer);

/* Waits until fewer than ITTG_FRAMES_IN_FLIGHT frames are on the GPU. */
void ittg_renderer_wait(struct ittg_renderer *renderer);

/* Records and submits a frame; call ittg_renderer_wait first. `after` is an optional batch, which
 * joins the submission and is finished when the frame is. */
void ittg_renderer_draw(struct ittg_renderer *renderer, const struct ittg_scene *scene,
                        const VkSubmitInfo *after);

/* Two ways to make a hitch. The first builds pipelines and throws them away. The second has
 * frames draw their mist that many more times, which leaves the picture the same. */
void ittg_renderer_compile_spares(const struct ittg_renderer *renderer);
void ittg_renderer_thicken_mist(struct ittg_renderer *renderer, uint32_t repeats);

struct ittg_picture ittg_renderer_picture(const struct ittg_renderer *renderer);

#endif

/* What a pass is called if the program gave it no name, for any graphics API. It is named after its
 * attachments, and readers number the passes of a frame that have the same name. Any thread. */
#ifndef ITTG_RUNTIME_GPU_PASS_NAME_H
#define ITTG_RUNTIME_GPU_PASS_NAME_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_GPU_MAX_COLOURS 8

struct ittg_gpu_attachments {
    uint32_t width, height; /* They are zero if not known. */
    uint32_t samples;
    uint32_t colour_count;
    const char *colours[ITTG_GPU_MAX_COLOURS]; /* Each is a format's name, which must last. */
    bool has_depth, has_stencil;
};

/* `format` is NULL for one that has no name. Those past the limit are left out. */
static inline void ittg_gpu_attachments_add_colour(struct ittg_gpu_attachments *attachments,
                                                   const char *format)
{
    if (attachments->colour_count < ITTG_GPU_MAX_COLOURS)
        attachments->colours[attachments->colour_count++] = format ?: "colour";
}

/* A pass has the size and the samples of its first attachment that has any. */
static inline void ittg_gpu_attachments_fit(struct ittg_gpu_attachments *all,
                                            const struct ittg_gpu_attachments *one)
{
    if (!all->width) {
        all->width = one->width;
        all->height = one->height;
        all->samples = one->samples;
    }
}

/* Turns the size of an image into that of one of its mipmap levels. */
static inline void ittg_gpu_attachments_set_level(struct ittg_gpu_attachments *attachments,
                                                  uint32_t level)
{
    if (attachments->width && level < 32) {
        attachments->width = attachments->width >> level ?: 1;
        attachments->height = attachments->height >> level ?: 1;
    }
}

/* "2048x2048 depth only", or "1280x720 RGBA16F+RGBA8*2+depth 4xMSAA". The domain may be NULL, and
 * `flags` are those of the name beside ITTG_NAME_NUMBERED_BY_ORDER. */
uint32_t ittg_gpu_pass_name(const struct ittg_gpu_attachments *attachments, const char *domain,
                            uint32_t flags);

/* The same for a target that only a text describes. */
uint32_t ittg_gpu_pass_name_of_text(const char *text, const char *domain, uint32_t flags);

#endif

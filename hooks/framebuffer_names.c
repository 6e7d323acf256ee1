#include "hooks/framebuffer_names.h"

#include "hooks/entries.h"
#include "util/vector.h"

#include <stdlib.h>

/* The colour attachments come first. */
enum {
    DEPTH = ITTG_GPU_MAX_COLOURS,
    STENCIL,
    ATTACHMENTS
};

struct framebuffer_state {
    char *label;
    struct attached_image {
        ittg_gl_image image;
        GLuint level;
    } attached[ATTACHMENTS];
    uint32_t names[2]; /* They are cached as of that version, for a new pass and a resumed one. */
    uint32_t image_version;
};

static struct framebuffer_state *find_or_add(struct ittg_gl_framebuffer_names *names,
                                             GLuint framebuffer)
{
    struct framebuffer_state *state =
        ittg_handle_map_find(&names->framebuffers, framebuffer + 1ull);
    if (state)
        return state;
    ITTG_AS_GUEST;
    return ittg_handle_map_add(&names->framebuffers, framebuffer + 1ull, sizeof(*state));
}

static void forget_names(struct framebuffer_state *state)
{
    state->names[false] = state->names[true] = 0;
}

static uint32_t describe(struct ittg_gl_share_group *group, const struct framebuffer_state *state,
                         uint32_t flags)
{
    struct ittg_gpu_attachments all = {.has_depth = state->attached[DEPTH].image,
                                       .has_stencil = state->attached[STENCIL].image};

    for (size_t i = 0; i < ATTACHMENTS; i++) {
        if (!state->attached[i].image)
            continue;
        struct ittg_gpu_attachments one =
            ittg_gl_images_describe(group, state->attached[i].image, state->attached[i].level);
        ittg_gpu_attachments_fit(&all, &one);
        if (i < DEPTH)
            ittg_gpu_attachments_add_colour(&all, one.colours[0]);
    }
    return ittg_gpu_pass_name(&all, ITTG_GL_DOMAIN, flags);
}

uint32_t ittg_gl_framebuffer_name(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                  bool resumes_pass)
{
    struct framebuffer_state *state = find_or_add(names, framebuffer);
    uint32_t version = __atomic_load_n(&names->group->image_version, __ATOMIC_RELAXED);
    uint32_t flags = resumes_pass ? ITTG_NAME_RESUMES_PASS : 0;

    if (!state)
        return ittg_gpu_pass_name_of_text("framebuffer", ITTG_GL_DOMAIN, flags);
    if (state->image_version != version)
        forget_names(state);
    state->image_version = version;
    if (!state->names[resumes_pass])
        state->names[resumes_pass] =
            state->label ? ittg_define_name(ITTG_CATEGORY_GPU_PASS, ITTG_GL_DOMAIN, state->label)
            : framebuffer
                ? describe(names->group, state, flags)
                : ittg_gpu_pass_name_of_text("default framebuffer", ITTG_GL_DOMAIN, flags);
    return state->names[resumes_pass];
}

void ittg_gl_framebuffer_set_label(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                   char *label)
{
    struct framebuffer_state *state = find_or_add(names, framebuffer);
    if (state) {
        ITTG_SWAP(state->label, label);
        forget_names(state);
    }
    free(label);
}

void ittg_gl_framebuffer_attach(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                GLenum attachment, ittg_gl_image image, GLuint level)
{
    struct framebuffer_state *state = find_or_add(names, framebuffer);
    struct attached_image attached = {image, level};

    if (!state)
        return;
    if (attachment - GL_COLOR_ATTACHMENT0 < ITTG_GPU_MAX_COLOURS)
        state->attached[attachment - GL_COLOR_ATTACHMENT0] = attached;
    if (attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT)
        state->attached[DEPTH] = attached;
    if (attachment == GL_STENCIL_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT)
        state->attached[STENCIL] = attached;
    forget_names(state);
}

static void free_state(void *state)
{
    if (state)
        free(((struct framebuffer_state *)state)->label);
    free(state);
}

void ittg_gl_framebuffer_forget(struct ittg_gl_framebuffer_names *names, GLuint framebuffer)
{
    free_state(ittg_handle_map_remove(&names->framebuffers, framebuffer + 1ull));
}

void ittg_gl_framebuffer_names_finish(struct ittg_gl_framebuffer_names *names)
{
    ittg_handle_map_finish(&names->framebuffers, free_state);
}

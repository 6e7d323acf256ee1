/* What the passes that draw to a context's framebuffers are called. A label becomes a name in the
 * capture only once a pass needs it. Zero is a context with no labels. */
#ifndef ITTG_HOOKS_FRAMEBUFFER_NAMES_H
#define ITTG_HOOKS_FRAMEBUFFER_NAMES_H

#include "util/handle_map.h"

/* Each map's key is a framebuffer's number plus one, since the default framebuffer is zero. */
struct ittg_gl_framebuffer_names {
    struct ittg_handle_map labels;   /* It owns the program's texts. */
    struct ittg_handle_map names;    /* It caches the names that passes have needed. */
    struct ittg_handle_map numbered; /* It keeps names that hold a number, even after deletion. */
};

uint32_t ittg_gl_framebuffer_name(struct ittg_gl_framebuffer_names *names, uint32_t framebuffer);

/* Takes over `label`, which is from malloc, or is NULL to forget the framebuffer's label. */
void ittg_gl_framebuffer_set_label(struct ittg_gl_framebuffer_names *names, uint32_t framebuffer,
                                   char *label);

void ittg_gl_framebuffer_names_finish(struct ittg_gl_framebuffer_names *names);

#endif

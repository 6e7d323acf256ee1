/* What the passes that draw to a context's framebuffers are called: by a label, or else by what is
 * attached. A label becomes a name in the capture only once a pass needs it. Only the thread on
 * which the context is current may call. */
#ifndef ITTG_HOOKS_FRAMEBUFFER_NAMES_H
#define ITTG_HOOKS_FRAMEBUFFER_NAMES_H

#include "hooks/images.h"

/* It starts as zeros, but for `group`. */
struct ittg_gl_framebuffer_names {
    struct ittg_gl_share_group *group;
    struct ittg_handle_map framebuffers; /* A key is a number plus one, as the default is zero. */
};

/* See ITTG_NAME_RESUMES_PASS. */
uint32_t ittg_gl_framebuffer_name(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                  bool resumes_pass);

/* Takes over `label`, which is from malloc or NULL. */
void ittg_gl_framebuffer_set_label(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                   char *label);
void ittg_gl_framebuffer_attach(struct ittg_gl_framebuffer_names *names, GLuint framebuffer,
                                GLenum attachment, ittg_gl_image image, GLuint level);
void ittg_gl_framebuffer_forget(struct ittg_gl_framebuffer_names *names, GLuint framebuffer);

void ittg_gl_framebuffer_names_finish(struct ittg_gl_framebuffer_names *names);

#endif

/* Follows which framebuffer a context draws to, and what the program calls it. The functions with
 * no context act on the calling thread's, if it has one. */
#ifndef ITTG_HOOKS_TARGETS_H
#define ITTG_HOOKS_TARGETS_H

#include "hooks/driver.h"
#include "hooks/map.h"

struct ittg_gl_targets {
    GLuint bound;
    /* All from framebuffers. A label becomes a name in the capture only once a pass needs it. */
    struct ittg_gl_map labels;   /* To texts. */
    struct ittg_gl_map names;    /* To the names that have been needed. */
    struct ittg_gl_map numbered; /* To names that hold a number, even after deletion. */
};

void ittg_gl_targets_finish(struct ittg_gl_targets *targets);

/* The name of a pass that draws to it. */
uint32_t ittg_gl_target_name(struct ittg_gl_targets *targets, GLuint framebuffer);

/* Each comes before the program's call, and ends the pass if that changes what it draws to. */
void ittg_gl_target_bind(GLenum target, GLuint framebuffer);
void ittg_gl_target_attach(GLenum target);
void ittg_gl_target_attach_to(GLuint framebuffer);
void ittg_gl_targets_delete(GLsizei count, const GLuint *framebuffers);

/* Before a clear or a blit that names its framebuffer. */
void ittg_gl_target_paint(GLuint framebuffer);

/* A negative length stands for a terminated text. */
void ittg_gl_object_label(GLenum type, GLuint object, const char *text, GLsizei length);

#endif

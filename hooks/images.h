/* The sizes and formats of a share group's textures and renderbuffers, which describe the passes
 * that draw to them. They are noted as the program allocates, since asking later would mean binding
 * each. Any thread may call. */
#ifndef ITTG_HOOKS_IMAGES_H
#define ITTG_HOOKS_IMAGES_H

#include "hooks/driver.h"
#include "hooks/share_group.h"
#include "runtime/gpu_pass_name.h"

/* Textures and renderbuffers are numbered apart. Zero is no image. */
typedef uint64_t ittg_gl_image;

static inline ittg_gl_image ittg_gl_texture(GLuint name)
{
    return name;
}

static inline ittg_gl_image ittg_gl_renderbuffer(GLuint name)
{
    return name ? UINT64_C(1) << 32 | name : 0;
}

/* Asks the current context, if its version allows that. It must not be between glBegin and glEnd.
 */
ittg_gl_image ittg_gl_image_bound_to(const struct ittg_gl_driver *driver, GLenum target);

void ittg_gl_images_allocate(struct ittg_gl_share_group *group, ittg_gl_image image, GLenum format,
                             GLsizei width, GLsizei height, GLsizei samples);
void ittg_gl_images_add_view(struct ittg_gl_share_group *group, GLuint view, GLuint texture,
                             GLenum format, GLuint level);
void ittg_gl_images_delete(struct ittg_gl_share_group *group, ittg_gl_image (*kind)(GLuint name),
                           GLsizei count, const GLuint *names);

/* It is described as a pass's only colour attachment. All is zero if it is not known. */
struct ittg_gpu_attachments ittg_gl_images_describe(struct ittg_gl_share_group *group,
                                                    ittg_gl_image image, GLuint level);

#endif

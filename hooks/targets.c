#include "hooks/targets.h"

#include "hooks/call.h"
#include "hooks/context.h"

#include <stdio.h>

uint32_t ittg_gl_target_name(struct ittg_gl_targets *targets)
{
    uint32_t name = ittg_gl_map_find(&targets->names, targets->bound);
    if (!name) {
        char text[32] = "default framebuffer";
        if (targets->bound)
            snprintf(text, sizeof(text), "framebuffer %u", targets->bound);
        name = ittg_name(ITTG_CATEGORY_GPU_PASS, ITTG_ROLE_NONE, ITTG_GL_DOMAIN, text);
        ittg_gl_map_put(&targets->names, targets->bound, name);
    }
    return name;
}

static bool is_for_drawing(GLenum target)
{
    return target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER;
}

void ittg_gl_target_bind(GLenum target, GLuint framebuffer)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (context && is_for_drawing(target) && framebuffer != context->targets.bound) {
        ittg_gl_end_pass(context);
        context->targets.bound = framebuffer;
    }
}

void ittg_gl_target_attach(GLenum target)
{
    if (ittg_gl_thread.context && is_for_drawing(target))
        ittg_gl_end_pass(ittg_gl_thread.context);
}

void ittg_gl_targets_delete(GLsizei count, const GLuint *framebuffers)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    for (GLsizei i = 0; context && framebuffers && i < count; i++) {
        if (framebuffers[i] == context->targets.bound)
            ittg_gl_target_bind(GL_FRAMEBUFFER, 0);
        ittg_gl_map_remove(&context->targets.names, framebuffers[i]);
    }
}

void ittg_gl_object_label(GLenum type, GLuint object, const char *text, GLsizei length)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || type != GL_FRAMEBUFFER)
        return;
    struct ittg_gl_targets *targets = &context->targets;
    if (text && length && *text)
        ittg_gl_map_put(&targets->names, object,
                        ittg_gl_name_from_program(ITTG_CATEGORY_GPU_PASS, text, length));
    else
        ittg_gl_map_remove(&targets->names, object);
    if (object == targets->bound)
        context->work.pass_name = ittg_gl_target_name(targets);
}

#include "hooks/targets.h"

#include "hooks/call.h"
#include "hooks/context.h"

#include <stdio.h>
#include <stdlib.h>

/* Drivers count numbers up, so a temporary framebuffer would add a name in every frame. */
#define MAX_NUMBERED 256u

static uint32_t pass_name(const char *text)
{
    return ittg_name(ITTG_CATEGORY_GPU_PASS, ITTG_GL_DOMAIN, text);
}

static uint32_t unlabelled_name(struct ittg_gl_targets *targets, GLuint framebuffer)
{
    if (!framebuffer)
        return pass_name("default framebuffer");
    uint32_t name = ittg_gl_map_find(&targets->numbered, framebuffer);
    if (name || targets->numbered.count == MAX_NUMBERED)
        return name ?: pass_name("other framebuffers");
    char text[32];
    snprintf(text, sizeof(text), "framebuffer %u", framebuffer);
    name = pass_name(text);
    ittg_gl_map_put(&targets->numbered, framebuffer, name);
    return name;
}

uint32_t ittg_gl_target_name(struct ittg_gl_targets *targets, GLuint framebuffer)
{
    uint32_t name = ittg_gl_map_find(&targets->names, framebuffer);
    if (!name) {
        const char *label = (const char *)ittg_gl_map_find(&targets->labels, framebuffer);
        name = label ? pass_name(label) : unlabelled_name(targets, framebuffer);
        ittg_gl_map_put(&targets->names, framebuffer, name);
    }
    return name;
}

static void forget(struct ittg_gl_targets *targets, GLuint framebuffer)
{
    free((void *)ittg_gl_map_remove(&targets->labels, framebuffer));
    ittg_gl_map_remove(&targets->names, framebuffer);
}

void ittg_gl_targets_finish(struct ittg_gl_targets *targets)
{
    for (size_t i = 0; i < targets->labels.count; i++)
        free((void *)targets->labels.items[i].value);
    free(targets->labels.items);
    free(targets->names.items);
    free(targets->numbered.items);
}

static bool is_for_drawing(GLenum target)
{
    return target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER;
}

void ittg_gl_target_bind(GLenum target, GLuint framebuffer)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || !is_for_drawing(target))
        return;
    if (framebuffer != context->work.pass_target)
        ittg_gl_end_pass(context);
    context->targets.bound = framebuffer;
}

void ittg_gl_target_attach_to(GLuint framebuffer)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (context && framebuffer == context->work.pass_target)
        ittg_gl_end_pass(context);
}

void ittg_gl_target_attach(GLenum target)
{
    if (ittg_gl_thread.context && is_for_drawing(target))
        ittg_gl_target_attach_to(ittg_gl_thread.context->targets.bound);
}

void ittg_gl_target_paint(GLuint framebuffer)
{
    if (ittg_gl_thread.context)
        ittg_gl_work_begin(ittg_gl_thread.context, ITTG_GL_PAINT, framebuffer);
}

void ittg_gl_targets_delete(GLsizei count, const GLuint *framebuffers)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    for (GLsizei i = 0; context && framebuffers && i < count; i++) {
        if (!framebuffers[i])
            continue;
        ittg_gl_target_attach_to(framebuffers[i]);
        if (framebuffers[i] == context->targets.bound)
            ittg_gl_target_bind(GL_FRAMEBUFFER, 0);
        forget(&context->targets, framebuffers[i]);
    }
}

void ittg_gl_object_label(GLenum type, GLuint object, const char *text, GLsizei length)
{
    struct ittg_gl_context *context = ittg_gl_thread.context;
    if (!context || type != GL_FRAMEBUFFER)
        return;
    struct ittg_gl_targets *targets = &context->targets;
    forget(targets, object);
    char *label = text && length && *text ? ittg_gl_copy_text(text, length) : NULL;
    if (label && !ittg_gl_map_put(&targets->labels, object, (uintptr_t)label))
        free(label);
    if (object == context->work.pass_target && context->timer.open[ITTG_GL_PASS_LANE])
        context->work.pass_name = ittg_gl_target_name(targets, object);
}

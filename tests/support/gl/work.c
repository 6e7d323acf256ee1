/* Scenarios of what lies within a submission. */
#include "tests/support/gl/scenarios.h"

#include <stdlib.h>

/* More than the preload has queries for. */
#define FLOOD_GROUPS 40000
#define WIDE_SIZE 256
#define MANY_DISPATCHES 3000
#define MANY_FLUSHES 500
#define MANY_TARGETS 300

static void push(const char *text, GLsizei length)
{
    CALL_EXTENSION(glPushDebugGroup, GL_DEBUG_SOURCE_APPLICATION, 0, length, text);
}

static void pop(void)
{
    CALL_EXTENSION(glPopDebugGroup);
}

static void draw_pass(const struct rig *rig, GLuint target, const char *group, int rounds)
{
    push(group, -1);
    for (int half = 0; half < 2; half++) {
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, target);
        CALL(glBindFramebuffer, GL_READ_FRAMEBUFFER, 0);
        scene_draw(rig, rounds);
    }
    pop();
}

void play_passes(struct rig *rig)
{
    GLuint labelled = scene_create_target(), plain = scene_create_target();
    CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, labelled, 6, "shadow, and no terminator");
    for (int frame = 0; frame < FRAMES; frame++) {
        draw_pass(rig, plain, "before", LIGHT);
        draw_pass(rig, labelled, "heavy", HEAVY);
        draw_pass(rig, 0, "after", LIGHT);
        rig_swap(rig, rig->surface);
    }

    /* Deleting the bound one binds the default. The next may have its number, but not its label. */
    CALL(glBindFramebuffer, GL_FRAMEBUFFER, labelled);
    CALL(glDeleteFramebuffers, 1, &labelled);
    scene_clear();
    scene_create_target();
    scene_clear();
}

void play_temporary_targets(struct rig *rig)
{
    GLuint targets[MANY_TARGETS];
    for (int i = 0; i < MANY_TARGETS; i++) {
        targets[i] = scene_create_target();
        scene_draw(rig, LIGHT);
    }
    CALL(glDeleteFramebuffers, MANY_TARGETS, targets);
}

void play_names_in_a_pause(struct rig *rig)
{
    control_recording("ittg_run_pause");
    GLuint unseen = scene_create_target(), seen = scene_create_target();
    CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, unseen, -1, "unseen target");
    CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, seen, -1, "seen target");
    draw_pass(rig, unseen, "unseen group", LIGHT);
    CALL(glFinish);
    push("seen group, and no terminator", 10);
    control_recording("ittg_run_resume");
    draw_pass(rig, seen, "inner", LIGHT);
    pop();
}

static void draw_group(const struct rig *rig, const char *group, int rounds)
{
    push(group, -1);
    scene_draw(rig, rounds);
    pop();
}

/* Light, heavy and light again, all within one pass. llvmpipe misplaces stamps only on a target
 * of several tiles. */
void play_weights(struct rig *rig)
{
    GLuint storage;
    scene_create_target();
    CALL(glGenRenderbuffers, 1, &storage);
    CALL(glBindRenderbuffer, GL_RENDERBUFFER, storage);
    CALL(glRenderbufferStorage, GL_RENDERBUFFER, GL_RGBA8, WIDE_SIZE, WIDE_SIZE);
    CALL(glFramebufferRenderbuffer, GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, storage);
    CALL(glViewport, 0, 0, WIDE_SIZE, WIDE_SIZE);
    for (int frame = 0; frame < FRAMES; frame++) {
        uint64_t from_ns = now_ns();
        draw_group(rig, "before", LIGHT);
        draw_group(rig, "heavy", HEAVY / 40);
        draw_group(rig, "after", LIGHT);
        CALL(glFinish);
        print_window(from_ns);
    }
}

void play_groups(struct rig *rig)
{
    push("whole run", -1);
    for (int frame = 0; frame < FRAMES; frame++) {
        push("around the swap", -1);
        push("empty", -1);
        pop();
        push("cut short here", 3);
        scene_draw(rig, LIGHT);
        pop();
        rig_swap(rig, rig->surface);
        pop();
    }
    pop();
    push("never closed", -1);
    scene_clear();
}

static GLuint link_compute(const struct rig *rig)
{
    return scene_link(rig, GL_COMPUTE_SHADER, "layout(local_size_x = 1) in; void main() {}", NULL);
}

void play_dispatches(struct rig *rig)
{
    GLint drawing;
    GLuint computing = link_compute(rig);
    CALL(glGetIntegerv, GL_CURRENT_PROGRAM, &drawing);
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glUseProgram, computing);
        CALL(glDispatchCompute, 1, 1, 1);
        CALL(glFlush);
        CALL(glDispatchCompute, 2, 1, 1);
        CALL(glUseProgram, drawing);
        CALL(glDrawArraysInstanced, GL_TRIANGLES, 0, 3, 2);
        draw_frame(rig);
    }
}

void play_read_backs(struct rig *rig)
{
    static uint8_t bytes[RIG_SIZE * RIG_SIZE];
    scene_create_target();
    CALL(glUseProgram, link_compute(rig));
    for (int i = 0; i < FRAMES; i++) {
        CALL(glDispatchCompute, 1, 1, 1);
        CALL(glMapBufferRange, GL_ARRAY_BUFFER, 0, 1, GL_MAP_WRITE_BIT); /* This ends nothing. */
        CALL(glUnmapBuffer, GL_ARRAY_BUFFER);
        CALL(glGetBufferSubData, GL_ARRAY_BUFFER, 0, 1, bytes);
        CALL(glDispatchCompute, 1, 1, 1);
        CALL(glGetTexImage, GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, bytes);
        CALL(glDispatchCompute, 1, 1, 1);
        CALL(glMapBuffer, GL_ARRAY_BUFFER, GL_READ_ONLY);
        CALL(glUnmapBuffer, GL_ARRAY_BUFFER);
        CALL(glDispatchCompute, 1, 1, 1);
        CALL(glMapBufferRange, GL_ARRAY_BUFFER, 0, 1, GL_MAP_READ_BIT);
        CALL(glUnmapBuffer, GL_ARRAY_BUFFER);
    }
}

/* The fences are EGL's on GLES, and otherwise GL's. */
void play_polled_fences(struct rig *rig)
{
    for (int i = 0; i < FRAMES; i++) {
        scene_draw(rig, LIGHT);
        void *fence = rig->embedded ? CALL(eglCreateSync, rig->egl_display, EGL_SYNC_FENCE, NULL)
                                    : CALL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        CALL(glFlush);
        for (EGLAttrib status = 0; rig->embedded && status != EGL_SIGNALED;)
            CALL(eglGetSyncAttrib, rig->egl_display, fence, EGL_SYNC_STATUS, &status);
        for (GLint status = 0; !rig->embedded && status != GL_SIGNALED;)
            CALL(glGetSynciv, fence, GL_SYNC_STATUS, 1, NULL, &status);
    }
    exit(0); /* With no other chance to collect them. */
}

void play_endless_compute(struct rig *rig)
{
    CALL(glUseProgram, link_compute(rig));
    for (int i = 0; i < MANY_DISPATCHES; i++)
        CALL(glDispatchCompute, 1, 1, 1);
}

void play_flushes(struct rig *rig)
{
    for (int i = 0; i < MANY_FLUSHES; i++) {
        scene_draw(rig, LIGHT);
        CALL(glFlush);
    }
}

void play_flood(struct rig *rig)
{
    for (int i = 0; i < FLOOD_GROUPS; i++) {
        push("flood", -1);
        CALL(glDrawArrays, GL_TRIANGLES, 0, 0);
        pop();
    }
    CALL(glFinish);
    push("afterwards", -1);
    draw_frame(rig);
    pop();
}

static void draw_primitive(GLuint list_of_vertices)
{
    CALL(glBegin, GL_TRIANGLES);
    CALL(glCallList, list_of_vertices);
    CALL(glEnd);
}

/* Each frame runs three draws: a primitive, a list, and a primitive as it is compiled. */
void play_immediate(struct rig *rig)
{
    enum {
        VERTICES = 1,
        TRIANGLE,
        SCRATCH
    };

    CALL(glUseProgram, 0);
    CALL(glNewList, VERTICES, GL_COMPILE);
    CALL(glVertex2f, -1, -1);
    CALL(glVertex2f, 1, -1);
    CALL(glVertex2f, 0, 1);
    CALL(glEndList);
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_clear();
        draw_primitive(VERTICES);
        CALL(glNewList, TRIANGLE, GL_COMPILE);
        draw_primitive(VERTICES);
        CALL(glFlush);
        CALL(glEndList);
        CALL(glCallList, TRIANGLE);
        CALL(glNewList, SCRATCH, GL_COMPILE_AND_EXECUTE);
        draw_primitive(VERTICES);
        CALL(glEndList);
        scene_print_pixels();
        rig_swap(rig, rig->surface);
    }
}

/* Each frame has three passes of "near" and two of "far", and none of the bound default. */
void play_named_targets(struct rig *rig)
{
    static const GLfloat black[4];
    GLuint near = scene_create_target(), far = scene_create_target(), texture;
    CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, near, -1, "near");
    CALL_EXTENSION(glObjectLabel, GL_FRAMEBUFFER, far, -1, "far");
    CALL_EXTENSION(glCreateTextures, GL_TEXTURE_2D, 1, &texture);
    CALL_EXTENSION(glTextureStorage2D, texture, 1, GL_RGBA8, RIG_SIZE, RIG_SIZE);

    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, 0);
        CALL_EXTENSION(glClearNamedFramebufferfv, near, GL_COLOR, 0, black);
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, near);
        CALL_EXTENSION(glNamedFramebufferRenderbuffer, far, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER,
                       0);
        scene_draw(rig, LIGHT);
        CALL_EXTENSION(glNamedFramebufferTexture, near, GL_COLOR_ATTACHMENT0, texture, 0);
        scene_draw(rig, LIGHT);
        CALL_EXTENSION(glBlitNamedFramebuffer, near, far, 0, 0, RIG_SIZE, RIG_SIZE, 0, 0, RIG_SIZE,
                       RIG_SIZE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        scene_draw(rig, LIGHT);
        CALL_EXTENSION(glClearNamedFramebufferfv, far, GL_COLOR, 0, black);
        rig_swap(rig, rig->surface);
    }
}

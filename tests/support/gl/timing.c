/* Scenarios in which much of the time between two stamps is not the frame's GPU work. */
#include "tests/support/gl/scenarios.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* tests/e2e/gl/test_gl_timing.py has the same. On the driver of batches.c, a round of a draw and a
 * group of a dispatch each take a microsecond. */
#define LIMITER_US 40000
#define SCENE_ROUNDS 20
#define SCENE_DRAWS 3
#define COMPUTE_GROUPS 5000
#define FRESH_FRAME 5
#define FRESH_STATEMENTS 30

/* The limiter sleeps between the scene and the last pass, or else just before the swap. */
static void limit_frames(const struct rig *rig, bool before_last_pass)
{
    GLuint scene = scene_create_target();
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, scene);
        for (int draw = 0; draw < SCENE_DRAWS; draw++)
            scene_draw(rig, SCENE_ROUNDS);
        usleep(before_last_pass ? LIMITER_US : 0);
        CALL(glBindFramebuffer, GL_FRAMEBUFFER, 0);
        scene_draw(rig, LIGHT);
        usleep(before_last_pass ? 0 : LIMITER_US);
        rig_swap(rig, rig->surface);
    }
}

void play_limiter_before_last_pass(struct rig *rig)
{
    limit_frames(rig, true);
}

void play_limiter_before_swap(struct rig *rig)
{
    limit_frames(rig, false);
}

static GLuint link_long_shader(const struct rig *rig)
{
    char *body = NULL;
    size_t size;
    FILE *text = open_memstream(&body, &size);
    require(text, "memory");
    fputs("out vec4 colour; void main() { vec4 v = gl_FragCoord;", text);
    for (int i = 0; i < FRESH_STATEMENTS; i++)
        fprintf(text, "v = sin(v.yzwx * %d.5);", i);
    fputs("colour = v; }", text);
    fclose(text);
    GLuint program =
        scene_link(rig, GL_FRAGMENT_SHADER, body,
                   "in vec2 corner; void main() { gl_Position = vec4(corner, 0, 1); }");
    free(body);
    return program;
}

/* llvmpipe makes a shader's machine code in the first draw that uses it. That draw is the window.
 */
void play_fresh_shader(struct rig *rig)
{
    GLuint fresh = link_long_shader(rig);
    CALL(glViewport, 0, 0, 1, 1);
    for (int frame = 0; frame < FRAMES; frame++) {
        scene_clear();
        if (frame == FRESH_FRAME)
            CALL(glUseProgram, fresh);
        uint64_t from_ns = now_ns();
        scene_draw(rig, LIGHT);
        print_window(from_ns);
        rig_swap(rig, rig->surface);
    }
}

/* One context draws a scene to the first surface, and one light draw to the second. */
void play_unequal_windows(struct rig *rig)
{
    uintptr_t second = rig_create_surface(rig);
    for (int frame = 0; frame < FRAMES; frame++) {
        rig_make_current(rig, rig->context, rig->surface);
        for (int draw = 0; draw < SCENE_DRAWS; draw++) {
            scene_draw(rig, SCENE_ROUNDS);
            CALL(glFlush);
        }
        rig_swap(rig, rig->surface);
        rig_make_current(rig, rig->context, second);
        scene_draw(rig, LIGHT);
        rig_swap(rig, second);
    }
}

/* It sets no program for the dispatch, so it suits only the driver of batches.c. */
void play_compute_then_draw(struct rig *rig)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        CALL_EXTENSION(glPushDebugGroup, GL_DEBUG_SOURCE_APPLICATION, 0, -1, "simulate");
        CALL(glDispatchCompute, COMPUTE_GROUPS, 1, 1);
        CALL_EXTENSION(glPopDebugGroup);
        usleep(LIMITER_US);
        scene_draw(rig, SCENE_ROUNDS);
        rig_swap(rig, rig->surface);
    }
}

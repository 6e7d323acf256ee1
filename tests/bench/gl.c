/* What the GL preload adds to a frame. Run it under the preload: one offscreen context draws the
 * same frames through the functions that a program would get, and through the driver's own.
 *
 * bench-gl [DRAWS]: a frame is six labelled passes, which share that many draws. */
#include "tests/bench/measure.h"
#include "tests/support/gl/rig.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 31
#define PASSES 6
#define DRAWS_PER_ROUND 30000
#define MAX_FRAMES_PER_ROUND 100

// clang-format off
#define EACH_FUNCTION(X) \
    X(glPushDebugGroup) X(glPopDebugGroup) X(glBindFramebuffer) X(glVertexAttrib1f) \
    X(glDrawArrays) X(glFlush) X(glFinish) X(eglSwapBuffers)
// clang-format on

struct side {
#define DECLARE(name) __typeof__(name) *(name);
    EACH_FUNCTION(DECLARE)
};

static struct side open_side(void *(*look_up)(void *, const char *))
{
    require(look_up, "glibc 2.34 or later");
    void *(*get)(const char *) = look_up(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
#define FETCH(name) .name = get(#name),
    return (struct side){EACH_FUNCTION(FETCH)};
}

static void draw_frame(const struct rig *rig, const struct side *gl, const GLuint *targets,
                       int draws)
{
    static const char *const labels[PASSES] = {"shadow", "depth", "light", "fog", "bloom", "hud"};

    for (int pass = 0; pass < PASSES; pass++) {
        gl->glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, labels[pass]);
        gl->glBindFramebuffer(GL_FRAMEBUFFER, targets[pass]);
        gl->glVertexAttrib1f(1, pass % 2);
        for (int draw = pass; draw < draws; draw += PASSES)
            gl->glDrawArrays(GL_TRIANGLES, 0, 3);
        gl->glPopDebugGroup();
    }
    gl->eglSwapBuffers(rig->egl_display, (void *)rig->surface);
    gl->glFlush(); /* Swapping a pbuffer does nothing. */
}

int main(int argc, char **argv)
{
    int draws = argc > 1 ? atoi(argv[1]) : PASSES;
    require(draws >= PASSES && draws <= DRAWS_PER_ROUND, "a number of draws that is in range");
    int frames = DRAWS_PER_ROUND / draws;
    if (frames > MAX_FRAMES_PER_ROUND)
        frames = MAX_FRAMES_PER_ROUND;

    functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
    struct rig rig = rig_open("egl-pbuffer", "core");
    CALL(glDisable, GL_DEBUG_OUTPUT_SYNCHRONOUS);
    CALL(glViewport, 0, 0, 4, 4);
    GLuint targets[PASSES];
    for (int pass = 0; pass < PASSES; pass++)
        targets[pass] = scene_create_target();
    const struct side sides[2] = {open_side(dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34")),
                                  open_side(dlsym)};

    double plain_ns[ROUNDS], added_ns[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double frame_ns[2];
        for (int traced = 0; traced < 2; traced++) {
            double start_ns = read_ns(CLOCK_MONOTONIC);
            for (int frame = 0; frame < frames; frame++)
                draw_frame(&rig, &sides[traced], targets, draws);
            sides[traced].glFinish();
            frame_ns[traced] = (read_ns(CLOCK_MONOTONIC) - start_ns) / frames;
        }
        plain_ns[round] = frame_ns[0];
        added_ns[round] = frame_ns[1] - frame_ns[0];
        ratios[round] = frame_ns[1] / frame_ns[0];
    }

    struct spread ratio = spread_of(ratios, ROUNDS);
    double added = spread_of(added_ns, ROUNDS).median;
    printf("  %d draws at %-8s %5.2f x (%.2f to %.2f)   %+.1f us on %.1f, or %+.1f ns a draw\n",
           draws, getenv("ITT_TRACE_DETAIL") ?: "passes", ratio.median, ratio.low, ratio.high,
           added / 1e3, spread_of(plain_ns, ROUNDS).median / 1e3, added / draws);
    rig_close(&rig);
    return 0;
}

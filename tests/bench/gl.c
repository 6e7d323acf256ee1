/* bench-gl DRAWS: frames of six labelled passes, which share that many draws. Under the preload,
 * "traced" draws them through the functions that a program would get, and "plain" through the
 * driver's own. */
#include "tests/bench/rounds.h"
#include "tests/support/gl/rig.h"

#include <dlfcn.h>
#include <stdlib.h>

#define PASSES 6

// clang-format off
#define EACH_FUNCTION(X) \
    X(glPushDebugGroup) X(glPopDebugGroup) X(glBindFramebuffer) X(glVertexAttrib1f) \
    X(glDrawArrays) X(glFlush) X(glFinish) X(eglSwapBuffers)
// clang-format on

static struct side {
#define DECLARE(name) __typeof__(name) *(name);
    EACH_FUNCTION(DECLARE)
} plain, traced;

static struct rig rig;
static GLuint targets[PASSES];
static long draws;

static struct side open_side(void *(*look_up)(void *, const char *))
{
    require(look_up, "glibc 2.34 or later");
    void *(*get)(const char *) = look_up(dlopen("libEGL.so.1", RTLD_LAZY), "eglGetProcAddress");
#define FETCH(name) .name = get(#name),
    return (struct side){EACH_FUNCTION(FETCH)};
}

static void draw_frame(const struct side *gl)
{
    static const char *const labels[PASSES] = {"shadow", "depth", "light", "fog", "bloom", "hud"};

    for (int pass = 0; pass < PASSES; pass++) {
        gl->glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, labels[pass]);
        gl->glBindFramebuffer(GL_FRAMEBUFFER, targets[pass]);
        gl->glVertexAttrib1f(1, pass % 2);
        for (long draw = pass; draw < draws; draw += PASSES)
            gl->glDrawArrays(GL_TRIANGLES, 0, 3);
        gl->glPopDebugGroup();
    }
    gl->eglSwapBuffers(rig.egl_display, (void *)rig.surface);
    gl->glFlush(); /* Swapping a pbuffer does nothing. */
}

static void draw_plain(long count)
{
    while (count--)
        draw_frame(&plain);
}

static void draw_traced(long count)
{
    while (count--)
        draw_frame(&traced);
}

int main(int argc, char **argv)
{
    require(argc == 2, "a number of draws");
    draws = strtol(argv[1], NULL, 10);

    functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
    rig = rig_open("egl-pbuffer", "core");
    CALL(glDisable, GL_DEBUG_OUTPUT_SYNCHRONOUS);
    CALL(glViewport, 0, 0, 4, 4);
    for (int pass = 0; pass < PASSES; pass++)
        targets[pass] = scene_create_target();
    plain = open_side(dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34"));
    traced = open_side(dlsym);

    int status =
        serve_rounds((struct subject[]){{"plain", draw_plain}, {"traced", draw_traced}, {0}});
    rig_close(&rig);
    return status;
}

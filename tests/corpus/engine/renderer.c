#include "tests/corpus/engine/renderer.h"

#include "tests/corpus/engine/swapchain.h"
#include "tests/corpus/engine/work.h"
#include "tests/support/gl/rig.h"

#include <stdlib.h>
#include <string.h>

static enum {
    CLOSED,
    ON_VULKAN,
    ON_GL
} state;
static struct rig gl;

static void set_gl_interval(void)
{
    if (getenv("GL_TEST_DRIVER"))
        CALL(eglSwapInterval, gl.egl_display, atoi(getenv("SCENE_VSYNC") ?: "0"));
}

static void open_renderer(void)
{
    const char *api = getenv("SCENE_API");
    state = api && strcmp(api, "gl") == 0 ? ON_GL : ON_VULKAN;
    if (state == ON_GL) {
        functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
        gl = rig_open(getenv("GL_TEST_DRIVER") ? "egl-window" : "egl-pbuffer", "es2");
        set_gl_interval();
    }
}

static void gl_draw(int lighting_draws, enum gpu_wait wait)
{
    scene_clear();
    for (int i = 0; i <= lighting_draws; i++)
        scene_draw(&gl, 1);
    if (wait == GPU_POLL_FENCE) {
        GLsync fence = CALL(glFenceSync, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        while (CALL(glClientWaitSync, fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0) == GL_TIMEOUT_EXPIRED)
            continue;
        CALL(glDeleteSync, fence);
    }
    rig_swap(&gl, gl.surface);
}

void renderer_draw_heavy(int lighting_draws, enum gpu_wait wait)
{
    if (state == CLOSED)
        open_renderer();
    lighting_draws = (int)(lighting_draws * work_share("Lighting"));
    if (state == ON_GL)
        gl_draw(lighting_draws, wait);
    else
        swapchain_draw(lighting_draws, wait);
    work_count_frame(now_ns());
}

void renderer_draw(void)
{
    renderer_draw_heavy(1, GPU_TWO_IN_FLIGHT);
}

void renderer_replace_window(void)
{
    if (state == ON_VULKAN) {
        swapchain_replace();
        return;
    }
    rig_make_current(&gl, NULL, 0);
    CALL(eglDestroySurface, gl.egl_display, (EGLSurface)gl.surface);
    gl.surface = rig_create_surface(&gl);
    rig_make_current(&gl, gl.context, gl.surface);
    set_gl_interval();
}

void renderer_allow_present_waits(void)
{
    swapchain_allow_present_waits();
}

void renderer_wait_until_shown(int frame)
{
    swapchain_wait_until_shown(frame);
}

void renderer_close(void)
{
    if (state == ON_GL)
        rig_close(&gl);
    else if (state == ON_VULKAN)
        swapchain_close();
    state = CLOSED;
}

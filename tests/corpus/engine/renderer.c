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

static void open_renderer(void)
{
    const char *api = getenv("SCENE_API");
    state = api && strcmp(api, "gl") == 0 ? ON_GL : ON_VULKAN;
    if (state == ON_GL) {
        functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
        gl = rig_open("egl-pbuffer", "es2");
    }
}

static void gl_draw(int lighting_draws)
{
    scene_clear();
    for (int i = 0; i <= lighting_draws; i++)
        scene_draw(&gl, 1);
    rig_swap(&gl, gl.surface);
}

void renderer_draw_heavy(int lighting_draws, enum gpu_wait wait)
{
    if (state == CLOSED)
        open_renderer();
    lighting_draws = (int)(lighting_draws * work_share("Lighting"));
    if (state == ON_GL)
        gl_draw(lighting_draws);
    else
        swapchain_draw(lighting_draws, wait);
    work_count_frame(now_ns());
}

void renderer_draw(void)
{
    renderer_draw_heavy(1, GPU_TWO_IN_FLIGHT);
}

void renderer_close(void)
{
    if (state == ON_GL)
        rig_close(&gl);
    else if (state == ON_VULKAN)
        swapchain_close();
    state = CLOSED;
}

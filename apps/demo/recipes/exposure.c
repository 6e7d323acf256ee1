/* A stall on read-back: auto-exposure reads the picture that was just asked for, so the CPU and the
 * GPU take turns. The fix reads the previous frame's, which the GPU has had time to finish. */
#include "apps/demo/recipes/recipe.h"

static struct ittg_picture scene;
static GLuint clouds;

static void start(void)
{
    scene = ittg_stage_picture();
    clouds = ittg_stage_shader("vec2 p = place; for (int i = 0; i < 40; i++) p += sin(p.yx * 3);"
                               "colour = vec4(fract(p), 0, 1);");
}

static void simulate(void)
{
    ITTG_STEP("Simulate");
    ittg_compute(6000);
}

static void measure_light(void)
{
    ITTG_STEP("Measure light");
    GLubyte centre[4];
    glReadPixels(ITTG_STAGE_SIZE / 2, ITTG_STAGE_SIZE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, centre);
}

static void frame(G_GNUC_UNUSED int index)
{
    simulate();
    if (ittg_fixed)
        measure_light();
    ittg_stage_draw("Scene", clouds, ITTG_NO_SOURCE, scene);
    if (!ittg_fixed)
        measure_light();
}

const struct ittg_recipe ittg_exposure = {
    .name = "exposure", .frames = 80, .start = start, .frame = frame};

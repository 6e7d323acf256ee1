/* A stall on read-back: auto-exposure reads the picture that was just asked for, so the CPU and the
 * GPU take turns. The fix reads the previous frame's, which the GPU has had time to finish. */
#include "apps/demo/recipes/recipe.h"

static struct recipe_gl_image scene;
static GLuint clouds;

static void start(void)
{
    scene = recipe_gl_image_create();
    clouds = recipe_gl_shader("vec2 p = place; for (int i = 0; i < 40; i++) p += sin(p.yx * 3);"
                              "colour = vec4(fract(p), 0, 1);");
}

static void simulate(void)
{
    RECIPE_TASK("Simulate");
    recipe_compute(6000);
}

static void measure_light(void)
{
    RECIPE_TASK("Measure light");
    GLubyte centre[4];
    glReadPixels(RECIPE_GL_SIZE / 2, RECIPE_GL_SIZE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, centre);
}

static void frame(G_GNUC_UNUSED int index)
{
    simulate();
    if (recipe_fixed)
        measure_light();
    recipe_gl_draw("Scene", clouds, RECIPE_GL_NO_SOURCE, scene);
    if (!recipe_fixed)
        measure_light();
}

const struct recipe recipe_exposure = {
    .name = "exposure", .frames = 80, .start = start, .frame = frame};

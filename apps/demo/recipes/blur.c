/* GPU-bound: a blur reads 13 by 13 pixels for each one. The fix reads 13 across, then 13 down. */
#include "apps/demo/recipes/recipe.h"

#define BLUR(columns, rows)                                                      \
    "ivec2 size = ivec2(" #columns ", " #rows "); colour = vec4(0);"             \
    "for (int i = 0; i < size.x * size.y; i++) colour += texture(source, place " \
    "+ (ivec2(i % size.x, i / size.x) - size / 2) * pixel) / (size.x * size.y);"

static struct recipe_gl_image scene, half_blurred;
static GLuint stripes, square, across, down;

static void start(void)
{
    scene = recipe_gl_image_create();
    half_blurred = recipe_gl_image_create();
    stripes = recipe_gl_shader("colour = vec4(fract(place * 9), 0, 1);");
    square = recipe_gl_shader(BLUR(13, 13));
    across = recipe_gl_shader(BLUR(13, 1));
    down = recipe_gl_shader(BLUR(1, 13));
}

static void frame(G_GNUC_UNUSED int index)
{
    recipe_gl_draw("Scene", stripes, RECIPE_GL_NO_SOURCE, scene);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "Blur");
    if (recipe_fixed) {
        recipe_gl_draw("Across", across, scene, half_blurred);
        recipe_gl_draw("Down", down, half_blurred, RECIPE_GL_SCREEN);
    } else {
        recipe_gl_draw("Square", square, scene, RECIPE_GL_SCREEN);
    }
    glPopDebugGroup();
}

const struct recipe recipe_blur = {.name = "blur", .frames = 40, .start = start, .frame = frame};

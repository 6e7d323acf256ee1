/* GPU-bound: a blur reads 13 by 13 pixels for each one. The fix reads 13 across, then 13 down. */
#include "apps/demo/recipes/recipe.h"

#define BLUR(columns, rows)                                                      \
    "ivec2 size = ivec2(" #columns ", " #rows "); colour = vec4(0);"             \
    "for (int i = 0; i < size.x * size.y; i++) colour += texture(source, place " \
    "+ (ivec2(i % size.x, i / size.x) - size / 2) * pixel) / (size.x * size.y);"

static struct ittg_picture scene, half_blurred;
static GLuint stripes, square, across, down;

static void start(void)
{
    scene = ittg_stage_picture();
    half_blurred = ittg_stage_picture();
    stripes = ittg_stage_shader("colour = vec4(fract(place * 9), 0, 1);");
    square = ittg_stage_shader(BLUR(13, 13));
    across = ittg_stage_shader(BLUR(13, 1));
    down = ittg_stage_shader(BLUR(1, 13));
}

static void frame(G_GNUC_UNUSED int index)
{
    ittg_stage_draw("Scene", stripes, ITTG_NO_SOURCE, scene);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "Blur");
    if (ittg_fixed) {
        ittg_stage_draw("Across", across, scene, half_blurred);
        ittg_stage_draw("Down", down, half_blurred, ITTG_SCREEN);
    } else {
        ittg_stage_draw("Square", square, scene, ITTG_SCREEN);
    }
    glPopDebugGroup();
}

const struct ittg_recipe ittg_blur = {.name = "blur", .frames = 40, .start = start, .frame = frame};

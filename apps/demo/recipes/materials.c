/* A shader-compile hitch: a material is built when it first comes into view. The fix builds it
 * while loading, and draws with it once, as drivers leave part of the work until the first draw. */
#include "apps/demo/recipes/recipe.h"

#define LAVA_APPEARS 60
#define LAVA_LAYERS 40

static GLuint stone, lava;

static void build_lava(void)
{
    ITTG_STEP("Build material");
    g_autoptr(GString) statements = g_string_new("vec2 p = place; if (p.x + p.y < 0.1) {");
    for (int i = 1; i <= LAVA_LAYERS; i++)
        g_string_append_printf(statements, "p += sin(p.yx * %d) / %d;", i, i + 1);
    g_string_append(statements, "} colour = vec4(p, 0, 1);");
    lava = ittg_stage_shader(statements->str);
    ittg_stage_draw("Lava", lava, ITTG_NO_SOURCE, ITTG_SCREEN);
}

static void start(void)
{
    glViewport(0, 0, 16, 16);
    stone = ittg_stage_shader("colour = vec4(place, 0.5, 1);");
    if (ittg_fixed)
        build_lava();
}

static void frame(int index)
{
    ITTG_STEP("Draw world");
    ittg_compute(2000);
    if (index >= LAVA_APPEARS && !lava)
        build_lava();
    ittg_stage_draw("World", index >= LAVA_APPEARS ? lava : stone, ITTG_NO_SOURCE, ITTG_SCREEN);
}

const struct ittg_recipe ittg_materials = {
    .name = "materials", .frames = 100, .start = start, .frame = frame};

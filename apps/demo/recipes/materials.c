/* A shader-compile hitch: a material is built when it first comes into view. The fix builds it
 * while loading, and draws with it once, as drivers leave part of the work until the first draw. */
#include "apps/demo/recipes/recipe.h"

#define LAVA_APPEARS 60
#define LAVA_LAYERS 40

static GLuint stone, lava;

static void build_lava(void)
{
    RECIPE_TASK("Build material");
    g_autoptr(GString) statements = g_string_new("vec2 p = place; if (p.x + p.y < 0.1) {");
    for (int i = 1; i <= LAVA_LAYERS; i++)
        g_string_append_printf(statements, "p += sin(p.yx * %d) / %d;", i, i + 1);
    g_string_append(statements, "} colour = vec4(p, 0, 1);");
    lava = recipe_gl_shader(statements->str);
    recipe_gl_draw("Lava", lava, RECIPE_GL_NO_SOURCE, RECIPE_GL_SCREEN);
}

static void start(void)
{
    glViewport(0, 0, 16, 16);
    stone = recipe_gl_shader("colour = vec4(place, 0.5, 1);");
    if (recipe_fixed)
        build_lava();
}

static void frame(int index)
{
    RECIPE_TASK("Draw world");
    recipe_compute(2000);
    if (index >= LAVA_APPEARS && !lava)
        build_lava();
    recipe_gl_draw("World", index >= LAVA_APPEARS ? lava : stone, RECIPE_GL_NO_SOURCE,
                   RECIPE_GL_SCREEN);
}

const struct recipe recipe_materials = {
    .name = "materials", .frames = 100, .start = start, .frame = frame};

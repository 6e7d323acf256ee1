/* A rare hitch: once in a long run, the game is saved on the frame's thread. The fix hands the
 * saving to another. */
#include "apps/demo/recipes/recipe.h"

#define SAVE_FRAME 500

static GThread *saver;

static void *save(G_GNUC_UNUSED void *data)
{
    RECIPE_TASK("Autosave");
    recipe_compute(150000);
    return NULL;
}

static void frame(int index)
{
    RECIPE_TASK("Update");
    for (int i = 0; i < 20; i++) {
        RECIPE_TASK("Think");
        recipe_compute(10);
    }
    if (index == SAVE_FRAME && recipe_fixed)
        saver = g_thread_new("Saver", save, NULL);
    else if (index == SAVE_FRAME)
        save(NULL);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void stop(void)
{
    if (saver)
        g_thread_join(saver);
}

const struct recipe recipe_autosave = {
    .name = "autosave", .frames = 8000, .frame = frame, .stop = stop};

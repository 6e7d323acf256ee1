/* Choosing by causal profile: the mixer is the hottest code, but no frame waits for it. The fix
 * halves the culling, which every frame does wait for. */
#include "apps/demo/recipes/recipe.h"

static GThread *mixer;
static atomic_bool stopping;

static void *mix(G_GNUC_UNUSED void *data)
{
    while (!stopping) {
        RECIPE_TASK("Mix audio");
        recipe_compute(5000);
    }
    return NULL;
}

static void start(void)
{
    mixer = g_thread_new("Mixer", mix, NULL);
}

static void animate(void)
{
    RECIPE_TASK("Animate");
    recipe_compute(2000);
}

static void cull(void)
{
    RECIPE_TASK("Cull");
    recipe_compute(recipe_fixed ? 2000 : 4000);
}

static void frame(G_GNUC_UNUSED int index)
{
    animate();
    cull();
}

static void stop(void)
{
    stopping = true;
    g_thread_join(mixer);
}

const struct recipe recipe_audio = {"audio", 200, start, frame, stop};

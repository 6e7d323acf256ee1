/* CPU-bound: every body is tested against every other. The fix sorts them along one axis. */
#include "apps/demo/recipes/recipe.h"

#include <math.h>
#include <stdlib.h>

#define BODIES 4000
#define REACH 0.01F

static struct body {
    float x, y;
    int touches;
} bodies[BODIES];

static int by_x(const void *left, const void *right)
{
    const struct body *a = left, *b = right;
    return (a->x > b->x) - (a->x < b->x);
}

__attribute__((noinline)) static void test_pairs(float give_up_beyond_x)
{
    for (struct body *a = bodies; a < bodies + BODIES; a++) {
        for (struct body *b = a + 1; b < bodies + BODIES && b->x - a->x < give_up_beyond_x; b++) {
            float dx = b->x - a->x, dy = b->y - a->y;
            a->touches += dx * dx + dy * dy < REACH * REACH;
        }
    }
}

static void move_bodies(void)
{
    RECIPE_TASK("Move bodies");
    for (struct body *body = bodies; body < bodies + BODIES; body++)
        *body = (struct body){(float)g_random_double(), (float)g_random_double(), 0};
}

static void frame(G_GNUC_UNUSED int index)
{
    move_bodies();
    {
        RECIPE_TASK("Find collisions");
        if (recipe_fixed)
            qsort(bodies, BODIES, sizeof(*bodies), by_x);
        test_pairs(recipe_fixed ? REACH : INFINITY);
    }
    glClear(GL_COLOR_BUFFER_BIT);
}

const struct recipe recipe_collisions = {.name = "collisions", .frames = 100, .frame = frame};

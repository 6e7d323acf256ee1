/* The cookbook's programs. Each has one fault, and its fix beside it. */
#ifndef ITTG_APPS_DEMO_RECIPES_RECIPE_H
#define ITTG_APPS_DEMO_RECIPES_RECIPE_H

#include "apps/demo/recipes/gl.h"
#include "apps/demo/trace.h"

#include <stdbool.h>

#define RECIPE_TASK(text) DEMO_TASK(demo_domain, text)

/* The main thread calls these, with a GL context current. `start` and `stop` may be NULL. */
struct recipe {
    const char *name;
    int frames;
    void (*start)(void);
    void (*frame)(int index);
    void (*stop)(void);
};

extern const struct recipe recipe_collisions, recipe_blur, recipe_exposure, recipe_materials,
    recipe_assets, recipe_entities, recipe_script, recipe_autosave, recipe_audio;

extern bool recipe_fixed; /* --fixed sets this before `start` is called. */

/* Stands for game code: a set amount of arithmetic, of which a unit takes about a microsecond. */
void recipe_compute(int units);

#endif

/* The cookbook's programs. Each has one fault, and its fix beside it. */
#ifndef ITTG_APPS_DEMO_RECIPES_RECIPE_H
#define ITTG_APPS_DEMO_RECIPES_RECIPE_H

#include "apps/demo/recipes/stage.h"
#include "apps/demo/trace.h"

#include <stdbool.h>

#define ITTG_STEP(text) ITTG_TASK(ittg_demo_domain, text)

/* The main thread calls these, with the stage open. `start` and `stop` may be NULL. */
struct ittg_recipe {
    const char *name;
    int frames;
    void (*start)(void);
    void (*frame)(int index);
    void (*stop)(void);
};

extern const struct ittg_recipe ittg_collisions, ittg_blur, ittg_exposure, ittg_materials,
    ittg_assets, ittg_entities, ittg_script, ittg_autosave, ittg_audio;

extern bool ittg_fixed; /* Set before `start`. */

/* Stands for game code: a set amount of arithmetic, of which a unit takes about a microsecond. */
void ittg_compute(int units);

#endif

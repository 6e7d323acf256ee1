/* itt-trace-recipe: runs one of the cookbook's programs. A new one is listed in `recipes`. */
#include "apps/demo/recipes/recipe.h"

#include <locale.h>
#include <stdio.h>

__itt_domain *demo_domain;
bool recipe_fixed;

static const struct recipe *const recipes[] = {
    &recipe_collisions, &recipe_blur,   &recipe_exposure, &recipe_materials, &recipe_assets,
    &recipe_entities,   &recipe_script, &recipe_autosave, &recipe_audio,
};

void recipe_compute(int units)
{
    guint64 state = 1;
    for (int i = 0; i < 700 * units; i++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void play(const struct recipe *recipe)
{
    demo_domain = __itt_domain_create("game");
    __itt_thread_set_name("Main");
    recipe_gl_open();
    if (recipe->start)
        recipe->start();
    for (int index = 0; index < recipe->frames; index++) {
        recipe->frame(index);
        recipe_gl_present();
    }
    if (recipe->stop)
        recipe->stop();
    recipe_gl_close();
}

int main(int argc, char **argv)
{
    gboolean fixed = false;
    const GOptionEntry entries[] = {
        {"fixed", 0, 0, G_OPTION_ARG_NONE, &fixed, "Run it with its fault mended", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("NAME");
    g_autoptr(GString) summary = g_string_new("Runs a program of the cookbook. NAME is one of:");
    g_autoptr(GError) error = NULL;

    setlocale(LC_CTYPE, "");
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        g_string_append_printf(summary, " %s", recipes[i]->name);
    g_option_context_set_summary(context, summary->str);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_parse(context, &argc, &argv, &error);
    recipe_fixed = fixed;
    for (size_t i = 0; !error && argc == 2 && i < G_N_ELEMENTS(recipes); i++) {
        if (g_ascii_strcasecmp(argv[1], recipes[i]->name) == 0) {
            play(recipes[i]);
            return 0;
        }
    }
    fprintf(stderr, "itt-trace-recipe: %s\n", error ? error->message : summary->str);
    return 2;
}

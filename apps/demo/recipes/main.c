#include "apps/demo/recipes/recipe.h"

#include <locale.h>
#include <stdio.h>

__itt_domain *ittg_demo_domain;
bool ittg_fixed;

static const struct ittg_recipe *const recipes[] = {
    &ittg_collisions, &ittg_blur,   &ittg_exposure, &ittg_materials, &ittg_assets,
    &ittg_entities,   &ittg_script, &ittg_autosave, &ittg_audio,
};

void ittg_compute(int units)
{
    guint64 state = 1;
    for (int i = 0; i < 700 * units; i++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void play(const struct ittg_recipe *recipe)
{
    ittg_demo_domain = __itt_domain_create("game");
    __itt_thread_set_name("Main");
    ittg_stage_open();
    if (recipe->start)
        recipe->start();
    for (int index = 0; index < recipe->frames; index++) {
        recipe->frame(index);
        ittg_stage_present();
    }
    if (recipe->stop)
        recipe->stop();
    ittg_stage_close();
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
    ittg_fixed = fixed;
    for (size_t i = 0; !error && argc == 2 && i < G_N_ELEMENTS(recipes); i++) {
        if (g_ascii_strcasecmp(argv[1], recipes[i]->name) == 0) {
            play(recipes[i]);
            return 0;
        }
    }
    fprintf(stderr, "itt-trace-recipe: %s\n", error ? error->message : summary->str);
    return 2;
}

#include "apps/itt-trace/request.h"

#include "analysis/timeline.h"
#include "apps/itt-trace/commands.h"

#include <string.h>

static const struct ittg_option *option_named(const char *word)
{
    for (const struct ittg_option *option = ittg_options; option < ittg_options + ITTG_OPTION_COUNT;
         option++) {
        bool is_short = option->letter && word[1] == option->letter && !word[2];
        if (is_short || (word[1] == '-' && strcmp(word + 2, option->flag) == 0))
            return option;
    }
    return NULL;
}

/* GLib would take the program's name for the value of a bare --sample, so give it one. */
static void spell_out_bare_flags(char **argv)
{
    for (char **word = argv + 1; *word && **word == '-' && strcmp(*word, "--") != 0; word++) {
        const struct ittg_option *option = option_named(*word);
        struct ittg_settings scratch;
        if (!option || !option->placeholder)
            continue;
        if (option->value_is_optional &&
            !(word[1] && g_ascii_isdigit(*word[1]) && option->parse(&scratch, word[1]))) {
            g_autofree char *whole = g_strconcat(*word, "=on", NULL);
            *word = (char *)g_intern_string(whole);
        } else if (word[1]) {
            word++;
        }
    }
}

static bool read_flags(struct ittg_request *request, const struct ittg_usage *usage, int argc,
                       char **argv, GError **error)
{
    GOptionEntry entries[ITTG_OPTION_COUNT + 1] = {0};
    gboolean switches[ITTG_OPTION_COUNT] = {0};
    for (size_t i = 0, count = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        if (usage->left_out >> i & 1)
            continue;
        entries[count++] = (GOptionEntry){
            .long_name = option->flag,
            .short_name = option->letter,
            .arg = option->placeholder ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
            .arg_data = option->placeholder ? (void *)&request->flags[i] : &switches[i],
            .description = option->help,
            .arg_description = option->placeholder};
    }

    g_autoptr(GOptionContext) context = g_option_context_new("-- PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->description);
    g_option_context_set_strict_posix(context, true); /* What follows the program is its own. */
    if (usage->own_entries)
        g_option_context_add_main_entries(context, usage->own_entries, NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    spell_out_bare_flags(argv);
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;

    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        if (switches[i])
            request->flags[i] = g_strdup("on");
    }
    argv[argc] = NULL;
    request->command = argv + 1 + (argc > 1 && strcmp(argv[1], "--") == 0);
    return true;
}

static bool read_settings(struct ittg_request *request, GError **error)
{
    request->settings = ittg_default_settings;
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        const char *flag = request->flags[i];
        const char *text = flag ?: g_getenv(option->variable);
        if ((flag || (text && *text)) && !option->parse(&request->settings, text)) {
            g_set_error(error, ITTG_ERROR, 0, "%s%s%c\"%s\": expected %s", flag ? "--" : "",
                        flag ? option->flag : option->variable, flag ? ' ' : '=', text,
                        option->valid_forms);
            return false;
        }
    }
    return true;
}

bool ittg_read_request(struct ittg_request *request, const struct ittg_usage *usage, int argc,
                       char **argv, GError **error)
{
    return read_flags(request, usage, argc, argv, error) && read_settings(request, error);
}

void ittg_request_clear(struct ittg_request *request)
{
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++)
        g_free(request->flags[i]);
}

#include "apps/itt-trace/run_options.h"

#include <string.h>

const struct ittg_option *ittg_run_options_find(const char *word)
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
        const struct ittg_option *option = ittg_run_options_find(*word);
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

static bool read_settings(struct ittg_run_options *options, GError **error)
{
    options->settings = ittg_default_settings;
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        const char *flag = options->flags[i];
        const char *text = flag ?: g_getenv(option->variable);
        if ((flag || (text && *text)) && !option->parse(&options->settings, text))
            return ITTG_COMMAND_FAIL(error, "%s%s%c\"%s\": expected %s", flag ? "--" : "",
                                     flag ? option->flag : option->variable, flag ? ' ' : '=', text,
                                     option->valid_forms);
    }
    return true;
}

bool ittg_run_options_parse(struct ittg_run_options *options, struct ittg_command_usage usage,
                            uint32_t left_out, int argc, char **argv, GError **error)
{
    GOptionEntry entries[ITTG_OPTION_COUNT + 1] = {0};
    gboolean switches[ITTG_OPTION_COUNT] = {0};
    for (size_t i = 0, count = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        if (left_out >> i & 1)
            continue;
        entries[count++] = (GOptionEntry){
            .long_name = option->flag,
            .short_name = option->letter,
            .arg = option->placeholder ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
            .arg_data = option->placeholder ? (void *)&options->flags[i] : &switches[i],
            .description = option->help,
            .arg_description = option->placeholder};
    }

    usage.arguments = "-- PROGRAM [ARGUMENT...]";
    usage.entries[1] = entries;
    usage.options_end_at_argument = true; /* The words after the program are its own. */
    spell_out_bare_flags(argv);
    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;

    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        if (switches[i])
            options->flags[i] = g_strdup("on");
    }
    argv[argc] = NULL;
    options->command = argv + 1 + (argc > 1 && strcmp(argv[1], "--") == 0);
    return read_settings(options, error);
}

void ittg_run_options_clear(struct ittg_run_options *options)
{
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++)
        g_free(options->flags[i]);
}

#include "apps/itt-trace/commands.h"

#include "analysis/text.h"

#include <stdio.h>

void ittg_command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = ittg_text_escape(message);
    fprintf(stderr, "itt-trace: %s\n", safe);
}

bool ittg_command_parse(const struct ittg_command_usage *usage, int *argc, char ***argv,
                        GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);

    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->description);
    g_option_context_set_strict_posix(context, usage->options_end_at_argument);
    for (size_t i = 0; i < G_N_ELEMENTS(usage->entries); i++) {
        if (usage->entries[i])
            g_option_context_add_main_entries(context, usage->entries[i], NULL);
    }
    if (g_option_context_parse(context, argc, argv, error))
        return true;
    g_autofree char *cause = (*error)->message;
    (*error)->message = g_strdup_printf("%s; see `%s --help`", cause, g_get_prgname());
    return false;
}

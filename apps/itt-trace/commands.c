#include "apps/itt-trace/commands.h"

#include "analysis/text.h"

#include <stdio.h>

void ittg_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = ittg_safe_text(message);
    fprintf(stderr, "itt-trace: %s\n", safe);
}

bool ittg_parse_options(GOptionContext *context, int *argc, char ***argv, GError **error)
{
    if (g_option_context_parse(context, argc, argv, error))
        return true;
    g_autofree char *cause = (*error)->message;
    (*error)->message = g_strdup_printf("%s; see `%s --help`", cause, g_get_prgname());
    return false;
}

#include "analysis/function_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define SCOPE "::"
#define OPERATOR "operator"

/* The length without the parameters, and what a compiler adds after them. */
static size_t bare_length(const char *name)
{
    const char *close = strrchr(name, ')');
    int depth = 0;

    if (!close || strstr(close, SCOPE) || strchr(close, '>'))
        return strlen(name);
    for (size_t length = (size_t)(close - name) + 1; length-- > 1;) {
        depth += (name[length] == ')') - (name[length] == '(');
        /* After a space, the brackets are words of ours, as in "(no symbol) in (jit)". */
        bool is_operator = length >= strlen(OPERATOR) &&
                           g_str_has_prefix(name + length - strlen(OPERATOR), OPERATOR "()");
        if (!depth)
            return name[length - 1] == ' ' || is_operator ? strlen(name) : length;
    }
    return strlen(name);
}

/* Rust writes a function's result after an arrow. */
static bool closes_bracket(const char *name, const char *at)
{
    return *at == '>' && at > name && at[-1] != '-';
}

static char *without_template_arguments(const char *name)
{
    GString *kept = g_string_new(NULL);
    bool is_template = g_str_has_suffix(name, ">");
    size_t depth = 0;
    int braces = 0;

    for (const char *at = name; *at; at++) {
        /* An operator's angle brackets do not pair. */
        if (!depth && (at == name || at[-1] == ':' || at[-1] == ' ') &&
            g_str_has_prefix(at, OPERATOR)) {
            size_t length = strlen(OPERATOR) + strspn(at + strlen(OPERATOR), "<=>-");
            g_string_append_len(kept, at, (gssize)length);
            at += length - 1;
            continue;
        }
        /* A function template begins with its result, which tells the least. */
        if (!depth && *at == ' ' && is_template && !braces && !strstr(kept->str, OPERATOR)) {
            g_string_truncate(kept, 0);
            continue;
        }
        braces +=
            (*at == '(' || *at == '{' || *at == '[') - (*at == ')' || *at == '}' || *at == ']');
        if (*at == '<' && !depth++)
            g_string_append(kept, "<…>");
        else if (closes_bracket(name, at) && depth)
            depth--;
        else if (!depth)
            g_string_append_c(kept, *at);
    }
    return g_string_free(kept, false);
}

/* Rust's "<Grid<T> as Step>::step" becomes "Grid<T>::step". */
static char *without_trait(const char *name)
{
    size_t length = strlen(name), depth = 0, type_end = 0;

    for (size_t i = 0; *name == '<' && i < length; i++) {
        depth += (name[i] == '<') - closes_bracket(name, name + i);
        if (depth == 1 && !type_end && g_str_has_prefix(name + i, " as "))
            type_end = i;
        if (!depth)
            return g_strdup_printf("%.*s%s", (int)(type_end ?: i) - 1, name + 1, name + i + 1);
    }
    return g_strdup(name);
}

char *ittg_function_name_brief(const char *name, size_t width)
{
    char *bare = g_strndup(name, bare_length(name));
    if (strlen(bare) <= width)
        return bare;

    char *of_type = without_trait(bare);
    char *plain =
        strlen(of_type) <= width ? g_strdup(of_type) : without_template_arguments(of_type);
    const char *rest = plain;
    for (const char *scope; strlen(rest) >= width && (scope = strstr(rest + !!*rest, SCOPE));)
        rest = scope;
    char *brief = g_strconcat(rest == plain ? "" : "…", rest, NULL);
    g_free(plain);
    g_free(of_type);
    g_free(bare);
    return brief;
}

char *ittg_function_name_fit(const char *name, size_t width)
{
    return strlen(name) > width && strstr(name, SCOPE) ? ittg_function_name_brief(name, width)
                                                       : g_strdup(name);
}

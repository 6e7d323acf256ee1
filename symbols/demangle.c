#include "symbols/demangle.h"

#include "capture/writer.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#define LONGEST_SYMBOL (16 * ITTG_MAX_TEXT)

struct plain_name {
    char text[ITTG_MAX_TEXT];
    size_t length;
    jmp_buf when_full;
};

/* Parts that refer to earlier parts can make a short symbol stand for gigabytes. */
static void append(const char *part, size_t size, void *data)
{
    struct plain_name *name = data;

    size = MIN(size, sizeof(name->text) - name->length);
    memcpy(name->text + name->length, part, size);
    name->length += size;
    if (name->length == sizeof(name->text))
        longjmp(name->when_full, true);
}

static bool decode(int (*demangler)(const char *, int, demangle_callbackref, void *),
                   const char *symbol, struct plain_name *name)
{
    name->length = 0;
    if (setjmp(name->when_full))
        return true;
    return demangler(symbol, DMGL_PARAMS, append, name);
}

/* Microsoft's "?run@Job@game@@QEAAXXZ" lists its scopes innermost first. NULL for a template or an
 * operator, whose grammar is far larger. */
static char *decode_microsofts(const char *symbol)
{
    if (!g_regex_match_simple("^\\?([A-Za-z_]\\w*@)++@", symbol, G_REGEX_RAW, 0))
        return NULL;

    g_auto(GStrv) scopes = g_strsplit(symbol + 1, "@", -1);
    GString *name = g_string_new(*scopes);
    for (char **scope = scopes + 1; **scope; scope++)
        g_string_prepend(g_string_prepend(name, "::"), *scope);
    return g_string_free(g_string_truncate(name, ITTG_MAX_TEXT), false);
}

char *ittg_demangle(const char *symbol)
{
    if (*symbol == '?')
        return decode_microsofts(symbol) ?: g_strndup(symbol, ITTG_MAX_TEXT);

    /* A version may follow. Rust goes first, since its older symbols are also valid as C++. */
    g_autofree char *bare = g_strndup(symbol, MIN(strcspn(symbol, "@"), LONGEST_SYMBOL));
    struct plain_name name;
    if (*bare == '_' && (decode(rust_demangle_callback, bare, &name) ||
                         decode(cplus_demangle_v3_callback, bare, &name)))
        return g_strndup(name.text, name.length);
    return g_strndup(bare, MIN(strlen(bare), ITTG_MAX_TEXT));
}

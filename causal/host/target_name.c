#include "causal/host/target_name.h"

#include <glib.h>
#include <string.h>

#define LETTERS_PER_TYPO 3
#define DEDUCED_TYPE "decltype "

/* ---- Functions ---- */

/* The parts of a function's name, in lower case and with no spaces. */
struct signature {
    GString *name;       /* With its scopes and their template arguments. */
    GString *bare_name;  /* Without those arguments. */
    GString *parameters; /* With their brackets and what follows; or empty. */
};

static void clear_signature(struct signature *signature)
{
    g_string_free(signature->name, true);
    g_string_free(signature->bare_name, true);
    g_string_free(signature->parameters, true);
}

/* The length of the bracketed text that starts here. */
static size_t group_length(const char *text)
{
    size_t length = 0;

    for (int depth = 0; text[length] && (!length || depth > 0); length++)
        depth += (strchr("<({[", text[length]) != NULL) - (strchr(">)}]", text[length]) != NULL);
    return length;
}

/* An operator's own brackets and spaces are a part of its name. Zero if none starts here. */
static size_t operator_length(const char *text)
{
    size_t length = strlen("operator");

    if (!g_str_has_prefix(text, "operator") || g_ascii_isalnum(text[length]) || text[length] == '_')
        return 0;
    if (g_str_has_prefix(text + length, "()"))
        return length + 2;
    return length +
           (text[length] == ' ' ? strcspn(text + length, "(") : strcspn(text + length, " ("));
}

static void append_folded(GString *to, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] != ' ')
            g_string_append_c(to, g_ascii_tolower(text[i]));
    }
}

/* Brackets that "::" follows belong to a scope, as in a lambda's name. */
static bool are_parameters(const char *text)
{
    const char *after = text + group_length(text);
    return *text == '(' && !g_str_has_prefix(after, "::") && !g_str_has_prefix(after, " const::");
}

static struct signature read_signature(const char *text)
{
    struct signature parts = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    if (g_str_has_prefix(text, DEDUCED_TYPE))
        text += strlen(DEDUCED_TYPE) + group_length(text + strlen(DEDUCED_TYPE));
    for (size_t length; *text && !are_parameters(text); text += length) {
        length = operator_length(text) ?: strchr("<({[", *text) ? group_length(text) : 1;
        if (*text == ' ' && !strchr("<(", text[1]) && !g_str_has_prefix(text, " const::")) {
            /* That was the return type. */
            g_string_truncate(parts.name, 0);
            g_string_truncate(parts.bare_name, 0);
        } else if (*text != '[') { /* Nobody types an ABI tag. */
            append_folded(parts.name, text, length);
            append_folded(parts.bare_name, text, *text == '<' ? 0 : length);
        }
    }
    append_folded(parts.parameters, text, strlen(text));
    return parts;
}

/* A compiler's copy of a C function has a suffix, such as ".constprop.0". */
static enum ittg_name_match match_scoped(const char *name, const char *typed)
{
    bool is_global = g_str_has_prefix(typed, "::");
    size_t length = strlen(typed += is_global ? 2 : 0);

    if (length && g_str_has_prefix(name, typed) && (!name[length] || name[length] == '.'))
        return ITTG_MATCH_WHOLE;
    g_autofree char *ending = g_strconcat("::", typed, NULL);
    return !is_global && g_str_has_suffix(name, ending) ? ITTG_MATCH_END : ITTG_MATCH_NONE;
}

static enum ittg_name_match match_function(const char *name, const char *typed)
{
    struct signature known = read_signature(name), wanted = read_signature(typed);
    enum ittg_name_match match = ITTG_MATCH_NONE;

    if (g_str_has_prefix(known.parameters->str, wanted.parameters->str))
        match = match_scoped(known.name->str, wanted.name->str)
                    ?: match_scoped(known.bare_name->str, wanted.name->str);
    clear_signature(&known);
    clear_signature(&wanted);
    return match;
}

/* ---- Lines ---- */

/* Either may be relative, and to a folder that is not known, so only their ends can be compared. */
static bool is_same_path(const char *a, const char *b)
{
    g_autofree char *plain_a = g_canonicalize_filename(a, "/");
    g_autofree char *plain_b = g_canonicalize_filename(b, "/");
    g_autofree char *folded_a = g_ascii_strdown(plain_a, -1);
    g_autofree char *folded_b = g_ascii_strdown(plain_b, -1);

    return g_str_has_suffix(folded_a, folded_b) ||
           (*a != '/' && g_str_has_suffix(folded_b, folded_a));
}

static unsigned line_distance(const char *name, const char *typed)
{
    g_autofree char *file = g_path_get_basename(name), *typed_file = g_path_get_basename(typed);
    char *line = strrchr(file, ':'), *typed_line = strrchr(typed_file, ':');

    if (!line)
        return ITTG_TOO_DISTANT;
    *line++ = '\0';
    if (typed_line)
        *typed_line++ = '\0';
    if (g_ascii_strcasecmp(file, typed_file) != 0)
        return ITTG_TOO_DISTANT;
    guint64 a = g_ascii_strtoull(line, NULL, 10), b = g_ascii_strtoull(typed_line ?: "", NULL, 10);
    return (unsigned)MIN(MAX(a, b) - MIN(a, b), ITTG_TOO_DISTANT - 1);
}

/* ---- Any kind ---- */

enum ittg_name_match ittg_target_name_match(enum ittg_recorded_target kind, const char *name,
                                            const char *typed)
{
    if (g_ascii_strcasecmp(name, typed) == 0)
        return ITTG_MATCH_WHOLE;
    if (kind == ITTG_RECORDED_LINE)
        return is_same_path(name, typed) ? ITTG_MATCH_WHOLE : ITTG_MATCH_NONE;
    return kind == ITTG_RECORDED_FUNCTION ? match_function(name, typed) : ITTG_MATCH_NONE;
}

/* The fewest letters to add, drop or change for `typed` to be a part of `name`. */
static unsigned count_typos(const char *name, const char *typed)
{
    size_t length = strlen(typed);
    unsigned *typos = g_new(unsigned, length + 1);
    unsigned fewest = (unsigned)length;

    for (size_t i = 0; i <= length; i++)
        typos[i] = (unsigned)i;
    for (; *name; name++) {
        unsigned before = 0;
        for (size_t i = 1; i <= length; i++) {
            unsigned changed = before + (g_ascii_tolower(*name) != g_ascii_tolower(typed[i - 1]));
            before = typos[i];
            typos[i] = MIN(changed, MIN(typos[i], typos[i - 1]) + 1);
        }
        fewest = MIN(fewest, typos[length]);
    }
    g_free(typos);
    return fewest;
}

unsigned ittg_target_name_distance(enum ittg_recorded_target kind, const char *name,
                                   const char *typed)
{
    if (kind == ITTG_RECORDED_LINE)
        return line_distance(name, typed);

    unsigned typos = count_typos(name, typed);
    return typos <= strlen(typed) / LETTERS_PER_TYPO ? typos : ITTG_TOO_DISTANT;
}

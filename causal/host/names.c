#include "causal/host/names.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#define LETTERS_PER_SLIP 3
#define DEDUCED_TYPE "decltype "
#define FAR UINT_MAX
#define MOST_NAMED 3u

/* ---- Functions ---- */

/* In lower case, with no spaces. */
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

static void read_signature(struct signature *signature, const char *text)
{
    *signature = (struct signature){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
    if (g_str_has_prefix(text, DEDUCED_TYPE))
        text += strlen(DEDUCED_TYPE) + group_length(text + strlen(DEDUCED_TYPE));
    for (size_t length; *text && !are_parameters(text); text += length) {
        length = operator_length(text) ?: strchr("<({[", *text) ? group_length(text) : 1;
        if (*text == ' ' && !strchr("<(", text[1]) && !g_str_has_prefix(text, " const::")) {
            /* That was the return type. */
            g_string_truncate(signature->name, 0);
            g_string_truncate(signature->bare_name, 0);
        } else if (*text != '[') { /* Nobody types an ABI tag. */
            append_folded(signature->name, text, length);
            append_folded(signature->bare_name, text, *text == '<' ? 0 : length);
        }
    }
    append_folded(signature->parameters, text, strlen(text));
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

static enum ittg_name_match match_function(const struct signature *name,
                                           const struct signature *typed)
{
    if (!g_str_has_prefix(name->parameters->str, typed->parameters->str))
        return ITTG_MATCH_NONE;
    return match_scoped(name->name->str, typed->name->str)
               ?: match_scoped(name->bare_name->str, typed->name->str);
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
        return FAR;
    *line++ = '\0';
    if (typed_line)
        *typed_line++ = '\0';
    if (g_ascii_strcasecmp(file, typed_file) != 0)
        return FAR;
    guint64 a = g_ascii_strtoull(line, NULL, 10), b = g_ascii_strtoull(typed_line ?: "", NULL, 10);
    return (unsigned)MIN(MAX(a, b) - MIN(a, b), FAR - 1);
}

/* ---- Any kind ---- */

enum ittg_name_match ittg_match_name(enum ittg_recorded_target kind, const char *name,
                                     const char *typed)
{
    if (g_ascii_strcasecmp(name, typed) == 0)
        return ITTG_MATCH_WHOLE;
    if (kind == ITTG_RECORDED_LINE)
        return is_same_path(name, typed) ? ITTG_MATCH_WHOLE : ITTG_MATCH_NONE;
    if (kind != ITTG_RECORDED_FUNCTION)
        return ITTG_MATCH_NONE;

    struct signature known, wanted;
    read_signature(&known, name);
    read_signature(&wanted, typed);
    enum ittg_name_match match = match_function(&known, &wanted);
    clear_signature(&known);
    clear_signature(&wanted);
    return match;
}

/* ---- Advice ---- */

/* The fewest letters to add, drop or change for `typed` to be a part of `name`. */
static unsigned count_slips(const char *name, const char *typed)
{
    size_t length = strlen(typed);
    unsigned *slips = g_new(unsigned, length + 1);
    unsigned fewest = (unsigned)length;

    for (size_t i = 0; i <= length; i++)
        slips[i] = (unsigned)i;
    for (; *name; name++) {
        unsigned before = 0;
        for (size_t i = 1; i <= length; i++) {
            unsigned changed = before + (g_ascii_tolower(*name) != g_ascii_tolower(typed[i - 1]));
            before = slips[i];
            slips[i] = MIN(changed, MIN(slips[i], slips[i - 1]) + 1);
        }
        fewest = MIN(fewest, slips[length]);
    }
    g_free(slips);
    return fewest;
}

/* How many letters are amiss, or how many lines away in the same file it is. */
static unsigned distance_of(const struct ittg_target *target, const char *typed)
{
    if (target->kind == ITTG_RECORDED_LINE)
        return line_distance(target->name, typed);

    unsigned slips = count_slips(target->name, typed);
    return slips <= strlen(typed) / LETTERS_PER_SLIP ? slips : FAR;
}

static int compare_distances(const void *left, const void *right, void *typed)
{
    unsigned a = distance_of(*(void *const *)left, typed);
    unsigned b = distance_of(*(void *const *)right, typed);
    return (a > b) - (a < b);
}

static char *list_names(const GPtrArray *targets)
{
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < MIN(targets->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s\"%s\"", i ? ", " : "",
                               ((const struct ittg_target *)targets->pdata[i])->name);
    if (targets->len > MOST_NAMED)
        g_string_append_printf(list, " and %u more", targets->len - MOST_NAMED);
    return g_string_free(list, false);
}

char *ittg_explain_unknown_name(const char *typed, const GPtrArray *seen)
{
    static const char *const kinds[] = {"task", "function", "line"};
    g_autoptr(GPtrArray) near = g_ptr_array_new();

    for (guint i = 0; i < seen->len; i++) {
        const struct ittg_target *target = seen->pdata[i];
        if (ittg_match_name(target->kind, target->name, typed))
            return g_strdup_printf("The target \"%s\" is a %s, which --select rules out. Leave "
                                   "that out, or give --select %s.",
                                   typed, kinds[target->kind], kinds[target->kind]);
        if (distance_of(target, typed) != FAR)
            g_ptr_array_add(near, seen->pdata[i]);
    }
    if (!near->len)
        return g_strdup_printf(
            "The target \"%s\" was not seen to run. It may be misspelt, inlined, or built without "
            "-g: leave out --target to see what does run.",
            typed);
    g_ptr_array_sort_with_data(near, compare_distances, (void *)typed);
    g_autofree char *list = list_names(near);
    return g_strdup_printf("The target \"%s\" was not seen to run. Nearest to it among those that "
                           "were: %s.",
                           typed, list);
}

char *ittg_explain_ambiguous_name(const char *typed, const GPtrArray *matches)
{
    g_autofree char *list = list_names(matches);

    return g_strdup_printf("The target \"%s\" fits %s, and each is tried by itself. Give more of "
                           "the name to choose one.",
                           typed, list);
}

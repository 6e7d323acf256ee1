#include "causal/host/code_origin.h"

#include <string.h>

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Clang names some headers by way of /usr/bin/../lib. */
static bool is_the_systems(const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    return *path == '/' && matches("^(/usr)?/(lib(32|64|x32|exec)?|include)/", plain);
}

static bool is_our_source(const char *path)
{
    return matches("(^|/)(itt/api|include/itt-trace)/", path);
}

static bool is_not_the_users(const char *path)
{
    return is_the_systems(path) || is_our_source(path);
}

enum ittg_code_origin ittg_code_origin_of(const struct ittg_code_address *code, char **function,
                                          char **line)
{
    *function = *line = NULL;
    if (!code->module)
        return ITTG_ORIGIN_SYSTEM;

    struct ittg_source_line source;
    ittg_module_find_line(code->module, code->address, &source);
    if (is_not_the_users(source.file))
        ittg_module_find_inlining_line(code->module, code->address, is_not_the_users, &source);
    *function = ittg_module_function_text(code->module, code->address);
    *line = source.line ? g_strdup_printf("%s:%u", source.file, source.line) : NULL;

    /* Our static library and its headers are built into the program, perhaps with no lines. */
    if (is_our_source(source.file) ||
        matches("^(__itt|itt_trace|ittg|iJIT|omnitrace_user)_", *function))
        return ITTG_ORIGIN_ITT_TRACE;
    const char *path = ittg_module_path(code->module);
    bool is_in_users_file =
        *path == '/' && !is_the_systems(path) && !strstr(strrchr(path, '/'), "itt_trace");
    return is_in_users_file && !is_the_systems(source.file) ? ITTG_ORIGIN_USER : ITTG_ORIGIN_SYSTEM;
}

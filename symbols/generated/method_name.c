#include "symbols/generated/method.h"

#include <glib.h>
#include <stdlib.h>

enum label_pattern {
    V8_FUNCTION,
    DOTNET_METHOD,
    OF_RUNTIME,
    PATTERN_COUNT
};

static const char *const patterns[PATTERN_COUNT] = {
    /* As in "JS:*update /game/main.js:12:3". The mark after the colon is the tier. */
    [V8_FUNCTION] = "^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):(?:o?[~^+*]'?)?"
                    "(?<name>.*?) (?:file://)?(?<file>(?:/|[a-z-]+:).*|[^ ]*):(?<line>\\d+):\\d+$",
    /* As in "instance void [game] World::Step()[OptimizedTier1]". */
    [DOTNET_METHOD] = "^.*?\\[[\\w.-]+\\] (?<name>[^ ]+::.*\\))(?:\\[\\w+\\])?$",
    [OF_RUNTIME] =
        "^(Builtin|BytecodeHandler|Handler|Stub|RegExp):| node:[\\w/]+:\\d+:\\d+$|"
        "^(Interpreter$|StubRoutines|stub<|\\(wrapper |(\\S+ )?(java|jdk|sun)\\.[\\w.$]+\\()|"
        "\\[System\\.[\\w.]+\\] \\S+::|^System\\.[\\w.`]+:",
};

static bool match(enum label_pattern pattern, const char *label, GMatchInfo **found)
{
    static GRegex *compiled[PATTERN_COUNT];

    if (g_once_init_enter(&compiled[pattern]))
        g_once_init_leave(&compiled[pattern], g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL));
    return g_regex_match(compiled[pattern], label, 0, found);
}

static const char *part(const GMatchInfo *found, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(found, name);
    return g_intern_string(text ?: "");
}

struct ittg_method_name ittg_method_name_parse(const char *label)
{
    struct ittg_method_name name = {label, ITTG_UNKNOWN_LINE, match(OF_RUNTIME, label, NULL)};
    g_autoptr(GMatchInfo) v8 = NULL, dotnet = NULL;

    if (match(V8_FUNCTION, label, &v8)) {
        name.text = part(v8, "name");
        name.begins = (struct ittg_source_line){part(v8, "file"),
                                                (uint32_t)strtoul(part(v8, "line"), NULL, 10)};
        g_autofree char *file = g_path_get_basename(name.begins.file);
        g_autofree char *anonymous = g_strdup_printf("(anonymous) %s:%u", file, name.begins.line);
        name.text = *name.text ? name.text : g_intern_string(anonymous);
    } else if (match(DOTNET_METHOD, label, &dotnet)) {
        name.text = part(dotnet, "name");
    }
    name.text = g_intern_string(name.text);
    return name;
}

#include "analysis/answers/symbol_advice.h"

#include "analysis/answers/hitch_text.h"
#include "analysis/profile.h"
#include "analysis/text.h"

static gboolean share_module(const void *left, const void *right)
{
    return g_str_equal(((const struct ittg_name *)left)->domain,
                       ((const struct ittg_name *)right)->domain);
}

void ittg_symbol_advice_add_function(GPtrArray *unnamed, const struct ittg_name *function)
{
    bool is_in_file = function->number || function->flags & ITTG_NAME_REST_OF_MODULE;

    if (function->lacks_symbol && (is_in_file || function->is_generated) &&
        !g_ptr_array_find_with_equal_func(unnamed, function, share_module, NULL))
        g_ptr_array_add(unnamed, (void *)function);
}

void ittg_symbol_advice_add_cause(GPtrArray *unnamed, const struct ittg_timeline *timeline,
                                  const struct ittg_cause *cause)
{
    if (cause->kind == ITTG_CAUSE_FUNCTION && cause->function != ITTG_NO_INDEX)
        ittg_symbol_advice_add_function(
            unnamed, &timeline->names[timeline->profile->frames[cause->function].function]);
}

char *ittg_symbol_advice_text(const GPtrArray *unnamed)
{
    GString *text = g_string_new(NULL);
    bool has_generated = false;
    guint files = 0;

    for (guint i = 0; i < unnamed->len; i++) {
        const struct ittg_name *function = unnamed->pdata[i];
        has_generated |= function->is_generated;
        if (!function->is_generated)
            ittg_text_append_name(g_string_append(text, files++ ? ", " : ""), function->domain,
                                  ITTG_NAME_WIDTH);
    }
    if (files)
        g_string_append_printf(text,
                               " %s symbols. `itt-trace symbolize` adds them, from --symbols DIR, "
                               "a debug package or DEBUGINFOD_URLS.",
                               files > 1 ? "lack" : "lacks");
    if (has_generated)
        g_string_append_printf(text,
                               "%sGenerated code has names if its compiler writes a perf map or a "
                               "jitdump: the cookbook has each one's switch.",
                               files ? " " : "");
    return g_string_free(text, !text->len);
}

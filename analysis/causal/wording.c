#include "analysis/causal/wording.h"

#include "analysis/function_name.h"
#include "analysis/text.h"

#include <math.h>
#include <string.h>

#define MOST_LISTED 10 /* For each point. */
#define NAME_WIDTH 60
#define LINE_WIDTH 100

static void append_name(GString *words, const char *name)
{
    g_autofree char *safe = ittg_text_escape(name);
    const char *rest = safe;

    /* Of a source line, the end tells the most. */
    while (*rest == '/' && ittg_text_width(rest) >= NAME_WIDTH && strchr(rest + 1, '/'))
        rest = strchr(rest + 1, '/');
    g_autoptr(GString) shown = g_string_new(rest == safe ? "" : "…");
    g_string_append(shown, rest);
    ittg_text_shorten(shown, NAME_WIDTH);
    g_string_append(words, shown->str);
}

char *ittg_curve_sentence(const struct ittg_curve *curve)
{
    static const char *const measures[] = {"frames", "the time per visit", "the latency"};
    struct ittg_estimate headline = ittg_curve_headline(curve);
    long gain = lround(headline.gain_pct);
    GString *words = g_string_new(NULL);

    if (headline.speedup_pct == 50)
        g_string_append(words, "halving ");
    else
        g_string_printf(words, "taking %ld%% off ", lround(headline.speedup_pct));
    g_autofree char *name = curve->kind == ITTG_CURVE_FUNCTION
                                ? ittg_function_name_brief(curve->name, NAME_WIDTH)
                                : g_strdup(curve->name);
    append_name(words, name);
    g_string_append_printf(words, " %s %s by %ld%%", gain < 0 ? "lengthens" : "shortens",
                           measures[curve->point_kind], labs(gain));
    if (isnan(headline.error_pct))
        g_string_append(words, " ± ?");
    else if (lround(headline.error_pct))
        g_string_append_printf(words, " ± %ld", lround(headline.error_pct));
    return g_string_free(words, false);
}

static bool same_point(const struct ittg_curve *a, const struct ittg_curve *b)
{
    return a->point == b->point && a->point_kind == b->point_kind;
}

char *ittg_curve_point_heading(const struct ittg_curve *curve)
{
    static const char *const kinds[] = {"Frames of ", "Throughput of ", "Latency of "};
    g_autoptr(GString) words = g_string_new(kinds[curve->point_kind]);

    append_name(words, curve->point);
    return g_strdup_printf("%s, %s each", words->str,
                           ittg_format_duration(llround(curve->baseline_ns)).text);
}

/* Returns the first curve of the next point. */
static guint print_point(FILE *out, const GPtrArray *curves, guint first)
{
    g_autofree char *heading = ittg_curve_point_heading(curves->pdata[first]);
    guint end = first;

    fprintf(out, "%s:\n", heading);
    for (; end < curves->len && same_point(curves->pdata[first], curves->pdata[end]); end++) {
        const struct ittg_curve *curve = curves->pdata[end];
        if (end - first >= MOST_LISTED)
            continue;
        g_autofree char *sentence = ittg_curve_sentence(curve);
        fprintf(out, "  %2u. %s  (%s, by %s)\n", end - first + 1, sentence,
                ittg_curve_kind_name(curve->kind), ittg_causal_method_name(curve->method));
    }
    if (end - first > MOST_LISTED)
        fprintf(out, "      and %u more that gain no more than that\n", end - first - MOST_LISTED);
    return end;
}

const char *ittg_causal_method_limits(enum ittg_causal_method method)
{
    return method == ITTG_METHOD_REPLAY
               ? "Replay cannot see waits that left no trace, a vsync limit that was never "
                 "reached, locks that would be taken in another order, or what threads and passes "
                 "cost "
                 "each other in cores, caches and clock speed."
               : "An experiment pauses the other threads while the target runs. It cannot pause a "
                 "GPU, a display, a disk or another machine, and flatters where threads outnumber "
                 "cores.";
}

static void print_paragraph(FILE *out, const char *text)
{
    g_autofree char *safe = ittg_text_escape(text);
    g_auto(GStrv) words = g_strsplit(safe, " ", 0);
    size_t column = 0;

    for (char **word = words; *word; word++) {
        size_t width = ittg_text_width(*word);
        bool fits = column + 1 + width <= LINE_WIDTH;
        fprintf(out, "%s%s", !column ? "" : fits ? " " : "\n", *word);
        column = column && fits ? column + 1 + width : width;
    }
    fputc('\n', out);
}

void ittg_causal_print(FILE *out, const struct ittg_causal *causal)
{
    bool used[ITTG_METHOD_EXPERIMENT + 1] = {0};

    for (guint c = 0; c < causal->curves->len;)
        c = print_point(out, causal->curves, c);
    if (causal->curves->len)
        fputc('\n', out);
    for (guint r = 0; r < causal->reasons->len; r++)
        print_paragraph(out, causal->reasons->pdata[r]);
    for (guint c = 0; c < causal->curves->len; c++)
        used[((const struct ittg_curve *)causal->curves->pdata[c])->method] = true;
    for (size_t m = 0; m < G_N_ELEMENTS(used); m++) {
        if (used[m])
            print_paragraph(out, ittg_causal_method_limits(m));
    }
}

#include "apps/itt-trace/verdict_text.h"

#include "analysis/text.h"

#define LISTED_HITCHES 3
#define LINE_WIDTH 100

/* Breaks a safe text only after punctuation, so that most names stay whole. It empties `text`. */
static void print_wrapped(FILE *out, GString *text, int first_indent, int indent)
{
    g_auto(GStrv) words = g_regex_split_simple("(?<=[.,:;])[ \n]", text->str, 0, 0);
    size_t column = (size_t)first_indent;

    fprintf(out, "%*s", first_indent, "");
    for (char **word = words; *word; word++) {
        size_t width = ittg_text_width(*word);
        if (word != words && column + 1 + width > LINE_WIDTH) {
            fprintf(out, "\n%*s", indent, "");
            column = (size_t)indent;
        } else if (word != words) {
            fputc(' ', out);
            column++;
        }
        fputs(*word, out);
        column += width;
    }
    fputc('\n', out);
    g_string_truncate(text, 0);
}

void ittg_verdict_text_print(FILE *out, const struct ittg_verdict *verdict)
{
    g_autoptr(GString) text = g_string_new(NULL);

    ittg_verdict_add_headline(text, verdict, ITTG_HITCHES_UNSAID);
    g_string_append_c(text, '.');
    print_wrapped(out, text, 0, 2);
    ittg_verdict_add_typical(text, verdict);
    print_wrapped(out, text, 2, 2);

    ittg_verdict_add_advice(text, verdict);
    print_wrapped(out, text, 2, 2);

    g_auto(GStrv) caveats = ittg_verdict_caveats(verdict);
    for (char **caveat = caveats; *caveat; caveat++)
        fprintf(out, "  %s\n", g_strdelimit(*caveat, "\n", ' '));
}

static GArray *worst_hitches_first(const struct ittg_selection *selection)
{
    GArray *hitches = ittg_hitches_find(selection);

    g_array_sort(hitches, ittg_hitch_compare);
    return hitches;
}

static void print_longest_gap(FILE *out, const struct ittg_timeline *timeline,
                              const struct ittg_selection *selection)
{
    struct ittg_series gaps = ittg_series_between_frames(selection->series);
    g_autoptr(GArray) found = ittg_hitches_find_between_frames(selection, &gaps);

    if (found->len) {
        struct ittg_explainer explainer = ittg_explainer_new(timeline);
        g_autoptr(GString) text = g_string_new("before ");

        g_array_sort(found, ittg_hitch_compare);
        fprintf(out, "Long gaps between frames: %s%s\n", found->len > 1 ? "the worst of " : "",
                ittg_format_count(found->len).text);
        ittg_verdict_add_hitch(text, &explainer, &gaps, (const struct ittg_hitch *)found->data);
        print_wrapped(out, text, 2, 4);
        ittg_explainer_clear(&explainer);
    }
    g_free(gaps.frames);
}

void ittg_verdict_text_print_hitches(FILE *out, const struct ittg_explainer *explainer,
                                     const struct ittg_selection *selection)
{
    g_autoptr(GArray) hitches = worst_hitches_first(selection);
    g_autoptr(GString) text = g_string_new(NULL);

    if (hitches->len > LISTED_HITCHES)
        fprintf(out, "Hitches: the worst %d of %s (--table hitches)\n", LISTED_HITCHES,
                ittg_format_count(hitches->len).text);
    else if (hitches->len)
        fprintf(out, "Hitches: %u\n", hitches->len);
    else
        fputs("No hitches.\n", out);
    for (guint i = 0; i < MIN(hitches->len, LISTED_HITCHES); i++) {
        ittg_verdict_add_hitch(text, explainer, selection->series,
                               &g_array_index(hitches, struct ittg_hitch, i));
        print_wrapped(out, text, 2, 4);
    }
    if (selection->series->both_ends_marked)
        print_longest_gap(out, explainer->timeline, selection);
}

char **ittg_verdict_text_in_brief(const struct ittg_timeline *timeline)
{
    char **lines = g_new0(char *, LISTED_HITCHES + 2);
    struct ittg_selection all;
    if (!ittg_selection_init(&all, timeline, NULL, NULL, NULL) || !all.series)
        return lines;

    struct ittg_explainer explainer = ittg_explainer_new(timeline);
    struct ittg_verdict verdict = ittg_verdict_of(&explainer, &all);
    g_autoptr(GArray) hitches = worst_hitches_first(&all);
    GString *text = g_string_new(NULL);

    ittg_verdict_add_headline(text, &verdict, hitches->len);
    lines[0] = g_string_free(text, false);
    for (guint i = 0; i < MIN(hitches->len, LISTED_HITCHES); i++) {
        text = g_string_new(NULL);
        ittg_verdict_add_hitch(text, &explainer, all.series,
                               &g_array_index(hitches, struct ittg_hitch, i));
        lines[i + 1] = g_strdelimit(g_string_free(text, false), "\n", ' ');
    }
    ittg_explainer_clear(&explainer);
    return lines;
}

#include "apps/itt-trace/verdict_text.h"

#include "analysis/answers/freeze_text.h"
#include "analysis/answers/hitch_text.h"
#include "analysis/answers/symbol_advice.h"
#include "analysis/query.h"
#include "analysis/text.h"
#include "util/order.h"

#define LISTED_FINDINGS 3
#define LISTED_PHASES 4
#define LISTED_SERIES 3
#define LISTED_THREADS 6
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

ITTG_DEFINE_ORDER(compare_lengths, struct ittg_judged_phase, -ITTG_BY(duration_ns))
ITTG_DEFINE_ORDER(compare_starts, struct ittg_judged_phase, ITTG_BY(phase.frames.first))

/* Appends a line for each of the longest, in the order of time. */
static void add_phases(GStrvBuilder *lines, const struct ittg_verdict *verdict)
{
    g_autoptr(GArray) phases = g_array_copy(verdict->pacing.phases);
    g_autoptr(GString) text = g_string_new(NULL);

    g_array_sort(phases, compare_lengths);
    g_array_sort(g_array_set_size(phases, MIN(phases->len, LISTED_PHASES)), compare_starts);
    for (guint i = 0; phases->len > 1 && i < phases->len; i++) {
        ittg_verdict_add_phase(g_string_truncate(text, 0), verdict,
                               &g_array_index(phases, struct ittg_judged_phase, i));
        g_strv_builder_add(lines, text->str);
    }
}

static void print_phases(FILE *out, const struct ittg_verdict *verdict)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    guint count = verdict->pacing.phases->len;

    if (count > LISTED_PHASES)
        fprintf(out, "Phases: the longest %d of %s (--table phases)\n", LISTED_PHASES,
                ittg_format_count(count).text);
    else if (count > 1)
        fprintf(out, "Phases: %u\n", count);
    add_phases(builder, verdict);
    g_auto(GStrv) lines = g_strv_builder_end(builder);
    for (char **line = lines; *line; line++)
        fprintf(out, "  %s\n", *line);
}

/* The headline and then the details, for g_strfreev. */
static char **freeze_lines(const struct ittg_timeline *timeline, const struct ittg_series *frozen,
                           guint most_others)
{
    struct ittg_freeze freeze = ittg_freeze_of(timeline, frozen);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GString) headline = g_string_new(NULL);
    g_auto(GStrv) details = ittg_freeze_details(&freeze, most_others);

    ittg_freeze_add_headline(headline, &freeze);
    g_strv_builder_add(lines, g_string_append_c(headline, '.')->str);
    g_strv_builder_addv(lines, (const char **)details);
    ittg_freeze_clear(&freeze);
    return g_strv_builder_end(lines);
}

/* Whether the program froze before there was anything else to judge. */
static bool has_only_a_freeze(const struct ittg_verdict *verdict)
{
    return verdict->series->frames[verdict->pacing.first].unfinished ||
           (verdict->pacing.too_few_frames && ittg_series_is_frozen(verdict->series));
}

void ittg_verdict_text_print_freeze(FILE *out, const struct ittg_timeline *timeline,
                                    const struct ittg_series *frozen)
{
    g_auto(GStrv) lines = freeze_lines(timeline, frozen, LISTED_THREADS);
    g_autoptr(GString) text = g_string_new(NULL);

    for (char **line = lines; *line; line++)
        print_wrapped(out, g_string_assign(text, *line), line == lines ? 0 : 2, 4);
}

void ittg_verdict_text_print(FILE *out, const struct ittg_verdict *verdict, bool follows_freeze)
{
    if (has_only_a_freeze(verdict))
        return;
    g_autoptr(GString) text = g_string_new(follows_freeze ? "Until then: " : NULL);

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
    print_phases(out, verdict);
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
        ittg_hitch_text_add(text, &explainer, &gaps, (const struct ittg_hitch *)found->data);
        print_wrapped(out, text, 2, 4);
        ittg_explainer_clear(&explainer);
    }
    g_free(gaps.frames);
}

/* For g_free; NULL if the verdict and the listed findings have names for their causes. */
static char *advice_on_symbols(const struct ittg_verdict *verdict,
                               const struct ittg_findings *findings)
{
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();

    ittg_symbol_advice_add_cause(unnamed, verdict->timeline, ittg_verdict_top(verdict));
    for (guint i = 0; i < MIN(findings->all->len, LISTED_FINDINGS); i++) {
        const struct ittg_explanation *why =
            &g_array_index(findings->all, struct ittg_finding, i).why;
        ittg_symbol_advice_add_cause(unnamed, verdict->timeline, &why->cause);
        ittg_symbol_advice_add_cause(unnamed, verdict->timeline, &why->function);
    }
    return ittg_symbol_advice_text(unnamed);
}

void ittg_verdict_text_print_symbol_advice(FILE *out, char *advice)
{
    g_autoptr(GString) text = g_string_new(advice);

    if (advice)
        print_wrapped(out, text, 0, 2);
    g_free(advice);
}

void ittg_verdict_text_print_hitches(FILE *out, const struct ittg_explainer *explainer,
                                     const struct ittg_selection *selection,
                                     const struct ittg_verdict *verdict)
{
    struct ittg_findings findings = ittg_findings_of(explainer, selection);
    const struct ittg_finding *all = (const struct ittg_finding *)findings.all->data;
    guint listed = MIN(findings.all->len, LISTED_FINDINGS);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t covered = 0;

    for (guint i = 0; i < listed; i++)
        covered += all[i].count;
    if (covered < findings.hitch_count)
        fprintf(out, "Hitches: the worst %s of %s (--table hitches)\n",
                ittg_format_count(covered).text, ittg_format_count(findings.hitch_count).text);
    else if (covered)
        fprintf(out, "Hitches: %s\n", ittg_format_count(covered).text);
    else if (!ittg_selection_frozen_series(selection, explainer->timeline))
        fputs("No hitches.\n", out);
    for (guint i = 0; i < listed; i++) {
        ittg_finding_text_add(text, explainer->timeline, selection->series, &all[i]);
        print_wrapped(out, text, 2, 4);
    }
    if (selection->series->both_ends_marked)
        print_longest_gap(out, explainer->timeline, selection);
    ittg_verdict_text_print_symbol_advice(out, advice_on_symbols(verdict, &findings));
    g_array_unref(findings.all);
}

void ittg_verdict_text_print_other_series(FILE *out, const struct ittg_explainer *explainer,
                                          const struct ittg_series *reported)
{
    const struct ittg_timeline *timeline = explainer->timeline;
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t listed = 0;

    if (timeline->series_count > 1)
        fprintf(out, "  Other series: %u (--table verdicts, --series NAME)\n",
                timeline->series_count - 1);
    for (const struct ittg_series *series = timeline->series;
         series < timeline->series + timeline->series_count && listed < LISTED_SERIES; series++) {
        if (series == reported)
            continue;
        struct ittg_selection all = {
            series, false, {0, series->frame_count - 1}, INT64_MIN, .end_ns = INT64_MAX};
        struct ittg_verdict verdict = ittg_verdict_of(explainer, &all);
        ittg_text_append_name(text, series->name, ITTG_NAME_WIDTH);
        g_string_append(text, " (");
        ittg_text_append_name(text, series->source, ITTG_NAME_WIDTH);
        g_string_append(text, ") of ");
        ittg_text_append_name(text, timeline->processes[series->process].name, ITTG_NAME_WIDTH);
        g_string_append_printf(text,
                               ", %s: ", ittg_format_plural(series->frame_count, "frame").text);
        ittg_verdict_add_headline(text, &verdict, verdict.pacing.hitches->len);
        print_wrapped(out, text, 4, 6);
        ittg_pacing_clear(&verdict.pacing);
        listed++;
    }
}

char **ittg_verdict_text_in_brief(const struct ittg_timeline *timeline)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    struct ittg_selection all;
    if (!ittg_selection_init(&all, timeline, NULL, NULL, NULL) || !all.series)
        return g_strv_builder_end(lines);

    struct ittg_explainer explainer = ittg_explainer_new(timeline);
    struct ittg_verdict verdict = ittg_verdict_of(&explainer, &all);
    struct ittg_findings findings = ittg_findings_of(&explainer, &all);
    g_autoptr(GString) text = g_string_new(NULL);

    const struct ittg_series *frozen = ittg_timeline_frozen_series(timeline);
    g_auto(GStrv) freeze = frozen ? freeze_lines(timeline, frozen, 0) : NULL;
    for (char **line = freeze; line && *line; line++)
        g_strv_builder_add(lines, g_strdelimit(*line, "\n", ' '));
    g_string_append(text, frozen ? "until then: " : "");
    ittg_verdict_add_headline(text, &verdict, findings.hitch_count);
    if (!has_only_a_freeze(&verdict))
        g_strv_builder_add(lines, text->str);
    if (ittg_judgement_is_mixed(&verdict.pacing.judgement))
        add_phases(lines, &verdict);
    g_autofree char *uneven = ittg_verdict_uneven_pacing(&verdict);
    if (uneven)
        g_strv_builder_add(lines, g_strdelimit(uneven, "\n", ' '));
    for (guint i = 0; i < MIN(findings.all->len, LISTED_FINDINGS); i++) {
        ittg_finding_text_add(g_string_truncate(text, 0), timeline, all.series,
                              &g_array_index(findings.all, struct ittg_finding, i));
        g_strv_builder_add(lines, g_strdelimit(text->str, "\n", ' '));
    }
    g_autofree char *advice = advice_on_symbols(&verdict, &findings);
    if (advice)
        g_strv_builder_add(lines, advice);
    g_array_unref(findings.all);
    ittg_pacing_clear(&verdict.pacing);
    ittg_explainer_clear(&explainer);
    return g_strv_builder_end(lines);
}

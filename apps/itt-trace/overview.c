#include "apps/itt-trace/overview.h"

#include "analysis/answers/symbol_advice.h"
#include "analysis/causal/wording.h"
#include "analysis/code.h"
#include "analysis/experiments.h"
#include "analysis/stats.h"
#include "analysis/tables/print.h"
#include "analysis/tables/reports.h"
#include "analysis/text.h"
#include "apps/itt-trace/verdict_text.h"

#include <math.h>

#define TOP_ROWS 4
#define LISTED_ITEMS 3
#define NAME_WIDTH 36
#define INDENT 2

static void print_name(FILE *out, const char *name, size_t width)
{
    g_autoptr(GString) text = ittg_text_append_name(g_string_new(NULL), name, width);
    fputs(text->str, out);
}

static void print_processes(FILE *out, const struct ittg_timeline *timeline)
{
    for (uint32_t i = 0; i < MIN(timeline->counted_process_count, LISTED_ITEMS); i++) {
        fputs(i ? ", " : "  Program  ", out);
        print_name(out, timeline->processes[i].name, NAME_WIDTH);
        fprintf(out, " (pid %u)", timeline->processes[i].pid);
    }
    if (timeline->counted_process_count > LISTED_ITEMS)
        fprintf(out, " and %u more", timeline->counted_process_count - LISTED_ITEMS);
    if (timeline->counted_process_count)
        fputc('\n', out);
}

static void print_devices(FILE *out, const struct ittg_timeline *timeline)
{
    const char *shown[LISTED_ITEMS + 1] = {0};
    size_t count = 0;

    for (uint32_t i = 0; i < timeline->track_count && count < LISTED_ITEMS; i++) {
        const char *device = timeline->tracks[i].device;
        if (device && !g_strv_contains(shown, device)) {
            shown[count++] = device;
            fputs("  GPU      ", out);
            print_name(out, device, 2 * NAME_WIDTH);
            fputs(timeline->tracks[i].in_software ? ", in software\n" : "\n", out);
        }
    }
}

static void print_heading(FILE *out, const char *path, const struct ittg_timeline *timeline)
{
    print_name(out, path, SIZE_MAX);
    fprintf(out, ": %s, %s on %s", ittg_format_duration(timeline->end_ns - timeline->begin_ns).text,
            ittg_format_plural(timeline->events, "event").text,
            ittg_format_plural(timeline->thread_count, "thread").text);
    if (timeline->submit_count)
        fprintf(out, ", %s", ittg_format_plural(timeline->submit_count, "submit").text);
    fputs(timeline->complete ? "\n" : " (incomplete)\n", out);
    print_processes(out, timeline);
    print_devices(out, timeline);
}

static void add_spread(struct ittg_table *table, const char *title, struct ittg_spread spread)
{
    const union ittg_cell cells[] = {
        {.text = title},           {.number = spread.mean_ns}, {.number = spread.min_ns},
        {.number = spread.p50_ns}, {.number = spread.p99_ns},  {.number = spread.max_ns},
    };

    if (spread.mean_ns != ITTG_NO_TIME)
        ittg_table_add_row(table, cells);
}

static void print_frames_title(FILE *out, const struct ittg_selection *selection,
                               const struct ittg_frame_times *times, double fps)
{
    struct ittg_frame_range range = selection->frames;
    size_t count = range.last - range.first + 1;

    fprintf(out, "\n%s", ittg_format_plural(count, "frame").text);
    if (count < selection->series->frame_count)
        fprintf(out, count > 1 ? " (%zu-%zu)" : " (%zu)", range.first, range.last);
    fputs(" of ", out);
    print_name(out, selection->series->name, NAME_WIDTH);
    fputs(" (", out);
    print_name(out, selection->series->source, NAME_WIDTH);
    fputc(')', out);
    if (count > 1 && isfinite(fps))
        fprintf(out, ": %.1f fps; the longest is frame %zu", fps, times->longest);
    fputc('\n', out);
}

static void print_lows(FILE *out, const struct ittg_pacing *pacing)
{
    if (!isfinite(pacing->low_1.percentile_fps))
        return;
    fprintf(out, "  1%% low: %.1f fps by percentile, %.1f by average of the worst",
            pacing->low_1.percentile_fps, pacing->low_1.average_fps);
    if (isfinite(pacing->low_01.percentile_fps))
        fprintf(out, "; 0.1%% low: %.1f and %.1f", pacing->low_01.percentile_fps,
                pacing->low_01.average_fps);
    fputc('\n', out);
}

static void print_frames(FILE *out, const struct ittg_selection *selection,
                         const struct ittg_pacing *pacing)
{
    static const struct ittg_column columns[] = {
        {"", ITTG_COLUMN_TEXT},           {"mean_ns", ITTG_COLUMN_DURATION},
        {"min_ns", ITTG_COLUMN_DURATION}, {"p50_ns", ITTG_COLUMN_DURATION},
        {"p99_ns", ITTG_COLUMN_DURATION}, {"max_ns", ITTG_COLUMN_DURATION},
    };
    const struct ittg_series *series = selection->series;
    struct ittg_frame_times times = ittg_stats_frame_times(selection);

    print_frames_title(out, selection, &times, pacing->fps);
    struct ittg_table *table = ittg_table_new(columns, G_N_ELEMENTS(columns));
    add_spread(table, "frame time", times.duration);
    add_spread(table, "GPU busy", times.gpu_busy);
    ittg_print_text(out, table, (struct ittg_text_layout){.indent = INDENT});
    ittg_table_free(table);
    print_lows(out, pacing);
    if (times.first != selection->frames.first)
        fprintf(out, "  Frame 0 (%s) includes start-up and is left out of these figures.\n",
                ittg_format_duration(series->frames->end_ns - series->frames->begin_ns).text);
    if (ittg_stats_last_frame(selection) != selection->frames.last)
        fprintf(out, "  Frame %zu never ended and is left out of these figures.\n",
                selection->frames.last);
}

static uint64_t count_open(const struct ittg_table *table, size_t row_count)
{
    int column = ittg_column_find(table->columns, table->column_count, "open", NULL);
    uint64_t count = 0;

    for (size_t row = 0; row < MIN(table->rows->len, row_count); row++)
        count += (uint64_t)ittg_table_row(table, row)[column].number;
    return count;
}

/* Ends a section's title, and prints the table's leading rows, which it calls `top` or `first`. */
static void print_leading_rows(FILE *out, const struct ittg_table *table, const char *name,
                               const char *adjective, const char *const *columns)
{
    if (table->rows->len > TOP_ROWS)
        fprintf(out, ": the %s %d of %s (--table %s)", adjective, TOP_ROWS,
                ittg_format_count(table->rows->len).text, name);
    fputc('\n', out);
    ittg_print_text(out, table, (struct ittg_text_layout){columns, TOP_ROWS, NAME_WIDTH, INDENT});
}

static void print_top_rows(FILE *out, const char *title, const char *name,
                           const struct ittg_timeline *timeline,
                           const struct ittg_selection *selection, const char *sort)
{
    struct ittg_table *table = ittg_report_table(ittg_report_find(name, NULL), timeline, selection);
    /* By total, the top rows would be the submissions and the main loop, which contain the rest. */
    int column = ittg_column_find(table->columns, table->column_count, sort ?: "self", NULL);
    const struct ittg_column *sorted = &table->columns[column];

    ittg_table_sort(table, (size_t)column);
    const char *open = count_open(table, TOP_ROWS) ? "open" : NULL;
    const char *const shown[] = {"kind",    "domain", "name",       "calls", "total_ns", "self_ns",
                                 "mean_ns", "max_ns", sorted->name, open,    NULL};
    if (table->rows->len) {
        fprintf(out, "\n%s, by %.*s%s", title, (int)ittg_column_title_length(sorted), sorted->name,
                sorted->type == ITTG_COLUMN_DURATION ? " time" : "");
        print_leading_rows(out, table, name, "top", shown);
    }
    uint64_t hidden = count_open(table, SIZE_MAX) - count_open(table, TOP_ROWS);
    if (hidden)
        fprintf(out, "  Left open in the other rows: %s\n", ittg_format_count(hidden).text);
    ittg_table_free(table);
}

static void print_marker_count(FILE *out, const struct ittg_timeline *timeline,
                               const struct ittg_selection *selection)
{
    uint64_t count = 0;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (size_t i = 0; i < timeline->tracks[t].instant_count; i++)
            count += ittg_selection_holds(selection, timeline->tracks[t].instants[i].time_ns);
    }
    if (count)
        fprintf(out, "\nMarkers: %s (--table markers)\n", ittg_format_count(count).text);
}

static void print_first_rows(FILE *out, const char *title, const char *name,
                             const char *const *shown, const struct ittg_timeline *timeline,
                             const struct ittg_selection *selection)
{
    struct ittg_table *table = ittg_report_table(ittg_report_find(name, NULL), timeline, selection);

    if (table->rows->len) {
        fprintf(out, "\n%s", title);
        print_leading_rows(out, table, name, "first", shown);
    }
    ittg_table_free(table);
}

static void print_sampled_functions(FILE *out, const struct ittg_timeline *timeline,
                                    const struct ittg_selection *selection)
{
    static const char *const shown[] = {"name", "module", "samples", "self_ns", "total_ns", NULL};
    struct ittg_table *table =
        ittg_report_table_with_subjects(ittg_report_find("hotspots", NULL), timeline, selection);
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();

    if (table->rows->len) {
        fputs("\nSampled functions, by self time", out);
        print_leading_rows(out, table, "hotspots", "first", shown);
    }
    /* With frames, the advice is about their causes. */
    if (table->rows->len && !selection->series)
        ittg_symbol_advice_add_function(unnamed,
                                        &timeline->names[ittg_table_subject(table, 0).index]);
    ittg_verdict_text_print_symbol_advice(out, ittg_symbol_advice_text(unnamed));
    ittg_table_free(table);
}

/* These are too many or too long to list, so the overview only points to their tables. */
static void print_other_counts(FILE *out, const struct ittg_timeline *timeline)
{
    uint64_t relations = 0;
    size_t code_count;

    for (uint32_t i = 0; i < timeline->argument_count; i++)
        relations +=
            timeline->names[timeline->arguments[i].name].category == ITTG_CATEGORY_RELATION;
    ittg_code_ranges(timeline, &code_count);

    const struct {
        const char *title, *table;
        uint64_t count;
    } counts[] = {{"Metadata", "metadata", timeline->argument_count - relations},
                  {"Relations", "relations", relations},
                  {"JIT code", "jit", code_count}};
    const char *gap = "\n";
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (!counts[i].count)
            continue;
        fprintf(out, "%s%s: %s (--table %s)\n", gap, counts[i].title,
                ittg_format_count(counts[i].count).text, counts[i].table);
        gap = "";
    }
}

/* It prints nothing unless the gain stands out from its error. */
static void print_best_target(FILE *out, const struct ittg_timeline *timeline,
                              const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_profile(timeline, selection);
    const struct ittg_curve *best = causal->curves->len ? causal->curves->pdata[0] : NULL;

    if (best && ittg_curve_headline(best).gain_pct > ittg_curve_headline(best).error_pct + 1) {
        g_autofree char *sentence = ittg_curve_sentence(best);
        fprintf(out, "Best target: %s (--table causal)\n", sentence);
    }
    ittg_causal_free(causal);
}

static void print_answers(FILE *out, const char *path, const struct ittg_timeline *timeline,
                          const struct ittg_selection *selection)
{
    struct ittg_explainer explainer = ittg_explainer_new(timeline);
    struct ittg_verdict verdict = ittg_verdict_of(&explainer, selection);
    const struct ittg_series *frozen = ittg_selection_frozen_series(selection, timeline);

    if (frozen)
        ittg_verdict_text_print_freeze(out, timeline, frozen);
    ittg_verdict_text_print(out, &verdict, frozen);
    ittg_verdict_text_print_hitches(out, &explainer, selection, &verdict);
    print_best_target(out, timeline, selection);
    fputc('\n', out);
    print_heading(out, path, timeline);
    print_frames(out, selection, &verdict.pacing);
    ittg_verdict_text_print_other_series(out, &explainer, selection->series);
    ittg_pacing_clear(&verdict.pacing);
    ittg_explainer_clear(&explainer);
}

void ittg_overview_print(FILE *out, const char *path, const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection, const char *sort)
{
    if (selection->series)
        print_answers(out, path, timeline, selection);
    else
        print_heading(out, path, timeline);
    bool leads_with_experiments = !selection->series && ittg_experiment_delays(timeline);
    if (leads_with_experiments) {
        struct ittg_causal *causal = ittg_causal_profile(timeline, selection);
        fputc('\n', out);
        ittg_causal_print(out, causal);
        ittg_causal_free(causal);
    }
    if (!ittg_timeline_all_events(timeline)) {
        if (!leads_with_experiments)
            fputs("\nThe capture holds no events.\n", out);
        print_other_counts(out, timeline);
        return;
    }

    if (!selection->series)
        fputs("\nNo frames: the capture holds no present and no finished ITT frame.\n", out);
    print_top_rows(out, "GPU work", "gpu", timeline, selection, sort);
    print_top_rows(out, "API calls", "api", timeline, selection, sort);
    print_top_rows(out, "Tasks", "tasks", timeline, selection, sort);
    print_top_rows(out, "Regions and events", "regions", timeline, selection, sort);
    print_top_rows(out, "Functions", "functions", timeline, selection, sort);
    print_sampled_functions(out, timeline, selection);
    print_first_rows(
        out, "Synchronisation, by wait time", "sync",
        (const char *const[]){"name", "waits", "wait_ns", "max_wait_ns", "address", NULL}, timeline,
        selection);
    print_first_rows(out, "Counters", "counters",
                     (const char *const[]){"name", "unit", "samples", "min", "mean", "max", NULL},
                     timeline, selection);
    print_marker_count(out, timeline, selection);
    print_other_counts(out, timeline);
}

#include "analysis/tables/event_reports.h"
#include "analysis/query.h"

#include "analysis/profile.h"
#include "analysis/stats.h"
#include "analysis/tables/report_rows.h"

/* ---- summary ---- */

static const struct ittg_column summary_columns[] = {
    {"processes", ITTG_COLUMN_COUNT},      {"threads", ITTG_COLUMN_COUNT},
    {"events", ITTG_COLUMN_COUNT},         {"lost_events", ITTG_COLUMN_COUNT},
    {"duration_ns", ITTG_COLUMN_DURATION}, {"complete", ITTG_COLUMN_FLAG},
};

static void fill_summary(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;

    ADD_ROW(table, summary_columns, SUBJECT(CAPTURE, 0), NUMBER(timeline->counted_process_count),
            NUMBER(timeline->thread_count), NUMBER(timeline->events), NUMBER(timeline->lost_events),
            NUMBER(timeline->end_ns - timeline->begin_ns), NUMBER(timeline->complete));
}

const struct ittg_report ittg_summary_report =
    REPORT("summary", summary_columns, fill_summary, "`itt-trace report` may say why.");

/* ---- submits ---- */

static const struct ittg_column submit_columns[] = {
    {"pid", ITTG_COLUMN_ID},
    {"tid", ITTG_COLUMN_ID},
    {"queue", ITTG_COLUMN_TEXT},
    {"frame", ITTG_COLUMN_ID},
    {"submit_ns", ITTG_COLUMN_INSTANT},
    {"gpu_start_ns", ITTG_COLUMN_INSTANT},
    {"gpu_end_ns", ITTG_COLUMN_INSTANT},
    {"gpu_duration_ns", ITTG_COLUMN_DURATION},
};

/* Finds the frame at each of some times, which must not fall. Where frames overlap, the one that
 * began last wins. */
struct frame_finder {
    const struct ittg_series *series;
    size_t begun;    /* How many frames have begun. */
    GArray *running; /* A stack of their indexes, as size_t. Those below the top may have ended. */
};

static int64_t find_frame(struct frame_finder *finder, int64_t ns)
{
    const struct ittg_series *series = finder->series;
    GArray *running = finder->running;

    for (; finder->begun < series->frame_count && series->frames[finder->begun].begin_ns <= ns;
         finder->begun++)
        g_array_append_val(running, finder->begun);
    for (; running->len; g_array_set_size(running, running->len - 1)) {
        size_t newest = g_array_index(running, size_t, running->len - 1);
        if (ns < series->frames[newest].end_ns)
            return (int64_t)newest;
    }
    return ITTG_NO_NUMBER;
}

static void fill_submits(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;
    g_autoptr(GArray) running = g_array_new(false, false, sizeof(size_t));
    struct frame_finder finder = {.series = input->selection->series, .running = running};

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        const struct ittg_track *thread = &timeline->tracks[submit->thread];
        if (!ittg_selection_holds(input->selection, submit->submit_ns) ||
            !ittg_filter_keeps_track(input->selection->only, submit->thread))
            continue;

        bool has_frames = finder.series && finder.series->process == thread->process &&
                          ittg_series_counts_submit(finder.series, submit);
        ADD_ROW(table, submit_columns, SUBJECT(SUBMIT, i), NUMBER(pid_of(timeline, thread)),
                NUMBER(thread->tid), TEXT(timeline->tracks[submit->queue].name),
                NUMBER(has_frames ? find_frame(&finder, submit->submit_ns) : ITTG_NO_NUMBER),
                NUMBER(submit->submit_ns), NUMBER(submit->gpu_begin_ns), NUMBER(submit->gpu_end_ns),
                NUMBER(ittg_submit_gpu_ns(timeline, submit)));
    }
}

const struct ittg_report ittg_submits_report =
    REPORT("submits", submit_columns, fill_submits,
           "Submit calls are recorded with --detail submits or above.");

/* ---- gpu, api, tasks, regions and functions ---- */

/* clang-format off */
#define STATS_COLUMNS                                                      \
    {"calls", ITTG_COLUMN_COUNT},      {"total_ns", ITTG_COLUMN_DURATION}, \
    {"self_ns", ITTG_COLUMN_DURATION}, {"mean_ns", ITTG_COLUMN_DURATION},  \
    {"min_ns", ITTG_COLUMN_DURATION},  {"p50_ns", ITTG_COLUMN_DURATION},   \
    {"p99_ns", ITTG_COLUMN_DURATION},  {"max_ns", ITTG_COLUMN_DURATION},   \
    {"open", ITTG_COLUMN_COUNT}
/* clang-format on */

#define STATS_CELLS(stats)                                                       \
    NUMBER((stats)->calls), NUMBER((stats)->total_ns), NUMBER((stats)->self_ns), \
        NUMBER((stats)->spread.mean_ns), NUMBER((stats)->spread.min_ns),         \
        NUMBER((stats)->spread.p50_ns), NUMBER((stats)->spread.p99_ns),          \
        NUMBER((stats)->spread.max_ns), NUMBER((stats)->open)

static const struct ittg_column gpu_columns[] = {
    {"kind", ITTG_COLUMN_TEXT}, {"name", ITTG_COLUMN_TEXT}, STATS_COLUMNS};
static const struct ittg_column api_columns[] = {{"name", ITTG_COLUMN_TEXT}, STATS_COLUMNS};
static const struct ittg_column task_columns[] = {
    {"domain", ITTG_COLUMN_TEXT}, {"name", ITTG_COLUMN_TEXT}, STATS_COLUMNS};

static const struct ittg_column region_columns[] = {{"kind", ITTG_COLUMN_TEXT},
                                                    {"domain", ITTG_COLUMN_TEXT},
                                                    {"name", ITTG_COLUMN_TEXT},
                                                    STATS_COLUMNS};

static const struct ittg_column function_columns[] = {{"name", ITTG_COLUMN_TEXT},
                                                      {"module", ITTG_COLUMN_TEXT},
                                                      STATS_COLUMNS,
                                                      {"file", ITTG_COLUMN_TEXT},
                                                      {"line", ITTG_COLUMN_ID}};

/* The variant is an enum ittg_span_family. */
static void fill_stats(struct ittg_table *table, const struct ittg_report_input *input)
{
    enum ittg_span_family family = input->variant;
    g_autoptr(GArray) rows = ittg_stats_by_name(input->timeline, input->selection, family);

    for (guint i = 0; i < rows->len; i++) {
        const struct ittg_stats *stats = &g_array_index(rows, struct ittg_stats, i);
        const struct ittg_name *name = &input->timeline->names[stats->name];
        const char *kind = ittg_categories[name->category].table_word;
        struct ittg_reference subject = SUBJECT(NAME, stats->name);
        if (family == ITTG_FAMILY_GPU)
            ADD_ROW(table, gpu_columns, subject, TEXT(kind), TEXT(name->text), STATS_CELLS(stats));
        else if (family == ITTG_FAMILY_API)
            ADD_ROW(table, api_columns, subject, TEXT(name->text), STATS_CELLS(stats));
        else if (family == ITTG_FAMILY_FUNCTIONS)
            ADD_ROW(table, function_columns, subject, TEXT(name->text), TEXT(name->domain),
                    STATS_CELLS(stats),
                    POSITION_CELLS(ittg_profile_function_position(input->timeline, stats->name)));
        else if (family == ITTG_FAMILY_REGIONS)
            ADD_ROW(table, region_columns, subject, TEXT(kind), TEXT(name->domain),
                    TEXT(name->text), STATS_CELLS(stats));
        else
            ADD_ROW(table, task_columns, subject, TEXT(name->domain), TEXT(name->text),
                    STATS_CELLS(stats));
    }
    sort_by(table, "total_ns");
    table->holds_functions = table->columns == function_columns;
}

const struct ittg_report ittg_gpu_report = VARIANT_REPORT(
    "gpu", gpu_columns, fill_stats, ITTG_FAMILY_GPU,
    "GPU work is timed with --detail submits or above, where the queue has timestamps.");
const struct ittg_report ittg_api_report =
    VARIANT_REPORT("api", api_columns, fill_stats, ITTG_FAMILY_API,
                   "Every Vulkan and GL call is recorded with --detail calls.");
const struct ittg_report ittg_tasks_report =
    VARIANT_REPORT("tasks", task_columns, fill_stats, ITTG_FAMILY_TASKS, NO_TASKS_ADVICE);
const struct ittg_report ittg_regions_report =
    VARIANT_REPORT("regions", region_columns, fill_stats, ITTG_FAMILY_REGIONS,
                   "Regions come from __itt_region_begin, and events from __itt_event_start.");
const struct ittg_report ittg_functions_report = VARIANT_REPORT(
    "functions", function_columns, fill_stats, ITTG_FAMILY_FUNCTIONS, NO_FUNCTIONS_ADVICE);

/* ---- markers ---- */

static const struct ittg_column marker_columns[] = {
    {"domain", ITTG_COLUMN_TEXT}, {"name", ITTG_COLUMN_TEXT}, {"time_ns", ITTG_COLUMN_INSTANT},
    {"scope", ITTG_COLUMN_TEXT},  {"pid", ITTG_COLUMN_ID},    {"tid", ITTG_COLUMN_ID},
};

static const char *const scopes[] = {
    [ITTG_SCOPE_THREAD] = "thread",
    [ITTG_SCOPE_PROCESS] = "process",
    [ITTG_SCOPE_GLOBAL] = "global",
    [ITTG_SCOPE_TASK] = "task",
};

static void fill_markers(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        if (!ittg_filter_keeps_track(input->selection->only, t))
            continue;
        for (size_t i = 0; i < track->instant_count; i++) {
            const struct ittg_instant *instant = &track->instants[i];
            const struct ittg_name *name = &timeline->names[instant->name];
            if (ittg_selection_holds(input->selection, instant->time_ns))
                ADD_ROW(table, marker_columns, SUBJECT_IN(MARKER, t, i), TEXT(name->domain),
                        TEXT(name->text), NUMBER(instant->time_ns), TEXT(scopes[instant->scope]),
                        NUMBER(pid_of(timeline, track)),
                        NUMBER(track->tid ? track->tid : ITTG_NO_NUMBER));
        }
    }
    sort_by(table, "time_ns");
}

const struct ittg_report ittg_markers_report =
    REPORT("markers", marker_columns, fill_markers,
           "Markers come from __itt_marker and from `itt-trace control FILE mark TEXT`.");

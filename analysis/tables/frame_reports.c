#include "analysis/tables/frame_reports.h"

#include "analysis/answers/verdict.h"
#include "analysis/query.h"
#include "analysis/tables/report_rows.h"

#include <math.h>

/* clang-format off */
#define SERIES_COLUMNS \
    {"source", ITTG_COLUMN_TEXT}, {"series", ITTG_COLUMN_TEXT}, {"pid", ITTG_COLUMN_ID}
/* clang-format on */

#define SERIES_CELLS(timeline, of) \
    TEXT((of)->source), TEXT((of)->name), NUMBER((timeline)->processes[(of)->process].pid)

/* All zero for no thread. */
static struct ittg_actor actor_at(const struct ittg_timeline *timeline, uint32_t thread)
{
    return thread == ITTG_NO_INDEX ? (struct ittg_actor){0}
                                   : ittg_wait_graph_of(timeline)->actors[thread];
}

/* ---- frames ---- */

static const struct ittg_column frame_columns[] = {
    SERIES_COLUMNS,
    {"index", ITTG_COLUMN_ID},
    {"start_ns", ITTG_COLUMN_INSTANT},
    {"duration_ns", ITTG_COLUMN_DURATION},
    {"cpu_busy_ns", ITTG_COLUMN_DURATION},
    {"gpu_busy_ns", ITTG_COLUMN_DURATION},
    {"bound", ITTG_COLUMN_TEXT},
    {"draws", ITTG_COLUMN_COUNT},
    {"dispatches", ITTG_COLUMN_COUNT},
    {"gpu_wait_ns", ITTG_COLUMN_DURATION},
    {"present_wait_ns", ITTG_COLUMN_DURATION},
    {"lock_wait_ns", ITTG_COLUMN_DURATION},
    {"asleep_ns", ITTG_COLUMN_DURATION},
    {"preempted_ns", ITTG_COLUMN_DURATION},
    {"gpu_latency_ns", ITTG_COLUMN_DURATION},
    {"gpu_sure_ns", ITTG_COLUMN_DURATION},
    {"critical_thread", ITTG_COLUMN_TEXT},
    {"critical_tid", ITTG_COLUMN_ID},
    {"unexplained_ns", ITTG_COLUMN_DURATION},
    {"finished", ITTG_COLUMN_FLAG},
};

static void add_frames(struct ittg_table *table, const struct ittg_explainer *explainer,
                       const struct ittg_selection *selection)
{
    for (size_t i = selection->frames.first; i <= selection->frames.last; i++) {
        const struct ittg_frame *frame = &selection->series->frames[i];
        struct ittg_frame_figures figures = ittg_frame_meter_measure(explainer->meter, frame);
        struct ittg_actor critical = actor_at(explainer->timeline, figures.critical_thread);
        ADD_ROW(table, frame_columns,
                SUBJECT_IN(FRAME, selection->series - explainer->timeline->series, i),
                SERIES_CELLS(explainer->timeline, selection->series), NUMBER(i),
                NUMBER(frame->begin_ns), NUMBER(figures.duration_ns), NUMBER(figures.cpu_busy_ns),
                NUMBER(frame->gpu_busy_ns), TEXT(ittg_bound_name(figures.bound)),
                COUNT(frame->draws), COUNT(frame->dispatches), NUMBER(figures.gpu_wait_ns),
                NUMBER(figures.present_wait_ns), NUMBER(figures.lock_wait_ns),
                NUMBER(figures.asleep_ns), NUMBER(figures.preempted_ns),
                NUMBER(frame->gpu_latency_ns), NUMBER(frame->gpu_sure_ns), TEXT(critical.name),
                NUMBER(critical.name ? critical.tid : ITTG_NO_NUMBER),
                NUMBER(figures.unexplained_ns), NUMBER(!frame->unfinished));
    }
}

/* ---- hitches ---- */

static const struct ittg_column hitch_columns[] = {
    SERIES_COLUMNS,
    {"index", ITTG_COLUMN_ID},
    {"duration_ns", ITTG_COLUMN_DURATION},
    {"typical_ns", ITTG_COLUMN_DURATION},
    {"cause", ITTG_COLUMN_TEXT},
    {"cause_ns", ITTG_COLUMN_DURATION},
    {"cause_kind", ITTG_COLUMN_TEXT},
    {"path", ITTG_COLUMN_TEXT},
    {"track", ITTG_COLUMN_TEXT},
    {"meanwhile", ITTG_COLUMN_TEXT},
    {"object", ITTG_COLUMN_TEXT},
    {"inferred", ITTG_COLUMN_FLAG},
    {"loading", ITTG_COLUMN_FLAG},
    {"finished", ITTG_COLUMN_FLAG},
    {"first_drawn", ITTG_COLUMN_TEXT},
};

static const char *keep_path(struct ittg_table *table, const struct ittg_timeline *timeline,
                             const struct ittg_cause *cause)
{
    if (!cause->kind)
        return cause->name;

    g_autoptr(GArray) names = ittg_cause_path(timeline, cause);
    g_array_append_val(names, cause->name);
    g_autofree char *path = g_strjoinv(ITTG_PATH_SEPARATOR, (char **)names->data);
    return ittg_table_keep(table, path);
}

static void add_hitches(struct ittg_table *table, const struct ittg_explainer *explainer,
                        const struct ittg_selection *selection)
{
    const struct ittg_timeline *timeline = explainer->timeline;
    const struct ittg_series *series = selection->series;
    g_autoptr(GArray) hitches = ittg_hitches_find(selection);

    for (guint i = 0; i < hitches->len; i++) {
        const struct ittg_hitch *hitch = &g_array_index(hitches, struct ittg_hitch, i);
        struct ittg_explanation why = ittg_hitch_explain(explainer, series, hitch);
        uint32_t actor =
            why.cause.kind ? why.cause.step.actor : series->frames[hitch->index].thread;
        bool inferred = why.cause.step.inferred || why.meanwhile.step.inferred;
        ADD_ROW(
            table, hitch_columns, SUBJECT_IN(FRAME, series - timeline->series, hitch->index),
            SERIES_CELLS(timeline, series), NUMBER(hitch->index), NUMBER(hitch->duration_ns),
            NUMBER(hitch->around.first == hitch->around.last ? ITTG_NO_TIME : hitch->typical_ns),
            TEXT(why.cause.name), NUMBER(why.cause.kind ? why.cause.ns : ITTG_NO_TIME),
            TEXT(ittg_cause_kind_name(why.cause.kind)),
            TEXT(keep_path(table, timeline, &why.cause)),
            TEXT(ittg_wait_graph_of(timeline)->actors[actor].name), TEXT(why.meanwhile.name),
            TEXT(why.awaited ?: ittg_cause_object(timeline, &why.cause)),
            NUMBER(why.cause.kind ? inferred : ITTG_NO_NUMBER), NUMBER(hitch->while_loading),
            NUMBER(!hitch->unfinished), TEXT(why.first_uses.name));
    }
}

/* ---- verdicts ---- */

static const struct ittg_column verdict_columns[] = {
    SERIES_COLUMNS,
    {"frames", ITTG_COLUMN_COUNT},
    {"bound", ITTG_COLUMN_TEXT},
    {"bound_frames", ITTG_COLUMN_COUNT},
    {"software", ITTG_COLUMN_FLAG},
    {"hitches", ITTG_COLUMN_COUNT},
    {"fps", ITTG_COLUMN_DECIMAL},
    {"p50_ns", ITTG_COLUMN_DURATION},
    {"p90_ns", ITTG_COLUMN_DURATION},
    {"p99_ns", ITTG_COLUMN_DURATION},
    {"p999_ns", ITTG_COLUMN_DURATION},
    {"max_ns", ITTG_COLUMN_DURATION},
    {"low_1_percentile_fps", ITTG_COLUMN_DECIMAL},
    {"low_1_average_fps", ITTG_COLUMN_DECIMAL},
    {"low_01_percentile_fps", ITTG_COLUMN_DECIMAL},
    {"low_01_average_fps", ITTG_COLUMN_DECIMAL},
    {"bound_pct", ITTG_COLUMN_DECIMAL},
    {"critical_thread", ITTG_COLUMN_TEXT},
    {"top", ITTG_COLUMN_TEXT},
    {"inferred", ITTG_COLUMN_FLAG},
    {"paced_by", ITTG_COLUMN_TEXT},
    {"cpu_headroom_pct", ITTG_COLUMN_DECIMAL},
    {"gpu_headroom_pct", ITTG_COLUMN_DECIMAL},
    {"gpu_clock_pct", ITTG_COLUMN_DECIMAL},
    {"present_mode", ITTG_COLUMN_TEXT},
    {"swap_interval", ITTG_COLUMN_COUNT},
    {"refresh_ns", ITTG_COLUMN_DURATION},
    {"skewed_by_stamps", ITTG_COLUMN_FLAG},
};

static const char *const present_modes[] = {
    [ITTG_PRESENT_IMMEDIATE] = "immediate",
    [ITTG_PRESENT_MAILBOX] = "mailbox",
    [ITTG_PRESENT_FIFO] = "fifo",
    [ITTG_PRESENT_FIFO_RELAXED] = "fifo_relaxed",
};

static void add_verdict(struct ittg_table *table, const struct ittg_explainer *explainer,
                        const struct ittg_selection *selection)
{
    struct ittg_verdict verdict = ittg_verdict_of(explainer, selection);
    struct ittg_pacing pacing = verdict.pacing;
    const char *critical = actor_at(explainer->timeline, pacing.judgement.critical_thread).name;
    enum ittg_bound bound = pacing.typical.bound;
    bool software = ittg_process_software_device(explainer->timeline, selection->series->process);
    bool device_known = software || pacing.typical_gpu_sure_ns != ITTG_NO_TIME;
    enum ittg_pacer pacer = pacing.typical.paced_by;
    struct ittg_presentation_record shown = pacing.presentation;

    ADD_ROW(
        table, verdict_columns, SUBJECT(SERIES, selection->series - explainer->timeline->series),
        SERIES_CELLS(explainer->timeline, selection->series), NUMBER(pacing.frames),
        TEXT(ittg_bound_name(bound)), NUMBER(bound ? (int64_t)pacing.bound_frames : ITTG_NO_NUMBER),
        NUMBER(device_known ? software : ITTG_NO_NUMBER), NUMBER(pacing.hitches->len),
        ittg_cell_rounded(table, pacing.fps), NUMBER(pacing.p50_ns), NUMBER(pacing.p90_ns),
        NUMBER(pacing.p99_ns), NUMBER(pacing.p999_ns), NUMBER(pacing.max_ns),
        ittg_cell_rounded(table, pacing.low_1.percentile_fps),
        ittg_cell_rounded(table, pacing.low_1.average_fps),
        ittg_cell_rounded(table, pacing.low_01.percentile_fps),
        ittg_cell_rounded(table, pacing.low_01.average_fps),
        ittg_cell_rounded(table, bound ? 100 * pacing.judgement.shares[bound] : NAN),
        TEXT(critical), TEXT(ittg_verdict_top(&verdict)->name),
        NUMBER(critical ? verdict.costs.inferred : ITTG_NO_NUMBER), TEXT(ittg_pacer_name(pacer)),
        ittg_cell_rounded(table, pacer ? 100 * ittg_headroom_cpu_share(&verdict.headroom) : NAN),
        ittg_cell_rounded(table, pacer ? 100 * ittg_headroom_gpu_share(&verdict.headroom) : NAN),
        ittg_cell_rounded(table, pacer ? 100 * verdict.headroom.clock_share : NAN),
        TEXT(present_modes[shown.mode]), NUMBER(shown.mode ? shown.interval : ITTG_NO_NUMBER),
        NUMBER(shown.refresh_ns ? (int64_t)shown.refresh_ns : ITTG_NO_NUMBER),
        NUMBER(verdict.stamps.may_change_bound));
    ittg_pacing_clear(&pacing);
}

/* ---- phases ---- */

static const struct ittg_column phase_columns[] = {
    SERIES_COLUMNS,
    {"first_frame", ITTG_COLUMN_ID},
    {"last_frame", ITTG_COLUMN_ID},
    {"duration_ns", ITTG_COLUMN_DURATION},
    {"fps", ITTG_COLUMN_DECIMAL},
    {"bound", ITTG_COLUMN_TEXT},
    {"critical_thread", ITTG_COLUMN_TEXT},
    {"bound_pct", ITTG_COLUMN_DECIMAL},
    {"loading", ITTG_COLUMN_FLAG},
};

static void add_phases(struct ittg_table *table, const struct ittg_explainer *explainer,
                       const struct ittg_selection *selection)
{
    const struct ittg_timeline *timeline = explainer->timeline;
    struct ittg_pacing pacing = ittg_pacing_of(explainer->meter, selection);

    for (guint i = 0; i < pacing.phases->len; i++) {
        const struct ittg_judged_phase *each =
            &g_array_index(pacing.phases, struct ittg_judged_phase, i);
        const struct ittg_judgement *judgement = &each->judgement;
        struct ittg_frame_range frames = each->phase.frames;
        ADD_ROW(table, phase_columns,
                SUBJECT_IN(FRAME, selection->series - timeline->series, frames.first),
                SERIES_CELLS(timeline, selection->series), NUMBER(frames.first),
                NUMBER(frames.last), NUMBER(each->duration_ns), ittg_cell_rounded(table, each->fps),
                TEXT(ittg_bound_name(judgement->bound)),
                TEXT(actor_at(timeline, judgement->critical_thread).name),
                ittg_cell_rounded(
                    table, judgement->bound ? 100 * judgement->shares[judgement->bound] : NAN),
                NUMBER(each->phase.is_loading));
    }
    ittg_pacing_clear(&pacing);
}

/* ---- All four ---- */

enum {
    FRAMES,
    HITCHES,
    VERDICTS,
    PHASES,
};

/* Takes every series, unless one or some of its frames were asked for. */
static void fill_by_series(struct ittg_table *table, const struct ittg_report_input *input)
{
    typeof(add_frames) *const adders[] = {[FRAMES] = add_frames,
                                          [HITCHES] = add_hitches,
                                          [VERDICTS] = add_verdict,
                                          [PHASES] = add_phases};
    struct ittg_explainer explainer = ittg_explainer_new(input->timeline);
    struct ittg_selection part = *input->selection;

    if (part.narrowed && part.series && ittg_filter_keeps_process(part.only, part.series->process))
        adders[input->variant](table, &explainer, &part);
    for (uint32_t i = 0; !part.narrowed && i < input->timeline->series_count; i++) {
        part.series = &input->timeline->series[i];
        part.frames = (struct ittg_frame_range){0, part.series->frame_count - 1};
        if (ittg_filter_keeps_process(part.only, part.series->process))
            adders[input->variant](table, &explainer, &part);
    }
    ittg_explainer_clear(&explainer);
    table->holds_functions = true;
}

const struct ittg_report ittg_frames_report =
    VARIANT_REPORT("frames", frame_columns, fill_by_series, FRAMES, NO_FRAMES_ADVICE);
const struct ittg_report ittg_hitches_report =
    VARIANT_REPORT("hitches", hitch_columns, fill_by_series, HITCHES,
                   "A hitch is a frame of about twice the length of those around it, or more.");
const struct ittg_report ittg_verdicts_report =
    VARIANT_REPORT("verdicts", verdict_columns, fill_by_series, VERDICTS, NO_FRAMES_ADVICE);
const struct ittg_report ittg_phases_report =
    VARIANT_REPORT("phases", phase_columns, fill_by_series, PHASES, NO_FRAMES_ADVICE);

#include "analysis/tables/pipeline_reports.h"

#include "analysis/pipelines.h"
#include "analysis/query.h"
#include "analysis/tables/report_rows.h"

static struct ittg_reference subject_at(const struct ittg_timeline *timeline,
                                        struct ittg_place place)
{
    if (place.track == ITTG_NO_INDEX)
        return SUBJECT(CAPTURE, 0);
    return SUBJECT_IN(SPAN, place.track,
                      place.index * timeline->tracks[place.track].lane_count + place.lane);
}

/* The chosen series' frame at that time, if the track is of its process. */
static union ittg_cell frame_cell(const struct ittg_report_input *input, uint32_t track, int64_t ns)
{
    const struct ittg_series *series = input->selection->series;

    if (!series || ns == ITTG_NO_TIME || track == ITTG_NO_INDEX ||
        input->timeline->tracks[track].process != series->process)
        return NUMBER(ITTG_NO_NUMBER);
    /* A program may make its pipelines before its window, and that is start-up too. */
    size_t frame =
        ittg_series_frame_at(series, series->starts_up ? MAX(ns, series->frames->begin_ns) : ns);
    return NUMBER(frame < series->frame_count ? (int64_t)frame : ITTG_NO_NUMBER);
}

/* ---- pipelines ---- */

static const struct ittg_column pipeline_columns[] = {
    {"name", ITTG_COLUMN_TEXT},           {"shaders", ITTG_COLUMN_TEXT},
    {"compile_ns", ITTG_COLUMN_DURATION}, {"first_frame", ITTG_COLUMN_ID},
    {"draws", ITTG_COLUMN_COUNT},         {"gpu_ns", ITTG_COLUMN_DURATION},
    {"made", ITTG_COLUMN_COUNT},          {"first_draw_frame", ITTG_COLUMN_ID},
};

static bool has_counted_draws(const struct ittg_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (submit->draws != ITTG_NO_COUNT && submit->gpu_begin_ns != ITTG_NO_TIME)
            return true;
    }
    return false;
}

static void fill_pipelines(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;
    g_autoptr(GArray) rows = ittg_pipeline_totals_of(timeline, input->selection);
    bool counted = has_counted_draws(timeline);

    for (guint i = 0; i < rows->len; i++) {
        const struct ittg_pipeline_totals *row =
            &g_array_index(rows, struct ittg_pipeline_totals, i);
        const struct ittg_name *name = &timeline->names[row->name];
        ADD_ROW(table, pipeline_columns, subject_at(timeline, row->longest), TEXT(name->text),
                TEXT(*name->domain ? name->domain : NULL), NUMBER(row->compile_ns),
                frame_cell(input, row->longest.track, row->first_ns),
                NUMBER(counted ? (int64_t)row->draws : ITTG_NO_NUMBER), NUMBER(row->gpu_ns),
                NUMBER(row->creations), frame_cell(input, row->longest.track, row->first_use_ns));
    }
    sort_by(table, "compile_ns");
    sort_by(table, "gpu_ns");
}

const struct ittg_report ittg_pipelines_report = REPORT(
    "pipelines", pipeline_columns, fill_pipelines,
    "Pipelines and GL programs are recorded with --detail passes or above, as they are made.");

/* ---- draws ---- */

static const struct ittg_column draw_columns[] = {
    {"frame", ITTG_COLUMN_ID},         {"pass", ITTG_COLUMN_TEXT},
    {"pipeline", ITTG_COLUMN_TEXT},    {"command", ITTG_COLUMN_TEXT},
    {"gpu_ns", ITTG_COLUMN_DURATION},  {"vertices", ITTG_COLUMN_COUNT},
    {"indices", ITTG_COLUMN_COUNT},    {"instances", ITTG_COLUMN_COUNT},
    {"groups", ITTG_COLUMN_COUNT},     {"rays", ITTG_COLUMN_COUNT},
    {"start_ns", ITTG_COLUMN_INSTANT},
};

/* This bounds the cost where labels nest without end. */
#define SEARCHED_LANES 32

static const char *pass_around(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_span *draw = ittg_span_at(timeline, place);

    for (uint32_t above = 1; above <= MIN(place.lane, SEARCHED_LANES); above++) {
        const struct ittg_lane *lane = &timeline->tracks[place.track].lanes[place.lane - above];
        size_t index = ittg_lane_find_span(lane, 0, draw->end_ns);
        if (index == lane->span_count || lane->spans[index].begin_ns > draw->begin_ns)
            continue;
        const struct ittg_name *name = &timeline->names[lane->spans[index].name];
        if (name->category == ITTG_CATEGORY_GPU_PASS)
            return name->text;
    }
    return NULL;
}

struct draw_rows {
    struct ittg_table *table;
    const struct ittg_report_input *input;
};

static union ittg_cell count_in(const struct ittg_draw *draw, enum ittg_draw_unit unit)
{
    return NUMBER(draw->unit == unit ? (int64_t)draw->count : ITTG_NO_NUMBER);
}

static void add_draw(void *data, struct ittg_place place)
{
    const struct draw_rows *rows = data;
    const struct ittg_timeline *timeline = rows->input->timeline;
    const struct ittg_span *span = ittg_span_at(timeline, place);
    const struct ittg_draw *draw = ittg_draw_at(timeline, place);

    ADD_ROW(
        rows->table, draw_columns, subject_at(timeline, place),
        frame_cell(rows->input, place.track, ittg_span_issued_ns(timeline, span)),
        TEXT(pass_around(timeline, place)),
        TEXT(draw->pipeline == ITTG_NO_INDEX ? NULL : timeline->names[draw->pipeline].text),
        TEXT(timeline->names[draw->call].text),
        NUMBER(ittg_track_busy_ns(&timeline->tracks[place.track], span->begin_ns, span->end_ns)),
        count_in(draw, ITTG_DRAW_VERTICES), count_in(draw, ITTG_DRAW_INDICES),
        NUMBER(ittg_draw_has_instances(draw) ? (int64_t)draw->instances : ITTG_NO_NUMBER),
        count_in(draw, ITTG_DRAW_GROUPS), count_in(draw, ITTG_DRAW_RAYS), NUMBER(span->begin_ns));
}

static void fill_draws(struct ittg_table *table, const struct ittg_report_input *input)
{
    ittg_draws_visit(input->timeline, input->selection, add_draw,
                     &(struct draw_rows){table, input});
    sort_by(table, "gpu_ns");
}

const struct ittg_report ittg_draws_report = REPORT(
    "draws", draw_columns, fill_draws, "Each draw and dispatch is timed with --detail calls.");

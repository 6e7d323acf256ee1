#include "viewer/view.h"

#include "analysis/experiments.h"
#include "analysis/gaps.h"
#include "analysis/inspect/search.h"
#include "analysis/profile.h"
#include "viewer/budget.h"
#include "viewer/colour.h"
#include "viewer/inactive_rows.h"

#include <math.h>
#include <stdio.h>

#define MIN_WIDTH_NS 50.0
#define RANGE_MARGIN 0.02 /* Of a range that is shown, on each side. */
#define FAR_POINTS 100000.0
#define MAX_NOTICES 4
#define MIN_WAIT_WIDTH 4
#define MARKER_WIDTH 14
#define MIN_THUMB_HEIGHT 28.0

void ittg_view_init(struct ittg_view *view, const char *path, const struct ittg_timeline *timeline,
                    const struct ittg_series *series)
{
    *view = (struct ittg_view){
        .path = path,
        .timeline = timeline,
        .series = series,
        .graph = ittg_wait_graph_of(timeline),
        .wait_sites = g_new(struct ittg_wait_sites, 1),
        .digest = series ? ittg_digest_new(timeline, series) : NULL,
        .thinned_lanes = ittg_thinned_lanes_new(timeline),
        .colours = g_new(uint32_t, timeline->name_count),
        .labels = g_new(const char *, timeline->name_count),
        .label_texts = g_string_chunk_new(BUFSIZ),
        .layout.panel_share = ITTG_USUAL_PANEL_SHARE,
        .links = g_array_new(false, false, sizeof(struct ittg_directed_link)),
        .lit_frame = ITTG_NO_FRAME,
        .explained.frame = ITTG_NO_FRAME,
    };
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        view->colours[i] = ittg_colour_of_name(&timeline->names[i]);
        view->labels[i] = ittg_name_label(&timeline->names[i], view->label_texts);
    }
    *view->wait_sites = ittg_wait_sites_new(view->graph);
    ittg_rows_init(&view->rows, timeline, series);
    ittg_inactive_rows_init(&view->rows, timeline);
    ittg_view_set_budget(view, ITTG_USUAL_BUDGET_NS);
    ittg_view_show_all(view);
}

void ittg_view_finish(struct ittg_view *view)
{
    ittg_strip_finish(&view->strip);
    ittg_rows_finish(&view->rows);
    g_array_unref(view->links);
    g_free(view->explained.text);
    g_free(view->explained.lines);
    ittg_wait_sites_clear(view->wait_sites);
    g_free(view->wait_sites);
    g_free(view->colours);
    g_free(view->labels);
    g_string_chunk_free(view->label_texts);
    ittg_thinned_lanes_free(view->thinned_lanes);
    g_clear_pointer(&view->digest, ittg_digest_free);
}

size_t ittg_view_notice_count(const struct ittg_view *view)
{
    return MIN(g_strv_length(view->timeline->warnings), MAX_NOTICES);
}

bool ittg_view_has_only_experiments(const struct ittg_view *view)
{
    return view->timeline->events == 0 && ittg_experiment_delays(view->timeline);
}

void ittg_view_resize(struct ittg_view *view, int width_px, int height_px, double scale)
{
    view->scale = scale;
    view->layout.window = (struct ittg_box){0, 0, width_px / scale, height_px / scale};
    ittg_view_arrange(view);
}

/* The top row in sight stays where it is while others come and go above it. */
static void update_inactive_rows(struct ittg_view *view)
{
    int64_t left_ns = view->timeline->begin_ns + (int64_t)view->left_ns;
    struct ittg_interval visible = {left_ns, left_ns + (int64_t)view->width_ns};
    struct ittg_rows *rows = &view->rows;
    size_t top = ittg_rows_at(rows, view->scroll);
    double hidden = top < rows->count ? view->scroll - rows->items[top].top : 0;

    if (ittg_inactive_rows_update(rows, view->timeline, visible) && top < rows->count)
        view->scroll = rows->items[top].top + fmin(hidden, rows->items[top].height);
    ittg_view_scroll_to(view, view->scroll);
}

void ittg_view_arrange(struct ittg_view *view)
{
    ittg_layout_arrange(&view->layout, ittg_view_notice_count(view), view->series != NULL,
                        ittg_view_has_only_experiments(view));
    if (view->series)
        ittg_strip_fit(&view->strip, view->digest, view->budget_ns, view->layout.strip.width,
                       view->scale);
    update_inactive_rows(view);
}

void ittg_view_set_budget(struct ittg_view *view, int64_t budget_ns)
{
    view->budget_ns = budget_ns;
    view->share_over_budget = view->digest ? ittg_digest_share_over(view->digest, budget_ns) : 0;
}

static void rearrange_rows(struct ittg_view *view)
{
    ittg_rows_arrange(&view->rows, view->timeline);
    ittg_view_scroll_to(view, view->scroll);
}

void ittg_view_fold(struct ittg_view *view, size_t row, bool folded)
{
    view->rows.items[row].folded = folded;
    view->scroll = fmin(view->scroll, view->rows.items[row].top);
    rearrange_rows(view);
}

void ittg_view_fold_all(struct ittg_view *view)
{
    bool any_unfolded = false;
    for (size_t i = 0; i < view->rows.count; i++)
        any_unfolded |= ittg_rows_is_foldable_track(&view->rows, i) && !view->rows.items[i].folded;
    for (size_t i = 0; i < view->rows.count; i++) {
        if (ittg_rows_is_foldable_track(&view->rows, i))
            view->rows.items[i].folded = any_unfolded;
    }
    rearrange_rows(view);
}

static double capture_ns(const struct ittg_view *view)
{
    return (double)(view->timeline->end_ns - view->timeline->begin_ns);
}

static double allowed_width_ns(const struct ittg_view *view, double width_ns)
{
    return fmax(fmin(width_ns, capture_ns(view) * (1 + 2 * RANGE_MARGIN)), MIN_WIDTH_NS);
}

static void set_range(struct ittg_view *view, double left_ns, double width_ns)
{
    double margin_ns = capture_ns(view) * RANGE_MARGIN;
    double slack_ns = fmin(margin_ns, width_ns / 2);
    view->width_ns = width_ns;
    view->left_ns = fmax(fmin(left_ns, capture_ns(view) + slack_ns - width_ns), -slack_ns);
    update_inactive_rows(view);
}

void ittg_view_show(struct ittg_view *view, int64_t begin_ns, int64_t end_ns)
{
    double length_ns = (double)(end_ns - begin_ns);
    double width_ns = allowed_width_ns(view, length_ns * (1 + 2 * RANGE_MARGIN));
    set_range(view, (double)(begin_ns - view->timeline->begin_ns) - (width_ns - length_ns) / 2,
              width_ns);
}

void ittg_view_show_all(struct ittg_view *view)
{
    ittg_view_show(view, view->timeline->begin_ns, view->timeline->end_ns);
}

void ittg_view_show_frames(struct ittg_view *view, size_t first, size_t last)
{
    ittg_view_show(view, view->series->frames[first].begin_ns,
                   ittg_digest_peak(view->digest, first, last).end_ns);
}

void ittg_view_zoom(struct ittg_view *view, double factor, double fixed_x)
{
    struct ittg_box tracks = view->layout.tracks;
    double share = CLAMP((fixed_x - tracks.x) / tracks.width, 0, 1);
    double width_ns = allowed_width_ns(view, view->width_ns / factor);
    set_range(view, view->left_ns + share * (view->width_ns - width_ns), width_ns);
}

void ittg_view_pan(struct ittg_view *view, double points)
{
    set_range(view, view->left_ns + points / view->layout.tracks.width * view->width_ns,
              view->width_ns);
}

void ittg_view_scroll_to(struct ittg_view *view, double scroll)
{
    view->scroll = fmax(fmin(scroll, view->rows.height - view->layout.tracks.height), 0);
}

double ittg_view_x(const struct ittg_view *view, int64_t time_ns)
{
    double share = ((double)(time_ns - view->timeline->begin_ns) - view->left_ns) / view->width_ns;
    double x = view->layout.tracks.x + share * view->layout.tracks.width;
    return CLAMP(x, -FAR_POINTS, FAR_POINTS);
}

int64_t ittg_view_time(const struct ittg_view *view, double x)
{
    double share = (x - view->layout.tracks.x) / view->layout.tracks.width;
    return view->timeline->begin_ns + (int64_t)ceil(view->left_ns + share * view->width_ns);
}

struct ittg_interval ittg_view_visible(const struct ittg_view *view)
{
    return (struct ittg_interval){ittg_view_time(view, view->layout.tracks.x),
                                  ittg_view_time(view, ittg_box_right(view->layout.tracks))};
}

double ittg_view_row_y(const struct ittg_view *view, const struct ittg_row *row)
{
    return view->layout.tracks.y + row->top - round(view->scroll);
}

double ittg_view_lane_y(const struct ittg_view *view, const struct ittg_row *row, uint32_t lane)
{
    return ittg_view_row_y(view, row) + row->lanes_top +
           (lane < row->lanes ? (double)lane * ITTG_LANE_HEIGHT : 0);
}

struct ittg_box ittg_view_scroll_thumb(const struct ittg_view *view)
{
    struct ittg_box bar = view->layout.scrollbar;
    double hidden = view->rows.height - bar.height;
    if (hidden <= 0)
        return (struct ittg_box){bar.x, bar.y, bar.width, 0};

    double height =
        fmax(bar.height * bar.height / view->rows.height, fmin(MIN_THUMB_HEIGHT, bar.height / 2));
    return (struct ittg_box){bar.x, bar.y + view->scroll / hidden * (bar.height - height),
                             bar.width, height};
}

bool ittg_view_frame_at(const struct ittg_view *view, const struct ittg_track *track,
                        int64_t time_ns, size_t *frame)
{
    if (!view->series || view->series->process != track->process)
        return false;
    *frame = ittg_series_frame_at(view->series, time_ns);
    return *frame < view->series->frame_count;
}

const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_element element)
{
    return ittg_span_at(view->timeline, ittg_element_place(element));
}

const struct ittg_graph_wait *ittg_view_wait(const struct ittg_view *view,
                                             struct ittg_element element)
{
    return element.kind == ITTG_ELEMENT_WAIT
               ? &view->graph->actors[element.track].waits[element.index]
               : NULL;
}

bool ittg_view_shows_wait(const struct ittg_view *view, struct ittg_element wait)
{
    if (wait.index >= view->graph->actors[wait.track].wait_count)
        return false;

    const struct ittg_graph_wait *found = ittg_view_wait(view, wait);
    return found->source != ITTG_WAIT_FROM_SPAN &&
           ittg_view_x(view, found->end_ns) - ittg_view_x(view, found->begin_ns) >= MIN_WAIT_WIDTH;
}

#define INTERVAL(thing) ((struct ittg_interval){(thing).begin_ns, (thing).end_ns})
#define MOMENT(thing) ((struct ittg_interval){(thing).time_ns, (thing).time_ns})

struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_element element)
{
    const struct ittg_timeline *timeline = view->timeline;
    const struct ittg_sampled_thread *threads = timeline->profile->threads;
    size_t i = element.index;

    switch (element.kind) {
    case ITTG_ELEMENT_SPAN:
        return INTERVAL(timeline->tracks[element.track].lanes[element.lane].spans[i]);
    case ITTG_ELEMENT_MARKER:
        return MOMENT(timeline->tracks[element.track].instants[i]);
    case ITTG_ELEMENT_FRAME:
        return INTERVAL(view->series->frames[i]);
    case ITTG_ELEMENT_OTHER_FRAME:
        return INTERVAL(timeline->series[element.track].frames[i]);
    case ITTG_ELEMENT_SAMPLE:
        return MOMENT(ittg_packed_sample_at(&timeline->tracks[element.track].counter->samples, i));
    case ITTG_ELEMENT_STACK:
        return (struct ittg_interval){ittg_profile_sample_begin_ns(&threads[element.track], i),
                                      threads[element.track].samples[i].time_ns};
    case ITTG_ELEMENT_STATE:
        return INTERVAL(threads[element.track].states[i]);
    case ITTG_ELEMENT_WAIT:
        return INTERVAL(*ittg_view_wait(view, element));
    case ITTG_ELEMENT_GAP:
        return INTERVAL(timeline->gaps[i]);
    default:
        return (struct ittg_interval){timeline->begin_ns, timeline->begin_ns};
    }
}

struct ittg_row *ittg_view_row_at(const struct ittg_view *view, struct ittg_place place)
{
    const struct ittg_sampled_thread *sampled = view->graph->actors[place.track].sampled;

    return &view->rows.items[sampled && place.lane == ITTG_WAITS_LANE
                                 ? view->rows.of_sampled_thread[sampled -
                                                                view->timeline->profile->threads]
                                 : ittg_rows_of_actor(&view->rows, view->graph, place.track)];
}

struct ittg_row *ittg_view_row_of(const struct ittg_view *view, struct ittg_element element)
{
    switch (element.kind) {
    case ITTG_ELEMENT_SPAN:
    case ITTG_ELEMENT_MARKER:
    case ITTG_ELEMENT_SAMPLE:
        return &view->rows.items[view->rows.of_track[element.track]];
    case ITTG_ELEMENT_STACK:
    case ITTG_ELEMENT_STATE:
        return &view->rows.items[view->rows.of_sampled_thread[element.track]];
    case ITTG_ELEMENT_WAIT:
        return ittg_view_row_at(view, ittg_element_place(element));
    default:
        return NULL;
    }
}

struct ittg_box ittg_view_box_between(const struct ittg_view *view, int64_t begin_ns,
                                      int64_t end_ns, double y, double height)
{
    struct ittg_box tracks = view->layout.tracks;
    double left = fmax(ittg_view_x(view, begin_ns), tracks.x - ITTG_OVERHANG);
    double right = fmin(ittg_view_x(view, end_ns), ittg_box_right(tracks) + ITTG_OVERHANG);
    return (struct ittg_box){left, y, right - left, height};
}

struct ittg_box ittg_view_box_of(const struct ittg_view *view, struct ittg_element element)
{
    const struct ittg_row *row = ittg_view_row_of(view, element);
    if (!row || row->height == 0 ||
        (element.kind == ITTG_ELEMENT_SPAN && element.lane >= row->lanes) ||
        (element.kind == ITTG_ELEMENT_MARKER && !row->shows_markers))
        return (struct ittg_box){0};

    struct ittg_interval time = ittg_view_time_of(view, element);
    struct ittg_box box =
        ittg_view_box_between(view, time.begin_ns, time.end_ns,
                              ittg_view_lane_y(view, row, element.lane), ITTG_LANE_HEIGHT - 1);
    if (box.width < 0)
        return (struct ittg_box){0};
    if (element.kind == ITTG_ELEMENT_MARKER)
        return (struct ittg_box){box.x - MARKER_WIDTH / 2.0, box.y - ITTG_LANE_HEIGHT + 4,
                                 MARKER_WIDTH, MARKER_WIDTH};
    if (element.kind == ITTG_ELEMENT_STATE)
        return (struct ittg_box){box.x, box.y - ITTG_STATES_HEIGHT, box.width,
                                 ITTG_STATES_HEIGHT - 2};
    return box;
}

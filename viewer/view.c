#include "viewer/view.h"

#include "analysis/experiments.h"
#include "analysis/inspect/search.h"
#include "viewer/dormancy.h"
#include "viewer/theme.h"

#include <math.h>
#include <stdio.h>

#define MIN_WIDTH_NS 50.0
#define RANGE_MARGIN 0.02 /* Of a range that is shown, on each side. */
#define FAR_POINTS 100000.0
#define MAX_NOTICES 4
#define MIN_THUMB_HEIGHT 28.0

void ittg_view_init(struct ittg_view *view, const char *path, const struct ittg_timeline *timeline,
                    const struct ittg_series *series)
{
    *view = (struct ittg_view){
        .path = path,
        .timeline = timeline,
        .series = series,
        .digest = series ? ittg_digest_new(timeline, series) : NULL,
        .outlines = ittg_outlines_new(timeline),
        .colours = g_new(uint32_t, timeline->name_count),
        .labels = g_new(const char *, timeline->name_count),
        .label_texts = g_string_chunk_new(BUFSIZ),
        .layout.panel_share = ITTG_USUAL_PANEL_SHARE,
        .links = g_array_new(false, false, sizeof(struct ittg_linked)),
        .lit_frame = ITTG_NO_FRAME,
        .finding.frame = ITTG_NO_FRAME,
    };
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        view->colours[i] = ittg_name_colour(&timeline->names[i]);
        view->labels[i] = ittg_label_of(&timeline->names[i], view->label_texts);
    }
    ittg_rows_init(&view->rows, timeline, series);
    ittg_rows_find_transients(&view->rows, timeline);
    ittg_view_set_budget(view, ITTG_USUAL_BUDGET_NS);
    ittg_view_show_all(view);
}

void ittg_view_finish(struct ittg_view *view)
{
    ittg_strip_finish(&view->strip);
    ittg_rows_finish(&view->rows);
    g_array_unref(view->links);
    g_free(view->finding.text);
    g_free(view->colours);
    g_free(view->labels);
    g_string_chunk_free(view->label_texts);
    ittg_outlines_free(view->outlines);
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
static void focus_rows(struct ittg_view *view)
{
    int64_t left_ns = view->timeline->begin_ns + (int64_t)view->left_ns;
    struct ittg_interval visible = {left_ns, left_ns + (int64_t)view->width_ns};
    struct ittg_rows *rows = &view->rows;
    size_t top = ittg_rows_at(rows, view->scroll);
    double hidden = top < rows->count ? view->scroll - rows->items[top].top : 0;

    if (ittg_rows_focus(rows, view->timeline, visible) && top < rows->count)
        view->scroll = rows->items[top].top + fmin(hidden, rows->items[top].height);
    ittg_view_scroll_to(view, view->scroll);
}

void ittg_view_arrange(struct ittg_view *view)
{
    ittg_layout_arrange(&view->layout,
                        (struct ittg_contents){ittg_view_notice_count(view), view->series != NULL,
                                               ittg_view_has_only_experiments(view)});
    if (view->series)
        ittg_strip_fit(&view->strip, view->digest, view->budget_ns, view->layout.strip.width,
                       view->scale);
    focus_rows(view);
}

void ittg_view_open_panel(struct ittg_view *view, bool open)
{
    struct ittg_box selected = ittg_view_box_of(view, view->selected);
    bool was_in_sight = selected.height > 0 && selected.y < ittg_bottom(view->layout.tracks);

    view->layout.panel_state = open ? ITTG_PANEL_OPEN : ITTG_PANEL_CLOSED;
    ittg_view_arrange(view);
    double covered = ittg_bottom(selected) + ITTG_LANE_HEIGHT - ittg_bottom(view->layout.tracks);
    if (open && was_in_sight && covered > 0)
        ittg_view_scroll_to(view, view->scroll + covered);
}

void ittg_view_set_budget(struct ittg_view *view, int64_t budget_ns)
{
    view->budget_ns = budget_ns;
    view->share_over_budget = view->digest ? ittg_digest_share_over(view->digest, budget_ns) : 0;
}

static void restack(struct ittg_view *view)
{
    ittg_rows_stack(&view->rows, view->timeline);
    ittg_view_scroll_to(view, view->scroll);
}

void ittg_view_fold(struct ittg_view *view, size_t row, bool folded)
{
    view->rows.items[row].folded = folded;
    view->scroll = fmin(view->scroll, view->rows.items[row].top);
    restack(view);
}

static bool folds_with_all(const struct ittg_view *view, size_t index)
{
    const struct ittg_row *row = &view->rows.items[index];
    return row->foldable && row->kind == ITTG_ROW_TRACK && row->leader == index;
}

void ittg_view_fold_all(struct ittg_view *view)
{
    bool any_unfolded = false;
    for (size_t i = 0; i < view->rows.count; i++)
        any_unfolded |= folds_with_all(view, i) && !view->rows.items[i].folded;
    for (size_t i = 0; i < view->rows.count; i++) {
        if (folds_with_all(view, i))
            view->rows.items[i].folded = any_unfolded;
    }
    restack(view);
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
    focus_rows(view);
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

double ittg_view_row_y(const struct ittg_view *view, const struct ittg_row *row)
{
    return view->layout.tracks.y + row->top - round(view->scroll);
}

double ittg_view_lane_y(const struct ittg_view *view, const struct ittg_row *row, uint32_t lane)
{
    return ittg_view_row_y(view, row) + row->lanes_top +
           (lane < row->lanes ? (double)lane * ITTG_LANE_HEIGHT : 0);
}

struct ittg_box ittg_view_thumb(const struct ittg_view *view)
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
    *frame = ittg_find_frame_at(view->series, time_ns);
    return *frame < view->series->frame_count;
}

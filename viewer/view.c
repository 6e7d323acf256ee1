#include "viewer/view.h"

#include "viewer/theme.h"

#include <math.h>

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
        .colours = g_new(uint32_t, timeline->name_count),
    };
    for (uint32_t i = 0; i < timeline->name_count; i++)
        view->colours[i] = ittg_name_colour(&timeline->names[i]);
    ittg_layout_init(&view->layout, timeline);
    ittg_view_show_all(view);
}

void ittg_view_finish(struct ittg_view *view)
{
    ittg_strip_finish(&view->strip);
    ittg_layout_finish(&view->layout);
    g_free(view->colours);
    g_clear_pointer(&view->digest, ittg_digest_free);
}

size_t ittg_view_notice_count(const struct ittg_view *view)
{
    return MIN(g_strv_length(view->timeline->warnings), MAX_NOTICES);
}

void ittg_view_resize(struct ittg_view *view, int width_px, int height_px, double scale)
{
    view->scale = scale;
    view->layout.window = (struct ittg_box){0, 0, width_px / scale, height_px / scale};
    ittg_view_arrange(view);
}

void ittg_view_arrange(struct ittg_view *view)
{
    ittg_layout_resize(&view->layout, view->layout.window.width, view->layout.window.height,
                       ittg_view_notice_count(view), view->series != NULL);
    if (view->series)
        ittg_strip_fit(&view->strip, view->series, view->layout.strip.width, view->scale);
    ittg_view_scroll_to(view, view->scroll);
}

void ittg_view_open_panel(struct ittg_view *view, bool open)
{
    view->layout.panel_state = open ? ITTG_PANEL_OPEN : ITTG_PANEL_CLOSED;
    ittg_view_arrange(view);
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
                   ittg_frames_peak(view->series, first, last).end_ns);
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
    view->scroll = fmax(fmin(scroll, view->layout.rows_height - view->layout.tracks.height), 0);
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

double ittg_view_row_y(const struct ittg_view *view, size_t row)
{
    return view->layout.tracks.y + view->layout.rows[row].top - round(view->scroll);
}

double ittg_view_lane_y(const struct ittg_view *view, uint32_t track, uint32_t lane)
{
    return ittg_view_row_y(view, view->layout.row_of_track[track]) +
           ittg_lane_offset(&view->timeline->tracks[track], lane);
}

struct ittg_box ittg_view_thumb(const struct ittg_view *view)
{
    struct ittg_box bar = view->layout.scrollbar;
    double hidden = view->layout.rows_height - bar.height;
    if (hidden <= 0)
        return (struct ittg_box){bar.x, bar.y, bar.width, 0};

    double height = fmax(bar.height * bar.height / view->layout.rows_height,
                         fmin(MIN_THUMB_HEIGHT, bar.height / 2));
    return (struct ittg_box){bar.x, bar.y + view->scroll / hidden * (bar.height - height),
                             bar.width, height};
}

const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_target target)
{
    if (target.kind != ITTG_TARGET_SPAN)
        return NULL;
    return &view->timeline->tracks[target.track].lanes[target.lane].spans[target.index];
}

struct ittg_place ittg_target_place(struct ittg_target target)
{
    if (target.kind == ITTG_TARGET_SPAN)
        return (struct ittg_place){target.track, target.lane, target.index};
    if (target.kind == ITTG_TARGET_MARKER)
        return (struct ittg_place){target.track, ITTG_INSTANTS_LANE, target.index};
    return ITTG_NOWHERE;
}

struct ittg_target ittg_target_at(struct ittg_place place)
{
    if (place.track == ITTG_NO_INDEX || place.lane == ITTG_NO_INDEX)
        return (struct ittg_target){.kind = ITTG_TARGET_NONE};
    if (place.lane == ITTG_INSTANTS_LANE)
        return (struct ittg_target){ITTG_TARGET_MARKER, place.track, 0, place.index};
    return (struct ittg_target){ITTG_TARGET_SPAN, place.track, place.lane, place.index};
}

struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_target target)
{
    if (target.kind == ITTG_TARGET_FRAME) {
        const struct ittg_frame *frame = &view->series->frames[target.index];
        return (struct ittg_interval){frame->begin_ns, frame->end_ns};
    }
    const struct ittg_span *span = ittg_view_span(view, target);
    if (span)
        return (struct ittg_interval){span->begin_ns, span->end_ns};

    const struct ittg_track *track = &view->timeline->tracks[target.track];
    int64_t time_ns = target.kind == ITTG_TARGET_MARKER
                          ? track->instants[target.index].time_ns
                          : track->counter->samples[target.index].time_ns;
    return (struct ittg_interval){time_ns, time_ns};
}

bool ittg_view_frame_at(const struct ittg_view *view, const struct ittg_track *track,
                        int64_t time_ns, size_t *frame)
{
    if (!view->series || view->series->process != track->process)
        return false;
    *frame = ittg_find_frame_at(view->series, time_ns);
    return *frame < view->series->frame_count;
}

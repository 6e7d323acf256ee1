/*
 * From a point of the picture to the thing that is drawn there.
 */
#include "viewer/view.h"

#include <math.h>

/* How far the pointer may miss, so that things thinner than a pixel can be pointed at. */
#define SPAN_REACH 3.0
#define MARKER_REACH 7.0

static const struct ittg_target nothing = {.kind = ITTG_TARGET_NONE};

static struct ittg_target pick_span(const struct ittg_view *view, uint32_t track, uint32_t depth,
                                    double x)
{
    const struct ittg_lane *lane = &view->timeline->tracks[track].lanes[depth];
    size_t next = ittg_find_span(lane, 0, ittg_view_time(view, x));
    double ahead =
        next < lane->span_count ? ittg_view_x(view, lane->spans[next].begin_ns) - x : INFINITY;
    double behind = next > 0 ? x - ittg_view_x(view, lane->spans[next - 1].end_ns) : INFINITY;

    if (fmin(ahead, behind) > SPAN_REACH)
        return nothing;
    return (struct ittg_target){ITTG_TARGET_SPAN, track, depth, ahead <= behind ? next : next - 1};
}

static struct ittg_target pick_marker(const struct ittg_view *view, uint32_t index, double x)
{
    const struct ittg_track *track = &view->timeline->tracks[index];
    size_t next = ittg_find_instant(track, 0, ittg_view_time(view, x));
    double ahead = next < track->instant_count
                       ? ittg_view_x(view, track->instants[next].time_ns) - x
                       : INFINITY;
    double behind = next > 0 ? x - ittg_view_x(view, track->instants[next - 1].time_ns) : INFINITY;

    if (fmin(ahead, behind) > MARKER_REACH)
        return nothing;
    return (struct ittg_target){ITTG_TARGET_MARKER, index, 0, ahead <= behind ? next : next - 1};
}

/* Of the samples that hold within the pointer's pixel, the highest: it is what the eye sees. */
static struct ittg_target pick_sample(const struct ittg_view *view, uint32_t track, double x)
{
    const struct ittg_counter_track *counter = view->timeline->tracks[track].counter;
    int64_t left_ns = ittg_view_time(view, floor(x));
    size_t first = ittg_find_sample(counter, 0, left_ns);
    size_t end = ittg_find_sample(counter, first, ittg_view_time(view, floor(x) + 1));

    first -= first > 0;
    double highest = ittg_counter_extremes(counter, first, end).max;
    if (highest == -INFINITY || left_ns > counter->end_ns)
        return nothing;
    while (end - first > 1) {
        size_t middle = first + (end - first) / 2;
        *(ittg_counter_extremes(counter, middle, end).max == highest ? &first : &end) = middle;
    }
    return (struct ittg_target){ITTG_TARGET_SAMPLE, track, 0, first};
}

static struct ittg_target pick_in_tracks(const struct ittg_view *view, double x, double y)
{
    const struct ittg_layout *layout = &view->layout;
    size_t row = ittg_layout_row_at(layout, y - layout->tracks.y + round(view->scroll));
    if (row == layout->row_count || layout->rows[row].track == ITTG_NO_INDEX)
        return nothing;

    uint32_t track = layout->rows[row].track;
    if (view->timeline->tracks[track].counter)
        return pick_sample(view, track, x);
    double lane = floor((y - ittg_view_lane_y(view, track, 0)) / ITTG_LANE_HEIGHT);
    if (lane == -1)
        return pick_marker(view, track, x);
    if (lane >= 0 && lane < view->timeline->tracks[track].lane_count)
        return pick_span(view, track, (uint32_t)lane, x);
    return nothing;
}

struct ittg_target ittg_view_pick(const struct ittg_view *view, double x, double y)
{
    const struct ittg_layout *layout = &view->layout;
    if (ittg_box_holds(layout->tracks, x, y))
        return pick_in_tracks(view, x, y);
    if (!view->series)
        return nothing;

    struct ittg_box columns = layout->strip;
    columns.width = view->strip.column_count * view->strip.column_width;
    size_t frame = view->series->frame_count;
    if (ittg_box_holds(columns, x, y))
        frame = ittg_strip_frame_at(&view->strip, x - columns.x);
    else if (ittg_box_holds(layout->frames, x, y))
        frame = ittg_find_frame_at(view->series, ittg_view_time(view, x));

    if (frame == view->series->frame_count)
        return nothing;
    return (struct ittg_target){.kind = ITTG_TARGET_FRAME, .index = frame};
}

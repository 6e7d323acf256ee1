#include "viewer/pick.h"

#include "analysis/gaps.h"
#include "analysis/profile.h"
#include "viewer/arrows.h"

#include <math.h>

/* How far the pointer may miss, so that things thinner than a pixel can be pointed at. */
#define SPAN_REACH 3.0
#define MARKER_REACH 7.0
#define ARROW_REACH 3.0

/* `next` is the first of `count` elements to end at or after x. Picks it or the one before it. */
static struct ittg_element nearest(const struct ittg_view *view, struct ittg_element next,
                                   size_t count, double x)
{
    struct ittg_element previous = next;
    previous.index--;
    double ahead = next.index < count
                       ? ittg_view_x(view, ittg_view_time_of(view, next).begin_ns) - x
                       : INFINITY;
    double behind =
        next.index > 0 ? x - ittg_view_x(view, ittg_view_time_of(view, previous).end_ns) : INFINITY;

    if (fmin(ahead, behind) > (next.kind == ITTG_ELEMENT_MARKER ? MARKER_REACH : SPAN_REACH))
        return ITTG_NO_ELEMENT;
    return ahead <= behind ? next : previous;
}

/* Picks the highest sample within the pointer's pixel, because that is what the eye sees. */
static struct ittg_element pick_sample(const struct ittg_view *view, uint32_t track, double x)
{
    const struct ittg_counter_track *counter = view->timeline->tracks[track].counter;
    int64_t left_ns = ittg_view_time(view, floor(x));
    size_t first = ittg_counter_find_sample(counter, 0, left_ns);
    size_t end = ittg_counter_find_sample(counter, first, ittg_view_time(view, floor(x) + 1));

    first -= first > 0;
    double highest = ittg_counter_extremes(counter, first, end).max;
    if (highest == -INFINITY || left_ns > counter->end_ns)
        return ITTG_NO_ELEMENT;
    while (end - first > 1) {
        size_t middle = first + (end - first) / 2;
        *(ittg_counter_extremes(counter, middle, end).max == highest ? &first : &end) = middle;
    }
    return (struct ittg_element){ITTG_ELEMENT_SAMPLE, track, 0, first};
}

/* Lane -1 is that of the markers. */
static struct ittg_element pick_in_track(const struct ittg_view *view, const struct ittg_row *row,
                                         double lane, double x)
{
    const struct ittg_track *track = &view->timeline->tracks[row->item];
    int64_t time_ns = ittg_view_time(view, x);

    if (track->counter)
        return pick_sample(view, row->item, x);
    if (lane == -1 && row->shows_markers) {
        struct ittg_element marker = {ITTG_ELEMENT_MARKER, row->item, 0,
                                      ittg_track_find_instant(track, 0, time_ns)};
        return nearest(view, marker, track->instant_count, x);
    }
    if (lane < 0 || lane >= row->lanes)
        return ITTG_NO_ELEMENT;
    struct ittg_element span = {ITTG_ELEMENT_SPAN, row->item, (uint32_t)lane, 0};
    span.index = ittg_lane_find_span(&track->lanes[span.lane], 0, time_ns);
    return nearest(view, span, track->lanes[span.lane].span_count, x);
}

static struct ittg_element pick_in_samples(const struct ittg_view *view, const struct ittg_row *row,
                                           double lane, double x)
{
    const struct ittg_profile *profile = view->timeline->profile;
    const struct ittg_sampled_thread *thread = &profile->threads[row->item];
    int64_t time_ns = ittg_view_time(view, x);

    if (lane < 0) {
        struct ittg_element state = {ITTG_ELEMENT_STATE, row->item, 0,
                                     ittg_profile_find_state(thread, time_ns)};
        return nearest(view, state, thread->state_count, x);
    }
    uint32_t actor = view->graph->actor_of_sampled[row->item];
    struct ittg_element wait = {ITTG_ELEMENT_WAIT, actor, 0,
                                ittg_actor_find_wait(&view->graph->actors[actor], time_ns)};
    if (lane == 0 && ittg_view_shows_wait(view, wait) &&
        ittg_view_wait(view, wait)->begin_ns <= time_ns)
        return wait;

    struct ittg_element stack = {ITTG_ELEMENT_STACK, row->item, (uint32_t)lane,
                                 ittg_profile_find_sample(thread, time_ns)};
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH];
    stack = nearest(view, stack, thread->sample_count, x);
    if (!stack.kind || lane >= row->lanes ||
        lane >= ittg_profile_stack(profile, thread->samples[stack.index].frame, frames))
        return ITTG_NO_ELEMENT;
    return stack;
}

static struct ittg_element pick_frame(const struct ittg_view *view,
                                      const struct ittg_series *series, double x)
{
    size_t frame = ittg_series_frame_at(series, ittg_view_time(view, x));
    if (frame == series->frame_count)
        return ITTG_NO_ELEMENT;
    if (series == view->series)
        return ittg_element_of_frame(frame);
    return (struct ittg_element){ITTG_ELEMENT_OTHER_FRAME,
                                 (uint32_t)(series - view->timeline->series), 0, frame};
}

static struct ittg_element pick_gap(const struct ittg_view *view, uint32_t track, double x)
{
    struct ittg_gaps gaps = ittg_gaps_in(view->timeline, track);
    size_t next = ittg_gaps_find(gaps, ittg_view_time(view, x - SPAN_REACH));
    if (next == gaps.count || gaps.items[next].begin_ns > ittg_view_time(view, x + SPAN_REACH))
        return ITTG_NO_ELEMENT;
    return (struct ittg_element){.kind = ITTG_ELEMENT_GAP,
                                 .index = (size_t)(&gaps.items[next] - view->timeline->gaps)};
}

static struct ittg_element pick_in_row(const struct ittg_view *view, const struct ittg_row *row,
                                       double x, double y)
{
    double lane = floor((y - ittg_view_lane_y(view, row, 0)) / ITTG_LANE_HEIGHT);
    if (row->kind == ITTG_ROW_SERIES)
        return pick_frame(view, &view->timeline->series[row->item], x);
    if (row->kind == ITTG_ROW_SAMPLES)
        return pick_in_samples(view, row, lane, x);

    struct ittg_element element = pick_in_track(view, row, lane, x);
    if (!element.kind && row->source != ITTG_NO_INDEX)
        return pick_gap(view, row->source, x);
    return element;
}

static struct ittg_element pick_link(const struct ittg_view *view, double x, double y)
{
    for (guint i = 0; i < view->links->len; i++) {
        const struct ittg_directed_link *linked =
            &g_array_index(view->links, struct ittg_directed_link, i);
        struct ittg_arrow arrow;
        if (linked->kind != ITTG_LINK_CALL && ittg_arrow_of(view, &linked->link, &arrow) &&
            ittg_arrow_distance(&arrow, (struct ittg_arrow_point){x, y}) <= ARROW_REACH)
            return (struct ittg_element){.kind = ITTG_ELEMENT_LINK, .index = i};
    }
    return ITTG_NO_ELEMENT;
}

static struct ittg_element pick_in_tracks(const struct ittg_view *view, double x, double y)
{
    struct ittg_box tracks = view->layout.tracks;
    size_t row = ittg_rows_at(&view->rows, y - tracks.y + round(view->scroll));
    bool in_row = row < view->rows.count;
    if (in_row && (x < tracks.x || view->rows.items[row].kind == ITTG_ROW_PROCESS))
        return (struct ittg_element){.kind = ITTG_ELEMENT_ROW, .index = row};
    if (!ittg_box_holds(tracks, x, y))
        return ITTG_NO_ELEMENT;

    struct ittg_element element = pick_link(view, x, y);
    if (!element.kind && in_row)
        element = pick_in_row(view, &view->rows.items[row], x, y);
    return element.kind ? element : pick_gap(view, ITTG_NO_INDEX, x);
}

static struct ittg_element pick_in_strip(const struct ittg_view *view, double x, double y)
{
    const struct ittg_hitch *hitch = ittg_strip_hitch_near(&view->strip, x);
    if (x >= view->strip.column_count * view->strip.column_width)
        return ITTG_NO_ELEMENT;
    return ittg_element_of_frame(
        hitch && y < ITTG_STRIP_HEADROOM ? hitch->index : ittg_strip_frame_at(&view->strip, x));
}

struct ittg_element ittg_pick(const struct ittg_view *view, double x, double y)
{
    const struct ittg_layout *layout = &view->layout;
    if (ittg_box_holds(ittg_layout_band(layout, layout->tracks), x, y))
        return pick_in_tracks(view, x, y);
    if (ittg_box_holds(layout->strip, x, y))
        return pick_in_strip(view, x - layout->strip.x, y - layout->strip.y);
    if (ittg_box_holds(layout->frames, x, y))
        return pick_frame(view, view->series, x);

    for (size_t i = 0; i < ITTG_BUTTON_COUNT; i++) {
        if (ittg_box_holds(layout->buttons[i], x, y))
            return (struct ittg_element){.kind = ITTG_ELEMENT_BUTTON, .index = i};
    }
    if (ittg_box_holds(layout->answer, x, y) && x < layout->buttons->x)
        return (struct ittg_element){.kind = ITTG_ELEMENT_HEADER};
    return ITTG_NO_ELEMENT;
}

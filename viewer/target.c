/*
 * What a target is, when it is, and where it is drawn.
 */
#include "viewer/view.h"

#include "analysis/gaps.h"
#include "analysis/profile.h"

#include <math.h>

#define MARKER_WIDTH 14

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
        return ITTG_NOTHING;
    if (place.lane == ITTG_INSTANTS_LANE)
        return (struct ittg_target){ITTG_TARGET_MARKER, place.track, 0, place.index};
    return (struct ittg_target){ITTG_TARGET_SPAN, place.track, place.lane, place.index};
}

const struct ittg_span *ittg_view_span(const struct ittg_view *view, struct ittg_target target)
{
    return ittg_span_at(view->timeline, ittg_target_place(target));
}

#define INTERVAL(thing) ((struct ittg_interval){(thing).begin_ns, (thing).end_ns})
#define MOMENT(thing) ((struct ittg_interval){(thing).time_ns, (thing).time_ns})

struct ittg_interval ittg_view_time_of(const struct ittg_view *view, struct ittg_target target)
{
    const struct ittg_timeline *timeline = view->timeline;
    const struct ittg_sampled_thread *threads = timeline->profile->threads;
    size_t i = target.index;

    switch (target.kind) {
    case ITTG_TARGET_SPAN:
        return INTERVAL(timeline->tracks[target.track].lanes[target.lane].spans[i]);
    case ITTG_TARGET_MARKER:
        return MOMENT(timeline->tracks[target.track].instants[i]);
    case ITTG_TARGET_FRAME:
        return INTERVAL(view->series->frames[i]);
    case ITTG_TARGET_OTHER_FRAME:
        return INTERVAL(timeline->series[target.track].frames[i]);
    case ITTG_TARGET_SAMPLE:
        return MOMENT(ittg_sample_at(&timeline->tracks[target.track].counter->samples, i));
    case ITTG_TARGET_STACK:
        return (struct ittg_interval){ittg_stack_sample_begin_ns(&threads[target.track], i),
                                      threads[target.track].samples[i].time_ns};
    case ITTG_TARGET_STATE:
        return INTERVAL(threads[target.track].states[i]);
    case ITTG_TARGET_GAP:
        return INTERVAL(timeline->gaps[i]);
    default:
        return (struct ittg_interval){timeline->begin_ns, timeline->begin_ns};
    }
}

struct ittg_row *ittg_view_row_of(const struct ittg_view *view, struct ittg_target target)
{
    switch (target.kind) {
    case ITTG_TARGET_SPAN:
    case ITTG_TARGET_MARKER:
    case ITTG_TARGET_SAMPLE:
        return &view->rows.items[view->rows.of_track[target.track]];
    case ITTG_TARGET_STACK:
    case ITTG_TARGET_STATE:
        return &view->rows.items[view->rows.of_sampled_thread[target.track]];
    default:
        return NULL;
    }
}

struct ittg_box ittg_view_box_between(const struct ittg_view *view, int64_t begin_ns,
                                      int64_t end_ns, double y, double height)
{
    struct ittg_box tracks = view->layout.tracks;
    double left = fmax(ittg_view_x(view, begin_ns), tracks.x - ITTG_OVERHANG);
    double right = fmin(ittg_view_x(view, end_ns), ittg_right(tracks) + ITTG_OVERHANG);
    return (struct ittg_box){left, y, right - left, height};
}

struct ittg_box ittg_view_box_of(const struct ittg_view *view, struct ittg_target target)
{
    const struct ittg_row *row = ittg_view_row_of(view, target);
    if (!row || row->height == 0 ||
        (target.kind == ITTG_TARGET_SPAN && target.lane >= row->lanes) ||
        (target.kind == ITTG_TARGET_MARKER && !row->shows_markers))
        return (struct ittg_box){0};

    struct ittg_interval time = ittg_view_time_of(view, target);
    struct ittg_box box =
        ittg_view_box_between(view, time.begin_ns, time.end_ns,
                              ittg_view_lane_y(view, row, target.lane), ITTG_LANE_HEIGHT - 1);
    if (box.width < 0)
        return (struct ittg_box){0};
    if (target.kind == ITTG_TARGET_MARKER)
        return (struct ittg_box){box.x - MARKER_WIDTH / 2.0, box.y - ITTG_LANE_HEIGHT + 4,
                                 MARKER_WIDTH, MARKER_WIDTH};
    if (target.kind == ITTG_TARGET_STATE)
        return (struct ittg_box){box.x, box.y - ITTG_STATES_HEIGHT, box.width,
                                 ITTG_STATES_HEIGHT - 2};
    return box;
}

/*
 * Selecting things, and bringing them into sight.
 */
#include "viewer/view.h"

#include <math.h>

#define MIN_SEEN_WIDTH 24 /* Anything narrower is zoomed to. */
#define ZOOMED_SHARE 0.3  /* Of the visible range, what it then takes. */

void ittg_view_select(struct ittg_view *view, struct ittg_target target)
{
    view->selected = target;
}

/* Moves no more than it must: a jump costs the user their bearings. */
static void reveal_time(struct ittg_view *view, struct ittg_interval time)
{
    struct ittg_box tracks = view->layout.tracks;
    double length_ns = (double)(time.end_ns - time.begin_ns);
    double width = length_ns / view->width_ns * tracks.width;
    if (width > tracks.width) {
        ittg_view_show(view, time.begin_ns, time.end_ns);
    } else if (length_ns > 0 && width < MIN_SEEN_WIDTH) {
        int64_t margin_ns = (int64_t)(length_ns * (1 / ZOOMED_SHARE - 1) / 2);
        ittg_view_show(view, time.begin_ns - margin_ns, time.end_ns + margin_ns);
    } else if (ittg_view_x(view, time.begin_ns) < tracks.x ||
               ittg_view_x(view, time.end_ns) > ittg_right(tracks)) {
        double middle_ns = (double)(time.begin_ns - view->timeline->begin_ns) + length_ns / 2;
        ittg_view_pan(view, ((middle_ns - view->left_ns) / view->width_ns - 0.5) * tracks.width);
    }
}

static void reveal_lane(struct ittg_view *view, uint32_t track, uint32_t lane)
{
    struct ittg_box tracks = view->layout.tracks;
    double y = ittg_view_lane_y(view, track, lane);
    if (y - ITTG_LANE_HEIGHT < tracks.y || y + ITTG_LANE_HEIGHT > ittg_bottom(tracks))
        ittg_view_scroll_to(view, view->scroll + y - tracks.y - tracks.height / 2);
}

void ittg_view_go_to(struct ittg_view *view, struct ittg_target target)
{
    ittg_view_select(view, target);
    if (target.kind == ITTG_TARGET_FRAME) {
        ittg_view_show_frames(view, target.index, target.index);
    } else if (target.kind != ITTG_TARGET_NONE) {
        reveal_time(view, ittg_view_time_of(view, target));
        reveal_lane(view, target.track, target.lane);
    }
}

void ittg_view_go_to_place(struct ittg_view *view, struct ittg_place place)
{
    if (place.track != ITTG_NO_INDEX && place.lane == ITTG_NO_INDEX)
        reveal_lane(view, place.track, 0);
    else
        ittg_view_go_to(view, ittg_target_at(place));
}

void ittg_view_go_to_frame(struct ittg_view *view, size_t frame)
{
    ittg_view_go_to(view, (struct ittg_target){.kind = ITTG_TARGET_FRAME, .index = frame});
}

#include "viewer/arrows.h"

#include <math.h>

#define FAR_POINTS 2000
#define MAX_BEND 40
#define SEGMENTS 32

/* A whole track stands for its first lane; or for its markers, if it has only those. */
static double top_of(const struct ittg_view *view, const struct ittg_row *row, uint32_t lane)
{
    bool at_markers = row->shows_markers && (lane == ITTG_INSTANTS_LANE || !row->lanes);
    return ittg_view_lane_y(view, row, lane) - at_markers * ITTG_LANE_HEIGHT;
}

static struct ittg_arrow_point end_at(const struct ittg_view *view, int64_t time_ns, double y)
{
    struct ittg_box tracks = view->layout.tracks;
    return (struct ittg_arrow_point){
        round(ittg_view_x(view, time_ns) * view->scale) / view->scale + 0.5,
        CLAMP(y, tracks.y - FAR_POINTS, ittg_box_bottom(tracks) + FAR_POINTS)};
}

/* A GL driver may start on commands before the call that flushes them. An arrow to the start of
 * that work would run back in time, so it joins the work where it is by then. */
static int64_t arrival_ns(const struct ittg_view *view, const struct ittg_link *link)
{
    if (link->from_ns <= link->to_ns || !ittg_actor_is_queue(view->graph, link->to.track))
        return link->to_ns;

    const struct ittg_track *track = &view->timeline->tracks[link->to.track];
    if (link->to.lane >= track->lane_count)
        return link->to_ns;

    const struct ittg_lane *lane = &track->lanes[link->to.lane];
    size_t work = ittg_lane_find_span(lane, 0, link->to_ns + 1);
    return work < lane->span_count ? MIN(link->from_ns, lane->spans[work].end_ns) : link->to_ns;
}

bool ittg_arrow_of(const struct ittg_view *view, const struct ittg_link *link,
                   struct ittg_arrow *arrow)
{
    const struct ittg_row *from_row = ittg_view_row_at(view, link->from);
    const struct ittg_row *to_row = ittg_view_row_at(view, link->to);
    if (from_row->height == 0 || to_row->height == 0)
        return false;

    /* Each end is on the edge that faces the other; within a lane, the arrow hangs below it. */
    double from_y = top_of(view, from_row, link->from.lane);
    double to_y = top_of(view, to_row, link->to.lane);
    int down = from_y < to_y ? 1 : -1;
    struct ittg_arrow_point from =
        end_at(view, link->from_ns, from_y + (from_y <= to_y) * (ITTG_LANE_HEIGHT - 1));
    struct ittg_arrow_point to =
        end_at(view, arrival_ns(view, link), to_y + (down < 0) * (ITTG_LANE_HEIGHT - 1));

    double neck_y = to.y - down * ITTG_ARROW_HEAD_LENGTH;
    double bend = down * fmin(fabs(neck_y - from.y) * 0.7, MAX_BEND);
    *arrow = (struct ittg_arrow){
        {from, {from.x, from.y + bend}, {to.x, neck_y - bend}, {to.x, neck_y}}, to};
    return ittg_box_holds(view->layout.tracks, from.x, from.y) ||
           ittg_box_holds(view->layout.tracks, to.x, to.y);
}

static struct ittg_arrow_point point_at(const struct ittg_arrow *arrow, double share)
{
    double rest = 1 - share;
    double weights[4] = {rest * rest * rest, 3 * rest * rest * share, 3 * rest * share * share,
                         share * share * share};
    struct ittg_arrow_point point = {0, 0};

    for (int i = 0; i < 4; i++) {
        point.x += weights[i] * arrow->curve[i].x;
        point.y += weights[i] * arrow->curve[i].y;
    }
    return point;
}

static double distance_to_segment(struct ittg_arrow_point point, struct ittg_arrow_point a,
                                  struct ittg_arrow_point b)
{
    double dx = b.x - a.x, dy = b.y - a.y;
    double along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / fmax(dx * dx + dy * dy, 1e-9);
    along = CLAMP(along, 0, 1);
    return hypot(a.x + along * dx - point.x, a.y + along * dy - point.y);
}

double ittg_arrow_distance(const struct ittg_arrow *arrow, struct ittg_arrow_point point)
{
    double nearest = distance_to_segment(point, arrow->curve[3], arrow->tip);

    for (int i = 0; i < SEGMENTS; i++) {
        struct ittg_arrow_point a = point_at(arrow, (double)i / SEGMENTS);
        struct ittg_arrow_point b = point_at(arrow, (i + 1.0) / SEGMENTS);
        nearest = fmin(nearest, distance_to_segment(point, a, b));
    }
    return nearest;
}

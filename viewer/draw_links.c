/*
 * Arrows: from submit calls to the GPU work that they started, from releases to the waits that they
 * ended, and between related tasks.
 */
#include "viewer/draw.h"

#include <math.h>

#define MIN_SPACING 28 /* On average. Denser arrows would hide what they point at. */
#define LOOK_BACK 64   /* Calls left of the visible range whose work may begin inside it. */
#define HEAD_LENGTH 7
#define HEAD_HALF_WIDTH 4
#define LOOK_AHEAD 64 /* Links that arrive right of it, and may start inside. */
#define FAR_POINTS 2000

struct point {
    double x, y;
};

static struct point point_at(const struct ittg_view *view, struct ittg_canvas *canvas,
                             int64_t time_ns, double y)
{
    return (struct point){ittg_canvas_snap(canvas, ittg_view_x(view, time_ns)) + 0.5, y};
}

/* It leaves and arrives vertically. `down` is 1 if it arrives from above, and else -1. */
static void draw_arrow(const struct ittg_view *view, struct ittg_canvas *canvas, struct point from,
                       struct point to, int down, uint32_t colour)
{
    struct ittg_box tracks = view->layout.tracks;
    if (!ittg_box_holds(tracks, from.x, from.y) && !ittg_box_holds(tracks, to.x, to.y))
        return;
    from.y = CLAMP(from.y, tracks.y - FAR_POINTS, ittg_bottom(tracks) + FAR_POINTS);
    to.y = CLAMP(to.y, tracks.y - FAR_POINTS, ittg_bottom(tracks) + FAR_POINTS);

    cairo_t *cr = canvas->cr;
    bool emphasised = colour == ITTG_COLOUR_HIGHLIGHT;
    double width = emphasised ? 2.5 : 1.25;
    double neck_y = to.y - down * HEAD_LENGTH;
    double bend = down * fmin(fabs(neck_y - from.y) * 0.7, 40);
    cairo_move_to(cr, from.x, from.y);
    cairo_curve_to(cr, from.x, from.y + bend, to.x, neck_y - bend, to.x, neck_y);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_SHADE); /* Keeps it visible across bright spans. */
    cairo_set_line_width(cr, width + 2);
    cairo_stroke_preserve(cr);
    ittg_canvas_set_colour(canvas, colour);
    cairo_set_line_width(cr, width);
    cairo_stroke(cr);

    cairo_arc(cr, from.x, from.y, width + 1.25, 0, 2 * G_PI);
    cairo_move_to(cr, to.x, to.y);
    cairo_rel_line_to(cr, -HEAD_HALF_WIDTH - emphasised, -down * (HEAD_LENGTH + 1));
    cairo_rel_line_to(cr, 2 * (HEAD_HALF_WIDTH + emphasised), 0);
    cairo_fill(cr);
}

/* A queue's row is always below those of the threads that submit to it. */
static void draw_submit(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t index,
                        uint32_t colour)
{
    const struct ittg_submit *submit = &view->timeline->submits[index];
    uint32_t lane = ittg_submit_gpu_lane(view->timeline, index);
    if (lane == ITTG_NO_INDEX)
        return;

    double from_y = ittg_view_lane_y(view, submit->thread, submit->thread_lane + 1) - 1;
    double to_y = ittg_view_lane_y(view, submit->queue, lane);
    draw_arrow(view, canvas, point_at(view, canvas, submit->submit_ns, from_y),
               point_at(view, canvas, submit->gpu_begin_ns, to_y), 1, colour);
}

static void draw_submits(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box tracks = view->layout.tracks;
    size_t first = ittg_find_submit(view->timeline, ittg_view_time(view, tracks.x));
    size_t end = ittg_find_submit(view->timeline, ittg_view_time(view, ittg_right(tracks)));

    if ((double)(end - first) * MIN_SPACING <= tracks.width) {
        for (size_t i = first - MIN(first, LOOK_BACK); i < end; i++)
            draw_submit(view, canvas, (uint32_t)i, ITTG_COLOUR_LINK);
    }
    const struct ittg_span *hovered = ittg_view_span(view, view->hover);
    if (hovered && hovered->submit != ITTG_NO_INDEX)
        draw_submit(view, canvas, hovered->submit, ITTG_COLOUR_HIGHLIGHT);
}

/* A whole track stands for its first lane; or for its markers, if it has only those. */
static double top_of(const struct ittg_view *view, struct ittg_place place)
{
    const struct ittg_track *track = &view->timeline->tracks[place.track];
    bool at_markers =
        place.lane == ITTG_INSTANTS_LANE || (!track->lane_count && track->instant_count);
    return ittg_view_lane_y(view, place.track, place.lane < track->lane_count ? place.lane : 0) -
           at_markers * ITTG_LANE_HEIGHT;
}

static void draw_link(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_link *link, uint32_t colour)
{
    double from_y = top_of(view, link->from), to_y = top_of(view, link->to);
    bool from_above = from_y < to_y;

    /* Each end is on the edge that faces the other; within a lane, the arrow hangs below it. */
    from_y += from_y <= to_y ? ITTG_LANE_HEIGHT - 1 : 0;
    to_y += from_above ? 0 : ITTG_LANE_HEIGHT - 1;
    draw_arrow(view, canvas, point_at(view, canvas, link->from_ns, from_y),
               point_at(view, canvas, link->to_ns, to_y), from_above ? 1 : -1, colour);
}

static void emphasise_arrivals(const struct ittg_view *view, struct ittg_canvas *canvas,
                               int64_t time_ns)
{
    const struct ittg_timeline *timeline = view->timeline;
    struct ittg_place hovered = ittg_target_place(view->hover);
    size_t first = ittg_find_link(timeline, time_ns), end = ittg_find_link(timeline, time_ns + 1);

    for (size_t i = first; i < MIN(end, first + LOOK_AHEAD); i++) {
        if (ittg_compare_places(&timeline->links[i].to, &hovered) == 0)
            draw_link(view, canvas, &timeline->links[i], ITTG_COLOUR_HIGHLIGHT);
    }
}

static void draw_thread_links(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_timeline *timeline = view->timeline;
    struct ittg_box tracks = view->layout.tracks;
    size_t first = ittg_find_link(timeline, ittg_view_time(view, tracks.x));
    size_t end = ittg_find_link(timeline, ittg_view_time(view, ittg_right(tracks)));

    if ((double)(end - first) * MIN_SPACING <= tracks.width) {
        for (size_t i = first; i < MIN(end + LOOK_AHEAD, timeline->link_count); i++)
            draw_link(view, canvas, &timeline->links[i], ITTG_COLOUR_THREAD_LINK);
    }
    const struct ittg_span *hovered = ittg_view_span(view, view->hover);
    if (hovered) {
        emphasise_arrivals(view, canvas, hovered->begin_ns);
        emphasise_arrivals(view, canvas, hovered->end_ns);
    }
}

void ittg_draw_links(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    ittg_canvas_push_clip(canvas, view->layout.tracks);
    draw_thread_links(view, canvas);
    draw_submits(view, canvas);
    ittg_canvas_pop_clip(canvas);
}

/*
 * Arrows from submit calls to the GPU work that they started.
 */
#include "viewer/draw.h"

#include <math.h>

#define MIN_SPACING 28 /* On average. Denser arrows would hide what they point at. */
#define LOOK_BACK 64   /* Calls left of the visible range whose work may begin inside it. */
#define HEAD_LENGTH 7
#define HEAD_HALF_WIDTH 4
#define FAR_POINTS 2000

static void add_shaft(cairo_t *cr, double from_x, double from_y, double to_x, double to_y)
{
    double bend = fmin((to_y - from_y) * 0.7, 40);
    cairo_move_to(cr, from_x, from_y);
    cairo_curve_to(cr, from_x, from_y + bend, to_x, to_y - bend, to_x, to_y);
}

/* A queue's row is always below those of the threads that submit to it. */
static void draw_link(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t index,
                      bool emphasised)
{
    const struct ittg_submit *submit = &view->timeline->submits[index];
    uint32_t lane = ittg_submit_gpu_lane(view->timeline, index);
    if (lane == ITTG_NO_INDEX)
        return;

    struct ittg_box tracks = view->layout.tracks;
    double from_x = ittg_canvas_snap(canvas, ittg_view_x(view, submit->submit_ns)) + 0.5;
    double to_x = ittg_canvas_snap(canvas, ittg_view_x(view, submit->gpu_begin_ns)) + 0.5;
    double from_y = ittg_view_lane_y(view, submit->thread, submit->thread_lane + 1) - 1;
    double to_y = ittg_view_lane_y(view, submit->queue, lane);

    if (!ittg_box_holds(tracks, from_x, from_y) && !ittg_box_holds(tracks, to_x, to_y))
        return;
    from_y = fmax(from_y, tracks.y - FAR_POINTS);
    to_y = fmin(to_y, ittg_bottom(tracks) + FAR_POINTS);

    cairo_t *cr = canvas->cr;
    double width = emphasised ? 2.5 : 1.25;
    add_shaft(cr, from_x, from_y, to_x, to_y - HEAD_LENGTH);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_SHADE); /* Keeps it visible across bright spans. */
    cairo_set_line_width(cr, width + 2);
    cairo_stroke_preserve(cr);
    ittg_canvas_set_colour(canvas, emphasised ? ITTG_COLOUR_HIGHLIGHT : ITTG_COLOUR_LINK);
    cairo_set_line_width(cr, width);
    cairo_stroke(cr);

    cairo_arc(cr, from_x, from_y, width + 1.25, 0, 2 * G_PI);
    cairo_move_to(cr, to_x, to_y);
    cairo_rel_line_to(cr, -HEAD_HALF_WIDTH - emphasised, -HEAD_LENGTH - 1);
    cairo_rel_line_to(cr, 2 * (HEAD_HALF_WIDTH + emphasised), 0);
    cairo_fill(cr);
}

void ittg_draw_links(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box tracks = view->layout.tracks;
    size_t first = ittg_find_submit(view->timeline, ittg_view_time(view, tracks.x));
    size_t end = ittg_find_submit(view->timeline, ittg_view_time(view, ittg_right(tracks)));

    ittg_canvas_push_clip(canvas, tracks);
    if ((double)(end - first) * MIN_SPACING <= tracks.width) {
        for (size_t i = first - MIN(first, LOOK_BACK); i < end; i++)
            draw_link(view, canvas, (uint32_t)i, false);
    }
    const struct ittg_span *hovered = ittg_view_span(view, view->hover);
    if (hovered && hovered->submit != ITTG_NO_INDEX)
        draw_link(view, canvas, hovered->submit, true);
    ittg_canvas_pop_clip(canvas);
}

/*
 * Arrows: from submit calls to the GPU work that they started, from releases to the waits that they
 * ended, between related tasks, and along the selection's chain, where an inferred one is dashed.
 */
#include "viewer/arrows.h"
#include "viewer/draw_parts.h"

#define MIN_SPACING 28 /* Arrows that are denser on average would hide what they point at. */
#define LOOK_BACK 64   /* Calls left of the visible range whose work may begin inside it. */
#define LOOK_AHEAD 64  /* Links that arrive right of it, and may start inside. */
#define HEAD_HALF_WIDTH 4
#define FAINT_ALPHA 0x48

static const double inferred_dashes[] = {5, 4};

static void draw_link(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_link *link, uint32_t colour)
{
    struct ittg_arrow arrow;
    if (!ittg_arrow_of(view, link, &arrow))
        return;

    cairo_t *cr = canvas->cr;
    const struct ittg_arrow_point *curve = arrow.curve;
    bool emphasised = colour == ITTG_COLOUR_HIGHLIGHT;
    double width = emphasised ? 2 : 1.25;
    cairo_move_to(cr, curve[0].x, curve[0].y);
    cairo_curve_to(cr, curve[1].x, curve[1].y, curve[2].x, curve[2].y, curve[3].x, curve[3].y);
    if (emphasised) {
        ittg_canvas_set_colour(canvas, ITTG_COLOUR_SHADE); /* It shows across bright spans. */
        cairo_set_line_width(cr, width + 2);
        cairo_stroke_preserve(cr);
    }
    ittg_canvas_stroke(canvas, width, colour);

    cairo_arc(cr, curve[0].x, curve[0].y, width + 1.25, 0, 2 * G_PI);
    cairo_fill(cr);
    double rise = arrow.tip.y - curve[3].y;
    ittg_canvas_triangle(canvas, arrow.tip.x, arrow.tip.y, HEAD_HALF_WIDTH + emphasised,
                         rise + (rise > 0 ? 1 : -1), colour);
}

static void draw_submit(const struct ittg_view *view, struct ittg_canvas *canvas, size_t index,
                        uint32_t colour)
{
    const struct ittg_submit *submit = &view->timeline->submits[index];
    struct ittg_link link = {
        {submit->thread, submit->thread_lane, 0},
        {submit->queue, submit->gpu_lane, 0},
        submit->submit_ns,
        submit->gpu_begin_ns,
    };
    if (link.to.lane != ITTG_NO_INDEX)
        draw_link(view, canvas, &link, colour);
}

static bool has_room_for(const struct ittg_view *view, size_t count)
{
    return (double)count * MIN_SPACING <= view->layout.tracks.width;
}

/* Other arrows are faint while the user looks at one thing. */
static uint32_t unless_focused(const struct ittg_view *view, uint32_t colour)
{
    bool focused = view->links->len || view->lit_frame != ITTG_NO_FRAME || view->matches;
    return focused ? ittg_colour_alpha(colour, FAINT_ALPHA) : colour;
}

static void draw_submits(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_timeline *timeline = view->timeline;
    struct ittg_interval seen = ittg_view_visible(view);
    size_t first = ittg_timeline_find_submit(timeline, seen.begin_ns);
    size_t end = ittg_timeline_find_submit(timeline, seen.end_ns);

    for (size_t i = first - MIN(first, LOOK_BACK); i < end && has_room_for(view, end - first); i++)
        draw_submit(view, canvas, i, unless_focused(view, ITTG_COLOUR_LINK));
    if (view->lit_frame == ITTG_NO_FRAME)
        return;

    first = ittg_timeline_find_submit(timeline, view->series->frames[view->lit_frame].begin_ns);
    end = ittg_timeline_find_submit(timeline, view->series->frames[view->lit_frame].end_ns);
    for (size_t i = first; i < end && has_room_for(view, end - first); i++) {
        if (timeline->tracks[timeline->submits[i].thread].process == view->series->process)
            draw_submit(view, canvas, i, ITTG_COLOUR_LINK);
    }
}

static void draw_thread_links(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_timeline *timeline = view->timeline;
    struct ittg_interval seen = ittg_view_visible(view);
    size_t first = ittg_timeline_find_link(timeline, seen.begin_ns);
    size_t end = ittg_timeline_find_link(timeline, seen.end_ns);

    for (size_t i = first;
         i < MIN(end + LOOK_AHEAD, timeline->link_count) && has_room_for(view, end - first); i++)
        draw_link(view, canvas, &timeline->links[i], unless_focused(view, ITTG_COLOUR_THREAD_LINK));
}

static void emphasise_arrivals(const struct ittg_view *view, struct ittg_canvas *canvas,
                               int64_t time_ns)
{
    const struct ittg_timeline *timeline = view->timeline;
    struct ittg_place hovered = ittg_element_place(view->hover);
    size_t first = ittg_timeline_find_link(timeline, time_ns),
           end = ittg_timeline_find_link(timeline, time_ns + 1);

    for (size_t i = first; i < MIN(end, first + LOOK_AHEAD); i++) {
        if (ittg_place_compare(&timeline->links[i].to, &hovered) == 0)
            draw_link(view, canvas, &timeline->links[i], ITTG_COLOUR_HIGHLIGHT);
    }
}

void ittg_draw_links(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    ittg_canvas_push_clip(canvas, view->layout.tracks);
    draw_thread_links(view, canvas);
    draw_submits(view, canvas);

    const struct ittg_span *hovered = ittg_view_span(view, view->hover);
    if (hovered) {
        emphasise_arrivals(view, canvas, hovered->begin_ns);
        emphasise_arrivals(view, canvas, hovered->end_ns);
        if (hovered->submit != ITTG_NO_INDEX)
            draw_submit(view, canvas, hovered->submit, ITTG_COLOUR_HIGHLIGHT);
    }
    /* A call lies within its task, which needs no arrow. */
    for (guint i = 0; i < view->links->len; i++) {
        const struct ittg_directed_link *linked =
            &g_array_index(view->links, struct ittg_directed_link, i);
        cairo_set_dash(canvas->cr, inferred_dashes,
                       linked->inferred ? G_N_ELEMENTS(inferred_dashes) : 0, 0);
        if (linked->kind != ITTG_LINK_CALL)
            draw_link(view, canvas, &linked->link, ITTG_COLOUR_HIGHLIGHT);
    }
    cairo_set_dash(canvas->cr, NULL, 0, 0);
    ittg_canvas_pop_clip(canvas);
}

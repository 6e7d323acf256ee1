/* Draws the spans and markers of a track. */
#include "viewer/draw_contents.h"

#include <math.h>

#define MIN_SPAN_WIDTH 2.0 /* Narrower spans share a stripe with their neighbours. */
#define MAX_SEARCHED_IN_PIXEL 16
#define HATCH_SPACING 7
#define MARKER_RADIUS 5
#define MARKER_PADDING 4
#define MAX_MARKER_LABEL_WIDTH 300

/* GPU work belongs to the frame that submitted it, whenever it runs. Other spans must do more than
 * graze it, as the task around the present that begins it does. */
static bool is_in_lit_frame(const struct ittg_view *view, const struct ittg_track *track,
                            const struct ittg_span *span)
{
    const struct ittg_frame *frame = &view->series->frames[view->lit_frame];
    if (track->process != view->series->process)
        return false;
    if (span->submit == ITTG_NO_INDEX || track->kind != ITTG_TRACK_GPU_QUEUE) {
        int64_t shared_ns = MIN(span->end_ns, frame->end_ns) - MAX(span->begin_ns, frame->begin_ns);
        return 2 * shared_ns >= MIN(span->end_ns - span->begin_ns, frame->end_ns - frame->begin_ns);
    }

    int64_t submit_ns = view->timeline->submits[span->submit].submit_ns;
    return submit_ns >= frame->begin_ns && submit_ns < frame->end_ns;
}

static bool is_lit(const struct ittg_view *view, const struct ittg_track *track,
                   const struct ittg_span *span)
{
    if (view->matches)
        return view->matches[span->name];
    return view->lit_frame == ITTG_NO_FRAME || is_in_lit_frame(view, track, span) ||
           span == ittg_view_span(view, view->selected);
}

/* An open span has no right edge: it breaks up into ever thinner slices. */
static double draw_open_end(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    int slices = (int)(fmin(box.width / 2, ITTG_OVERHANG) / 6);
    for (int i = 0; i < slices; i++) {
        double share = (i + 1.0) / (slices + 1);
        double width = 1 + 4 * share;
        struct ittg_box slice = {ittg_box_right(box) - 6 * i - width, box.y, width, box.height};
        ittg_canvas_fill(canvas, slice, ittg_colour_alpha(colour, (uint8_t)(0x50 + 0xaf * share)));
    }
    return 6 * slices;
}

/* A submission bears its queue's name, which the row already shows. Its frame says more, because
 * the GPU often runs a frame or two behind the ruler. NULL for any other span. */
static char *submission_label(const struct ittg_view *view, const struct ittg_span *span)
{
    const struct ittg_timeline *timeline = view->timeline;
    const struct ittg_name *name = &timeline->names[span->name];
    if (name->category != ITTG_CATEGORY_GPU_SUBMIT || span->submit == ITTG_NO_INDEX)
        return NULL;
    const struct ittg_submit *submit = &timeline->submits[span->submit];
    size_t frame = 0;
    if (!ittg_view_frame_at(view, &timeline->tracks[submit->queue], submit->submit_ns, &frame))
        return g_strdup("Submission");
    return g_strdup_printf("Frame %zu submission", frame);
}

static void draw_span(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_span *span, double y, bool lit)
{
    struct ittg_box box =
        ittg_view_box_between(view, span->begin_ns, span->end_ns, y, ITTG_LANE_HEIGHT - 1);
    bool wait = ittg_name_is_wait(&view->timeline->names[span->name]);
    uint32_t colour = view->colours[span->name];
    uint32_t outline = lit ? ITTG_COLOUR_OUTLINE : ITTG_COLOUR_RULE;

    if (!lit)
        colour = wait ? ITTG_COLOUR_QUEUE : ittg_colour_dim(colour);
    if (span->open)
        box.width -= draw_open_end(canvas, box, wait ? outline : colour);
    else if (box.width >= ITTG_MIN_GAPPED_WIDTH)
        box.width -= 1;
    ittg_canvas_fill(canvas, box, colour);
    if (wait) {
        ittg_canvas_hatch(canvas, box, HATCH_SPACING, lit ? ITTG_COLOUR_HATCH : ITTG_COLOUR_WAIT);
        ittg_canvas_outline(canvas, box, outline);
    }
    if (box.width < ITTG_MIN_LABELLED_WIDTH)
        return;

    g_autofree char *submission = submission_label(view, span);
    ittg_draw_label(view, canvas, box, lit ? ittg_colour_of_text_on(colour) : ITTG_COLOUR_DIM_TEXT,
                    submission ?: view->labels[span->name],
                    span->open ? ITTG_NO_TIME : span->end_ns - span->begin_ns);
}

/* Colours `count` spans that share a pixel. The first lends a tint, so that phases still show. */
static uint32_t stripe_colour(const struct ittg_view *view, const struct ittg_track *track,
                              const struct ittg_span *span, size_t count)
{
    for (size_t i = MIN(count, MAX_SEARCHED_IN_PIXEL); view->matches && i-- > 0;) {
        if (view->matches[span[i].name])
            return view->colours[span[i].name];
    }
    uint32_t colour = view->colours[span->name];
    if (colour == ITTG_COLOUR_WAIT)
        colour = ITTG_COLOUR_OUTLINE;
    else if (count > 2)
        colour = ittg_colour_mix(ITTG_COLOUR_CROWD, colour, 88);
    return is_lit(view, track, span) ? colour : ittg_colour_dim(colour);
}

/* Neighbouring pixels of one colour, painted at once. */
struct stripe {
    int left, right; /* In pixels. */
    uint32_t colour;
};

static void paint_stripe(struct ittg_canvas *canvas, struct stripe stripe, double y)
{
    struct ittg_box box = {stripe.left / canvas->scale, y,
                           (stripe.right - stripe.left) / canvas->scale, ITTG_LANE_HEIGHT - 1};
    ittg_canvas_fill(canvas, box, stripe.colour);
}

/*
 * Spans of a lane do not overlap. So after a narrow one, the search for the first span that ends
 * beyond the painted pixels can skip only narrow ones, and a long span is never lost among them.
 */
static void draw_lane(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_track *track, const struct ittg_lane *lane, double y)
{
    struct ittg_box tracks = view->layout.tracks;
    int64_t left_ns = ittg_view_time(view, tracks.x);
    int64_t right_ns = ittg_view_time(view, ittg_box_right(tracks));
    double pixel_ns = view->width_ns / tracks.width / view->scale, pixels_in_ns = 1 / pixel_ns;
    double left_px = ittg_view_x(view, left_ns) * view->scale;
    double min_span_ns = MIN_SPAN_WIDTH * view->scale * pixel_ns;
    struct stripe stripe = {0};

    if (!view->matches) /* A thinned lane could lack the one match in a pixel. */
        lane = ittg_thinned_lanes_choose(view->thinned_lanes, lane, pixel_ns);
    size_t i = ittg_lane_find_span(lane, 0, left_ns);
    while (i < lane->span_count && lane->spans[i].begin_ns < right_ns) {
        const struct ittg_span *span = &lane->spans[i];
        if ((double)(span->end_ns - span->begin_ns) >= min_span_ns) {
            draw_span(view, canvas, span, y, is_lit(view, track, span));
            i++;
            continue;
        }

        int left = (int)(left_px + (double)(span->begin_ns - left_ns) * pixels_in_ns + 0.5);
        int right = (int)(left_px + (double)(span->end_ns - left_ns) * pixels_in_ns + 0.5);
        left = MAX(left, stripe.right);
        right = MAX(right, left + 1);
        size_t next =
            ittg_lane_find_span(lane, i + 1, left_ns + (int64_t)((right - left_px) * pixel_ns));
        uint32_t colour = stripe_colour(view, track, span, next - i);
        if (colour != stripe.colour || left > stripe.right) {
            paint_stripe(canvas, stripe, y);
            stripe = (struct stripe){.left = left, .colour = colour};
        }
        stripe.right = right;
        i = next;
    }
    paint_stripe(canvas, stripe, y);
}

static void draw_diamond(struct ittg_canvas *canvas, double x, double y, double radius,
                         uint32_t colour)
{
    cairo_move_to(canvas->cr, x, y - radius);
    cairo_line_to(canvas->cr, x + radius, y);
    cairo_line_to(canvas->cr, x, y + radius);
    cairo_line_to(canvas->cr, x - radius, y);
    ittg_canvas_set_colour(canvas, colour);
    cairo_fill(canvas->cr);
}

static void draw_markers(const struct ittg_view *view, struct ittg_canvas *canvas,
                         const struct ittg_track *track, double y)
{
    struct ittg_box tracks = view->layout.tracks;
    int64_t right_ns = ittg_view_time(view, ittg_box_right(tracks) + MARKER_RADIUS);
    size_t i = ittg_track_find_instant(track, 0, ittg_view_time(view, tracks.x - MARKER_RADIUS));
    while (i < track->instant_count && track->instants[i].time_ns < right_ns) {
        uint32_t name = track->instants[i].name;
        double x = ittg_view_x(view, track->instants[i].time_ns);
        bool lit = !view->matches || view->matches[name];
        draw_diamond(canvas, x, y + ITTG_LANE_HEIGHT / 2.0, MARKER_RADIUS,
                     lit ? view->colours[name] : ittg_colour_dim(view->colours[name]));

        i = ittg_track_find_instant(track, i + 1, ittg_view_time(view, x + MARKER_RADIUS));
        double next_x =
            i < track->instant_count ? ittg_view_x(view, track->instants[i].time_ns) : INFINITY;
        double room = fmin(fmin(next_x, ittg_box_right(tracks)) - x, MAX_MARKER_LABEL_WIDTH);
        struct ittg_box label = ittg_box_inset((struct ittg_box){x, y, room, ITTG_LANE_HEIGHT},
                                               MARKER_RADIUS + MARKER_PADDING, 0);
        if (label.width >= ITTG_MIN_LABELLED_WIDTH) {
            ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, DIM_TEXT),
                             view->timeline->names[name].text);
        }
    }
}

void ittg_draw_events(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_row *row)
{
    const struct ittg_track *track = &view->timeline->tracks[row->item];
    struct ittg_box tracks = view->layout.tracks;
    double top = ittg_view_lane_y(view, row, 0);
    if (row->shows_markers && top > tracks.y)
        draw_markers(view, canvas, track, top - ITTG_LANE_HEIGHT);

    for (uint32_t lane = (uint32_t)fmax((tracks.y - top) / ITTG_LANE_HEIGHT, 0); lane < row->lanes;
         lane++) {
        double y = top + (double)lane * ITTG_LANE_HEIGHT;
        if (y >= ittg_box_bottom(tracks))
            break;
        draw_lane(view, canvas, track, &track->lanes[lane], y);
    }
}

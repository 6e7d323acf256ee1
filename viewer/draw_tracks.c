/*
 * The rows: processes, and the spans and markers of their tracks.
 */
#include "viewer/draw.h"

#include <inttypes.h>
#include <math.h>

#define FOLD_WIDTH 2.0 /* Narrower spans share a stripe with their neighbours. */
#define MIN_GAPPED_WIDTH 4
#define MIN_LABEL_WIDTH 30
#define LABEL_PADDING 4
#define HATCH_SPACING 7
#define FADE_WIDTH 60.0
#define MARKER_RADIUS 5
#define MAX_MARKER_LABEL_WIDTH 300

/* The visible part of a span, and a little more. */
static struct ittg_box span_box(const struct ittg_view *view, const struct ittg_span *span,
                                double y)
{
    struct ittg_box tracks = view->layout.tracks;
    double left = fmax(ittg_view_x(view, span->begin_ns), tracks.x - FOLD_WIDTH);
    double right = fmin(ittg_view_x(view, span->end_ns), ittg_right(tracks) + FADE_WIDTH);
    return (struct ittg_box){left, y, right - left, ITTG_LANE_HEIGHT - 1};
}

static void draw_hatching(struct ittg_canvas *canvas, struct ittg_box box)
{
    ittg_canvas_push_clip(canvas, box);
    for (int offset = 0; offset < box.width + box.height; offset += HATCH_SPACING) {
        cairo_move_to(canvas->cr, ittg_canvas_snap(canvas, box.x) + offset, box.y);
        cairo_rel_line_to(canvas->cr, -box.height, box.height);
    }
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_HATCH);
    cairo_set_line_width(canvas->cr, 1);
    cairo_stroke(canvas->cr);
    ittg_canvas_pop_clip(canvas);
    ittg_canvas_outline(canvas, box, ITTG_COLOUR_OUTLINE);
}

/* An open span has no right edge: it breaks up into ever thinner slices. */
static double draw_open_end(struct ittg_canvas *canvas, struct ittg_box box, uint32_t colour)
{
    int slices = (int)(fmin(box.width / 2, FADE_WIDTH) / 6);
    for (int i = 0; i < slices; i++) {
        double share = (i + 1.0) / (slices + 1);
        double width = 1 + 4 * share;
        struct ittg_box slice = {ittg_right(box) - 6 * i - width, box.y, width, box.height};
        ittg_canvas_fill(canvas, slice, ittg_with_alpha(colour, (uint8_t)(0x50 + 0xaf * share)));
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
                      const struct ittg_span *span, struct ittg_box box)
{
    const struct ittg_name *name = &view->timeline->names[span->name];
    bool wait = ittg_name_is_wait(name);
    uint32_t colour = view->colours[span->name];
    if (span->open)
        box.width -= draw_open_end(canvas, box, wait ? ITTG_COLOUR_OUTLINE : colour);
    else if (box.width >= MIN_GAPPED_WIDTH)
        box.width -= 1;
    ittg_canvas_fill(canvas, box, colour);
    if (wait)
        draw_hatching(canvas, box);

    struct ittg_box tracks = view->layout.tracks;
    double left = fmax(box.x, tracks.x);
    double width = fmin(ittg_right(box), ittg_right(tracks)) - left;
    if (width < MIN_LABEL_WIDTH)
        return;
    struct ittg_box label =
        ittg_box_inset((struct ittg_box){left, box.y, width, box.height}, LABEL_PADDING, 0);
    g_autofree char *submission = submission_label(view, span);
    ittg_draw_label(canvas, label, ittg_text_colour_on(colour), submission ?: name->text,
                    span->open ? ITTG_NO_TIME : span->end_ns - span->begin_ns);
}

/* Neighbouring pixels of one colour, painted at once. */
struct stripe {
    struct ittg_box box;
    uint32_t colour;
};

static void extend_stripe(struct ittg_canvas *canvas, struct stripe *stripe, double left,
                          double right, uint32_t colour)
{
    if (colour != stripe->colour || left > ittg_right(stripe->box) + 0.01) {
        ittg_canvas_fill(canvas, stripe->box, stripe->colour);
        stripe->box.x = left;
        stripe->colour = colour;
    }
    stripe->box.width = right - stripe->box.x;
}

/*
 * Spans of a lane do not overlap. So after a narrow one, the search for the first span that ends
 * beyond the painted pixels can skip only narrow ones, and a long span is never lost among them.
 */
static void draw_lane(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_lane *lane, double y)
{
    struct ittg_box tracks = view->layout.tracks;
    int64_t right_ns = ittg_view_time(view, ittg_right(tracks));
    struct stripe stripe = {.box = {tracks.x, y, 0, ITTG_LANE_HEIGHT - 1}};
    double painted_x = tracks.x;

    size_t i = ittg_find_span(lane, 0, ittg_view_time(view, tracks.x));
    while (i < lane->span_count && lane->spans[i].begin_ns < right_ns) {
        const struct ittg_span *span = &lane->spans[i];
        struct ittg_box box = span_box(view, span, y);
        if (box.width >= FOLD_WIDTH) {
            draw_span(view, canvas, span, box);
            i++;
            continue;
        }

        double left = fmax(ittg_canvas_snap(canvas, box.x), painted_x);
        painted_x = fmax(ittg_canvas_snap(canvas, ittg_right(box)), left + 1 / view->scale);
        size_t next = ittg_find_span(lane, i + 1, ittg_view_time(view, painted_x));
        uint32_t colour = view->colours[span->name];
        if (next > i + 2)
            colour = ITTG_COLOUR_CROWD;
        else if (colour == ITTG_COLOUR_WAIT)
            colour = ITTG_COLOUR_OUTLINE;
        extend_stripe(canvas, &stripe, left, painted_x, colour);
        i = next;
    }
    ittg_canvas_fill(canvas, stripe.box, stripe.colour);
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
    int64_t right_ns = ittg_view_time(view, ittg_right(tracks) + MARKER_RADIUS);
    size_t i = ittg_find_instant(track, 0, ittg_view_time(view, tracks.x - MARKER_RADIUS));
    while (i < track->instant_count && track->instants[i].time_ns < right_ns) {
        uint32_t name = track->instants[i].name;
        double x = ittg_view_x(view, track->instants[i].time_ns);
        draw_diamond(canvas, x, y + ITTG_LANE_HEIGHT / 2.0, MARKER_RADIUS, view->colours[name]);

        i = ittg_find_instant(track, i + 1, ittg_view_time(view, x + MARKER_RADIUS));
        double next_x =
            i < track->instant_count ? ittg_view_x(view, track->instants[i].time_ns) : INFINITY;
        double room = fmin(fmin(next_x, ittg_right(tracks)) - x, MAX_MARKER_LABEL_WIDTH);
        struct ittg_box label = ittg_box_inset((struct ittg_box){x, y, room, ITTG_LANE_HEIGHT},
                                               MARKER_RADIUS + LABEL_PADDING, 0);
        if (label.width >= MIN_LABEL_WIDTH) {
            ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, DIM_TEXT),
                             view->timeline->names[name].text);
        }
    }
}

static void draw_events(const struct ittg_view *view, struct ittg_canvas *canvas, uint32_t index)
{
    const struct ittg_track *track = &view->timeline->tracks[index];
    struct ittg_box tracks = view->layout.tracks;
    double top = ittg_view_lane_y(view, index, 0);
    if (track->counter)
        ittg_draw_counter(view, canvas, index);
    if (top > tracks.y)
        draw_markers(view, canvas, track, top - ITTG_LANE_HEIGHT);

    for (uint32_t lane = (uint32_t)fmax((tracks.y - top) / ITTG_LANE_HEIGHT, 0);
         lane < track->lane_count; lane++) {
        double y = top + (double)lane * ITTG_LANE_HEIGHT;
        if (y >= ittg_bottom(tracks))
            break;
        draw_lane(view, canvas, &track->lanes[lane], y);
    }
}

static void draw_hover(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_target hover = view->hover;
    if (hover.kind == ITTG_TARGET_SPAN) {
        struct ittg_box box = span_box(view, ittg_view_span(view, hover),
                                       ittg_view_lane_y(view, hover.track, hover.lane));
        ittg_canvas_outline(canvas, ittg_box_inset(box, -1, -1), ITTG_COLOUR_HIGHLIGHT);
    } else if (hover.kind == ITTG_TARGET_MARKER) {
        int64_t time_ns = view->timeline->tracks[hover.track].instants[hover.index].time_ns;
        draw_diamond(canvas, ittg_view_x(view, time_ns),
                     ittg_view_lane_y(view, hover.track, 0) - ITTG_LANE_HEIGHT / 2.0,
                     MARKER_RADIUS + 2, ITTG_COLOUR_HIGHLIGHT);
    } else if (hover.kind == ITTG_TARGET_SAMPLE) {
        ittg_draw_counter_hover(view, canvas);
    }
}

static void draw_heading(const struct ittg_view *view, struct ittg_canvas *canvas,
                         const struct ittg_process *process, struct ittg_box band)
{
    g_autofree char *pid = g_strdup_printf("pid %" PRIu32, process->pid);
    struct ittg_box line = {ITTG_MARGIN, band.y, view->layout.window.width / 2, band.height};
    line.x += ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), process->name) + ITTG_MARGIN;
    ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), pid);
}

static void draw_track_name(const struct ittg_view *view, struct ittg_canvas *canvas,
                            uint32_t index, struct ittg_box band)
{
    const struct ittg_track *track = &view->timeline->tracks[index];
    /* The name of a tall track stays in sight while its lanes scroll. */
    double y = ittg_view_lane_y(view, index, 0) - (track->instant_count ? ITTG_LANE_HEIGHT : 0);
    y = fmax(y, fmin(view->layout.tracks.y, ittg_bottom(band) - 2 * ITTG_LANE_HEIGHT));
    struct ittg_box line = ittg_layout_name_line(&view->layout, y);

    if (track->kind == ITTG_TRACK_THREAD) {
        g_autofree char *tid = g_strdup_printf("%" PRIu32, track->tid);
        line.width -= ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), tid) + 6;
        ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, TEXT), track->name);
        return;
    }
    if (track->tid) {
        ittg_canvas_text(canvas, ittg_box_after(line, ITTG_MARGIN), ITTG_STYLE(SMALL, DIM_TEXT),
                         track->kind == ITTG_TRACK_WAITS       ? "waits"
                         : track->kind == ITTG_TRACK_FUNCTIONS ? "functions"
                         : track->kind == ITTG_TRACK_NESTED    ? "with their own times"
                                                               : "overlapping");
        return;
    }
    if (track->kind != ITTG_TRACK_GPU_QUEUE) {
        g_autofree char *scale = track->counter ? ittg_counter_scale_text(track->counter) : NULL;
        ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, TEXT), track->name);
        line.y += ITTG_LINE_HEIGHT;
        if (scale)
            ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), scale);
        return;
    }
    ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, GPU), track->name);
    line.y += ITTG_LINE_HEIGHT;
    ittg_canvas_text(canvas, line, ITTG_STYLE(SMALL, DIM_TEXT),
                     track->lane_count == 0 ? "GPU queue, no times"
                     : track->approximate   ? "GPU queue, approximate"
                                            : "GPU queue");
}

static void draw_row_backdrop(const struct ittg_view *view, struct ittg_canvas *canvas,
                              size_t index)
{
    const struct ittg_row *row = &view->layout.rows[index];
    struct ittg_box tracks = view->layout.tracks;
    double y = ittg_view_row_y(view, index);
    double top = fmax(y, tracks.y - ITTG_LANE_HEIGHT * 2);
    double bottom = fmin(y + row->height, ittg_bottom(tracks) + ITTG_LANE_HEIGHT * 2);
    struct ittg_box band = {0, top, view->layout.window.width, bottom - top};

    if (row->track == ITTG_NO_INDEX) {
        draw_heading(view, canvas, &view->timeline->processes[row->process], band);
    } else {
        if (view->timeline->tracks[row->track].kind == ITTG_TRACK_GPU_QUEUE)
            ittg_canvas_fill(canvas, band, ITTG_COLOUR_QUEUE);
        draw_track_name(view, canvas, row->track, band);
        ittg_canvas_push_clip(canvas, tracks);
        ittg_draw_frame_lines(view, canvas,
                              (struct ittg_box){tracks.x, top, tracks.width, band.height});
        ittg_canvas_pop_clip(canvas);
    }
    ittg_canvas_fill(canvas, (struct ittg_box){0, bottom - 1, band.width, 1}, ITTG_COLOUR_RULE);
}

static void draw_no_events(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box line = {ITTG_MARGIN, view->layout.tracks.y,
                            view->layout.window.width - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
    ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), "This capture has no events.");
    line.y += ITTG_LINE_HEIGHT;
    ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT),
                     "Events come from a program's Vulkan, GL and ITT calls.");
}

void ittg_draw_tracks(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    if (view->timeline->events == 0) {
        draw_no_events(view, canvas);
        return;
    }

    ittg_canvas_push_clip(canvas, ittg_layout_band(layout, layout->tracks));
    for (size_t row = ittg_layout_row_at(layout, round(view->scroll));
         row < layout->row_count && ittg_view_row_y(view, row) < ittg_bottom(layout->tracks);
         row++) {
        draw_row_backdrop(view, canvas, row);
        if (layout->rows[row].track == ITTG_NO_INDEX)
            continue;
        ittg_canvas_push_clip(canvas, layout->tracks);
        draw_events(view, canvas, layout->rows[row].track);
        ittg_canvas_pop_clip(canvas);
    }
    ittg_canvas_pop_clip(canvas);

    ittg_canvas_push_clip(canvas, layout->tracks);
    draw_hover(view, canvas);
    ittg_canvas_pop_clip(canvas);

    struct ittg_box thumb = ittg_view_thumb(view);
    if (thumb.height > 0)
        ittg_canvas_fill_rounded(canvas, ittg_box_inset(thumb, 3, 2), 3, ITTG_COLOUR_OUTLINE);
}

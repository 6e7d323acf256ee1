/* Draws a series as numbered boxes along the time axis, and the lines at its frames' edges. */
#include "viewer/axis.h"
#include "viewer/draw_contents.h"

#include <math.h>

#define NUMBER_SPACING 70
#define MIN_BOX_WIDTH 4 /* Narrower frames run together. */
#define MIN_HITCH_WIDTH 2
#define MIN_LINE_SPACING 24 /* Lines at the frames' edges need this much room on average. */
#define DIGIT_WIDTH 7
#define PADDING 5

/* The visible frames of a series, from `first` up to but not including `end`, and their box. */
struct frame_row {
    const struct ittg_view *view;
    const struct ittg_series *series;
    struct ittg_box box;
    size_t first, end;
    double number_width;
};

static struct frame_row frame_row_of(const struct ittg_view *view, const struct ittg_series *series,
                                     struct ittg_box box)
{
    size_t inside = ittg_series_find_frame(series, 0, ittg_view_time(view, box.x));
    return (struct frame_row){
        .view = view,
        .series = series,
        .box = box,
        .first = inside - (inside > 0),
        .end = ittg_series_find_frame(series, inside, ittg_view_time(view, ittg_box_right(box))),
        .number_width = DIGIT_WIDTH * (floor(log10((double)series->frame_count)) + 1) + 2 * PADDING,
    };
}

static struct ittg_box frame_box(const struct frame_row *row, size_t index)
{
    const struct ittg_frame *frame = &row->series->frames[index];
    return ittg_view_box_between(row->view, frame->begin_ns, frame->end_ns, row->box.y,
                                 row->box.height);
}

static uint32_t frame_colour(const struct ittg_view *view, size_t index)
{
    if (index == view->lit_frame)
        return ITTG_COLOUR_FRAME;
    uint32_t colour = ittg_digest_hitch_at(view->digest, index)
                          ? ittg_colour_mix(ITTG_COLOUR_FRAME_BOX, ITTG_COLOUR_HITCH, 72)
                          : ITTG_COLOUR_FRAME_BOX;
    bool hovered = view->hover.kind == ITTG_ELEMENT_FRAME && view->hover.index == index;
    return hovered ? ittg_colour_mix(colour, ITTG_COLOUR_HIGHLIGHT, 32) : colour;
}

static void draw_frame(const struct frame_row *row, struct ittg_canvas *canvas, size_t index,
                       double min_width)
{
    const struct ittg_view *view = row->view;
    struct ittg_box box = frame_box(row, index);
    bool in_strip = row->series == view->series;
    if (box.width >= MIN_BOX_WIDTH)
        box = ittg_box_after(box, 1);
    box.width = fmax(box.width, min_width);
    ittg_canvas_fill(canvas, box, in_strip ? frame_colour(view, index) : ITTG_COLOUR_FRAME_BOX);
    if (in_strip)
        ittg_canvas_fill(canvas, (struct ittg_box){box.x, ittg_box_bottom(box), box.width, 2},
                         ittg_draw_frame_colour(view, index));
    if (box.width < row->number_width)
        return;

    const struct ittg_frame *frame = &row->series->frames[index];
    bool roomy = fmin(ittg_box_right(box), ittg_box_right(row->box)) - fmax(box.x, row->box.x) >=
                 row->number_width + 100;
    g_autofree char *name = g_strdup_printf(!roomy              ? "%zu"
                                            : frame->unfinished ? "Frame %zu, never ended"
                                                                : "Frame %zu",
                                            index);
    ittg_draw_label(view, canvas, box, ITTG_COLOUR_TEXT, name, frame->end_ns - frame->begin_ns);
}

/* Of the frames that begin within one pixel, the last is the one that can be long. */
static size_t next_to_draw(const struct frame_row *row, size_t index)
{
    double next_pixel = fmax(frame_box(row, index).x, row->box.x) + 1 / row->view->scale;
    size_t beyond =
        ittg_series_find_frame(row->series, index + 1, ittg_view_time(row->view, next_pixel));
    return MAX(beyond - 1, index + 1);
}

/* Where frames are too narrow to hold their numbers, round numbers are written across them. Returns
 * those, as size_t. */
static GArray *choose_round_numbers(const struct frame_row *row)
{
    GArray *numbers = g_array_new(false, false, sizeof(size_t));
    double width = row->number_width, free_x = row->box.x;
    size_t step =
        (size_t)ittg_axis_step((double)(row->end - row->first) * NUMBER_SPACING / row->box.width);

    for (size_t i = (row->first + step - 1) / step * step; step > 1 && i < row->end; i += step) {
        double x = frame_box(row, i).x;
        size_t covered =
            ittg_series_find_frame(row->series, i, ittg_view_time(row->view, x + width));
        if (x < free_x || frame_box(row, MAX(covered, i + 1) - 1).width >= width)
            continue;
        g_array_append_val(numbers, i);
        free_x = x + width;
    }
    return numbers;
}

static struct ittg_box number_box(const struct frame_row *row, size_t number)
{
    return (struct ittg_box){frame_box(row, number).x, row->box.y, row->number_width,
                             row->box.height};
}

/* These are drawn a second time, so that no neighbour and no number hides them. */
static void draw_hitches_and_selection(const struct frame_row *row, struct ittg_canvas *canvas)
{
    const struct ittg_digest *digest = row->view->digest;
    size_t lit = row->view->lit_frame;

    if (lit >= row->first && lit < row->end)
        draw_frame(row, canvas, lit, MIN_HITCH_WIDTH);
    for (size_t i = ittg_digest_find_hitch(digest, row->first);
         i < digest->hitch_count && digest->hitches[i].index < row->end;
         i = ittg_digest_find_hitch(digest, next_to_draw(row, digest->hitches[i].index)))
        draw_frame(row, canvas, digest->hitches[i].index, MIN_HITCH_WIDTH);
}

void ittg_draw_frames(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_series *series, struct ittg_box box)
{
    struct frame_row row = frame_row_of(view, series, box);
    g_autoptr(GArray) numbers = choose_round_numbers(&row);

    for (size_t i = row.first; i < row.end; i = next_to_draw(&row, i))
        draw_frame(&row, canvas, i, 0);
    for (guint i = 0; i < numbers->len; i++) {
        struct ittg_box backdrop = number_box(&row, g_array_index(numbers, size_t, i));
        ittg_canvas_fill(canvas, backdrop, ITTG_COLOUR_FRAME_BOX);
        backdrop.width = 1;
        ittg_canvas_fill(canvas, backdrop, ITTG_COLOUR_DIM_TEXT);
    }
    if (series == view->series)
        draw_hitches_and_selection(&row, canvas);
    for (guint i = 0; i < numbers->len; i++) {
        size_t number = g_array_index(numbers, size_t, i);
        g_autofree char *text = g_strdup_printf("%zu", number);
        ittg_canvas_text(canvas, ittg_box_after(number_box(&row, number), PADDING),
                         ITTG_STYLE(SMALL, TEXT), text);
    }
}

void ittg_draw_frame_lines(const struct ittg_view *view, struct ittg_canvas *canvas,
                           struct ittg_box box)
{
    if (!view->series)
        return;
    struct frame_row row = frame_row_of(view, view->series, box);
    if ((double)(row.end - row.first) * MIN_LINE_SPACING > box.width)
        return;

    const struct ittg_frame *frames = view->series->frames;
    for (size_t i = row.first; i < row.end; i++) {
        struct ittg_box line = {ittg_view_x(view, frames[i].begin_ns), box.y, 1, box.height};
        ittg_canvas_fill(canvas, line, ITTG_COLOUR_FRAME_LINE);
        line.x = ittg_view_x(view, frames[i].end_ns);
        if (i + 1 == row.end || fabs(ittg_view_x(view, frames[i + 1].begin_ns) - line.x) >= 2)
            ittg_canvas_fill(canvas, line, ITTG_COLOUR_FRAME_LINE);
    }
}

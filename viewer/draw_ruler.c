/*
 * The time axis, and the frames along it.
 */
#include "viewer/draw.h"

#include "viewer/scale.h"

#include <math.h>

#define TICK_SPACING 120
#define NUMBER_SPACING 70
#define MIN_BOX_WIDTH 4     /* Narrower frames run together. */
#define MIN_LINE_SPACING 24 /* On average, between the lines at frame boundaries. */
#define DIGIT_WIDTH 7
#define PADDING 5
#define END_PADDING 3

static void draw_times(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box ruler = view->layout.ruler;
    double right_ns = view->left_ns + view->width_ns;
    int64_t step_ns = (int64_t)ittg_round_step(view->width_ns * TICK_SPACING / ruler.width);
    int64_t first_ns = (int64_t)fmax(view->left_ns, 0) / step_ns * step_ns;

    for (int64_t ns = first_ns; (double)ns < right_ns; ns += step_ns) {
        double x = ittg_view_x(view, view->timeline->begin_ns + ns);
        g_autofree char *text = ittg_format_moment((double)ns, (double)step_ns, right_ns);
        struct ittg_box label = {x + PADDING, ruler.y,
                                 ittg_canvas_text_width(canvas, ITTG_FONT_SMALL, text),
                                 ruler.height};
        ittg_canvas_fill(canvas, (struct ittg_box){x, ruler.y + 6, 1, ruler.height - 10},
                         ITTG_COLOUR_OUTLINE);
        if (x >= ruler.x && ittg_right(label) <= ittg_right(ruler))
            ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, DIM_TEXT), text);
    }
}

/* The frames that touch the visible range, from `first` up to but not including `end`. */
static void find_visible_frames(const struct ittg_view *view, size_t *first, size_t *end)
{
    struct ittg_box box = view->layout.frames;
    size_t inside = ittg_find_frame(view->series, 0, ittg_view_time(view, box.x));
    *first = inside - (inside > 0);
    *end = ittg_find_frame(view->series, inside, ittg_view_time(view, ittg_right(box)));
}

static struct ittg_box frame_box(const struct ittg_view *view, size_t index)
{
    struct ittg_box row = view->layout.frames;
    const struct ittg_frame *frame = &view->series->frames[index];
    double left = fmax(ittg_view_x(view, frame->begin_ns), row.x - 1);
    double right = fmin(ittg_view_x(view, frame->end_ns), ittg_right(row) + 1);
    return (struct ittg_box){left, row.y, right - left, row.height - 4};
}

static double number_width(const struct ittg_view *view)
{
    return DIGIT_WIDTH * (floor(log10((double)view->series->frame_count)) + 1) + 2 * PADDING;
}

static void draw_frame(const struct ittg_view *view, struct ittg_canvas *canvas, size_t index)
{
    struct ittg_box box = frame_box(view, index);
    bool numbered = box.width >= number_width(view);
    bool hovered = view->hover.kind == ITTG_TARGET_FRAME && view->hover.index == index;
    if (box.width >= MIN_BOX_WIDTH)
        box = ittg_box_after(box, 1);
    ittg_canvas_fill(canvas, box, hovered ? ITTG_COLOUR_FRAME : ITTG_COLOUR_FRAME_BOX);
    if (!numbered)
        return;

    const struct ittg_frame *frame = &view->series->frames[index];
    bool roomy = box.width >= number_width(view) + 100;
    g_autofree char *name = g_strdup_printf(roomy ? "Frame %zu" : "%zu", index);
    box.width -= END_PADDING;
    ittg_draw_label(canvas, ittg_box_after(box, PADDING), ITTG_COLOUR_TEXT, name,
                    frame->end_ns - frame->begin_ns);
}

/* Where frames are too narrow to hold their numbers, round numbers are written across them. */
static void draw_round_numbers(const struct ittg_view *view, struct ittg_canvas *canvas,
                               size_t first, size_t end)
{
    struct ittg_box row = view->layout.frames;
    double width = number_width(view);
    size_t step = (size_t)ittg_round_step((double)(end - first) * NUMBER_SPACING / row.width);
    double free_x = row.x;

    for (size_t i = (first + step - 1) / step * step; step > 1 && i < end; i += step) {
        struct ittg_box box = frame_box(view, i);
        size_t covered = ittg_find_frame(view->series, i, ittg_view_time(view, box.x + width));
        if (box.x < free_x || frame_box(view, MAX(covered, i + 1) - 1).width >= width)
            continue;

        g_autofree char *number = g_strdup_printf("%zu", i);
        box.width = width;
        ittg_canvas_fill(canvas, box, ITTG_COLOUR_FRAME_BOX);
        ittg_canvas_fill(canvas, (struct ittg_box){box.x, box.y, 1, box.height},
                         ITTG_COLOUR_DIM_TEXT);
        ittg_canvas_text(canvas, ittg_box_after(box, PADDING), ITTG_STYLE(SMALL, TEXT), number);
        free_x = box.x + width;
    }
}

static void draw_frames(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    size_t first = 0;
    size_t end = 0;
    find_visible_frames(view, &first, &end);
    for (size_t i = first; i < end;) {
        draw_frame(view, canvas, i);
        /* Of the frames that begin within one pixel, the last is the one that can be long. */
        double next_pixel = frame_box(view, i).x + 1 / view->scale;
        size_t beyond = ittg_find_frame(view->series, i + 1, ittg_view_time(view, next_pixel));
        i = MAX(beyond - 1, i + 1);
    }
    draw_round_numbers(view, canvas, first, end);
}

void ittg_draw_frame_lines(const struct ittg_view *view, struct ittg_canvas *canvas,
                           struct ittg_box box)
{
    if (!view->series)
        return;
    size_t first = 0;
    size_t end = 0;
    find_visible_frames(view, &first, &end);
    if ((double)(end - first) * MIN_LINE_SPACING > box.width)
        return;

    const struct ittg_frame *frames = view->series->frames;
    for (size_t i = first; i < end; i++) {
        struct ittg_box line = {ittg_view_x(view, frames[i].begin_ns), box.y, 1, box.height};
        ittg_canvas_fill(canvas, line, ITTG_COLOUR_FRAME_LINE);
        line.x = ittg_view_x(view, frames[i].end_ns);
        if (i + 1 == end || fabs(ittg_view_x(view, frames[i + 1].begin_ns) - line.x) >= 2)
            ittg_canvas_fill(canvas, line, ITTG_COLOUR_FRAME_LINE);
    }
}

void ittg_draw_ruler(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    if (view->timeline->events == 0)
        return;

    struct ittg_box both = layout->ruler;
    both.height += layout->frames.height;
    ittg_canvas_fill(canvas, ittg_layout_band(layout, both), ITTG_COLOUR_PANEL);
    ittg_canvas_text(canvas, ittg_layout_name_line(layout, layout->ruler.y + 2),
                     ITTG_STYLE(SMALL, DIM_TEXT), "Time");
    if (view->series) {
        ittg_canvas_text(canvas, ittg_layout_name_line(layout, layout->frames.y),
                         ITTG_STYLE(SMALL, DIM_TEXT), view->series->name);
    }

    ittg_canvas_push_clip(canvas, both);
    draw_times(view, canvas);
    if (view->series)
        draw_frames(view, canvas);
    ittg_canvas_pop_clip(canvas);
}

/*
 * The frame-time strip: every frame of the series, and where the visible range is among them.
 */
#include "viewer/draw.h"

#include "analysis/text.h"

#include <math.h>

#define HEADROOM 16 /* Above the ceiling, for the signs of the columns that pass it. */
#define FOOTROOM 6
#define SIGN_ROOM 8
#define MIN_GAPPED_WIDTH 4
#define MIN_RANGE_WIDTH 3.0

static struct ittg_box plot_box(const struct ittg_view *view)
{
    struct ittg_box strip = view->layout.strip;
    return (struct ittg_box){strip.x, strip.y + HEADROOM,
                             view->strip.column_count * view->strip.column_width,
                             strip.height - HEADROOM - FOOTROOM};
}

static struct ittg_box bar_box(const struct ittg_view *view, size_t column, int64_t duration_ns)
{
    struct ittg_box plot = plot_box(view);
    double width = view->strip.column_width;
    double height = plot.height * fmin((double)duration_ns / view->strip.ceiling_ns, 1);
    double left = round((plot.x + column * width) * view->scale) / view->scale;
    double right = round((plot.x + (column + 1) * width) * view->scale) / view->scale;
    return (struct ittg_box){left, ittg_bottom(plot) - height,
                             right - left - (width >= MIN_GAPPED_WIDTH), height};
}

static void draw_overflow_sign(struct ittg_canvas *canvas, struct ittg_box bar)
{
    cairo_move_to(canvas->cr, bar.x + bar.width / 2, bar.y - 10);
    cairo_rel_line_to(canvas->cr, 4, 6);
    cairo_rel_line_to(canvas->cr, -8, 0);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_TEXT);
    cairo_fill(canvas->cr);
}

/* A bar that is cut short gets its duration beside its sign, unless the next sign is in the way. */
static void draw_overflow_signs(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box strip = view->layout.strip;
    double free_until_x = ittg_right(view->layout.window);
    for (size_t i = view->strip.column_count; i-- > 0;) {
        int64_t duration_ns = view->strip.columns[i].duration_ns;
        if ((double)duration_ns <= view->strip.ceiling_ns)
            continue;
        struct ittg_box bar = bar_box(view, i, duration_ns);
        draw_overflow_sign(canvas, bar);

        struct ittg_short_text duration = ittg_format_duration(duration_ns);
        double middle = bar.x + bar.width / 2;
        struct ittg_box label = {middle + SIGN_ROOM, strip.y + 2,
                                 ittg_canvas_text_width(canvas, ITTG_FONT_SMALL, duration.text),
                                 HEADROOM - 2};
        if (ittg_right(label) <= free_until_x)
            ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, TEXT), duration.text);
        free_until_x = middle - SIGN_ROOM;
    }
}

/* Returns whether any column has a GPU time. */
static bool draw_columns(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    bool has_gpu = false;
    for (size_t i = 0; i < view->strip.column_count; i++) {
        const struct ittg_frame_peak *peak = &view->strip.columns[i];
        bool hovered = view->hover.kind == ITTG_TARGET_FRAME && view->hover.index == peak->longest;
        struct ittg_box bar = bar_box(view, i, peak->duration_ns);
        ittg_canvas_fill(canvas, bar, hovered ? ITTG_COLOUR_TEXT : ITTG_COLOUR_FRAME);

        if (peak->gpu_busy_ns == ITTG_NO_TIME)
            continue;
        /* Only its top, so that it hides no frame that is shorter than its GPU work. */
        struct ittg_box level = bar_box(view, i, peak->gpu_busy_ns);
        level.y -= 1;
        level.height = 2;
        ittg_canvas_fill(canvas, level, ITTG_COLOUR_GPU);
        has_gpu = true;
    }
    return has_gpu;
}

/* Where a time falls in the strip, whose axis counts frames. */
static double strip_x(const struct ittg_view *view, int64_t time_ns)
{
    const struct ittg_series *series = view->series;
    size_t next = ittg_find_frame(series, 0, time_ns);
    double place = (double)next;
    if (next > 0 && time_ns < series->frames[next - 1].end_ns) {
        const struct ittg_frame *frame = &series->frames[next - 1];
        place -= (double)(frame->end_ns - time_ns) / (double)(frame->end_ns - frame->begin_ns);
    }
    struct ittg_box plot = plot_box(view);
    return plot.x + plot.width * place / (double)series->frame_count;
}

static void draw_visible_range(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box strip = view->layout.strip;
    double left = strip_x(view, ittg_view_time(view, strip.x));
    double right = strip_x(view, ittg_view_time(view, ittg_right(strip)));
    double width = fmax(right - left, MIN_RANGE_WIDTH);
    struct ittg_box range = {(left + right - width) / 2, strip.y + HEADROOM - 2, width,
                             strip.height - HEADROOM};
    ittg_canvas_fill(canvas, range, ittg_with_alpha(ITTG_COLOUR_HIGHLIGHT, 0x20));
    ittg_canvas_outline(canvas, range, ittg_with_alpha(ITTG_COLOUR_HIGHLIGHT, 0xb0));
}

static void draw_legend_entry(struct ittg_canvas *canvas, struct ittg_box line, double thickness,
                              uint32_t colour, const char *text)
{
    struct ittg_box sample = {line.x, line.y + (line.height - thickness) / 2, 10, thickness};
    ittg_canvas_fill(canvas, sample, colour);
    ittg_canvas_text(canvas, ittg_box_after(line, 17), ITTG_STYLE(SMALL, TEXT), text);
}

void ittg_draw_strip(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    if (!view->series) {
        ittg_canvas_text(canvas,
                         ittg_box_inset(ittg_layout_band(layout, layout->strip), ITTG_MARGIN, 0),
                         ITTG_STYLE(NORMAL, DIM_TEXT),
                         "This capture has no frames. A present, or an ITT frame, makes one.");
        return;
    }

    struct ittg_box plot = plot_box(view);
    ittg_canvas_fill(canvas, (struct ittg_box){plot.x, plot.y, layout->strip.width, 1},
                     ITTG_COLOUR_RULE);
    ittg_canvas_text(canvas, ittg_layout_name_line(layout, plot.y - ITTG_LINE_HEIGHT / 2.0),
                     ITTG_RIGHT_STYLE(SMALL, DIM_TEXT),
                     ittg_format_duration((int64_t)view->strip.ceiling_ns).text);
    ittg_canvas_text(canvas, ittg_layout_name_line(layout, ittg_bottom(plot) - 14),
                     ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), "0");

    bool has_gpu = draw_columns(view, canvas);
    draw_visible_range(view, canvas);
    draw_overflow_signs(view, canvas);

    struct ittg_box line = ittg_layout_name_line(layout, plot.y + 14);
    draw_legend_entry(canvas, line, 10, ITTG_COLOUR_FRAME, "Frame time");
    line.y += ITTG_LINE_HEIGHT;
    if (has_gpu)
        draw_legend_entry(canvas, line, 2, ITTG_COLOUR_GPU, "GPU busy");
}

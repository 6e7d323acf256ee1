/*
 * The frame-time strip: every frame of the series, and where the visible range is among them.
 */
#include "viewer/draw.h"

#include "analysis/text.h"

#include <math.h>

#define FOOTROOM 1
#define MIN_RANGE_WIDTH 3.0
#define MIN_LEVEL_SPACING 12
#define DASH 4
#define SAMPLE_ROOM 15
#define LEGEND_GAP 16

static struct ittg_box plot_box(const struct ittg_view *view)
{
    struct ittg_box strip = view->layout.strip;
    return (struct ittg_box){strip.x, strip.y + ITTG_STRIP_HEADROOM,
                             view->strip.column_count * view->strip.column_width,
                             strip.height - ITTG_STRIP_HEADROOM - FOOTROOM};
}

struct ittg_box ittg_strip_bar_box(const struct ittg_view *view, size_t column, int64_t duration_ns)
{
    struct ittg_box plot = plot_box(view);
    double width = view->strip.column_width;
    double height = plot.height * fmin((double)duration_ns / view->strip.ceiling_ns, 1);
    double left = round((plot.x + column * width) * view->scale) / view->scale;
    double right = round((plot.x + (column + 1) * width) * view->scale) / view->scale;
    return (struct ittg_box){left, ittg_bottom(plot) - height,
                             right - left - (width >= ITTG_MIN_GAPPED_WIDTH), height};
}

static void draw_dashes(struct ittg_canvas *canvas, struct ittg_box line, uint32_t colour)
{
    bool upright = line.height > line.width;
    for (int at = 0; at < fmax(line.width, line.height); at += 2 * DASH) {
        struct ittg_box dash = {line.x + !upright * at, line.y + upright * at,
                                upright ? 1 : fmin(DASH, line.width - at), upright ? DASH : 1};
        ittg_canvas_fill(canvas, dash, colour);
    }
}

/* Where frames share a column, the longest alone would paint the run in the colour of its hitches.
 */
static void draw_bars(const struct ittg_view *view, struct ittg_canvas *canvas, size_t index)
{
    const struct ittg_strip_column *column = &view->strip.columns[index];
    const struct ittg_frame *typical = &view->series->frames[column->typical];
    uint32_t longest_colour = ittg_frame_bound_colour(view, column->peak.longest);

    ittg_canvas_fill(canvas, ittg_strip_bar_box(view, index, column->peak.duration_ns),
                     ittg_mix(ITTG_COLOUR_BACKGROUND, longest_colour, 160));
    ittg_canvas_fill(canvas, ittg_strip_bar_box(view, index, typical->end_ns - typical->begin_ns),
                     ittg_frame_bound_colour(view, column->typical));
}

/* Returns whether any column has a GPU time. */
static bool draw_columns(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box plot = plot_box(view);
    bool has_gpu = false;

    for (size_t i = 0; i < view->strip.column_count; i++) {
        const struct ittg_frame_peak *peak = &view->strip.columns[i].peak;
        bool hovered = view->hover.kind == ITTG_TARGET_FRAME && view->hover.index == peak->longest;
        struct ittg_box bar = ittg_strip_bar_box(view, i, peak->duration_ns);
        draw_bars(view, canvas, i);
        if (hovered)
            ittg_canvas_fill(canvas, bar, ITTG_COLOUR_HIGHLIGHT);
        if (peak->follows_gap)
            draw_dashes(canvas, (struct ittg_box){bar.x - 1, plot.y, 1, plot.height},
                        ITTG_COLOUR_WARNING);

        if (peak->gpu_sure_ns == ITTG_NO_TIME)
            continue;
        /* Only its top, so that it hides no frame that is shorter than its GPU work. */
        struct ittg_box level = ittg_strip_bar_box(view, i, peak->gpu_sure_ns);
        level.height = 1;
        level.y = fmin(level.y, ittg_bottom(plot) - 1);
        ittg_canvas_fill(canvas, level, ittg_with_alpha(ITTG_COLOUR_TEXT, 0xb0));
        level.y += 1; /* A shadow, so that it shows on a pale bar. */
        ittg_canvas_fill(canvas, level, ittg_with_alpha(ITTG_COLOUR_BACKGROUND, 0x70));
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
    struct ittg_box range = {(left + right - width) / 2, strip.y + ITTG_STRIP_HEADROOM - 2, width,
                             strip.height - ITTG_STRIP_HEADROOM + 3};
    ittg_canvas_outline(canvas, range, ittg_with_alpha(ITTG_COLOUR_HIGHLIGHT, 0xe0));
}

/* Takes its room from the left of `line`. One that does not fit is left out, and gives false. */
static bool draw_legend_entry(struct ittg_canvas *canvas, struct ittg_box *line, double thickness,
                              uint32_t colour, const char *text)
{
    double width = SAMPLE_ROOM + ittg_canvas_text_width(canvas, ITTG_FONT_SMALL, text);
    if (width > line->width)
        return false;
    struct ittg_box sample = {line->x, line->y + (line->height - thickness) / 2, 10, thickness};
    if (colour == ITTG_COLOUR_HITCH)
        ittg_canvas_pointer(canvas, sample.x + 5, ittg_bottom(sample), 5, thickness, colour);
    else if (colour == ITTG_COLOUR_BUDGET)
        draw_dashes(canvas, sample, colour);
    else
        ittg_canvas_fill(canvas, sample, colour);
    ittg_canvas_text(canvas, ittg_box_after(*line, SAMPLE_ROOM), ITTG_STYLE(SMALL, DIM_TEXT), text);
    *line = ittg_box_after(*line, width + LEGEND_GAP);
    return true;
}

static char *format_share(const char *before, double share, const char *after)
{
    if (share > 0 && share < 0.01)
        return g_strdup_printf("%s <1%%%s", before, after);
    return g_strdup_printf("%s %.0f%%%s", before, floor(100 * share + 1e-9), after);
}

static void draw_legend(const struct ittg_view *view, struct ittg_canvas *canvas, bool has_gpu,
                        bool worst_is_labelled)
{
    static const char *const names[ITTG_BOUND_COUNT] = {"No verdict",    "CPU-bound",  "GPU-bound",
                                                        "Present-bound", "Sync-bound", "Idle"};
    const struct ittg_pacing *pacing = &view->digest->pacing;
    struct ittg_box line = view->layout.legend;

    for (int i = 1; i <= ITTG_BOUND_COUNT; i++) {
        enum ittg_bound bound = i % ITTG_BOUND_COUNT;
        g_autofree char *text = format_share(
            names[bound], (double)pacing->by_bound[bound] / (double)pacing->frames, "");
        if (pacing->by_bound[bound])
            draw_legend_entry(canvas, &line, 10, ittg_bound_colour(bound), text);
    }

    g_autofree char *budget =
        g_strdup_printf("Budget %s:", ittg_format_duration(view->budget_ns).text);
    g_autofree char *over = format_share(budget, view->share_over_budget, " over");
    draw_legend_entry(canvas, &line, 1, ITTG_COLOUR_BUDGET, over);
    if (has_gpu)
        draw_legend_entry(canvas, &line, 1, ITTG_COLOUR_TEXT, "GPU busy");
    const struct ittg_hitch *worst = ittg_digest_hitch_at(view->digest, view->digest->worst_frame);
    if (worst) {
        g_autofree char *with_worst = g_strconcat(
            "Hitch; the worst is ", ittg_format_duration(worst->duration_ns).text, NULL);
        if (worst_is_labelled ||
            !draw_legend_entry(canvas, &line, 9, ITTG_COLOUR_HITCH, with_worst))
            draw_legend_entry(canvas, &line, 9, ITTG_COLOUR_HITCH, "Hitch");
    }
    if (ittg_view_is_start_up(view, 0))
        draw_legend_entry(canvas, &line, 10, ITTG_COLOUR_START_UP, "Start-up, not counted");
}

static void draw_level_label(const struct ittg_view *view, struct ittg_canvas *canvas, double y,
                             uint32_t colour, int64_t ns)
{
    ittg_canvas_text(canvas, ittg_layout_name_line(&view->layout, y - ITTG_LINE_HEIGHT / 2.0),
                     (struct ittg_style){ITTG_FONT_SMALL, colour, true},
                     ittg_format_duration(ns).text);
}

static void draw_levels(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box line = {view->layout.strip.x, plot_box(view).y, view->layout.strip.width, 1};
    double budget_y = ittg_strip_bar_box(view, 0, view->budget_ns).y;
    bool budget_shows = (double)view->budget_ns <= view->strip.ceiling_ns;

    ittg_canvas_fill(canvas, line, ittg_with_alpha(ITTG_COLOUR_DIM_TEXT, 0x30));
    if (!budget_shows || budget_y - line.y >= MIN_LEVEL_SPACING)
        draw_level_label(view, canvas, line.y, ITTG_COLOUR_DIM_TEXT,
                         (int64_t)view->strip.ceiling_ns);
    if (!budget_shows)
        return;
    line.y = budget_y;
    ittg_canvas_fill(canvas, line, ITTG_COLOUR_BACKGROUND); /* So that it shows on any bar. */
    draw_dashes(canvas, line, ITTG_COLOUR_BUDGET);
    draw_level_label(view, canvas, line.y, ITTG_COLOUR_BUDGET, view->budget_ns);
}

void ittg_draw_strip(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    if (!view->series)
        return;
    bool has_gpu = draw_columns(view, canvas);
    draw_levels(view, canvas);
    draw_visible_range(view, canvas);
    bool worst_is_labelled = ittg_draw_strip_marks(view, canvas);
    draw_legend(view, canvas, has_gpu, worst_is_labelled);
    ittg_canvas_text(canvas, ittg_layout_name_line(&view->layout, view->layout.legend.y),
                     ITTG_STYLE(SMALL, DIM_TEXT), has_gpu ? "Frame times" : "No GPU times");
}

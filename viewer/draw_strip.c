/* Draws the frame-time strip: every frame of the series, and where the visible range is. */
#include "viewer/draw_parts.h"

#include "analysis/text.h"
#include "viewer/draw_contents.h"

#include <math.h>

#define FOOTROOM 1
#define MIN_RANGE_WIDTH 3.0
#define MIN_LEVEL_SPACING 12
#define DASH 4
#define SAMPLE_ROOM 15
#define LEGEND_GAP 16
#define SIGN_ROOM 8

static struct ittg_box plot_box(const struct ittg_view *view)
{
    struct ittg_box strip = view->layout.strip;
    return (struct ittg_box){strip.x, strip.y + ITTG_STRIP_HEADROOM,
                             view->strip.column_count * view->strip.column_width,
                             strip.height - ITTG_STRIP_HEADROOM - FOOTROOM};
}

static struct ittg_box bar_box(const struct ittg_view *view, size_t column, int64_t duration_ns)
{
    struct ittg_box plot = plot_box(view);
    double width = view->strip.column_width;
    double height = plot.height * fmin((double)duration_ns / view->strip.ceiling_ns, 1);
    double left = round((plot.x + column * width) * view->scale) / view->scale;
    double right = round((plot.x + (column + 1) * width) * view->scale) / view->scale;
    return (struct ittg_box){left, ittg_box_bottom(plot) - height,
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

/* A typical frame is drawn over the longest, or the whole run would take its hitches' colour. */
static void draw_bars(const struct ittg_view *view, struct ittg_canvas *canvas, size_t index)
{
    const struct ittg_strip_column *column = &view->strip.columns[index];
    const struct ittg_frame *typical = &view->series->frames[column->typical];
    uint32_t longest_colour = ittg_draw_frame_colour(view, column->peak.longest);

    ittg_canvas_fill(canvas, bar_box(view, index, column->peak.duration_ns),
                     ittg_colour_mix(ITTG_COLOUR_BACKGROUND, longest_colour, 160));
    ittg_canvas_fill(canvas, bar_box(view, index, typical->end_ns - typical->begin_ns),
                     ittg_draw_frame_colour(view, column->typical));
}

/* Returns whether any column has a GPU time. */
static bool draw_columns(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box plot = plot_box(view);
    bool has_gpu = false;

    for (size_t i = 0; i < view->strip.column_count; i++) {
        const struct ittg_frame_peak *peak = &view->strip.columns[i].peak;
        bool hovered = view->hover.kind == ITTG_ELEMENT_FRAME && view->hover.index == peak->longest;
        struct ittg_box bar = bar_box(view, i, peak->duration_ns);
        draw_bars(view, canvas, i);
        if (hovered)
            ittg_canvas_fill(canvas, bar, ITTG_COLOUR_HIGHLIGHT);
        if (peak->follows_gap)
            draw_dashes(canvas, (struct ittg_box){bar.x - 1, plot.y, 1, plot.height},
                        ITTG_COLOUR_WARNING);

        if (peak->gpu_sure_ns == ITTG_NO_TIME)
            continue;
        /* Only the top is drawn, so that it hides no frame that is shorter than its GPU work. */
        struct ittg_box level = bar_box(view, i, peak->gpu_sure_ns);
        level.height = 1;
        level.y = fmin(level.y, ittg_box_bottom(plot) - 1);
        ittg_canvas_fill(canvas, level, ittg_colour_alpha(ITTG_COLOUR_TEXT, 0xb0));
        level.y += 1; /* A shadow, so that it shows on a pale bar. */
        ittg_canvas_fill(canvas, level, ittg_colour_alpha(ITTG_COLOUR_BACKGROUND, 0x70));
        has_gpu = true;
    }
    return has_gpu;
}

/* Where a time falls in the strip, whose axis counts frames. */
static double strip_x(const struct ittg_view *view, int64_t time_ns)
{
    const struct ittg_series *series = view->series;
    size_t next = ittg_series_find_frame(series, 0, time_ns);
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
    double right = strip_x(view, ittg_view_time(view, ittg_box_right(strip)));
    double width = fmax(right - left, MIN_RANGE_WIDTH);
    struct ittg_box range = {(left + right - width) / 2, strip.y + ITTG_STRIP_HEADROOM - 2, width,
                             strip.height - ITTG_STRIP_HEADROOM + 3};
    ittg_canvas_outline(canvas, range, ittg_colour_alpha(ITTG_COLOUR_HIGHLIGHT, 0xe0));
}

/* ---- The marks above the strip ---- */

static double middle_of(const struct ittg_view *view, size_t column)
{
    struct ittg_box bar = bar_box(view, column, 0);
    return bar.x + bar.width / 2;
}

/* A hitch gets a mark unless a worse one is in the way. */
static const struct ittg_hitch *marked_hitch(const struct ittg_view *view, size_t column)
{
    const struct ittg_hitch *hitch = view->strip.columns[column].hitch;
    double x = middle_of(view, column) - view->layout.strip.x;
    return hitch && hitch == ittg_strip_hitch_near(&view->strip, x) ? hitch : NULL;
}

static struct ittg_box label_after(const struct ittg_view *view, size_t column, const char *text)
{
    return (struct ittg_box){middle_of(view, column) + SIGN_ROOM, view->layout.strip.y + 1,
                             ittg_text_line_width(ITTG_FONT_SMALL, text), ITTG_STRIP_HEADROOM - 3};
}

static bool is_within(double x, struct ittg_box box, double margin)
{
    return x > box.x - margin && x < ittg_box_right(box) + margin;
}

/* A label must be plainly nearer to its own mark than to another hitch's. */
static bool has_room(const struct ittg_view *view, struct ittg_box label, size_t own_column)
{
    for (size_t i = 0; i < view->strip.column_count; i++) {
        if (i != own_column && marked_hitch(view, i) &&
            is_within(middle_of(view, i), label, 2 * SIGN_ROOM))
            return false;
    }
    return label.x >= view->layout.strip.x &&
           ittg_box_right(label) <= ittg_box_right(view->layout.window);
}

/* The label goes after its mark, or else before it. Returns its box, or all zero with no room. */
static struct ittg_box label_worst_hitch(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    for (size_t i = 0; i < view->strip.column_count; i++) {
        const struct ittg_hitch *hitch = view->strip.columns[i].hitch;
        if (!hitch || hitch->index != view->digest->worst_frame)
            continue;

        struct ittg_short_text text = ittg_format_duration(hitch->duration_ns);
        struct ittg_box label = label_after(view, i, text.text);
        if (!has_room(view, label, i))
            label.x -= label.width + 2 * SIGN_ROOM;
        if (!has_room(view, label, i))
            break;
        ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, TEXT), text.text);
        return label;
    }
    return (struct ittg_box){0};
}

static bool label_if_room(const struct ittg_view *view, struct ittg_canvas *canvas, size_t column,
                          const char *text, double free_until_x)
{
    struct ittg_box label = label_after(view, column, text);
    if (ittg_box_right(label) + SIGN_ROOM > free_until_x)
        return false;
    ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, DIM_TEXT), text);
    return true;
}

static void label_frame(const struct ittg_view *view, struct ittg_canvas *canvas, size_t column,
                        size_t index, double free_until_x)
{
    const struct ittg_frame *frame = &view->series->frames[index];
    struct ittg_short_text time = ittg_format_duration(frame->end_ns - frame->begin_ns);

    if (ittg_view_is_start_up(view, index)) {
        g_autofree char *text = g_strconcat("Start-up, ", time.text, NULL);
        if (label_if_room(view, canvas, column, text, free_until_x))
            return;
    }
    label_if_room(view, canvas, column, time.text, free_until_x);
}

/* Nothing covers anything else: hitches' marks have the first claim on the room, then the worst
 * hitch's label, and then the rest. Returns whether that label had room. */
static bool draw_marks(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box worst = label_worst_hitch(view, canvas);
    double y = view->layout.strip.y + ITTG_STRIP_HEADROOM;
    double free_until_x = ittg_box_right(view->layout.window);

    for (size_t i = view->strip.column_count; i-- > 0;) {
        const struct ittg_strip_column *column = &view->strip.columns[i];
        const struct ittg_hitch *hitch = marked_hitch(view, i);
        bool cut_short =
            !column->hitch && (double)column->peak.duration_ns > view->strip.ceiling_ns;
        if (!hitch && !cut_short)
            continue;

        double middle = middle_of(view, i);
        if (worst.width > 0 && middle < ittg_box_right(worst) + SIGN_ROOM)
            free_until_x = fmin(free_until_x, worst.x - SIGN_ROOM);
        if (hitch)
            ittg_canvas_triangle(canvas, middle, y - 3, 5, 9, ITTG_COLOUR_HITCH);
        else if (middle < free_until_x)
            ittg_canvas_triangle(canvas, middle, y - 10, 4, -6, ITTG_COLOUR_DIM_TEXT);
        else
            continue;
        if (!hitch || hitch->index != view->digest->worst_frame)
            label_frame(view, canvas, i, hitch ? hitch->index : column->peak.longest, free_until_x);
        free_until_x = fmin(free_until_x, middle - SIGN_ROOM);
    }
    return worst.width > 0;
}

/* ---- The legend and the levels ---- */

/* Takes its room from the left of `line`. One that does not fit is left out, and gives false. */
static bool draw_legend_entry(struct ittg_canvas *canvas, struct ittg_box *line, double thickness,
                              uint32_t colour, const char *text)
{
    double width = SAMPLE_ROOM + ittg_text_line_width(ITTG_FONT_SMALL, text);
    if (width > line->width)
        return false;
    struct ittg_box sample = {line->x, line->y + (line->height - thickness) / 2, 10, thickness};
    if (colour == ITTG_COLOUR_HITCH)
        ittg_canvas_triangle(canvas, sample.x + 5, ittg_box_bottom(sample), 5, thickness, colour);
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
    const struct ittg_pacing *pacing = &view->digest->verdict.pacing;
    struct ittg_box line = view->layout.legend;

    for (int i = 1; i <= ITTG_BOUND_COUNT; i++) {
        enum ittg_bound bound = i % ITTG_BOUND_COUNT;
        g_autofree char *text = format_share(names[bound], pacing->judgement.shares[bound], "");
        if (pacing->judgement.shares[bound] > 0)
            draw_legend_entry(canvas, &line, 10, ittg_colour_of_bound(bound), text);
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
    double budget_y = bar_box(view, 0, view->budget_ns).y;
    bool budget_shows = (double)view->budget_ns <= view->strip.ceiling_ns;

    ittg_canvas_fill(canvas, line, ittg_colour_alpha(ITTG_COLOUR_DIM_TEXT, 0x30));
    if (!budget_shows || budget_y - line.y >= MIN_LEVEL_SPACING)
        draw_level_label(view, canvas, line.y, ITTG_COLOUR_DIM_TEXT,
                         (int64_t)view->strip.ceiling_ns);
    if (!budget_shows)
        return;
    line.y = budget_y;
    ittg_canvas_fill(canvas, line, ITTG_COLOUR_BACKGROUND); /* The dashes must show on any bar. */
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
    bool worst_is_labelled = draw_marks(view, canvas);
    draw_legend(view, canvas, has_gpu, worst_is_labelled);
    ittg_canvas_text(canvas, ittg_layout_name_line(&view->layout, view->layout.legend.y),
                     ITTG_STYLE(SMALL, DIM_TEXT), has_gpu ? "Frame times" : "No GPU times");
}

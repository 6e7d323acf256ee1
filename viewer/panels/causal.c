/* The Causal tab: what is worth making faster, ranked, and the curve of the chosen one. */
#include "analysis/causal/wording.h"
#include "analysis/text.h"
#include "viewer/axis.h"
#include "viewer/panels/tab.h"

#include <math.h>

#define MAX_LIST_WIDTH 480.0
#define MIN_WIDTH_FOR_SPARK 320
#define MAX_PLOT_WIDTH 620.0
#define MIN_PLOT_HEIGHT 120.0
#define MAX_PLOT_HEIGHT 420.0
#define MIN_WIDTH_FOR_NOTES 720
#define NOTES_WIDTH 320.0
#define SPARK_WIDTH 56.0
#define AXIS_WIDTH 48.0
#define TICK_HEIGHT 16.0

struct gain_axis {
    double low_pct, high_pct;
};

struct causal_job {
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    struct ittg_causal *causal;
    struct gain_axis axis; /* Holds every target's best gain, so that the curves compare. */
    bool many_points;
};

struct causal_tab {
    struct ittg_job *job;
    size_t chosen;
    struct ittg_ui_scroll list, details;
};

static const struct ittg_estimate *estimate_of(const struct ittg_curve *curve, size_t index)
{
    return &g_array_index(curve->estimates, struct ittg_estimate, index);
}

static struct gain_axis widen(struct gain_axis axis, const struct ittg_curve *curve,
                              bool for_errors)
{
    for (guint i = 0; i < curve->estimates->len; i++) {
        const struct ittg_estimate *estimate = estimate_of(curve, i);
        double error_pct = for_errors ? fmax(estimate->error_pct, 0) : 0;
        axis.low_pct = fmin(axis.low_pct, fmax(estimate->gain_pct - error_pct, -100));
        axis.high_pct = fmax(axis.high_pct, fmin(estimate->gain_pct + error_pct, 100));
    }
    return axis;
}

static void make_profile(void *data)
{
    struct causal_job *job = data;
    const GPtrArray *curves =
        (job->causal = ittg_causal_profile(job->timeline, &job->selection))->curves;

    job->axis.high_pct = 5;
    for (guint i = 0; i < curves->len; i++) {
        const struct ittg_curve *curve = curves->pdata[i], *first = curves->pdata[0];
        job->many_points |= !g_str_equal(curve->point, first->point);
        job->axis.high_pct = widen(job->axis, curve, false).high_pct;
    }
}

static void clear_profile(void *data)
{
    g_clear_pointer(&((struct causal_job *)data)->causal, ittg_causal_free);
}

static void choose(struct ittg_ui *ui G_GNUC_UNUSED, void *state, size_t index)
{
    struct causal_tab *causal = state;
    causal->chosen = index;
    ittg_ui_scroll_to_row(&causal->list, index);
}

static void step(struct ittg_ui *ui, void *state, int direction)
{
    struct causal_tab *causal = state;
    const struct causal_job *job = ittg_job_result(causal->job);
    if (job && job->causal->curves->len)
        choose(ui, causal,
               ittg_tab_next_choice(causal->chosen, direction, job->causal->curves->len));
}

/* ---- A curve ---- */

static double x_of(struct ittg_box plot, double speedup_pct)
{
    return plot.x + plot.width * speedup_pct / 100;
}

static double y_of(struct gain_axis axis, struct ittg_box plot, double gain_pct)
{
    double share = (axis.high_pct - gain_pct) / (axis.high_pct - axis.low_pct);
    return plot.y + plot.height * CLAMP(share, 0, 1);
}

static void draw_curve(struct ittg_canvas *canvas, struct gain_axis axis,
                       const struct ittg_curve *curve, struct ittg_box plot, uint32_t colour)
{
    for (guint i = 0; i < curve->estimates->len; i++)
        cairo_line_to(canvas->cr, x_of(plot, estimate_of(curve, i)->speedup_pct),
                      y_of(axis, plot, estimate_of(curve, i)->gain_pct));
    ittg_canvas_stroke(canvas, 1.5, colour);
}

static void draw_axes(struct ittg_canvas *canvas, struct gain_axis axis, struct ittg_box plot)
{
    double step_pct = ittg_axis_step((axis.high_pct - axis.low_pct) * 22 / plot.height);
    char text[16];

    for (int i = (int)ceil(axis.low_pct / step_pct); i * step_pct <= axis.high_pct; i++) {
        double y = y_of(axis, plot, i * step_pct);
        g_snprintf(text, sizeof(text), "%g%%", i * step_pct);
        ittg_canvas_fill(canvas, (struct ittg_box){plot.x, y, plot.width, 1},
                         i ? ITTG_COLOUR_RULE : ITTG_COLOUR_OUTLINE);
        ittg_canvas_text(canvas,
                         (struct ittg_box){plot.x - AXIS_WIDTH, y - TICK_HEIGHT / 2, AXIS_WIDTH - 7,
                                           TICK_HEIGHT},
                         ITTG_RIGHT_STYLE(SMALL, DIM_TEXT), text);
    }
    for (int pct = 0; pct <= 100; pct += plot.width > 220 ? 25 : 50) {
        g_snprintf(text, sizeof(text), "%d%%", pct);
        double width = ittg_text_line_width(ITTG_FONT_SMALL, text);
        ittg_canvas_text(canvas,
                         (struct ittg_box){x_of(plot, pct) - width / 2, ittg_box_bottom(plot) + 4,
                                           AXIS_WIDTH, TICK_HEIGHT},
                         ITTG_STYLE(SMALL, DIM_TEXT), text);
    }
}

static char *format_gain(const struct ittg_estimate *estimate)
{
    double gain_pct = fabs(estimate->gain_pct) < 0.05 ? 0 : estimate->gain_pct;
    return isnan(estimate->error_pct)
               ? g_strdup_printf("%.1f%%", gain_pct)
               : g_strdup_printf("%.1f%% ± %.1f", gain_pct, estimate->error_pct);
}

/* Returns the one under the pointer, or NULL. */
static const struct ittg_estimate *draw_estimates(struct ittg_ui *ui, struct causal_tab *causal,
                                                  const struct ittg_curve *curve,
                                                  struct gain_axis axis, struct ittg_box plot)
{
    const struct ittg_estimate *hovered = NULL;

    draw_curve(ui->canvas, axis, curve, plot, ITTG_COLOUR_ACCENT);
    for (guint i = 0; i < curve->estimates->len; i++) {
        const struct ittg_estimate *estimate = estimate_of(curve, i);
        double x = ittg_canvas_snap(ui->canvas, x_of(plot, estimate->speedup_pct));
        double y = y_of(axis, plot, estimate->gain_pct);
        if (estimate->error_pct > 0) {
            double top = y_of(axis, plot, estimate->gain_pct + estimate->error_pct);
            double bottom = y_of(axis, plot, estimate->gain_pct - estimate->error_pct);
            ittg_canvas_fill(ui->canvas, (struct ittg_box){x, top, 1, bottom - top},
                             ITTG_COLOUR_TEXT);
            ittg_canvas_fill(ui->canvas, (struct ittg_box){x - 3, top, 7, 1}, ITTG_COLOUR_TEXT);
            ittg_canvas_fill(ui->canvas, (struct ittg_box){x - 3, bottom, 7, 1}, ITTG_COLOUR_TEXT);
        }
        ittg_canvas_fill_rounded(ui->canvas, (struct ittg_box){x - 2, y - 2.5, 5, 5}, 2.5,
                                 ITTG_COLOUR_ACCENT);
        if (ittg_ui_row(ui, (struct ittg_box){x - 8, plot.y, 17, plot.height}, false,
                        (struct ittg_ui_click){choose, causal, causal->chosen}))
            hovered = estimate;
    }
    return hovered;
}

static void draw_reasons(struct ittg_ui *ui, const struct ittg_causal *causal,
                         struct ittg_style style, struct ittg_box *box)
{
    for (guint i = 0; i < causal->reasons->len; i++) {
        g_autofree char *reason = ittg_text_escape(causal->reasons->pdata[i]);
        box->y += ittg_ui_paragraph(ui, *box, style, reason) + 4;
        ittg_ui_title_append(ui, "Note", reason);
    }
}

static void draw_plot(struct ittg_ui *ui, struct causal_tab *causal, const struct causal_job *job,
                      struct ittg_box plot)
{
    const struct ittg_curve *curve = job->causal->curves->pdata[causal->chosen];
    struct gain_axis axis = widen(job->axis, curve, true);
    struct ittg_box caption = ittg_box_take_top(&plot, TICK_HEIGHT);

    plot = (struct ittg_box){plot.x + AXIS_WIDTH, plot.y + 10, plot.width - AXIS_WIDTH - 18,
                             plot.height - 14 - TICK_HEIGHT};
    draw_axes(ui->canvas, axis, plot);
    const struct ittg_estimate *hovered = draw_estimates(ui, causal, curve, axis, plot);
    if (!hovered) {
        ittg_canvas_text(ui->canvas, caption, ITTG_STYLE(SMALL, DIM_TEXT),
                         "Gain against speed-up, with 95% intervals");
        return;
    }
    g_autofree char *gain = format_gain(hovered);
    g_autofree char *text =
        g_strdup_printf("A speed-up of %g%% gains %s", hovered->speedup_pct, gain);
    ittg_canvas_text(ui->canvas, caption, ITTG_STYLE(SMALL, TEXT), text);
    ittg_ui_title_append(ui, "Estimate", text);
}

/* What the curve is of, and how far to trust it. Returns the bottom of the text. */
static double draw_notes(struct ittg_ui *ui, const struct ittg_causal *causal,
                         const struct ittg_curve *curve, struct ittg_box box)
{
    g_autofree char *point = ittg_curve_point_heading(curve);

    box.y += ittg_ui_paragraph(ui, box, ITTG_STYLE(NORMAL, TEXT), point) + 4;
    ittg_ui_title_append(ui, "Point", point);
    draw_reasons(ui, causal, ITTG_STYLE(SMALL, WARNING), &box);
    return box.y + ittg_ui_paragraph(ui, box, ITTG_STYLE(SMALL, DIM_TEXT),
                                     ittg_causal_method_limits(curve->method));
}

static void draw_details(struct ittg_ui *ui, struct causal_tab *causal,
                         const struct causal_job *job, struct ittg_box box)
{
    const struct ittg_curve *curve = job->causal->curves->pdata[causal->chosen];
    g_autofree char *sentence = ittg_curve_sentence(curve);
    struct ittg_box origin = ittg_ui_begin_scroll(ui, &causal->details, box);
    struct ittg_box room = ittg_box_inset(origin, ITTG_MARGIN, 4), notes = room;
    bool beside = room.width >= MIN_WIDTH_FOR_NOTES;

    sentence[0] = g_ascii_toupper(sentence[0]);
    room.width = fmin(room.width - (beside ? NOTES_WIDTH : 0), MAX_PLOT_WIDTH);
    ittg_box_take_top(&room, ittg_ui_paragraph(ui, room, ITTG_STYLE(BOLD, TEXT), sentence));
    ittg_ui_title_append(ui, "Curve", sentence);
    ittg_ui_title_append(ui, "Method", ittg_causal_method_name(curve->method));

    /* Below the plot, the notes' first line stays in sight. */
    double height =
        CLAMP(room.height - (beside ? 0 : ITTG_ROW_HEIGHT), MIN_PLOT_HEIGHT, MAX_PLOT_HEIGHT);
    draw_plot(ui, causal, job, ittg_box_take_top(&room, height));
    notes = beside ? ittg_box_after(notes, room.width + ITTG_MARGIN) : room;
    notes.width = fmin(notes.width, MAX_PLOT_WIDTH);
    double bottom = fmax(room.y, draw_notes(ui, job->causal, curve, notes));
    ittg_ui_end_scroll(ui, &causal->details, 0, bottom - origin.y);
}

/* ---- The list ---- */

static void draw_target(struct ittg_ui *ui, const struct causal_job *job,
                        const struct ittg_curve *curve, struct ittg_box line)
{
    struct ittg_estimate headline = ittg_curve_headline(curve);
    g_autofree char *figure = format_gain(&headline);
    /* A curve may stop short of the heading's 50%. */
    g_autofree char *gain = headline.speedup_pct == 50
                                ? g_strdup(figure)
                                : g_strdup_printf("%s at %g%%", figure, headline.speedup_pct);
    g_autofree char *about = g_strdup_printf(
        "%s%s%s, by %s", ittg_curve_kind_name(curve->kind), job->many_points ? " for " : "",
        job->many_points ? curve->point : "", ittg_causal_method_name(curve->method));

    line = ittg_box_inset(line, ITTG_MARGIN, 0);
    if (line.width >= MIN_WIDTH_FOR_SPARK)
        draw_curve(ui->canvas, widen(job->axis, curve, false), curve,
                   ittg_box_inset(ittg_box_take(&line, SPARK_WIDTH), 8, 3), ITTG_COLOUR_ACCENT);
    line.width -= 10 + ittg_canvas_text(ui->canvas, line, ITTG_RIGHT_STYLE(NORMAL, TEXT), gain);
    ittg_box_take(&line,
                  10 + ittg_canvas_text(ui->canvas, line, ITTG_STYLE(NORMAL, TEXT), curve->name));
    if (line.width > 50)
        ittg_canvas_text(ui->canvas, line, ITTG_STYLE(SMALL, DIM_TEXT), about);
}

static void draw_list(struct ittg_ui *ui, struct causal_tab *causal, const struct causal_job *job,
                      struct ittg_box box)
{
    const GPtrArray *curves = job->causal->curves;
    struct ittg_box headings = ittg_box_inset(ittg_ui_headings(ui, &box), ITTG_MARGIN, 0);

    ittg_canvas_text(ui->canvas, headings, ITTG_STYLE(BOLD, DIM_TEXT), "target");
    ittg_canvas_text(ui->canvas, headings, ITTG_RIGHT_STYLE(BOLD, DIM_TEXT), "gain if halved");
    struct ittg_ui_list list = ittg_ui_begin_list(ui, &causal->list, box, curves->len);
    for (size_t i = list.first; i < list.end; i++) {
        ittg_ui_row(ui, ittg_ui_list_row(&list, i), i == causal->chosen,
                    (struct ittg_ui_click){choose, causal, i});
        draw_target(ui, job, curves->pdata[i], ittg_ui_list_row(&list, i));
    }
    ittg_ui_end_list(ui, &list, 0);
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    static const struct ittg_job_kind kind = {sizeof(struct causal_job), make_profile,
                                              clear_profile};
    struct causal_tab *causal = state;

    if (!causal->job)
        causal->job = ittg_job_start(
            ui->pool, &kind, &(struct causal_job){ui->view->timeline, .selection = ui->selection});
    const struct causal_job *job = ittg_ui_await(ui, box, causal->job);
    if (!job)
        return;

    guint count = job->causal->curves->len;
    ittg_ui_title_append(ui, "Targets", ittg_format_count(count).text);
    if (!count) {
        struct ittg_box origin = ittg_ui_begin_scroll(ui, &causal->details, box);
        struct ittg_box room = ittg_box_inset(origin, ITTG_MARGIN, 8);
        room.width = fmin(room.width, MAX_PLOT_WIDTH);
        room.y += ittg_ui_paragraph(ui, room, ITTG_STYLE(BOLD, TEXT), "No curves");
        draw_reasons(ui, job->causal, ITTG_STYLE(NORMAL, DIM_TEXT), &room);
        ittg_ui_end_scroll(ui, &causal->details, 0, room.y - origin.y);
        return;
    }
    causal->chosen = MIN(causal->chosen, count - 1);
    draw_list(ui, causal, job, ittg_box_take(&box, round(fmin(box.width * 0.48, MAX_LIST_WIDTH))));
    ittg_canvas_fill(ui->canvas, ittg_box_take(&box, 1), ITTG_COLOUR_RULE);
    draw_details(ui, causal, job, box);
}

static void forget(void *state)
{
    ittg_job_drop(&((struct causal_tab *)state)->job);
}

const struct ittg_tab ittg_causal_tab = {
    "Causal", sizeof(struct causal_tab), draw, forget, .step = step,
};

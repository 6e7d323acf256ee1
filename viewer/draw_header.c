/* The answer in words: the verdict, its advice or a hitch's cause, and the capture's warnings. */
#include "viewer/draw_parts.h"

#include "analysis/experiments.h"
#include "viewer/details.h"

#define GAP 16
#define MIN_DESCRIPTION_WIDTH 80

/* The verdict has the first claim on the line, and what was recorded takes the rest. */
static void draw_title(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box line = ittg_box_inset(view->layout.title, ITTG_MARGIN, 0);
    g_autofree char *file = g_filename_display_basename(view->path);
    g_autofree char *description = ittg_details_of_capture(view);
    g_autofree char *both = g_strconcat(file, ITTG_SEPARATOR, description, NULL);

    if (view->panels)
        line.width -= ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, TEXT), "? keys") + GAP;
    if (view->status)
        line.width -=
            ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(BOLD, WARNING), view->status) + GAP;
    if (view->digest) {
        struct ittg_box chip = {line.x, line.y + line.height / 2 - 6, 12, 12};
        ittg_canvas_fill_rounded(
            canvas, chip, 3,
            ittg_series_is_frozen(view->series)
                ? ITTG_COLOUR_HITCH
                : ittg_colour_of_bound(view->digest->verdict.pacing.typical.bound));
        line = ittg_box_after(line, chip.width + 8);
    }
    const char *headline = view->digest ? view->digest->headline : file;
    line = ittg_box_after(line,
                          ittg_canvas_text(canvas, line, ITTG_STYLE(LARGE, TEXT), headline) + GAP);
    if (line.width >= MIN_DESCRIPTION_WIDTH)
        ittg_canvas_text(canvas, line, ITTG_RIGHT_STYLE(SMALL, DIM_TEXT),
                         view->digest ? both : description);
}

static void draw_button(const struct ittg_view *view, struct ittg_canvas *canvas, size_t index)
{
    struct ittg_box box = view->layout.buttons[index];
    bool hovered = view->hover.kind == ITTG_ELEMENT_BUTTON && view->hover.index == index;
    bool hitches = view->digest->hitch_count > 0;
    const char *label = index == ITTG_BUTTON_PREVIOUS ? "‹"
                        : index == ITTG_BUTTON_NEXT   ? "›"
                        : hitches                     ? "Worst hitch (H)"
                                                      : "Longest (H)";
    uint32_t fill = hitches && index == ITTG_BUTTON_WORST
                        ? ittg_colour_mix(ITTG_COLOUR_PANEL, ITTG_COLOUR_HITCH, 96)
                        : ITTG_COLOUR_FRAME_BOX;
    struct ittg_style style =
        index == ITTG_BUTTON_WORST ? ITTG_STYLE(NORMAL, TEXT) : ITTG_STYLE(LARGE, TEXT);

    ittg_canvas_fill_rounded(canvas, box, 4,
                             ittg_colour_mix(fill, ITTG_COLOUR_HIGHLIGHT, hovered * 32));
    double spare = box.width - ittg_text_line_width(style.font, label);
    ittg_canvas_text(canvas, ittg_box_after(box, MAX(spare / 2, 0)), style, label);
}

static void draw_answer(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_box *buttons = view->layout.buttons;
    struct ittg_box line = {ITTG_MARGIN, buttons->y, buttons->x - 2 * ITTG_MARGIN, buttons->height};

    if (!view->digest) {
        ittg_canvas_text(
            canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT),
            ittg_experiment_delays(view->timeline)
                ? "What is worth making faster, by the experiments of itt-trace causal."
                : "This capture has no frames. A present, or an ITT frame, makes one.");
        return;
    }
    for (size_t i = 0; i < ITTG_BUTTON_COUNT && buttons[i].width > 0; i++)
        draw_button(view, canvas, i);
    if (view->explained.text) {
        ittg_canvas_triangle(canvas, line.x + 6, line.y + line.height / 2 + 5, 5, 9,
                             view->digest->hitch_count ? ITTG_COLOUR_HITCH : ITTG_COLOUR_DIM_TEXT);
        ittg_canvas_text(canvas, ittg_box_after(line, 20), ITTG_STYLE(BOLD, TEXT),
                         view->explained.text);
    } else {
        ittg_canvas_text(canvas, ittg_box_after(line, 20), ITTG_STYLE(NORMAL, DIM_TEXT),
                         view->digest->advice);
    }
}

static void draw_notices(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box box = view->layout.notices;
    ittg_canvas_fill(canvas, box, ITTG_COLOUR_WARNING_PANEL);
    ittg_canvas_fill(canvas, (struct ittg_box){box.x, box.y, 3, box.height}, ITTG_COLOUR_WARNING);

    size_t count = ittg_view_notice_count(view);
    size_t total = g_strv_length(view->timeline->warnings);
    g_autofree char *more =
        g_strdup_printf("%zu more warnings are on standard error.", total - count + 1);
    struct ittg_box line = {ITTG_MARGIN, box.y + (box.height - count * ITTG_LINE_HEIGHT) / 2,
                            box.width - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
    for (size_t i = 0; i < count; i++, line.y += ITTG_LINE_HEIGHT) {
        ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, WARNING),
                         i + 1 == count && total > count ? more : view->timeline->warnings[i]);
    }
}

void ittg_draw_header(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    ittg_canvas_fill(canvas, view->layout.title, ITTG_COLOUR_PANEL);
    ittg_canvas_fill(canvas, view->layout.answer, ITTG_COLOUR_PANEL);
    draw_title(view, canvas);
    draw_answer(view, canvas);
    draw_notices(view, canvas);
}

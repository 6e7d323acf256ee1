/*
 * What floats above the picture: the details of what is under the pointer, and the list of keys.
 */
#include "viewer/draw.h"

#include "viewer/details.h"
#include "viewer/panels/panels.h"

#include <math.h>

#define PADDING 10
#define COLUMN_GAP 16
#define MAX_WIDTH 760.0
#define POINTER_GAP 18
#define RADIUS 6

struct card {
    struct ittg_box box;
    double labels_width;
    double line_height; /* Less than usual in a low window. */
};

static struct card measure_card(const struct ittg_view *view, struct ittg_canvas *canvas,
                                const struct ittg_details *details)
{
    double labels = 0;
    double values = 0;
    for (size_t i = 0; i < details->fact_count; i++) {
        labels =
            fmax(labels, ittg_canvas_text_width(canvas, ITTG_FONT_NORMAL, details->facts[i].label));
        values =
            fmax(values, ittg_canvas_text_width(canvas, ITTG_FONT_NORMAL, details->facts[i].value));
    }
    labels = fmin(labels, MAX_WIDTH / 3); /* They may be the program's. */
    double heading = ittg_canvas_text_width(canvas, ITTG_FONT_BOLD, details->heading);
    double width = fmax(heading, labels + COLUMN_GAP + values) + 2 * PADDING;
    double lines = (double)details->fact_count + 1, frame = 1.5 * PADDING + 1;
    double line_height = fmin(ITTG_LINE_HEIGHT, (view->layout.window.height - frame) / lines);
    return (struct card){
        .box.width = fmin(width, fmin(MAX_WIDTH, view->layout.window.width)),
        .box.height = lines * line_height + frame,
        .line_height = line_height,
        .labels_width = labels + COLUMN_GAP,
    };
}

static void draw_card(struct ittg_canvas *canvas, struct card card,
                      const struct ittg_details *details)
{
    card.box.x = round(card.box.x);
    card.box.y = round(card.box.y);
    ittg_canvas_fill_rounded(canvas, ittg_box_inset(card.box, -2, -2), RADIUS + 2,
                             ITTG_COLOUR_SHADE);
    ittg_canvas_fill_rounded(canvas, card.box, RADIUS, ITTG_COLOUR_OUTLINE);
    ittg_canvas_fill_rounded(canvas, ittg_box_inset(card.box, 1, 1), RADIUS - 1, ITTG_COLOUR_POPUP);

    struct ittg_box line = ittg_box_inset(card.box, PADDING, PADDING - 3);
    line.y -= (ITTG_LINE_HEIGHT - card.line_height) / 2;
    line.height = ITTG_LINE_HEIGHT;
    ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), details->heading);
    line.y += 2;
    for (size_t i = 0; i < details->fact_count; i++) {
        line.y += card.line_height;
        struct ittg_box label = {line.x, line.y, card.labels_width - 1, line.height};
        ittg_canvas_text(canvas, label, ITTG_STYLE(NORMAL, DIM_TEXT), details->facts[i].label);
        ittg_canvas_text(canvas, ittg_box_after(line, card.labels_width), ITTG_STYLE(NORMAL, TEXT),
                         details->facts[i].value);
    }
}

/* After the pointer if there is room, else before it. */
static double beside(double pointer, double size, double limit)
{
    if (pointer + POINTER_GAP + size <= limit)
        return pointer + POINTER_GAP;
    return fmax(pointer - POINTER_GAP - size, 0);
}

static void draw_hover_details(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_details details = ittg_details_of(view, view->hover);
    struct card card = measure_card(view, canvas, &details);
    card.box.x = beside(view->pointer_x, card.box.width, view->layout.window.width);
    card.box.y = beside(view->pointer_y, card.box.height, view->layout.window.height);
    draw_card(canvas, card, &details);
    ittg_details_finish(&details);
}

static void add_keys(struct ittg_details *keys, const struct ittg_key_help *help)
{
    for (; help->keys; help++)
        ittg_details_add(keys, help->keys, g_strdup(help->effect));
}

static void draw_keys(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_details keys = {.heading = g_strdup("Keys")};
    add_keys(&keys, ittg_key_help);
    add_keys(&keys, ittg_panel_key_help);

    struct ittg_box window = view->layout.window;
    struct card card = measure_card(view, canvas, &keys);
    card.box.x = (window.width - card.box.width) / 2;
    card.box.y = (window.height - card.box.height) / 2;
    ittg_canvas_fill(canvas, window, ITTG_COLOUR_SHADE);
    draw_card(canvas, card, &keys);
    ittg_details_finish(&keys);
}

void ittg_draw_overlays(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    if (view->show_keys)
        draw_keys(view, canvas);
    else if (view->hover.kind != ITTG_TARGET_NONE)
        draw_hover_details(view, canvas);
}

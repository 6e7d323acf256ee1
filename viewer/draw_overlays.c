/*
 * What floats above the picture: the details of what is under the pointer, and the list of keys.
 */
#include "viewer/draw.h"

#include "viewer/details.h"
#include "viewer/panels/panels.h"

#include <math.h>

#define PADDING 10
#define COLUMN_GAP 16
#define MAX_WIDTH 640.0
#define POINTER_GAP 18
#define RADIUS 6
#define MAX_KEY_CARDS 2

struct card {
    struct ittg_box box;
    double labels_width;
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
    return (struct card){
        .box.width = fmin(width, fmin(MAX_WIDTH, view->layout.window.width)),
        .box.height = (double)(details->fact_count + 1) * ITTG_LINE_HEIGHT + 1.5 * PADDING + 1,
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
    line.height = ITTG_LINE_HEIGHT;
    ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), details->heading);
    line.y += 2;
    for (size_t i = 0; i < details->fact_count; i++) {
        line.y += ITTG_LINE_HEIGHT;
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

/* On as many cards side by side as the window's height calls for. */
static void draw_keys(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box window = view->layout.window;
    struct ittg_details lists[MAX_KEY_CARDS] = {0};
    struct card cards[MAX_KEY_CARDS];
    const struct ittg_key_help *const sources[] = {ittg_key_help, ittg_panel_key_help};
    size_t room = CLAMP((size_t)(window.height / ITTG_LINE_HEIGHT), 4, ITTG_MAX_FACTS) - 2;
    size_t count = 0;
    double width = 0, height = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        for (const struct ittg_key_help *help = sources[i]; help->keys; help++) {
            if (count < MAX_KEY_CARDS && (count == 0 || lists[count - 1].fact_count == room))
                lists[count++].heading = g_strdup("Keys");
            if (lists[count - 1].fact_count < room)
                ittg_details_add(&lists[count - 1], help->keys, g_strdup(help->effect));
        }
    }
    for (size_t i = 0; i < count; i++) {
        cards[i] = measure_card(view, canvas, &lists[i]);
        cards[i].box.width = fmin(cards[i].box.width, window.width / (double)count - PADDING);
        cards[i].labels_width = fmin(cards[i].labels_width, cards[i].box.width / 2);
        cards[i].box.x = width;
        width += cards[i].box.width + PADDING;
        height = fmax(height, cards[i].box.height);
    }

    ittg_canvas_fill(canvas, window, ITTG_COLOUR_SHADE);
    for (size_t i = 0; i < count; i++) {
        cards[i].box.x += (window.width - width + PADDING) / 2;
        cards[i].box.y = (window.height - height) / 2;
        draw_card(canvas, cards[i], &lists[i]);
        ittg_details_finish(&lists[i]);
    }
}

void ittg_draw_overlays(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    if (view->show_keys)
        draw_keys(view, canvas);
    else if (view->hover.kind != ITTG_TARGET_NONE)
        draw_hover_details(view, canvas);
}

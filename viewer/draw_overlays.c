/* What floats above the picture: the tooltip, and the list of keys. */
#include "viewer/draw_parts.h"

#include "viewer/details.h"

#include <math.h>

#define PADDING 10
#define COLUMN_GAP 16
#define MAX_WIDTH 760.0
#define POINTER_GAP 18
#define RADIUS 6

/* input.c and panels/ handle these. */
static const struct {
    const char *keys, *effect;
} key_help[] = {
    {"H", "Go to the worst hitch and its cause"},
    {"N, P", "Next or previous hitch"},
    {"Wheel, W, S", "Zoom at the pointer"},
    {"Drag, A, D, ←, →", "Move along the time axis"},
    {"Shift+wheel, ↑, ↓", "Scroll the tracks"},
    {"Page Up, Down, Home, End", "Scroll by a screen, or all the way"},
    {"End, with --follow", "Return to the newest frames"},
    {"F", "Fit the whole capture"},
    {"Z", "Fit the range or the selection"},
    {"Click", "Select, or follow an arrow"},
    {"[ and ]", "Follow a link back or forward"},
    {", and .", "Select the previous or next"},
    {"Shift+drag, drag the ruler", "Measure a range"},
    {"Click or drag the strip", "Show those frames"},
    {"Click a name, C", "Fold that track, or all"},
    {"T", "Open or close the panel"},
    {"Esc", "Drop the range, then the selection"},
    {"?", "Show or hide this list"},
    {"Q", "Quit"},
    {"1, 2, 3, 4, 5", "Show that tab of the panel"},
    {"Tab, Shift+Tab", "Next or previous table, stacks or curve"},
    {"/", "Search for a name; Esc ends it"},
    {"Enter, Shift+Enter", "Next or previous match; n, N outside the box"},
};

struct card {
    struct ittg_box box;
    double labels_width;
    double line_height; /* It is less than usual in a low window. */
};

static struct card measure_card(const struct ittg_view *view, const struct ittg_details *details)
{
    double labels = 0, values = 0;
    for (size_t i = 0; i < details->fact_count; i++) {
        labels = fmax(labels, ittg_text_line_width(ITTG_FONT_NORMAL, details->facts[i].label));
        values = fmax(values, ittg_text_line_width(ITTG_FONT_NORMAL, details->facts[i].value));
    }
    labels = fmin(labels, MAX_WIDTH / 3); /* The program may have given long ones. */
    double heading = ittg_text_line_width(ITTG_FONT_BOLD, details->heading);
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

/* The card goes after the pointer if there is room, and else before it. */
static double beside(double pointer, double size, double limit)
{
    if (pointer + POINTER_GAP + size <= limit)
        return pointer + POINTER_GAP;
    return fmax(pointer - POINTER_GAP - size, 0);
}

static void draw_hover_details(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_details details = ittg_details_of(view, view->hover);
    struct card card = measure_card(view, &details);
    card.box.x = beside(view->pointer_x, card.box.width, view->layout.window.width);
    card.box.y = beside(view->pointer_y, card.box.height, view->layout.window.height);
    draw_card(canvas, card, &details);
    ittg_details_finish(&details);
}

static void draw_keys(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_details keys = {.heading = g_strdup("Keys")};
    for (size_t i = 0; i < G_N_ELEMENTS(key_help); i++)
        ittg_details_add(&keys, key_help[i].keys, key_help[i].effect);

    struct ittg_box window = view->layout.window;
    struct card card = measure_card(view, &keys);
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
    else if (view->hover.kind != ITTG_ELEMENT_NONE)
        draw_hover_details(view, canvas);
}

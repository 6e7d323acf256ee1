/*
 * The marks above the strip, and their labels. Nothing here covers anything else: hitches' marks
 * have the first claim on the room, then the worst hitch's label, and then the rest.
 */
#include "viewer/draw.h"

#include "analysis/text.h"

#include <math.h>

#define SIGN_ROOM 8

static double middle_of(const struct ittg_view *view, size_t column)
{
    struct ittg_box bar = ittg_strip_bar_box(view, column, 0);
    return bar.x + bar.width / 2;
}

/* A hitch gets a mark unless a worse one is in the way. */
static const struct ittg_hitch *marked_hitch(const struct ittg_view *view, size_t column)
{
    const struct ittg_hitch *hitch = view->strip.columns[column].hitch;
    double x = middle_of(view, column) - view->layout.strip.x;
    return hitch && hitch == ittg_strip_hitch_near(&view->strip, x) ? hitch : NULL;
}

static struct ittg_box label_after(const struct ittg_view *view, struct ittg_canvas *canvas,
                                   size_t column, const char *text)
{
    return (struct ittg_box){middle_of(view, column) + SIGN_ROOM, view->layout.strip.y + 1,
                             ittg_canvas_text_width(canvas, ITTG_FONT_SMALL, text),
                             ITTG_STRIP_HEADROOM - 3};
}

static bool is_within(double x, struct ittg_box box, double margin)
{
    return x > box.x - margin && x < ittg_right(box) + margin;
}

/* It must be plainly nearer to its own mark than to another hitch's. */
static bool has_room(const struct ittg_view *view, struct ittg_box label, size_t own_column)
{
    for (size_t i = 0; i < view->strip.column_count; i++) {
        if (i != own_column && marked_hitch(view, i) &&
            is_within(middle_of(view, i), label, 2 * SIGN_ROOM))
            return false;
    }
    return label.x >= view->layout.strip.x && ittg_right(label) <= ittg_right(view->layout.window);
}

/* After its mark, or else before it. Returns its box, which is all zero if it has no room. */
static struct ittg_box label_worst_hitch(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    for (size_t i = 0; i < view->strip.column_count; i++) {
        const struct ittg_hitch *hitch = view->strip.columns[i].hitch;
        if (!hitch || hitch->index != view->digest->worst_frame)
            continue;

        struct ittg_short_text text = ittg_format_duration(hitch->duration_ns);
        struct ittg_box label = label_after(view, canvas, i, text.text);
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
    struct ittg_box label = label_after(view, canvas, column, text);
    if (ittg_right(label) + SIGN_ROOM > free_until_x)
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

bool ittg_draw_strip_marks(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box worst = label_worst_hitch(view, canvas);
    double y = view->layout.strip.y + ITTG_STRIP_HEADROOM;
    double free_until_x = ittg_right(view->layout.window);

    for (size_t i = view->strip.column_count; i-- > 0;) {
        const struct ittg_strip_column *column = &view->strip.columns[i];
        const struct ittg_hitch *hitch = marked_hitch(view, i);
        bool cut_short =
            !column->hitch && (double)column->peak.duration_ns > view->strip.ceiling_ns;
        if (!hitch && !cut_short)
            continue;

        double middle = middle_of(view, i);
        if (worst.width > 0 && middle < ittg_right(worst) + SIGN_ROOM)
            free_until_x = fmin(free_until_x, worst.x - SIGN_ROOM);
        if (hitch)
            ittg_canvas_pointer(canvas, middle, y - 3, 5, 9, ITTG_COLOUR_HITCH);
        else if (middle < free_until_x)
            ittg_canvas_pointer(canvas, middle, y - 10, 4, -6, ITTG_COLOUR_DIM_TEXT);
        else
            continue;
        if (!hitch || hitch->index != view->digest->worst_frame)
            label_frame(view, canvas, i, hitch ? hitch->index : column->peak.longest, free_until_x);
        free_until_x = fmin(free_until_x, middle - SIGN_ROOM);
    }
    return worst.width > 0;
}

/* What lies over the tracks: the selection and its links, a hitch's cause, and the range. */
#include "viewer/draw_parts.h"

#include "analysis/answers/hitch_text.h"
#include "analysis/text.h"
#include "viewer/draw_contents.h"

#include <math.h>

#define TAG_HEIGHT 18
#define TAG_PADDING 7
#define TAG_POINTER 5
#define TAG_NAME_WIDTH 48

/* The tag is centred on x as far as the time axis allows. */
static void draw_tag(const struct ittg_view *view, struct ittg_canvas *canvas, double x, double y,
                     uint32_t fill, const char *text)
{
    struct ittg_box tracks = view->layout.tracks;
    double width = ittg_text_line_width(ITTG_FONT_BOLD, text) + 2 * TAG_PADDING;
    x = fmax(fmin(x - width / 2, ittg_box_right(tracks) - width), tracks.x);
    struct ittg_box box = {round(x), round(y), width, TAG_HEIGHT};

    ittg_canvas_fill_rounded(canvas, box, 4, fill);
    ittg_canvas_text(canvas, ittg_box_after(box, TAG_PADDING), ITTG_STYLE(BOLD, DARK_TEXT), text);
}

/* The dark line within keeps it apart from a pale span. */
static void ring_box(struct ittg_canvas *canvas, struct ittg_box box, int thickness,
                     uint32_t colour)
{
    box.width = fmax(box.width, 1);
    if (box.width > 4 && thickness > 1)
        ittg_canvas_outline(canvas, box, ITTG_COLOUR_BACKGROUND);
    for (int i = 1; i <= thickness; i++)
        ittg_canvas_outline(canvas, ittg_box_inset(box, -i, -i), colour);
}

static void draw_ring(const struct ittg_view *view, struct ittg_canvas *canvas,
                      struct ittg_element element, int thickness, uint32_t colour)
{
    struct ittg_box box = ittg_view_box_of(view, element);
    if (box.height == 0)
        return;
    if (element.kind == ITTG_ELEMENT_SAMPLE)
        ittg_draw_counter_mark(view, canvas, element);
    else
        ring_box(canvas, box, thickness, colour);
}

static struct ittg_box box_of_cause(const struct ittg_view *view, struct ittg_cause_mark mark)
{
    if (mark.element.kind != ITTG_ELEMENT_STACK)
        return ittg_view_box_of(view, mark.element);

    const struct ittg_row *row = ittg_view_row_of(view, mark.element);
    return ittg_view_box_between(view, mark.time.begin_ns, mark.time.end_ns,
                                 ittg_view_lane_y(view, row, mark.element.lane),
                                 row->height > 0 ? ITTG_LANE_HEIGHT - 1 : 0);
}

static void draw_cause(const struct ittg_view *view, struct ittg_canvas *canvas,
                       const struct ittg_cause *cause, struct ittg_cause_mark mark,
                       const char *word)
{
    struct ittg_box tracks = view->layout.tracks, box = box_of_cause(view, mark);
    double left = fmax(box.x, tracks.x), right = fmin(ittg_box_right(box), ittg_box_right(tracks));
    if (box.height == 0 || left > right)
        return;

    bool above = ittg_box_bottom(box) < tracks.y;
    bool below = box.y > ittg_box_bottom(tracks);
    g_autoptr(GString) tag = g_string_new(word);
    g_string_append(tag, ": ");
    /* Folded samples show only their innermost functions, so the tag names this one. */
    bool is_sampled = mark.element.kind == ITTG_ELEMENT_STACK;
    if (is_sampled) {
        ittg_cause_text_add_name(tag, cause, TAG_NAME_WIDTH);
        g_string_append_c(tag, ' ');
    }
    g_string_append_printf(tag, "+%s", ittg_format_duration(cause->ns).text);
    if (!is_sampled && mark.time.end_ns - mark.time.begin_ns < cause->ns)
        g_string_append(tag, " in all; this is the longest");
    const char *text = g_string_append(tag, above ? "  ↑" : below ? "  ↓" : "")->str;
    double middle = (left + right) / 2;
    if (above || below) {
        draw_tag(view, canvas, middle,
                 above ? tracks.y + 2 : ittg_box_bottom(tracks) - TAG_HEIGHT - 2, ITTG_COLOUR_HITCH,
                 text);
        return;
    }

    int down =
        ittg_box_bottom(box) + 2 + TAG_POINTER + TAG_HEIGHT <= ittg_box_bottom(tracks) ? 1 : -1;
    double tip_y = down > 0 ? ittg_box_bottom(box) + 2 : box.y - 2;
    ring_box(canvas, box, 2, ITTG_COLOUR_HITCH);
    ittg_canvas_triangle(canvas, middle, tip_y, TAG_POINTER, -down * TAG_POINTER,
                         ITTG_COLOUR_HITCH);
    draw_tag(view, canvas, middle, tip_y + down * TAG_POINTER - (down < 0) * TAG_HEIGHT,
             ITTG_COLOUR_HITCH, text);
}

static void draw_range(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    struct ittg_box axis = layout->ruler;
    axis.height = ittg_box_bottom(layout->tracks) - axis.y;
    struct ittg_box box =
        ittg_view_box_between(view, view->range.begin_ns, view->range.end_ns, axis.y, axis.height);
    double left = fmax(box.x, axis.x), right = fmin(ittg_box_right(box), ittg_box_right(axis));
    if (left > right)
        return;

    ittg_canvas_push_clip(canvas, axis);
    ittg_canvas_fill(canvas, box, ittg_colour_alpha(ITTG_COLOUR_RANGE, 0x24));
    ittg_canvas_outline(canvas, ittg_box_inset(box, 0, -1), ITTG_COLOUR_RANGE);
    box.height = layout->ruler.height;
    ittg_canvas_fill(canvas, box, ittg_colour_mix(ITTG_COLOUR_PANEL, ITTG_COLOUR_RANGE, 96));
    draw_tag(view, canvas, (left + right) / 2, box.y + (box.height - TAG_HEIGHT) / 2,
             ITTG_COLOUR_RANGE,
             ittg_format_duration(view->range.end_ns - view->range.begin_ns).text);
    ittg_canvas_pop_clip(canvas);
}

void ittg_draw_marks(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    if (ittg_view_has_range(view))
        draw_range(view, canvas);

    ittg_canvas_push_clip(canvas, view->layout.tracks);
    for (guint i = 0; i < view->links->len; i++)
        draw_ring(view, canvas,
                  ittg_element_at(g_array_index(view->links, struct ittg_directed_link, i).other),
                  1, ITTG_COLOUR_HIGHLIGHT);
    draw_ring(view, canvas, view->hover, 1, ITTG_COLOUR_HIGHLIGHT);
    draw_ring(view, canvas, view->selected, 2, ITTG_COLOUR_HIGHLIGHT);
    draw_cause(view, canvas, &view->explained.why.meanwhile, view->explained.meanwhile,
               "Meanwhile");
    draw_cause(view, canvas, &view->explained.why.cause, view->explained.cause, "Cause");
    ittg_canvas_pop_clip(canvas);
}

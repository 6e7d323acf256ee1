/* Draws the time axis, and the frames of the view's series below it. */
#include "viewer/axis.h"
#include "viewer/draw_contents.h"
#include "viewer/draw_parts.h"

#include <math.h>

#define TICK_SPACING 120
#define PADDING 5

static void draw_times(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box ruler = view->layout.ruler;
    double right_ns = view->left_ns + view->width_ns;
    int64_t step_ns = (int64_t)ittg_axis_step(view->width_ns * TICK_SPACING / ruler.width);
    int64_t first_ns = (int64_t)fmax(view->left_ns, 0) / step_ns * step_ns;

    for (int64_t ns = first_ns; (double)ns < right_ns; ns += step_ns) {
        double x = ittg_view_x(view, view->timeline->begin_ns + ns);
        g_autofree char *text = ittg_axis_format_time((double)ns, (double)step_ns, right_ns);
        struct ittg_box label = {x + PADDING, ruler.y, ittg_text_line_width(ITTG_FONT_SMALL, text),
                                 ruler.height};
        ittg_canvas_fill(canvas, (struct ittg_box){x, ruler.y + 6, 1, ruler.height - 10},
                         ITTG_COLOUR_OUTLINE);
        if (x >= ruler.x && ittg_box_right(label) <= ittg_box_right(ruler))
            ittg_canvas_text(canvas, label, ITTG_STYLE(SMALL, DIM_TEXT), text);
    }
}

void ittg_draw_ruler(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    const struct ittg_layout *layout = &view->layout;
    if (!ittg_timeline_all_events(view->timeline))
        return;

    struct ittg_box both = layout->ruler;
    both.height += layout->frames.height;
    ittg_canvas_fill(canvas, ittg_layout_band(layout, both), ITTG_COLOUR_PANEL);
    ittg_canvas_text(canvas, ittg_layout_name_line(layout, layout->ruler.y + 2),
                     ITTG_STYLE(SMALL, DIM_TEXT), "Time");
    if (view->series) {
        ittg_canvas_text(canvas, ittg_layout_name_line(layout, layout->frames.y),
                         ITTG_STYLE(SMALL, DIM_TEXT), view->series->name);
    }

    ittg_canvas_push_clip(canvas, both);
    draw_times(view, canvas);
    if (view->series)
        ittg_draw_frames(
            view, canvas, view->series,
            (struct ittg_box){both.x, layout->frames.y, both.width, layout->frames.height - 4});
    ittg_canvas_pop_clip(canvas);
}

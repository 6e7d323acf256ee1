#include "viewer/draw.h"

#include "analysis/text.h"
#include "viewer/panels/panels.h"

#include <math.h>

#define LABEL_PADDING 4
#define LABEL_GAP 7
#define MIN_DURATION_WIDTH 36

static void draw_panel(const struct ittg_view *view, struct ittg_canvas *canvas)
{
    struct ittg_box panel = view->layout.panel;
    ittg_canvas_push_clip(canvas, panel);
    ittg_panels_draw(view->panels, canvas);
    ittg_canvas_pop_clip(canvas);
    ittg_canvas_fill(canvas, (struct ittg_box){0, panel.y, panel.width, 1}, ITTG_COLOUR_OUTLINE);

    struct ittg_box button = ittg_layout_panel_button(&view->layout);
    double rise = view->layout.panel_state == ITTG_PANEL_OPEN ? -5 : 5;
    cairo_move_to(canvas->cr, button.x + button.width / 2 - 5,
                  button.y + (button.height + rise) / 2);
    cairo_rel_line_to(canvas->cr, 5, -rise);
    cairo_rel_line_to(canvas->cr, 5, rise);
    ittg_canvas_set_colour(canvas, ITTG_COLOUR_DIM_TEXT);
    cairo_set_line_width(canvas->cr, 1.5);
    cairo_stroke(canvas->cr);
}

void ittg_draw(const struct ittg_view *view, cairo_surface_t *surface)
{
    struct ittg_canvas canvas;
    ittg_canvas_init(&canvas, surface, view->scale);
    ittg_canvas_fill(&canvas, view->layout.window, ITTG_COLOUR_BACKGROUND);
    ittg_draw_header(view, &canvas);
    ittg_draw_strip(view, &canvas);
    ittg_draw_ruler(view, &canvas);
    ittg_draw_tracks(view, &canvas);
    ittg_draw_links(view, &canvas);
    ittg_draw_marks(view, &canvas);
    if (view->panels)
        draw_panel(view, &canvas);
    ittg_draw_overlays(view, &canvas);
    ittg_canvas_finish(&canvas);
    cairo_surface_flush(surface);
}

void ittg_draw_label(const struct ittg_view *view, struct ittg_canvas *canvas, struct ittg_box box,
                     uint32_t colour, const char *name, int64_t duration_ns)
{
    struct ittg_box tracks = view->layout.tracks;
    box = ittg_box_after(box, fmax(tracks.x - box.x, 0));
    box.width = fmin(box.width, ittg_right(tracks) - box.x);
    if (box.width < ITTG_MIN_LABELLED_WIDTH)
        return;

    box = ittg_box_inset(box, LABEL_PADDING, 0);
    struct ittg_style style = {.font = ITTG_FONT_SMALL, .colour = colour};
    box = ittg_box_after(box, ittg_canvas_text(canvas, box, style, name) + LABEL_GAP);
    if (box.width < MIN_DURATION_WIDTH || duration_ns == 0)
        return;

    struct ittg_short_text measured = ittg_format_duration(duration_ns);
    const char *unended = view->timeline->live ? "running" : "unfinished";
    const char *duration = duration_ns == ITTG_NO_TIME ? unended : measured.text;
    style.colour = ittg_with_alpha(colour, 0xb0);
    if (ittg_canvas_text_width(canvas, style.font, duration) <= box.width)
        ittg_canvas_text(canvas, box, style, duration);
}

#include "viewer/draw.h"

#include "viewer/draw_parts.h"
#include "viewer/panels/panels.h"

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
        ittg_panels_draw(view->panels, &canvas);
    ittg_draw_overlays(view, &canvas);
    ittg_canvas_finish(&canvas);
    cairo_surface_flush(surface);
}

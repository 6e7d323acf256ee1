/*
 * Carries the view over to a newer load of its capture, in which every index may have changed.
 */
#include "viewer/panels/panels.h"
#include "viewer/view.h"

void ittg_view_adopt(struct ittg_view *view, const struct ittg_view *fresh)
{
    struct ittg_view old = *view;
    *view = *fresh;
    view->status = old.status;
    view->panels = old.panels;
    view->layout.panel_state = old.layout.panel_state;
    view->layout.panel_share = old.layout.panel_share;
    view->pointer_x = old.pointer_x;
    view->pointer_y = old.pointer_y;
    view->show_keys = old.show_keys;
    view->range = old.range;
    view->scroll = old.scroll;
    view->scale = old.scale;
    view->layout.window = old.layout.window;
    if (old.timeline->events > 0) {
        view->left_ns = old.left_ns + (double)(old.timeline->begin_ns - view->timeline->begin_ns);
        view->width_ns = old.width_ns;
    }
    ittg_view_arrange(view);
    if (view->panels)
        ittg_panels_reload(view->panels);
    ittg_view_finish(&old);
}

void ittg_view_reload(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const struct ittg_series *series)
{
    struct ittg_view fresh;
    ittg_view_init(&fresh, view->path, timeline, series);
    ittg_view_adopt(view, &fresh);
}

#include "viewer/panels/panels.h"

struct ittg_panels {
    struct ittg_view *view;
};

const struct ittg_key_help ittg_panel_key_help[] = {
    {NULL, NULL},
};

struct ittg_panels *ittg_panels_new(struct ittg_view *view)
{
    struct ittg_panels *panels = g_new0(struct ittg_panels, 1);
    panels->view = view;
    return panels;
}

void ittg_panels_free(struct ittg_panels *panels)
{
    g_free(panels);
}

void ittg_panels_reload(struct ittg_panels *panels G_GNUC_UNUSED)
{
}

void ittg_panels_draw(struct ittg_panels *panels, struct ittg_canvas *canvas)
{
    ittg_canvas_fill(canvas, panels->view->layout.panel, ITTG_COLOUR_PANEL);
}

void ittg_panels_press(struct ittg_panels *panels, double x G_GNUC_UNUSED, double y G_GNUC_UNUSED)
{
    ittg_view_open_panel(panels->view, true);
}

void ittg_panels_wheel(struct ittg_panels *panels G_GNUC_UNUSED, double right G_GNUC_UNUSED,
                       double up G_GNUC_UNUSED)
{
}

bool ittg_panels_move(struct ittg_panels *panels G_GNUC_UNUSED, double x G_GNUC_UNUSED,
                      double y G_GNUC_UNUSED)
{
    return false;
}

void ittg_panels_release(struct ittg_panels *panels G_GNUC_UNUSED)
{
}

bool ittg_panels_key(struct ittg_panels *panels G_GNUC_UNUSED, int key G_GNUC_UNUSED,
                     int modifiers G_GNUC_UNUSED)
{
    return false;
}

bool ittg_panels_character(struct ittg_panels *panels G_GNUC_UNUSED,
                           gunichar character G_GNUC_UNUSED)
{
    return false;
}

char *ittg_panels_title(struct ittg_panels *panels G_GNUC_UNUSED)
{
    return NULL;
}

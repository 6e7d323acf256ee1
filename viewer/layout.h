/* Where each part of the picture is, in points. */
#ifndef ITTG_VIEWER_LAYOUT_H
#define ITTG_VIEWER_LAYOUT_H

#include "viewer/box.h"

#include <stddef.h>

#define ITTG_MARGIN 12
#define ITTG_LINE_HEIGHT 20
#define ITTG_PANEL_BAR_HEIGHT 30
#define ITTG_PANEL_BUTTON_WIDTH 34 /* At the right of that bar; it opens and closes the panel. */
#define ITTG_USUAL_PANEL_SHARE 0.32

enum ittg_panel_state {
    ITTG_PANEL_ABSENT, /* An export has no panel. */
    ITTG_PANEL_CLOSED, /* Only its bar shows. */
    ITTG_PANEL_OPEN,
};

/* The header's buttons, which go from hitch to hitch. */
enum ittg_layout_button {
    ITTG_BUTTON_PREVIOUS,
    ITTG_BUTTON_WORST,
    ITTG_BUTTON_NEXT,
    ITTG_BUTTON_COUNT,
};

struct ittg_layout {
    /* The caller sets these three, and ittg_layout_arrange works out the rest. */
    struct ittg_box window;
    enum ittg_panel_state panel_state;
    double panel_share; /* The share of the window's height that it takes while open. */

    struct ittg_box title, answer, notices, scrollbar;
    struct ittg_box buttons[ITTG_BUTTON_COUNT]; /* They have no width while they are hidden. */

    /* These lie one above the other, with the column of names to their left. */
    struct ittg_box strip, legend, ruler, frames, tracks;

    struct ittg_box panel; /* It spans the window, below the tracks. */
};

/* With `only_panel` there are no tracks, so the open panel has their room. */
void ittg_layout_arrange(struct ittg_layout *layout, size_t notice_count, bool has_frames,
                         bool only_panel);

/* The box with the same height that spans the window. */
static inline struct ittg_box ittg_layout_band(const struct ittg_layout *layout,
                                               struct ittg_box box)
{
    return (struct ittg_box){0, box.y, layout->window.width, box.height};
}

static inline struct ittg_box ittg_layout_panel_button(const struct ittg_layout *layout)
{
    return (struct ittg_box){ittg_box_right(layout->panel) - ITTG_PANEL_BUTTON_WIDTH,
                             layout->panel.y, ITTG_PANEL_BUTTON_WIDTH, ITTG_PANEL_BAR_HEIGHT};
}

/* A line in the column of names. */
static inline struct ittg_box ittg_layout_name_line(const struct ittg_layout *layout, double y)
{
    return (struct ittg_box){ITTG_MARGIN, y, layout->tracks.x - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
}

#endif

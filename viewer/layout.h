/*
 * Where the parts of the picture are, in points: pixels at a content scale of 1.
 */
#ifndef ITTG_VIEWER_LAYOUT_H
#define ITTG_VIEWER_LAYOUT_H

#include "viewer/size.h"

#define ITTG_MARGIN 12
#define ITTG_LINE_HEIGHT 20
#define ITTG_PANEL_BAR_HEIGHT 30
#define ITTG_PANEL_BUTTON_WIDTH 34 /* At the right of that bar; it opens and closes the panel. */
#define ITTG_USUAL_PANEL_SHARE 0.32

struct ittg_box {
    double x, y, width, height;
};

enum ittg_panel_state {
    ITTG_PANEL_ABSENT, /* As in an export. */
    ITTG_PANEL_CLOSED, /* Only its bar shows. */
    ITTG_PANEL_OPEN,
};

/* They go to hitches. */
enum ittg_button {
    ITTG_BUTTON_PREVIOUS,
    ITTG_BUTTON_WORST,
    ITTG_BUTTON_NEXT,
    ITTG_BUTTON_COUNT,
};

struct ittg_layout {
    /* The rest follows from these. */
    struct ittg_box window;
    enum ittg_panel_state panel_state;
    double panel_share; /* Of the window's height, while it is open. */

    struct ittg_box title, answer, notices, scrollbar;
    struct ittg_box buttons[ITTG_BUTTON_COUNT]; /* At the right of `answer`; or of no width. */

    /* One above the other, with the column of names to their left. */
    struct ittg_box strip, legend, ruler, frames, tracks;

    struct ittg_box panel; /* Across the window, below the tracks. */
};

struct ittg_contents {
    size_t notice_count;
    bool has_frames;
    bool only_in_panel; /* There are no tracks, so the open panel has their room. */
};

void ittg_layout_arrange(struct ittg_layout *layout, struct ittg_contents contents);

static inline double ittg_right(struct ittg_box box)
{
    return box.x + box.width;
}

static inline double ittg_bottom(struct ittg_box box)
{
    return box.y + box.height;
}

static inline bool ittg_box_holds(struct ittg_box box, double x, double y)
{
    return x >= box.x && x < ittg_right(box) && y >= box.y && y < ittg_bottom(box);
}

/* The box with the same height that spans the window. */
static inline struct ittg_box ittg_layout_band(const struct ittg_layout *layout,
                                               struct ittg_box box)
{
    return (struct ittg_box){0, box.y, layout->window.width, box.height};
}

static inline struct ittg_box ittg_layout_panel_button(const struct ittg_layout *layout)
{
    return (struct ittg_box){ittg_right(layout->panel) - ITTG_PANEL_BUTTON_WIDTH, layout->panel.y,
                             ITTG_PANEL_BUTTON_WIDTH, ITTG_PANEL_BAR_HEIGHT};
}

/* A line in the column of names. */
static inline struct ittg_box ittg_layout_name_line(const struct ittg_layout *layout, double y)
{
    return (struct ittg_box){ITTG_MARGIN, y, layout->tracks.x - 2 * ITTG_MARGIN, ITTG_LINE_HEIGHT};
}

#endif

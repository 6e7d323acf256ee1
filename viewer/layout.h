/*
 * Where the parts of the picture are, in points: pixels at a content scale of 1.
 */
#ifndef ITTG_VIEWER_LAYOUT_H
#define ITTG_VIEWER_LAYOUT_H

#include "analysis/timeline.h"
#include "viewer/size.h"

#define ITTG_MARGIN 12
#define ITTG_LINE_HEIGHT 20
#define ITTG_LANE_HEIGHT 22
#define ITTG_PANEL_BAR_HEIGHT 30
#define ITTG_PANEL_BUTTON_WIDTH 34 /* At the right of that bar; it opens and closes the panel. */
#define ITTG_COUNTER_LANES 2       /* How tall a counter is. */

struct ittg_box {
    double x, y, width, height;
};

/* A process's heading, or a track: its markers if it has any, and then its lanes. */
struct ittg_row {
    double top; /* From the first row's. */
    double height;
    uint32_t process;
    uint32_t track; /* ITTG_NO_INDEX for a heading. */
};

enum ittg_panel_state {
    ITTG_PANEL_ABSENT, /* As in an export. */
    ITTG_PANEL_CLOSED, /* Only its bar shows. */
    ITTG_PANEL_OPEN,
};

struct ittg_layout {
    struct ittg_box window, title, notices, scrollbar;

    /* One above the other, with the column of names to their left. */
    struct ittg_box strip, ruler, frames, tracks;

    struct ittg_box panel; /* Across the window, below the tracks. */
    enum ittg_panel_state panel_state;
    double panel_share; /* Of the window's height, while it is open. */

    struct ittg_row *rows; /* From top to bottom. */
    size_t row_count;
    size_t *row_of_track;
    double rows_height;
};

void ittg_layout_init(struct ittg_layout *layout, const struct ittg_timeline *timeline);
void ittg_layout_finish(struct ittg_layout *layout);

void ittg_layout_resize(struct ittg_layout *layout, double width, double height,
                        size_t notice_count, bool has_frames);

/* The row that holds `top`, which counts from the first row's; row_count if it is below all. */
size_t ittg_layout_row_at(const struct ittg_layout *layout, double top);

/* From the top of a track's row. The markers are just above lane 0. */
double ittg_lane_offset(const struct ittg_track *track, uint32_t lane);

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

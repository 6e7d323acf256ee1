/*
 * The rows below the ruler: their order, their folds and their heights, in points.
 */
#ifndef ITTG_VIEWER_ROWS_H
#define ITTG_VIEWER_ROWS_H

#include "analysis/timeline.h"

#define ITTG_LANE_HEIGHT 22
#define ITTG_STATES_HEIGHT 9

enum ittg_row_kind {
    ITTG_ROW_PROCESS,
    ITTG_ROW_SERIES,  /* One other than that in the strip. */
    ITTG_ROW_TRACK,   /* Its markers if it has any, and then its lanes. */
    ITTG_ROW_SAMPLES, /* A thread's states, and then its stacks; folded, the innermost function. */
};

struct ittg_row {
    enum ittg_row_kind kind;
    uint32_t process;
    uint32_t item; /* Into the series, the tracks or the profile's threads. */
    const char *name;
    uint32_t tid;
    uint32_t depth;  /* The lanes that it has unfolded. */
    size_t heading;  /* Its process's row. */
    size_t leader;   /* The row of the thread that it goes below; else its own. */
    uint32_t source; /* Of a track: the one thread that wrote its events, or ITTG_NO_INDEX. */
    bool foldable;
    bool folded;
    bool dormant; /* A queue, one of many, that has no work near the visible range. */

    /* These follow from the folds. A row that is folded away has no height. */
    double top; /* From the first row's. */
    double height;
    double lanes_top; /* From its own. Markers or states are just above. */
    uint32_t lanes;
    bool shows_markers;
};

struct ittg_rows {
    struct ittg_row *items; /* From top to bottom. */
    size_t count;
    size_t *of_track;
    size_t *of_sampled_thread;
    size_t queue_count;
    double height;
};

void ittg_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                    const struct ittg_series *in_strip);
void ittg_rows_finish(struct ittg_rows *rows);

/* Call it after a change of `folded`. */
void ittg_rows_stack(struct ittg_rows *rows, const struct ittg_timeline *timeline);

/* Leaves out the queues that have no work yet, or no more, near a range of time. A GL program may
 * make a context for each of its scenes, and the one in use would be far from its thread. */
void ittg_rows_focus(struct ittg_rows *rows, const struct ittg_timeline *timeline, int64_t begin_ns,
                     int64_t end_ns);

/* The row that holds `top`, which counts from the first row's; `count` if it is below all. */
size_t ittg_rows_at(const struct ittg_rows *rows, double top);

#endif

/*
 * The rows below the ruler: their order, their folds and their heights, in points.
 */
#ifndef ITTG_VIEWER_ROWS_H
#define ITTG_VIEWER_ROWS_H

#include "viewer/target.h"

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

    /* Of a leader: see dormancy.h. */
    bool transient;              /* It may be left out. */
    bool dormant;                /* It is. */
    struct ittg_interval active; /* The wrong way round if it never is. */

    /* These follow from that and from the folds. A row that is folded away has no height. */
    double top; /* From the first row's. */
    double height;
    double lanes_top; /* From its own. Markers or states are just above. */
    uint32_t lanes;
    uint32_t dormant_count; /* Of a process: how many of its tracks are left out. */
    bool shows_markers;
};

struct ittg_rows {
    struct ittg_row *items; /* From top to bottom. */
    size_t count;
    size_t *of_track;
    size_t *of_sampled_thread;
    bool has_transients;
    const struct ittg_row *asked_for; /* It stays, whatever the time; or NULL. */
    double height;
};

void ittg_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                    const struct ittg_series *in_strip);
void ittg_rows_finish(struct ittg_rows *rows);

/* Call it after a change of `folded` or `dormant`. */
void ittg_rows_stack(struct ittg_rows *rows, const struct ittg_timeline *timeline);

/* The row that holds `top`, which counts from the first row's; `count` if it is below all. */
size_t ittg_rows_at(const struct ittg_rows *rows, double top);

/* How many tracks reach beyond that stretch. A thread and the rows below it are one. */
size_t ittg_rows_count_outside(const struct ittg_rows *rows, double top, double height);

#endif

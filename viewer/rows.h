/* The rows below the ruler: their order, their folds and their heights, in points. */
#ifndef ITTG_VIEWER_ROWS_H
#define ITTG_VIEWER_ROWS_H

#include "viewer/element.h"

#define ITTG_LANE_HEIGHT 22
#define ITTG_STATES_HEIGHT 9

enum ittg_row_kind {
    ITTG_ROW_PROCESS,
    ITTG_ROW_SERIES,  /* A series of frames other than that in the strip. */
    ITTG_ROW_TRACK,   /* Its markers if it has any, and then its lanes. */
    ITTG_ROW_SAMPLES, /* A thread's states, and then its stacks; folded, the innermost function. */
};

struct ittg_row {
    enum ittg_row_kind kind;
    uint32_t process;
    uint32_t item; /* An index into the series, the tracks or the profile's threads. */
    const char *name;
    uint32_t tid;
    uint32_t depth;  /* The lanes that it has unfolded. */
    size_t heading;  /* Its process's row. */
    size_t parent;   /* The row of the thread that it goes below; else its own. */
    uint32_t source; /* The one thread that wrote a track's events, or ITTG_NO_INDEX. */
    bool is_queue;
    bool is_empty; /* A thread's samples, if it has no sample, state or wait to show there. */
    bool foldable;
    bool folded;

    /* Only a row that is its own parent has these. See inactive_rows.h. */
    bool may_omit;               /* It may be left out. */
    bool omitted;                /* It is left out now. */
    struct ittg_interval active; /* It ends before it begins if the row is never active. */

    /* ittg_rows_arrange works out the rest. A row that is folded away or left out has no height. */
    double top; /* It counts from the first row's top. */
    double height;
    double lanes_top; /* It counts from `top`. Markers or states are just above. */
    uint32_t lanes;
    uint32_t omitted_count; /* For a process, how many of its tracks are left out. */
    bool shows_markers;
};

struct ittg_rows {
    struct ittg_row *items; /* From top to bottom. */
    size_t count;
    size_t *of_track;
    size_t *of_sampled_thread;
    bool may_omit_any;
    const struct ittg_row *pinned; /* The user went to this row, so it stays. Or NULL. */
    double height;
};

void ittg_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                    const struct ittg_series *in_strip);
void ittg_rows_finish(struct ittg_rows *rows);

/* The row of an actor's track; or if it has none, of its samples. */
static inline size_t ittg_rows_of_actor(const struct ittg_rows *rows,
                                        const struct ittg_wait_graph *graph, uint32_t actor)
{
    return ittg_actor_has_track(graph, actor)
               ? rows->of_track[actor]
               : rows->of_sampled_thread[graph->actors[actor].sampled -
                                         graph->timeline->profile->threads];
}

/* Call it after a change of `folded` or `omitted`. */
void ittg_rows_arrange(struct ittg_rows *rows, const struct ittg_timeline *timeline);

/* The row that holds `top`, which counts from the first row's; `count` if it is below all. */
size_t ittg_rows_at(const struct ittg_rows *rows, double top);

/* How many tracks reach beyond that stretch. A thread and the rows below it are one. */
size_t ittg_rows_count_outside(const struct ittg_rows *rows, double top, double height);

/* "Fold all" folds these: the tracks that are not below a thread. */
static inline bool ittg_rows_is_foldable_track(const struct ittg_rows *rows, size_t index)
{
    const struct ittg_row *row = &rows->items[index];
    return row->foldable && row->kind == ITTG_ROW_TRACK && row->parent == index;
}

#endif

/* One row of a comparison. docs/compare.md defines each figure. Any thread. */
#ifndef ITTG_ANALYSIS_COMPARE_CHANGE_H
#define ITTG_ANALYSIS_COMPARE_CHANGE_H

#include "analysis/noise.h"
#include "analysis/selection.h"

enum ittg_comparison_side {
    ITTG_BEFORE,
    ITTG_AFTER,
    ITTG_SIDES,
};

enum ittg_change_kind {
    /* How long each one takes. */
    ITTG_CHANGE_OF_FRAMES,
    ITTG_CHANGE_OF_TASK,
    ITTG_CHANGE_OF_PASS,
    ITTG_CHANGE_OF_LABEL,
    ITTG_CHANGE_OF_DRAW,
    ITTG_CHANGE_OF_DISPATCH,
    /* Amounts: how much time there is of it for each frame. */
    ITTG_CHANGE_OF_THREAD,
    ITTG_CHANGE_OF_FUNCTION,
    ITTG_CHANGE_OF_CALLER, /* A function with all that it calls. */
    ITTG_CHANGE_OF_WAIT,
    ITTG_CHANGE_OF_HITCHES,
    ITTG_CHANGE_OF_HITCH_CAUSE,
    /* It has no time, and is only ever added or removed. */
    ITTG_CHANGE_OF_BOUND,
    ITTG_CHANGE_KINDS,
};

static inline bool ittg_change_kind_is_amount(enum ittg_change_kind kind)
{
    return kind >= ITTG_CHANGE_OF_THREAD && kind <= ITTG_CHANGE_OF_HITCH_CAUSE;
}

/* In the order in which they are listed. */
enum ittg_change_outcome {
    ITTG_OUTCOME_SLOWER,
    ITTG_OUTCOME_FASTER,
    ITTG_OUTCOME_ADDED,
    ITTG_OUTCOME_REMOVED,
    ITTG_OUTCOME_NOISE,
    ITTG_OUTCOME_TOO_FEW,
    ITTG_OUTCOME_COUNT,
};

/* Threads that do the same job, in every capture. The comparison has one object for each. */
struct ittg_thread_group {
    const char *key;
    const char *name;
};

/* What a row is about. */
struct ittg_figure_key {
    enum ittg_change_kind kind;
    const char *domain; /* NULL except for a task. */
    const char *name;   /* Empty for a thread. */
    enum ittg_statistic statistic;
    const struct ittg_thread_group *thread; /* Or NULL. */
    bool gated;                             /* It is the kind of row that can fail the gate. */
    unsigned depth;                         /* Of a caller, on the first stack that showed it. */
    bool fills_frames; /* A wait that may only take up the time that the work leaves. */
};

/* A part of the run in which one side was far slower. */
struct ittg_scene {
    bool found;
    struct ittg_frame_range frames; /* In that side's first capture. `last` may be SIZE_MAX. */
    int64_t value_ns[ITTG_SIDES];
};

struct ittg_change {
    struct ittg_figure_key key;
    bool gated;
    enum ittg_change_outcome outcome;
    size_t runs[ITTG_SIDES];
    uint64_t samples[ITTG_SIDES];
    int64_t value_ns[ITTG_SIDES];    /* ITTG_NO_TIME on a side that lacks it. */
    int64_t path_ns[ITTG_SIDES];     /* For each frame, on the critical path; or ITTG_NO_TIME. */
    int64_t each_run_ns[ITTG_SIDES]; /* Of an amount, its total in a mean run. */
    struct ittg_shift shift;         /* It is set only if ittg_change_is_judged. */
    struct ittg_scene scene;         /* If it is found, the shift is from it. */
    double stake_ns; /* The time that each run gained or lost. It is not negative. */
    /* Of a function: its thread's work moved with it, so its time did not just change names. */
    bool moves_thread;
    bool fails;
};

static inline bool ittg_change_stands_out(const struct ittg_change *change)
{
    return change->outcome == ITTG_OUTCOME_SLOWER || change->outcome == ITTG_OUTCOME_FASTER;
}

static inline bool ittg_change_is_judged(const struct ittg_change *change)
{
    return ittg_change_stands_out(change) || change->outcome == ITTG_OUTCOME_NOISE;
}

/* A ratio to nothing means nothing. */
static inline bool ittg_change_has_ratio(const struct ittg_change *change)
{
    return ittg_change_is_judged(change) &&
           (change->value_ns[ITTG_BEFORE] > 0 || !ittg_change_kind_is_amount(change->key.kind));
}

/* A side that lacks it counts as zero. */
static inline int64_t ittg_change_growth_ns(const int64_t ns[ITTG_SIDES])
{
    return MAX(ns[ITTG_AFTER], 0) - MAX(ns[ITTG_BEFORE], 0);
}

static inline const char *ittg_change_name(const struct ittg_change *change)
{
    return change->key.kind == ITTG_CHANGE_OF_THREAD && change->key.thread
               ? change->key.thread->name
               : change->key.name;
}

#endif

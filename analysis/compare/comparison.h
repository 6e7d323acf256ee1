/* What changed between two sets of captures. docs/compare.md defines each figure. One thread at a
 * time may use a comparison. */
#ifndef ITTG_ANALYSIS_COMPARE_COMPARISON_H
#define ITTG_ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/noise.h"
#include "analysis/selection.h"
#include "analysis/tables/table.h"

enum ittg_comparison_side {
    ITTG_BEFORE,
    ITTG_AFTER,
    ITTG_SIDES,
};

enum ittg_change_kind {
    ITTG_CHANGE_OF_FRAMES,
    ITTG_CHANGE_OF_TASK,
    ITTG_CHANGE_OF_PASS,
    ITTG_CHANGE_OF_LABEL,
};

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

struct ittg_change {
    enum ittg_change_kind kind;
    const char *domain; /* NULL except for a task. */
    const char *name;
    enum ittg_statistic statistic;
    bool gated; /* It can make the comparison fail. */

    enum ittg_change_outcome outcome;
    uint64_t samples[ITTG_SIDES];
    int64_t value_ns[ITTG_SIDES]; /* ITTG_NO_TIME on a side that lacks it. */
    struct ittg_shift shift;      /* It is set only if ittg_change_is_judged. */
    bool fails;
};

static inline bool ittg_change_is_judged(const struct ittg_change *change)
{
    return change->outcome == ITTG_OUTCOME_SLOWER || change->outcome == ITTG_OUTCOME_FASTER ||
           change->outcome == ITTG_OUTCOME_NOISE;
}

/* "frames", "task", "pass" or "label"; and "mean" or "median". */
const char *ittg_change_kind_name(enum ittg_change_kind kind);
const char *ittg_statistic_name(enum ittg_statistic statistic);

struct ittg_comparison *ittg_comparison_new(void);
void ittg_comparison_free(struct ittg_comparison *comparison);

/* Keeps a few numbers for each name, so the timeline may be freed before the next is loaded. */
void ittg_comparison_add(struct ittg_comparison *comparison, enum ittg_comparison_side side,
                         const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection);

/* Returns an array of struct ittg_change, which borrows the comparison's texts: frames first, then
 * by outcome and by the time gained or lost. A gated change fails if it is slower by more than
 * `limit_pct`, which may be INFINITY. */
GArray *ittg_comparison_changes(const struct ittg_comparison *comparison, double limit_pct);

/* Makes a table with a row for each change. It borrows their texts. */
struct ittg_table *ittg_changes_table(const GArray *changes);

#endif

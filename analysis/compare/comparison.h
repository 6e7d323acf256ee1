/* What changed between two sets of captures. docs/compare.md defines each figure. One thread at a
 * time may use a comparison. */
#ifndef ITTG_ANALYSIS_COMPARE_COMPARISON_H
#define ITTG_ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/change.h"

struct ittg_comparison *ittg_comparison_new(void);
void ittg_comparison_free(struct ittg_comparison *comparison);

/* Keeps a few numbers for each name, so the timeline may be freed before the next is loaded. */
void ittg_comparison_add(struct ittg_comparison *comparison, enum ittg_comparison_side side,
                         const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection);

/* Returns an array of struct ittg_change, which borrows the comparison's texts: frames first, then
 * by outcome and by the time gained or lost. A gated change fails if it is slower by more than
 * `limit_pct`, which may be INFINITY. Each side must have a capture. */
GArray *ittg_comparison_changes(const struct ittg_comparison *comparison, double limit_pct);

#endif

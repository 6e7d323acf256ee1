/* What `itt-trace compare` prints for a person. */
#ifndef ITTG_APPS_ITT_TRACE_CHANGES_H
#define ITTG_APPS_ITT_TRACE_CHANGES_H

#include "analysis/comparison.h"

#include <stdio.h>

struct ittg_change_counts {
    unsigned by_outcome[ITTG_OUTCOME_COUNT];
    unsigned judged;
    unsigned failed;
};

/* Both take an array of struct ittg_change. */
struct ittg_change_counts ittg_count_changes(const GArray *changes);

/* `files` are each side's paths. `limit_pct` is INFINITY if there is no gate. */
void ittg_print_changes(FILE *out, const GArray *changes, GPtrArray *const files[ITTG_SIDES],
                        double limit_pct);

#endif

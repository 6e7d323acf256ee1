/* What `itt-trace compare` prints for a person, and the gate as a person types it. */
#ifndef ITTG_APPS_ITT_TRACE_CHANGES_H
#define ITTG_APPS_ITT_TRACE_CHANGES_H

#include "analysis/compare/comparison.h"

#include <stdio.h>

struct ittg_change_counts {
    unsigned by_outcome[ITTG_OUTCOME_COUNT];
    unsigned judged;
    unsigned failed;
};

/* Reads the value of --fail-over. */
bool ittg_parse_gate(const char *typed, double *percent, GError **error);

/* Both take an array of struct ittg_change. */
struct ittg_change_counts ittg_count_changes(const GArray *changes);

/* `files` are each side's paths. `limit_pct` is INFINITY if there is no gate. */
void ittg_print_changes(FILE *out, const GArray *changes, GPtrArray *const files[ITTG_SIDES],
                        double limit_pct);

#endif

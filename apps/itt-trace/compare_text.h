/* The text that `itt-trace compare` prints for a person, and its option --fail-over. */
#ifndef ITTG_APPS_ITT_TRACE_COMPARE_TEXT_H
#define ITTG_APPS_ITT_TRACE_COMPARE_TEXT_H

#include "analysis/compare/comparison.h"

#include <stdio.h>

struct ittg_change_counts {
    unsigned by_outcome[ITTG_OUTCOME_COUNT];
    unsigned judged;
    unsigned failed;
    unsigned shared, lone; /* Of frames, tasks, passes and labels: on both sides, or on one. */
};

/* Reads the value of --fail-over. */
bool ittg_compare_text_parse_limit(const char *typed, double *percent, GError **error);

/* Here and below, `changes` holds struct ittg_change. */
struct ittg_change_counts ittg_compare_text_count(const GArray *changes);

/* `files` are each side's paths. `limit_pct` is INFINITY if there is no gate. */
void ittg_compare_text_print(FILE *out, const GArray *changes, GPtrArray *const files[ITTG_SIDES],
                             double limit_pct);

#endif

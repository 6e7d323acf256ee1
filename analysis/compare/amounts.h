/* Measures what a capture's frames are spent on: threads' work, functions, waits and hitches. */
#ifndef ITTG_ANALYSIS_COMPARE_AMOUNTS_H
#define ITTG_ANALYSIS_COMPARE_AMOUNTS_H

#include "analysis/compare/measures.h"

/* The run must have frames. This completes its facts. */
void ittg_amounts_measure(struct ittg_added_run *run);

/* The figure of a run that shows that kind of amount, and has none of this one. */
struct ittg_run_figure ittg_amount_of_nothing(const struct ittg_run_facts *run,
                                              enum ittg_change_kind kind);

/* A thread with less of a frame's path than this part does not set the rate of frames. */
#define ITTG_PATH_PART 10

#endif

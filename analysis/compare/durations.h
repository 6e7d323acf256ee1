/* Measures how long a capture's frames, tasks, passes and labels take. */
#ifndef ITTG_ANALYSIS_COMPARE_DURATIONS_H
#define ITTG_ANALYSIS_COMPARE_DURATIONS_H

#include "analysis/compare/measures.h"

void ittg_durations_measure(const struct ittg_added_run *run);

/* The key of a figure of the frames' own time. */
struct ittg_figure_key ittg_frame_time_key(enum ittg_statistic statistic);

#endif

/* Adds up what a capture's threads ran and waited for, and how much of it held frames up. */
#ifndef ITTG_ANALYSIS_COMPARE_THREAD_WORK_H
#define ITTG_ANALYSIS_COMPARE_THREAD_WORK_H

#include "analysis/compare/tallies.h"

/* It also notes in the run's facts which of these the capture shows. */
void ittg_thread_work_tally(struct ittg_tallies *tallies);

#endif

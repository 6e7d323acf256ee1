/* The stretches in which a program loads: frames that take far longer than its play does, and
 * that follow closely on each other. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_LOADING_H
#define ITTG_ANALYSIS_ANSWERS_LOADING_H

#include "analysis/selection.h"

/* A new array of struct ittg_frame_range, in order. */
GArray *ittg_loading_find(const struct ittg_series *series);

bool ittg_loading_holds(const GArray *loading, size_t frame);

#endif

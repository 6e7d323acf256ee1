/* The virtual speed-up experiments in a capture, pooled into gains. docs/causal.md gives the
 * method. Any thread may use a loaded timeline's. */
#ifndef ITTG_ANALYSIS_CAUSAL_EXPERIMENTS_H
#define ITTG_ANALYSIS_CAUSAL_EXPERIMENTS_H

#include "analysis/causal/causal.h"

/* A flag for each frame of the series, for g_free: whether no thread was made to pause in it. */
bool *ittg_causal_undelayed_frames(const struct ittg_series *series, const GArray *delays);

/* Adds curves and reasons; nothing, unless `itt-trace causal` made the capture. */
void ittg_causal_add_experiments(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                                 const struct ittg_selection *selection);

#endif

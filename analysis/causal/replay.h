/* The gains of frames, from replaying them with one target faster. Any thread. */
#ifndef ITTG_ANALYSIS_CAUSAL_REPLAY_H
#define ITTG_ANALYSIS_CAUSAL_REPLAY_H

#include "analysis/causal/causal.h"

/* Adds curves for the selected frames, or the reason why it cannot. The selection has a series.
 * `usable`, unless it is NULL, has a flag for each frame of the series. Returns whether a display
 * or a limiter paced most of them. */
bool ittg_replay_frames(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection, const bool *usable);

#endif

/*
 * Thinned copies of crowded lanes, for drawing. Where a pixel holds hundreds of spans, every step
 * of a search among them is a cache miss. In a copy it holds a few. They take a twelfth of the
 * spans' memory at most. Any thread may read them; free them before the timeline.
 */
#ifndef ITTG_ANALYSIS_INSPECT_THINNED_LANES_H
#define ITTG_ANALYSIS_INSPECT_THINNED_LANES_H

#include "analysis/timeline.h"

struct ittg_thinned_lanes *ittg_thinned_lanes_new(const struct ittg_timeline *timeline);
void ittg_thinned_lanes_free(struct ittg_thinned_lanes *copies);

/* The lane, or a copy of some of its spans that looks the same. That has each span of a third of a
 * pixel or more, and lacks only spans that end within that time of one that it has. */
const struct ittg_lane *ittg_thinned_lanes_choose(const struct ittg_thinned_lanes *copies,
                                                  const struct ittg_lane *lane, double pixel_ns);

#endif

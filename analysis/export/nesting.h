/*
 * A track's spans as stacks, for formats in which spans must nest. Where they overlap without
 * nesting, or lie hundreds deep, they spill over into further rows.
 */
#ifndef ITTG_ANALYSIS_EXPORT_NESTING_H
#define ITTG_ANALYSIS_EXPORT_NESTING_H

#include "analysis/timeline.h"

/* This many rows are searched for room. Beyond them, each lane has a row of its own. */
#define ITTG_NESTING_ROWS 64

/* Within a row, the calls come in time order and nest. `enter` returns false to end the walk. */
struct ittg_nesting_visitor {
    bool (*enter)(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span);
    void (*leave)(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span);
    void *data;
};

/* Its memory grows with the track's lanes alone. */
void ittg_nesting_walk(const struct ittg_timeline *timeline, const struct ittg_track *track,
                       const struct ittg_nesting_visitor *visitor);

#endif

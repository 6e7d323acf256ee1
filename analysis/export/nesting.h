/*
 * A track's spans as stacks, for formats in which spans must nest. Where they overlap without
 * nesting, or lie hundreds deep, they spill over into further rows.
 */
#ifndef ITTG_ANALYSIS_EXPORT_NESTING_H
#define ITTG_ANALYSIS_EXPORT_NESTING_H

#include "analysis/timeline.h"

/* So many rows are searched for room. Rows beyond them are used sparsely. */
#define ITTG_SEARCHED_ROWS 64

/* Within a row, the calls come in time order and nest. False ends the walk. */
struct ittg_span_visitor {
    bool (*enter)(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span);
    void (*leave)(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span);
    void *data;
};

/* Its memory grows with the track's lanes alone. */
void ittg_walk_nested(const struct ittg_timeline *timeline, const struct ittg_track *track,
                      const struct ittg_span_visitor *visitor);

#endif

/* Lays out the spans of a GPU queue or of another track where, unlike on a thread, they may
 * partly overlap. */
#ifndef ITTG_ANALYSIS_LOAD_LANE_LAYOUT_H
#define ITTG_ANALYSIS_LOAD_LANE_LAYOUT_H

#include "analysis/timeline.h"

struct ittg_layout_span {
    struct ittg_span span;
    enum ittg_category category;
    bool secondary; /* A command buffer that another one executed. */
    uint32_t order; /* Of recording. Of two spans with the same bounds, the later is the outer. */
    uint32_t lane;  /* Set by ittg_lane_layout_all. */
    const struct ittg_draw *draw; /* It is copied. It may be NULL. */
};

/* Gives `track` its lanes. Reorders `spans`, an array of struct ittg_layout_span. */
void ittg_lane_layout_all(struct ittg_track *track, GArray *spans);

/* The same in parts, so that the spans need not all be held at once. Those of a part begin later
 * than any of an earlier part, and their `lane` means nothing. Finishing frees the layout. */
struct ittg_lane_layout *ittg_lane_layout_new(void);
void ittg_lane_layout_add(struct ittg_lane_layout *layout, GArray *spans);
void ittg_lane_layout_finish(struct ittg_lane_layout *layout, struct ittg_track *track);

#endif

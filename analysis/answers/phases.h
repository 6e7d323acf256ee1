/* Cuts a run into stretches of one character, such as loading, a menu or play. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_PHASES_H
#define ITTG_ANALYSIS_ANSWERS_PHASES_H

#include "analysis/answers/bound.h"
#include "analysis/selection.h"

/* What a frame adds to a judgement. A hitch weighs only as much as its neighbours do. */
struct ittg_frame_vote {
    int64_t weight_ns;
    enum ittg_bound bound;
};

struct ittg_phase {
    struct ittg_frame_range frames;
    bool is_loading;
};

/* A new array of struct ittg_phase, which fill `frames`. `votes` has one for each of those, and
 * `loading` is from ittg_loading_find. */
GArray *ittg_phases_find(struct ittg_frame_range frames, const struct ittg_frame_vote *votes,
                         const GArray *loading);

#endif

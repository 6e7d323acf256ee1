/* Finds a change that is confined to a part of a run. docs/compare.md gives the rule. Any thread.
 */
#ifndef ITTG_ANALYSIS_COMPARE_SCENE_H
#define ITTG_ANALYSIS_COMPARE_SCENE_H

#include "analysis/compare/change.h"

#define ITTG_SLICES 100
#define ITTG_SCENE_LEAST_SAMPLES 20 /* With fewer, a run has no course. */

/* How a figure went over one run, in parts with equally many samples. With fewer samples than
 * slices, neighbouring slices repeat one. */
struct ittg_course {
    uint64_t samples; /* Of an amount, its frames; or zero if the run has none of it. */
    bool is_amount;
    double sample_ns; /* What one of an amount's events weighs, if they come by chance; or zero. */
    float value_ns[ITTG_SLICES];
    float sure_ns[ITTG_SLICES];       /* Less what waiting for a core may have added. */
    uint32_t frames[ITTG_SLICES + 1]; /* The index at each edge; or ITTG_NO_INDEX. */
};

struct ittg_courses {
    const struct ittg_course *const *runs;
    size_t count; /* At least one. */
};

struct ittg_scene_evidence {
    struct ittg_scene scene;
    double share;     /* Of the run's samples. */
    double excess_ns; /* What it adds to the mean of the whole run. */
    double sure_ns;   /* The part of that which no spell of a slower machine accounts for. */
};

/* Looks for a scene in which every run of that side is far slower than the other side's. */
struct ittg_scene_evidence ittg_scene_find(const struct ittg_courses sides[ITTG_SIDES],
                                           enum ittg_comparison_side slower);

#endif

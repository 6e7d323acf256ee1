/* How much a stamp at each draw has slowed a run's frames. docs/answers.md gives the rules. */
#ifndef ITTG_ANALYSIS_ANSWERS_STAMP_COST_H
#define ITTG_ANALYSIS_ANSWERS_STAMP_COST_H

#include "analysis/answers/pacing.h"

/* Both times are upper bounds for a typical frame. All is zero below the level of calls. */
struct ittg_stamp_cost {
    int64_t cpu_ns, gpu_ns;
    bool may_change_bound;
};

/* Any thread. */
struct ittg_stamp_cost ittg_stamp_cost_of(const struct ittg_timeline *timeline,
                                          const struct ittg_series *series,
                                          const struct ittg_pacing *pacing);

#endif

/* What `itt-trace causal` recorded. It belongs to the timeline, and any thread may read it. */
#ifndef ITTG_ANALYSIS_EXPERIMENTS_H
#define ITTG_ANALYSIS_EXPERIMENTS_H

#include "analysis/timeline.h"

struct ittg_experiment {
    struct ittg_experiment_record record;
    const char *point;
    const char *target;
};

struct ittg_experiment_target {
    struct ittg_target_record record;
    const char *name;
};

struct ittg_delay {
    int64_t begin_ns;
    int64_t end_ns;
};

struct ittg_experiments {
    GArray *experiments; /* Of the three structs above. */
    GArray *targets;
    GArray *delays;
    GPtrArray *advice;
};

/* Of struct ittg_delay, in order and with no overlap: when threads were made to pause. It is the
 * timeline's. NULL unless `itt-trace causal` made the capture. */
const GArray *ittg_experiment_delays(const struct ittg_timeline *timeline);

void ittg_experiments_free(struct ittg_experiments *experiments);

#endif

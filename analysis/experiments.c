#include "analysis/experiments.h"

const GArray *ittg_experiment_delays(const struct ittg_timeline *timeline)
{
    return timeline->experiments ? timeline->experiments->delays : NULL;
}

void ittg_experiments_free(struct ittg_experiments *experiments)
{
    if (!experiments)
        return;
    g_array_unref(experiments->experiments);
    g_array_unref(experiments->targets);
    g_array_unref(experiments->delays);
    g_ptr_array_unref(experiments->advice);
    g_free(experiments);
}

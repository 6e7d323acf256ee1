/* How much of a paced frame the CPU and the GPU leave unused. Any thread that may use the meter. */
#ifndef ITTG_ANALYSIS_ANSWERS_HEADROOM_H
#define ITTG_ANALYSIS_ANSWERS_HEADROOM_H

#include "analysis/answers/pacing.h"

struct ittg_headroom {
    /* What a frame may take: its refreshes, if vsync is the pacer and those are known; or else its
     * usual length. */
    int64_t budget_ns;
    bool misses_refreshes; /* Frames take more refreshes than the program asked for. */
    int64_t cpu_ns;        /* The work of the busiest thread, or of the path if that is more. */
    uint32_t thread;       /* Into actors: that thread, if it is not the frames' own. */
    int64_t gpu_ns;        /* As measured; or ITTG_NO_TIME. */
    double clock_share;    /* The GPU's mean clock rate over its highest; or NAN. */
};

/* For a run that has a pacer. */
struct ittg_headroom ittg_headroom_of(const struct ittg_timeline *timeline,
                                      struct ittg_frame_meter *meter,
                                      const struct ittg_series *series,
                                      const struct ittg_pacing *pacing);

/* Shares of the budget, which are negative for a side that overruns it. The GPU's is at its highest
 * clock rate, and NAN with no times. */
double ittg_headroom_cpu_share(const struct ittg_headroom *headroom);
double ittg_headroom_gpu_share(const struct ittg_headroom *headroom);

#endif

/* A run of frames as a whole: its rate, its worst frames and its verdict. docs/answers.md defines
 * each figure. */
#ifndef ITTG_ANALYSIS_ANSWERS_PACING_H
#define ITTG_ANALYSIS_ANSWERS_PACING_H

#include "analysis/answers/frame_figures.h"
#include "analysis/selection.h"

/* Both NAN if that share of the frames is less than one frame. */
struct ittg_low_fps {
    double percentile_fps; /* The rate of the shortest of the worst frames. */
    double average_fps;    /* The rate of all of them. */
};

struct ittg_pacing {
    size_t first; /* The first frame that counts, which leaves out start-up. */
    size_t frames;
    double fps;           /* NAN if they take no time. */
    double between_share; /* Of the recorded time, what no frame covers. */
    int64_t p50_ns, p90_ns, p99_ns, p999_ns, max_ns;
    struct ittg_low_fps low_1, low_01; /* Of the worst 1% and 0.1%. */

    size_t by_bound[ITTG_BOUND_COUNT];
    double bound_share;    /* Of the time, what is in frames of the typical bound. */
    double critical_share; /* Of the time, what the critical thread holds in those frames. */
    /* The bound of most frames, the thread that holds most of their time, and the median of each
     * other figure over them. */
    struct ittg_frame_figures typical;
    int64_t typical_gpu_busy_ns;
    int64_t typical_gpu_sure_ns;
};

/* The selection must have a series. */
struct ittg_pacing ittg_pacing_of(struct ittg_frame_meter *meter,
                                  const struct ittg_selection *selection);

/* The name of a driver that draws on the CPU and that the process used, or NULL. */
const char *ittg_process_software_device(const struct ittg_timeline *timeline, uint32_t process);

#endif

/* Why a frame was a hitch, and what ordinary frames are spent on. Both come from their critical
 * paths. docs/answers.md gives the rules. */
#ifndef ITTG_ANALYSIS_ANSWERS_EXPLAINER_H
#define ITTG_ANALYSIS_ANSWERS_EXPLAINER_H

#include "analysis/answers/hitches.h"
#include "analysis/answers/pacing.h"
#include "analysis/answers/path_tally.h"
#include "analysis/pipelines.h"

/* One thread at a time may use it. Clear it before the timeline is freed. */
struct ittg_explainer {
    const struct ittg_timeline *timeline;
    struct ittg_frame_meter *meter;
    struct ittg_self_times *self_times;
    struct ittg_culprits *culprits;
    struct ittg_recent_paths *recent;
};

struct ittg_explainer ittg_explainer_new(const struct ittg_timeline *timeline);
void ittg_explainer_clear(struct ittg_explainer *explainer);

struct ittg_explanation {
    struct ittg_cause cause;
    /* If the cause is an ITT lock, or a task that slept: what it waited for on another thread. */
    struct ittg_cause meanwhile;
    struct ittg_cause function; /* If the cause is a task: the sampled function that grew in it. */
    const char *awaited; /* In a freeze: the lock or the like that the frame waited for; or NULL. */

    /* A driver with a thread of its own compiles there, where no record names the program. So if
     * the cause may lie in a driver, these are the programs that the frame was the first to use. */
    struct ittg_first_uses first_uses;
};

/* Hitches that are asked about in order share the work on their neighbours. The cause is unknown
 * once far more has been tallied than the timeline holds, as when thousands of frames overlap. */
struct ittg_explanation ittg_hitch_explain(const struct ittg_explainer *explainer,
                                           const struct ittg_series *series,
                                           const struct ittg_hitch *hitch);

/* Each `ns` is the mean time in one frame. */
struct ittg_usual_costs {
    struct ittg_cause on_cpu; /* The largest part of the path. Waits count if the bound is idle. */
    struct ittg_cause on_gpu; /* The largest part of the GPU's work. */
    /* That part on the CPU, or else the innermost sampled function, if it holds half of the
     * critical thread's work. */
    struct ittg_cause mostly_in;
    struct ittg_cause within_task; /* If that is a task: the function that holds half of it. */
    bool inferred;                 /* The critical thread is on the path mostly by inference. */
};

/* Judges from frames of the run's own bound, all over it. */
struct ittg_usual_costs ittg_explainer_usual_costs(const struct ittg_explainer *explainer,
                                                   const struct ittg_series *series,
                                                   const struct ittg_pacing *pacing);

#endif

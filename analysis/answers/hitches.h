/* Frames much longer than their neighbours, and why. docs/answers.md gives the rules. */
#ifndef ITTG_ANALYSIS_ANSWERS_HITCHES_H
#define ITTG_ANALYSIS_ANSWERS_HITCHES_H

#include "analysis/answers/pacing.h"
#include "analysis/answers/self_times.h"

struct ittg_hitch {
    size_t index;
    int64_t duration_ns;
    int64_t typical_ns;
    struct ittg_frame_range around; /* The frames whose median that is. */
};

/* A new array of struct ittg_hitch, in order. Their neighbours may be outside the selection, which
 * must have a series. */
GArray *ittg_hitches_find(const struct ittg_selection *selection);

/* Orders struct ittg_hitch from the worst: that which most exceeds its neighbours. */
int ittg_hitch_compare(const void *left, const void *right);

/* Returns a series in which frame N is the time before the real frame N began. Free its `frames`,
 * but only after any explainer that was asked about it. */
struct ittg_series ittg_series_between_frames(const struct ittg_series *series);

/* As ittg_hitches_find, for the gaps between the selected frames. */
GArray *ittg_hitches_find_between_frames(const struct ittg_selection *selection,
                                         const struct ittg_series *gaps);

enum ittg_cause_kind {
    ITTG_CAUSE_UNKNOWN,
    ITTG_CAUSE_TASK,
    ITTG_CAUSE_CALL,
    ITTG_CAUSE_FUNCTION,
    ITTG_CAUSE_PASS, /* Or other GPU work. */
    ITTG_CAUSE_WAIT,
    ITTG_CAUSE_PREEMPTION,
    ITTG_CAUSE_SLEEP, /* These two are outside every task and traced call. */
    ITTG_CAUSE_UNTRACED,
};

/* The last word of its name above, in lower case; NULL if unknown. */
const char *ittg_cause_kind_name(enum ittg_cause_kind kind);

/* All zero is an unknown one. */
struct ittg_cause {
    enum ittg_cause_kind kind;
    const char *name;        /* In brackets if it is not a span's. */
    int64_t ns;              /* How much its self time grew. */
    struct ittg_place place; /* For sleep, the function that slept, if any. */
};

/* As ittg_span_path; but for sleep the path ends with the function that slept. */
GArray *ittg_cause_path(const struct ittg_timeline *timeline, const struct ittg_cause *cause);

struct ittg_explanation {
    struct ittg_cause cause;
    struct ittg_cause meanwhile; /* What grew on another thread, if the frame's thread slept. */
};

/* What it takes to explain frames. One thread at a time may use it. */
struct ittg_explainer {
    const struct ittg_timeline *timeline;
    struct ittg_frame_meter *meter;
    struct ittg_self_times *self_times;
};

struct ittg_explainer ittg_explainer_new(const struct ittg_timeline *timeline);
void ittg_explainer_clear(struct ittg_explainer *explainer);

/* Hitches that are asked about in order share the work on their neighbours. */
struct ittg_explanation ittg_hitch_explain(const struct ittg_explainer *explainer,
                                           const struct ittg_series *series,
                                           const struct ittg_hitch *hitch);

/* What has most self time in the frames of the run's own bound, judged from a few of them; `ns` is
 * its median time in one. Waits count only if that bound is idle. */
struct ittg_cause ittg_explainer_largest_cost(const struct ittg_explainer *explainer,
                                              const struct ittg_series *series,
                                              const struct ittg_pacing *pacing,
                                              enum ittg_worker worker);

#endif

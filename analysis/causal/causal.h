/*
 * What is worth making faster: the results that the replay of frames and the virtual speed-up
 * experiments share. docs/causal.md describes both. A result owns all that it points to, and any
 * thread may read a finished one.
 */
#ifndef ITTG_ANALYSIS_CAUSAL_CAUSAL_H
#define ITTG_ANALYSIS_CAUSAL_CAUSAL_H

#include "analysis/selection.h"

enum ittg_point_kind {
    ITTG_POINT_FRAMES = ITTG_RECORDED_FRAMES, /* It is named after its series. */
    ITTG_POINT_THROUGHPUT = ITTG_RECORDED_THROUGHPUT,
    ITTG_POINT_LATENCY = ITTG_RECORDED_LATENCY,
};

enum ittg_curve_kind {
    ITTG_CURVE_TASK = ITTG_RECORDED_TASK,
    ITTG_CURVE_FUNCTION = ITTG_RECORDED_FUNCTION,
    ITTG_CURVE_LINE = ITTG_RECORDED_LINE,
    ITTG_CURVE_GPU,
};

enum ittg_causal_method {
    ITTG_METHOD_REPLAY,
    ITTG_METHOD_EXPERIMENT,
};

/* These give the words that the table uses. */
const char *ittg_curve_kind_name(enum ittg_curve_kind kind);
const char *ittg_causal_method_name(enum ittg_causal_method method);

struct ittg_estimate {
    double speedup_pct; /* The share of the target's time that is taken away. */
    double gain_pct;    /* The fall in time per visit; negative for a rise. */
    double error_pct;   /* Half the width of its 95% interval; NAN if that is not known. */
    uint64_t visits;    /* How many visits of the progress point it rests on. */
};

/* What making one target faster does for one progress point. Texts are the traced program's. */
struct ittg_curve {
    const char *point;
    enum ittg_point_kind point_kind;
    const char *name;
    enum ittg_curve_kind kind;
    enum ittg_causal_method method;
    double baseline_ns; /* The time per visit with no speed-up. */
    GArray *estimates;  /* Of struct ittg_estimate, by rising speed-up, from zero. */
    double ranked_pct;  /* The speed-up at which the curves of its point are compared. */
};

struct ittg_causal {
    /* Of struct ittg_curve. The curves of a point follow one another, the best first. */
    GPtrArray *curves;
    GPtrArray
        *too_unsure; /* The curves of experiments that were too unsure to replace a replay's. */
    /* Sentences for the user: why there is no result, or a part of one, and what to try. There is
     * at least one if there is no curve. They may hold the program's texts. */
    GPtrArray *reasons;
    GStringChunk *texts;
};

/* Uses every method that the capture allows, which takes up to a few seconds. */
struct ittg_causal *ittg_causal_profile(const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection);
void ittg_causal_free(struct ittg_causal *causal);

/* Of the estimates that were made with a speed-up, the nearest to `ranked_pct`. */
struct ittg_estimate ittg_curve_headline(const struct ittg_curve *curve);

/* ---- For the methods ---- */

struct ittg_causal *ittg_causal_new(void);

/* Copies `like` and its texts, with only the estimate of no speed-up, which rests on `visits`. The
 * caller appends at least one more. */
struct ittg_curve *ittg_causal_add_curve(struct ittg_causal *causal, const struct ittg_curve *like,
                                         uint64_t visits);

void ittg_causal_add_reason(struct ittg_causal *causal, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

/* Interpolates between the neighbouring estimates, or gives the last if the curve stops short. */
struct ittg_estimate ittg_curve_at(const struct ittg_curve *curve, double speedup_pct);

/* Puts the curves in their order. Points stay in the order in which they were first added. */
void ittg_causal_rank(struct ittg_causal *causal);

#endif

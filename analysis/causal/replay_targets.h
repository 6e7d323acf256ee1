/* What a replay may make faster, and where each of those ran. One thread at a time may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_REPLAY_TARGETS_H
#define ITTG_ANALYSIS_CAUSAL_REPLAY_TARGETS_H

#include "analysis/causal/causal.h"
#include "analysis/causal/function_shares.h"

#define ITTG_MOST_TARGETS_OF_KIND 32

/* A target is all the work that has one kind and text, whatever its domain. */
struct ittg_replay_target {
    enum ittg_curve_kind kind;
    const char *name; /* It lasts as long as the timeline. */
    int64_t total_ns;
    double error; /* Of a sampled function's time, as a share of it. */
    GArray *work; /* Of struct ittg_target_work, in the time that was located. */
};

struct ittg_replay_targets {
    struct ittg_replay_target chosen[(ITTG_CURVE_GPU + 1) * ITTG_MOST_TARGETS_OF_KIND];
    guint count;
    size_t left_out;
    struct ittg_function_shares *shares; /* NULL if functions are instrumented. */

    const struct ittg_cast *cast;
    int64_t *total_of_name;
    uint32_t *target_of_name;
};

struct ittg_replay_targets *ittg_replay_targets_new(const struct ittg_cast *cast,
                                                    const struct ittg_series *series);
void ittg_replay_targets_free(struct ittg_replay_targets *targets);

/* First weigh every time that will be replayed, and let `shares` learn. Then choose those that took
 * longest. */
void ittg_replay_targets_weigh(struct ittg_replay_targets *targets, int64_t begin_ns,
                               int64_t end_ns);
void ittg_replay_targets_choose(struct ittg_replay_targets *targets);

/* Chooses the time for ittg_replay_targets_take_work. */
void ittg_replay_targets_locate(struct ittg_replay_targets *targets, int64_t begin_ns,
                                int64_t end_ns);

/* What a target did, or was submitted to do, in that time: an array for ittg_schedule_set_target,
 * which the caller frees. Each target's can be taken once. */
GArray *ittg_replay_targets_take_work(struct ittg_replay_targets *targets, guint target);

#endif

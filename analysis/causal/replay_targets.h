/* What a replay may make faster, and where each of those ran. One thread at a time may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_REPLAY_TARGETS_H
#define ITTG_ANALYSIS_CAUSAL_REPLAY_TARGETS_H

#include "analysis/causal/causal.h"

#define ITTG_MOST_TARGETS_OF_KIND 32

/* A target is all the work that has one kind and text, whatever its domain. */
struct ittg_replay_target {
    enum ittg_curve_kind kind;
    const char *name; /* The timeline owns it. */
    int64_t total_ns;
    GArray *work; /* Of struct ittg_track_range, ready for ittg_graph_set_target. */
};

struct ittg_replay_targets {
    struct ittg_replay_target chosen[(ITTG_CURVE_GPU + 1) * ITTG_MOST_TARGETS_OF_KIND];
    guint count;
    size_t left_out;
    bool sampled; /* The functions are the innermost ones of stack samples. */

    const struct ittg_timeline *timeline;
    uint32_t process;
    int64_t *total_of_name;
    uint32_t *target_of_name;
};

struct ittg_replay_targets *ittg_replay_targets_new(const struct ittg_timeline *timeline,
                                                    uint32_t process);
void ittg_replay_targets_free(struct ittg_replay_targets *targets);

/* First weigh every time that will be replayed, then choose those that took longest in them. */
void ittg_replay_targets_weigh(struct ittg_replay_targets *targets, int64_t begin_ns,
                               int64_t end_ns);
void ittg_replay_targets_choose(struct ittg_replay_targets *targets);

/* Replaces each one's `work` with what it did, or was submitted to do, in that time. */
void ittg_replay_targets_locate(struct ittg_replay_targets *targets, int64_t begin_ns,
                                int64_t end_ns);

#endif

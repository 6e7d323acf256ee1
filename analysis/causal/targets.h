/* What a replay may make faster, and where each of those ran. One thread at a time may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_TARGETS_H
#define ITTG_ANALYSIS_CAUSAL_TARGETS_H

#include "analysis/causal/causal.h"

#define ITTG_MOST_TARGETS_OF_KIND 32

/* All that has one kind and text, whatever its domain. */
struct ittg_target {
    enum ittg_curve_kind kind;
    const char *name; /* The timeline's. */
    int64_t total_ns;
    GArray *work; /* Of struct ittg_work, as a graph is aimed at it. */
};

struct ittg_targets {
    GArray *chosen; /* Of struct ittg_target. */
    size_t left_out;
    bool sampled; /* The functions are the innermost ones of stack samples. */

    const struct ittg_timeline *timeline;
    uint32_t process;
    int64_t *total_of_name;
    uint32_t *target_of_name;
};

struct ittg_targets *ittg_targets_new(const struct ittg_timeline *timeline, uint32_t process);
void ittg_targets_free(struct ittg_targets *targets);

/* First weigh every time that will be replayed, then choose those that took longest in them. */
void ittg_targets_weigh(struct ittg_targets *targets, int64_t begin_ns, int64_t end_ns);
void ittg_targets_choose(struct ittg_targets *targets);

/* Replaces each one's `work` with what it did, or was submitted to do, in that time. */
void ittg_targets_locate(struct ittg_targets *targets, int64_t begin_ns, int64_t end_ns);

#endif

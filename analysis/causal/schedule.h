/*
 * How much sooner each thing in a stretch of a capture comes once some of the work is shorter. It
 * knows only the wait graph's actors, which either work or wait, and the ties that it is given.
 *
 * A wait is over once its actor has reached it and all that it is tied to has happened. The time
 * that it took beyond that in the recording, such as to copy a picture, it takes again. So with no
 * speed-up everything happens when it did.
 *
 * Build it, finish it, then replay it any number of times, from one thread.
 */
#ifndef ITTG_ANALYSIS_CAUSAL_SCHEDULE_H
#define ITTG_ANALYSIS_CAUSAL_SCHEDULE_H

#include "analysis/timeline.h"

#define ITTG_SPEEDUP_STEP_PCT 10
#define ITTG_SPEEDUPS (100 / ITTG_SPEEDUP_STEP_PCT + 1)

/* How sure it is that a tie exists. */
enum ittg_certainty {
    ITTG_TIE_CERTAIN,
    ITTG_TIE_LIKELY,
    ITTG_CERTAINTIES,
};

/* A moment on an actor. One that falls within a wait stands for that wait's begin. */
struct ittg_moment {
    uint32_t actor;
    int64_t ns;
};

struct ittg_actor_range {
    uint32_t actor;
    int64_t begin_ns;
    int64_t end_ns;
};

/* A time of which the target takes that share. */
struct ittg_target_work {
    struct ittg_actor_range range;
    double share;
};

/* Orders ranges by actor, and then by begin. */
int ittg_actor_range_compare(const void *left, const void *right);

/* How much sooner something comes than it was recorded, at each speed-up from none. */
struct ittg_lead {
    double ns[ITTG_SPEEDUPS];
};

/* The schedule owns its nodes. */
struct ittg_schedule *ittg_schedule_new(int64_t begin_ns);
void ittg_schedule_free(struct ittg_schedule *schedule);

/* NULL if it overlaps another of the actor's. A wait of no length precedes a moment at its time. */
struct ittg_schedule_node *ittg_schedule_add_wait(struct ittg_schedule *schedule, uint32_t actor,
                                                  int64_t begin_ns, int64_t end_ns);

/* As a tie's delay: all the time from its moment to the wait's end is the actor's waking, which it
 * is spared if it need not block. */
#define ITTG_UNTIL_WAIT_END ITTG_MAX_NS

/* The wait is not over until `delay_ns` after the moment. Only a certain tie may have held it up in
 * the recording. */
void ittg_schedule_tie(struct ittg_schedule *schedule, struct ittg_schedule_node *wait,
                       struct ittg_moment from, int64_t delay_ns, enum ittg_certainty certainty);

/* In place of a tie: the wait lasts as long as that actor's work from its begin to the moment, but
 * the two actors may drift apart. */
void ittg_schedule_tie_length(struct ittg_schedule *schedule, struct ittg_schedule_node *wait,
                              struct ittg_moment until);

/* In place of a tie: the actor was idle, and stays only as long as a later tie holds it. */
void ittg_schedule_skip_wait(struct ittg_schedule_node *wait);

/* Beside a tie: the wait need not come after the actor's earlier work. */
void ittg_schedule_reorder(struct ittg_schedule_node *wait);

/* The parts, an array of struct ittg_actor_range, are work that the threads of a pool did side by
 * side. If a target runs on several of a pool's threads, they share anew what it saves. */
void ittg_schedule_share(struct ittg_schedule *schedule, uint32_t pool, const GArray *parts);

/* A frame is as far ahead as the least advanced of its moments. Each frame needs one. */
void ittg_schedule_mark_frame(struct ittg_schedule *schedule, size_t frame,
                              struct ittg_moment moment);

void ittg_schedule_finish(struct ittg_schedule *schedule);

bool ittg_schedule_has_ties(const struct ittg_schedule *schedule, enum ittg_certainty certainty);

/* Chooses what is made faster: an array of struct ittg_target_work, in order and with no overlap.
 * The parts of it that are within waits do not count. */
void ittg_schedule_set_target(struct ittg_schedule *schedule, const GArray *target);

/* How much sooner each frame comes, with the ties that are at least that certain. */
void ittg_schedule_replay(struct ittg_schedule *schedule, enum ittg_certainty least,
                          struct ittg_lead *frames, size_t frame_count);

#endif

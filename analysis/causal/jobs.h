/* A job is what a thread does from one wait that another thread ended to the next. Waits for a lock
 * that happened to be held are within jobs. */
#ifndef ITTG_ANALYSIS_CAUSAL_JOBS_H
#define ITTG_ANALYSIS_CAUSAL_JOBS_H

#include "analysis/causal/stretch.h"

struct ittg_replay_job {
    uint32_t thread;
    int64_t begin_ns;
    int64_t end_ns; /* A thread's last in the stretch is taken to be as long as the one before. */

    /* The wait before it, and the job that ended that. All NULL for a thread's first. */
    const struct ittg_graph_wait *wait;
    struct ittg_schedule_node *node;
    struct ittg_replay_job *giver;

    /* When it last ended a frame, submitted work or began a needed job; or ITTG_NO_TIME. */
    int64_t needed_ns;
    bool in_step; /* It comes sooner when the frames do. */
};

static inline int64_t ittg_actor_worked_ns(const struct ittg_actor *actor, int64_t begin_ns,
                                           int64_t end_ns)
{
    return end_ns - begin_ns - ittg_actor_waited_ns(actor, begin_ns, end_ns);
}

/* Ties the waits for pools of workers that did not block, or that another worker ended. `jobs` are
 * in the order of their begins, and `leads` says by actor which threads end the frames. */
void ittg_tie_pools(struct ittg_replay_stretch *stretch, const GPtrArray *jobs, const bool *leads);

#endif

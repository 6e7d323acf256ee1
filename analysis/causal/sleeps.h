/* Waits that left no span, told from where in its program a thread was when it slept. The caller
 * owns each array and table that is returned. Arrays are in the order of time. */
#ifndef ITTG_ANALYSIS_CAUSAL_SLEEPS_H
#define ITTG_ANALYSIS_CAUSAL_SLEEPS_H

#include "analysis/causal/stretch.h"

#define ITTG_LEAST_IDLE_NS 50000
#define ITTG_WAKE_NS 200000 /* The longest that a thread takes to go on once it is woken. */

/* A time at which a thread recorded something. The site stands for its place in the program. */
struct ittg_visit {
    int64_t ns;
    uint32_t site;
};

#define ITTG_FRAME_END_SITE UINT32_MAX
#define ITTG_BEGIN_SITE(span) (2 * (uint32_t)(span)->name)
#define ITTG_END_SITE(span) (ITTG_BEGIN_SITE(span) + 1)

struct ittg_sleep {
    struct ittg_track_range extent;
    struct ittg_graph_node *node;
};

GArray *ittg_list_visits(const struct ittg_replay_stretch *stretch, uint32_t thread);

/* From each site to the number of its visits, both as pointers. */
GHashTable *ittg_count_visits(const GArray *visits);

/* Of struct ittg_track_range: when context switches show the thread blocked. */
GArray *ittg_list_blocks(const struct ittg_replay_stretch *stretch, uint32_t track);

/* Another thread's last visit, if it came just before the sleep ended; or NULL. */
const struct ittg_visit *ittg_waking_visit(const GArray *visits, struct ittg_track_range sleep);

/* Adds the frame thread's sleeps that are no waits yet, and ties those that the GPU ended. */
GArray *ittg_add_sleeps(struct ittg_replay_stretch *stretch, uint32_t leader, const GArray *visits);

/* Ties those that ended just after a site of the waker's which mostly does end one.
 * Returns how many. */
size_t ittg_tie_sleeps(struct ittg_replay_stretch *stretch, const GArray *sleeps, uint32_t waker);

#endif

/* The wait graph's edges as links between places, for arrows and for exported flows. Any thread. */
#ifndef ITTG_ANALYSIS_INSPECT_WAIT_LINKS_H
#define ITTG_ANALYSIS_INSPECT_WAIT_LINKS_H

#include "analysis/graph/wait_graph.h"

/* A place in this lane is a thread's wait that has no span. Its `track` is an actor, which need not
 * have a track, and its index is into that actor's waits. A link's whole track is an actor too. */
#define ITTG_WAITS_LANE (ITTG_NO_INDEX - 2)

/* The spans of a submit's call and of its whole GPU work; ITTG_NOWHERE if there is none. */
struct ittg_place ittg_submit_call(const struct ittg_timeline *timeline, uint32_t submit);
struct ittg_place ittg_submit_work(const struct ittg_timeline *timeline, uint32_t submit);

/* The wait's span; for a queue, the work that follows it; or else its place in that lane. */
struct ittg_place ittg_place_of_wait(const struct ittg_wait_graph *graph, uint32_t actor,
                                     const struct ittg_graph_wait *wait);

static inline bool ittg_wait_is_inferred(const struct ittg_graph_wait *wait)
{
    return wait->inferred || wait->source == ITTG_WAIT_FROM_TIMING;
}

/* Whether a thread ended it, and not GPU work. */
static inline bool ittg_wait_is_woken_by_thread(const struct ittg_wait_graph *graph,
                                                const struct ittg_graph_wait *wait)
{
    return wait->waker != ITTG_NO_INDEX && !ittg_actor_is_queue(graph, wait->waker);
}

/* From the end of the GPU work that it waited for, or from its waker's whole track, to the wait's
 * end. False if there is none, and for two edges that are links already: a submit call that ends a
 * queue's wait, and the release of an ITT object. */
bool ittg_link_of_wait(const struct ittg_wait_graph *graph, uint32_t actor,
                       const struct ittg_graph_wait *wait, struct ittg_link *link);

#endif

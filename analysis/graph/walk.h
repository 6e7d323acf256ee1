/* The critical path: the walk back in time from a frame's end, through whatever ended each wait.
 * Any thread may walk. */
#ifndef ITTG_ANALYSIS_GRAPH_WALK_H
#define ITTG_ANALYSIS_GRAPH_WALK_H

#include "analysis/graph/wait_graph.h"

/* A time in which one actor held the frame up. */
struct ittg_path_step {
    int64_t begin_ns;
    int64_t end_ns;
    /* NULL if the actor worked. Otherwise the step is the part of this wait that no waker accounts
     * for: all of it, or what came after the wake. */
    const struct ittg_graph_wait *wait;
    /* The wait through which the path came to this actor, and whose it is; or NULL. */
    const struct ittg_graph_wait *via;
    uint32_t via_actor;
    uint32_t actor;
    bool inferred; /* That wait's waker is inferred. */
};

enum ittg_walk_start {
    ITTG_WALK_FROM_OWN_END, /* Finds why this frame ended when it did. */
    /* Finds what set the rate of frames at that time. In a pipeline the path then stays on the
     * slowest stage, and leaves out the last stage's work. */
    ITTG_WALK_FROM_LATER,
};

/* Replaces `steps` with those that fill the frame, the latest first. Returns how many waits it
 * visited, as a measure of its cost. */
size_t ittg_walk_frame(const struct ittg_wait_graph *graph, const struct ittg_frame *frame,
                       enum ittg_walk_start start, GArray *steps);

#endif

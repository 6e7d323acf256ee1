/* Where in the program a thread blocked. */
#ifndef ITTG_ANALYSIS_ANSWERS_WAIT_SITES_H
#define ITTG_ANALYSIS_ANSWERS_WAIT_SITES_H

#include "analysis/graph/wait_graph.h"

/* Remembers each stack's site. One thread at a time may use it. */
struct ittg_wait_sites {
    const struct ittg_wait_graph *graph;
    const char **by_frame;
};

struct ittg_wait_sites ittg_wait_sites_new(const struct ittg_wait_graph *graph);
void ittg_wait_sites_clear(struct ittg_wait_sites *sites);

/* The API call that waits, or the program's own function on the wait's stack, or else the span
 * around the wait; NULL if there is none. The text is not freed. */
const char *ittg_wait_site(struct ittg_wait_sites *sites, uint32_t actor,
                           const struct ittg_graph_wait *wait);

#endif

/*
 * The arrows of a trace: from submit calls to their GPU work, the timeline's links, and from
 * whatever ended a wait to that wait.
 *
 * Readers take an arrow's two ends in time order and reject one that ends before it starts. So an
 * arrow is given only if both of its ends are selected, and the earlier end starts it.
 */
#ifndef ITTG_ANALYSIS_EXPORT_FLOWS_H
#define ITTG_ANALYSIS_EXPORT_FLOWS_H

#include "analysis/export/export.h"
#include "analysis/graph/wait_graph.h"
#include "analysis/inspect/wait_links.h"

/* The ids of the arrows at one event, as uint64_t. */
struct ittg_flow_ids {
    GArray *starting;
    GArray *ending;
};

struct ittg_flows *ittg_flows_new(const struct ittg_export *export);
void ittg_flows_free(struct ittg_flows *flows);

/* Adds the arrows at an instant, or at one edge of a span or a wait. Ask once for each, in the
 * order of writing. */
void ittg_flows_at(struct ittg_flows *flows, struct ittg_place place, bool at_end,
                   const struct ittg_flow_ids *ids);

/* The first place from there on that has an arrow other than a submit's; or nowhere. */
struct ittg_place ittg_flows_next_link_end(const struct ittg_flows *flows, struct ittg_place from);

/* Whether an arrow that arrives there is from timing, and not from a record. */
bool ittg_flows_inferred_at(const struct ittg_flows *flows, struct ittg_place place);

/* A release or a wake has no span or instant of its own, so it needs one made for its arrows. Each
 * call adds those of the actor's next one, and gives one of its links; NULL after the last. */
const struct ittg_link *ittg_flows_next_wake(struct ittg_flows *flows, uint32_t actor,
                                             const struct ittg_flow_ids *ids);

/* Whether a wait gets a slice of its own. One that no record shows needs a waker to be worth it. */
static inline bool ittg_export_holds_wait(const struct ittg_export *export,
                                          const struct ittg_graph_wait *wait)
{
    return wait->source != ITTG_WAIT_FROM_SPAN && wait->source != ITTG_WAIT_FROM_QUEUE &&
           (wait->source != ITTG_WAIT_FROM_TIMING || wait->waker != ITTG_NO_INDEX) &&
           ittg_selection_holds(export->selection, wait->begin_ns);
}

#endif

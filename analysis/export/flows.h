/*
 * The arrows of a trace: from submit calls to their GPU work, and the timeline's links.
 *
 * Readers take an arrow's two ends in time order and reject one that ends before it starts. So an
 * arrow is given only if both of its ends are selected, and the earlier end starts it.
 */
#ifndef ITTG_ANALYSIS_EXPORT_FLOWS_H
#define ITTG_ANALYSIS_EXPORT_FLOWS_H

#include "analysis/export/export.h"

/* The ids of the arrows at one event, as uint64_t. */
struct ittg_flow_ids {
    GArray *starting;
    GArray *ending;
};

struct ittg_flows *ittg_flows_new(const struct ittg_export *export);
void ittg_flows_free(struct ittg_flows *flows);

/* Adds the arrows at an instant, or at one edge of a span. Ask once for each, in the order of
 * writing. */
void ittg_flows_at(struct ittg_flows *flows, struct ittg_place place, bool at_end,
                   const struct ittg_flow_ids *ids);

/* A release has no span or instant of its own, so it needs one made for its arrows. Each call adds
 * those of the track's next release, and gives one of its links; NULL after the last. */
const struct ittg_link *ittg_flows_next_release(struct ittg_flows *flows, uint32_t track,
                                                const struct ittg_flow_ids *ids);

#endif

/* --on-hitch: finds long frames as they end, and has the ring keep the time around them. Any
 * thread. With no such setting, or no ring, these do nothing. */
#ifndef ITTG_RUNTIME_HITCHES_H
#define ITTG_RUNTIME_HITCHES_H

#include "capture/format.h"

#include <stdbool.h>

struct ittg_hitch {
    uint64_t begin_ticks;
    uint64_t begin_ns, end_ns;
};

/* Zero or an errno value. */
int ittg_hitches_start(uint64_t longer_than_ns);

/* True if the edge, which is of this moment, ends a hitch. */
bool ittg_hitches_follow_edge(const struct ittg_frame_edge_record *edge,
                              const struct ittg_frame_key *key, struct ittg_hitch *hitch);

/* For a frame that the calling thread has just recorded. One that is too short is ignored. */
void ittg_hitches_keep(uint64_t begin_ns, uint64_t end_ns);

#endif

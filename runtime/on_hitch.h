/* For --on-hitch, this finds long frames as they end, and has the ring keep the time around them.
 * Any thread may call. Without that option, or without a ring, these functions do nothing. */
#ifndef ITTG_RUNTIME_ON_HITCH_H
#define ITTG_RUNTIME_ON_HITCH_H

#include "capture/format.h"

#include <stdbool.h>

struct ittg_long_frame {
    uint64_t begin_ticks;
    uint64_t begin_ns, end_ns;
};

int ittg_on_hitch_start(uint64_t longer_than_ns);

/* Takes an edge of this moment. Returns true, and fills in `hitch`, if it ends a long frame. */
bool ittg_on_hitch_check_edge(const struct ittg_frame_edge_record *edge,
                              const struct ittg_frame_key *key, struct ittg_long_frame *hitch);

/* Keeps a frame that the calling thread has just recorded, unless it is too short. */
void ittg_on_hitch_keep(uint64_t begin_ns, uint64_t end_ns);

/* Keeps the time up to now as a hitch, with the calling thread's last record. Any ring does so. */
void ittg_on_hitch_keep_recent(uint64_t length_ns);

/* For a frame that goes on. Its newest part is in the ring anyway. */
void ittg_on_hitch_keep_start(uint64_t begin_ns, uint64_t now_ns);

#endif

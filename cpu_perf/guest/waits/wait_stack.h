/* Decides which waits keep a copy of their stack, and takes it. Call inside ittg_ring_enter. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_WAIT_STACK_H
#define ITTG_CPU_PERF_GUEST_WAITS_WAIT_STACK_H

#include "cpu_perf/wait_shm.h"

/* Writes a wait of the calling thread, whose hook has not yet returned. NULL if there is no room.
 */
struct ittg_wait_entry *ittg_wait_write_with_stack(struct ittg_wait_ring *ring,
                                                   const struct ittg_wait_entry *wait);

#endif

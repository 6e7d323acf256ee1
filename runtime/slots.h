/* Space for chunks when the capture is a ring: what space.h is for a plain file. Any thread. */
#ifndef ITTG_RUNTIME_SLOTS_H
#define ITTG_RUNTIME_SLOTS_H

#include "capture/ring.h"
#include "runtime/space.h"

/* Both return zero or an errno value. */
int ittg_slots_start(const struct ittg_run_file *file);
int ittg_slots_take(struct ittg_space *taken, uint32_t writer, uint32_t thread);

void ittg_slots_release(struct ittg_space *taken);

const struct ittg_ring *ittg_slots_ring(void);

#endif

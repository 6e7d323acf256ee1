/* Space for chunks when the capture is a ring, in place of space.h. Any thread may call. */
#ifndef ITTG_RUNTIME_RING_SPACE_H
#define ITTG_RUNTIME_RING_SPACE_H

#include "capture/ring.h"
#include "runtime/space.h"

/* Both return zero or an errno value. */
int ittg_ring_space_start(const struct ittg_run_file *file);
int ittg_ring_space_take(struct ittg_space *taken, uint32_t writer, uint32_t thread);

void ittg_ring_space_release(struct ittg_space *taken);

const struct ittg_ring *ittg_ring_space(void);

#endif

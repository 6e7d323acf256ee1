/*
 * Ties a GPU's clock to CLOCK_MONOTONIC, by writing clock pairs: 50 ms apart at first, so that a
 * short run has several, and backing off to one a second. A clock that cannot be read has no pairs,
 * and readers then place its work by the submissions.
 *
 * Once the clock is started, any thread on which its `read` works may call.
 */
#ifndef ITTG_RUNTIME_GPU_CLOCK_SYNC_H
#define ITTG_RUNTIME_GPU_CLOCK_SYNC_H

#include "capture/format.h"
#include "util/atomic.h"

/* If the driver gives no `ns`, or a wrong one, the middle of the call to `read` stands in. */
struct ittg_gpu_clock_reading {
    uint64_t ticks, ns, deviation_ns;
};

struct ittg_gpu_clock_sync {
    /* The producer fills in these three. `read` may be NULL, and returns false on failure. */
    bool (*read)(void *source, struct ittg_gpu_clock_reading *reading);
    void *source;
    /* A pair is the best of this many. Reading until one is good enough has hung other tools. */
    uint32_t readings_per_pair;

    uint32_t id; /* Its number in the capture, or zero if it has none. */
    uint64_t started_ns;
    ittg_aligned_u64 due_ns;
};

/* Defines the clock in the capture, and writes the first pair. */
void ittg_gpu_clock_sync_start(struct ittg_gpu_clock_sync *clock, struct ittg_clock_record record,
                               const char *device_name);

/* Call this whenever results have been read. Of several threads at once, only one writes a pair. */
void ittg_gpu_clock_sync_if_due(struct ittg_gpu_clock_sync *clock);

static inline void ittg_gpu_clock_sync_make_due(struct ittg_gpu_clock_sync *clock)
{
    __atomic_store_n(&clock->due_ns, 0, __ATOMIC_RELAXED);
}

#endif

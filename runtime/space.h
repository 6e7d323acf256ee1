/*
 * Mapped file space for chunks. The process claims extents of growing size from the file and cuts
 * chunks from them. Once it draws or records much, the background thread keeps the next extent
 * ready, with its pages faulted in, and unmaps the spent ones.
 *
 * Any thread may call. The lock in here is taken once per chunk, after the recorder's.
 */
#ifndef ITTG_RUNTIME_SPACE_H
#define ITTG_RUNTIME_SPACE_H

#include "capture/run_file.h"

struct ittg_space {
    void *memory; /* It starts as zero. */
    size_t size;
    struct ittg_extent *extent;
    uint32_t slot, generation; /* In a ring, these take the place of the extent. */
};

int ittg_space_start(void);

/* Takes from `least` to `wanted` bytes, both whole blocks. Returns zero or an error of
 * ittg_run_file_claim. */
int ittg_space_take(struct ittg_space *taken, size_t least, size_t wanted);

void ittg_space_release(struct ittg_space *taken);

/* Tells whether a new extent has been started since the last prefault. */
bool ittg_space_wants_prefault(void);

/* Ask these only then: whether extents have grown to their full size, and whether half of the
 * current one is gone. */
bool ittg_space_is_in_demand(void);
bool ittg_space_runs_low(void);

/* One thread at a time may call these two. The first makes the next extent and unmaps the spent
 * ones, if that is wanted, and returns whether it was. The second only unmaps. */
bool ittg_space_prefault(void);
void ittg_space_drop_spent(void);

#endif

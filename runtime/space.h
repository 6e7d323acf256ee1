/*
 * Mapped file space for chunks. The process claims extents of growing size from the file and cuts
 * chunks from them. Once it draws or records much, a prefault thread keeps the next extent ready,
 * with its pages faulted in, and unmaps the spent ones.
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

/* Starts or wakes the prefault thread if it has work. This may call malloc, so hold no lock. */
void ittg_space_prefault_if_needed(void);

/* Asks for the prefault thread at once, since making an extent would show in a frame's time. */
void ittg_space_note_frame(void);

#endif

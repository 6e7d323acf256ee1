/*
 * Mapped file space for chunks. The process claims extents of growing size from the file and cuts
 * chunks from them. Once it draws or records much, a keeper thread has the next extent
 * ready, with its pages faulted in, and unmaps those behind.
 *
 * Any thread may call. The lock in here is taken once per chunk, after the recorder's.
 */
#ifndef ITTG_RUNTIME_SPACE_H
#define ITTG_RUNTIME_SPACE_H

#include "capture/run_file.h"

struct ittg_space {
    void *memory; /* Zeroed. */
    size_t size;
    struct ittg_extent *extent;
    uint32_t slot, generation; /* Instead, in a ring. */
};

/* Zero or an errno value. */
int ittg_space_start(void);

/* Takes from `least` to `wanted` bytes, both whole blocks. Returns zero or an error of
 * ittg_run_file_claim. */
int ittg_space_take(struct ittg_space *taken, size_t least, size_t wanted);

void ittg_space_release(struct ittg_space *taken);

/* Starts the keeper if there is work for it. This may call malloc, so hold no lock. */
void ittg_space_tend(void);

/* A process that draws needs the keeper at once: making an extent would show in a frame's time. */
void ittg_space_note_frame(void);

#endif

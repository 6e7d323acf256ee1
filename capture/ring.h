/*
 * Hands out the slots of a ring, oldest first, passing over those that must be kept. Any thread of
 * any writer may call, with no lock; a writer that dies at any instruction harms no other.
 */
#ifndef ITTG_CAPTURE_RING_H
#define ITTG_CAPTURE_RING_H

#include "capture/format.h"

#include <stdbool.h>

#define ITTG_SMALLEST_SLOT_SIZE (3 * ITTG_BLOCK_SIZE)

/* This much time is kept around a hitch. */
#define ITTG_BEFORE_HITCH_NS UINT64_C(2000000000)
#define ITTG_AFTER_HITCH_NS UINT64_C(1000000000)

struct ittg_ring {
    struct ittg_file_header *header;
    struct ittg_ring_entry *entries;
    char *slots;
    uint32_t count;
};

struct ittg_ring_taker {
    uint32_t pid;
    /* It is zero if unknown. A pid shows a writer dead only within its namespace. */
    uint32_t pid_namespace;
    uint32_t writer;
    bool for_definitions; /* They are kept for as long as anything may refer to them. */
    uint64_t now_ns;
};

struct ittg_ring_slot {
    uint32_t index;
    uint32_t generation;
    bool used_before; /* If so, the taker clears its first word, and after that the rest. */
};

uint32_t ittg_ring_slot_size(uint64_t file_size);

/* `file` is all of the file, mapped shared. */
struct ittg_ring ittg_ring_of(void *file);

/* Returns false if every slot belongs to a live thread or holds definitions. */
bool ittg_ring_take(const struct ittg_ring *ring, const struct ittg_ring_taker *taker,
                    struct ittg_ring_slot *slot);

/* Call this after the slot's chunk is sealed. */
void ittg_ring_release(const struct ittg_ring *ring, uint32_t index, uint64_t now_ns);

/* Has a slot of the caller's kept for as long as its definitions are, or no longer. */
void ittg_ring_keep_for_events(const struct ittg_ring *ring, uint32_t index, bool keep);

/* Pins the slots around a frame that has just ended, and whose record is in `frame_slot`. */
void ittg_ring_keep_hitch(const struct ittg_ring *ring, uint64_t begin_ns, uint64_t end_ns,
                          uint32_t frame_slot);

/* Pins the slots before a frame that has lasted so long and goes on, and those with its begin. */
void ittg_ring_keep_start(const struct ittg_ring *ring, uint64_t begin_ns, uint64_t length_ns);

#endif

/*
 * A counter's samples, in 1 to 17 bytes each and still found by their index. An hour of a GPU's
 * counters is over a hundred million of them.
 *
 * A block stores how far each time and each value's bits lie above its least, in as many bytes as
 * the largest needs. One thread appends; after that any may read.
 */
#ifndef ITTG_ANALYSIS_PACKED_SAMPLES_H
#define ITTG_ANALYSIS_PACKED_SAMPLES_H

#include "capture/format.h"

#include <glib.h>
#include <string.h>

#define ITTG_SAMPLE_BLOCK 32

/* A counter's value from a time until its next sample. */
struct __attribute__((packed)) ittg_sample {
    int64_t time_ns;
    union ittg_number value;       /* Finite. */
    enum ittg_value_type type : 8; /* ITTG_VALUE_NONE where it is not known. Never text. */
};

struct ittg_sample_block {
    int64_t least_ns;
    uint64_t least_bits;
    uint64_t types;      /* Two bits for each sample. */
    uint64_t first : 56; /* Into bytes. */
    uint64_t time_size : 4;
    uint64_t value_size : 4;
};

/* All zero when empty. */
struct ittg_packed_samples {
    size_t count;
    struct ittg_sample_block *blocks;
    uint8_t *bytes; /* Eight more follow the last sample, so that each number is one load. */
    size_t byte_count;
    size_t block_capacity, byte_capacity;
};

/* Only the last call may give a count that is not a multiple of ITTG_SAMPLE_BLOCK. */
void ittg_packed_samples_append(struct ittg_packed_samples *packed,
                                const struct ittg_sample *samples, size_t count);

void ittg_packed_samples_clear(struct ittg_packed_samples *packed);

static inline uint64_t ittg_packed_number(const uint8_t *bytes, unsigned size)
{
    uint64_t number;

    memcpy(&number, bytes, sizeof(number));
    return GUINT64_FROM_LE(number) & ((UINT64_C(1) << 4 * size << 4 * size) - 1);
}

static inline struct ittg_sample ittg_packed_sample_at(const struct ittg_packed_samples *packed,
                                                       size_t index)
{
    const struct ittg_sample_block *block = &packed->blocks[index / ITTG_SAMPLE_BLOCK];
    size_t place = index % ITTG_SAMPLE_BLOCK;
    unsigned time_size = block->time_size, value_size = block->value_size;
    const uint8_t *bytes = packed->bytes + block->first + place * (time_size + value_size);

    return (struct ittg_sample){
        .time_ns = (int64_t)((uint64_t)block->least_ns + ittg_packed_number(bytes, time_size)),
        .value.bits = block->least_bits + ittg_packed_number(bytes + time_size, value_size),
        .type = block->types >> 2 * place & 3,
    };
}

#endif

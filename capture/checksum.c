#include "capture/checksum.h"

#include <string.h>

#define LANES 8
#define MIX_FACTOR 0x9e3779b97f4a7c15u

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * MIX_FACTOR;
    return hash ^ hash >> 32;
}

/* These are Fletcher's two running sums in eight lanes of words, which compilers turn into vector
 * adds. Speed matters, as the traced thread pays for this each time that it seals a chunk. */
uint64_t ittg_checksum(uint64_t seed, const void *data, size_t size)
{
    typedef uint32_t half_row __attribute__((vector_size(LANES / 2 * sizeof(uint32_t))));
    const char *bytes = data;
    half_row sums[2] = {0}, weighted[2] = {0};
    size_t at = 0;

    for (; size - at >= sizeof(sums); at += sizeof(sums)) {
        half_row low, high;
        memcpy(&low, bytes + at, sizeof(low));
        memcpy(&high, bytes + at + sizeof(low), sizeof(high));
        weighted[0] += sums[0] += low;
        weighted[1] += sums[1] += high;
    }

    uint64_t lanes[LANES];
    memcpy(lanes, sums, sizeof(sums));
    memcpy(lanes + LANES / 2, weighted, sizeof(weighted));
    uint64_t hash = mix(seed, size);
    for (int i = 0; i < LANES; i++)
        hash = mix(hash, lanes[i]);
    for (; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof(word));
        hash = mix(hash, word);
    }
    return hash;
}

uint64_t ittg_file_header_checksum(const struct ittg_file_header *header)
{
    return ittg_checksum(0, header, offsetof(struct ittg_file_header, checksum));
}

uint64_t ittg_chunk_header_checksum(const struct ittg_chunk_header *chunk, uint64_t run_id)
{
    size_t first = offsetof(struct ittg_chunk_header, size);
    size_t end = offsetof(struct ittg_chunk_header, header_checksum);
    uint64_t fields = ittg_checksum(run_id, (const char *)chunk + first, end - first);
    return ittg_checksum(fields, chunk + 1, chunk->listed * sizeof(struct ittg_open_span));
}

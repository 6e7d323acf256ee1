/* The hash that GPU code is named by. Users compare those names between runs, machines and
 * releases, so it must never change, nor depend on the size of a pointer. Any thread. */
#ifndef ITTG_RUNTIME_GPU_HASH_H
#define ITTG_RUNTIME_GPU_HASH_H

#include <stdint.h>
#include <string.h>

/* A hash starts from zero. */
static inline uint64_t ittg_gpu_hash_number(uint64_t hash, uint64_t number)
{
    hash = ((hash ^ number) + 1) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 32;
}

static inline uint64_t ittg_gpu_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t word, last = 0;
    size_t at = 0;

    for (; size - at >= sizeof(word); at += sizeof(word)) {
        memcpy(&word, bytes + at, sizeof(word));
        hash = ittg_gpu_hash_number(hash, word);
    }
    for (; at < size; at++)
        last = last << 8 | bytes[at];
    return ittg_gpu_hash_number(hash, last << 8 | (size & 0xff));
}

/* A specialization constant. Those of a shader are added up, so that their order does not count. */
static inline uint64_t ittg_gpu_hash_constant(uint32_t id, const void *value, size_t size)
{
    return ittg_gpu_hash_bytes(ittg_gpu_hash_number(0, id), value, size);
}

/* The text may be NULL. */
static inline uint64_t ittg_gpu_hash_text(uint64_t hash, const char *text)
{
    return ittg_gpu_hash_bytes(hash, text, text ? strlen(text) : 0);
}

#endif

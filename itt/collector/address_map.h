/* A map of fixed size from addresses to values that are not zero. Any thread may call, with no
 * lock. Where too many addresses share a bucket, a new one replaces an old one. */
#ifndef ITTG_ITT_COLLECTOR_ADDRESS_MAP_H
#define ITTG_ITT_COLLECTOR_ADDRESS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ITTG_BUCKET_SIZE 8

struct ittg_address_bucket {
    const void *addresses[ITTG_BUCKET_SIZE];
    uintptr_t values[ITTG_BUCKET_SIZE];
};

struct ittg_address_map {
    struct ittg_address_bucket *buckets; /* The owner provides them, zeroed. */
    size_t bucket_count;
    bool used;
};

/* Returns zero if the address is not there. */
uintptr_t ittg_address_map_find(const struct ittg_address_map *map, const void *address);

/* Returns false if it replaced another address. */
bool ittg_address_map_set(struct ittg_address_map *map, const void *address, uintptr_t value);

void ittg_address_map_remove(struct ittg_address_map *map, const void *address);
void ittg_address_map_clear(struct ittg_address_map *map);

#endif

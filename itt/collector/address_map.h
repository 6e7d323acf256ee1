/* A map of fixed size from addresses to values that are not zero. Any thread, with no lock. Where
 * too many addresses share a bucket, a newcomer pushes one out. */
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
    struct ittg_address_bucket *buckets; /* Zeroed. */
    size_t bucket_count;
    bool used;
};

/* Zero if it is not there. */
uintptr_t ittg_address_find(const struct ittg_address_map *map, const void *address);

/* False if another address had to make way. */
bool ittg_address_set(struct ittg_address_map *map, const void *address, uintptr_t value);

void ittg_address_remove(struct ittg_address_map *map, const void *address);
void ittg_address_clear(struct ittg_address_map *map);

#endif

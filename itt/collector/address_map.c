#include "itt/collector/address_map.h"

static uint64_t hash_of(const void *address)
{
    uint64_t hash = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static struct ittg_address_bucket *bucket_of(const struct ittg_address_map *map,
                                             const void *address)
{
    return &map->buckets[hash_of(address) * map->bucket_count >> 32];
}

/* Returns ITTG_BUCKET_SIZE if the address is not there. */
static size_t slot_of(const struct ittg_address_bucket *bucket, const void *address)
{
    size_t slot = 0;
    while (slot < ITTG_BUCKET_SIZE &&
           __atomic_load_n(&bucket->addresses[slot], __ATOMIC_ACQUIRE) != address)
        slot++;
    return slot;
}

uintptr_t ittg_address_map_find(const struct ittg_address_map *map, const void *address)
{
    const struct ittg_address_bucket *bucket = bucket_of(map, address);
    size_t slot = address ? slot_of(bucket, address) : ITTG_BUCKET_SIZE;
    return slot < ITTG_BUCKET_SIZE ? __atomic_load_n(&bucket->values[slot], __ATOMIC_ACQUIRE) : 0;
}

static void empty(struct ittg_address_bucket *bucket, size_t slot)
{
    __atomic_store_n(&bucket->values[slot], 0, __ATOMIC_RELAXED);
    __atomic_store_n(&bucket->addresses[slot], NULL, __ATOMIC_RELEASE);
}

bool ittg_address_map_set(struct ittg_address_map *map, const void *address, uintptr_t value)
{
    struct ittg_address_bucket *bucket = bucket_of(map, address);
    size_t slot = slot_of(bucket, address);
    bool had_room = true;

    if (!address)
        return true;
    __atomic_store_n(&map->used, true, __ATOMIC_RELAXED);
    while (slot == ITTG_BUCKET_SIZE) {
        const void *vacant = NULL;
        slot = slot_of(bucket, NULL);
        if (slot == ITTG_BUCKET_SIZE) {
            empty(bucket, hash_of(address) % ITTG_BUCKET_SIZE);
            had_room = false;
        } else if (!__atomic_compare_exchange_n(&bucket->addresses[slot], &vacant, address, false,
                                                __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
            slot = slot_of(bucket, address);
        }
    }
    __atomic_store_n(&bucket->values[slot], value, __ATOMIC_RELEASE);
    return had_room;
}

void ittg_address_map_remove(struct ittg_address_map *map, const void *address)
{
    struct ittg_address_bucket *bucket = bucket_of(map, address);
    size_t slot = address ? slot_of(bucket, address) : ITTG_BUCKET_SIZE;
    if (slot < ITTG_BUCKET_SIZE)
        empty(bucket, slot);
}

void ittg_address_map_clear(struct ittg_address_map *map)
{
    if (!__atomic_exchange_n(&map->used, false, __ATOMIC_RELAXED))
        return;
    for (size_t i = 0; i < map->bucket_count * ITTG_BUCKET_SIZE; i++)
        empty(&map->buckets[i / ITTG_BUCKET_SIZE], i % ITTG_BUCKET_SIZE);
}

/* A map from a graphics API's handles to our state for them. Zero is an empty map, and no key is
 * zero. The map does not own its values. Any thread may call. A look-up writes nothing, so threads
 * do not contend: it takes the lock only if a removal has overlapped it. */
#ifndef ITTG_UTIL_HANDLE_MAP_H
#define ITTG_UTIL_HANDLE_MAP_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Handles are pointers or, in 32-bit builds, may be 64-bit integers. */
#define ITTG_HANDLE_KEY(handle) \
    _Generic((handle), uint64_t : (handle), default : (uint64_t)(uintptr_t)(handle))

struct ittg_handle_map {
    pthread_mutex_t lock;
    uint32_t version; /* It is odd while a removal moves entries. */
    uint32_t count;
    struct ittg_handle_table *table;
};

void *ittg_handle_map_find(struct ittg_handle_map *map, uint64_t key);

/* Replaces any value that the key has. False without memory. */
bool ittg_handle_map_put(struct ittg_handle_map *map, uint64_t key, void *value);

/* Puts a new value of `size` zero bytes, which the caller must free. NULL without memory. */
void *ittg_handle_map_add(struct ittg_handle_map *map, uint64_t key, size_t size);

/* Returns the value that the key had, or NULL. */
void *ittg_handle_map_remove(struct ittg_handle_map *map, uint64_t key);

/* Removes each value for which `take` returns true. That may free it, but must not use the map. */
void ittg_handle_map_remove_if(struct ittg_handle_map *map, bool (*take)(void *value, void *data),
                               void *data);

/* Empties the map, which no other thread may be using. `free_value` may be NULL. */
void ittg_handle_map_finish(struct ittg_handle_map *map, void (*free_value)(void *));

#endif

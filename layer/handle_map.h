/* From Vulkan handles to the layer's state. Any thread may call. Look-ups write nothing, so threads
 * that record at once do not contend. Zero is an empty map. The map does not own its values. */
#ifndef ITTG_LAYER_HANDLE_MAP_H
#define ITTG_LAYER_HANDLE_MAP_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Handles are pointers or, in 32-bit builds, may be 64-bit integers. */
#define ITTG_KEY(handle) \
    _Generic((handle), uint64_t : (handle), default : (uint64_t)(uintptr_t)(handle))

/* An instance shares it with its physical devices; a device with its queues and command buffers. */
static inline uint64_t ittg_dispatch_key(const void *handle)
{
    return (uintptr_t)((void *const *)handle)[0];
}

struct ittg_handle_map {
    pthread_mutex_t lock;
    uint32_t version; /* Odd while a removal moves entries. */
    uint32_t count;
    struct ittg_handle_table *table;
};

void *ittg_handle_map_find(struct ittg_handle_map *map, uint64_t key);

/* Replaces any value that the key has. False without memory. */
bool ittg_handle_map_put(struct ittg_handle_map *map, uint64_t key, void *value);

/* Returns the value that the key had, or NULL. */
void *ittg_handle_map_remove(struct ittg_handle_map *map, uint64_t key);

/* No other thread may be using the map. `free_value` may be NULL. */
void ittg_handle_map_finish(struct ittg_handle_map *map, void (*free_value)(void *));

#endif

/* From handles and GL names to values, for the few that a program has. Zero is an empty map. */
#ifndef ITTG_HOOKS_MAP_H
#define ITTG_HOOKS_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ittg_gl_map {
    struct ittg_gl_map_item {
        uintptr_t key, value;
    } * items; /* Sorted by key. The owner frees it. */
    size_t count;
};

/* These two return zero for a key that has no value. */
uintptr_t ittg_gl_map_find(const struct ittg_gl_map *map, uintptr_t key);
uintptr_t ittg_gl_map_remove(struct ittg_gl_map *map, uintptr_t key);

/* Replaces any value that the key has. False without memory. */
bool ittg_gl_map_put(struct ittg_gl_map *map, uintptr_t key, uintptr_t value);

#endif

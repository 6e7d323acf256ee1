#include "hooks/map.h"

#include <stdlib.h>
#include <string.h>

/* Whether the key is there. Either way, `place` is where it belongs. */
static bool locate(const struct ittg_gl_map *map, uintptr_t key, size_t *place)
{
    size_t low = 0, high = map->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (map->items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low < map->count && map->items[low].key == key;
}

uintptr_t ittg_gl_map_find(const struct ittg_gl_map *map, uintptr_t key)
{
    size_t i;
    return locate(map, key, &i) ? map->items[i].value : 0;
}

uintptr_t ittg_gl_map_remove(struct ittg_gl_map *map, uintptr_t key)
{
    size_t i;
    if (!locate(map, key, &i))
        return 0;
    uintptr_t value = map->items[i].value;
    map->count--;
    memmove(&map->items[i], &map->items[i + 1], (map->count - i) * sizeof(*map->items));
    return value;
}

bool ittg_gl_map_put(struct ittg_gl_map *map, uintptr_t key, uintptr_t value)
{
    size_t i;
    if (!locate(map, key, &i)) {
        struct ittg_gl_map_item *items = reallocarray(map->items, map->count + 1, sizeof(*items));
        if (!items)
            return false;
        memmove(&items[i + 1], &items[i], (map->count - i) * sizeof(*items));
        map->items = items;
        map->count++;
    }
    map->items[i] = (struct ittg_gl_map_item){key, value};
    return true;
}

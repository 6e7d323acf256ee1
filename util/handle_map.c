#include "util/handle_map.h"

#include <stdlib.h>

#define FIRST_SIZE 16u

/* Open addressing, at most half full; key zero is an empty slot. An outgrown table is kept for the
 * readers still in it, which at most doubles the memory. */
struct ittg_handle_table {
    struct ittg_handle_table *outgrown;
    uint32_t mask;
    struct map_slot {
        _Alignas(8) uint64_t key;
        void *value;
    } slots[];
};

static uint32_t home_of(const struct ittg_handle_table *table, uint64_t key)
{
    return (uint32_t)(key * 0x9e3779b97f4a7c15u >> 32) & table->mask;
}

/* The key's slot, or the empty one where it would go. */
static struct map_slot *probe(struct ittg_handle_table *table, uint64_t key, uint64_t *found)
{
    for (uint32_t at = home_of(table, key);; at = (at + 1) & table->mask) {
        *found = __atomic_load_n(&table->slots[at].key, __ATOMIC_ACQUIRE);
        if (*found == key || !*found)
            return &table->slots[at];
    }
}

static void *read_value(struct ittg_handle_map *map, uint64_t key)
{
    struct ittg_handle_table *table = __atomic_load_n(&map->table, __ATOMIC_ACQUIRE);
    if (!table)
        return NULL;
    uint64_t found;
    struct map_slot *slot = probe(table, key, &found);
    return found ? __atomic_load_n(&slot->value, __ATOMIC_ACQUIRE) : NULL;
}

void *ittg_handle_map_find(struct ittg_handle_map *map, uint64_t key)
{
    uint32_t version = __atomic_load_n(&map->version, __ATOMIC_ACQUIRE);
    void *value = read_value(map, key);
    if (version % 2 || version != __atomic_load_n(&map->version, __ATOMIC_RELAXED)) {
        pthread_mutex_lock(&map->lock);
        value = read_value(map, key);
        pthread_mutex_unlock(&map->lock);
    }
    return value;
}

static void fill(struct map_slot *slot, uint64_t key, void *value)
{
    __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
}

static bool make_room(struct ittg_handle_map *map)
{
    struct ittg_handle_table *old = map->table;
    uint32_t old_size = old ? old->mask + 1 : 0;
    if (old && map->count < old_size / 2)
        return true;

    uint32_t size = old ? old_size * 2 : FIRST_SIZE;
    struct ittg_handle_table *table = calloc(1, sizeof(*table) + size * sizeof(struct map_slot));
    if (!table)
        return false;
    table->outgrown = old;
    table->mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++) {
        uint64_t key = old->slots[i].key, found;
        if (key)
            fill(probe(table, key, &found), key, old->slots[i].value);
    }
    __atomic_store_n(&map->table, table, __ATOMIC_RELEASE);
    return true;
}

bool ittg_handle_map_put(struct ittg_handle_map *map, uint64_t key, void *value)
{
    pthread_mutex_lock(&map->lock);
    bool fits = key && make_room(map);
    if (fits) {
        uint64_t found;
        fill(probe(map->table, key, &found), key, value);
        map->count += !found;
    }
    pthread_mutex_unlock(&map->lock);
    return fits;
}

void *ittg_handle_map_add(struct ittg_handle_map *map, uint64_t key, size_t size)
{
    void *value = calloc(1, size);
    if (value && ittg_handle_map_put(map, key, value))
        return value;
    free(value);
    return NULL;
}

/* Moves later entries up into the hole, so that churn leaves no tombstones. */
static void close_hole(struct ittg_handle_table *table, uint32_t hole)
{
    for (uint32_t at = (hole + 1) & table->mask; table->slots[at].key;
         at = (at + 1) & table->mask) {
        const struct map_slot *slot = &table->slots[at];
        if (((at - home_of(table, slot->key)) & table->mask) >= ((at - hole) & table->mask)) {
            fill(&table->slots[hole], slot->key, slot->value);
            hole = at;
        }
    }
    fill(&table->slots[hole], 0, NULL);
}

static void remove_locked(struct ittg_handle_map *map, const struct map_slot *slot)
{
    __atomic_fetch_add(&map->version, 1, __ATOMIC_RELAXED);
    close_hole(map->table, (uint32_t)(slot - map->table->slots));
    __atomic_fetch_add(&map->version, 1, __ATOMIC_RELEASE);
    map->count--;
}

void *ittg_handle_map_remove(struct ittg_handle_map *map, uint64_t key)
{
    if (!ittg_handle_map_find(map, key))
        return NULL;

    pthread_mutex_lock(&map->lock);
    uint64_t found;
    struct map_slot *slot = probe(map->table, key, &found);
    void *value = slot->value;
    if (found)
        remove_locked(map, slot);
    pthread_mutex_unlock(&map->lock);
    return value;
}

void ittg_handle_map_remove_if(struct ittg_handle_map *map, bool (*take)(void *value, void *data),
                               void *data)
{
    pthread_mutex_lock(&map->lock);
    for (uint32_t i = 0; map->count && i <= map->table->mask; i++) {
        /* A removal may move another entry into the slot. */
        while (map->table->slots[i].key && take(map->table->slots[i].value, data))
            remove_locked(map, &map->table->slots[i]);
    }
    pthread_mutex_unlock(&map->lock);
}

void ittg_handle_map_finish(struct ittg_handle_map *map, void (*free_value)(void *))
{
    struct ittg_handle_table *table = map->table;
    for (uint32_t i = 0; table && free_value && i <= table->mask; i++) {
        if (table->slots[i].key)
            free_value(table->slots[i].value);
    }
    while ((table = map->table)) {
        map->table = table->outgrown;
        map->count = 0;
        free(table);
    }
}

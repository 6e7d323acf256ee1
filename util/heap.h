/* A priority queue in an array that the caller provides, with room for all that it will push. */
#ifndef ITTG_UTIL_HEAP_H
#define ITTG_UTIL_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ittg_heap_item {
    int64_t key;
    uint32_t index;
};

/* The first item is the one with the least key, and among those the least index. */
struct ittg_heap {
    struct ittg_heap_item *items;
    size_t count;
};

static inline bool ittg_heap_precedes(struct ittg_heap_item a, struct ittg_heap_item b)
{
    return a.key < b.key || (a.key == b.key && a.index < b.index);
}

static inline void ittg_heap_push(struct ittg_heap *heap, struct ittg_heap_item item)
{
    size_t at = heap->count++;

    for (; at && ittg_heap_precedes(item, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static inline struct ittg_heap_item ittg_heap_pop(struct ittg_heap *heap)
{
    struct ittg_heap_item *items = heap->items, first = items[0], last = items[--heap->count];
    size_t at = 0;

    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && ittg_heap_precedes(items[child + 1], items[child]);
        if (!ittg_heap_precedes(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}

#endif

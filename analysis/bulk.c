#include "analysis/bulk.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)
#define MALLOC_OVERHEAD 64

void ittg_bulk_prepare(void)
{
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE_SIZE / 2);
}

void *ittg_bulk_grow(void *items, size_t *capacity, size_t item_size)
{
    size_t size = MAX(2 * *capacity, 1) * item_size;
    if (size < HUGE_PAGE_SIZE) {
        *capacity = size / item_size;
        return g_realloc(items, size);
    }

    /* Filling small pages takes longer than decoding what goes in them. The kernel aligns a mapping
     * to huge pages only if its size is a multiple of them. */
    size = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE - MALLOC_OVERHEAD;
    *capacity = size / item_size;
    items = g_realloc(items, size);

    /* Advice on a part of the mapping would split it, and realloc would then have to copy. */
    size_t lead = (uintptr_t)items % (size_t)getpagesize();
    madvise((char *)items - lead, lead + malloc_usable_size(items), MADV_HUGEPAGE);
    return items;
}

void ittg_bulk_sort(GArray *array, GCompareFunc compare)
{
    size_t size = g_array_get_element_size(array);

    for (size_t i = 1; i < array->len; i++) {
        if (compare(array->data + (i - 1) * size, array->data + i * size) > 0) {
            g_array_sort(array, compare);
            return;
        }
    }
}

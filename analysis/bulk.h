/* For arrays that may hold millions of items. Any thread. */
#ifndef ITTG_ANALYSIS_BULK_H
#define ITTG_ANALYSIS_BULK_H

#include <glib.h>

/* Gives every large block of the process a mapping of its own, which grows without a copy and
 * leaves no hole. By itself, malloc stops doing so once it has freed one. */
void ittg_bulk_prepare(void);

/* Makes room for more items in memory from g_malloc, or NULL, and raises `capacity` to match.
 * Room that is never written to takes no memory. */
void *ittg_bulk_grow(void *items, size_t *capacity, size_t item_size);

/* As g_array_sort, which is stable; but an array that is in order costs one pass and no copy. */
void ittg_bulk_sort(GArray *array, GCompareFunc compare);

#endif

/* For arrays that may hold millions of items. Any thread. */
#ifndef ITTG_ANALYSIS_BULK_H
#define ITTG_ANALYSIS_BULK_H

#include <glib.h>

/* Makes room for more items in memory from g_malloc, or NULL, and raises `capacity` to match.
 * Room that is never written to takes no memory. */
void *ittg_grow(void *items, size_t *capacity, size_t item_size);

/* As g_array_sort, which is stable; but an array that is in order costs one pass and no copy. */
void ittg_sort(GArray *array, GCompareFunc compare);

#endif

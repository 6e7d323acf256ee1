#include "util/vector.h"

#include <string.h>

#define FIRST_CAPACITY 8u

bool ittg_vector_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    if (needed > UINT32_MAX / 2)
        return false;
    uint32_t count = *capacity ? *capacity : FIRST_CAPACITY;
    while (count < needed)
        count *= 2;

    void *array;
    memcpy(&array, items, sizeof(array));
    array = reallocarray(array, count, item_size);
    if (!array)
        return false;
    memcpy(items, &array, sizeof(array));
    *capacity = count;
    return true;
}

/* A growable array that reports failure instead of aborting. Zero is an empty one. */
#ifndef ITTG_UTIL_VECTOR_H
#define ITTG_UTIL_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define ITTG_VECTOR(type)         \
    struct {                      \
        __typeof__(type) *items;  \
        uint32_t count, capacity; \
    }

/* `items` is the address of the array's pointer. */
bool ittg_vector_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define ITTG_VECTOR_RESERVE(vector, needed) \
    ((needed) <= (vector)->capacity ||      \
     ittg_vector_grow(&(vector)->items, &(vector)->capacity, (needed), sizeof(*(vector)->items)))

#define ITTG_VECTOR_PUSH(vector, ...)                            \
    (ITTG_VECTOR_RESERVE(vector, (size_t)(vector)->count + 1) && \
     ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

#define ITTG_SWAP(a, b)           \
    do {                          \
        __typeof__(a) held = (a); \
        (a) = (b);                \
        (b) = held;               \
    } while (0)

#endif

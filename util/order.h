/* Sorting and searching. `ITTG_COMPARE(a, b) ?: ITTG_COMPARE(c, d)` orders by two keys. */
#ifndef ITTG_UTIL_ORDER_H
#define ITTG_UTIL_ORDER_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ITTG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Defines a comparison function for items `a` and `b` of a type. The order `ITTG_BY(begin) ?:
 * -ITTG_BY(end)` is by one field rising, and then by another falling. */
#define ITTG_DEFINE_ORDER(name, type, order)             \
    static int name(const void *left, const void *right) \
    {                                                    \
        const type *a = left, *b = right;                \
        return order;                                    \
    }
#define ITTG_BY(field) ITTG_COMPARE(a->field, b->field)
#define ITTG_BY_TEXT(field) strcmp(a->field, b->field)

static inline int ittg_compare_times(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static inline int ittg_compare_doubles(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const double *)left, *(const double *)right);
}

/* Returns the index of the first sorted item that is not below the item `key`, or `count`. */
static inline size_t ittg_lower_bound(const void *items, size_t count, size_t item_size,
                                      const void *key, int (*compare)(const void *, const void *))
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare((const char *)items + middle * item_size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The same for items that are sorted by one integer field, and a value of that field. */
#define ITTG_FIRST_AT_LEAST(items, count, field, value) \
    ({                                                  \
        size_t low_ = 0;                                \
        for (size_t high_ = (count); low_ < high_;) {   \
            size_t middle_ = low_ + (high_ - low_) / 2; \
            if ((items)[middle_].field < (value))       \
                low_ = middle_ + 1;                     \
            else                                        \
                high_ = middle_;                        \
        }                                               \
        low_;                                           \
    })

#endif

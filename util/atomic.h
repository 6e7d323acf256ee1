/* Atomic operations on words that several processes share. */
#ifndef ITTG_UTIL_ATOMIC_H
#define ITTG_UTIL_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

/* Use this for a field that is changed atomically through a pointer: i386 aligns uint64_t to 4. */
typedef uint64_t ittg_aligned_u64 __attribute__((aligned(8)));

static inline void ittg_atomic_raise(ittg_aligned_u64 *shared, uint64_t value)
{
    uint64_t seen = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
    while (seen < value && !__atomic_compare_exchange_n(shared, &seen, value, true,
                                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        continue;
}

#endif

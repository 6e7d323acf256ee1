/* For words that several processes share. */
#ifndef ITTG_CAPTURE_ATOMIC_H
#define ITTG_CAPTURE_ATOMIC_H

#include "capture/format.h"

#include <stdbool.h>

static inline void ittg_raise_to(ittg_aligned_u64 *shared, uint64_t value)
{
    uint64_t seen = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
    while (seen < value && !__atomic_compare_exchange_n(shared, &seen, value, true,
                                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        continue;
}

#endif

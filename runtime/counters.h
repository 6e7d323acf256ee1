/* Counters are values that change over time. Each value is absolute and holds until the next, so it
 * makes sense whatever a ring has overwritten. Values may come from any thread and in any order. */
#ifndef ITTG_RUNTIME_COUNTERS_H
#define ITTG_RUNTIME_COUNTERS_H

#include "runtime/runtime.h"

/* Both members are ids of names, so a counter stays valid in a forked child. */
struct ittg_counter {
    uint32_t name;
    uint32_t unit;
};

/* The domain and the name identify it within the process. Any text may be NULL. The flags are any
 * of ITTG_NAME_WHOLE_DEVICE and ITTG_NAME_AMOUNT. */
ITTG_EXPORT struct ittg_counter ittg_counter_define(const char *domain, const char *name,
                                                    const char *unit, const char *description,
                                                    uint32_t flags);

/* `ns` is on CLOCK_MONOTONIC, and `bits` are those of a union ittg_number. ITTG_VALUE_NONE, or a
 * real that is not finite, means that the value is not known until the next. A pause drops it. */
ITTG_EXPORT void ittg_counter_put(struct ittg_counter counter, uint64_t ns,
                                  enum ittg_value_type type, uint64_t bits);

/* Writes even during a pause, so the caller must know that `ns` lay outside one. */
ITTG_EXPORT void ittg_counter_put_even_if_paused(struct ittg_counter counter, uint64_t ns,
                                                 double value);

#endif

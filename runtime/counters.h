/*
 * Counters: values that change over time. Each value is absolute and holds until the next, so it
 * makes sense whatever a ring has overwritten. Any thread may call, after ittg_start; values may
 * come from any thread and in any order. A pause drops them, except where noted.
 */
#ifndef ITTG_RUNTIME_COUNTERS_H
#define ITTG_RUNTIME_COUNTERS_H

#include "runtime/runtime.h"

/* For `ns`, which is otherwise a time on CLOCK_MONOTONIC. */
#define ITTG_NOW 0

/* Two names, so it stays valid in a forked child. */
struct ittg_counter {
    uint32_t name;
    uint32_t unit;
};

/* The domain and the name identify it within the process. Any text may be NULL. The flags are any
 * of ITTG_NAME_WHOLE_DEVICE and ITTG_NAME_AMOUNT. */
ITTG_EXPORT struct ittg_counter ittg_define_counter(const char *domain, const char *name,
                                                    const char *unit, const char *description,
                                                    uint32_t flags);

/* A value that is not finite is a gap. Integers stay exact in every report. */
ITTG_EXPORT void ittg_counter_real(struct ittg_counter counter, uint64_t ns, double value);
ITTG_EXPORT void ittg_counter_unsigned(struct ittg_counter counter, uint64_t ns, uint64_t value);
ITTG_EXPORT void ittg_counter_signed(struct ittg_counter counter, uint64_t ns, int64_t value);

/* The value is not known from this time until the next one. */
ITTG_EXPORT void ittg_counter_gap(struct ittg_counter counter, uint64_t ns);

/* ---- For a sampler that learns of values late, and so has to leave out pauses by their times. */

/* As ittg_counter_real, but written even during a pause, and after the last. */
ITTG_EXPORT void ittg_counter_earlier(struct ittg_counter counter, uint64_t ns, double value);

struct ittg_control_state {
    uint32_t word; /* As capture/control.h reads it. */

    /* The latest change each way, or zero. Either may be newer than the word. */
    uint64_t paused_ns;
    uint64_t resumed_ns;
};

ITTG_EXPORT struct ittg_control_state ittg_read_control(void);

#endif

/* The clock of all CPU events: the cycle counter where the kernel itself trusts it, or else
 * CLOCK_MONOTONIC. It is chosen once, before any event; then any thread may read it. */
#ifndef ITTG_RUNTIME_CLOCK_H
#define ITTG_RUNTIME_CLOCK_H

#include "capture/format.h"
#include "util/export.h"
#include "util/time.h"

#include <stdbool.h>

extern __attribute__((visibility("hidden"))) bool ittg_clock_uses_cycles;

void ittg_clock_choose(bool force_monotonic);

/* Call ittg_clock_cycles only if ittg_clock_uses_cycles is set. */
#if defined(__x86_64__) || defined(__i386__)
#define ITTG_CLOCK_HAS_CYCLES true
static inline uint64_t ittg_clock_cycles(void)
{
    return __builtin_ia32_rdtsc();
}
#else
/* Under an emulator, the kernel may well have a clock source that this code cannot read. */
#define ITTG_CLOCK_HAS_CYCLES false
static inline uint64_t ittg_clock_cycles(void)
{
    return 0;
}
#endif

static inline uint64_t ittg_clock_ticks(void)
{
    return ittg_clock_uses_cycles ? ittg_clock_cycles() : ittg_monotonic_ns();
}

/* Gives the same to our other libraries. */
ITTG_EXPORT uint64_t ittg_clock_now(void);

struct ittg_clock_pair_record ittg_clock_read_pair(void);

#endif

/* Places the 32-bit timestamps of OA reports on the CPU's clock, between moments that were read on
 * both. Ticks are widened to 64 bits, from an arbitrary origin. */
#ifndef ITTG_GPU_PERF_OA_CLOCK_H
#define ITTG_GPU_PERF_OA_CLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One moment, on the CPU and in the command streamer's timestamp register. */
struct ittg_oa_correlation {
    uint64_t cpu_ns;
    uint64_t streamer_ticks;
};

struct ittg_oa_point {
    int64_t ns;
    int64_t ticks;
};

/* Set the first two fields, and zero the rest. */
struct ittg_oa_clock {
    uint64_t hz;
    uint32_t ticks_per_streamer_tick; /* It is 2 from DG2 on, where OA ignores a divider. */
    struct ittg_oa_point *points;     /* They are sorted by both fields. */
    size_t count;
    size_t capacity;
};

/* Fails, with no change, if memory is short or the GPU's clock has jumped since the last call. */
bool ittg_oa_clock_add(struct ittg_oa_clock *clock, struct ittg_oa_correlation correlation);

/* Frees the points. The clock can be used again. */
void ittg_oa_clock_reset(struct ittg_oa_clock *clock);

/* Drops the points that no time from `ticks` on depends on. */
void ittg_oa_clock_forget_before(struct ittg_oa_clock *clock, int64_t ticks);

/* Needs at least one point. Beyond the points, time runs at the nominal rate. */
int64_t ittg_oa_clock_ns(const struct ittg_oa_clock *clock, int64_t ticks);

/* The value with these low bits that is nearest to `near`. */
static inline int64_t ittg_oa_widen(uint32_t low_bits, int64_t near)
{
    return near + (int32_t)(low_bits - (uint32_t)near);
}

#endif

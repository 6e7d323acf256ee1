/*
 * Maps the ticks of any clock to CLOCK_MONOTONIC: piecewise linear through pairs of readings, and
 * at one steady rate outside them. Ticks are subtracted before they become doubles, so counters of
 * any size keep their precision. A clock caches its last segment: one thread at a time may use it.
 */
#ifndef ITTG_ANALYSIS_LOAD_CLOCK_H
#define ITTG_ANALYSIS_LOAD_CLOCK_H

#include "analysis/timeline.h"

struct ittg_clock_pair {
    uint64_t ticks;
    int64_t ns;
    uint32_t deviation_ns; /* Zero if unknown. */
};

struct ittg_clock_segment {
    uint64_t ticks;
    uint64_t length_ticks;
    int64_t ns;
    double ns_per_tick;
};

/* All zero is a clock with no pairs. Add its pairs, fit it once, and then use it. */
struct ittg_clock {
    GArray *pairs;      /* Of struct ittg_clock_pair; once fitted, rising in both fields. */
    double ns_per_tick; /* Outside the pairs. */
    struct ittg_clock_segment segment;
};

void ittg_clock_add_pair(struct ittg_clock *clock, uint64_t ticks, uint64_t ns,
                         uint32_t deviation_ns);

/* For a 64-bit counter of unknown rate. With fewer than two pairs, a tick is a nanosecond. */
void ittg_clock_fit(struct ittg_clock *clock);

/* For a counter of known nominal rate, whose pairs wrap at `valid_bits` (1 to 64). */
void ittg_clock_fit_nominal(struct ittg_clock *clock, double ns_per_tick, uint32_t valid_bits);

/* The time between the first pair and the last: the longer, the better the rate is known. */
int64_t ittg_clock_baseline_ns(const struct ittg_clock *clock);

/* Takes the rate of `other`, if this clock's baseline is short and both read the same counter. */
void ittg_clock_borrow_rate(struct ittg_clock *clock, struct ittg_clock *other);

void ittg_clock_clear(struct ittg_clock *clock);

int64_t ittg_clock_seek(struct ittg_clock *clock, uint64_t ticks);

/* For ticks within it. */
static inline int64_t ittg_clock_segment_ns(const struct ittg_clock_segment *segment,
                                            uint64_t ticks)
{
    double along = (double)(int64_t)(ticks - segment->ticks);
    return segment->ns + (int64_t)(along * segment->ns_per_tick + 0.5);
}

static inline int64_t ittg_clock_ns(struct ittg_clock *clock, uint64_t ticks)
{
    if (G_UNLIKELY(ticks - clock->segment.ticks >= clock->segment.length_ticks))
        return ittg_clock_seek(clock, ticks);
    return ittg_clock_segment_ns(&clock->segment, ticks);
}

/* Roughly the inverse: good enough to tell which lap a wrapping counter is on. */
uint64_t ittg_clock_ticks_near(const struct ittg_clock *clock, int64_t ns);

/* The 64-bit count whose low `valid_bits` are those of `wrapped`: the one nearest to `reference`,
 * or the one that follows it, allowing for a little that comes before. */
uint64_t ittg_clock_widen_near(uint64_t wrapped, uint32_t valid_bits, uint64_t reference);
uint64_t ittg_clock_widen_after(uint64_t wrapped, uint32_t valid_bits, uint64_t reference);

#endif

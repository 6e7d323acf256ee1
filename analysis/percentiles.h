/*
 * Exact percentiles of more durations than are worth keeping.
 *
 * The first round counts them by magnitude, which tells roughly where each percentile lies. Then
 * the same durations are given again, and only those near one are looked at. That nearly always
 * takes one more round, and about a byte for each duration at most. A few durations are simply
 * kept. One thread at a time may use a set of them.
 */
#ifndef ITTG_ANALYSIS_PERCENTILES_H
#define ITTG_ANALYSIS_PERCENTILES_H

#include "analysis/timeline.h"

/* Of a set of durations; all ITTG_NO_TIME if it is empty. Percentiles are by nearest rank. */
struct ittg_spread {
    int64_t mean_ns;
    int64_t min_ns;
    int64_t p50_ns;
    int64_t p99_ns;
    int64_t max_ns;
};

/* In linear time, whatever the values, none of which may be negative. */
struct ittg_spread ittg_spread_of(const int64_t *durations_ns, size_t count);

/* The same for one percentile of at least one duration. */
int64_t ittg_percentile_of(const int64_t *durations_ns, size_t count, size_t percent);

/* Up to this many durations are kept. It is also the number of magnitudes. */
#define ITTG_PERCENTILES_SLOTS 512

/* The duration is less than `width_ns` above `low_ns`, and `rank` of those there are below it. */
struct ittg_rank_search {
    uint64_t low_ns;
    uint64_t width_ns; /* Zero once it is found. */
    uint64_t rank;
    uint64_t count; /* Of the durations there. */
    int shift;      /* Each slot counts 2^`shift` ns. If negative, slots hold the durations. */
    size_t filled;
    int64_t *slots;
};

/* All zero is an empty one. */
struct ittg_percentiles {
    uint64_t count;
    uint64_t sum_ns;
    int64_t min_ns;
    int64_t max_ns;
    int64_t *slots; /* The durations while they fit; after that, their counts by magnitude. */
    struct ittg_rank_search *searches; /* For p50 and p99, after a first round of many. */
};

/* The slow path of ittg_percentiles_add, for the first durations. */
void ittg_percentiles_add_early(struct ittg_percentiles *percentiles, int64_t ns);

/* Each doubling of the duration is divided into eight magnitudes. */
static inline size_t ittg_percentiles_magnitude(uint64_t ns)
{
    int shift = 60 - __builtin_clzll(ns | 8);
    return (size_t)shift * 8 + (ns >> shift);
}

/* Takes a duration in the first round. It must not be negative. */
static inline void ittg_percentiles_add(struct ittg_percentiles *percentiles, int64_t ns)
{
    if (G_LIKELY(percentiles->count > ITTG_PERCENTILES_SLOTS))
        percentiles->slots[ittg_percentiles_magnitude((uint64_t)ns)]++;
    else
        ittg_percentiles_add_early(percentiles, ns);
    percentiles->count++;
    percentiles->sum_ns += (uint64_t)ns;
    percentiles->min_ns = MIN(percentiles->min_ns, ns);
    percentiles->max_ns = MAX(percentiles->max_ns, ns);
}

/* True if it needs the durations once more. */
bool ittg_percentiles_end_round(struct ittg_percentiles *percentiles);

/* Takes a duration in a later round, which another set may have asked for. */
static inline void ittg_percentiles_add_again(struct ittg_percentiles *percentiles, int64_t ns)
{
    for (int i = 0; percentiles->searches && i < 2; i++) {
        struct ittg_rank_search *search = &percentiles->searches[i];
        uint64_t above_ns = (uint64_t)ns - search->low_ns;
        if (G_LIKELY(above_ns >= search->width_ns))
            continue;
        if (search->shift < 0)
            search->slots[search->filled++] = ns;
        else
            search->slots[above_ns >> search->shift]++;
    }
}

/* Call it after the last round. It frees what the set holds. */
struct ittg_spread ittg_percentiles_finish(struct ittg_percentiles *percentiles);

#endif

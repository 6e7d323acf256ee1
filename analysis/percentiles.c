#include "analysis/percentiles.h"

#define RADIX_BITS 8

/* A search may have one slot for this many durations, or else the least. */
#define DURATIONS_PER_SLOT 16
#define LEAST_SLOTS 2048

static const size_t percents[] = {50, 99};

/* The slot of counts that holds a rank, which becomes the rank within it. */
static size_t find_slot(const int64_t *counts, uint64_t *rank)
{
    size_t slot = 0;

    while (*rank >= (uint64_t)counts[slot])
        *rank -= (uint64_t)counts[slot++];
    return slot;
}

/* The value with `rank` others below it. Each pass fixes more of its leading bits. */
static int64_t select_rank(const int64_t *values, size_t count, int64_t min, int64_t max,
                           uint64_t rank)
{
    uint64_t low = (uint64_t)min;

    for (int bits = min < max ? 64 - __builtin_clzll((uint64_t)(max - min)) : 0; bits > 0;) {
        int64_t buckets[1 << RADIX_BITS] = {0};
        int shift = MAX(bits - RADIX_BITS, 0);
        for (size_t i = 0; i < count; i++) {
            uint64_t above = (uint64_t)values[i] - low;
            if (above >> bits == 0)
                buckets[above >> shift]++;
        }

        low += (uint64_t)find_slot(buckets, &rank) << shift;
        bits = shift;
    }
    return (int64_t)low;
}

static size_t nearest_rank(size_t count, size_t percent)
{
    return (count * percent + 99) / 100 - 1;
}

struct ittg_spread ittg_spread_of(const int64_t *durations_ns, size_t count)
{
    if (count == 0)
        return (struct ittg_spread){ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME,
                                    ITTG_NO_TIME};

    int64_t min = INT64_MAX, max = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        min = MIN(min, durations_ns[i]);
        max = MAX(max, durations_ns[i]);
        sum += (uint64_t)durations_ns[i];
    }
    return (struct ittg_spread){
        .mean_ns = (int64_t)(sum / count),
        .min_ns = min,
        .p50_ns = select_rank(durations_ns, count, min, max, nearest_rank(count, 50)),
        .p99_ns = select_rank(durations_ns, count, min, max, nearest_rank(count, 99)),
        .max_ns = max,
    };
}

int64_t ittg_percentile_of(const int64_t *durations_ns, size_t count, size_t percent)
{
    int64_t min = INT64_MAX, max = 0;

    for (size_t i = 0; i < count; i++) {
        min = MIN(min, durations_ns[i]);
        max = MAX(max, durations_ns[i]);
    }
    return select_rank(durations_ns, count, min, max, nearest_rank(count, percent));
}

void ittg_percentiles_add_early(struct ittg_percentiles *percentiles, int64_t ns)
{
    size_t count = percentiles->count;

    if (count == 0)
        percentiles->min_ns = ns;
    if (count < ITTG_PERCENTILES_SLOTS) {
        if ((count & (count - 1)) == 0)
            percentiles->slots = g_renew(int64_t, percentiles->slots, MAX(2 * count, 1));
        percentiles->slots[count] = ns;
        return;
    }

    g_autofree int64_t *kept = percentiles->slots;
    percentiles->slots = g_new0(int64_t, ITTG_PERCENTILES_SLOTS);
    for (size_t i = 0; i < count; i++)
        percentiles->slots[ittg_percentiles_magnitude((uint64_t)kept[i])]++;
    percentiles->slots[ittg_percentiles_magnitude((uint64_t)ns)]++;
}

static struct ittg_rank_search start_search(const struct ittg_percentiles *percentiles,
                                            size_t percent)
{
    uint64_t rank = nearest_rank(percentiles->count, percent);
    size_t magnitude = find_slot(percentiles->slots, &rank);
    size_t shift = MAX(magnitude / 8, 1) - 1;

    return (struct ittg_rank_search){
        .low_ns = (uint64_t)(magnitude - 8 * shift) << shift,
        .width_ns = UINT64_C(1) << shift,
        .rank = rank,
        .count = (uint64_t)percentiles->slots[magnitude],
    };
}

static void narrow(struct ittg_rank_search *search)
{
    g_autofree int64_t *slots = g_steal_pointer(&search->slots);
    int64_t low_ns = (int64_t)search->low_ns;

    if (search->shift < 0) {
        search->low_ns = (uint64_t)select_rank(
            slots, search->filled, low_ns, low_ns + (int64_t)(search->width_ns - 1), search->rank);
        search->width_ns = 1;
        return;
    }
    size_t slot = find_slot(slots, &search->rank);
    search->low_ns += (uint64_t)slot << search->shift;
    search->width_ns = UINT64_C(1) << search->shift;
    search->count = (uint64_t)slots[slot];
}

static void prepare_round(struct ittg_rank_search *search, uint64_t most_slots)
{
    if (search->count <= MIN(most_slots, search->width_ns)) {
        search->shift = -1;
        search->slots = g_new(int64_t, search->count);
        return;
    }
    search->shift = 0;
    while (search->width_ns >> search->shift > most_slots)
        search->shift++;
    search->slots = g_new0(int64_t, search->width_ns >> search->shift);
}

bool ittg_percentiles_end_round(struct ittg_percentiles *percentiles)
{
    bool again = false;

    if (percentiles->count <= ITTG_PERCENTILES_SLOTS)
        return false;
    if (!percentiles->searches) {
        percentiles->searches = g_new(struct ittg_rank_search, G_N_ELEMENTS(percents));
        for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
            percentiles->searches[i] = start_search(percentiles, percents[i]);
        g_clear_pointer(&percentiles->slots, g_free);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        struct ittg_rank_search *search = &percentiles->searches[i];
        if (search->slots)
            narrow(search);
        if (search->width_ns > 1)
            prepare_round(search, MAX(percentiles->count / DURATIONS_PER_SLOT, LEAST_SLOTS));
        else
            search->width_ns = 0;
        again |= search->width_ns != 0;
    }
    return again;
}

struct ittg_spread ittg_percentiles_finish(struct ittg_percentiles *percentiles)
{
    g_autofree int64_t *slots = g_steal_pointer(&percentiles->slots);
    g_autofree struct ittg_rank_search *searches = g_steal_pointer(&percentiles->searches);

    if (!searches)
        return ittg_spread_of(slots, percentiles->count);
    return (struct ittg_spread){
        .mean_ns = (int64_t)(percentiles->sum_ns / percentiles->count),
        .min_ns = percentiles->min_ns,
        .p50_ns = (int64_t)searches[0].low_ns,
        .p99_ns = (int64_t)searches[1].low_ns,
        .max_ns = percentiles->max_ns,
    };
}

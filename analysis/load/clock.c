#include "analysis/load/clock.h"

#include "util/order.h"

#include <math.h>

/* Pairs closer than this would turn their noise (some 30 ns on a CPU, microseconds on a GPU) into
 * an error of rate. */
#define CPU_PAIR_SPACING_NS 10000000
#define NOMINAL_PAIR_SPACING_NS 100000000

/* A pair is left out if its deviation is above both of these. */
#define DEVIATION_MEDIANS 4
#define HARMLESS_DEVIATION_NS 1000

/* A counter that is further from its nominal rate has not drifted, but stood still or jumped. */
#define LARGEST_DRIFT 0.01

/* Two clocks that agree this well on one moment read the same counter. */
#define SAME_COUNTER_NS 10000000

static guint pair_count(const struct ittg_clock *clock)
{
    return clock->pairs ? clock->pairs->len : 0;
}

static struct ittg_clock_pair *pair_at(const struct ittg_clock *clock, guint index)
{
    return &g_array_index(clock->pairs, struct ittg_clock_pair, index);
}

static int64_t ticks_between(uint64_t from, uint64_t to)
{
    return (int64_t)(to - from);
}

static int64_t round_within_range(double value)
{
    return llround(CLAMP(value, -(double)ITTG_MAX_NS, (double)ITTG_MAX_NS));
}

static double rate_between(const struct ittg_clock_pair *from, const struct ittg_clock_pair *to)
{
    return (double)(to->ns - from->ns) / (double)(to->ticks - from->ticks);
}

void ittg_clock_add_pair(struct ittg_clock *clock, uint64_t ticks, uint64_t ns,
                         uint32_t deviation_ns)
{
    struct ittg_clock_pair pair = {ticks, ittg_stored_ns(ns), deviation_ns};

    if (!clock->pairs)
        clock->pairs = g_array_new(false, false, sizeof(pair));
    g_array_append_val(clock->pairs, pair);
}

ITTG_DEFINE_ORDER(compare_times, struct ittg_clock_pair, ITTG_BY(ns))

static int compare_deviations(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static uint64_t deviation_limit_ns(const struct ittg_clock *clock)
{
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(uint32_t));

    for (guint i = 0; i < pair_count(clock); i++) {
        if (pair_at(clock, i)->deviation_ns)
            g_array_append_val(known, pair_at(clock, i)->deviation_ns);
    }
    g_array_sort(known, compare_deviations);
    uint64_t median = known->len ? g_array_index(known, uint32_t, (known->len - 1) / 2) : 0;
    return MAX(DEVIATION_MEDIANS * median, HARMLESS_DEVIATION_NS);
}

/* Whether `pair` may follow the first `kept` pairs. */
static bool rises(const struct ittg_clock *clock, guint kept, const struct ittg_clock_pair *pair)
{
    if (kept == 0)
        return true;
    const struct ittg_clock_pair *first = pair_at(clock, 0), *last = pair_at(clock, kept - 1);
    return pair->ns > last->ns &&
           ticks_between(first->ticks, pair->ticks) > ticks_between(first->ticks, last->ticks);
}

/* A clock with no nominal rate needs its newest pair for the baseline, even a vague one. */
static void thin_pairs(struct ittg_clock *clock, int64_t spacing_ns, bool keep_newest)
{
    uint64_t limit_ns = deviation_limit_ns(clock);
    guint count = pair_count(clock), kept = 0;

    for (guint i = 0; i < count; i++) {
        const struct ittg_clock_pair *pair = pair_at(clock, i);
        bool newest = i + 1 == count;
        bool spike = !newest && ticks_between(pair->ticks, pair[1].ticks) <= 0 &&
                     rises(clock, kept, &pair[1]);
        bool close = kept && pair->ns - pair_at(clock, kept - 1)->ns < spacing_ns;
        bool vague = pair->deviation_ns > limit_ns;
        bool needed = keep_newest && newest && !(close && kept > 1);

        if (!spike && rises(clock, kept, pair) && (needed || (!close && !vague)))
            *pair_at(clock, kept++) = *pair;
    }
    g_array_set_size(clock->pairs, kept);
}

void ittg_clock_fit(struct ittg_clock *clock)
{
    clock->ns_per_tick = 1;
    if (!pair_count(clock))
        return;
    g_array_sort(clock->pairs, compare_times);
    thin_pairs(clock, CPU_PAIR_SPACING_NS, true);
    if (pair_count(clock) > 1)
        clock->ns_per_tick = rate_between(pair_at(clock, 0), pair_at(clock, pair_count(clock) - 1));
}

static uint64_t ticks_from_pair(const struct ittg_clock *clock, guint index, int64_t ns)
{
    const struct ittg_clock_pair *pair = pair_at(clock, index);
    return pair->ticks + (uint64_t)round_within_range((double)(ns - pair->ns) / clock->ns_per_tick);
}

/* The end of a run lies up to a second past the last pair, and has drifted as the rest did. */
static void correct_nominal_rate(struct ittg_clock *clock)
{
    g_autoptr(GArray) rates = g_array_new(false, false, sizeof(double));

    for (guint i = 1; i < pair_count(clock); i++) {
        double rate = rate_between(pair_at(clock, i - 1), pair_at(clock, i));
        if (fabs(rate / clock->ns_per_tick - 1) < LARGEST_DRIFT)
            g_array_append_val(rates, rate);
    }
    g_array_sort(rates, ittg_compare_doubles);
    if (rates->len)
        clock->ns_per_tick = g_array_index(rates, double, rates->len / 2);
}

void ittg_clock_fit_nominal(struct ittg_clock *clock, double ns_per_tick, uint32_t valid_bits)
{
    clock->ns_per_tick = ns_per_tick;
    if (!pair_count(clock))
        return;
    g_array_sort(clock->pairs, compare_times);
    for (guint i = 1; i < pair_count(clock); i++) {
        struct ittg_clock_pair *pair = pair_at(clock, i);
        uint64_t expected = ticks_from_pair(clock, i - 1, pair->ns);
        pair->ticks = ittg_clock_widen_near(pair->ticks, valid_bits, expected);
    }
    thin_pairs(clock, NOMINAL_PAIR_SPACING_NS, false);
    correct_nominal_rate(clock);
}

int64_t ittg_clock_baseline_ns(const struct ittg_clock *clock)
{
    guint count = pair_count(clock);
    return count ? pair_at(clock, count - 1)->ns - pair_at(clock, 0)->ns : 0;
}

void ittg_clock_borrow_rate(struct ittg_clock *clock, struct ittg_clock *other)
{
    if (!pair_count(clock) || ittg_clock_baseline_ns(clock) >= CPU_PAIR_SPACING_NS)
        return;
    const struct ittg_clock_pair *first = pair_at(clock, 0);
    if (llabs(ittg_clock_ns(other, first->ticks) - first->ns) < SAME_COUNTER_NS) {
        clock->ns_per_tick = other->ns_per_tick;
        clock->segment.length_ticks = 0;
    }
}

void ittg_clock_clear(struct ittg_clock *clock)
{
    if (clock->pairs)
        g_array_unref(clock->pairs);
    *clock = (struct ittg_clock){0};
}

int64_t ittg_clock_seek(struct ittg_clock *clock, uint64_t ticks)
{
    guint count = pair_count(clock);
    if (count == 0)
        return ittg_stored_ns(ticks);

    uint64_t origin = pair_at(clock, 0)->ticks;
    guint low = 0, high = count;
    while (high - low > 1) {
        guint middle = low + (high - low) / 2;
        if (ticks_between(origin, pair_at(clock, middle)->ticks) <= ticks_between(origin, ticks))
            low = middle;
        else
            high = middle;
    }

    const struct ittg_clock_pair *from = pair_at(clock, low);
    int64_t along = ticks_between(from->ticks, ticks);
    bool between = along >= 0 && high < count;
    double rate = between ? rate_between(from, from + 1) : clock->ns_per_tick;
    if (along >= 0) {
        /* The last segment ends well before its times could leave the range. */
        int64_t endless = round_within_range((double)(ITTG_MAX_NS - from->ns) / rate / 2);
        clock->segment.ticks = from->ticks;
        clock->segment.length_ticks = between ? from[1].ticks - from->ticks : (uint64_t)endless;
        clock->segment.ns = from->ns;
        clock->segment.ns_per_tick = rate;
    }
    return ittg_clamp_ns(from->ns + round_within_range((double)along * rate));
}

uint64_t ittg_clock_ticks_near(const struct ittg_clock *clock, int64_t ns)
{
    if (!pair_count(clock))
        return (uint64_t)ns;

    size_t next = ITTG_FIRST_AT_LEAST(pair_at(clock, 0), pair_count(clock), ns, ns + 1);
    return ticks_from_pair(clock, (guint)MAX(next, 1) - 1, ns);
}

/* Looks from one part in 2^`early_shift` of a lap before `reference`. */
static uint64_t widen(uint64_t wrapped, uint32_t valid_bits, uint64_t reference, int early_shift)
{
    uint64_t mask = UINT64_MAX >> (64 - valid_bits);
    uint64_t earliest = reference - (mask >> early_shift);
    return earliest + ((wrapped - earliest) & mask);
}

uint64_t ittg_clock_widen_near(uint64_t wrapped, uint32_t valid_bits, uint64_t reference)
{
    return widen(wrapped, valid_bits, reference, 1);
}

uint64_t ittg_clock_widen_after(uint64_t wrapped, uint32_t valid_bits, uint64_t reference)
{
    return widen(wrapped, valid_bits, reference, 4);
}

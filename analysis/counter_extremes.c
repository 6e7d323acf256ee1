/*
 * The extremes of any run of a counter's samples.
 *
 * `peaks` is a tree in an array. Its second half has the extremes of each block of samples, and
 * each item N of its first half those of items 2N and 2N + 1.
 */
#include "analysis/query.h"

#include <math.h>

#define BLOCK ITTG_SAMPLE_BLOCK

static const struct ittg_extremes no_values = {INFINITY, -INFINITY};

long double ittg_sample_value(const struct ittg_sample *sample)
{
    if (sample->type == ITTG_VALUE_REAL)
        return sample->value.real;
    return sample->type == ITTG_VALUE_SIGNED ? (long double)sample->value.integer
                                             : (long double)sample->value.bits;
}

static struct ittg_extremes widest(struct ittg_extremes a, struct ittg_extremes b)
{
    return (struct ittg_extremes){MIN(a.min, b.min), MAX(a.max, b.max)};
}

static struct ittg_extremes scan(const struct ittg_counter_track *counter, size_t first, size_t end)
{
    struct ittg_extremes found = no_values;

    for (size_t i = first; i < end; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        if (sample.type == ITTG_VALUE_NONE)
            continue;
        /* Not through long double, which would take most of a redraw. */
        double value = sample.type == ITTG_VALUE_REAL     ? sample.value.real
                       : sample.type == ITTG_VALUE_SIGNED ? (double)sample.value.integer
                                                          : (double)sample.value.bits;
        found = widest(found, (struct ittg_extremes){value, value});
    }
    return found;
}

/* Of a part of one block. The longer the run, the likelier that the whole block lies within it. */
static struct ittg_extremes widen_by_part(const struct ittg_counter_track *counter,
                                          struct ittg_extremes found, size_t first, size_t end)
{
    size_t blocks = counter->samples.count / BLOCK, block = first / BLOCK;

    if (block < blocks && counter->peaks[blocks + block].min >= found.min &&
        counter->peaks[blocks + block].max <= found.max)
        return found;
    return widest(found, scan(counter, first, end));
}

struct ittg_extremes ittg_counter_extremes(const struct ittg_counter_track *counter, size_t first,
                                           size_t end)
{
    size_t blocks = counter->samples.count / BLOCK;
    size_t low = (first + BLOCK - 1) / BLOCK, high = end / BLOCK;

    if (low >= high)
        return scan(counter, first, end);
    struct ittg_extremes found = no_values;
    size_t whole_first = low * BLOCK, whole_end = high * BLOCK;
    for (low += blocks, high += blocks; low < high; low /= 2, high /= 2) {
        if (low % 2)
            found = widest(found, counter->peaks[low++]);
        if (high % 2)
            found = widest(found, counter->peaks[--high]);
    }
    found = widen_by_part(counter, found, first, whole_first);
    return widen_by_part(counter, found, whole_end, end);
}

void ittg_counter_index_extremes(struct ittg_counter_track *counter)
{
    size_t blocks = counter->samples.count / BLOCK;

    counter->peaks = g_new0(struct ittg_extremes, 2 * blocks + 1);
    for (size_t i = 0; i < blocks; i++)
        counter->peaks[blocks + i] = scan(counter, i * BLOCK, (i + 1) * BLOCK);
    for (size_t i = blocks; i-- > 1;)
        counter->peaks[i] = widest(counter->peaks[2 * i], counter->peaks[2 * i + 1]);
}

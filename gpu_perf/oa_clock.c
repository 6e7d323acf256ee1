#include "gpu_perf/oa_clock.h"

#include "util/order.h"

#include <stdlib.h>
#include <string.h>

#define NS_PER_S 1e9
#define LATEST_NS (INT64_C(1) << 61) /* This keeps all arithmetic within range. */

/* The two clocks may disagree this far by drift, and by a reading that was interrupted. */
#define DRIFT_ALLOWED 0.02
#define ERROR_ALLOWED_S 0.05

static bool make_room(struct ittg_oa_clock *clock)
{
    if (clock->count < clock->capacity)
        return true;
    size_t capacity = 2 * clock->capacity + 8;
    struct ittg_oa_point *points = reallocarray(clock->points, capacity, sizeof(*points));
    if (!points)
        return false;
    clock->points = points;
    clock->capacity = capacity;
    return true;
}

bool ittg_oa_clock_add(struct ittg_oa_clock *clock, struct ittg_oa_correlation correlation)
{
    /* Only the bits that reports have are used, so the register's own width does not matter. */
    uint32_t low_bits = (uint32_t)(correlation.streamer_ticks * clock->ticks_per_streamer_tick);
    struct ittg_oa_point point = {(int64_t)correlation.cpu_ns, low_bits};

    if (correlation.cpu_ns > LATEST_NS || !make_room(clock))
        return false;
    if (clock->count) {
        const struct ittg_oa_point *last = &clock->points[clock->count - 1];
        double elapsed = (double)(point.ns - last->ns) * (double)clock->hz / NS_PER_S;
        int64_t expected = last->ticks + (int64_t)elapsed;
        point.ticks = ittg_oa_widen(low_bits, expected);
        if (elapsed < 0 || (double)llabs(point.ticks - expected) >
                               DRIFT_ALLOWED * elapsed + ERROR_ALLOWED_S * (double)clock->hz)
            return false;
        if (point.ns == last->ns || point.ticks <= last->ticks)
            return true; /* It is too close to the last point to tell anything. */
    }
    clock->points[clock->count++] = point;
    return true;
}

void ittg_oa_clock_reset(struct ittg_oa_clock *clock)
{
    free(clock->points);
    clock->points = NULL;
    clock->count = clock->capacity = 0;
}

/* Finds the last point at or before the time, or else the first. */
static size_t find_point(const struct ittg_oa_clock *clock, int64_t ticks)
{
    size_t after = ITTG_FIRST_AT_LEAST(clock->points, clock->count, ticks, ticks + 1);
    return after ? after - 1 : 0;
}

void ittg_oa_clock_forget_before(struct ittg_oa_clock *clock, int64_t ticks)
{
    size_t first = find_point(clock, ticks);
    if (!first)
        return;
    clock->count -= first;
    memmove(clock->points, clock->points + first, clock->count * sizeof(*clock->points));
}

int64_t ittg_oa_clock_ns(const struct ittg_oa_clock *clock, int64_t ticks)
{
    size_t index = find_point(clock, ticks);
    const struct ittg_oa_point *point = &clock->points[index];
    double ns_per_tick = NS_PER_S / (double)clock->hz;

    if (ticks >= point->ticks && index + 1 < clock->count)
        ns_per_tick = (double)(point[1].ns - point->ns) / (double)(point[1].ticks - point->ticks);
    return point->ns + (int64_t)((double)(ticks - point->ticks) * ns_per_tick);
}

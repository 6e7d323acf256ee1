#include "analysis/gaps.h"

#include "util/order.h"

struct ittg_gaps ittg_gaps_in(const struct ittg_timeline *timeline, uint32_t track)
{
    size_t first = ITTG_FIRST_AT_LEAST(timeline->gaps, timeline->gap_count, track, track);
    size_t end =
        ITTG_FIRST_AT_LEAST(timeline->gaps, timeline->gap_count, track, track + UINT64_C(1));
    return (struct ittg_gaps){first < end ? timeline->gaps + first : NULL, end - first};
}

size_t ittg_gaps_find(struct ittg_gaps gaps, int64_t time_ns)
{
    return ITTG_FIRST_AT_LEAST(gaps.items, gaps.count, end_ns, time_ns + 1);
}

#include "analysis/gaps.h"

#include "util/order.h"

ITTG_DEFINE_ORDER(compare_tracks, struct ittg_gap, ITTG_BY(track))
ITTG_DEFINE_ORDER(compare_ends, struct ittg_gap, ITTG_BY(end_ns))

static size_t first_of_track(struct ittg_gaps all, uint32_t track)
{
    struct ittg_gap key = {.track = track};
    return ittg_lower_bound(all.items, all.count, sizeof(key), &key, compare_tracks);
}

struct ittg_gaps ittg_gaps_in(const struct ittg_timeline *timeline, uint32_t track)
{
    struct ittg_gaps all = {timeline->gaps, timeline->gap_count};
    if (!all.count)
        return all;
    size_t first = first_of_track(all, track);
    size_t end = track == ITTG_NO_INDEX ? all.count : first_of_track(all, track + 1);
    return (struct ittg_gaps){all.items + first, end - first};
}

size_t ittg_gaps_find(struct ittg_gaps gaps, int64_t time_ns)
{
    struct ittg_gap key = {.end_ns = time_ns + 1};
    return ittg_lower_bound(gaps.items, gaps.count, sizeof(key), &key, compare_ends);
}

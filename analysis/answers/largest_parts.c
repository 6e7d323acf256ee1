#include "analysis/answers/largest_parts.h"

struct ittg_parts ittg_parts_largest(const GArray *tally)
{
    struct ittg_parts largest = {0};

    for (guint i = 0; i < tally->len; i++) {
        struct ittg_self_time part = g_array_index(tally, struct ittg_self_time, i);
        /* It takes its place, and carries the one that was there further down. */
        for (size_t at = 0; at < ITTG_MAX_PARTS && part.self_ns > 0; at++) {
            struct ittg_self_time other = largest.parts[at];
            if (part.self_ns > other.self_ns) {
                largest.parts[at] = part;
                largest.count = MAX(largest.count, at + 1);
                part = other;
            }
        }
    }
    return largest;
}

struct ittg_parts ittg_parts_of_span(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    if (track->kind != ITTG_TRACK_THREAD)
        return (struct ittg_parts){0};

    /* To the self_times, any stretch of a thread's time is a frame. */
    const struct ittg_span *span = &track->lanes[place.lane].spans[place.index];
    struct ittg_frame frame = {span->begin_ns, span->end_ns, .thread = place.track};
    struct ittg_self_times *self_times = ittg_self_times_new(timeline);
    struct ittg_parts parts = ittg_parts_largest(
        ittg_self_times_between(self_times, &frame, place.track, span->begin_ns, span->end_ns));

    ittg_self_times_free(self_times);
    if (parts.count == 1 && parts.parts[0].name == span->name)
        parts.count = 0;
    return parts;
}

#include "analysis/query.h"

#include "util/order.h"

#include <string.h>

#define OVERLAPPING_FRAMES 256

/* An array of structs, in the order of one of their times. */
struct sorted {
    const void *items;
    size_t count;
    size_t item_size;
    size_t time_offset;
};

#define SORTED(items, count, field) \
    ((struct sorted){items, count, sizeof(*(items)), offsetof(typeof(*(items)), field)})

static int64_t time_of(struct sorted array, size_t index)
{
    const char *item = (const char *)array.items + index * array.item_size;
    int64_t ns;

    memcpy(&ns, item + array.time_offset, sizeof(ns));
    return ns;
}

/* Gallops before it bisects: a caller that walks along a lane stays in nearby memory. */
static size_t first_at_or_after(struct sorted array, size_t from, int64_t time_ns)
{
    size_t low = MIN(from, array.count);
    size_t high = low;
    for (size_t step = 1; high < array.count && time_of(array, high) < time_ns; step *= 2) {
        low = high + 1;
        high = MIN(high + step, array.count);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (time_of(array, middle) < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t ittg_lane_find_span(const struct ittg_lane *lane, size_t from, int64_t time_ns)
{
    return first_at_or_after(SORTED(lane->spans, lane->span_count, end_ns), from, time_ns);
}

const struct ittg_span *ittg_span_at(const struct ittg_timeline *timeline, struct ittg_place place)
{
    if (place.track >= timeline->track_count ||
        place.lane >= timeline->tracks[place.track].lane_count)
        return NULL;
    return &timeline->tracks[place.track].lanes[place.lane].spans[place.index];
}

struct ittg_place ittg_span_around(const struct ittg_timeline *timeline, uint32_t track, int64_t ns)
{
    struct ittg_place found = ITTG_NOWHERE;

    for (uint32_t depth = 0; depth < timeline->tracks[track].lane_count; depth++) {
        const struct ittg_lane *lane = &timeline->tracks[track].lanes[depth];
        size_t index = ittg_lane_find_span(lane, 0, ns);
        if (index == lane->span_count || lane->spans[index].begin_ns > ns)
            break;
        /* An exception has taken the thread out of a call that never returned. */
        if (!lane->spans[index].open ||
            timeline->names[lane->spans[index].name].category != ITTG_CATEGORY_API)
            found = (struct ittg_place){track, depth, index};
    }
    return found;
}

size_t ittg_track_find_instant(const struct ittg_track *track, size_t from, int64_t time_ns)
{
    return first_at_or_after(SORTED(track->instants, track->instant_count, time_ns), from, time_ns);
}

size_t ittg_timeline_find_submit(const struct ittg_timeline *timeline, int64_t time_ns)
{
    return first_at_or_after(SORTED(timeline->submits, timeline->submit_count, submit_ns), 0,
                             time_ns);
}

size_t ittg_counter_find_sample(const struct ittg_counter_track *counter, size_t from,
                                int64_t time_ns)
{
    const struct ittg_packed_samples *samples = &counter->samples;
    size_t block_count = (samples->count + ITTG_SAMPLE_BLOCK - 1) / ITTG_SAMPLE_BLOCK;
    size_t later = first_at_or_after(SORTED(samples->blocks, block_count, least_ns),
                                     from / ITTG_SAMPLE_BLOCK, time_ns + 1);
    size_t first = MAX(from, (MAX(later, 1) - 1) * ITTG_SAMPLE_BLOCK);

    for (size_t end = MIN(later * ITTG_SAMPLE_BLOCK, samples->count); first < end;) {
        size_t middle = first + (end - first) / 2;
        if (ittg_counter_sample_ns(counter, middle) <= time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return MIN(first, samples->count);
}

size_t ittg_timeline_find_link(const struct ittg_timeline *timeline, int64_t time_ns)
{
    return first_at_or_after(SORTED(timeline->links, timeline->link_count, to_ns), 0, time_ns);
}

int ittg_place_compare(const struct ittg_place *a, const struct ittg_place *b)
{
    return ITTG_COMPARE(a->track, b->track) ?: ITTG_COMPARE(a->lane, b->lane) ?: ITTG_COMPARE(a->index, b->index);
}

static int compare_argument_to_place(const void *argument, const void *place)
{
    return ittg_place_compare(&((const struct ittg_argument *)argument)->subject.place, place);
}

static size_t first_argument(const struct ittg_timeline *timeline, struct ittg_place place)
{
    return ittg_lower_bound(timeline->arguments, timeline->argument_count,
                            sizeof(*timeline->arguments), &place, compare_argument_to_place);
}

size_t ittg_timeline_find_arguments(const struct ittg_timeline *timeline, struct ittg_place place,
                                    size_t *first)
{
    *first = first_argument(timeline, place);
    place.index++;
    return first_argument(timeline, place) - *first;
}

size_t ittg_timeline_find_tracks(const struct ittg_timeline *timeline, uint32_t process)
{
    return ITTG_FIRST_AT_LEAST(timeline->tracks, timeline->track_count, process, process);
}

const struct ittg_series *ittg_timeline_frozen_series(const struct ittg_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->series_count; i++) {
        if (ittg_series_is_frozen(&timeline->series[i]))
            return &timeline->series[i];
    }
    return NULL;
}

size_t ittg_series_find_frame(const struct ittg_series *series, size_t from, int64_t time_ns)
{
    return first_at_or_after(SORTED(series->frames, series->frame_count, begin_ns), from, time_ns);
}

size_t ittg_series_frame_at(const struct ittg_series *series, int64_t time_ns)
{
    size_t next = ittg_series_find_frame(series, 0, time_ns + 1);
    for (size_t i = next; i > 0 && next - i < OVERLAPPING_FRAMES; i--) {
        if (time_ns < series->frames[i - 1].end_ns)
            return i - 1;
    }
    return series->frame_count;
}

int64_t ittg_submit_latency_ns(const struct ittg_submit *submit)
{
    return submit->gpu_begin_ns == ITTG_NO_TIME ? ITTG_NO_TIME
                                                : submit->gpu_begin_ns - submit->submit_ns;
}

bool ittg_submit_continues_call(const struct ittg_timeline *timeline, uint32_t submit)
{
    const struct ittg_submit *own = &timeline->submits[submit];

    return submit && own[-1].submit_ns == own->submit_ns && own[-1].thread == own->thread &&
           own[-1].thread_lane == own->thread_lane && own[-1].queue == own->queue;
}

size_t ittg_queue_find_lull(const struct ittg_track *queue, int64_t time_ns)
{
    return ITTG_FIRST_AT_LEAST(queue->lulls, queue->lull_count, end_ns, time_ns + 1);
}

int64_t ittg_queue_idle_until_ns(const struct ittg_track *queue, int64_t time_ns)
{
    if (!queue->lull_count)
        return 0;

    size_t next = ittg_queue_find_lull(queue, time_ns);
    const struct ittg_gpu_lull *lull = &queue->lulls[MIN(next, queue->lull_count - 1)];
    return lull->idle_before_ns +
           lull->is_idle * (CLAMP(time_ns, lull->begin_ns, lull->end_ns) - lull->begin_ns);
}

int64_t ittg_submit_gpu_ns(const struct ittg_timeline *timeline, const struct ittg_submit *submit)
{
    return submit->gpu_begin_ns == ITTG_NO_TIME
               ? ITTG_NO_TIME
               : ittg_track_busy_ns(&timeline->tracks[submit->queue], submit->gpu_begin_ns,
                                    submit->gpu_end_ns);
}

struct ittg_frame_peak ittg_series_peak(const struct ittg_series *series, size_t first, size_t last)
{
    struct ittg_frame_peak peak = {first, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME, false};
    for (size_t i = first; i <= last; i++) {
        const struct ittg_frame *frame = &series->frames[i];
        if (frame->end_ns - frame->begin_ns > peak.duration_ns) {
            peak.longest = i;
            peak.duration_ns = frame->end_ns - frame->begin_ns;
        }
        peak.gpu_sure_ns = MAX(peak.gpu_sure_ns, frame->gpu_sure_ns);
        peak.end_ns = MAX(peak.end_ns, frame->end_ns);
        peak.follows_gap |= frame->follows_gap;
    }
    return peak;
}

const char *ittg_process_software_device(const struct ittg_timeline *timeline, uint32_t process)
{
    size_t end = ittg_timeline_find_tracks(timeline, process + 1);

    for (size_t i = ittg_timeline_find_tracks(timeline, process); i < end; i++) {
        if (timeline->tracks[i].in_software)
            return timeline->tracks[i].device;
    }
    return NULL;
}

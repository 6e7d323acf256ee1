/*
 * Look-ups by time in a timeline. Any thread may call them.
 *
 * A search returns an index, or the array's length if nothing matches. One that takes `from`
 * ignores what lies before that index, and costs the logarithm of the distance that it moves.
 */
#ifndef ITTG_ANALYSIS_QUERY_H
#define ITTG_ANALYSIS_QUERY_H

#include "analysis/timeline.h"

/* The first span that ends at or after the time. */
size_t ittg_lane_find_span(const struct ittg_lane *lane, size_t from, int64_t time_ns);

/* NULL for an instant, a whole track or nowhere. */
const struct ittg_span *ittg_span_at(const struct ittg_timeline *timeline, struct ittg_place place);

/* The innermost span of a thread's own track at a time; or ITTG_NOWHERE. */
struct ittg_place ittg_span_around(const struct ittg_timeline *timeline, uint32_t track,
                                   int64_t ns);

/* The first instant at or after the time. */
size_t ittg_track_find_instant(const struct ittg_track *track, size_t from, int64_t time_ns);

/* The first submit call that began at or after the time. */
size_t ittg_timeline_find_submit(const struct ittg_timeline *timeline, int64_t time_ns);

/* The first sample after the time. The one before that holds at the time. */
size_t ittg_counter_find_sample(const struct ittg_counter_track *counter, size_t from,
                                int64_t time_ns);

static inline int64_t ittg_counter_sample_ns(const struct ittg_counter_track *counter, size_t index)
{
    return ittg_packed_sample_at(&counter->samples, index).time_ns;
}

/* The time until which that sample holds. */
static inline int64_t ittg_counter_sample_end_ns(const struct ittg_counter_track *counter,
                                                 size_t index)
{
    return index + 1 < counter->samples.count ? ittg_counter_sample_ns(counter, index + 1)
                                              : counter->end_ns;
}

/* Exact for every type. The sample must have a value. */
long double ittg_sample_value(const struct ittg_sample *sample);

/* Of the samples from `first` up to `end`, in time that grows with the logarithm of their count. */
struct ittg_extremes ittg_counter_extremes(const struct ittg_counter_track *counter, size_t first,
                                           size_t end);

/* For the loader: makes the index of a counter that has all its samples. */
void ittg_counter_index_extremes(struct ittg_counter_track *counter);

/* The first link that arrives at or after the time. */
size_t ittg_timeline_find_link(const struct ittg_timeline *timeline, int64_t time_ns);

int ittg_place_compare(const struct ittg_place *a, const struct ittg_place *b);

/* How many arguments the thing at a place has. They follow one another from `first`. */
size_t ittg_timeline_find_arguments(const struct ittg_timeline *timeline, struct ittg_place place,
                                    size_t *first);

/* The first track of this process or a later one. */
size_t ittg_timeline_find_tracks(const struct ittg_timeline *timeline, uint32_t process);

static inline bool ittg_series_is_frozen(const struct ittg_series *series)
{
    return series->frames[series->frame_count - 1].unfinished;
}

/* The first series that has an unfinished frame; or NULL. */
const struct ittg_series *ittg_timeline_frozen_series(const struct ittg_timeline *timeline);

/* The first frame that begins at or after the time. */
size_t ittg_series_find_frame(const struct ittg_series *series, size_t from, int64_t time_ns);

/* The frame in progress at the time; where frames overlap, the one that began last. One that has
 * been overtaken by hundreds of later frames is not found. */
size_t ittg_series_frame_at(const struct ittg_series *series, int64_t time_ns);

/* From the start of the call to the start of its GPU work; ITTG_NO_TIME if not measured. */
int64_t ittg_submit_latency_ns(const struct ittg_submit *submit);

/* Whether the same call made the submit before this one. */
bool ittg_submit_continues_call(const struct ittg_timeline *timeline, uint32_t submit);

/* Whether the work is the series' own, and not another window's or an overlay's. */
static inline bool ittg_series_counts_submit(const struct ittg_series *series,
                                             const struct ittg_submit *submit)
{
    return !submit->of_overlay &&
           (submit->windows & series->window || !(submit->windows & series->other_windows));
}

/* The first lull that ends after the time. */
size_t ittg_queue_find_lull(const struct ittg_track *queue, int64_t time_ns);

/* How long a queue is known to have been idle from the first lull until a time. */
int64_t ittg_queue_idle_until_ns(const struct ittg_track *queue, int64_t time_ns);

/* The time between two moments of a span on any track. On a queue it leaves out idle time. */
static inline int64_t ittg_track_busy_ns(const struct ittg_track *track, int64_t begin_ns,
                                         int64_t end_ns)
{
    if (G_LIKELY(!track->lull_count))
        return end_ns - begin_ns;
    return end_ns - begin_ns -
           (ittg_queue_idle_until_ns(track, end_ns) - ittg_queue_idle_until_ns(track, begin_ns));
}

/* The length of its GPU work; ITTG_NO_TIME if not measured. */
int64_t ittg_submit_gpu_ns(const struct ittg_timeline *timeline, const struct ittg_submit *submit);

/* The extremes of a run of frames. The two times may come from different frames. */
struct ittg_frame_peak {
    size_t longest; /* Into the series' frames. */
    int64_t duration_ns;
    int64_t gpu_sure_ns; /* ITTG_NO_TIME if no frame of the run has one. */
    int64_t end_ns;      /* The latest end. */
    bool follows_gap;    /* One of them does. */
};

/* Visits every frame from `first` to `last`, inclusive. */
struct ittg_frame_peak ittg_series_peak(const struct ittg_series *series, size_t first,
                                        size_t last);

/* The name of a driver that draws on the CPU and that the process used, or NULL. */
const char *ittg_process_software_device(const struct ittg_timeline *timeline, uint32_t process);

#endif

/* How one span, marker, frame, sample or thread's state compares with the others of its kind in the
 * whole capture. Any thread. */
#ifndef ITTG_ANALYSIS_INSPECT_HISTOGRAM_H
#define ITTG_ANALYSIS_INSPECT_HISTOGRAM_H

#include "analysis/timeline.h"

#define ITTG_HISTOGRAM_BINS 40

struct ittg_histogram_bin {
    uint64_t count;
    double min, max;
    /* Where the one with `max` is. A frame has only an index, and a sample has no lane. */
    struct ittg_place place;
};

struct ittg_histogram {
    bool of_times;  /* Nanoseconds on a logarithmic axis; else values on an even one. */
    uint64_t count; /* If it is zero, the rest means nothing. */
    double min, median, max;
    double own;        /* The value asked about; NAN if it does not count. */
    uint64_t not_over; /* How many are at most `own`. */
    uint64_t tallest;  /* The largest count of a bin. */
    struct ittg_histogram_bin bins[ITTG_HISTOGRAM_BINS]; /* Equally wide on the axis. */
};

/* A span's duration, among the finished spans of its name. For a marker, the time since the one
 * before it with its name on its track. */
struct ittg_histogram ittg_histogram_of_place(const struct ittg_timeline *timeline,
                                              struct ittg_place place);

/* A frame's duration, among those of its series. Start-up does not count. */
struct ittg_histogram ittg_histogram_of_frame(const struct ittg_series *series, size_t index);

struct ittg_histogram ittg_histogram_of_sample(const struct ittg_timeline *timeline, uint32_t track,
                                               size_t index);

/* The length of the run that a sample is in, for the function at a level of its stack. The place is
 * as for ittg_instances_visit_sampled, and so are those of the bins. */
struct ittg_histogram ittg_histogram_of_stack(const struct ittg_timeline *timeline,
                                              struct ittg_place place);

/* Among the intervals that one of the profile's threads spent in the same state. */
struct ittg_histogram ittg_histogram_of_state(const struct ittg_timeline *timeline, uint32_t thread,
                                              size_t index);

/* Where a value is on the axis: from 0 at `min` to 1 at `max`, or a half if those are equal. */
double ittg_histogram_axis(const struct ittg_histogram *histogram, double value);
size_t ittg_histogram_find_bin(const struct ittg_histogram *histogram, double value);

/* The highest whole percentile, by nearest rank, that is at most `own`. */
static inline unsigned ittg_histogram_percentile(const struct ittg_histogram *histogram)
{
    return (unsigned)(histogram->not_over * 100 / histogram->count);
}

#endif

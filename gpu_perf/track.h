/* Writes values that each cover an interval as a counter of the capture, with a gap wherever one
 * does not start at the end of the last. One thread at a time, after the runtime has started.
 * A pause drops nothing here: that is up to the caller. */
#ifndef ITTG_GPU_PERF_TRACK_H
#define ITTG_GPU_PERF_TRACK_H

#include "gpu_perf/metrics.h"
#include "gpu_perf/oa_decoder.h"
#include "runtime/counters.h"

/* People see this as the scope of a counter that covers the work of all programs. */
#define ITTG_WHOLE_GPU_DOMAIN "whole GPU"

struct ittg_gpu_track {
    struct ittg_counter counter;
    int64_t end_ns; /* The last value ends here. It is zero if a gap has been written since. */
};

void ittg_gpu_track_put(struct ittg_gpu_track *track, int64_t begin_ns, int64_t end_ns,
                        double value);

/* Ends the last value, if there is one. */
void ittg_gpu_track_close(struct ittg_gpu_track *track);

/* A track for each counter of a metric set. */
struct ittg_metric_tracks {
    const struct ittg_metrics *metrics;
    const struct igt_set *set;
    uint64_t intervals; /* This counts those that were written. */
    struct ittg_gpu_track each[ITTG_MAX_METRICS];
};

void ittg_metric_tracks_define(struct ittg_metric_tracks *tracks, const char *domain,
                               const struct ittg_metrics *metrics, const struct igt_set *set);

/* Pass it to a decoder, with the tracks as its context. */
ittg_oa_interval_function ittg_metric_tracks_put;

void ittg_metric_tracks_close(struct ittg_metric_tracks *tracks);

#endif

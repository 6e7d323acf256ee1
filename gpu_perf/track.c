#include "gpu_perf/track.h"

#include "capture/format.h"

#include <math.h>

void ittg_gpu_track_close(struct ittg_gpu_track *track)
{
    if (track->end_ns)
        ittg_counter_put_even_if_paused(track->counter, (uint64_t)track->end_ns, NAN);
    track->end_ns = 0;
}

void ittg_gpu_track_put(struct ittg_gpu_track *track, int64_t begin_ns, int64_t end_ns,
                        double value)
{
    if (begin_ns != track->end_ns)
        ittg_gpu_track_close(track);
    ittg_counter_put_even_if_paused(track->counter, (uint64_t)begin_ns, value);
    track->end_ns = end_ns;
}

void ittg_metric_tracks_define(struct ittg_metric_tracks *tracks, const char *domain,
                               const struct ittg_metrics *metrics, const struct igt_set *set)
{
    tracks->metrics = metrics;
    tracks->set = set;
    for (int i = 0; i < set->counter_count; i++) {
        struct ittg_metric metric = ittg_metrics_describe(metrics, set, i);
        uint32_t flags = ITTG_NAME_WHOLE_DEVICE | (metric.adds_up ? ITTG_NAME_AMOUNT : 0);
        tracks->each[i].counter =
            ittg_counter_define(domain, metric.symbol, metric.unit, metric.description, flags);
    }
}

void ittg_metric_tracks_put(void *context, const struct ittg_oa_interval *interval)
{
    struct ittg_metric_tracks *tracks = context;
    double values[ITTG_MAX_METRICS];

    if (interval->begin_ns <= 0)
        return;
    ittg_metrics_evaluate(tracks->metrics, tracks->set, &interval->deltas, values);
    for (int i = 0; i < tracks->set->counter_count; i++)
        ittg_gpu_track_put(&tracks->each[i], interval->begin_ns, interval->end_ns, values[i]);
    tracks->intervals++;
}

void ittg_metric_tracks_close(struct ittg_metric_tracks *tracks)
{
    for (int i = 0; tracks->set && i < tracks->set->counter_count; i++)
        ittg_gpu_track_close(&tracks->each[i]);
}

/* Chooses the methods for a capture, and puts their results together. */
#include "analysis/answers/frame_figures.h"
#include "analysis/causal/causal.h"
#include "analysis/causal/experiments.h"
#include "analysis/causal/replay.h"
#include "analysis/experiments.h"

#include <string.h>

/* A flag for each frame of the series: whether no experiment made a thread pause in it. */
static GArray *find_undelayed(const struct ittg_series *series, const GArray *delays)
{
    const struct ittg_delay *all = (const struct ittg_delay *)delays->data;
    GArray *flags = g_array_new(false, false, sizeof(bool));
    guint next = 0;

    for (size_t f = 0; f < series->frame_count; f++) {
        while (next < delays->len && all[next].end_ns <= series->frames[f].begin_ns)
            next++;
        bool undelayed = next == delays->len || all[next].begin_ns >= series->frames[f].end_ns;
        g_array_append_val(flags, undelayed);
    }
    return flags;
}

/* A wait for a core counts as busy, so a starved thread can pass for what sets the pace. */
static bool waits_for_gpu_or_display(struct ittg_frame_figures frame)
{
    return frame.bound == ITTG_BOUND_GPU || frame.bound == ITTG_BOUND_PRESENT ||
           (frame.preempted_ns != ITTG_NO_TIME &&
            frame.present_wait_ns > frame.cpu_busy_ns - frame.preempted_ns);
}

static bool mostly_gpu_or_display_bound(const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection, const bool *usable)
{
    struct ittg_frame_meter *meter = ittg_frame_meter_new(timeline);
    size_t frames = 0, bound_frames = 0;

    for (size_t f = selection->frames.first; f <= selection->frames.last; f++) {
        if (!usable[f])
            continue;
        bound_frames +=
            waits_for_gpu_or_display(ittg_measure_frame(meter, &selection->series->frames[f]));
        frames++;
    }
    ittg_frame_meter_free(meter);
    return 2 * bound_frames > frames;
}

/* The first `replayed` curves make way for later ones that have the same point and target. */
static void prefer_experiments(GPtrArray *curves, guint replayed)
{
    while (replayed--) {
        const struct ittg_curve *replay = curves->pdata[replayed];
        for (guint i = replayed + 1; i < curves->len; i++) {
            const struct ittg_curve *other = curves->pdata[i];
            if (other->point_kind == replay->point_kind && other->kind == replay->kind &&
                strcmp(other->point, replay->point) == 0 &&
                strcmp(other->name, replay->name) == 0) {
                g_ptr_array_remove_index(curves, replayed);
                break;
            }
        }
    }
}

static void use_both_methods(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                             const struct ittg_selection *selection)
{
    g_autoptr(GArray) undelayed =
        find_undelayed(selection->series, ittg_experiment_delays(timeline));
    const bool *usable = (const bool *)undelayed->data;
    bool paced = ittg_replay_frames(causal, timeline, selection, usable);
    guint replayed = causal->curves->len, remarks = causal->reasons->len;

    if (paced || mostly_gpu_or_display_bound(timeline, selection, usable)) {
        ittg_causal_add_reason(causal,
                               "The experiments are left out. The GPU, the display or a limiter "
                               "set the pace, and those do not pause when threads do, so the gains "
                               "would be false. An ordinary capture is enough for replay.");
        return;
    }
    ittg_estimate_experiments(causal, timeline, selection);
    /* Nobody need be told why there is no replay if there are results without it. */
    if (!replayed && causal->curves->len)
        g_ptr_array_remove_range(causal->reasons, 0, remarks);
    prefer_experiments(causal->curves, replayed);
}

struct ittg_causal *ittg_causal_profile(const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_new();

    if (!selection->series)
        ittg_estimate_experiments(causal, timeline, selection);
    else if (ittg_experiment_delays(timeline))
        use_both_methods(causal, timeline, selection);
    else
        ittg_replay_frames(causal, timeline, selection, NULL);

    if (!causal->curves->len && !causal->reasons->len)
        ittg_causal_add_reason(causal, "%s",
                               timeline->series_count
                                   ? "The selection holds no frames to replay. Select more."
                                   : "The capture has no progress point to judge a speed-up by: no "
                                     "present, no ITT frame and no experiment. Mark frames with "
                                     "the ITT API; or add OMNITRACE_CAUSAL_PROGRESS, and run the "
                                     "program with `itt-trace causal`.");
    ittg_causal_rank(causal);
    return causal;
}

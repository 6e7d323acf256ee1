/* Chooses the methods for a capture, and puts their results together. */
#include "analysis/answers/frame_figures.h"
#include "analysis/causal/causal.h"
#include "analysis/causal/experiments.h"
#include "analysis/causal/replay.h"
#include "analysis/experiments.h"

#include <math.h>
#include <string.h>

#define FAIR_ERROR_PCT 5
#define CLEAR_ERRORS 2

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
        bound_frames += waits_for_gpu_or_display(
            ittg_frame_meter_measure(meter, &selection->series->frames[f]));
        frames++;
    }
    ittg_frame_meter_free(meter);
    return 2 * bound_frames > frames;
}

/* An experiment sees what replay cannot, so it wins if it is fairly sure or clearly disagrees. */
static bool outdoes(const struct ittg_curve *experiment, const struct ittg_curve *replay)
{
    struct ittg_estimate tried = ittg_curve_headline(experiment);
    struct ittg_estimate replayed = ittg_curve_at(replay, tried.speedup_pct);

    return tried.error_pct <= MAX(replayed.error_pct, FAIR_ERROR_PCT) ||
           fabs(tried.gain_pct - replayed.gain_pct) >
               CLEAR_ERRORS * hypot(tried.error_pct, replayed.error_pct);
}

static gboolean is_same_subject(const void *left, const void *right)
{
    const struct ittg_curve *a = left, *b = right;

    return a->method != b->method && a->point_kind == b->point_kind && a->kind == b->kind &&
           strcmp(a->point, b->point) == 0 && strcmp(a->name, b->name) == 0;
}

/* The first `replayed` curves are the replay's. Of two for one point and target, one stays. */
static void keep_better_curves(struct ittg_causal *causal, guint replayed)
{
    GPtrArray *curves = causal->curves;
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint other; replayed--;) {
        const struct ittg_curve *replay = curves->pdata[replayed];
        if (!g_ptr_array_find_with_equal_func(curves, replay, is_same_subject, &other))
            continue;
        if (outdoes(curves->pdata[other], replay)) {
            g_ptr_array_remove_index(curves, replayed);
            continue;
        }
        g_ptr_array_add(causal->too_unsure, g_ptr_array_steal_index(curves, other));
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", replay->name);
    }
    if (causal->too_unsure->len)
        ittg_causal_add_reason(causal,
                               "The experiments on %s are too unsure to take the place of the "
                               "replay. Run the program for longer, or with --repeat.",
                               names->str);
}

static void use_both_methods(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                             const struct ittg_selection *selection)
{
    g_autofree bool *usable =
        ittg_causal_undelayed_frames(selection->series, ittg_experiment_delays(timeline));
    bool paced = ittg_replay_frames(causal, timeline, selection, usable);
    guint replayed = causal->curves->len, remarks = causal->reasons->len;

    if (paced || mostly_gpu_or_display_bound(timeline, selection, usable)) {
        ittg_causal_add_reason(causal,
                               "The experiments are left out. The GPU, the display or a limiter "
                               "set the pace, and those do not pause when threads do, so the gains "
                               "would be false. An ordinary capture is enough for replay.");
        return;
    }
    ittg_causal_add_experiments(causal, timeline, selection);
    /* Nobody need be told why there is no replay if there are results without it. */
    if (!replayed && causal->curves->len)
        g_ptr_array_remove_range(causal->reasons, 0, remarks);
    keep_better_curves(causal, replayed);
}

static const char *why_no_method(const struct ittg_timeline *timeline)
{
    if (timeline->series_count)
        return "The selection holds no frames to replay. Select more.";
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        if (timeline->names[i].flags & ITTG_NAME_PROGRESS_POINT)
            return "The program has progress points, but the capture has no experiments to judge "
                   "by them, and no frames to replay. Run it as `itt-trace causal -- PROGRAM`.";
    }
    return "The capture has no progress point to judge a speed-up by: no present, no ITT frame "
           "and no experiment. Mark frames with the ITT API; or run the program with `itt-trace "
           "causal`, after adding OMNITRACE_CAUSAL_PROGRESS unless it has Coz's points.";
}

struct ittg_causal *ittg_causal_profile(const struct ittg_timeline *timeline,
                                        const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_new();

    if (!selection->series)
        ittg_causal_add_experiments(causal, timeline, selection);
    else if (ittg_experiment_delays(timeline))
        use_both_methods(causal, timeline, selection);
    else
        ittg_replay_frames(causal, timeline, selection, NULL);

    if (!causal->curves->len && !causal->reasons->len)
        ittg_causal_add_reason(causal, "%s", why_no_method(timeline));
    ittg_causal_rank(causal);
    return causal;
}

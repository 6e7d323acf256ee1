/* Holds the frames of a replay to the beat of the display or the limiter that paced them. */
#include "analysis/answers/beat.h"
#include "analysis/causal/stretch.h"
#include "analysis/round_rate.h"

#include <math.h>
#include <stdlib.h>

/* A frame is held to the beat of one this much earlier, so that a late frame and the early one
 * after it do not pass for a missed beat. */
#define BEATS_TIED 8

#define EXACT_SHARE 1e-4
#define UNTIMED_PART 10

static struct ittg_beat find_beat(const struct ittg_replay_stretch *stretch)
{
    struct ittg_beat_frame *frames = g_new(struct ittg_beat_frame, stretch->frame_count);
    bool has_vsync = ittg_vsync_is_on(stretch->presentation);

    for (size_t f = 0; f < stretch->frame_count; f++) {
        const struct ittg_stretch_frame *frame = &stretch->frames[f];
        int64_t slack_ns =
            MIN(frame->display_ns + frame->asleep_ns + MAX(frame->hidden_ns, 0) + frame->stalled_ns,
                frame->spare_ns);
        int64_t display_ns = frame->display_ns + has_vsync * frame->stalled_ns;
        frames[f] = (struct ittg_beat_frame){frame->period_ns, slack_ns, MIN(display_ns, slack_ns),
                                             frame->gpu_sure_ns};
    }
    struct ittg_beat beat = ittg_beat_find(frames, stretch->frame_count, stretch->presentation);
    g_free(frames);
    return beat;
}

/* With no samples, a limiter that spins shows only in the rate: most frames keep a round one, such
 * as 60 or 144, more exactly than work ever does. Frames that are all alike have made-up times. */
static struct ittg_beat find_unseen_spin(const struct ittg_replay_stretch *stretch)
{
    int64_t middle_ns = stretch->frames[stretch->frame_count / 2].period_ns;
    double rate = round(1e9 / (double)MAX(middle_ns, 1)), period_ns = 1e9 / MAX(rate, 1);
    size_t exact = 0, alike = 0;

    for (size_t f = 1; f < stretch->frame_count; f++) {
        alike += llabs(stretch->frames[f].period_ns - middle_ns) <= 1;
        exact += fabs((double)stretch->frames[f].period_ns - period_ns) <= EXACT_SHARE * period_ns;
    }
    return 2 * exact > stretch->frame_count && 2 * alike < stretch->frame_count &&
                   ittg_rate_is_round(period_ns, EXACT_SHARE)
               ? (struct ittg_beat){ITTG_BEAT_UNTRIED, period_ns, 0, false}
               : (struct ittg_beat){0};
}

/* The frame ends at least `least_ns` after the earlier one. */
static void hold(struct ittg_replay_stretch *stretch, size_t frame, size_t earlier,
                 int64_t least_ns, enum ittg_certainty certainty)
{
    struct ittg_moment end = stretch->frames[frame].end;

    ittg_schedule_tie(stretch->schedule,
                      ittg_schedule_add_wait(stretch->schedule, end.actor, end.ns, end.ns),
                      stretch->frames[earlier].end, least_ns, certainty);
}

static void hold_to_beat(struct ittg_replay_stretch *stretch, struct ittg_beat beat)
{
    enum ittg_certainty certainty =
        beat.kind == ITTG_BEAT_KEPT ? ITTG_TIE_CERTAIN : ITTG_TIE_LIKELY;
    double frame_cap_ns = beat.period_ns;
    double jitter_ns = MIN(frame_cap_ns / 2, frame_cap_ns / 100 + 3 * beat.spread_ns);

    for (size_t f = 1; f < stretch->frame_count; f++) {
        size_t beats = MIN(f, BEATS_TIED);
        int64_t length_ns = stretch->frames[f].end.ns - stretch->frames[f - beats].end.ns;
        int64_t least_ns = llround((double)beats * frame_cap_ns);

        /* Frames well ahead of the beat were not held to it. */
        if ((double)(least_ns - length_ns) < 2 * frame_cap_ns)
            hold(stretch, f, f - beats,
                 (double)(length_ns - least_ns) <= jitter_ns ? length_ns : least_ns, certainty);
    }
    stretch->frame_cap_ns = llround(frame_cap_ns);
    if (certainty != ITTG_TIE_CERTAIN)
        stretch->possible_cap_ns = llround(frame_cap_ns);
}

/* A frame that waited long for work of unknown length was most likely bound by that work. */
static void hold_to_untimed_work(struct ittg_replay_stretch *stretch)
{
    size_t held = 0;

    for (size_t f = 1; f < stretch->frame_count; f++) {
        const struct ittg_stretch_frame *frame = &stretch->frames[f];
        if (frame->untimed_ns > frame->period_ns / UNTIMED_PART) {
            hold(stretch, f, f - 1, frame->period_ns, ITTG_TIE_LIKELY);
            held++;
        }
    }
    stretch->lacks_gpu_times = 2 * held > stretch->frame_count;
}

void ittg_tie_pace(struct ittg_replay_stretch *stretch)
{
    struct ittg_beat beat = find_beat(stretch);

    if (!beat.kind && !beat.gpu_is_full)
        beat = find_unseen_spin(stretch);
    if (beat.kind)
        hold_to_beat(stretch, beat);
    if (beat.kind != ITTG_BEAT_KEPT)
        hold_to_untimed_work(stretch);
}

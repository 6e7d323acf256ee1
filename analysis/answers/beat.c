/* The one test is that the slack makes up for the work: it varies, and the frames do not. Where
 * nothing varies, what the API has told of vsync decides; where work follows the wait, the clock.
 */
#include "analysis/answers/beat.h"

#include "analysis/round_rate.h"
#include "util/order.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_FRAMES 8
#define SLIGHT_SHARE 0.03 /* Of a frame: less is no slack, and no difference in length. */
#define AMPLE_SHARE 0.1
#define LONGEST_SPAN 32

struct middle {
    double median;
    double spread; /* The range of the middle half. */
};

/* Takes the array, which has at least one value. */
static struct middle middle_of(GArray *values)
{
    const double *sorted = (const double *)values->data;
    size_t count = values->len;

    qsort(values->data, count, sizeof(double), ittg_compare_doubles);
    struct middle middle = {sorted[count / 2], sorted[count - 1 - count / 4] - sorted[count / 4]};
    g_array_unref(values);
    return middle;
}

static GArray *new_values(void)
{
    return g_array_new(false, false, sizeof(double));
}

bool ittg_beat_frame_has_slack(const struct ittg_beat_frame *frame)
{
    return frame->period_ns > 0 &&
           (double)frame->slack_ns >= SLIGHT_SHARE * (double)frame->period_ns;
}

typedef int64_t frame_figure(const struct ittg_beat_frame *frame);

static int64_t period_ns(const struct ittg_beat_frame *frame)
{
    return frame->period_ns;
}

static int64_t slack_ns(const struct ittg_beat_frame *frame)
{
    return frame->slack_ns;
}

static int64_t display_ns(const struct ittg_beat_frame *frame)
{
    return frame->display_ns;
}

/* From one waking to the next, where a frame waits first and works after. */
static int64_t cycle_ns(const struct ittg_beat_frame *frame)
{
    return frame[-1].period_ns - frame[-1].slack_ns + frame->slack_ns;
}

/* Over all frames but the first, or only over those with slack. */
static struct middle measure(const struct ittg_beat_frame *frames, size_t count,
                             frame_figure *figure, bool all)
{
    GArray *values = new_values();

    for (size_t i = 1; i < count; i++) {
        if (all || ittg_beat_frame_has_slack(&frames[i]))
            g_array_append_val(values, (double){(double)figure(&frames[i])});
    }
    return middle_of(values);
}

/* The mean of the frames that missed no beat. Their median is off where their jitter is skewed. */
static double mean_near(const struct ittg_beat_frame *frames, size_t count, double median_ns)
{
    double total_ns = 0, near = 0;

    for (size_t i = 1; i < count; i++) {
        bool is_near = fabs((double)frames[i].period_ns - median_ns) < median_ns / 2;
        total_ns += is_near * (double)frames[i].period_ns;
        near += is_near;
    }
    return total_ns / near;
}

static size_t span_of(size_t count)
{
    return MIN(count / 4, LONGEST_SPAN);
}

/* The jitter of frames' ends averages out over many, once missed beats are counted in. The spread
 * is how far that many frames wander from a clock. */
static struct middle measure_spans(const struct ittg_beat_frame *frames, size_t count,
                                   double rough_ns)
{
    size_t span = span_of(count);
    GArray *values = new_values();
    double length_ns = 0;

    for (size_t i = 0; i < count; i++) {
        length_ns += (double)(frames[i].period_ns - (i >= span ? frames[i - span].period_ns : 0));
        if (i + 1 >= span)
            g_array_append_val(values, (double){length_ns / MAX(round(length_ns / rough_ns), 1)});
    }
    struct middle period = middle_of(values);
    return (struct middle){period.median, period.spread * (double)span};
}

static bool keeps_to_refresh(struct ittg_presentation_record shown, double length_ns)
{
    if (!shown.refresh_ns)
        return false;
    double refreshes = length_ns / shown.refresh_ns;
    return fabs(refreshes - round(refreshes)) <= SLIGHT_SHARE * MIN(refreshes, 1);
}

/* Free frames wander by the square root of their number, and those on a clock do not. Nor does work
 * that repeats in a short cycle, but that seldom comes to a round rate. */
static bool keeps_to_round_clock(struct middle period, struct middle spans, size_t span)
{
    return spans.spread < period.spread * pow((double)span, 0.25) &&
           ittg_rate_is_round(spans.median, ITTG_RATE_ERROR);
}

struct totals {
    size_t late_frames; /* Those with no slack. */
    double late_ns, all_ns, gpu_ns;
};

static struct totals add_up(const struct ittg_beat_frame *frames, size_t count)
{
    struct totals totals = {0};

    for (size_t i = 1; i < count; i++) {
        totals.all_ns += (double)frames[i].period_ns;
        totals.gpu_ns += (double)MAX(frames[i].gpu_sure_ns, 0);
        totals.late_frames += !ittg_beat_frame_has_slack(&frames[i]);
        totals.late_ns += ittg_beat_frame_has_slack(&frames[i]) ? 0 : (double)frames[i].period_ns;
    }
    return totals;
}

struct ittg_beat ittg_beat_find(const struct ittg_beat_frame *frames, size_t count,
                                struct ittg_presentation_record shown)
{
    if (count < LEAST_FRAMES)
        return (struct ittg_beat){0};
    struct totals totals = add_up(frames, count);
    struct ittg_beat none = {.gpu_is_full = ittg_gpu_is_full(totals.gpu_ns, totals.all_ns)};
    if (none.gpu_is_full || 4 * totals.late_frames > 3 * (count - 1))
        return none;

    /* Frames with no slack are late, so if they are shorter the slack was only an interruption. */
    struct middle period = measure(frames, count, period_ns, false);
    if (4 * totals.late_frames >= count &&
        totals.late_ns < (1 - SLIGHT_SHARE) * period.median * (double)totals.late_frames)
        return none;

    struct middle slack = measure(frames, count, slack_ns, true);
    double spread_ns = MIN(period.spread, measure(frames, count, cycle_ns, false).spread);
    struct middle spans = measure_spans(frames, count, mean_near(frames, count, period.median));
    struct ittg_beat beat = {ITTG_BEAT_KEPT, spans.median, period.spread, false};
    bool is_steady = spread_ns <= SLIGHT_SHARE * period.median;
    bool waits_for_display =
        measure(frames, count, display_ns, false).median >= AMPLE_SHARE * period.median;

    if (spread_ns < slack.spread / 2 || (slack.median >= AMPLE_SHARE * period.median &&
                                         keeps_to_round_clock(period, spans, span_of(count))))
        return beat;
    if (ittg_vsync_is_on(shown) && spans.spread <= period.median / 4 &&
        (waits_for_display || keeps_to_refresh(shown, beat.period_ns)))
        return beat;
    if (!is_steady)
        return none;
    if (waits_for_display && !ittg_vsync_is_off(shown))
        return beat;

    /* Frames that vary while their slack does not are not held by it. */
    beat.kind = ITTG_BEAT_UNTRIED;
    return slack.median >= AMPLE_SHARE * period.median &&
                   spread_ns <= 2 * slack.spread + period.median / 500
               ? beat
               : none;
}

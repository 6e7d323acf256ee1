/* Whether a display or a frame limiter sets the pace. Either one shows as idle time that nothing
 * explains, with frames that keep to a beat; a sleep of fixed length has the first alone. */
#include "analysis/causal/stretch.h"
#include "analysis/order.h"

#include <math.h>
#include <stdlib.h>

#define IDLE_SHARE 0.03 /* Of a frame, for it to count as having waited. */
#define MUCH_IDLE_SHARE 0.1
#define STEADY_SHARE 0.02 /* Of the period, for its spread. */
#define ROUND_RATE_ERROR 0.007
#define LONGEST_WINDOW 32

/* A frame is held to the beat of one this much earlier, so that a late frame and the early one
 * after it do not pass for a missed beat. */
#define BEATS_TIED 8

struct middle {
    double median;
    double spread; /* The median distance from it. */
};

static int compare_values(const void *left, const void *right)
{
    return ITTG_COMPARE(*(const double *)left, *(const double *)right);
}

/* Overwrites the values, of which there is at least one. */
static struct middle middle_of(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), compare_values);
    double median = values[count / 2];

    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    qsort(values, count, sizeof(*values), compare_values);
    return (struct middle){median, values[count / 2]};
}

static double idle_ns(const struct ittg_stretch_frame *frame)
{
    return (double)MIN(frame->display_ns + MAX(frame->asleep_ns, 0) + frame->stalled_ns,
                       frame->spare_ns);
}

static bool idled(const struct ittg_stretch_frame *frame)
{
    return frame->period_ns > 0 && idle_ns(frame) >= IDLE_SHARE * (double)frame->period_ns;
}

/* Of the frames that idled. */
struct rhythm {
    struct middle period, idle, display;
    struct middle beat; /* The period over many frames, less the beats that were missed. */
    size_t window;      /* How many. */
};

static double missed_less(const struct ittg_stretch_frame *frame, const struct rhythm *rhythm)
{
    double length_ns = (double)(frame->end.ns - (frame - rhythm->window)->end.ns);
    return length_ns / MAX(round(length_ns / rhythm->period.median), 1);
}

static bool measure_rhythm(const struct ittg_frame_stretch *stretch, struct rhythm *rhythm)
{
    size_t count = 0, all = stretch->frame_count;
    g_autoptr(GArray) values = g_array_sized_new(false, false, sizeof(double), (guint)(3 * all));
    double *periods = (double *)values->data, *idles = periods + all, *displays = idles + all;

    for (const struct ittg_stretch_frame *at = stretch->frames; at < stretch->frames + all; at++) {
        if (!idled(at))
            continue;
        periods[count] = (double)at->period_ns;
        idles[count] = idle_ns(at);
        displays[count++] = MIN((double)at->display_ns, idle_ns(at));
    }
    if (count < MAX(all / 4, 4))
        return false;
    rhythm->period = middle_of(periods, count);
    rhythm->idle = middle_of(idles, count);
    rhythm->display = middle_of(displays, count);
    rhythm->window = CLAMP(all / 4, 2, LONGEST_WINDOW);

    count = 0;
    for (size_t f = rhythm->window; f < all; f++) {
        if (idled(&stretch->frames[f]) && idled(&stretch->frames[f - rhythm->window]))
            periods[count++] = missed_less(&stretch->frames[f], rhythm);
    }
    rhythm->beat = count ? middle_of(periods, count) : rhythm->period;
    return true;
}

/* Displays and limiters run at multiples of 5 or 12 a second, or a thousandth less. */
static bool is_round_rate(double period_ns)
{
    double rate = 1e9 / period_ns;
    return rate > 4 && rate < 1000 &&
           MIN(fabs(remainder(rate, 5)), fabs(remainder(rate, 12))) <= ROUND_RATE_ERROR * rate;
}

/* ITTG_CERTAINTIES if the frames run free. */
static enum ittg_certainty judge(const struct rhythm *rhythm)
{
    double period_ns = rhythm->period.median, window = (double)rhythm->window;
    double wander_ns = rhythm->beat.spread * window;
    bool round_rate = is_round_rate(rhythm->beat.median);

    /* The idle time shrinks as the work grows. */
    if (rhythm->period.spread < rhythm->idle.spread / 2)
        return ITTG_CERTAIN;
    /* Free frames wander by the square root of their number, and frames on a clock do not. */
    bool on_clock =
        wander_ns < rhythm->period.spread * pow(window, 0.25) && wander_ns < period_ns / 8;
    if (on_clock && round_rate)
        return ITTG_CERTAIN;

    /* Work that never varies cannot show whether the wait would make up for it. */
    bool untried = rhythm->period.spread <= STEADY_SHARE * period_ns &&
                   rhythm->period.spread <= 1.3 * rhythm->idle.spread &&
                   rhythm->idle.median >= MUCH_IDLE_SHARE * period_ns;
    if (untried && rhythm->display.median >= MUCH_IDLE_SHARE * period_ns)
        return ITTG_CERTAIN;
    if (untried && (round_rate || on_clock))
        return ITTG_LIKELY;
    return untried || on_clock ? ITTG_POSSIBLE : ITTG_CERTAINTIES;
}

/* The frame ends at least `least_ns` after the earlier one. */
static void hold(struct ittg_frame_stretch *stretch, size_t frame, size_t earlier, int64_t least_ns,
                 enum ittg_certainty certainty)
{
    struct ittg_moment end = stretch->frames[frame].end;

    ittg_graph_tie(stretch->graph, ittg_graph_add_wait(stretch->graph, end.track, end.ns, end.ns),
                   stretch->frames[earlier].end, least_ns, certainty);
}

static void hold_to_beat(struct ittg_frame_stretch *stretch, const struct rhythm *rhythm,
                         enum ittg_certainty certainty)
{
    double beat_ns = rhythm->beat.median;
    double jitter_ns = MIN(beat_ns / 2, beat_ns / 100 + 6 * rhythm->period.spread);

    for (size_t f = 1; f < stretch->frame_count; f++) {
        size_t beats = MIN(f, BEATS_TIED);
        int64_t length_ns = stretch->frames[f].end.ns - stretch->frames[f - beats].end.ns;
        int64_t least_ns = llround((double)beats * beat_ns);

        /* Frames well ahead of the beat were not held to it. */
        if ((double)(least_ns - length_ns) < 2 * beat_ns)
            hold(stretch, f, f - beats,
                 (double)(length_ns - least_ns) <= jitter_ns ? length_ns : least_ns, certainty);
    }
    if (certainty != ITTG_POSSIBLE)
        stretch->beat_ns = llround(beat_ns);
}

/* A frame that waited long for work of unknown length was most likely bound by that work. */
static void hold_to_untimed_work(struct ittg_frame_stretch *stretch)
{
    size_t held = 0;

    for (size_t f = 1; f < stretch->frame_count; f++) {
        const struct ittg_stretch_frame *frame = &stretch->frames[f];
        if ((double)frame->untimed_ns > MUCH_IDLE_SHARE * (double)frame->period_ns) {
            hold(stretch, f, f - 1, frame->period_ns, ITTG_LIKELY);
            held++;
        }
    }
    stretch->lacks_gpu_times = 2 * held > stretch->frame_count;
}

void ittg_tie_pace(struct ittg_frame_stretch *stretch)
{
    struct rhythm rhythm;
    enum ittg_certainty certainty =
        measure_rhythm(stretch, &rhythm) ? judge(&rhythm) : ITTG_CERTAINTIES;

    if (certainty != ITTG_CERTAINTIES)
        hold_to_beat(stretch, &rhythm, certainty);
    if (certainty != ITTG_CERTAIN)
        hold_to_untimed_work(stretch);
}

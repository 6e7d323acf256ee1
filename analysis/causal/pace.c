/* Whether a display or a frame limiter sets the pace. Either one shows as idle time that nothing
 * explains, with frames that keep to a beat; a sleep of fixed length has the first alone. */
#include "analysis/causal/stretch.h"
#include "util/order.h"

#include <math.h>
#include <stdlib.h>

#define IDLE_SHARE 0.03 /* Of a frame, for it to count as having waited. */
#define MUCH_IDLE_SHARE 0.1
#define STEADY_SHARE 0.02 /* Of the period, for its spread. */
#define RATE_ERROR 0.002  /* As between 59.94 and 60. */
#define EXACT_RATE_ERROR 0.0001
#define OVERSLEEP_NS 150000 /* What a limiter that never catches up adds to each frame. */
#define WAKE_JITTER_NS 30000
#define LONGEST_WINDOW 32

/* A frame is held to the beat of one this much earlier, so that a late frame and the early one
 * after it do not pass for a missed beat. */
#define BEATS_TIED 8

struct middle {
    double median;
    double spread; /* The median distance from it. */
};

/* Overwrites the values, of which there is at least one. */
static struct middle middle_of(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), ittg_compare_doubles);
    double median = values[count / 2];

    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - median);
    qsort(values, count, sizeof(*values), ittg_compare_doubles);
    return (struct middle){median, values[count / 2]};
}

static double idle_ns(const struct ittg_stretch_frame *frame)
{
    return (double)MIN(frame->display_ns + frame->asleep_ns + MAX(frame->hidden_ns, 0) +
                           frame->stalled_ns,
                       frame->spare_ns);
}

typedef bool frame_test(const struct ittg_stretch_frame *frame);

static bool idled(const struct ittg_stretch_frame *frame)
{
    return frame->period_ns > 0 && idle_ns(frame) >= IDLE_SHARE * (double)frame->period_ns;
}

static bool left_gpu_idle(const struct ittg_stretch_frame *frame)
{
    return frame->period_ns > 0 &&
           (double)frame->gpu_sure_ns < (1 - IDLE_SHARE) * (double)frame->period_ns;
}

static double work_ns(const struct ittg_stretch_frame *frame)
{
    return (double)frame->period_ns - idle_ns(frame);
}

static double period_ns(const struct ittg_stretch_frame *frame)
{
    return (double)frame->period_ns;
}

static double display_ns(const struct ittg_stretch_frame *frame)
{
    return MIN((double)frame->display_ns, idle_ns(frame));
}

/* The work that a deadline in the frame could make up for: its own, and that of the frame before.
 */
static double recent_work_ns(const struct ittg_stretch_frame *frame)
{
    return work_ns(frame) + work_ns(frame - 1);
}

/* From one waking to the next, where a frame sleeps first and works after. */
static double cycle_ns(const struct ittg_stretch_frame *frame)
{
    return work_ns(frame - 1) + idle_ns(frame);
}

static int compare_recent_work(const void *left, const void *right)
{
    return ITTG_COMPARE(recent_work_ns(*(void *const *)left),
                        recent_work_ns(*(void *const *)right));
}

static struct middle middle_of_frames(void *const *frames, size_t count,
                                      double (*figure)(const struct ittg_stretch_frame *))
{
    double *values = g_new(double, count);

    for (size_t i = 0; i < count; i++)
        values[i] = figure(frames[i]);
    struct middle middle = middle_of(values, count);
    g_free(values);
    return middle;
}

/* Of the frames that pass a test. */
struct rhythm {
    struct middle period, cycle, idle, display;
    struct middle beat; /* The period over many frames, with missed beats counted in. */
    size_t window;      /* How many. */
    double yielded;     /* The share of extra work by which idle time clearly shrinks; or zero. */
};

static struct middle measure_beat(const struct ittg_replay_stretch *stretch, frame_test *counts,
                                  const struct rhythm *rhythm)
{
    g_autoptr(GArray) beats = g_array_new(false, false, sizeof(double));

    for (size_t f = rhythm->window; f < stretch->frame_count; f++) {
        const struct ittg_stretch_frame *last = &stretch->frames[f], *first = last - rhythm->window;
        double length_ns = (double)(last->end.ns - first->end.ns);
        double frame_cap_ns = length_ns / MAX(round(length_ns / rhythm->period.median), 1);
        if (counts(first) && counts(last))
            g_array_append_val(beats, frame_cap_ns);
    }
    return beats->len ? middle_of((double *)beats->data, beats->len) : rhythm->period;
}

/* Sets the half of the frames that worked more beside the half that worked less. */
static double measure_yield(GPtrArray *frames, double idle_spread_ns)
{
    size_t half = frames->len / 2;

    g_ptr_array_sort(frames, compare_recent_work);
    void *const *light = frames->pdata, *const *heavy = light + frames->len - half;
    double rise_ns = middle_of_frames(heavy, half, work_ns).median -
                     middle_of_frames(light, half, work_ns).median;
    double drop_ns = middle_of_frames(light, half, idle_ns).median -
                     middle_of_frames(heavy, half, idle_ns).median;
    /* Three standard errors of a difference between two medians. */
    bool clear = drop_ns > 11 * idle_spread_ns / sqrt(frames->len);
    return clear && rise_ns > 0 ? drop_ns / rise_ns : 0;
}

static bool measure_rhythm(const struct ittg_replay_stretch *stretch, frame_test *counts,
                           struct rhythm *rhythm)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();

    for (size_t f = 1; f < stretch->frame_count; f++) {
        if (counts(&stretch->frames[f]))
            g_ptr_array_add(frames, &stretch->frames[f]);
    }
    if (frames->len < MAX(stretch->frame_count / 4, 4))
        return false;
    rhythm->period = middle_of_frames(frames->pdata, frames->len, period_ns);
    rhythm->cycle = middle_of_frames(frames->pdata, frames->len, cycle_ns);
    rhythm->idle = middle_of_frames(frames->pdata, frames->len, idle_ns);
    rhythm->display = middle_of_frames(frames->pdata, frames->len, display_ns);
    rhythm->window = CLAMP(stretch->frame_count / 4, 2, LONGEST_WINDOW);
    rhythm->beat = measure_beat(stretch, counts, rhythm);
    rhythm->yielded = measure_yield(frames, rhythm->idle.spread);
    return true;
}

static bool is_usual_rate(double frame_cap_ns, double error, double late_ns)
{
    static const double rates[] = {10, 15, 20, 24,  25,  30,  40,  45,  48,  50,  60,  72, 75,
                                   80, 85, 90, 100, 120, 144, 165, 170, 180, 200, 240, 360};

    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        double usual_ns = 1e9 / rates[i];
        if (frame_cap_ns >= usual_ns * (1 - error) &&
            frame_cap_ns <= usual_ns * (1 + error) + late_ns)
            return true;
    }
    return false;
}

/* Free frames wander by the square root of their number, and frames on a clock do not. */
static bool keeps_to_clock(const struct rhythm *rhythm)
{
    double window = (double)rhythm->window, wander_ns = rhythm->beat.spread * window;
    return wander_ns < rhythm->period.spread * pow(window, 0.25) &&
           wander_ns < rhythm->period.median / 8;
}

/* A limiter that spins, or that sleeps on another thread, shows in nothing but the rate. */
static bool keeps_usual_rate(const struct rhythm *rhythm)
{
    return rhythm->period.spread > 0 &&
           rhythm->period.spread <= STEADY_SHARE * rhythm->period.median &&
           (keeps_to_clock(rhythm) ? is_usual_rate(rhythm->beat.median, RATE_ERROR, 0)
                                   : is_usual_rate(rhythm->period.median, EXACT_RATE_ERROR, 0));
}

/* ITTG_CERTAINTIES if the frames run free. */
static enum ittg_certainty judge(const struct rhythm *rhythm)
{
    double typical_ns = rhythm->period.median;
    bool on_clock = keeps_to_clock(rhythm);
    /* Work that never varies cannot show whether the wait would make up for it. */
    bool untried = rhythm->period.spread <= STEADY_SHARE * typical_ns &&
                   rhythm->period.spread <= 1.3 * rhythm->idle.spread + WAKE_JITTER_NS &&
                   rhythm->idle.median >= MUCH_IDLE_SHARE * typical_ns;

    if (MIN(rhythm->period.spread, rhythm->cycle.spread) < rhythm->idle.spread / 2 ||
        (on_clock && is_usual_rate(rhythm->beat.median, RATE_ERROR, 0)) ||
        (untried && rhythm->display.median >= MUCH_IDLE_SHARE * typical_ns))
        return ITTG_TIE_CERTAIN;
    if (rhythm->yielded >= 0.5 ||
        (untried && (on_clock || is_usual_rate(typical_ns, RATE_ERROR, OVERSLEEP_NS))))
        return ITTG_TIE_LIKELY;
    return untried || rhythm->yielded >= 0.2 ? ITTG_TIE_POSSIBLE : ITTG_CERTAINTIES;
}

/* Under a beat, only late frames have no idle time, so with those that catch up they last a beat or
 * more. If they are shorter the idle time was an interruption, as by a virtual machine's host. */
static bool is_outrun(const struct ittg_replay_stretch *stretch, const struct rhythm *rhythm)
{
    size_t count = 0, since_idle = BEATS_TIED;
    double total_ns = 0;

    for (size_t f = 1; f < stretch->frame_count; f++) {
        const struct ittg_stretch_frame *frame = &stretch->frames[f];
        if (idled(frame)) {
            since_idle = 0;
        } else if (since_idle++ < BEATS_TIED && frame->period_ns > 0) {
            total_ns += period_ns(frame);
            count++;
        }
    }
    return 4 * count >= stretch->frame_count &&
           total_ns < (1 - IDLE_SHARE) * rhythm->period.median * (double)count;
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

static void hold_to_beat(struct ittg_replay_stretch *stretch, const struct rhythm *rhythm,
                         enum ittg_certainty certainty)
{
    double frame_cap_ns = rhythm->beat.median;
    double jitter_ns = MIN(frame_cap_ns / 2, frame_cap_ns / 100 + 6 * rhythm->period.spread);

    for (size_t f = 1; f < stretch->frame_count; f++) {
        size_t beats = MIN(f, BEATS_TIED);
        int64_t length_ns = stretch->frames[f].end.ns - stretch->frames[f - beats].end.ns;
        int64_t least_ns = llround((double)beats * frame_cap_ns);

        /* Frames well ahead of the beat were not held to it. */
        if ((double)(least_ns - length_ns) < 2 * frame_cap_ns)
            hold(stretch, f, f - beats,
                 (double)(length_ns - least_ns) <= jitter_ns ? length_ns : least_ns, certainty);
    }
    if (certainty != ITTG_TIE_POSSIBLE)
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
        if ((double)frame->untimed_ns > MUCH_IDLE_SHARE * (double)frame->period_ns) {
            hold(stretch, f, f - 1, frame->period_ns, ITTG_TIE_LIKELY);
            held++;
        }
    }
    stretch->lacks_gpu_times = 2 * held > stretch->frame_count;
}

void ittg_tie_pace(struct ittg_replay_stretch *stretch)
{
    struct rhythm rhythm;
    enum ittg_certainty certainty = ITTG_CERTAINTIES;

    if (measure_rhythm(stretch, idled, &rhythm) && !is_outrun(stretch, &rhythm))
        certainty = judge(&rhythm);
    if (certainty == ITTG_CERTAINTIES && measure_rhythm(stretch, left_gpu_idle, &rhythm) &&
        keeps_usual_rate(&rhythm))
        certainty = ITTG_TIE_LIKELY;
    if (certainty != ITTG_CERTAINTIES)
        hold_to_beat(stretch, &rhythm, certainty);
    if (certainty != ITTG_TIE_CERTAIN)
        hold_to_untimed_work(stretch);
}

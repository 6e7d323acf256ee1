#include "analysis/causal/replay.h"

#include "analysis/answers/loading.h"
#include "analysis/causal/replay_targets.h"
#include "analysis/causal/stretch.h"
#include "analysis/noise.h"

#include <math.h>

/* A replay needs a few frames to fill or drain its queues. Those do not count. */
#define LEAD_IN_FRAMES 4
#define LEAST_FRAMES 10 /* It takes this many in a row, with the lead-in. */
#define STRETCH_FRAMES 256
#define SHORT_STRETCH_FRAMES 32

/* These bound the cost. A longer capture is replayed in stretches from all over it. */
#define MOST_FRAMES 4096
#define MOST_EVENTS 4000000
#define MOST_LEARNED_WAITS 2000000 /* In the further frames whose samples are used. */
#define WAITS_PER_SAMPLE 16        /* What a sample's stack costs. */

#define BATCHES 16 /* Runs of frames whose gains give the error. */
#define RISK 0.05

/* An error of this share of the frames, from ties that were guessed, needs explaining. */
#define NOTABLE_DOUBT 0.05
#define NOTABLE_PART 10 /* So does this part of the frames, or of their time, with no record. */

/* Frames of the series, the lead-in first. */
struct range {
    size_t first;
    size_t count;
};

struct savings {
    struct ittg_lead saved[BATCHES];                /* With the likely ties. */
    struct ittg_lead total_saved[ITTG_CERTAINTIES]; /* With ties down to each certainty. */
};

struct replay {
    const struct ittg_series *series;
    struct ittg_replay_targets *targets;
    struct savings *savings; /* By target. */
    size_t frame_count;      /* How many frames count, and how many of them have been replayed. */
    size_t frames_done;
    size_t batch_count;
    double batch_ns[BATCHES];
    double total_ns;
    size_t paced_frames, doubted_frames, untimed_frames, inferred_ties;
    double hidden_ns; /* Asleep where no wait shows. */
    int64_t frame_cap_ns, possible_cap_ns;
};

/* ---- Which frames ---- */

/* Cuts a run of frames into equal ranges, each led in by the last frames of the one before. */
static void split_run(GArray *ranges, size_t first, size_t end, size_t most_frames)
{
    if (end - first < LEAST_FRAMES)
        return;

    size_t counted = end - first - LEAD_IN_FRAMES, parts = (counted - 1) / most_frames + 1;
    for (size_t part = 0; part < parts; part++) {
        size_t from = counted * part / parts, to = counted * (part + 1) / parts;
        struct range range = {first + from, LEAD_IN_FRAMES + to - from};
        g_array_append_val(ranges, range);
    }
}

static size_t counted_frames(const GArray *ranges)
{
    size_t count = 0;

    for (guint i = 0; i < ranges->len; i++)
        count += g_array_index(ranges, struct range, i).count - LEAD_IN_FRAMES;
    return count;
}

static void thin_out(GArray *ranges, size_t most_frames)
{
    size_t frames = counted_frames(ranges);
    if (frames <= most_frames)
        return;

    size_t kept = MAX(ranges->len * most_frames / frames, 1);
    struct range *all = (struct range *)ranges->data;
    for (size_t i = 0; i < kept; i++)
        all[i] = all[(2 * i + 1) * ranges->len / (2 * kept)];
    g_array_set_size(ranges, (guint)kept);
}

/* How many frames hold that many of the capture's events. */
static size_t frames_holding(const struct ittg_series *series, uint64_t most, uint64_t events)
{
    return MAX(most / (events / series->frame_count + 1), 2 * SHORT_STRETCH_FRAMES);
}

static GArray *choose_ranges(const struct ittg_selection *selection, const bool *usable,
                             size_t most_frames)
{
    const struct ittg_series *series = selection->series;
    GArray *ranges = g_array_new(false, false, sizeof(struct range));
    size_t first = MAX(selection->frames.first, (size_t)series->starts_up);
    size_t end = selection->frames.last + 1;
    size_t stretch_frames =
        end - selection->frames.first <= most_frames
            ? STRETCH_FRAMES
            : CLAMP(most_frames / BATCHES, SHORT_STRETCH_FRAMES, STRETCH_FRAMES);
    g_autoptr(GArray) loading = ittg_loading_find(series);

    /* One who selects only loading asks about that. */
    bool wants_play = false;
    for (size_t f = first; f < end && !wants_play; f++)
        wants_play = !ittg_loading_holds(loading, f);
    for (size_t f = first; f <= end; f++) {
        bool skipped = f == end || series->frames[f].unfinished || (usable && !usable[f]) ||
                       (wants_play && ittg_loading_holds(loading, f));
        if (skipped || series->frames[f].follows_gap) {
            split_run(ranges, first, f, stretch_frames);
            first = f + skipped;
        }
    }
    thin_out(ranges, most_frames);
    return ranges;
}

/* ---- Replaying ---- */

static size_t batch_of(const struct replay *replay, size_t frame)
{
    return (replay->frames_done + frame - LEAD_IN_FRAMES) * replay->batch_count /
           replay->frame_count;
}

static void add_saving(struct ittg_lead *sum, const struct ittg_lead *from,
                       const struct ittg_lead *to)
{
    for (int s = 0; s < ITTG_SPEEDUPS; s++)
        sum->ns[s] += to->ns[s] - from->ns[s];
}

static void replay_target(const struct replay *replay, const struct ittg_replay_stretch *stretch,
                          struct savings *savings)
{
    size_t count = stretch->frame_count;
    g_autofree struct ittg_lead *leads = g_new(struct ittg_lead, count);

    for (int least = ITTG_TIE_CERTAIN; least < ITTG_CERTAINTIES; least++) {
        if (least == ITTG_TIE_CERTAIN || ittg_schedule_has_ties(stretch->schedule, least))
            ittg_schedule_replay(stretch->schedule, least, leads, count);
        add_saving(&savings->total_saved[least], &leads[LEAD_IN_FRAMES - 1], &leads[count - 1]);
        for (size_t f = LEAD_IN_FRAMES; least == ITTG_TIE_LIKELY && f < count; f++)
            add_saving(&savings->saved[batch_of(replay, f)], &leads[f - 1], &leads[f]);
    }
}

static void replay_stretch(struct replay *replay, const struct ittg_replay_stretch *stretch)
{
    size_t counted = stretch->frame_count - LEAD_IN_FRAMES;

    ittg_replay_targets_locate(replay->targets, stretch->begin_ns, stretch->end_ns);
    for (guint t = 0; t < replay->targets->count; t++) {
        g_autoptr(GArray) work = ittg_replay_targets_take_work(replay->targets, t);
        ittg_schedule_set_target(stretch->schedule, work);
        replay_target(replay, stretch, &replay->savings[t]);
    }
    for (size_t f = LEAD_IN_FRAMES; f < stretch->frame_count; f++) {
        replay->batch_ns[batch_of(replay, f)] += (double)stretch->frames[f].period_ns;
        replay->total_ns += (double)stretch->frames[f].period_ns;
        replay->hidden_ns += (double)MAX(stretch->frames[f].hidden_ns, 0);
    }
    replay->frames_done += counted;
    replay->paced_frames += stretch->frame_cap_ns ? counted : 0;
    replay->doubted_frames += stretch->possible_cap_ns ? counted : 0;
    replay->untimed_frames += stretch->lacks_gpu_times ? counted : 0;
    replay->inferred_ties += stretch->inferred_ties;
    replay->frame_cap_ns = stretch->frame_cap_ns ?: replay->frame_cap_ns;
    replay->possible_cap_ns = stretch->possible_cap_ns ?: replay->possible_cap_ns;
}

/* ---- Results ---- */

static double doubt_ns(const struct savings *savings, int speedup)
{
    return fabs(savings->total_saved[ITTG_TIE_CERTAIN].ns[speedup] -
                savings->total_saved[ITTG_TIE_LIKELY].ns[speedup]);
}

/* At any step of speed-up. Beyond the last, the curve goes straight on. */
static double saved_at(const struct savings *savings, double speedup)
{
    const double *ns = savings->total_saved[ITTG_TIE_LIKELY].ns;
    int below = CLAMP((int)MIN(speedup, 100), 0, ITTG_SPEEDUPS - 2);

    return ns[below] + (MAX(speedup, 0) - below) * (ns[below + 1] - ns[below]);
}

/* A function with more time than its samples show gains as if it were sped up more. */
static double sampling_error_ns(const struct savings *savings, int speedup, double error)
{
    double saved_ns = saved_at(savings, speedup);

    return MAX(fabs(saved_at(savings, speedup * (1 + error)) - saved_ns),
               fabs(saved_at(savings, speedup * (1 - error)) - saved_ns));
}

/* The error has three parts: the spread of a ratio between batches, how far the ties that could
 * only be guessed would move it, and how far a sampled function's true time would. */
static struct ittg_estimate estimate(const struct replay *replay, guint target, int speedup,
                                     double student_limit)
{
    const struct savings *savings = &replay->savings[target];
    double saved_ns = savings->total_saved[ITTG_TIE_LIKELY].ns[speedup];
    double gain = saved_ns / replay->total_ns, batches = (double)replay->batch_count, squares = 0;

    for (size_t b = 0; b < replay->batch_count; b++)
        squares += pow(savings->saved[b].ns[speedup] - gain * replay->batch_ns[b], 2);
    double noise_ns = student_limit * sqrt(squares * batches / (batches - 1));
    noise_ns =
        hypot(noise_ns, sampling_error_ns(savings, speedup, replay->targets->chosen[target].error));
    return (struct ittg_estimate){
        .speedup_pct = speedup * ITTG_SPEEDUP_STEP_PCT,
        .gain_pct = 100 * MAX(gain, 0), /* The lead-in alone can have gained. */
        .error_pct = 100 * hypot(noise_ns, doubt_ns(savings, speedup)) / replay->total_ns,
        .visits = replay->frame_count,
    };
}

static void add_curves(struct ittg_causal *causal, const struct replay *replay)
{
    double student_limit = ittg_noise_student_limit(RISK, (unsigned)replay->batch_count - 1);

    for (guint t = 0; t < replay->targets->count; t++) {
        const struct ittg_curve like = {
            .point = replay->series->name,
            .point_kind = ITTG_POINT_FRAMES,
            .name = replay->targets->chosen[t].name,
            .kind = replay->targets->chosen[t].kind,
            .method = ITTG_METHOD_REPLAY,
            .baseline_ns = replay->total_ns / (double)replay->frame_count,
        };
        GArray *estimates = ittg_causal_add_curve(causal, &like, replay->frame_count)->estimates;

        /* No speed-up is replayed too, so that its row shows whether the schedule fits the capture.
         */
        g_array_set_size(estimates, ITTG_SPEEDUPS);
        for (int s = 0; s < ITTG_SPEEDUPS; s++)
            g_array_index(estimates, struct ittg_estimate, s) =
                estimate(replay, t, s, student_limit);
    }
}

static bool mostly_paced(const struct replay *replay)
{
    return 2 * replay->paced_frames > replay->frame_count;
}

static bool has_notable_doubt(const struct replay *replay)
{
    for (guint t = 0; t < replay->targets->count; t++) {
        if (doubt_ns(&replay->savings[t], ITTG_HEADLINE_PCT / ITTG_SPEEDUP_STEP_PCT) >
            NOTABLE_DOUBT * replay->total_ns)
            return true;
    }
    return false;
}

static bool was_given(const struct replay *replay, enum ittg_sampling_flags options)
{
    return replay->targets->cast->graph->timeline->profile->sampling_flags & options;
}

static void add_remarks(struct ittg_causal *causal, const struct replay *replay)
{
    guint earlier = causal->reasons->len;
    const char *advice = was_given(replay, ITTG_SAMPLING_CAUSES)
                             ? ""
                             : " Run it with `itt-trace record`, with --causes on.";

    if (2 * replay->doubted_frames > replay->frame_count)
        ittg_causal_add_reason(
            causal,
            "It seems that a frame limiter holds frames to %.1f fps, but their timing does not "
            "prove it. The gains are for frames that are held, and the errors cover the other "
            "case. Record with vsync and any limiter off.",
            1e9 / (double)replay->possible_cap_ns);
    else if (mostly_paced(replay))
        ittg_causal_add_reason(causal,
                               "The display or a frame limiter holds frames to %.1f fps, so only "
                               "late frames can gain. Record with vsync and any limiter off to see "
                               "what is worth making faster.",
                               1e9 / (double)replay->frame_cap_ns);
    if (2 * replay->untimed_frames > replay->frame_count)
        ittg_causal_add_reason(causal,
                               "Frames wait for GPU work that has no times, and are taken "
                               "to be bound by it.%s",
                               replay->targets->cast->graph->timeline->submit_count
                                   ? ""
                                   : " Record with --detail passes.");
    if (causal->reasons->len == earlier && has_notable_doubt(replay))
        ittg_causal_add_reason(causal,
                               "Whether a limiter or untimed GPU work holds some frames could only "
                               "be guessed. The errors are wide to cover each case.");
    if (replay->inferred_ties >= replay->frame_count / NOTABLE_PART + 1)
        ittg_causal_add_reason(causal,
                               "No record says what ended some waits, so the gains rest on what "
                               "was inferred from timing.%s",
                               advice);
    if (!mostly_paced(replay) && replay->hidden_ns > replay->total_ns / NOTABLE_PART)
        ittg_causal_add_reason(causal,
                               "For %.0f%% of the time the frames' thread slept where no record "
                               "shows. A task around such a sleep gains less than is said.%s",
                               100 * replay->hidden_ns / replay->total_ns, advice);
    if (replay->targets->left_out)
        ittg_causal_add_reason(causal,
                               "Only the %d longest targets of each kind were tried, which leaves "
                               "out %zu.",
                               ITTG_MOST_TARGETS_OF_KIND, replay->targets->left_out);
}

static void replay_ranges(struct ittg_causal *causal, struct replay *replay, const GArray *ranges)
{
    const struct ittg_cast *cast = replay->targets->cast;
    struct ittg_frame_meter *meter = ittg_frame_meter_new(cast->graph->timeline);

    replay->savings = g_new0(struct savings, replay->targets->count);
    replay->frame_count = counted_frames(ranges);
    replay->batch_count = CLAMP(replay->frame_count / LEAD_IN_FRAMES, 2, BATCHES);
    for (guint i = 0; i < ranges->len; i++) {
        const struct range *range = &g_array_index(ranges, struct range, i);
        struct ittg_replay_stretch *stretch =
            ittg_stretch_new(cast, meter, replay->series, range->first, range->count);
        replay_stretch(replay, stretch);
        ittg_stretch_free(stretch);
    }
    ittg_frame_meter_free(meter);

    if (replay->total_ns <= 0) {
        ittg_causal_add_reason(causal, "The frames of %s take no time.", replay->series->name);
        return;
    }
    add_curves(causal, replay);
    add_remarks(causal, replay);
}

/* `learned` has a flag for each frame, so that none counts twice. */
static void learn_shares(struct ittg_function_shares *shares, const struct ittg_series *series,
                         const GArray *ranges, bool *learned)
{
    for (guint i = 0; i < ranges->len; i++) {
        const struct range *range = &g_array_index(ranges, struct range, i);
        for (size_t f = range->first + LEAD_IN_FRAMES, end = range->first + range->count; f < end;
             f++) {
            size_t first = f;
            while (f < end && !learned[f])
                learned[f++] = true;
            if (f > first)
                ittg_function_shares_learn(shares, series->frames[first - 1].end_ns,
                                           series->frames[f - 1].end_ns);
        }
    }
}

/* Samples are sparse, so they are taken from more frames than are replayed. */
static void choose_targets(struct ittg_replay_targets *targets, const GArray *ranges,
                           const struct ittg_selection *selection, const bool *usable)
{
    const struct ittg_series *series = selection->series;
    const struct ittg_wait_graph *graph = targets->cast->graph;
    const struct ittg_profile *profile = graph->timeline->profile;
    uint64_t samples = 0;

    for (uint32_t t = 0; t < profile->thread_count; t++)
        samples += profile->threads[t].sample_count;
    if (targets->shares && samples) {
        g_autoptr(GArray) further =
            choose_ranges(selection, usable,
                          frames_holding(series, MOST_LEARNED_WAITS,
                                         graph->wait_count + WAITS_PER_SAMPLE * samples));
        bool *learned = g_new0(bool, series->frame_count);
        learn_shares(targets->shares, series, ranges, learned);
        learn_shares(targets->shares, series, further, learned);
        g_free(learned);
    }
    for (guint i = 0; i < ranges->len; i++) {
        const struct range *range = &g_array_index(ranges, struct range, i);
        const struct ittg_frame *frames = &series->frames[range->first];
        ittg_replay_targets_weigh(targets, frames->begin_ns, frames[range->count - 1].end_ns);
    }
    ittg_replay_targets_choose(targets);
}

bool ittg_replay_frames(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection, const bool *usable)
{
    const struct ittg_series *series = selection->series;
    uint64_t events = timeline->events + ittg_wait_graph_of(timeline)->wait_count;
    g_autoptr(GArray) ranges = choose_ranges(
        selection, usable, MIN(frames_holding(series, MOST_EVENTS, events), MOST_FRAMES));

    if (!ranges->len) {
        ittg_causal_add_reason(causal,
                               "Too few frames of %s to replay: that takes %d in a row, with no "
                               "start-up or pause among them. Record for longer%s.",
                               series->name, LEAST_FRAMES,
                               selection->narrowed ? ", or select more" : "");
        return false;
    }

    struct ittg_cast cast = ittg_cast_of(timeline, series->process);
    struct replay replay = {series, .targets = ittg_replay_targets_new(&cast, series)};
    choose_targets(replay.targets, ranges, selection, usable);
    replay_ranges(causal, &replay, ranges);
    if (!replay.targets->count)
        ittg_causal_add_reason(
            causal,
            "The frames of %s hold no task, function or GPU work to make faster. "
            "Add ITT tasks, or record %s.",
            series->name,
            was_given(&replay, ITTG_SAMPLING_CAUSES | ITTG_SAMPLING_DENSE)
                ? "for longer, so that samples fall in them"
                : "with --causes on");
    ittg_replay_targets_free(replay.targets);
    g_free(replay.savings);
    g_free(cast.actors);
    return mostly_paced(&replay);
}

#include "analysis/answers/pacing.h"

#include "analysis/answers/loading.h"
#include "analysis/query.h"
#include "analysis/stats.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

#define MOST_SORTED_FRAMES 8192
#define FRAMES_IN_A_ROW 12 /* Frames that alternate come in turns of two, three or four. */

static double rate_of(size_t frames, double ns)
{
    return ns > 0 ? 1e9 * (double)frames / ns : NAN;
}

struct recorded_time {
    int64_t total_ns;
    int64_t between_ns;
};

/* The time runs from the first begin to the last end, less what was not recorded. */
static struct recorded_time time_of(const struct ittg_frame *frames, size_t count)
{
    struct recorded_time time = {0};
    int64_t reached_ns = frames->begin_ns;

    for (const struct ittg_frame *frame = frames; frame < frames + count; frame++) {
        if (frame->follows_gap)
            reached_ns = MAX(reached_ns, frame->begin_ns);
        time.between_ns += MAX(frame->begin_ns - reached_ns, 0);
        time.total_ns += MAX(frame->end_ns - reached_ns, 0);
        reached_ns = MAX(reached_ns, frame->end_ns);
    }
    return time;
}

static int64_t per_mille(const int64_t *sorted_ns, size_t count, size_t thousandths)
{
    return sorted_ns[(count * thousandths + 999) / 1000 - 1];
}

static struct ittg_low_fps low_of(const int64_t *sorted_ns, size_t count, size_t one_in)
{
    size_t worst = count / one_in;
    double sum_ns = 0;

    if (!worst)
        return (struct ittg_low_fps){NAN, NAN};
    for (size_t i = count - worst; i < count; i++)
        sum_ns += (double)sorted_ns[i];
    return (struct ittg_low_fps){rate_of(1, (double)sorted_ns[count - worst]),
                                 rate_of(worst, sum_ns)};
}

static void rank_durations(struct ittg_pacing *pacing, const struct ittg_frame *frames)
{
    size_t count = pacing->frames;
    int64_t *sorted_ns = g_new(int64_t, count);

    for (size_t i = 0; i < count; i++)
        sorted_ns[i] = frames[i].end_ns - frames[i].begin_ns;
    qsort(sorted_ns, count, sizeof(*sorted_ns), ittg_compare_times);
    pacing->p50_ns = per_mille(sorted_ns, count, 500);
    pacing->p90_ns = per_mille(sorted_ns, count, 900);
    pacing->p99_ns = per_mille(sorted_ns, count, 990);
    pacing->p999_ns = per_mille(sorted_ns, count, 999);
    pacing->max_ns = sorted_ns[count - 1];
    pacing->low_1 = low_of(sorted_ns, count, 100);
    pacing->low_01 = low_of(sorted_ns, count, 1000);
    g_free(sorted_ns);
}

/* ---- Judging ---- */

struct measured {
    struct ittg_frame_figures figures;
    int64_t gpu_busy_ns;
    int64_t gpu_sure_ns;
    bool is_own; /* Its critical thread is the one that ended it. */
};

/* Both arrays have an item for each frame that counts. */
struct ballot {
    const struct measured *measured;
    const struct ittg_frame_vote *votes;
    size_t count;
};

static enum ittg_bound largest_bound(const double shares[ITTG_BOUND_COUNT])
{
    enum ittg_bound best = ITTG_BOUND_CPU;

    for (enum ittg_bound bound = best; bound < ITTG_BOUND_COUNT; bound++)
        best = shares[bound] > shares[best] ? bound : best;
    return shares[ITTG_BOUND_UNKNOWN] > 0.5 ? ITTG_BOUND_UNKNOWN : best;
}

/* A job system spreads the path over its workers, so those count together against the frames' own
 * thread. */
static void find_critical_thread(struct ittg_judgement *judgement, struct ballot ballot,
                                 double total_ns)
{
    g_autoptr(GArray) shares = g_array_new(false, true, sizeof(double)); /* By actor. */
    double of_no_thread = 0, of_side[2] = {0}, most[2] = {0};
    uint32_t leader[2] = {ITTG_NO_INDEX, ITTG_NO_INDEX};

    for (size_t i = 0; i < ballot.count; i++) {
        const struct ittg_frame_figures *frame = &ballot.measured[i].figures;
        double share = (double)ballot.votes[i].weight_ns / total_ns;
        bool side = ballot.measured[i].is_own;
        if (frame->bound != judgement->bound)
            continue;
        if (frame->critical_thread == ITTG_NO_INDEX) {
            of_no_thread += share;
            continue;
        }
        share *= (double)frame->critical_ns / (double)MAX(frame->duration_ns, 1);
        of_side[side] += share;
        g_array_set_size(shares, MAX(shares->len, frame->critical_thread + 1));
        double held = g_array_index(shares, double, frame->critical_thread) += share;
        if (held > most[side]) {
            most[side] = held;
            leader[side] = frame->critical_thread;
        }
    }
    bool side = of_side[true] >= of_side[false];
    judgement->critical_thread =
        2 * of_no_thread > judgement->shares[judgement->bound] ? ITTG_NO_INDEX : leader[side];
    judgement->critical_share = most[side];
    judgement->others_share = of_side[false];
}

static struct ittg_judgement judge(struct ballot ballot)
{
    struct ittg_judgement judgement = {.critical_thread = ITTG_NO_INDEX};
    double total_ns = 0;

    for (size_t i = 0; i < ballot.count; i++) {
        total_ns += (double)ballot.votes[i].weight_ns;
        judgement.shares[ballot.votes[i].bound] += (double)ballot.votes[i].weight_ns;
    }
    total_ns = MAX(total_ns, 1);
    for (enum ittg_bound bound = 0; bound < ITTG_BOUND_COUNT; bound++)
        judgement.shares[bound] /= total_ns;
    judgement.bound = largest_bound(judgement.shares);
    find_critical_thread(&judgement, ballot, total_ns);
    return judgement;
}

struct weighted_time {
    int64_t ns;
    int64_t weight_ns;
};

ITTG_DEFINE_ORDER(compare_weighted, struct weighted_time, ITTG_BY(ns))

/* Of the time at `offset` in each frame, over those that have it and the bound. A few thousand
 * frames from all over the run are enough, and spare a long one the sorting. */
static int64_t median_at(struct ballot ballot, enum ittg_bound bound, size_t offset)
{
    size_t step = ballot.count / MOST_SORTED_FRAMES * FRAMES_IN_A_ROW + FRAMES_IN_A_ROW;
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(struct weighted_time));
    double left_ns = 0;

    for (size_t first = 0; first < ballot.count; first += step) {
        for (size_t i = first; i < MIN(first + FRAMES_IN_A_ROW, ballot.count); i++) {
            struct weighted_time time = {.weight_ns = ballot.votes[i].weight_ns};
            memcpy(&time.ns, (const char *)&ballot.measured[i] + offset, sizeof(time.ns));
            if (ballot.votes[i].bound != bound || time.ns == ITTG_NO_TIME)
                continue;
            g_array_append_val(times, time);
            left_ns += (double)time.weight_ns / 2;
        }
    }
    g_array_sort(times, compare_weighted);
    for (guint i = 0; i < times->len; i++) {
        const struct weighted_time *time = &g_array_index(times, struct weighted_time, i);
        left_ns -= (double)time->weight_ns;
        if (left_ns <= 0)
            return time->ns;
    }
    return ITTG_NO_TIME;
}

static void find_typical(struct ittg_pacing *pacing, struct ballot ballot)
{
    enum ittg_bound bound = pacing->judgement.bound;

#define MEDIAN(field) median_at(ballot, bound, offsetof(struct measured, field))
    pacing->typical = (struct ittg_frame_figures){
        .duration_ns = MEDIAN(figures.duration_ns),
        .gpu_wait_ns = MEDIAN(figures.gpu_wait_ns),
        .present_wait_ns = MEDIAN(figures.present_wait_ns),
        .lock_wait_ns = MEDIAN(figures.lock_wait_ns),
        .cpu_busy_ns = MEDIAN(figures.cpu_busy_ns),
        .asleep_ns = MEDIAN(figures.asleep_ns),
        .preempted_ns = MEDIAN(figures.preempted_ns),
        .bound = bound,
        .critical_thread = pacing->judgement.critical_thread,
    };
    pacing->typical_gpu_busy_ns = MEDIAN(gpu_busy_ns);
    pacing->typical_gpu_sure_ns = MEDIAN(gpu_sure_ns);
#undef MEDIAN
    for (size_t i = 0; i < ballot.count; i++)
        pacing->bound_frames += ballot.votes[i].bound == bound;
}

/* The run has a pacer if that holds most of its bound's time. */
static void find_pacer(struct ittg_pacing *pacing, const struct ittg_frame *frames,
                       struct ballot ballot)
{
    double paced_ns[ITTG_PACERS] = {0}, total_ns = 0;
    size_t seen = 0;

    for (size_t i = 0; i < ballot.count; i++) {
        if (ballot.votes[i].bound != pacing->judgement.bound)
            continue;
        paced_ns[ballot.measured[i].figures.paced_by] += (double)ballot.votes[i].weight_ns;
        total_ns += (double)ballot.votes[i].weight_ns;
        if (seen++ == pacing->bound_frames / 2)
            pacing->presentation = frames[i].presentation;
    }
    for (enum ittg_pacer pacer = 0; pacer < ITTG_PACERS; pacer++) {
        if (2 * paced_ns[pacer] > total_ns)
            pacing->typical.paced_by = pacer;
    }
}

static void find_phases(struct ittg_pacing *pacing, const struct ittg_series *series,
                        struct ballot ballot)
{
    g_autoptr(GArray) loading = ittg_loading_find(series);
    g_autoptr(GArray) phases =
        ittg_phases_find((struct ittg_frame_range){pacing->first, pacing->first + ballot.count - 1},
                         ballot.votes, loading);

    pacing->phases = g_array_new(false, false, sizeof(struct ittg_judged_phase));
    for (guint i = 0; i < phases->len; i++) {
        struct ittg_phase phase = g_array_index(phases, struct ittg_phase, i);
        size_t skipped = phase.frames.first - pacing->first;
        size_t count = phase.frames.last - phase.frames.first + 1;
        int64_t duration_ns = time_of(&series->frames[phase.frames.first], count).total_ns;
        struct ittg_judged_phase judged = {
            phase, duration_ns, rate_of(count, (double)duration_ns),
            judge((struct ballot){ballot.measured + skipped, ballot.votes + skipped, count})};
        g_array_append_val(pacing->phases, judged);
    }
}

static void leave_out_loading(const struct ittg_pacing *pacing, struct ittg_frame_vote *votes)
{
    for (guint i = 0; pacing->phases->len > 1 && i < pacing->phases->len; i++) {
        struct ittg_phase phase = g_array_index(pacing->phases, struct ittg_judged_phase, i).phase;
        for (size_t f = phase.frames.first; phase.is_loading && f <= phase.frames.last; f++)
            votes[f - pacing->first].weight_ns = 0;
    }
}

static void find_verdict(struct ittg_pacing *pacing, struct ittg_frame_meter *meter,
                         const struct ittg_series *series)
{
    const struct ittg_frame *frames = &series->frames[pacing->first];
    struct measured *measured = g_new(struct measured, pacing->frames);
    struct ittg_frame_vote *votes = g_new(struct ittg_frame_vote, pacing->frames);
    struct ballot ballot = {measured, votes, pacing->frames};

    for (size_t i = 0; i < pacing->frames; i++) {
        struct ittg_frame_figures figures = ittg_frame_meter_measure(meter, &frames[i]);
        measured[i] = (struct measured){figures, frames[i].gpu_busy_ns, frames[i].gpu_sure_ns,
                                        figures.critical_thread == frames[i].thread};
        votes[i] = (struct ittg_frame_vote){MAX(figures.duration_ns, 1), figures.bound};
    }
    for (guint i = 0; i < pacing->hitches->len; i++) {
        const struct ittg_hitch *hitch = &g_array_index(pacing->hitches, struct ittg_hitch, i);
        if (!hitch->while_loading && !hitch->unfinished)
            votes[hitch->index - pacing->first].weight_ns = MAX(hitch->typical_ns, 1);
    }
    find_phases(pacing, series, ballot);
    leave_out_loading(pacing, votes);
    pacing->judgement = judge(ballot);
    find_typical(pacing, ballot);
    find_pacer(pacing, frames, ballot);
    g_free(votes);
    g_free(measured);
}

struct ittg_pacing ittg_pacing_of(struct ittg_frame_meter *meter,
                                  const struct ittg_selection *selection)
{
    const struct ittg_series *series = selection->series;
    size_t first = ittg_stats_first_frame(selection);
    struct ittg_pacing pacing = {.first = first,
                                 .frames = ittg_stats_last_frame(selection) - first + 1};
    struct recorded_time time = time_of(&series->frames[first], pacing.frames);

    pacing.fps = rate_of(pacing.frames, (double)time.total_ns);
    pacing.between_share = (double)time.between_ns / (double)MAX(time.total_ns, 1);
    pacing.hitches = ittg_hitches_find_with_alternation(selection, &pacing.alternation);
    rank_durations(&pacing, &series->frames[first]);
    find_verdict(&pacing, meter, series);

    /* One who selects a few frames asks about just those. */
    pacing.too_few_frames =
        pacing.frames < ITTG_LEAST_JUDGED_FRAMES &&
        pacing.frames + series->starts_up + ittg_series_is_frozen(series) >= series->frame_count;
    return pacing;
}

void ittg_pacing_clear(struct ittg_pacing *pacing)
{
    g_clear_pointer(&pacing->hitches, g_array_unref);
    g_clear_pointer(&pacing->phases, g_array_unref);
}

#include "analysis/answers/pacing.h"

#include "analysis/query.h"
#include "analysis/stats.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

static double rate_of(size_t frames, double ns)
{
    return ns > 0 ? 1e9 * (double)frames / ns : NAN;
}

/* The time runs from the first begin to the last end, less what was not recorded. */
static void find_rate(struct ittg_pacing *pacing, const struct ittg_frame *frames)
{
    int64_t total_ns = 0, between_ns = 0, reached_ns = frames->begin_ns;

    for (const struct ittg_frame *frame = frames; frame < frames + pacing->frames; frame++) {
        if (frame->follows_gap)
            reached_ns = MAX(reached_ns, frame->begin_ns);
        between_ns += MAX(frame->begin_ns - reached_ns, 0);
        total_ns += MAX(frame->end_ns - reached_ns, 0);
        reached_ns = MAX(reached_ns, frame->end_ns);
    }
    pacing->fps = rate_of(pacing->frames, (double)total_ns);
    pacing->between_share = (double)between_ns / (double)MAX(total_ns, 1);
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

static enum ittg_bound commonest_bound(const size_t by_bound[ITTG_BOUND_COUNT], size_t frames)
{
    enum ittg_bound best = ITTG_BOUND_CPU;

    for (enum ittg_bound bound = best; bound < ITTG_BOUND_COUNT; bound++) {
        if (by_bound[bound] > by_bound[best])
            best = bound;
    }
    return by_bound[ITTG_BOUND_UNKNOWN] > frames / 2 ? ITTG_BOUND_UNKNOWN : best;
}

struct measured {
    struct ittg_frame_figures figures;
    int64_t gpu_busy_ns;
    int64_t gpu_sure_ns;
};

/* Of the time at `offset` in each, over those that have it and the bound. */
static int64_t median_at(const struct measured *all, size_t count, enum ittg_bound bound,
                         size_t offset)
{
    int64_t *times_ns = g_new(int64_t, count);
    size_t found = 0;

    for (size_t i = 0; i < count; i++) {
        memcpy(&times_ns[found], (const char *)&all[i] + offset, sizeof(*times_ns));
        found += all[i].figures.bound == bound && times_ns[found] != ITTG_NO_TIME;
    }
    int64_t median_ns = ittg_spread_of(times_ns, found).p50_ns;
    g_free(times_ns);
    return median_ns;
}

static void find_critical_thread(struct ittg_pacing *pacing, const struct measured *all)
{
    g_autoptr(GArray) held_ns = g_array_new(false, true, sizeof(double)); /* By actor. */
    double total_ns = 0, bound_ns = 0, most_ns = 0, by_no_thread_ns = 0;

    for (size_t i = 0; i < pacing->frames; i++) {
        const struct ittg_frame_figures *frame = &all[i].figures;
        total_ns += (double)frame->duration_ns;
        if (frame->bound != pacing->typical.bound)
            continue;
        bound_ns += (double)frame->duration_ns;
        if (frame->critical_thread == ITTG_NO_INDEX) {
            by_no_thread_ns += (double)frame->duration_ns;
            continue;
        }
        g_array_set_size(held_ns, MAX(held_ns->len, frame->critical_thread + 1));
        double *ns = &g_array_index(held_ns, double, frame->critical_thread);
        *ns += (double)frame->critical_ns;
        if (*ns > most_ns) {
            most_ns = *ns;
            pacing->typical.critical_thread = frame->critical_thread;
        }
    }
    if (2 * by_no_thread_ns > bound_ns)
        pacing->typical.critical_thread = ITTG_NO_INDEX;
    pacing->bound_share = bound_ns / MAX(total_ns, 1);
    pacing->critical_share = most_ns / MAX(total_ns, 1);
}

static void find_verdict(struct ittg_pacing *pacing, struct ittg_frame_meter *meter,
                         const struct ittg_frame *frames)
{
    struct measured *all = g_new(struct measured, pacing->frames);

    for (size_t i = 0; i < pacing->frames; i++) {
        all[i] = (struct measured){ittg_frame_meter_measure(meter, &frames[i]),
                                   frames[i].gpu_busy_ns, frames[i].gpu_sure_ns};
        pacing->by_bound[all[i].figures.bound]++;
    }
    enum ittg_bound bound = commonest_bound(pacing->by_bound, pacing->frames);

#define MEDIAN(field) median_at(all, pacing->frames, bound, offsetof(struct measured, field))
    pacing->typical = (struct ittg_frame_figures){
        .duration_ns = MEDIAN(figures.duration_ns),
        .gpu_wait_ns = MEDIAN(figures.gpu_wait_ns),
        .present_wait_ns = MEDIAN(figures.present_wait_ns),
        .lock_wait_ns = MEDIAN(figures.lock_wait_ns),
        .cpu_busy_ns = MEDIAN(figures.cpu_busy_ns),
        .asleep_ns = MEDIAN(figures.asleep_ns),
        .preempted_ns = MEDIAN(figures.preempted_ns),
        .unexplained_ns = MEDIAN(figures.unexplained_ns),
        .bound = bound,
        .critical_thread = ITTG_NO_INDEX,
    };
    find_critical_thread(pacing, all);
    pacing->typical_gpu_busy_ns = MEDIAN(gpu_busy_ns);
    pacing->typical_gpu_sure_ns = MEDIAN(gpu_sure_ns);
#undef MEDIAN
    g_free(all);
}

struct ittg_pacing ittg_pacing_of(struct ittg_frame_meter *meter,
                                  const struct ittg_selection *selection)
{
    size_t first = ittg_stats_first_frame(selection);
    const struct ittg_frame *frames = &selection->series->frames[first];
    struct ittg_pacing pacing = {.first = first, .frames = selection->frames.last - first + 1};

    find_rate(&pacing, frames);
    rank_durations(&pacing, frames);
    find_verdict(&pacing, meter, frames);
    return pacing;
}

const char *ittg_process_software_device(const struct ittg_timeline *timeline, uint32_t process)
{
    size_t end = ittg_timeline_find_tracks(timeline, process + 1);

    for (size_t i = ittg_timeline_find_tracks(timeline, process); i < end; i++) {
        if (timeline->tracks[i].in_software)
            return timeline->tracks[i].device;
    }
    return NULL;
}

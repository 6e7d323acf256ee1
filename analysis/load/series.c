/* How series of frames relate: which window replaced which, and which series is the game. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/profile.h"
#include "util/order.h"

/* Only this many series are weighed against each other, those with most frames. */
#define MOST_CANDIDATES 64

static int64_t first_end_ns(const struct ittg_series *series)
{
    return series->frames->end_ns;
}

static int64_t last_end_ns(const struct ittg_series *series)
{
    return series->frames[series->frame_count - 1].end_ns;
}

/* ---- Replaced windows ---- */

static int compare_kinds(const struct ittg_series *a, const struct ittg_series *b)
{
    return ITTG_BY(process) ?: ITTG_BY(presented) ?: ITTG_BY(api_level);
}

ITTG_DEFINE_ORDER(compare_starts, struct ittg_series,
                  compare_kinds(a, b) ?: ITTG_COMPARE(first_end_ns(a), first_end_ns(b)))

/* A window replaces another if the process showed nothing between the two. */
void ittg_load_replaced_windows(GArray *all)
{
    const struct ittg_series *shown_last = NULL;

    ittg_bulk_sort(all, compare_starts);
    for (guint i = 0; i < all->len; i++) {
        struct ittg_series *series = &g_array_index(all, struct ittg_series, i);
        shown_last = shown_last && compare_kinds(shown_last, series) == 0 ? shown_last : NULL;
        series->lineage = i;
        if (shown_last && series->presented && series->starts_up && !series->after_pause &&
            shown_last->frame_count > 1 && series->frame_count > 1 &&
            last_end_ns(shown_last) < first_end_ns(series)) {
            series->lineage = shown_last->lineage;
            series->starts_up = false;
            series->frames->begin_ns = last_end_ns(shown_last);
        }
        if (!shown_last || last_end_ns(series) > last_end_ns(shown_last))
            shown_last = series;
    }
}

/* ---- The primary series ---- */

struct weighed_series {
    uint32_t index;
    uint32_t process;
    int64_t begin_ns; /* These two leave out start-up. */
    int64_t end_ns;
    double work_ns; /* Of its process's threads in that time, and of the GPU. */
};

static double sampled_ns(const struct ittg_profile *profile, const struct weighed_series *candidate)
{
    double total_ns = 0;

    for (uint32_t t = 0; t < profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &profile->threads[t];
        if (thread->process != candidate->process)
            continue;
        size_t end = ittg_profile_find_sample(thread, candidate->end_ns);
        for (size_t i = ittg_profile_find_sample(thread, candidate->begin_ns); i < end; i++)
            total_ns += thread->samples[i].weight_ns;
    }
    return total_ns;
}

static double running_ns(const struct ittg_track *thread, const struct weighed_series *candidate)
{
    size_t first =
        ITTG_FIRST_AT_LEAST(thread->times, thread->times_count, time_ns, candidate->begin_ns);
    size_t end =
        ITTG_FIRST_AT_LEAST(thread->times, thread->times_count, time_ns, candidate->end_ns + 1);

    return first < end
               ? (double)(thread->times[end - 1].running_ns - thread->times[first].running_ns)
               : 0;
}

static struct weighed_series weigh(const struct ittg_timeline *timeline, uint32_t index)
{
    const struct ittg_series *series = &timeline->series[index];
    const struct ittg_frame *first = series->frames;
    struct weighed_series candidate = {index, series->process, first->end_ns, last_end_ns(series),
                                       0};
    double on_thread_ns = running_ns(&timeline->tracks[first->thread], &candidate);
    double on_all_ns = sampled_ns(timeline->profile, &candidate);

    candidate.work_ns = MAX(on_thread_ns, on_all_ns);
    for (size_t i = 0; i < series->frame_count; i++)
        candidate.work_ns += (double)MAX(series->frames[i].gpu_sure_ns, 0);
    return candidate;
}

/* Whether a person would call the one that began later the game. */
static bool outranks(const struct weighed_series *later, const struct weighed_series *earlier)
{
    int64_t later_ns = later->end_ns - later->begin_ns;
    int64_t earlier_ns = earlier->end_ns - earlier->begin_ns;
    int64_t shared_ns = MIN(later->end_ns, earlier->end_ns) - later->begin_ns;

    if (MIN(later_ns, earlier_ns) <= 0)
        return later->index < earlier->index;
    /* A splash screen or a launcher comes first, and a crash reporter is brief. */
    if (shared_ns < MIN(later_ns, earlier_ns) / 2)
        return later_ns >= earlier_ns / 2 || later->work_ns > earlier->work_ns;
    /* A launcher that stays open does little. */
    if (later->process != earlier->process && later->work_ns != earlier->work_ns)
        return later->work_ns > earlier->work_ns;
    if (MIN(later_ns, earlier_ns) < MAX(later_ns, earlier_ns) / 2)
        return later_ns > earlier_ns;
    return later->index < earlier->index;
}

ITTG_DEFINE_ORDER(compare_sizes, struct ittg_series,
                  -ITTG_BY(frame_count) ?: -ITTG_BY(api_level) ?: ITTG_BY(process) ?: ITTG_BY(name_index))
ITTG_DEFINE_ORDER(compare_begins, struct weighed_series, ITTG_BY(begin_ns) ?: ITTG_BY(index))

void ittg_load_series_order(struct ittg_timeline *timeline)
{
    struct weighed_series candidates[MOST_CANDIDATES];
    uint32_t count = MIN(timeline->series_count, MOST_CANDIDATES);
    if (count < 2)
        return;

    qsort(timeline->series, timeline->series_count, sizeof(*timeline->series), compare_sizes);
    for (uint32_t i = 0; i < count; i++)
        candidates[i] = weigh(timeline, i);
    qsort(candidates, count, sizeof(*candidates), compare_begins);

    const struct weighed_series *best = candidates;
    for (uint32_t i = 1; i < count; i++)
        best = outranks(&candidates[i], best) ? &candidates[i] : best;
    struct ittg_series primary = timeline->series[best->index];
    memmove(timeline->series + 1, timeline->series, best->index * sizeof(primary));
    *timeline->series = primary;
}

#include "analysis/answers/hitches.h"

#include "util/order.h"

#define WINDOW ITTG_HITCH_WINDOW
#define LEAST_EXCESS_NS 4000000

static int64_t duration_of(const struct ittg_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

bool ittg_hitch_stands_out(int64_t ns, int64_t typical_ns)
{
    return ns >= 2 * typical_ns && ns >= typical_ns + LEAST_EXCESS_NS;
}

int64_t ittg_hitch_median(int64_t *times_ns, size_t count)
{
    qsort(times_ns, count, sizeof(*times_ns), ittg_compare_times);
    return times_ns[(count - 1) / 2];
}

/* Near either end of an unbroken run of frames, the window slides inwards and keeps its size. */
static struct ittg_frame_range window_around(size_t index, struct ittg_frame_range run)
{
    size_t first = index - MIN(index - run.first, WINDOW / 2);
    size_t last = MIN(first + WINDOW - 1, run.last);
    return (struct ittg_frame_range){last - MIN(last - run.first, WINDOW - 1), last};
}

static void try_frame(const struct ittg_series *series, size_t index, struct ittg_frame_range run,
                      GArray *hitches)
{
    struct ittg_hitch hitch = {index, duration_of(&series->frames[index]),
                               .around = window_around(index, run)};
    int64_t durations_ns[WINDOW];
    size_t count = hitch.around.last - hitch.around.first + 1, outdone = 0;

    /* It stands out from the median if it does from half of them, which takes no sorting. */
    for (size_t i = 0; i < count; i++) {
        durations_ns[i] = duration_of(&series->frames[hitch.around.first + i]);
        outdone += ittg_hitch_stands_out(hitch.duration_ns, durations_ns[i]);
    }
    if (outdone > (count - 1) / 2) {
        hitch.typical_ns = ittg_hitch_median(durations_ns, count);
        g_array_append_val(hitches, hitch);
    }
}

GArray *ittg_hitches_find(const struct ittg_selection *selection)
{
    const struct ittg_series *series = selection->series;
    GArray *hitches = g_array_new(false, false, sizeof(struct ittg_hitch));

    for (struct ittg_frame_range run = {.first = series->starts_up};
         run.first < series->frame_count; run.first = run.last + 1) {
        run.last = run.first;
        while (run.last + 1 < series->frame_count && !series->frames[run.last + 1].follows_gap)
            run.last++;
        for (size_t i = MAX(run.first, selection->frames.first);
             i <= MIN(run.last, selection->frames.last); i++)
            try_frame(series, i, run, hitches);
    }
    return hitches;
}

int ittg_hitch_compare(const void *left, const void *right)
{
    const struct ittg_hitch *a = left, *b = right;
    return ITTG_COMPARE(b->duration_ns - b->typical_ns, a->duration_ns - a->typical_ns);
}

struct ittg_series ittg_series_between_frames(const struct ittg_series *series)
{
    struct ittg_series gaps = *series;
    int64_t reached_ns = 0;

    gaps.frames = g_new(struct ittg_frame, series->frame_count);
    for (size_t i = 0; i < series->frame_count; i++) {
        const struct ittg_frame *next = &series->frames[i];
        if (i == 0 || next->follows_gap)
            reached_ns = next->begin_ns;
        gaps.frames[i] = (struct ittg_frame){.begin_ns = MIN(reached_ns, next->begin_ns),
                                             .end_ns = next->begin_ns,
                                             .gpu_busy_ns = ITTG_NO_TIME,
                                             .gpu_sure_ns = ITTG_NO_TIME,
                                             .thread = next->thread,
                                             .follows_gap = next->follows_gap};
        reached_ns = MAX(reached_ns, next->end_ns);
    }
    return gaps;
}

GArray *ittg_hitches_find_between_frames(const struct ittg_selection *selection,
                                         const struct ittg_series *gaps)
{
    struct ittg_selection between = *selection;
    between.series = gaps;
    between.frames.first++;

    GArray *found = ittg_hitches_find(&between);
    guint kept = 0;
    for (guint i = 0; i < found->len; i++) {
        struct ittg_hitch gap = g_array_index(found, struct ittg_hitch, i);
        int64_t durations_ns[WINDOW] = {0};
        size_t count = gap.around.last - gap.around.first + 1;
        for (size_t f = 0; f < count; f++)
            durations_ns[f] = duration_of(&selection->series->frames[gap.around.first + f]);
        /* A frame limiter's gap grows as its frame shrinks, but never by a whole frame. */
        if (gap.duration_ns - gap.typical_ns >= ittg_hitch_median(durations_ns, count))
            g_array_index(found, struct ittg_hitch, kept++) = gap;
    }
    return g_array_set_size(found, kept);
}

#include "analysis/answers/hitches.h"

#include "analysis/answers/loading.h"
#include "analysis/query.h"
#include "util/order.h"

#define WINDOW ITTG_HITCH_WINDOW
#define LEAST_EXCESS_NS 4000000
#define LONGEST_TURN 4 /* Frame generation presents up to this many frames at once. */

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

/* A missed refresh lasts twice the beat, give or take the jitter of its two edges. */
static bool may_have_missed_beat(int64_t ns, int64_t typical_ns)
{
    return ns >= 2 * typical_ns - typical_ns / 4 && ns >= typical_ns + LEAST_EXCESS_NS / 2;
}

/* Whether the middle half of the sorted lengths is within a tenth of their median. */
static bool keeps_a_beat(const int64_t *sorted_ns, size_t count)
{
    return count == WINDOW &&
           sorted_ns[count - 1 - count / 4] - sorted_ns[count / 4] <= sorted_ns[count / 2] / 10;
}

/* The median of the frames that are every `turn` frames from the hitch, if nearly all of those are
 * long too; else zero. */
static int64_t usual_in_turn_ns(const struct ittg_series *series, const struct ittg_hitch *hitch,
                                size_t turn)
{
    int64_t durations_ns[WINDOW];
    size_t count = 0, long_ones = 0;

    for (size_t i = hitch->around.first + (hitch->index - hitch->around.first) % turn;
         i <= hitch->around.last; i += turn) {
        durations_ns[count] = duration_of(&series->frames[i]);
        long_ones += may_have_missed_beat(durations_ns[count++], hitch->typical_ns);
    }
    return count >= 4 && long_ones >= count - count / 5 ? ittg_hitch_median(durations_ns, count)
                                                        : 0;
}

struct hitch_search {
    const struct ittg_series *series;
    GArray *loading;
    GArray *hitches;
    struct ittg_alternation *alternation;
};

static void try_frame(const struct hitch_search *search, size_t index, struct ittg_frame_range run)
{
    const struct ittg_series *series = search->series;
    struct ittg_hitch hitch = {index, duration_of(&series->frames[index]),
                               .around = window_around(index, run)};
    int64_t durations_ns[WINDOW];
    size_t count = hitch.around.last - hitch.around.first + 1, outdone = 0;

    /* It stands out from the median if it does from half of them, which takes no sorting. */
    for (size_t i = 0; i < count; i++) {
        durations_ns[i] = duration_of(&series->frames[hitch.around.first + i]);
        outdone += may_have_missed_beat(hitch.duration_ns, durations_ns[i]);
    }
    if (outdone <= (count - 1) / 2)
        return;
    hitch.typical_ns = ittg_hitch_median(durations_ns, count);
    if (!ittg_hitch_stands_out(hitch.duration_ns, hitch.typical_ns) &&
        !(keeps_a_beat(durations_ns, count) && hitch.typical_ns >= LEAST_EXCESS_NS))
        return;

    /* Generated frames take no time to speak of. Among real ones, every third or fourth stands
     * out as any hitch does. */
    size_t longest_turn = hitch.typical_ns < LEAST_EXCESS_NS ? LONGEST_TURN : 2;
    int64_t in_turn_ns = 0;
    for (size_t turn = 2; turn <= longest_turn && !in_turn_ns; turn++)
        in_turn_ns = usual_in_turn_ns(series, &hitch, turn);
    if (in_turn_ns && !ittg_hitch_stands_out(hitch.duration_ns, in_turn_ns)) {
        *search->alternation = (struct ittg_alternation){search->alternation->long_frames + 1,
                                                         in_turn_ns, hitch.typical_ns};
        return;
    }
    hitch.typical_ns = in_turn_ns ?: hitch.typical_ns;
    hitch.while_loading = ittg_loading_holds(search->loading, index);
    g_array_append_val(search->hitches, hitch);
}

static void add_freeze(const struct hitch_search *search, size_t index)
{
    const struct ittg_series *series = search->series;
    size_t count = MIN(index - series->starts_up, WINDOW);
    struct ittg_hitch hitch = {index, duration_of(&series->frames[index]),
                               .around = {index - count, index}, .unfinished = true};
    int64_t durations_ns[WINDOW] = {0};

    for (size_t i = 0; i < count; i++)
        durations_ns[i] = duration_of(&series->frames[index - count + i]);
    hitch.typical_ns = ittg_hitch_median(durations_ns, MAX(count, 1));
    g_array_append_val(search->hitches, hitch);
}

GArray *ittg_hitches_find_with_alternation(const struct ittg_selection *selection,
                                           struct ittg_alternation *alternation)
{
    const struct ittg_series *series = selection->series;
    struct hitch_search search = {series, ittg_loading_find(series),
                                  g_array_new(false, false, sizeof(struct ittg_hitch)),
                                  alternation};
    size_t finished = series->frame_count - ittg_series_is_frozen(series);

    *alternation = (struct ittg_alternation){0};
    for (struct ittg_frame_range run = {.first = series->starts_up}; run.first < finished;
         run.first = run.last + 1) {
        run.last = run.first;
        while (run.last + 1 < finished && !series->frames[run.last + 1].follows_gap)
            run.last++;
        for (size_t i = MAX(run.first, selection->frames.first);
             i <= MIN(run.last, selection->frames.last); i++)
            try_frame(&search, i, run);
    }
    if (selection->frames.first <= finished && finished <= selection->frames.last)
        add_freeze(&search, finished);
    g_array_unref(search.loading);
    return search.hitches;
}

GArray *ittg_hitches_find(const struct ittg_selection *selection)
{
    return ittg_hitches_find_with_alternation(selection, &(struct ittg_alternation){0});
}

int64_t ittg_hitch_noticed_ns(const struct ittg_hitch *hitch)
{
    return MAX(hitch->duration_ns - MAX(hitch->typical_ns, ITTG_UNNOTICED_NS), 0);
}

int ittg_hitch_rank(const struct ittg_hitch *hitch)
{
    return hitch->unfinished ? -1 : ittg_hitch_noticed_ns(hitch) ? hitch->while_loading : 2;
}

int ittg_hitch_compare(const void *left, const void *right)
{
    const struct ittg_hitch *a = left, *b = right;
    return ITTG_COMPARE(ittg_hitch_rank(a), ittg_hitch_rank(b))
               ?: ITTG_COMPARE(ittg_hitch_noticed_ns(b), ittg_hitch_noticed_ns(a))
                  ?: ITTG_COMPARE(b->duration_ns - b->typical_ns, a->duration_ns - a->typical_ns);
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

#include "analysis/answers/hitches.h"

#include "analysis/stats.h"
#include "util/order.h"

#define WINDOW 19
#define LEAST_EXCESS_NS 4000000

_Static_assert(WINDOW <= ITTG_KEPT_TALLIES, "a hitch's neighbours are tallied once");

/* ---- Finding ---- */

static int64_t duration_of(const struct ittg_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

static bool stands_out(int64_t ns, int64_t typical_ns)
{
    return ns >= 2 * typical_ns && ns >= typical_ns + LEAST_EXCESS_NS;
}

/* By nearest rank. Sorts them. */
static int64_t median_of(int64_t *times_ns, size_t count)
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
        outdone += stands_out(hitch.duration_ns, durations_ns[i]);
    }
    if (outdone > (count - 1) / 2) {
        hitch.typical_ns = median_of(durations_ns, count);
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
        if (gap.duration_ns - gap.typical_ns >= median_of(durations_ns, count))
            g_array_index(found, struct ittg_hitch, kept++) = gap;
    }
    return g_array_set_size(found, kept);
}

/* ---- Explaining ---- */

const char *ittg_cause_kind_name(enum ittg_cause_kind kind)
{
    static const char *const names[] = {NULL,   "task",       "call",  "function", "pass",
                                        "wait", "preemption", "sleep", "untraced"};
    return names[kind];
}

struct ittg_explainer ittg_explainer_new(const struct ittg_timeline *timeline)
{
    return (struct ittg_explainer){timeline, ittg_frame_meter_new(timeline),
                                   ittg_self_times_new(timeline)};
}

void ittg_explainer_clear(struct ittg_explainer *explainer)
{
    g_clear_pointer(&explainer->meter, ittg_frame_meter_free);
    g_clear_pointer(&explainer->self_times, ittg_self_times_free);
}

static struct ittg_cause cause_of(const struct ittg_timeline *timeline,
                                  const struct ittg_self_time *entry, int64_t ns)
{
    if (entry->name == ITTG_NO_INDEX)
        return (struct ittg_cause){ITTG_CAUSE_UNTRACED, "(untraced code)", ns, ITTG_NOWHERE};

    const struct ittg_name *name = &timeline->names[entry->name];
    struct ittg_cause cause = {ITTG_CAUSE_TASK, name->text, ns, entry->place};
    if (ittg_name_is_wait(name))
        cause.kind = ITTG_CAUSE_WAIT;
    else if (name->category == ITTG_CATEGORY_API)
        cause.kind = ITTG_CAUSE_CALL;
    else if (name->category == ITTG_CATEGORY_FUNCTION)
        cause.kind = ITTG_CAUSE_FUNCTION;
    else if (ittg_category_is_on_gpu(name->category))
        cause.kind = ITTG_CAUSE_PASS;
    return cause;
}

static int64_t median_tallied_ns(const GArray *const *tallies, size_t count, uint32_t name)
{
    int64_t times_ns[WINDOW] = {0};

    for (size_t i = 0; i < count; i++)
        times_ns[i] = ittg_self_time_of_name(tallies[i], name);
    return median_of(times_ns, count);
}

/* One hitch, while it is explained. */
struct hitch_query {
    const struct ittg_explainer *explainer;
    const struct ittg_series *series;
    const struct ittg_hitch *hitch;
};

static struct ittg_cause most_grown(const struct hitch_query *query, enum ittg_worker worker)
{
    const struct ittg_explainer *explainer = query->explainer;
    struct ittg_frame_range around = query->hitch->around;
    size_t count = around.last - around.first + 1;
    const GArray *tallies[WINDOW];
    struct ittg_cause best = {0};

    for (size_t i = 0; i < count; i++)
        tallies[i] = ittg_self_times_of_frame(explainer->self_times, query->series,
                                              around.first + i, worker);
    const GArray *own =
        ittg_self_times_of_frame(explainer->self_times, query->series, query->hitch->index, worker);
    for (guint i = 0; i < own->len; i++) {
        const struct ittg_self_time *entry = &g_array_index(own, struct ittg_self_time, i);
        if (entry->self_ns <= best.ns)
            continue;
        struct ittg_cause cause =
            cause_of(explainer->timeline, entry,
                     entry->self_ns - median_tallied_ns(tallies, count, entry->name));
        /* Another thread's wait is an effect of the hitch at most, and a function may hide one. */
        bool may_wait = cause.kind == ITTG_CAUSE_WAIT || cause.kind == ITTG_CAUSE_FUNCTION;
        if (cause.ns > best.ns && (worker != ITTG_WORKER_OTHER_THREADS || !may_wait))
            best = cause;
    }
    return best;
}

/* How the frame's thread fared against its neighbours. What was not measured counts as zero. */
struct thread_growth {
    int64_t preempted_ns;
    int64_t asleep_ns;
    bool clock_known;
    bool hitches_anyway; /* It would be a hitch even if no frame had waited for a core. */
};

static struct thread_growth thread_growth_of(const struct hitch_query *query)
{
    struct ittg_frame_range around = query->hitch->around;
    size_t count = around.last - around.first + 1, own = query->hitch->index - around.first;
    int64_t preempted_ns[WINDOW] = {0}, asleep_ns[WINDOW] = {0}, rest_ns[WINDOW] = {0};
    struct thread_growth growth = {0};

    for (size_t i = 0; i < count; i++) {
        struct ittg_frame_figures figures = ittg_frame_meter_measure(
            query->explainer->meter, &query->series->frames[around.first + i]);
        preempted_ns[i] = MAX(figures.preempted_ns, 0);
        asleep_ns[i] = MAX(figures.asleep_ns, 0);
        rest_ns[i] = figures.duration_ns - preempted_ns[i];
        growth.clock_known |= i == own && figures.asleep_ns != ITTG_NO_TIME;
    }
    int64_t own_rest_ns = rest_ns[own];
    growth.preempted_ns = preempted_ns[own];
    growth.asleep_ns = asleep_ns[own];
    growth.preempted_ns -= median_of(preempted_ns, count);
    growth.asleep_ns -= median_of(asleep_ns, count);
    growth.hitches_anyway = stands_out(own_rest_ns, median_of(rest_ns, count));
    return growth;
}

/* How much more than its neighbours of the frame's GPU time may be a wait for commands. */
static int64_t growth_of_unsure_gpu_time(const struct hitch_query *query)
{
    struct ittg_frame_range around = query->hitch->around;
    size_t count = around.last - around.first + 1;
    int64_t doubts_ns[WINDOW] = {0};

    for (size_t i = 0; i < count; i++) {
        const struct ittg_frame *frame = &query->series->frames[around.first + i];
        doubts_ns[i] = frame->gpu_busy_ns - frame->gpu_sure_ns;
    }
    int64_t own_ns = doubts_ns[query->hitch->index - around.first];
    int64_t growth_ns = own_ns - median_of(doubts_ns, count);
    return MAX(growth_ns, 0);
}

static bool explains(int64_t part_ns, int64_t whole_ns)
{
    return part_ns > 0 && 2 * part_ns >= whole_ns;
}

static bool is_lock(const struct ittg_timeline *timeline, const struct ittg_cause *cause)
{
    return cause->kind == ITTG_CAUSE_WAIT &&
           timeline->tracks[cause->place.track].kind == ITTG_TRACK_WAITS;
}

struct ittg_explanation ittg_hitch_explain(const struct ittg_explainer *explainer,
                                           const struct ittg_series *series,
                                           const struct ittg_hitch *hitch)
{
    struct hitch_query query = {explainer, series, hitch};
    struct thread_growth growth = thread_growth_of(&query);
    if (!growth.hitches_anyway &&
        explains(growth.preempted_ns, hitch->duration_ns - hitch->typical_ns))
        return (struct ittg_explanation){
            .cause = {ITTG_CAUSE_PREEMPTION, "(pre-empted)", growth.preempted_ns, ITTG_NOWHERE}};

    struct ittg_cause cause = most_grown(&query, ITTG_WORKER_FRAME_THREAD);
    /* Some function is always running, so being in one says nothing of what held the thread up. */
    bool untraced = cause.kind == ITTG_CAUSE_UNTRACED || cause.kind == ITTG_CAUSE_FUNCTION,
         locked = is_lock(explainer->timeline, &cause);

    /* A long pass delays whichever frame next waits for the GPU, which may be a later one. */
    if (untraced || (cause.kind == ITTG_CAUSE_WAIT && !locked)) {
        struct ittg_cause pass = most_grown(&query, ITTG_WORKER_GPU);
        if (explains(pass.ns - growth_of_unsure_gpu_time(&query), cause.ns))
            return (struct ittg_explanation){.cause = pass};
    }

    bool slept = explains(growth.asleep_ns, cause.ns);
    struct ittg_cause other = {0};
    if (slept || locked || (untraced && !growth.clock_known))
        other = most_grown(&query, ITTG_WORKER_OTHER_THREADS);
    if (explains(other.ns, cause.ns))
        return untraced ? (struct ittg_explanation){.cause = other}
                        : (struct ittg_explanation){cause, other};
    if (untraced && slept)
        cause = (struct ittg_cause){ITTG_CAUSE_SLEEP, "(asleep)", cause.ns, cause.place};
    return (struct ittg_explanation){.cause = cause};
}

GArray *ittg_cause_path(const struct ittg_timeline *timeline, const struct ittg_cause *cause)
{
    struct ittg_place place = cause->place;
    GArray *path = ittg_span_path(timeline, place);

    if (cause->kind == ITTG_CAUSE_SLEEP && place.track != ITTG_NO_INDEX) {
        uint32_t function = timeline->tracks[place.track].lanes[place.lane].spans[place.index].name;
        g_array_append_val(path, timeline->names[function].text);
    }
    return path;
}

/* ---- The ordinary frame ---- */

struct ittg_cause ittg_explainer_largest_cost(const struct ittg_explainer *explainer,
                                              const struct ittg_series *series,
                                              const struct ittg_pacing *pacing,
                                              enum ittg_worker worker)
{
    enum ittg_bound bound = pacing->typical.bound;
    GArray *tallies[WINDOW];
    size_t count = 0;

    /* The first such frame in each of several equal parts of the run. */
    for (size_t part = 0; part < WINDOW; part++) {
        size_t end = pacing->first + pacing->frames * (part + 1) / WINDOW;
        size_t index = pacing->first + pacing->frames * part / WINDOW;
        while (index < end &&
               ittg_frame_meter_measure(explainer->meter, &series->frames[index]).bound != bound)
            index++;
        if (index < end)
            tallies[count++] = g_array_copy(
                (GArray *)ittg_self_times_of_frame(explainer->self_times, series, index, worker));
    }

    struct ittg_cause best = {0};
    for (size_t t = 0; t < count; t++) {
        for (guint i = 0; i < tallies[t]->len; i++) {
            const struct ittg_self_time *entry =
                &g_array_index(tallies[t], struct ittg_self_time, i);
            struct ittg_cause cost =
                cause_of(explainer->timeline, entry,
                         median_tallied_ns((const GArray *const *)tallies, count, entry->name));
            if (cost.ns > best.ns && (cost.kind != ITTG_CAUSE_WAIT || bound == ITTG_BOUND_IDLE))
                best = cost;
        }
    }
    while (count)
        g_array_unref(tallies[--count]);
    return best;
}

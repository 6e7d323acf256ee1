#include "analysis/answers/explainer.h"

#include "analysis/answers/culprits.h"
#include "analysis/answers/freeze.h"
#include "analysis/query.h"

#include <math.h>

#define WINDOW ITTG_HITCH_WINDOW
#define KEPT_PATHS 32

/* Hitches may cost this many visits in all, and so many more for each that is asked about. */
#define VISITS_PER_EVENT 16
#define SPARE_VISITS (1 << 27)
#define VISITS_PER_HITCH 1024

#define LEAST_SAMPLES 2 /* One sample may have fallen anywhere. */

/* These bound the cost of judging the ordinary frame. */
#define MOST_USUAL_FRAMES 2048
#define MOST_USUAL_EVENTS 1000000

_Static_assert(WINDOW <= KEPT_PATHS, "a hitch's neighbours are tallied once");

struct ittg_recent_paths {
    const struct ittg_frame *frames[KEPT_PATHS];
    struct ittg_path_tally tallies[KEPT_PATHS];
    int64_t visits_left;
};

struct ittg_explainer ittg_explainer_new(const struct ittg_timeline *timeline)
{
    struct ittg_recent_paths *recent = g_new0(struct ittg_recent_paths, 1);

    for (size_t i = 0; i < KEPT_PATHS; i++)
        recent->tallies[i] = ittg_path_tally_new(timeline, false);
    recent->visits_left =
        (int64_t)ittg_timeline_all_events(timeline) * VISITS_PER_EVENT + SPARE_VISITS;
    return (struct ittg_explainer){timeline, ittg_frame_meter_new(timeline),
                                   ittg_self_times_new(timeline), ittg_culprits_new(timeline),
                                   recent};
}

void ittg_explainer_clear(struct ittg_explainer *explainer)
{
    for (size_t i = 0; explainer->recent && i < KEPT_PATHS; i++)
        ittg_path_tally_clear(&explainer->recent->tallies[i]);
    g_clear_pointer(&explainer->recent, g_free);
    g_clear_pointer(&explainer->meter, ittg_frame_meter_free);
    g_clear_pointer(&explainer->self_times, ittg_self_times_free);
    g_clear_pointer(&explainer->culprits, ittg_culprits_free);
}

/* ---- Sampled functions ---- */

static const struct ittg_path_sample *sample_at(const struct ittg_path_tally *tally, guint index)
{
    return &g_array_index(tally->samples, struct ittg_path_sample, index);
}

/* The samples in one span's own time, or in none; on one actor, or with ITTG_NO_INDEX on any. */
struct sample_filter {
    uint32_t span;
    uint32_t actor;
};

static bool passes(const struct ittg_path_sample *sample, struct sample_filter filter)
{
    return sample->span == filter.span &&
           (filter.actor == ITTG_NO_INDEX || sample->step.actor == filter.actor);
}

/* Adds them to the culprits, `scale` times. Returns their weight, and adds to their count. */
static double add_samples(struct ittg_culprits *culprits, const struct ittg_path_tally *tally,
                          struct sample_filter filter, double scale, size_t *count)
{
    double total_ns = 0;

    for (guint i = 0; i < tally->samples->len; i++) {
        const struct ittg_stack_sample *sample = sample_at(tally, i)->sample;
        if (!passes(sample_at(tally, i), filter))
            continue;
        ittg_culprits_add(culprits, sample->frame, scale * sample->weight_ns);
        total_ns += sample->weight_ns;
        ++*count;
    }
    return total_ns;
}

/* Of the functions that the culprits give at least `least_ns`, the one that most samples would
 * name. */
static struct ittg_cause elect_function(const struct ittg_explainer *explainer,
                                        const struct ittg_path_tally *tally,
                                        struct sample_filter filter, double least_ns)
{
    const struct ittg_timeline *timeline = explainer->timeline;
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    struct ittg_cause elected = {0};
    guint most = 0;

    for (guint i = 0; i < tally->samples->len; i++) {
        const struct ittg_path_sample *sample = sample_at(tally, i);
        uint32_t frame = passes(sample, filter)
                             ? ittg_culprit_of_stack(timeline, explainer->culprits,
                                                     sample->sample->frame, least_ns)
                             : ITTG_NO_INDEX;
        if (frame == ITTG_NO_INDEX)
            continue;
        void *function = GUINT_TO_POINTER(timeline->profile->frames[frame].function);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, function)) + 1;
        g_hash_table_insert(votes, function, GUINT_TO_POINTER(count));
        /* Samples of other work also vote for a common caller, which says little. */
        guint strength = count + (ittg_culprit_says_little(timeline, frame) ? 0 : G_MAXUINT / 2);
        if (strength > most) {
            most = strength;
            elected =
                ittg_path_sample_cause(timeline, sample, frame,
                                       llround(ittg_culprits_total_ns(explainer->culprits, frame)));
        }
    }
    return elected;
}

/* ---- Hitches ---- */

/* One hitch, while it is explained. */
struct hitch_query {
    const struct ittg_explainer *explainer;
    const struct ittg_frame *frames; /* These two are by place in its window. */
    const struct ittg_path_tally *paths[WINDOW];
    size_t count;
    size_t own;
};

static const struct ittg_path_tally *path_of(const struct ittg_explainer *explainer,
                                             const struct ittg_series *series, size_t index)
{
    struct ittg_recent_paths *recent = explainer->recent;
    struct ittg_path_tally *tally = &recent->tallies[index % KEPT_PATHS];
    const struct ittg_frame *frame = &series->frames[index];

    if (recent->frames[index % KEPT_PATHS] != frame) {
        uint64_t visits = ittg_self_times_visits(explainer->self_times);
        recent->frames[index % KEPT_PATHS] = frame;
        ittg_path_tally_reset(tally);
        ittg_path_tally_add_frame(tally, explainer->self_times, frame, ITTG_WALK_FROM_OWN_END);
        ittg_path_tally_finish(tally);
        recent->visits_left -=
            (int64_t)(tally->visits + ittg_self_times_visits(explainer->self_times) - visits);
    }
    return tally;
}

static int64_t usual_ns(const struct hitch_query *query, const struct ittg_path_part *part)
{
    int64_t times_ns[WINDOW] = {0};

    for (size_t i = 0; i < query->count; i++)
        times_ns[i] = ittg_path_tally_find_ns(query->paths[i], part);
    return ittg_hitch_median(times_ns, query->count);
}

/* Whether it would be a hitch even if no frame had waited for a core. What is left of a long wait
 * for a core may be the error in measuring that. */
static bool hitches_anyway(const struct hitch_query *query, const struct ittg_path_part *preemption)
{
    int64_t rest_ns[WINDOW] = {0};

    for (size_t i = 0; i < query->count; i++)
        rest_ns[i] = query->frames[i].end_ns - query->frames[i].begin_ns -
                     ittg_path_tally_find_ns(query->paths[i], preemption);
    int64_t own_ns = rest_ns[query->own], typical_ns = ittg_hitch_median(rest_ns, query->count);
    return ittg_hitch_stands_out(own_ns, typical_ns) &&
           own_ns - typical_ns > preemption->cause.ns / 5;
}

/* Its `ns` is its growth. */
static struct ittg_path_part most_grown(const struct hitch_query *query)
{
    const struct ittg_path_tally *own = query->paths[query->own];
    struct ittg_path_part best = {0};

    for (guint i = 0; i < own->parts->len; i++) {
        struct ittg_path_part part = *ittg_path_tally_part(own, i);
        if (part.cause.ns <= best.cause.ns ||
            (part.cause.kind == ITTG_CAUSE_PREEMPTION && hitches_anyway(query, &part)))
            continue;
        part.cause.ns -= usual_ns(query, &part);
        best = part.cause.ns > best.cause.ns ? part : best;
    }
    return best;
}

/* Whether the frame's thread slept for half of the growth, in no wait that is known. */
static bool slept_unseen(const struct hitch_query *query, int64_t growth_ns)
{
    int64_t sleep_ns[WINDOW] = {0};

    for (size_t i = 0; i < query->count; i++)
        sleep_ns[i] =
            ittg_frame_meter_measure(query->explainer->meter, &query->frames[i]).hidden_sleep_ns;
    int64_t own_ns = sleep_ns[query->own];
    return 2 * (own_ns - ittg_hitch_median(sleep_ns, query->count)) >= growth_ns;
}

static bool is_ordinary(const struct hitch_query *query, size_t index, int64_t typical_ns)
{
    const struct ittg_frame *frame = &query->frames[index];
    return !ittg_hitch_stands_out(frame->end_ns - frame->begin_ns, typical_ns);
}

static size_t count_samples_in(const struct ittg_timeline *timeline,
                               const struct ittg_path_tally *tally, struct sample_filter filter,
                               uint32_t function_frame)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;
    size_t count = 0;

    for (guint i = 0; i < tally->samples->len && count < LEAST_SAMPLES; i++) {
        uint32_t frame = sample_at(tally, i)->sample->frame;
        while (frame != ITTG_NO_INDEX && frames[frame].function != frames[function_frame].function)
            frame = frames[frame].caller;
        count += frame != ITTG_NO_INDEX && passes(sample_at(tally, i), filter);
    }
    return count;
}

/* The function whose samples in that part account for half of what they grew by. */
static struct ittg_cause grown_function(const struct hitch_query *query,
                                        const struct ittg_path_part *part, int64_t typical_ns)
{
    struct ittg_culprits *culprits = query->explainer->culprits;
    const struct ittg_path_tally *own = query->paths[query->own];
    struct sample_filter filter = {part->name, ITTG_NO_INDEX};
    size_t samples = 0, others = 0, ordinary = 0;

    ittg_culprits_reset(culprits);
    double growth_ns = add_samples(culprits, own, filter, 1, &samples);
    for (size_t i = 0; i < query->count; i++)
        ordinary += is_ordinary(query, i, typical_ns);
    for (size_t i = 0; i < query->count && samples; i++) {
        if (is_ordinary(query, i, typical_ns))
            growth_ns -=
                add_samples(culprits, query->paths[i], filter, -1 / (double)ordinary, &others) /
                (double)ordinary;
    }
    if (samples < LEAST_SAMPLES || 4 * growth_ns < (double)part->cause.ns)
        return (struct ittg_cause){0};

    struct ittg_cause function = elect_function(query->explainer, own, filter, growth_ns / 2);
    if (!function.kind || count_samples_in(query->explainer->timeline, own, filter,
                                           function.function) < LEAST_SAMPLES)
        return (struct ittg_cause){0};
    function.ns = llround((double)part->cause.ns * MIN((double)function.ns / growth_ns, 1));
    return function;
}

/* The kernel's work on page faults is sampled as that of the function that faults, and with a fast
 * disk it outweighs the waiting. So a function that waited for faults in a fifth of its time gives
 * way to them. */
static struct ittg_cause faults_or_function(const struct hitch_query *query,
                                            struct ittg_cause function)
{
    const struct ittg_stack_frame *frames = query->explainer->timeline->profile->frames;
    const struct ittg_path_tally *own = query->paths[query->own];

    for (guint i = 0; i < own->parts->len; i++) {
        const struct ittg_path_part *part = ittg_path_tally_part(own, i);
        struct ittg_cause faults = part->cause;
        if (faults.kind != ITTG_CAUSE_PAGE_FAULT || faults.step.actor != function.step.actor)
            continue;
        faults.function = faults.function == ITTG_NO_INDEX ? function.function : faults.function;
        faults.ns -= usual_ns(query, part);
        if (frames[faults.function].function == frames[function.function].function &&
            4 * faults.ns >= function.ns) {
            faults.ns += function.ns;
            return faults;
        }
    }
    return function;
}

/* The ITT lock, or the task that slept, through which the path came to the cause; if any. */
static struct ittg_cause marked_waiter(const struct ittg_wait_graph *graph,
                                       const struct ittg_cause *cause)
{
    const struct ittg_timeline *timeline = graph->timeline;
    const struct ittg_graph_wait *via = cause->step.via;
    struct ittg_cause waiter = {.ns = cause->ns,
                                .place = ITTG_NOWHERE,
                                .function = ITTG_NO_INDEX,
                                .step = {.wait = via, .actor = cause->step.via_actor}};

    if (!via || cause->kind == ITTG_CAUSE_PASS)
        return waiter;
    if (via->source == ITTG_WAIT_FROM_SPAN && via->kind == ITTG_WAIT_LOCK)
        waiter.place = ittg_graph_wait_place(graph, waiter.step.actor, via);
    else if (via->source == ITTG_WAIT_FROM_TIMING)
        waiter.place = ittg_span_around(timeline, waiter.step.actor,
                                        via->begin_ns + (via->end_ns - via->begin_ns) / 2);
    const struct ittg_span *span = ittg_span_at(timeline, waiter.place);
    if (!span)
        return waiter;

    const struct ittg_name *name = &timeline->names[span->name];
    waiter.name = name->text;
    waiter.kind = name->category == ITTG_CATEGORY_SYNC   ? ITTG_CAUSE_WAIT
                  : name->category == ITTG_CATEGORY_TASK ? ITTG_CAUSE_TASK
                                                         : ITTG_CAUSE_UNKNOWN;
    return waiter;
}

static struct ittg_explanation explain(const struct hitch_query *query, int64_t typical_ns)
{
    struct ittg_path_part part = most_grown(query);
    struct ittg_explanation why = {.cause = part.cause};
    bool is_untraced = part.cause.kind == ITTG_CAUSE_UNTRACED;

    /* Some function is always running, so being in one does not show that the thread ran. */
    if ((is_untraced || part.cause.kind == ITTG_CAUSE_FUNCTION) &&
        part.cause.step.actor == query->frames[query->own].thread &&
        (part.cause.step.wait || slept_unseen(query, part.cause.ns))) {
        why.cause.kind = ITTG_CAUSE_SLEEP;
        why.cause.name = "(asleep)";
        why.cause.is_within = true;
    } else if (is_untraced || part.cause.kind == ITTG_CAUSE_TASK) {
        struct ittg_cause function = grown_function(query, &part, typical_ns);
        if (function.kind && is_untraced)
            why.cause = faults_or_function(query, function);
        else if (function.kind &&
                 !ittg_culprit_says_little(query->explainer->timeline, function.function))
            why.function = function;
    }

    struct ittg_cause waiter =
        marked_waiter(ittg_wait_graph_of(query->explainer->timeline), &why.cause);
    return waiter.kind ? (struct ittg_explanation){waiter, .meanwhile = why.cause} : why;
}

/* GPU work counts, since a driver's thread may compile between two stamps. */
static bool may_lie_in_driver(const struct ittg_timeline *timeline, const struct ittg_cause *cause)
{
    const struct ittg_span *span = cause->kind ? ittg_span_at(timeline, cause->place) : NULL;

    return cause->kind != ITTG_CAUSE_COMPILE &&
           (cause->kind == ITTG_CAUSE_PASS ||
            (cause->step.via && cause->step.via->kind == ITTG_WAIT_DISPLAY) ||
            (span && timeline->names[span->name].category == ITTG_CATEGORY_API));
}

static struct ittg_explanation explain_freeze(const struct ittg_timeline *timeline,
                                              const struct ittg_series *series)
{
    struct ittg_freeze freeze = ittg_freeze_of(timeline, series);
    const struct ittg_frozen_thread *own = ittg_freeze_thread(&freeze, 0);
    const struct ittg_frozen_thread *culprit = own->is_deadlocked
                                                   ? ittg_freeze_thread(&freeze, own->holder)
                                                   : ittg_freeze_culprit(&freeze);
    struct ittg_explanation why = {ittg_freeze_cause(&freeze, culprit), .awaited = own->object};

    ittg_freeze_clear(&freeze);
    return why;
}

struct ittg_explanation ittg_hitch_explain(const struct ittg_explainer *explainer,
                                           const struct ittg_series *series,
                                           const struct ittg_hitch *hitch)
{
    struct ittg_frame_range around = hitch->around;
    struct hitch_query query = {explainer, &series->frames[around.first],
                                .count = around.last - around.first + 1,
                                .own = hitch->index - around.first};

    if (hitch->unfinished)
        return explain_freeze(explainer->timeline, series);
    explainer->recent->visits_left += VISITS_PER_HITCH;
    if (explainer->recent->visits_left < 0)
        return (struct ittg_explanation){0};
    for (size_t i = 0; i < query.count; i++)
        query.paths[i] = path_of(explainer, series, around.first + i);

    struct ittg_explanation why = explain(&query, hitch->typical_ns);
    const struct ittg_frame *frame = &series->frames[hitch->index];
    if (may_lie_in_driver(explainer->timeline, &why.cause)) {
        why.first_uses = ittg_first_uses_between(explainer->timeline, frame->thread,
                                                 frame->begin_ns, frame->end_ns);
        explainer->recent->visits_left -= explainer->timeline->compile_count;
    }
    return why;
}

/* ---- The ordinary frame ---- */

static bool is_waiting(const struct ittg_cause *cause)
{
    return cause->kind == ITTG_CAUSE_WAIT || cause->kind == ITTG_CAUSE_SLEEP;
}

/* Of the parts that are of the same kind and name on all actors, as a job system's are. */
static struct ittg_cause largest_part(const struct ittg_path_tally *tally, bool on_gpu,
                                      bool waits_count)
{
    struct ittg_path_tally merged = {tally->graph, .parts = g_array_copy(tally->parts)};
    struct ittg_cause largest = {0};

    ittg_path_tally_finish(&merged);
    for (guint i = 0; i < merged.parts->len; i++) {
        const struct ittg_cause *cause = &ittg_path_tally_part(&merged, i)->cause;
        if (cause->ns > largest.ns && (cause->kind == ITTG_CAUSE_PASS) == on_gpu &&
            cause->kind != ITTG_CAUSE_PREEMPTION && (waits_count || !is_waiting(cause)))
            largest = *cause;
    }
    ittg_path_tally_clear(&merged);
    return largest;
}

/* The function that holds half of those samples, and of that time; if it is worth naming. */
static struct ittg_cause main_function(const struct ittg_explainer *explainer,
                                       const struct ittg_path_tally *path,
                                       struct sample_filter filter, int64_t work_ns)
{
    size_t samples = 0;

    ittg_culprits_reset(explainer->culprits);
    double sampled_ns = add_samples(explainer->culprits, path, filter, 1, &samples);
    struct ittg_cause function =
        elect_function(explainer, path, filter, MAX(sampled_ns, (double)work_ns) / 2);
    return function.kind && !ittg_culprit_says_little(explainer->timeline, function.function)
               ? function
               : (struct ittg_cause){0};
}

static void judge_thread(const struct ittg_explainer *explainer, const struct ittg_path_tally *path,
                         uint32_t thread, uint32_t frame_thread, struct ittg_usual_costs *costs)
{
    int64_t total_ns = 0, inferred_ns = 0, work_ns = 0;

    for (guint i = 0; i < path->parts->len; i++) {
        const struct ittg_cause *cause = &ittg_path_tally_part(path, i)->cause;
        /* All other threads count together, as a job system's workers should. */
        bool counts = (cause->step.actor == frame_thread) == (thread == frame_thread) &&
                      cause->kind != ITTG_CAUSE_PASS;
        int64_t ns = counts ? cause->ns : 0;
        total_ns += ns;
        inferred_ns += cause->step.inferred ? ns : 0;
        work_ns += cause->kind == ITTG_CAUSE_PREEMPTION ? 0 : ns;
    }
    costs->inferred = 2 * inferred_ns > total_ns;

    const struct ittg_cause *largest = &costs->on_cpu;
    if (largest->kind && largest->kind != ITTG_CAUSE_UNTRACED && 2 * largest->ns >= work_ns &&
        (largest->step.actor == frame_thread) == (thread == frame_thread)) {
        costs->mostly_in = *largest;
    } else {
        costs->mostly_in =
            main_function(explainer, path, (struct sample_filter){ITTG_NO_INDEX, thread}, work_ns);
    }
    if (costs->mostly_in.kind == ITTG_CAUSE_TASK) {
        struct sample_filter in_task = {ittg_span_at(explainer->timeline, largest->place)->name,
                                        ITTG_NO_INDEX};
        costs->within_task = main_function(explainer, path, in_task, largest->ns);
    }
}

struct ittg_usual_costs ittg_explainer_usual_costs(const struct ittg_explainer *explainer,
                                                   const struct ittg_series *series,
                                                   const struct ittg_pacing *pacing)
{
    const struct ittg_frame_figures *typical = &pacing->typical;
    struct ittg_path_tally path = ittg_path_tally_new(explainer->timeline, true);
    struct ittg_path_tally gpu = ittg_path_tally_new(explainer->timeline, false);
    size_t events_per_frame =
        ittg_timeline_all_events(explainer->timeline) / series->frame_count + 1;
    size_t parts = CLAMP(MOST_USUAL_EVENTS / events_per_frame, WINDOW, MOST_USUAL_FRAMES);
    uint64_t most_visits = ittg_self_times_visits(explainer->self_times) + SPARE_VISITS;
    int64_t count = 0;

    if (typical->duration_ns == ITTG_NO_TIME)
        parts = 0;
    /* The first such frame in each of many equal parts of the run. */
    for (size_t part = 0;
         part < parts && ittg_self_times_visits(explainer->self_times) + path.visits < most_visits;
         part++) {
        size_t end = pacing->first + pacing->frames * (part + 1) / parts;
        for (size_t i = pacing->first + pacing->frames * part / parts; i < end; i++) {
            struct ittg_frame_figures figures =
                ittg_frame_meter_measure(explainer->meter, &series->frames[i]);
            if (figures.bound != typical->bound ||
                ittg_hitch_stands_out(figures.duration_ns, typical->duration_ns) ||
                ittg_hitch_stands_out(typical->duration_ns, figures.duration_ns))
                continue;
            ittg_path_tally_add_frame(&path, explainer->self_times, &series->frames[i],
                                      ITTG_WALK_FROM_LATER);
            ittg_path_tally_add_gpu(&gpu, explainer->self_times, series, i);
            count++;
            break;
        }
    }
    ittg_path_tally_finish(&path);
    ittg_path_tally_name_functions(&path);

    struct ittg_usual_costs costs = {
        .on_cpu =
            largest_part(&path, false,
                         typical->bound == ITTG_BOUND_IDLE || typical->bound == ITTG_BOUND_PRESENT),
        .on_gpu = largest_part(&gpu, true, false),
    };
    if (typical->critical_thread != ITTG_NO_INDEX)
        judge_thread(explainer, &path, typical->critical_thread,
                     series->frames[pacing->first + pacing->frames / 2].thread, &costs);
    costs.on_cpu.ns /= MAX(count, 1);
    costs.on_gpu.ns /= MAX(count, 1);
    ittg_path_tally_clear(&path);
    ittg_path_tally_clear(&gpu);
    return costs;
}

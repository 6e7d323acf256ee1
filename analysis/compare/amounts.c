#include "analysis/compare/amounts.h"

#include "analysis/answers/chosen_paths.h"
#include "analysis/answers/explainer.h"
#include "analysis/compare/lasting_names.h"
#include "analysis/wait_kind.h"
#include "util/order.h"

#include <math.h>

/* The worst hitches are explained one by one. Evenly spread ones stand for the rest. */
#define WORST_HITCHES 12
#define OTHER_HITCHES 20

#define SPINNING_PART 4
#define SAMPLED_PART 10 /* Work that rests on samples for more than this part errs as they do. */
#define FULLEST_PART 20
#define SHORTFALL_HEADROOM 2 /* Even the fullest frames may have fallen short. */

#define FIRM_BOUND_SHARE (2.0 / 3)
#define RESTLESS_SHARE 0.9 /* A thread that runs, or is ready to, for this much never rests. */

/* What two runs may differ by in any amount, as a part of the frame. Samples come at the kernel's
 * ticks, and a paced frame can keep step with those, which favours some of its functions. */
static const double least_shares[ITTG_CHANGE_KINDS] = {
    [ITTG_CHANGE_OF_THREAD] = 0.003,       [ITTG_CHANGE_OF_FUNCTION] = 0.01,
    [ITTG_CHANGE_OF_WAIT] = 0.01,          [ITTG_CHANGE_OF_HITCHES] = 0.0002,
    [ITTG_CHANGE_OF_HITCH_CAUSE] = 0.0002,
};

/* The sums for one figure. */
struct tally {
    struct ittg_figure_key key;
    double slices_ns[ITTG_SLICES];
    uint64_t events;
    double squares; /* As in struct ittg_amount. */
    double path_ns;
    double crowded_ns; /* How much of it may be due to waiting for a core. */

    /* The rest is of threads. */
    double sampled_ns;  /* How much of the work rests on samples. */
    double restless_ns; /* The waits for a core of those that never rest. */
    double shortfall_ns;
};

struct wait_place {
    uint32_t actor;
    enum ittg_wait_kind kind;
    const char *site;
};

struct gathering {
    struct ittg_added_run *run;
    struct ittg_lasting_names names;
    GHashTable *tallies;  /* A set. Equal names in their keys are at one address. */
    GHashTable *by_place; /* From struct wait_place to a tally. */
};

static guint hash_key(const void *data)
{
    const struct ittg_figure_key *key = data;
    return g_direct_hash(key->name) * 31 + g_direct_hash(key->thread) + key->kind;
}

static gboolean keys_are_equal(const void *left, const void *right)
{
    const struct ittg_figure_key *a = left, *b = right;
    return a->name == b->name && a->thread == b->thread && a->kind == b->kind;
}

static guint hash_place(const void *data)
{
    const struct wait_place *place = data;
    return (g_direct_hash(place->site) * 31 + place->actor) * 31 + place->kind;
}

static gboolean places_are_equal(const void *left, const void *right)
{
    const struct wait_place *a = left, *b = right;
    return a->site == b->site && a->actor == b->actor && a->kind == b->kind;
}

static struct tally *tally_of(struct gathering *gathering, struct ittg_figure_key key)
{
    struct tally *tally = g_hash_table_lookup(gathering->tallies, &key);

    if (!tally) {
        tally = g_new0(struct tally, 1);
        tally->key = key;
        g_hash_table_add(gathering->tallies, tally);
    }
    return tally;
}

static void add_event(struct tally *tally, size_t slice, double ns)
{
    tally->slices_ns[slice] += ns;
    tally->squares += ns * ns;
    tally->events++;
}

struct ittg_figure_key ittg_thread_work_key(const struct ittg_thread_group *thread)
{
    static const char no_name[] = "";
    return (struct ittg_figure_key){ITTG_CHANGE_OF_THREAD, .name = no_name, .thread = thread,
                                    .gated = true};
}

static bool fills_frames(const struct ittg_graph_wait *wait)
{
    return wait->kind != ITTG_WAIT_LOCK && !ittg_wait_kinds[wait->kind].on_file;
}

/* These three take the actor of a thread that has a group. */

static struct tally *tally_of_thread(struct gathering *gathering, uint32_t actor)
{
    return tally_of(gathering, ittg_thread_work_key(ittg_lasting_thread(&gathering->names, actor)));
}

static struct tally *tally_of_sample(struct gathering *gathering, uint32_t actor,
                                     const struct ittg_stack_sample *sample)
{
    return tally_of(gathering, (struct ittg_figure_key){
                                   ITTG_CHANGE_OF_FUNCTION,
                                   .name = ittg_lasting_culprit(&gathering->names, sample->frame),
                                   .thread = ittg_lasting_thread(&gathering->names, actor)});
}

static struct tally *tally_of_wait(struct gathering *gathering, uint32_t actor,
                                   const struct ittg_graph_wait *wait)
{
    struct wait_place place = {actor, .kind = wait->kind,
                               .site = ittg_wait_site(&gathering->names.sites, actor, wait)};
    struct tally *tally = g_hash_table_lookup(gathering->by_place, &place);

    if (!tally) {
        tally = tally_of(gathering, (struct ittg_figure_key){
                                        ITTG_CHANGE_OF_WAIT,
                                        .name = ittg_lasting_wait(&gathering->names, actor, wait),
                                        .thread = ittg_lasting_thread(&gathering->names, actor),
                                        .fills_frames = fills_frames(wait)});
        g_hash_table_insert(gathering->by_place, g_memdup2(&place, sizeof(place)), tally);
    }
    return tally;
}

/* ---- Threads ---- */

static bool is_on_record(const struct ittg_graph_wait *wait)
{
    return wait->source != ITTG_WAIT_FROM_TIMING;
}

/* The watcher sees waits only while a frame is overdue. Those for a file are then its cause, and
 * the rest would seem to come and go with the hitches. */
static bool is_always_seen(const struct ittg_graph_wait *wait)
{
    if (wait->source != ITTG_WAIT_FROM_RECORD || !(wait->recorded->flags & ITTG_WAIT_ESTIMATED))
        return is_on_record(wait);
    return wait->kind == ITTG_WAIT_SPIN || wait->kind == ITTG_WAIT_CLOCK_SPIN ||
           ittg_wait_kinds[wait->kind].on_file;
}

/* Adds each sample to its function and to `working`; or, if the thread spun in a wait, only to
 * `waiting`. */
static void add_samples(struct gathering *gathering, uint32_t index, struct tally *working,
                        struct tally *waiting)
{
    const struct ittg_slices *slices = &gathering->run->slices;
    const struct ittg_actor *actor = &gathering->run->graph->actors[index];
    size_t next = 0;

    for (size_t i = 0; actor->sampled && i < actor->sampled->sample_count; i++) {
        const struct ittg_stack_sample *sample = &actor->sampled->samples[i];
        size_t slice = ittg_slices_at(slices, sample->time_ns - 1);
        if (slice == slices->count)
            continue;
        while (next < actor->wait_count && actor->waits[next].end_ns < sample->time_ns)
            next++;
        if (next < actor->wait_count && actor->waits[next].begin_ns < sample->time_ns &&
            is_on_record(&actor->waits[next])) {
            add_event(waiting, slice, sample->weight_ns);
        } else {
            add_event(working, slice, sample->weight_ns);
            add_event(tally_of_sample(gathering, index, sample), slice, sample->weight_ns);
        }
    }
}

/* Work that goes on until a deadline gets less done on a busy machine. Its frames then fall short
 * of the fullest ones, which only a thread that ends frames has readings to show. */
static double shortfall_ns(const struct ittg_added_run *run, uint32_t actor, double ran_ns)
{
    const struct ittg_track *track =
        ittg_actor_has_track(run->graph, actor) ? &run->graph->timeline->tracks[actor] : NULL;
    g_autoptr(GArray) steps_ns = g_array_new(false, false, sizeof(int64_t));

    for (size_t i = 1; track && i < track->times_count; i++) {
        int64_t ns = MAX(track->times[i].running_ns - track->times[i - 1].running_ns, 0);
        if (ittg_slices_at(&run->slices, track->times[i].time_ns - 1) < run->slices.count)
            g_array_append_val(steps_ns, ns);
    }
    if (!steps_ns->len)
        return 0;
    g_array_sort(steps_ns, ittg_compare_times);
    int64_t fullest_ns =
        g_array_index(steps_ns, int64_t, steps_ns->len - 1 - steps_ns->len / FULLEST_PART);
    return fmax(SHORTFALL_HEADROOM * ((double)fullest_ns * steps_ns->len - ran_ns), 0);
}

/* Work is time on a core, less spinning. The clock is exact, but only samples show the spinning, so
 * this takes whichever way rests on fewer of them. */
static void add_work(struct gathering *gathering, uint32_t actor)
{
    struct ittg_added_run *run = gathering->run;
    const struct ittg_slices *slices = &run->slices;
    struct tally working = {0}, waiting = {0};
    double running_ns[ITTG_SLICES] = {0}, queued_ns[ITTG_SLICES] = {0};

    add_samples(gathering, actor, &working, &waiting);
    bool has_clock = ittg_slices_add_clock(slices, run->graph, actor, running_ns, queued_ns);
    double ran_ns = ittg_slices_sum(slices, running_ns);
    double stood_ns = ittg_slices_sum(slices, queued_ns);
    if (ran_ns <= 0 && !working.events)
        return;

    struct tally *thread = tally_of_thread(gathering, actor);
    bool by_clock = has_clock && waiting.squares <= working.squares;
    const struct tally *used = by_clock ? &waiting : &working;
    for (size_t i = 0; i < slices->count; i++)
        thread->slices_ns[i] +=
            by_clock ? running_ns[i] - waiting.slices_ns[i] : working.slices_ns[i];
    thread->squares += used->squares;
    thread->sampled_ns += ittg_slices_sum(slices, used->slices_ns);
    thread->events = slices->frame_count;
    /* A thread that spins gives up some spinning on a busy machine, and none of its work. */
    if (ittg_slices_sum(slices, waiting.slices_ns) * SPINNING_PART <= ran_ns) {
        thread->shortfall_ns += fmin(stood_ns, shortfall_ns(run, actor, ran_ns));
        if (ran_ns + stood_ns >= RESTLESS_SHARE * slices->total_ns)
            thread->restless_ns += stood_ns;
    }
    run->facts.shows[ITTG_CHANGE_OF_THREAD] = true;
    run->facts.shows[ITTG_CHANGE_OF_FUNCTION] |= working.events || waiting.events;
}

static void add_waits(struct gathering *gathering, uint32_t index)
{
    struct ittg_added_run *run = gathering->run;
    const struct ittg_actor *actor = &run->graph->actors[index];

    for (size_t i = ittg_actor_find_wait(actor, run->selection->begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < run->selection->end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        if (!is_always_seen(wait))
            continue;
        struct tally *tally = tally_of_wait(gathering, index, wait);
        tally->events +=
            ittg_slices_spread(&run->slices, wait->begin_ns, wait->end_ns,
                               (double)(wait->end_ns - wait->begin_ns), tally->slices_ns) > 0;
        tally->crowded_ns = run->slices.queued_ns;
        run->facts.shows[ITTG_CHANGE_OF_WAIT] = true;
    }
}

/* ---- The critical path ---- */

static void add_work_on_path(struct gathering *gathering, const struct ittg_path_step *step)
{
    const struct ittg_actor *actor = &gathering->run->graph->actors[step->actor];
    const struct ittg_sampled_thread *thread = actor->sampled;

    tally_of_thread(gathering, step->actor)->path_ns +=
        (double)(step->end_ns - step->begin_ns -
                 ittg_actor_preempted_ns(actor, step->begin_ns, step->end_ns));
    for (size_t i = thread ? ittg_profile_find_sample(thread, step->begin_ns + 1) : 0;
         thread && i < thread->sample_count && thread->samples[i].time_ns <= step->end_ns; i++)
        tally_of_sample(gathering, step->actor, &thread->samples[i])->path_ns +=
            thread->samples[i].weight_ns;
}

static void add_wait_on_path(struct gathering *gathering, uint32_t actor,
                             const struct ittg_graph_wait *wait, const struct ittg_path_step *step)
{
    if (is_always_seen(wait) && ittg_lasting_thread(&gathering->names, actor))
        tally_of_wait(gathering, actor, wait)->path_ns += (double)(step->end_ns - step->begin_ns);
}

/* A wait for another thread's work or the GPU's is only the sign of that work, and takes none of
 * the path. One that nobody ended does, and so does one for a lock that was in the way. */
static void add_paths(struct gathering *gathering)
{
    const struct ittg_wait_graph *graph = gathering->run->graph;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct ittg_path_step));
    struct ittg_chosen_paths paths = ittg_chosen_paths_new(gathering->run->selection);

    while (ittg_chosen_paths_next(&paths)) {
        ittg_walk_frame(graph, &paths.frame, paths.start, steps);
        for (guint i = 0; i < steps->len; i++) {
            const struct ittg_path_step *step = &g_array_index(steps, struct ittg_path_step, i);
            if (!step->wait && ittg_lasting_thread(&gathering->names, step->actor))
                add_work_on_path(gathering, step);
            else if (step->wait &&
                     (step->wait->waker == ITTG_NO_INDEX || step->wait->kind == ITTG_WAIT_DISPLAY))
                add_wait_on_path(gathering, step->actor, step->wait, step);
            if (step->via && step->via->incidental)
                add_wait_on_path(gathering, step->via_actor, step->via, step);
        }
    }
}

/* ---- Hitches and the bound ---- */

static double excess_of(const struct ittg_hitch *hitch)
{
    return (double)(hitch->duration_ns - hitch->typical_ns);
}

/* The hitch stands for `weight` of them. */
static void add_hitch_cause(struct gathering *gathering, const struct ittg_explainer *explainer,
                            const struct ittg_hitch *hitch, size_t weight, struct tally *all)
{
    const struct ittg_added_run *run = gathering->run;
    struct ittg_cause cause = ittg_hitch_explain(explainer, run->selection->series, hitch).cause;
    double ns = (double)weight * excess_of(hitch);

    if (cause.kind == ITTG_CAUSE_PREEMPTION) {
        all->crowded_ns += ns;
    } else if (cause.kind) {
        struct tally *tally = tally_of(
            gathering, (struct ittg_figure_key){
                           ITTG_CHANGE_OF_HITCH_CAUSE,
                           .name = ittg_lasting_hitch_cause(&gathering->names, &cause),
                           .thread = ittg_lasting_thread(&gathering->names, cause.step.actor)});
        size_t slice = ittg_slices_of_frame(&run->slices, hitch->index);
        add_event(tally, slice, ns);
        tally->events += weight - 1;
        tally->crowded_ns += ns - ns / run->slices.crowding[slice];
    }
}

static void add_hitches(struct gathering *gathering, const struct ittg_explainer *explainer)
{
    struct ittg_added_run *run = gathering->run;
    g_autoptr(GArray) found = ittg_hitches_find(run->selection);
    struct tally *all =
        tally_of(gathering, (struct ittg_figure_key){ITTG_CHANGE_OF_HITCHES, .name = "hitches"});
    size_t stride = (found->len - MIN(found->len, WORST_HITCHES)) / OTHER_HITCHES + 1;

    g_array_sort(found, ittg_hitch_compare);
    for (size_t i = 0; i < found->len; i++) {
        const struct ittg_hitch *hitch = &g_array_index(found, struct ittg_hitch, i);
        add_event(all, ittg_slices_of_frame(&run->slices, hitch->index), excess_of(hitch));
        if (i < WORST_HITCHES)
            add_hitch_cause(gathering, explainer, hitch, 1, all);
        else if ((i - WORST_HITCHES) % stride == 0)
            add_hitch_cause(gathering, explainer, hitch, MIN(stride, found->len - i), all);
    }
    run->facts.shows[ITTG_CHANGE_OF_HITCHES] = run->facts.shows[ITTG_CHANGE_OF_HITCH_CAUSE] = true;
}

/* A verdict that waiting for a core may have decided says nothing of the program. */
static void add_bound(struct gathering *gathering, const struct ittg_explainer *explainer)
{
    struct ittg_added_run *run = gathering->run;
    struct ittg_pacing pacing = ittg_pacing_of(explainer->meter, run->selection);

    if (pacing.bound_share < FIRM_BOUND_SHARE)
        return;
    run->facts.bound = ittg_bound_name(pacing.typical.bound);
    if (pacing.typical.bound == ITTG_BOUND_CPU && pacing.typical.critical_thread != ITTG_NO_INDEX)
        run->facts.critical_thread =
            ittg_lasting_thread(&gathering->names, pacing.typical.critical_thread);
}

/* ---- Figures ---- */

static struct ittg_amount amount_in(const struct ittg_run_facts *run, enum ittg_change_kind kind)
{
    return (struct ittg_amount){.least_ns = least_shares[kind] * run->frame_ns,
                                .is_rare = kind >= ITTG_CHANGE_OF_HITCHES};
}

struct ittg_run_figure ittg_amount_of_nothing(const struct ittg_run_facts *run,
                                              enum ittg_change_kind kind)
{
    struct ittg_amount amount = amount_in(run, kind);

    amount.slice_count = MIN(run->frames, ITTG_STRETCHES);
    amount.slice_frames = (size_t[ITTG_STRETCHES]){1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    amount.slices_ns = (double[ITTG_STRETCHES]){0};
    return ittg_noise_summarise_amount(&amount);
}

static struct ittg_course *course_of(const struct ittg_slices *slices, const struct tally *tally)
{
    struct ittg_course *course = g_new(struct ittg_course, 1);
    double total_ns = ittg_slices_sum(slices, tally->slices_ns);

    *course = (struct ittg_course){slices->frame_count, true,
                                   .sample_ns = tally->squares / fmax(total_ns, 1)};
    for (size_t i = 0; i < ITTG_SLICES; i++) {
        size_t slice = i * slices->count / ITTG_SLICES;
        double ns = tally->slices_ns[slice] / (double)slices->frames[slice];
        course->value_ns[i] = (float)ns;
        course->sure_ns[i] =
            (float)(tally->crowded_ns > 0 ? ittg_slices_sure_ns(slices, slice, ns) : ns);
    }
    for (size_t i = 0; i <= ITTG_SLICES; i++)
        course->frames[i] = (uint32_t)(slices->first_frame + slices->frame_count * i / ITTG_SLICES);
    return course;
}

/* A thread that never rests, and that the frames do not wait for, takes whatever time there is. One
 * that has no samples may be spinning, and then does too. */
static double time_denied_ns(const struct gathering *gathering, const struct tally *tally)
{
    const struct ittg_added_run *run = gathering->run;
    struct ittg_figure_key key = ittg_thread_work_key(tally->key.thread);
    const struct tally *thread = g_hash_table_lookup(gathering->tallies, &key);
    bool sets_rate = thread->path_ns * ITTG_PATH_PART >= run->slices.total_ns;
    bool is_steady = sets_rate && run->facts.shows[ITTG_CHANGE_OF_FUNCTION];

    return fmax(thread->shortfall_ns, is_steady ? 0 : thread->restless_ns) *
           ittg_slices_sum(&run->slices, tally->slices_ns) /
           fmax(ittg_slices_sum(&run->slices, thread->slices_ns), 1);
}

static void add_figure(const struct gathering *gathering, struct tally *tally)
{
    const struct ittg_added_run *run = gathering->run;
    const struct ittg_slices *slices = &run->slices;
    enum ittg_change_kind kind = tally->key.kind;
    struct ittg_amount amount = amount_in(&run->facts, kind);

    amount.slice_count = slices->count;
    amount.slice_frames = slices->frames;
    amount.slices_ns = tally->slices_ns;
    amount.events = tally->events;
    amount.squares = tally->squares;
    if (tally->sampled_ns * SAMPLED_PART > ittg_slices_sum(slices, tally->slices_ns))
        amount.least_ns = amount_in(&run->facts, ITTG_CHANGE_OF_FUNCTION).least_ns;
    if (kind == ITTG_CHANGE_OF_THREAD || kind == ITTG_CHANGE_OF_FUNCTION)
        tally->crowded_ns = time_denied_ns(gathering, tally);

    struct ittg_measured measured = {ittg_noise_summarise_amount(&amount),
                                     .path_ns = tally->path_ns / (double)slices->frame_count};
    measured.figure.slowdown = tally->crowded_ns / (double)slices->frame_count;
    if (!amount.is_rare && !tally->key.fills_frames &&
        slices->frame_count >= ITTG_SCENE_LEAST_SAMPLES)
        measured.course = course_of(slices, tally);
    ittg_measures_add(run, tally->key, measured);
}

void ittg_amounts_measure(struct ittg_added_run *run)
{
    struct ittg_explainer explainer = ittg_explainer_new(run->graph->timeline);
    struct gathering gathering = {
        run, ittg_lasting_names_new(run),
        g_hash_table_new_full(hash_key, keys_are_equal, g_free, NULL),
        g_hash_table_new_full(hash_place, places_are_equal, g_free, NULL)};
    GHashTableIter tallies;
    void *tally;

    run->facts.frames = run->slices.frame_count;
    run->facts.frame_ns = run->slices.total_ns / (double)run->slices.frame_count;
    for (uint32_t i = 0; i < run->graph->actor_count; i++) {
        if (!ittg_lasting_thread(&gathering.names, i))
            continue;
        add_work(&gathering, i);
        add_waits(&gathering, i);
    }
    add_paths(&gathering);
    add_hitches(&gathering, &explainer);
    add_bound(&gathering, &explainer);

    for (g_hash_table_iter_init(&tallies, gathering.tallies);
         g_hash_table_iter_next(&tallies, &tally, NULL);) {
        if (((struct tally *)tally)->events)
            add_figure(&gathering, tally);
    }
    g_hash_table_unref(gathering.by_place);
    g_hash_table_unref(gathering.tallies);
    ittg_lasting_names_clear(&gathering.names);
    ittg_explainer_clear(&explainer);
}

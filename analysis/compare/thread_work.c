#include "analysis/compare/thread_work.h"

#include "analysis/answers/chosen_paths.h"
#include "analysis/percentiles.h"
#include "analysis/wait_kind.h"

#include <math.h>

#define SPINNING_PART 4    /* A thread spins if over this part of its time is in waits. */
#define RESTLESS_SHARE 0.9 /* A thread that runs, or is ready to, for this much never rests. */
#define FULLEST_PERCENT 95
#define SHORTFALL_HEADROOM 2 /* Even the fullest frames may have fallen short. */

/* ---- Work and waits ---- */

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

/* A sample in a wait that blocks has fallen on the call's way in or out, which is work. */
static bool may_spin(const struct ittg_graph_wait *wait)
{
    if (wait->source != ITTG_WAIT_FROM_RECORD)
        return is_on_record(wait);
    return wait->recorded->kind == ITTG_WAIT_SPIN || wait->kind == ITTG_WAIT_CLOCK_SPIN ||
           wait->kind == ITTG_WAIT_LOCK;
}

/* Each function once, though it may be on the stack many times. */
static void add_callers(struct ittg_tallies *tallies, uint32_t actor,
                        const struct ittg_stack_sample *sample, size_t slice)
{
    const struct ittg_stack_frame *frames = tallies->run->graph->timeline->profile->frames;
    struct ittg_figure_key key = {ITTG_CHANGE_OF_CALLER,
                                  .thread = ittg_lasting_thread(&tallies->names, actor)};

    for (uint32_t frame = sample->frame; frame != ITTG_NO_INDEX; frame = frames[frame].caller) {
        key.name = ittg_lasting_caller(&tallies->names, frame);
        struct ittg_tally *tally = key.name ? ittg_tally_of(tallies, key) : NULL;
        if (!tally || tally->last_sample == sample)
            continue;
        for (uint32_t outer = frame; !tally->events && outer != ITTG_NO_INDEX;
             outer = frames[outer].caller)
            tally->key.depth++;
        tally->last_sample = sample;
        ittg_tally_add_event(tally, slice, sample->weight_ns);
    }
}

/* Adds each sample to its function and to `working`; or, if the thread spun in a wait, only to
 * `waiting`. */
static void add_samples(struct ittg_tallies *tallies, uint32_t index, struct ittg_tally *working,
                        struct ittg_tally *waiting)
{
    const struct ittg_slices *slices = &tallies->run->slices;
    const struct ittg_actor *actor = &tallies->run->graph->actors[index];
    size_t next = 0;

    for (size_t i = 0; actor->sampled && i < actor->sampled->sample_count; i++) {
        const struct ittg_stack_sample *sample = &actor->sampled->samples[i];
        size_t slice = ittg_slices_at(slices, sample->time_ns - 1);
        if (slice == slices->count)
            continue;
        while (next < actor->wait_count && actor->waits[next].end_ns < sample->time_ns)
            next++;
        if (next < actor->wait_count && actor->waits[next].begin_ns < sample->time_ns &&
            may_spin(&actor->waits[next])) {
            ittg_tally_add_event(waiting, slice, sample->weight_ns);
        } else {
            ittg_tally_add_event(working, slice, sample->weight_ns);
            ittg_tally_add_event(ittg_tally_of_sample(tallies, index, sample), slice,
                                 sample->weight_ns);
            add_callers(tallies, index, sample, slice);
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
    int64_t fullest_ns =
        ittg_percentile_of((const int64_t *)steps_ns->data, steps_ns->len, FULLEST_PERCENT);
    return fmax(SHORTFALL_HEADROOM * ((double)fullest_ns * steps_ns->len - ran_ns), 0);
}

/* Work is time on a core, less spinning. The clock is exact, but only samples show the spinning, so
 * this takes whichever way rests on fewer of them. */
static void add_work(struct ittg_tallies *tallies, uint32_t actor)
{
    struct ittg_added_run *run = tallies->run;
    const struct ittg_slices *slices = &run->slices;
    struct ittg_tally working = {0}, waiting = {0};
    double running_ns[ITTG_SLICES] = {0}, queued_ns[ITTG_SLICES] = {0};

    add_samples(tallies, actor, &working, &waiting);
    bool has_clock = ittg_slices_add_clock(slices, run->graph, actor, running_ns, queued_ns);
    double ran_ns = ittg_slices_sum(slices, running_ns);
    double stood_ns = ittg_slices_sum(slices, queued_ns);
    if (ran_ns <= 0 && !working.events)
        return;

    struct ittg_tally *thread = ittg_tally_of_thread(tallies, actor);
    bool by_clock = has_clock && waiting.squares <= working.squares;
    const struct ittg_tally *used = by_clock ? &waiting : &working;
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

static void add_waits(struct ittg_tallies *tallies, uint32_t index)
{
    struct ittg_added_run *run = tallies->run;
    const struct ittg_actor *actor = &run->graph->actors[index];

    for (size_t i = ittg_actor_find_wait(actor, run->selection->begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < run->selection->end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        if (!is_always_seen(wait))
            continue;
        struct ittg_tally *tally = ittg_tally_of_wait(tallies, index, wait);
        tally->events +=
            ittg_slices_spread(&run->slices, wait->begin_ns, wait->end_ns,
                               (double)(wait->end_ns - wait->begin_ns), tally->slices_ns) > 0;
        tally->crowded_ns = run->slices.queued_ns;
        run->facts.shows[ITTG_CHANGE_OF_WAIT] = true;
    }
}

/* ---- The critical path ---- */

static void add_work_on_path(struct ittg_tallies *tallies, const struct ittg_path_step *step)
{
    const struct ittg_actor *actor = &tallies->run->graph->actors[step->actor];
    const struct ittg_sampled_thread *thread = actor->sampled;

    ittg_tally_of_thread(tallies, step->actor)->path_ns +=
        (double)(step->end_ns - step->begin_ns -
                 ittg_actor_preempted_ns(actor, step->begin_ns, step->end_ns));
    for (size_t i = thread ? ittg_profile_find_sample(thread, step->begin_ns + 1) : 0;
         thread && i < thread->sample_count && thread->samples[i].time_ns <= step->end_ns; i++)
        ittg_tally_of_sample(tallies, step->actor, &thread->samples[i])->path_ns +=
            thread->samples[i].weight_ns;
}

static void add_wait_on_path(struct ittg_tallies *tallies, uint32_t actor,
                             const struct ittg_graph_wait *wait, const struct ittg_path_step *step)
{
    if (is_always_seen(wait) && ittg_lasting_thread(&tallies->names, actor))
        ittg_tally_of_wait(tallies, actor, wait)->path_ns +=
            (double)(step->end_ns - step->begin_ns);
}

/* A wait for another thread's work or the GPU's is only the sign of that work, and takes none of
 * the path. One that nobody ended does, and so does one for a lock that was in the way. */
static void add_paths(struct ittg_tallies *tallies)
{
    const struct ittg_wait_graph *graph = tallies->run->graph;
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct ittg_path_step));
    struct ittg_chosen_paths paths = ittg_chosen_paths_new(tallies->run->selection);

    while (ittg_chosen_paths_next(&paths)) {
        ittg_walk_frame(graph, &paths.frame, paths.start, steps);
        for (guint i = 0; i < steps->len; i++) {
            const struct ittg_path_step *step = &g_array_index(steps, struct ittg_path_step, i);
            if (!step->wait && ittg_lasting_thread(&tallies->names, step->actor))
                add_work_on_path(tallies, step);
            else if (step->wait &&
                     (step->wait->waker == ITTG_NO_INDEX || step->wait->kind == ITTG_WAIT_DISPLAY))
                add_wait_on_path(tallies, step->actor, step->wait, step);
            if (step->via && step->via->incidental)
                add_wait_on_path(tallies, step->via_actor, step->via, step);
        }
    }
}

void ittg_thread_work_tally(struct ittg_tallies *tallies)
{
    for (uint32_t i = 0; i < tallies->run->graph->actor_count; i++) {
        if (ittg_lasting_thread(&tallies->names, i)) {
            add_work(tallies, i);
            add_waits(tallies, i);
        }
    }
    add_paths(tallies);
}

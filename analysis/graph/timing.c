/*
 * The fallback for what no record shows: spinning, raw system calls, and captures that were made
 * without the hooks. A thread that waited is taken to have waited for whatever worked meanwhile.
 */
#include "analysis/graph/steps.h"
#include "analysis/query.h"
#include "util/order.h"

#define MOST_SUSPECTS 64 /* Of a process's actors, only the busiest are tried as wakers. */
#define MOST_DEPTH 32
#define LEAST_NAPS 3
#define LEAST_IDLE_NS 50000
#define WAKE_NS 200000 /* The longest that a thread takes to go on once it is woken. */

/* Samples and totals are sparse, so a thread's load is judged over at least this long. */
#define LOAD_WINDOW_NS 20000000

struct suspect {
    uint32_t process;
    uint32_t actor;
    int64_t worked_ns;
    const struct ittg_lane *jobs; /* Its outermost tasks; or NULL. */
};

struct suspects {
    const struct ittg_wait_graph *graph;
    const struct suspect *all;
    size_t count;
};

/* ---- How much an actor worked ---- */

/* A span around the thread's whole loop is no job, and a function may hide a wait. */
static const struct ittg_lane *jobs_of(const struct ittg_wait_graph *graph, uint32_t actor)
{
    if (!ittg_actor_has_track(graph, actor) || ittg_actor_is_queue(graph, actor))
        return NULL;

    const struct ittg_track *track = &graph->timeline->tracks[actor];
    uint32_t depth = 0;
    while (depth + 1 < track->lane_count && track->lanes[depth].span_count == 1 &&
           track->lanes[depth + 1].span_count > 1)
        depth++;
    return track->lane_count &&
                   track->lanes[depth].categories & ITTG_CATEGORY_BIT(ITTG_CATEGORY_TASK)
               ? &track->lanes[depth]
               : NULL;
}

static int64_t in_jobs_ns(const struct ittg_lane *jobs, int64_t begin_ns, int64_t end_ns)
{
    int64_t total_ns = 0;

    for (size_t i = ittg_lane_find_span(jobs, 0, begin_ns);
         i < jobs->span_count && jobs->spans[i].begin_ns < end_ns; i++)
        total_ns += MIN(jobs->spans[i].end_ns, end_ns) - MAX(jobs->spans[i].begin_ns, begin_ns);
    return total_ns;
}

static double ready_at(const struct ittg_sampled_thread *thread, int64_t ns)
{
    size_t next = ITTG_FIRST_AT_LEAST(thread->totals, thread->totals_count - 1, time_ns, ns);
    const struct ittg_thread_times *to = &thread->totals[next], *from = next ? to - 1 : to;
    double to_ns = (double)(to->running_ns + MAX(to->queued_ns, 0));
    double from_ns = (double)(from->running_ns + MAX(from->queued_ns, 0));

    return ns >= to->time_ns || from == to
               ? to_ns
               : to_ns - (to_ns - from_ns) * (double)(to->time_ns - ns) /
                             (double)(to->time_ns - from->time_ns);
}

int64_t ittg_thread_ready_ns(const struct ittg_sampled_thread *thread, int64_t begin_ns,
                             int64_t end_ns)
{
    int64_t total_ns = 0;

    if (!thread)
        return 0;
    if (thread->totals_count > 1)
        return (int64_t)CLAMP(ready_at(thread, end_ns) - ready_at(thread, begin_ns), 0,
                              (double)ITTG_MAX_NS);
    for (size_t i = ittg_profile_find_sample(thread, begin_ns);
         i < thread->sample_count && thread->samples[i].time_ns < end_ns; i++)
        total_ns += thread->samples[i].weight_ns;
    return total_ns;
}

/* The share of a time in which a thread worked. One that spins is running, but not working. */
static double load_of(const struct ittg_actor *actor, int64_t begin_ns, int64_t end_ns)
{
    int64_t length_ns = MAX(end_ns - begin_ns, 1);
    int64_t margin_ns = MAX(LOAD_WINDOW_NS - length_ns, 0) / 2;
    double ready =
        (double)ittg_thread_ready_ns(actor->sampled, begin_ns - margin_ns, end_ns + margin_ns) /
        (double)(length_ns + 2 * margin_ns);
    double unblocked =
        1 - (double)ittg_actor_waited_ns(actor, begin_ns, end_ns) / (double)length_ns;

    return MIN(ready, unblocked);
}

/* ITTG_NO_INDEX if no other thread worked at all. */
static uint32_t busiest_thread(const struct suspects *suspects, uint32_t waiter, int64_t begin_ns,
                               int64_t end_ns, double *most)
{
    uint32_t busiest = ITTG_NO_INDEX;

    *most = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *each = &suspects->all[i];
        double load = load_of(&suspects->graph->actors[each->actor], begin_ns, end_ns);
        if (each->actor != waiter && load > *most) {
            *most = load;
            busiest = each->actor;
        }
    }
    return busiest;
}

/* ---- Spinning, and waits that only the watcher saw ---- */

static bool has_unseen_waker(const struct ittg_graph_wait *wait)
{
    if (wait->source != ITTG_WAIT_FROM_RECORD || wait->waker != ITTG_NO_INDEX)
        return false;
    return wait->kind == ITTG_WAIT_SPIN ||
           (wait->recorded->flags & ITTG_WAIT_ESTIMATED &&
            (wait->kind == ITTG_WAIT_FUTEX || wait->kind == ITTG_WAIT_LOCK ||
             wait->kind == ITTG_WAIT_EVENT ||
             (wait->kind == ITTG_WAIT_UNKNOWN && wait->name == ITTG_NO_INDEX)));
}

/* The last moment by then at which the actor was in no wait. */
static int64_t last_worked_ns(const struct ittg_actor *actor, int64_t ns)
{
    size_t next = ittg_actor_find_wait(actor, ns);
    return next < actor->wait_count ? MIN(actor->waits[next].begin_ns, ns) : ns;
}

/* Of the threads that worked for much of the wait, it takes the one that did so last. */
static void blame_last_worker(const struct suspects *suspects, uint32_t waiter,
                              struct ittg_graph_wait *wait, double least_load)
{
    double most = 0;

    for (size_t i = 0; i < suspects->count; i++) {
        const struct ittg_actor *actor = &suspects->graph->actors[suspects->all[i].actor];
        double load = load_of(actor, wait->begin_ns, wait->end_ns);
        if (suspects->all[i].actor == waiter || load < least_load)
            continue;
        int64_t ns = last_worked_ns(actor, wait->end_ns);
        if (ns > wait->woken_ns || (ns == wait->woken_ns && load > most)) {
            ittg_graph_wait_set_waker(wait, suspects->all[i].actor, ns);
            wait->inferred = true;
            most = load;
        }
    }
}

/* How many waits from the first are naps at one place, with next to no work between them. */
static size_t count_naps(const struct ittg_graph_wait *first, size_t most)
{
    size_t count = 0;

    for (const struct ittg_graph_wait *nap = first; count < most; nap++, count++) {
        if (nap->kind != ITTG_WAIT_SLEEP || nap->source != ITTG_WAIT_FROM_RECORD ||
            nap->recorded->frame != first->recorded->frame ||
            (count && nap->begin_ns - nap[-1].end_ns > LEAST_IDLE_NS))
            break;
    }
    return count;
}

/* A thread that naps again and again polls for something. A limiter's naps look the same, so it
 * takes a thread that hardly rested meanwhile to make them a spin. */
static void merge_naps(const struct suspects *suspects, uint32_t waiter)
{
    struct ittg_actor *actor = &suspects->graph->actors[waiter];
    GArray *waits = ittg_graph_waits_new();

    for (size_t i = 0, naps; i < actor->wait_count; i += MAX(naps, 1)) {
        struct ittg_graph_wait run = actor->waits[i];
        naps = count_naps(&actor->waits[i], actor->wait_count - i);
        if (naps >= LEAST_NAPS) {
            run.end_ns = actor->waits[i + naps - 1].end_ns;
            run.kind = ITTG_WAIT_SPIN;
            blame_last_worker(suspects, waiter, &run, 0.75);
        }
        if (naps >= LEAST_NAPS && run.inferred)
            g_array_append_val(waits, run);
        else
            g_array_append_vals(waits, &actor->waits[i], (guint)MAX(naps, 1));
    }
    actor->wait_count = 0;
    ittg_actor_add_waits(actor, waits);
}

static void find_unseen_wakers(const struct suspects *suspects, uint32_t waiter)
{
    const struct ittg_actor *actor = &suspects->graph->actors[waiter];

    if (actor->is_hooked && suspects->count > 1)
        merge_naps(suspects, waiter);
    for (size_t i = 0; i < actor->wait_count; i++) {
        struct ittg_graph_wait *wait = &actor->waits[i];
        if (!has_unseen_waker(wait))
            continue;
        wait->incidental = wait->kind != ITTG_WAIT_SPIN;
        blame_last_worker(suspects, waiter, wait, 0.25);
    }
}

/* ---- A frame's thread that slept, somewhere between two readings of its clock ---- */

struct gap {
    int64_t end_ns;
    int64_t length_ns;
};

struct hidden_sleep {
    const struct suspects *suspects;
    uint32_t sleeper;
    int64_t length_ns;
    /* Of the times in which it recorded nothing: the longest, and the shortest that holds it. */
    struct gap longest, tightest;
    struct ittg_graph_wait wait; /* The best explanation so far. */
};

/* When the suspect last finished a job or a submission by that time; or ITTG_NO_TIME. */
static int64_t last_finish_ns(const struct ittg_wait_graph *graph, const struct suspect *suspect,
                              int64_t ns)
{
    const struct ittg_actor *actor = &graph->actors[suspect->actor];

    if (suspect->jobs) {
        size_t ended = ittg_lane_find_span(suspect->jobs, 0, ns + 1);
        return ended ? suspect->jobs->spans[ended - 1].end_ns : ITTG_NO_TIME;
    }
    if (actor->tid)
        return ITTG_NO_TIME;

    /* A GL driver may block for any pass, also of work that is yet to be submitted. */
    const struct ittg_track *queue = &graph->timeline->tracks[suspect->actor];
    int64_t last_ns = ITTG_NO_TIME;
    for (uint32_t depth = 0; depth < MIN(queue->lane_count, MOST_DEPTH); depth++) {
        size_t ended = ittg_lane_find_span(&queue->lanes[depth], 0, ns + 1);
        last_ns = ended ? MAX(last_ns, queue->lanes[depth].spans[ended - 1].end_ns) : last_ns;
    }
    return last_ns;
}

static int64_t worked_ns(const struct ittg_wait_graph *graph, const struct suspect *suspect,
                         int64_t begin_ns, int64_t end_ns)
{
    return (suspect->jobs ? in_jobs_ns(suspect->jobs, begin_ns, end_ns) : end_ns - begin_ns) -
           ittg_actor_waited_ns(&graph->actors[suspect->actor], begin_ns, end_ns);
}

/* Takes the last job or submission that ended in the gap, if it filled half of the sleep. */
static void try_gap(struct hidden_sleep *sleep, int64_t begin_ns, int64_t end_ns)
{
    const struct suspects *suspects = sleep->suspects;
    struct gap gap = {end_ns, end_ns - begin_ns};

    if (gap.length_ns > sleep->longest.length_ns)
        sleep->longest = gap;
    if (gap.length_ns >= sleep->length_ns &&
        (!sleep->tightest.length_ns || gap.length_ns < sleep->tightest.length_ns))
        sleep->tightest = gap;
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *each = &suspects->all[i];
        int64_t finish_ns = last_finish_ns(suspects->graph, each, end_ns);
        if (each->actor == sleep->sleeper || finish_ns <= MAX(begin_ns, sleep->wait.end_ns))
            continue;
        int64_t from_ns = MAX(begin_ns, finish_ns - sleep->length_ns);
        if (2 * worked_ns(suspects->graph, each, from_ns, finish_ns) < sleep->length_ns)
            continue;
        sleep->wait.begin_ns = from_ns;
        sleep->wait.end_ns = finish_ns;
        ittg_graph_wait_set_waker(&sleep->wait, each->actor, finish_ns);
    }
}

/* Tries each time in which no span of the thread began or ended, if it is long enough. */
// NOLINTNEXTLINE(misc-no-recursion): MOST_DEPTH bounds it.
static void try_gaps(struct hidden_sleep *sleep, uint32_t depth, int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_track *track = &sleep->suspects->graph->timeline->tracks[sleep->sleeper];

    if (2 * (end_ns - begin_ns) < sleep->length_ns)
        return;
    if (depth >= MIN(track->lane_count, MOST_DEPTH)) {
        try_gap(sleep, begin_ns, end_ns);
        return;
    }
    const struct ittg_lane *lane = &track->lanes[depth];
    for (size_t i = ittg_lane_find_span(lane, 0, begin_ns + 1);
         i < lane->span_count && lane->spans[i].begin_ns < end_ns; i++) {
        int64_t from_ns = MAX(lane->spans[i].begin_ns, begin_ns);
        int64_t to_ns = MIN(lane->spans[i].end_ns, end_ns);
        try_gaps(sleep, MOST_DEPTH, begin_ns, from_ns);
        try_gaps(sleep, depth + 1, from_ns, to_ns);
        begin_ns = to_ns;
    }
    try_gaps(sleep, MOST_DEPTH, begin_ns, end_ns);
}

static void search_outside_waits(struct hidden_sleep *sleep, int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_actor *actor = &sleep->suspects->graph->actors[sleep->sleeper];

    for (size_t i = ittg_actor_find_wait(actor, begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < end_ns; i++) {
        try_gaps(sleep, 0, begin_ns, actor->waits[i].begin_ns);
        begin_ns = actor->waits[i].end_ns;
    }
    try_gaps(sleep, 0, begin_ns, end_ns);
}

/* With no job to tell when, the sleep goes at the end of the gap that fits it best. */
static void place_in_gap(struct hidden_sleep *sleep, int64_t length_ns)
{
    struct gap gap = sleep->tightest.length_ns ? sleep->tightest : sleep->longest;

    sleep->wait.end_ns = gap.end_ns;
    sleep->wait.begin_ns = sleep->wait.woken_ns = gap.end_ns - MIN(length_ns, gap.length_ns);
}

static void blame_busiest_thread(struct hidden_sleep *sleep, int64_t begin_ns, int64_t end_ns)
{
    double load;
    uint32_t busiest = busiest_thread(sleep->suspects, sleep->sleeper, begin_ns, end_ns, &load);
    int64_t ran_ns = (int64_t)(load * (double)(end_ns - begin_ns));

    if (2 * ran_ns < sleep->length_ns || !sleep->longest.length_ns)
        return;
    place_in_gap(sleep, MIN(sleep->length_ns, ran_ns));
    ittg_graph_wait_set_waker(&sleep->wait, busiest, sleep->wait.end_ns);
}

/* Whether only one gap holds the sleep, or one holds little else. Readings that are close together
 * may have several frames between them, which share the sleep. */
static bool has_clear_place(const struct hidden_sleep *sleep, int64_t between_ns)
{
    int64_t length_ns = sleep->tightest.length_ns;
    return length_ns && between_ns > ITTG_BRIEF_FRAME_NS &&
           (length_ns == sleep->longest.length_ns || length_ns - length_ns / 4 <= sleep->length_ns);
}

/* Only a waker that hardly rests sets the pace by itself. */
static bool never_rests(const struct suspects *suspects, uint32_t waker, int64_t begin_ns,
                        int64_t end_ns)
{
    const struct suspect suspect = {.actor = waker, .jobs = jobs_of(suspects->graph, waker)};
    const struct ittg_actor *actor = &suspects->graph->actors[waker];

    return suspect.jobs || !actor->tid ? worked_ns(suspects->graph, &suspect, begin_ns, end_ns) >=
                                             (end_ns - begin_ns) / 10 * 9
                                       : load_of(actor, begin_ns, end_ns) >= 0.9;
}

static void explain_sleep(const struct suspects *suspects, uint32_t sleeper,
                          const struct ittg_thread_times *from, GArray *waits)
{
    const struct ittg_actor *actor = &suspects->graph->actors[sleeper];
    const struct ittg_thread_times *to = from + 1;
    int64_t begin_ns = from->time_ns, end_ns = to->time_ns;
    int64_t queued_ns = MIN(from->queued_ns, to->queued_ns) == ITTG_NO_TIME
                            ? 0
                            : MAX(to->queued_ns - from->queued_ns, 0);
    struct hidden_sleep sleep = {
        suspects,
        sleeper,
        end_ns - begin_ns - ittg_actor_waited_ns(actor, begin_ns, end_ns) - queued_ns -
            MAX(to->running_ns - from->running_ns, 0),
        .wait = ittg_graph_wait_new(begin_ns, begin_ns, ITTG_WAIT_UNKNOWN, ITTG_WAIT_FROM_TIMING),
    };

    /* Where the hooks see waits, a little missing time is more likely the clocks' own. */
    if (sleep.length_ns < MAX((end_ns - begin_ns) / (actor->is_hooked ? 2 : 16), LEAST_IDLE_NS))
        return;
    search_outside_waits(&sleep, begin_ns, end_ns);
    if (sleep.wait.waker == ITTG_NO_INDEX)
        blame_busiest_thread(&sleep, begin_ns, end_ns);
    sleep.wait.inferred = sleep.wait.waker != ITTG_NO_INDEX;
    if (sleep.wait.inferred)
        sleep.wait.incidental = !never_rests(suspects, sleep.wait.waker, begin_ns, end_ns);
    else if (has_clear_place(&sleep, end_ns - begin_ns))
        place_in_gap(&sleep, sleep.length_ns);
    else
        return;
    g_array_append_val(waits, sleep.wait);
}

/* A program may mark its waits for an object, and not its releases. */
static void find_wakers_of_marked_waits(const struct suspects *suspects, uint32_t waiter)
{
    const struct ittg_actor *actor = &suspects->graph->actors[waiter];

    for (size_t i = 0; i < actor->wait_count; i++) {
        struct ittg_graph_wait *wait = &actor->waits[i];
        struct hidden_sleep sleep = {
            suspects, waiter, wait->end_ns - wait->begin_ns,
            .wait = ittg_graph_wait_new(wait->begin_ns, wait->begin_ns, wait->kind, wait->source)};
        if (wait->source != ITTG_WAIT_FROM_SPAN || wait->kind != ITTG_WAIT_LOCK ||
            wait->waker != ITTG_NO_INDEX || sleep.length_ns < LEAST_IDLE_NS)
            continue;
        try_gap(&sleep, wait->begin_ns, wait->end_ns);
        wait->inferred = sleep.wait.waker != ITTG_NO_INDEX;
        if (wait->inferred)
            ittg_graph_wait_set_waker(wait, sleep.wait.waker, sleep.wait.woken_ns);
    }
}

static void add_hidden_sleeps(const struct suspects *suspects, uint32_t sleeper)
{
    const struct ittg_track *track = &suspects->graph->timeline->tracks[sleeper];
    GArray *waits = ittg_graph_waits_new();

    for (size_t i = 0; i + 1 < track->times_count; i++)
        explain_sleep(suspects, sleeper, &track->times[i], waits);
    ittg_actor_add_waits(&suspects->graph->actors[sleeper], waits);
}

/* ---- Other threads, idle between their jobs ---- */

/* The work came from the frames' thread; or, if that was waiting, from a job that had just ended.
 */
static void find_giver(const struct suspects *suspects, uint32_t leader, uint32_t worker,
                       struct ittg_graph_wait *idle)
{
    int64_t given_ns = last_worked_ns(&suspects->graph->actors[leader], idle->end_ns);

    if (given_ns >= idle->begin_ns)
        ittg_graph_wait_set_waker(idle, leader, given_ns);
    for (size_t i = 0; i < suspects->count; i++) {
        const struct suspect *each = &suspects->all[i];
        int64_t finish_ns = last_finish_ns(suspects->graph, each, idle->end_ns);
        if (each->actor != worker && finish_ns > MAX(idle->woken_ns, idle->end_ns - WAKE_NS))
            ittg_graph_wait_set_waker(idle, each->actor, finish_ns);
    }
    idle->inferred = true;
}

static void add_idle_gaps(const struct suspects *suspects, uint32_t leader,
                          const struct suspect *worker)
{
    struct ittg_actor *actor = &suspects->graph->actors[worker->actor];
    if (!worker->jobs || actor->last_frame_end_ns != ITTG_NO_TIME || actor->is_hooked)
        return;

    GArray *waits = ittg_graph_waits_new();
    for (size_t i = 0; i < worker->jobs->span_count; i++) {
        const struct ittg_span *job = &worker->jobs->spans[i];
        struct ittg_graph_wait idle =
            ittg_graph_wait_new(i ? job[-1].end_ns : suspects->graph->timeline->begin_ns,
                                job->begin_ns, ITTG_WAIT_UNKNOWN, ITTG_WAIT_FROM_TIMING);
        /* A gap that holds a traced wait is left alone: what is around that wait is work. */
        if (idle.end_ns - idle.begin_ns < LEAST_IDLE_NS ||
            ittg_actor_waited_ns(actor, idle.begin_ns, idle.end_ns))
            continue;
        find_giver(suspects, leader, worker->actor, &idle);
        g_array_append_val(waits, idle);
    }
    ittg_actor_add_waits(actor, waits);
}

/* ---- All processes ---- */

ITTG_DEFINE_ORDER(compare_suspects, struct suspect, ITTG_BY(process) ?: -ITTG_BY(worked_ns))

static GArray *list_suspects(const struct ittg_wait_graph *graph)
{
    const struct ittg_timeline *timeline = graph->timeline;
    GArray *all = g_array_new(false, false, sizeof(struct suspect));

    for (uint32_t i = 0; i < graph->actor_count; i++) {
        const struct ittg_actor *actor = &graph->actors[i];
        struct suspect suspect = {actor->process, i, .jobs = jobs_of(graph, i)};
        if (!actor->name)
            continue;
        if (ittg_actor_is_queue(graph, i))
            suspect.worked_ns = actor->wait_count ? INT64_MAX : 0;
        else if (actor->sampled)
            suspect.worked_ns =
                ittg_thread_ready_ns(actor->sampled, timeline->begin_ns, timeline->end_ns);
        if (suspect.jobs && actor->last_frame_end_ns == ITTG_NO_TIME)
            suspect.worked_ns = in_jobs_ns(suspect.jobs, timeline->begin_ns, timeline->end_ns);
        if (suspect.worked_ns)
            g_array_append_val(all, suspect);
    }
    g_array_sort(all, compare_suspects);
    return all;
}

static struct suspects suspects_in(const struct ittg_wait_graph *graph, const GArray *all,
                                   uint32_t process)
{
    const struct suspect *each = (const struct suspect *)all->data;
    size_t first = ITTG_FIRST_AT_LEAST(each, all->len, process, process);
    size_t end = ITTG_FIRST_AT_LEAST(each, all->len, process, process + 1);

    return (struct suspects){graph, end > first ? each + first : NULL,
                             MIN(end - first, MOST_SUSPECTS)};
}

void ittg_graph_infer_from_timing(struct ittg_wait_graph *graph)
{
    const struct ittg_timeline *timeline = graph->timeline;
    if (!timeline->series_count)
        return;

    g_autoptr(GArray) all = list_suspects(graph);
    for (uint32_t i = 0; i < graph->actor_count; i++) {
        struct suspects suspects = suspects_in(graph, all, graph->actors[i].process);
        find_unseen_wakers(&suspects, i);
        if (graph->actors[i].last_frame_end_ns == ITTG_NO_TIME)
            continue;
        find_wakers_of_marked_waits(&suspects, i);
        add_hidden_sleeps(&suspects, i);
    }

    bool *done = g_new0(bool, timeline->process_count);
    for (const struct ittg_series *series = timeline->series;
         series < timeline->series + timeline->series_count; series++) {
        struct suspects suspects = suspects_in(graph, all, series->process);
        for (size_t i = 0; i < suspects.count && !done[series->process]; i++)
            add_idle_gaps(&suspects, series->frames[series->frame_count / 2].thread,
                          &suspects.all[i]);
        done[series->process] = true;
    }
    g_free(done);
}

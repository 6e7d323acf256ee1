/* Which thread ended each wait for a lock, a condition, a pipe or the like. */
#include "analysis/bulk.h"
#include "analysis/graph/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* A wake is stamped before it acts, so it can end a wait that began up to about this much later. */
#define EARLY_WAKE_NS 50000

/* Bounds the search among wakes that follow each other closely. */
#define MOST_SEARCHED_WAKES 64

/* A loop of timed waits does no more than this between two of them. */
#define MOST_BETWEEN_TRIES_NS 200000

#define ANY_PROCESS ITTG_NO_INDEX

struct keyed_wake {
    uint64_t object;
    int64_t ns;
    uint32_t process;
    uint32_t actor;
    uint32_t flags;
};

ITTG_DEFINE_ORDER(compare_wakes, struct keyed_wake,
                  ITTG_BY(object) ?: ITTG_BY(process) ?: ITTG_BY(ns))

static GArray *list_wakes(const struct ittg_wait_graph *graph)
{
    const struct ittg_profile *profile = graph->timeline->profile;
    GArray *wakes =
        g_array_sized_new(false, false, sizeof(struct keyed_wake), (guint)profile->wake_count);

    for (size_t i = 0; i < profile->wake_count; i++) {
        const struct ittg_recorded_wake *wake = &profile->wakes[i];
        struct keyed_wake keyed = {wake->object, wake->ns,
                                   wake->flags & ITTG_OBJECT_IS_SHARED
                                       ? ANY_PROCESS
                                       : profile->threads[wake->thread].process,
                                   graph->actor_of_sampled[wake->thread], wake->flags};
        g_array_append_val(wakes, keyed);
    }
    ittg_bulk_sort(wakes, compare_wakes);
    return wakes;
}

/* The last wake by another thread during the wait, since an earlier one may have gone to another
 * waiter. But a wake that ends all waits has surely ended this one. NULL if there is none. */
static const struct keyed_wake *find_wake(const GArray *wakes, struct keyed_wake waiter,
                                          const struct ittg_graph_wait *wait)
{
    const struct keyed_wake *all = (const struct keyed_wake *)wakes->data, *found = NULL;

    waiter.ns = wait->end_ns + 1;
    size_t next = ittg_lower_bound(all, wakes->len, sizeof(*all), &waiter, compare_wakes);
    for (size_t left = MIN(next, MOST_SEARCHED_WAKES); left; left--) {
        const struct keyed_wake *wake = &all[--next];
        if (wake->object != waiter.object || wake->process != waiter.process ||
            wake->ns < wait->begin_ns - (found ? 0 : EARLY_WAKE_NS))
            break;
        /* A lock is free again after each wake, and a barrier's last arrival is what counts. */
        bool is_sure = wake->flags & ITTG_WAKE_ENDS_ALL && wait->kind != ITTG_WAIT_LOCK &&
                       wait->kind != ITTG_WAIT_BARRIER;
        if (wake->actor != waiter.actor && (!found || is_sure))
            found = wake;
    }
    return found;
}

/* A condition's waiter may go on to wait for its lock, which a third thread has taken. */
static void add_relock(GArray *waits, const GArray *wakes, struct keyed_wake waiter,
                       struct ittg_graph_wait *wait)
{
    struct ittg_graph_wait relock = *wait;

    relock.begin_ns = wait->woken_ns;
    relock.kind = ITTG_WAIT_LOCK;
    relock.name = ITTG_NO_INDEX;
    relock.incidental = true;
    waiter.object = wait->recorded->relocked;
    const struct keyed_wake *unlock = find_wake(wakes, waiter, &relock);
    if (!unlock || unlock->ns <= wait->woken_ns)
        return;
    if (unlock->actor == wait->waker) {
        wait->woken_ns = unlock->ns;
        return;
    }
    ittg_graph_wait_set_waker(&relock, unlock->actor, unlock->ns);
    g_array_append_val(waits, relock);
    wait->end_ns = wait->woken_ns;
}

static bool ends_a_frame_in(const struct ittg_wait_graph *graph, uint32_t actor, int64_t begin_ns,
                            int64_t end_ns)
{
    const struct ittg_timeline *timeline = graph->timeline;

    if (graph->actors[actor].last_frame_end_ns == ITTG_NO_TIME)
        return false;
    for (const struct ittg_series *series = timeline->series;
         series < timeline->series + timeline->series_count; series++) {
        size_t next = ITTG_FIRST_AT_LEAST(series->frames, series->frame_count, end_ns, begin_ns);
        if (next < series->frame_count && series->frames[next].thread == actor &&
            series->frames[next].end_ns <= end_ns)
            return true;
    }
    return false;
}

/* A thread that times out and at once waits again has been waiting for the wake all along. */
static void absorb_time_outs(const struct ittg_wait_graph *graph, uint32_t actor, GArray *earlier,
                             struct ittg_graph_wait *wait)
{
    while (earlier->len) {
        const struct ittg_graph_wait *last =
            &g_array_index(earlier, struct ittg_graph_wait, earlier->len - 1);
        if (!(last->recorded->flags & ITTG_WAIT_TIMED_OUT) ||
            last->recorded->object != wait->recorded->object ||
            wait->begin_ns - last->end_ns > MOST_BETWEEN_TRIES_NS ||
            ends_a_frame_in(graph, actor, last->end_ns, wait->begin_ns))
            return;
        wait->begin_ns = last->begin_ns;
        g_array_set_size(earlier, earlier->len - 1);
    }
}

static GArray *list_recorded_waits(const struct ittg_wait_graph *graph, const GArray *wakes,
                                   uint32_t actor, bool estimated)
{
    const struct ittg_sampled_thread *thread = graph->actors[actor].sampled;
    GArray *waits = ittg_graph_waits_new();
    bool spins_are_work = estimated && ittg_graph_clock_spins_are_work(graph, actor);

    for (size_t i = 0; thread && i < thread->wait_count; i++) {
        const struct ittg_recorded_wait *recorded = &thread->waits[i];
        if ((bool)(recorded->flags & ITTG_WAIT_ESTIMATED) != estimated ||
            (spins_are_work && recorded->kind == ITTG_WAIT_CLOCK_SPIN))
            continue;
        struct ittg_graph_wait wait = ittg_graph_wait_new(recorded->begin_ns, recorded->end_ns,
                                                          recorded->kind, ITTG_WAIT_FROM_RECORD);
        struct keyed_wake waiter = {
            .object = recorded->object,
            .process = recorded->flags & ITTG_OBJECT_IS_SHARED ? ANY_PROCESS : thread->process,
            .actor = actor};
        wait.recorded = recorded;
        wait.name = recorded->name;
        wait.incidental = wait.kind == ITTG_WAIT_LOCK;

        const struct keyed_wake *wake = recorded->object && !(recorded->flags & ITTG_WAIT_TIMED_OUT)
                                            ? find_wake(wakes, waiter, &wait)
                                            : NULL;
        if (wake && wake->flags & ITTG_WAKE_BY_RASTERISER && wait.kind == ITTG_WAIT_CONDITION) {
            wait.kind = ITTG_WAIT_GPU;
        } else if (wake) {
            absorb_time_outs(graph, actor, waits, &wait);
            ittg_graph_wait_set_waker(&wait, wake->actor, wake->ns);
            if (recorded->relocked)
                add_relock(waits, wakes, waiter, &wait);
        }
        g_array_append_val(waits, wait);
    }
    return waits;
}

/* ---- ITT's objects ---- */

static void find_release(const struct ittg_timeline *timeline, struct ittg_place place,
                         struct ittg_graph_wait *wait)
{
    for (size_t i = ittg_timeline_find_link(timeline, wait->end_ns);
         i < timeline->link_count && timeline->links[i].to_ns == wait->end_ns; i++) {
        const struct ittg_link *link = &timeline->links[i];
        if (link->from.lane == ITTG_NO_INDEX && ittg_place_compare(&link->to, &place) == 0)
            ittg_graph_wait_set_waker(wait, link->from.track, link->from_ns);
    }
}

/* The recorded wait within it tells whether the object is a lock, and who ended it. */
static void learn_from_inner_wait(const GArray *recorded, struct ittg_graph_wait *wait)
{
    const struct ittg_graph_wait *all = (const struct ittg_graph_wait *)recorded->data;
    size_t next = ITTG_FIRST_AT_LEAST(all, recorded->len, end_ns, wait->end_ns + 1);
    const struct ittg_graph_wait *inner = next ? &all[next - 1] : NULL;

    if (!inner || inner->waker == ITTG_NO_INDEX || inner->woken_ns <= wait->begin_ns)
        return;
    wait->incidental = inner->incidental;
    if (wait->waker == ITTG_NO_INDEX)
        ittg_graph_wait_set_waker(wait, inner->waker, inner->woken_ns);
}

static void list_itt_waits(const struct ittg_timeline *timeline, uint32_t track,
                           const GArray *recorded, GArray *waits)
{
    for (struct ittg_place place = {track, 0, 0}; place.lane < timeline->tracks[track].lane_count;
         place.lane++) {
        const struct ittg_lane *lane = &timeline->tracks[track].lanes[place.lane];
        for (place.index = 0; place.index < lane->span_count; place.index++) {
            const struct ittg_span *span = &lane->spans[place.index];
            struct ittg_graph_wait wait = ittg_graph_wait_new(span->begin_ns, span->end_ns,
                                                              ITTG_WAIT_LOCK, ITTG_WAIT_FROM_SPAN);
            if (span->open)
                continue;
            wait.name = span->name;
            wait.span = span;
            wait.incidental = true;
            find_release(timeline, place, &wait);
            learn_from_inner_wait(recorded, &wait);
            g_array_append_val(waits, wait);
        }
    }
}

/* ---- All of a thread's ---- */

/* A GL driver waits for the display's events, and not for a time. So a sleep in a swap is that of a
 * limiter that was preloaded, and it counts though the swap lies around it. */
static GArray *sleeps_in_swaps(const struct ittg_timeline *timeline, const GArray *recorded,
                               const GArray *calls)
{
    const struct ittg_graph_wait *all = (const struct ittg_graph_wait *)recorded->data;
    GArray *sleeps = ittg_graph_waits_new();

    for (guint c = 0; c < calls->len; c++) {
        const struct ittg_graph_wait *call = &g_array_index(calls, struct ittg_graph_wait, c);
        if (call->source != ITTG_WAIT_FROM_SPAN ||
            timeline->names[call->name].role != ITTG_ROLE_PRESENT ||
            timeline->names[call->name].number != ITTG_API_LEVEL_MANAGED)
            continue;
        for (size_t i = ITTG_FIRST_AT_LEAST(all, recorded->len, begin_ns, call->begin_ns);
             i < recorded->len && all[i].end_ns <= call->end_ns; i++) {
            if (all[i].kind == ITTG_WAIT_SLEEP && !(all[i].recorded->flags & ITTG_WAIT_TIMED_OUT))
                g_array_append_val(sleeps, all[i]);
        }
    }
    return sleeps;
}

/* The watcher also sees waits that a hook saw, and its guess at their times adds nothing. */
static GArray *without_repeats(const struct ittg_actor *actor, GArray *estimated)
{
    struct ittg_graph_wait *all = (struct ittg_graph_wait *)estimated->data;
    guint kept = 0;

    for (guint i = 0; i < estimated->len; i++) {
        bool spins = all[i].kind == ITTG_WAIT_SPIN || all[i].kind == ITTG_WAIT_CLOCK_SPIN;
        if (spins || 2 * ittg_actor_waited_ns(actor, all[i].begin_ns, all[i].end_ns) <
                         all[i].end_ns - all[i].begin_ns)
            all[kept++] = all[i];
    }
    return g_array_set_size(estimated, kept);
}

void ittg_graph_add_thread_waits(struct ittg_wait_graph *graph, GArray **span_waits)
{
    const struct ittg_timeline *timeline = graph->timeline;
    g_autoptr(GArray) wakes = list_wakes(graph);

    for (uint32_t i = 0; i < graph->actor_count; i++) {
        struct ittg_actor *actor = &graph->actors[i];
        if (!actor->name || ittg_actor_is_queue(graph, i))
            continue;

        GArray *recorded = list_recorded_waits(graph, wakes, i, false);
        actor->is_hooked = recorded->len;
        for (uint32_t t = actor->next_beside; t != ITTG_NO_INDEX;
             t = graph->actors[t].next_beside) {
            if (timeline->tracks[t].kind == ITTG_TRACK_WAITS)
                list_itt_waits(timeline, t, recorded, span_waits[i]);
        }
        if (ittg_actor_has_track(graph, i)) {
            ittg_graph_find_driver_threads(graph, i, recorded, span_waits[i]);
            ittg_actor_add_waits(actor, sleeps_in_swaps(timeline, recorded, span_waits[i]));
            ittg_actor_add_waits(actor, span_waits[i]);
        }
        ittg_actor_add_waits(actor, recorded);
        ittg_actor_add_waits(actor,
                             without_repeats(actor, list_recorded_waits(graph, wakes, i, true)));
    }
}

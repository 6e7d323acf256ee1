/* When a thread was pre-empted. The kernel gives only its total time in the run queue, so that is
 * spread over the time in which the thread was in no wait. */
#include "analysis/graph/steps.h"
#include "util/order.h"

/* Context switches are used if they leave no more than this part of a time unknown. */
#define UNKNOWN_PART 100

static int64_t unblocked_until(const struct ittg_actor *actor, int64_t ns)
{
    return ns - ittg_actor_waited_ns(actor, -ITTG_MAX_NS, ns);
}

/* The part of a thread's waits that can be in its total too. */
struct ready_in_waits {
    int64_t queued_ns;   /* It was woken, or gave its core to whatever else was ready. */
    int64_t spinning_ns; /* It kept its core, and so was pre-empted as often as in its work. */
};

static struct ready_in_waits ready_in_waits(const struct ittg_actor *actor, int64_t begin_ns,
                                            int64_t end_ns)
{
    struct ready_in_waits ready = {0};

    for (size_t i = ittg_actor_find_wait(actor, begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        int64_t within_ns = MIN(wait->end_ns, end_ns) - MAX(wait->begin_ns, begin_ns);
        if (wait->source != ITTG_WAIT_FROM_RECORD)
            continue;
        bool spins = wait->recorded->kind == ITTG_WAIT_SPIN || wait->kind == ITTG_WAIT_CLOCK_SPIN;
        if (spins && wait->recorded->flags & ITTG_WAIT_ESTIMATED)
            ready.spinning_ns += within_ns;
        else if (spins)
            ready.queued_ns += within_ns;
        else if (wait->waker != ITTG_NO_INDEX && wait->end_ns <= end_ns)
            ready.queued_ns += wait->end_ns - wait->woken_ns;
    }
    return ready;
}

/* The kernel adds a wait for a core only once it is over. So what does not fit between two readings
 * lay before them. */
static void move_excess_back(struct ittg_queued_total *totals, size_t count)
{
    for (size_t i = count; i-- > 1;) {
        int64_t room_ns = totals[i].unblocked_ns - totals[i - 1].unblocked_ns;
        totals[i - 1].queued_ns = MAX(totals[i - 1].queued_ns, totals[i].queued_ns - room_ns);
    }
}

void ittg_graph_add_queued_totals(const struct ittg_wait_graph *graph, uint32_t index)
{
    struct ittg_actor *actor = &graph->actors[index];
    const struct ittg_track *track =
        ittg_actor_has_track(graph, index) ? &graph->timeline->tracks[index] : NULL;
    bool at_edges = track && track->times_count > 1;
    if (!at_edges && !actor->sampled)
        return;

    const struct ittg_thread_times *times = at_edges ? track->times : actor->sampled->totals;
    actor->queued_count = at_edges ? track->times_count : actor->sampled->totals_count;
    actor->queued = g_new0(struct ittg_queued_total, actor->queued_count);
    for (size_t i = 0; i < actor->queued_count; i++) {
        struct ittg_queued_total *total = &actor->queued[i];
        total->unblocked_ns = unblocked_until(actor, times[i].time_ns);
        if (i == 0)
            continue;

        struct ready_in_waits ready = ready_in_waits(actor, times[i - 1].time_ns, times[i].time_ns);
        int64_t unblocked_ns = total->unblocked_ns - total[-1].unblocked_ns;
        int64_t added_ns = MIN(times[i].queued_ns, times[i - 1].queued_ns) == ITTG_NO_TIME
                               ? 0
                               : times[i].queued_ns - times[i - 1].queued_ns - ready.queued_ns;
        if (ready.spinning_ns)
            added_ns -= (int64_t)((double)added_ns * (double)ready.spinning_ns /
                                  (double)(unblocked_ns + ready.spinning_ns));
        if (at_edges) /* Only a thread's own reading of its running time is current. */
            added_ns = MIN(added_ns, unblocked_ns + ready.spinning_ns -
                                         (times[i].running_ns - times[i - 1].running_ns));
        total->queued_ns = MIN(total[-1].queued_ns + MAX(added_ns, 0), ITTG_MAX_NS);
    }
    move_excess_back(actor->queued, actor->queued_count);
}

static int64_t queued_until(const struct ittg_actor *actor, int64_t unblocked_ns)
{
    size_t next =
        ITTG_FIRST_AT_LEAST(actor->queued, actor->queued_count - 1, unblocked_ns, unblocked_ns);
    const struct ittg_queued_total *to = &actor->queued[next];

    if (!next || unblocked_ns >= to->unblocked_ns)
        return to->queued_ns;
    return to->queued_ns - (int64_t)((double)(to->queued_ns - to[-1].queued_ns) *
                                     (double)(to->unblocked_ns - unblocked_ns) /
                                     (double)(to->unblocked_ns - to[-1].unblocked_ns));
}

int64_t ittg_actor_preempted_ns(const struct ittg_actor *actor, int64_t begin_ns, int64_t end_ns)
{
    int64_t length_ns = end_ns - begin_ns;
    struct ittg_state_times states = ittg_profile_state_times(actor->sampled, begin_ns, end_ns);

    if (states.known_ns && length_ns - states.known_ns <= length_ns / UNKNOWN_PART)
        return states.ns[ITTG_STATE_PREEMPTED];
    if (!actor->queued_count)
        return 0;

    int64_t from_ns = unblocked_until(actor, begin_ns);
    int64_t queued_ns = queued_until(actor, from_ns + length_ns) - queued_until(actor, from_ns);
    return CLAMP(queued_ns, 0, length_ns);
}

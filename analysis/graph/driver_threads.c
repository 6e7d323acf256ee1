/* A present may wait for a thread of the driver's, as a swap does for Mesa's GL thread to finish
 * the frame's commands. That is the CPU's time, and not the display's. */
#include "analysis/graph/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* A thread that only passes on the display's events runs for far less of the time than this. */
#define LEAST_LOAD_PART 4

/* Totals and samples are sparse, so the load is judged over this much more on each side. */
#define MARGIN_NS 10000000

static bool was_ended_by_work(const struct ittg_wait_graph *graph,
                              const struct ittg_graph_wait *wait)
{
    int64_t begin_ns = wait->begin_ns - MARGIN_NS, end_ns = wait->end_ns + MARGIN_NS;

    return wait->waker != ITTG_NO_INDEX &&
           ittg_thread_ready_ns(graph->actors[wait->waker].sampled, begin_ns, end_ns) >=
               (end_ns - begin_ns) / LEAST_LOAD_PART;
}

/* The longest recorded wait that lies within the call; or NULL. */
static const struct ittg_graph_wait *longest_within(const GArray *recorded,
                                                    const struct ittg_graph_wait *call)
{
    const struct ittg_graph_wait *all = (const struct ittg_graph_wait *)recorded->data;
    const struct ittg_graph_wait *longest = NULL;

    for (size_t i = ITTG_FIRST_AT_LEAST(all, recorded->len, begin_ns, call->begin_ns);
         i < recorded->len && all[i].end_ns <= call->end_ns; i++) {
        if (!longest || all[i].end_ns - all[i].begin_ns > longest->end_ns - longest->begin_ns)
            longest = &all[i];
    }
    return longest;
}

void ittg_graph_find_driver_threads(const struct ittg_wait_graph *graph, uint32_t thread,
                                    const GArray *recorded, GArray *calls)
{
    /* A software driver's threads are its GPU, whose work has times of its own. */
    if (!calls->len || !recorded->len ||
        ittg_process_software_device(graph->timeline, graph->actors[thread].process))
        return;
    for (guint i = 0; i < calls->len; i++) {
        struct ittg_graph_wait *call = &g_array_index(calls, struct ittg_graph_wait, i);
        const struct ittg_graph_wait *inner =
            call->kind == ITTG_WAIT_DISPLAY ? longest_within(recorded, call) : NULL;
        /* Work that the call is on record as showing comes first, if the call outlasted it. */
        if (!inner || (call->waker != ITTG_NO_INDEX && !call->inferred) ||
            inner->woken_ns < call->woken_ns || !was_ended_by_work(graph, inner))
            continue;
        ittg_graph_wait_set_waker(call, inner->waker, inner->woken_ns);
        call->submit = ITTG_NO_INDEX;
        call->incidental = inner->incidental;
        call->inferred = false;
    }
}

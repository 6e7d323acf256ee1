/* A driver may wait for the GPU inside any call, such as a draw or an upload. The hooks see that it
 * does, but not for what, so it is taken to be the work that ran last meanwhile. */
#include "analysis/graph/steps.h"
#include "analysis/query.h"

/* Of more queues than this in a process, the rest are not tried. */
#define MOST_QUEUES 16

static void try_queue(const struct ittg_wait_graph *graph, uint32_t index,
                      struct ittg_graph_wait *wait)
{
    const struct ittg_actor *queue = &graph->actors[index];
    size_t next = ittg_actor_find_wait(queue, wait->end_ns);
    uint32_t submit = next ? queue->waits[next - 1].submit : ITTG_NO_INDEX;
    if (submit == ITTG_NO_INDEX)
        return;

    int64_t worked_ns = next < queue->wait_count ? queue->waits[next].begin_ns
                                                 : graph->timeline->submits[submit].gpu_end_ns;
    if (MIN(worked_ns, wait->end_ns) > wait->woken_ns) {
        ittg_graph_wait_set_waker(wait, index, worked_ns);
        wait->submit = submit;
        wait->inferred = true;
    }
}

static size_t list_queues(const struct ittg_wait_graph *graph, uint32_t process, uint32_t *queues)
{
    size_t count = 0, end = ittg_timeline_find_tracks(graph->timeline, process + 1);

    for (size_t i = ittg_timeline_find_tracks(graph->timeline, process);
         i < end && count < MOST_QUEUES; i++) {
        if (ittg_actor_is_queue(graph, (uint32_t)i) && graph->actors[i].wait_count)
            queues[count++] = (uint32_t)i;
    }
    return count;
}

void ittg_graph_find_work_of_driver_waits(const struct ittg_wait_graph *graph)
{
    uint32_t queues[MOST_QUEUES], listed_process = ITTG_NO_INDEX;
    size_t count = 0;

    for (uint32_t a = 0; a < graph->actor_count; a++) {
        const struct ittg_actor *actor = &graph->actors[a];
        for (size_t i = 0; i < actor->wait_count; i++) {
            struct ittg_graph_wait *wait = &actor->waits[i];
            if (wait->kind != ITTG_WAIT_GPU || wait->source != ITTG_WAIT_FROM_RECORD)
                continue;
            if (listed_process != actor->process)
                count = list_queues(graph, listed_process = actor->process, queues);
            for (size_t q = 0; q < count; q++)
                try_queue(graph, queues[q], wait);
        }
    }
}

#include "analysis/inspect/wait_links.h"

#include "analysis/query.h"

static struct ittg_place find_with_submit(const struct ittg_timeline *timeline,
                                          struct ittg_place place, int64_t begin_ns,
                                          uint32_t submit)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    if (place.lane >= track->lane_count)
        return ITTG_NOWHERE;

    const struct ittg_lane *lane = &track->lanes[place.lane];
    for (place.index = ittg_lane_find_span(lane, 0, begin_ns);
         place.index < lane->span_count && lane->spans[place.index].begin_ns <= begin_ns;
         place.index++) {
        if (lane->spans[place.index].submit == submit)
            return place;
    }
    return ITTG_NOWHERE;
}

struct ittg_place ittg_submit_call(const struct ittg_timeline *timeline, uint32_t submit)
{
    const struct ittg_submit *call = &timeline->submits[submit];
    struct ittg_place lane = {call->thread, call->thread_lane, 0};
    struct ittg_place found = find_with_submit(timeline, lane, call->submit_ns, submit);

    /* The call's span has the last of its submits. */
    while (found.track == ITTG_NO_INDEX && ++submit < timeline->submit_count &&
           ittg_submit_continues_call(timeline, submit))
        found = find_with_submit(timeline, lane, call->submit_ns, submit);
    return found;
}

struct ittg_place ittg_submit_work(const struct ittg_timeline *timeline, uint32_t submit)
{
    const struct ittg_submit *call = &timeline->submits[submit];
    struct ittg_place lane = {call->queue, call->gpu_lane, 0};
    return find_with_submit(timeline, lane, call->gpu_begin_ns, submit);
}

struct ittg_place ittg_place_of_wait(const struct ittg_wait_graph *graph, uint32_t actor,
                                     const struct ittg_graph_wait *wait)
{
    if (wait->source == ITTG_WAIT_FROM_QUEUE)
        return ittg_submit_work(graph->timeline, wait->submit);
    if (wait->source == ITTG_WAIT_FROM_SPAN)
        return ittg_graph_wait_place(graph, actor, wait);
    return (struct ittg_place){actor, ITTG_WAITS_LANE, (size_t)(wait - graph->actors[actor].waits)};
}

/* For some waits the graph gives only the queue and the time. This is the outermost work that ends
 * then, or the first to end after. */
static struct ittg_place find_waking_work(const struct ittg_timeline *timeline,
                                          const struct ittg_graph_wait *wait)
{
    const struct ittg_track *queue = &timeline->tracks[wait->waker];
    struct ittg_place found = ITTG_NOWHERE;
    int64_t found_ns = INT64_MAX;

    for (struct ittg_place place = {wait->waker, 0, 0}; place.lane < queue->lane_count;
         place.lane++) {
        const struct ittg_lane *lane = &queue->lanes[place.lane];
        place.index = ittg_lane_find_span(lane, 0, wait->woken_ns);
        if (place.index < lane->span_count && lane->spans[place.index].end_ns < found_ns) {
            found_ns = lane->spans[place.index].end_ns;
            found = place;
        }
    }
    return found;
}

static bool has_release(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_span *span = ittg_span_at(timeline, place);

    for (size_t i = span ? ittg_timeline_find_link(timeline, span->end_ns) : timeline->link_count;
         i < timeline->link_count && timeline->links[i].to_ns == span->end_ns; i++) {
        if (ittg_place_compare(&timeline->links[i].to, &place) == 0)
            return true;
    }
    return false;
}

bool ittg_link_of_wait(const struct ittg_wait_graph *graph, uint32_t actor,
                       const struct ittg_graph_wait *wait, struct ittg_link *link)
{
    const struct ittg_timeline *timeline = graph->timeline;
    bool of_queue = wait->source == ITTG_WAIT_FROM_QUEUE;
    bool by_thread = ittg_wait_is_woken_by_thread(graph, wait);
    uint32_t submit = of_queue ? ITTG_NO_INDEX : wait->submit;

    if (by_thread ? of_queue : wait->waker == ITTG_NO_INDEX && submit == ITTG_NO_INDEX)
        return false;

    struct ittg_place to = ittg_place_of_wait(graph, actor, wait);
    const struct ittg_span *span = ittg_span_at(timeline, to);
    int64_t to_ns = !span ? wait->end_ns : of_queue ? span->begin_ns : span->end_ns;
    if (to.track == ITTG_NO_INDEX)
        return false;
    if (by_thread) {
        *link = (struct ittg_link){{wait->waker, ITTG_NO_INDEX, 0}, to, wait->woken_ns, to_ns};
        return !has_release(timeline, to);
    }

    struct ittg_place from = submit == ITTG_NO_INDEX ? find_waking_work(timeline, wait)
                                                     : ittg_submit_work(timeline, submit);
    const struct ittg_span *work = ittg_span_at(timeline, from);
    if (work)
        *link = (struct ittg_link){from, to, work->end_ns, to_ns};
    return work;
}

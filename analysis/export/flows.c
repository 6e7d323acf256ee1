#include "analysis/export/flows.h"

#include "analysis/query.h"
#include "util/order.h"

struct flow {
    struct ittg_link link;
    bool inferred;
    bool started; /* One of its ends has been written. */
};

/* Packed, since there may be millions. */
struct __attribute__((packed)) link_end {
    struct flow *flow;
    bool arrives; /* It is the link's `to`, and not its `from`. */
};

struct ittg_flows {
    const struct ittg_export *export;
    GArray *all;  /* Of struct flow: the selected links. */
    GArray *ends; /* Of struct link_end, by place and time. */
    uint32_t wake_actor;
    size_t next_wake; /* Into ends. */
};

static void add_id(const struct ittg_flow_ids *ids, uint64_t id, bool starts)
{
    g_array_append_val(starts ? ids->starting : ids->ending, id);
}

/* ---- Submits ---- */

static void add_submit_flow(const struct ittg_timeline *timeline, const struct ittg_span *span,
                            uint32_t index, bool at_end, const struct ittg_flow_ids *ids)
{
    const struct ittg_submit *submit = &timeline->submits[index];

    if (submit->gpu_begin_ns == ITTG_NO_TIME ||
        (span->begin_ns != submit->submit_ns && span->begin_ns > submit->gpu_begin_ns))
        return;
    const struct ittg_span *call = ittg_span_at(timeline, ittg_submit_call(timeline, index));
    const struct ittg_span *work = ittg_span_at(timeline, ittg_submit_work(timeline, index));
    if (!call || !work)
        return;

    /* A GL driver may start the work, and even finish it, before the call that flushes it. Where
     * the times are equal the call is first, because threads are written before queues. */
    bool call_first = call->begin_ns <= work->end_ns;
    bool to_end = call_first && work->begin_ns < call->begin_ns;
    if ((span == call && !at_end) || (span == work && at_end == to_end))
        add_id(ids, (uint64_t)index + 1, (span == call) == call_first);
}

/* A call has a flow for each of its submits. */
static void add_submit_flows(const struct ittg_timeline *timeline, const struct ittg_span *span,
                             bool at_end, const struct ittg_flow_ids *ids)
{
    bool is_call = timeline->names[span->name].category == ITTG_CATEGORY_API;
    uint32_t index = span->submit;

    do
        add_submit_flow(timeline, span, index, at_end, ids);
    while (is_call && ittg_submit_continues_call(timeline, index--));
}

/* ---- Links ---- */

static const struct ittg_place *place_of(const struct link_end *end)
{
    return end->arrives ? &end->flow->link.to : &end->flow->link.from;
}

static int64_t time_of(const struct link_end *end)
{
    return end->arrives ? end->flow->link.to_ns : end->flow->link.from_ns;
}

static bool is_selected(const struct ittg_export *export, struct ittg_place place, int64_t ns)
{
    const struct ittg_span *span = ittg_span_at(export->timeline, place);

    if (place.lane == ITTG_WAITS_LANE)
        return ittg_export_holds_wait(
            export, &ittg_wait_graph_of(export->timeline)->actors[place.track].waits[place.index]);
    return span ? ittg_selection_holds_span(export->selection, export->timeline, span)
                : ittg_selection_holds(export->selection, ns);
}

static int compare_ends(const void *a, const void *b)
{
    return ittg_place_compare(place_of(a), place_of(b)) ?: ITTG_COMPARE(time_of(a), time_of(b));
}

/* Returns NULL unless there is an end at the index, and it is at the place. */
static const struct link_end *end_at(const struct ittg_flows *flows, size_t index,
                                     struct ittg_place place)
{
    if (index >= flows->ends->len)
        return NULL;
    const struct link_end *end = &g_array_index(flows->ends, struct link_end, index);
    return ittg_place_compare(place_of(end), &place) == 0 ? end : NULL;
}

static size_t first_end_from(const struct ittg_flows *flows, struct ittg_place place)
{
    struct link_end key = {.flow = &(struct flow){.link = {.from = place, .from_ns = INT64_MIN}}};
    return ittg_lower_bound(flows->ends->data, flows->ends->len, sizeof(key), &key, compare_ends);
}

/* Of two ends at one time, a reader meets first the one that was written first. */
static void add_link_flow(struct ittg_flows *flows, const struct link_end *end,
                          const struct ittg_flow_ids *ids)
{
    struct flow *flow = end->flow;
    size_t index = (size_t)(flow - (struct flow *)flows->all->data);
    bool starts = flow->link.from_ns == flow->link.to_ns ? !flow->started : !end->arrives;

    flow->started = true;
    add_id(ids, (uint64_t)flows->export->timeline->submit_count + index + 1, starts);
}

static void keep_if_selected(struct ittg_flows *flows, struct flow flow)
{
    if (is_selected(flows->export, flow.link.from, flow.link.from_ns) &&
        is_selected(flows->export, flow.link.to, flow.link.to_ns))
        g_array_append_val(flows->all, flow);
}

/* Threads are written before queues, and a wait may end before the whole of its work does, as one
 * for a query can. In both cases the arrow leaves from the work's begin, so that it points the
 * right way. */
static void add_waits(struct ittg_flows *flows, const struct ittg_wait_graph *graph, uint32_t index)
{
    const struct ittg_actor *actor = &graph->actors[index];

    for (size_t i = 0; i < actor->wait_count; i++) {
        struct flow flow = {.inferred = ittg_wait_is_inferred(&actor->waits[i])};
        if (!ittg_link_of_wait(graph, index, &actor->waits[i], &flow.link))
            continue;
        const struct ittg_span *work = ittg_span_at(graph->timeline, flow.link.from);
        const struct ittg_span *waiter = ittg_span_at(graph->timeline, flow.link.to);
        if (work && waiter && waiter->submit == work->submit)
            continue; /* A swap that waits for the work that it submits has an arrow already. */
        if (work && flow.link.from_ns >= flow.link.to_ns)
            flow.link.from_ns = work->begin_ns;
        if (!work || flow.link.from_ns < flow.link.to_ns)
            keep_if_selected(flows, flow);
    }
}

struct ittg_flows *ittg_flows_new(const struct ittg_export *export)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(export->timeline);
    struct ittg_flows *flows = g_new(struct ittg_flows, 1);

    *flows = (struct ittg_flows){
        .export = export,
        .all = g_array_new(false, false, sizeof(struct flow)),
        .ends = g_array_new(false, false, sizeof(struct link_end)),
        .wake_actor = ITTG_NO_INDEX,
    };
    for (uint32_t i = 0; i < export->timeline->link_count; i++)
        keep_if_selected(flows, (struct flow){.link = export->timeline->links[i]});
    for (uint32_t i = 0; i < graph->actor_count; i++)
        add_waits(flows, graph, i);
    for (guint i = 0; i < flows->all->len; i++) {
        struct flow *flow = &g_array_index(flows->all, struct flow, i);
        const struct link_end ends[] = {{flow, false}, {flow, true}};
        g_array_append_vals(flows->ends, ends, G_N_ELEMENTS(ends));
    }
    g_array_sort(flows->ends, compare_ends);
    return flows;
}

void ittg_flows_free(struct ittg_flows *flows)
{
    g_array_unref(flows->ends);
    g_array_unref(flows->all);
    g_free(flows);
}

void ittg_flows_at(struct ittg_flows *flows, struct ittg_place place, bool at_end,
                   const struct ittg_flow_ids *ids)
{
    const struct ittg_timeline *timeline = flows->export->timeline;
    const struct ittg_span *span = ittg_span_at(timeline, place);
    const struct link_end *end;

    if (span && span->submit != ITTG_NO_INDEX)
        add_submit_flows(timeline, span, at_end, ids);
    for (size_t i = first_end_from(flows, place); (end = end_at(flows, i, place)); i++) {
        if (at_end == (span ? time_of(end) != span->begin_ns : place.lane == ITTG_WAITS_LANE))
            add_link_flow(flows, end, ids);
    }
}

struct ittg_place ittg_flows_next_link_end(const struct ittg_flows *flows, struct ittg_place from)
{
    size_t i = first_end_from(flows, from);
    return i < flows->ends->len ? *place_of(&g_array_index(flows->ends, struct link_end, i))
                                : ITTG_NOWHERE;
}

bool ittg_flows_inferred_at(const struct ittg_flows *flows, struct ittg_place place)
{
    const struct link_end *end;

    for (size_t i = first_end_from(flows, place); (end = end_at(flows, i, place)); i++) {
        if (end->arrives && end->flow->inferred)
            return true;
    }
    return false;
}

const struct ittg_link *ittg_flows_next_wake(struct ittg_flows *flows, uint32_t actor,
                                             const struct ittg_flow_ids *ids)
{
    const struct ittg_place whole_track = {actor, ITTG_NO_INDEX, 0};
    const struct ittg_link *wake = NULL;

    if (flows->wake_actor != actor)
        flows->next_wake = first_end_from(flows, whole_track);
    flows->wake_actor = actor;
    for (const struct link_end *end; (end = end_at(flows, flows->next_wake, whole_track));
         flows->next_wake++) {
        if (wake && time_of(end) != wake->from_ns)
            break;
        wake = &end->flow->link;
        add_link_flow(flows, end, ids);
    }
    return wake;
}

#include "analysis/export/flows.h"

#include "analysis/inspect/links.h"
#include "analysis/query.h"
#include "util/order.h"

/* Packed, since there may be millions. */
struct __attribute__((packed)) link_end {
    const struct ittg_link *link;
    bool arrives; /* It is the link's `to`, and not its `from`. */
};

struct ittg_flows {
    const struct ittg_export *export;
    GArray *ends;  /* Of struct link_end, by place and time. It has only the selected links. */
    bool *started; /* By link: one of its ends has been written. */
    uint32_t release_track;
    size_t next_release; /* Into ends. */
};

static void add_id(const struct ittg_flow_ids *ids, uint64_t id, bool starts)
{
    g_array_append_val(starts ? ids->starting : ids->ending, id);
}

/* ---- Submits ---- */

static void add_submit_flow(const struct ittg_timeline *timeline, const struct ittg_span *span,
                            bool at_end, const struct ittg_flow_ids *ids)
{
    const struct ittg_submit *submit = &timeline->submits[span->submit];

    if (submit->gpu_begin_ns == ITTG_NO_TIME ||
        (span->begin_ns != submit->submit_ns && span->begin_ns > submit->gpu_begin_ns))
        return;
    const struct ittg_span *call = ittg_span_at(timeline, ittg_submit_call(timeline, span->submit));
    const struct ittg_span *work = ittg_span_at(timeline, ittg_submit_work(timeline, span->submit));
    if (!call || !work)
        return;

    /* A GL driver may start the work, and even finish it, before the call that flushes it. Where
     * the times are equal the call is first, because threads are written before queues. */
    bool call_first = call->begin_ns <= work->end_ns;
    bool to_end = call_first && work->begin_ns < call->begin_ns;
    if ((span == call && !at_end) || (span == work && at_end == to_end))
        add_id(ids, (uint64_t)span->submit + 1, (span == call) == call_first);
}

/* ---- Links ---- */

static const struct ittg_place *place_of(const struct link_end *end)
{
    return end->arrives ? &end->link->to : &end->link->from;
}

static int64_t time_of(const struct link_end *end)
{
    return end->arrives ? end->link->to_ns : end->link->from_ns;
}

static bool is_selected(const struct ittg_export *export, const struct link_end *end)
{
    const struct ittg_span *span = ittg_span_at(export->timeline, *place_of(end));
    return span ? ittg_selection_holds_span(export->selection, export->timeline, span)
                : ittg_selection_holds(export->selection, time_of(end));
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
    struct link_end key = {.link = &(struct ittg_link){.from = place, .from_ns = INT64_MIN}};
    return ittg_lower_bound(flows->ends->data, flows->ends->len, sizeof(key), &key, compare_ends);
}

/* Of two ends at one time, a reader meets first the one that was written first. */
static void add_link_flow(struct ittg_flows *flows, const struct link_end *end,
                          const struct ittg_flow_ids *ids)
{
    size_t index = (size_t)(end->link - flows->export->timeline->links);
    bool starts = end->link->from_ns == end->link->to_ns ? !flows->started[index] : !end->arrives;

    flows->started[index] = true;
    add_id(ids, (uint64_t)flows->export->timeline->submit_count + index + 1, starts);
}

struct ittg_flows *ittg_flows_new(const struct ittg_export *export)
{
    const struct ittg_link *links = export->timeline->links;
    struct ittg_flows *flows = g_new(struct ittg_flows, 1);

    *flows = (struct ittg_flows){
        .export = export,
        .ends = g_array_new(false, false, sizeof(struct link_end)),
        .started = g_new0(bool, export->timeline->link_count),
        .release_track = ITTG_NO_INDEX,
    };
    for (uint32_t i = 0; i < export->timeline->link_count; i++) {
        const struct link_end ends[] = {{&links[i], false}, {&links[i], true}};
        if (is_selected(export, &ends[0]) && is_selected(export, &ends[1]))
            g_array_append_vals(flows->ends, ends, G_N_ELEMENTS(ends));
    }
    g_array_sort(flows->ends, compare_ends);
    return flows;
}

void ittg_flows_free(struct ittg_flows *flows)
{
    g_array_unref(flows->ends);
    g_free(flows->started);
    g_free(flows);
}

void ittg_flows_at(struct ittg_flows *flows, struct ittg_place place, bool at_end,
                   const struct ittg_flow_ids *ids)
{
    const struct ittg_timeline *timeline = flows->export->timeline;
    const struct ittg_span *span = ittg_span_at(timeline, place);
    const struct link_end *end;

    if (span && span->submit != ITTG_NO_INDEX)
        add_submit_flow(timeline, span, at_end, ids);
    for (size_t i = first_end_from(flows, place); (end = end_at(flows, i, place)); i++) {
        if (at_end == (span && time_of(end) != span->begin_ns))
            add_link_flow(flows, end, ids);
    }
}

const struct ittg_link *ittg_flows_next_release(struct ittg_flows *flows, uint32_t track,
                                                const struct ittg_flow_ids *ids)
{
    const struct ittg_place whole_track = {track, ITTG_NO_INDEX, 0};
    const struct ittg_link *release = NULL;

    if (flows->release_track != track)
        flows->next_release = first_end_from(flows, whole_track);
    flows->release_track = track;
    for (const struct link_end *end; (end = end_at(flows, flows->next_release, whole_track));
         flows->next_release++) {
        if (release && time_of(end) != release->from_ns)
            break;
        release = end->link;
        add_link_flow(flows, end, ids);
    }
    return release;
}

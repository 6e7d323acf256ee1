#include "analysis/export/flows.h"

#include "analysis/inspect/links.h"
#include "analysis/query.h"
#include "util/order.h"

/* An end of a link is twice the link's index, plus one for its destination. */
struct ittg_flows {
    const struct ittg_export *export;
    GArray *ends;  /* Of uint32_t, by place and time; of the selected links only. */
    bool *started; /* By link. */
    uint32_t release_track;
    guint next_release; /* Into ends. */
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

static const struct ittg_link *link_of(const struct ittg_flows *flows, uint32_t end)
{
    return &flows->export->timeline->links[end / 2];
}

static const struct ittg_place *place_of(const struct ittg_flows *flows, uint32_t end)
{
    return end % 2 ? &link_of(flows, end)->to : &link_of(flows, end)->from;
}

static int64_t time_of(const struct ittg_flows *flows, uint32_t end)
{
    return end % 2 ? link_of(flows, end)->to_ns : link_of(flows, end)->from_ns;
}

static bool is_selected(const struct ittg_flows *flows, uint32_t end)
{
    const struct ittg_span *span = ittg_span_at(flows->export->timeline, *place_of(flows, end));
    return span ? ittg_export_holds(flows->export, span)
                : ittg_selection_holds(flows->export->selection, time_of(flows, end));
}

static int compare_ends(const void *left, const void *right, void *flows)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return ittg_compare_places(place_of(flows, a), place_of(flows, b))
               ?: ITTG_COMPARE(time_of(flows, a), time_of(flows, b));
}

static uint32_t end_at(const struct ittg_flows *flows, guint index)
{
    return g_array_index(flows->ends, uint32_t, index);
}

static bool end_is_at(const struct ittg_flows *flows, guint index, struct ittg_place place)
{
    return index < flows->ends->len &&
           ittg_compare_places(place_of(flows, end_at(flows, index)), &place) == 0;
}

static guint first_end_from(const struct ittg_flows *flows, struct ittg_place place)
{
    guint first = 0;

    for (guint count = flows->ends->len; count;) {
        guint half = count / 2;
        bool before = ittg_compare_places(place_of(flows, end_at(flows, first + half)), &place) < 0;
        first += before ? half + 1 : 0;
        count = before ? count - half - 1 : half;
    }
    return first;
}

/* Of two ends at one time, a reader meets first the one that was written first. */
static void add_link_flow(struct ittg_flows *flows, uint32_t end, const struct ittg_flow_ids *ids)
{
    const struct ittg_link *link = link_of(flows, end);
    bool starts = link->from_ns == link->to_ns ? !flows->started[end / 2] : end % 2 == 0;

    flows->started[end / 2] = true;
    add_id(ids, (uint64_t)flows->export->timeline->submit_count + end / 2 + 1, starts);
}

struct ittg_flows *ittg_flows_new(const struct ittg_export *export)
{
    struct ittg_flows *flows = g_new(struct ittg_flows, 1);

    *flows = (struct ittg_flows){
        .export = export,
        .ends = g_array_new(false, false, sizeof(uint32_t)),
        .started = g_new0(bool, export->timeline->link_count),
        .release_track = ITTG_NO_INDEX,
    };
    for (uint32_t i = 0; i < export->timeline->link_count; i++) {
        const uint32_t ends[] = {2 * i, 2 * i + 1};
        if (is_selected(flows, ends[0]) && is_selected(flows, ends[1]))
            g_array_append_vals(flows->ends, ends, G_N_ELEMENTS(ends));
    }
    g_array_sort_with_data(flows->ends, compare_ends, flows);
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

    if (span && span->submit != ITTG_NO_INDEX)
        add_submit_flow(timeline, span, at_end, ids);
    for (guint i = first_end_from(flows, place); end_is_at(flows, i, place); i++) {
        if (at_end == (span && time_of(flows, end_at(flows, i)) != span->begin_ns))
            add_link_flow(flows, end_at(flows, i), ids);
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
    for (; end_is_at(flows, flows->next_release, whole_track); flows->next_release++) {
        uint32_t end = end_at(flows, flows->next_release);
        if (release && time_of(flows, end) != release->from_ns)
            break;
        release = link_of(flows, end);
        add_link_flow(flows, end, ids);
    }
    return release;
}

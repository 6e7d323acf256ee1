#include "analysis/export/trace_waits.h"

#include "analysis/answers/wait_sites.h"
#include "analysis/query.h"
#include "analysis/wait_kind.h"

void ittg_trace_write_wakes(struct ittg_trace_writer *writer, uint32_t actor)
{
    const struct ittg_timeline *timeline = writer->timeline;

    for (const struct ittg_link *link;
         (link = ittg_flows_next_wake(writer->flows, actor, &writer->flow_ids));) {
        const struct ittg_span *wait = ittg_span_at(timeline, link->to);
        ittg_trace_emit(writer, ittg_trace_row_tid(writer, 0),
                        ittg_trace_other_event(ITTG_TRACE_INSTANT, wait ? "release" : "wake",
                                               wait ? timeline->names[wait->name].text : "wake",
                                               link->from_ns));
    }
}

static void write_trackless_wakes(struct ittg_trace_writer *writer, uint32_t index,
                                  const struct ittg_actor *actor)
{
    ittg_trace_start_rows(writer,
                          (struct ittg_trace_row){ITTG_TRACE_THREAD, writer->pids[actor->process],
                                                  actor->tid, .name = actor->name});
    ittg_trace_write_wakes(writer, index);
}

static void add_known(struct ittg_trace_writer *writer, const char *name, const char *text)
{
    if (text)
        ittg_trace_add_text(writer, name, text);
}

static void write_wait(struct ittg_trace_writer *writer, struct ittg_wait_sites *sites,
                       struct ittg_place place)
{
    const struct ittg_actor *actors = sites->graph->actors;
    const struct ittg_graph_wait *wait = &actors[place.track].waits[place.index];
    const char *kind = ittg_wait_kinds[wait->kind].table_word;
    uint32_t tid = ittg_trace_row_tid(writer, 0);

    add_known(writer, "object", ittg_graph_wait_object(writer->timeline, wait));
    add_known(writer, "site", ittg_wait_site(sites, place.track, wait));
    add_known(writer, "waker", wait->waker == ITTG_NO_INDEX ? NULL : actors[wait->waker].name);
    if (ittg_wait_is_inferred(wait))
        ittg_trace_add_number(writer, "inferred", 1);
    ittg_trace_emit(writer, tid,
                    ittg_trace_other_event(ITTG_TRACE_BEGIN, "blocked", kind, wait->begin_ns));
    ittg_flows_at(writer->flows, place, true, &writer->flow_ids);
    ittg_trace_emit(writer, tid,
                    ittg_trace_other_event(ITTG_TRACE_END, "blocked", kind, wait->end_ns));
}

static void write_thread(struct ittg_trace_writer *writer, struct ittg_wait_sites *sites,
                         uint32_t index)
{
    const struct ittg_actor *actor = &sites->graph->actors[index];
    g_autofree char *title = g_strdup_printf("%s (blocked)", actor->name);

    ittg_trace_start_rows(
        writer,
        (struct ittg_trace_row){ITTG_TRACE_SPANS, writer->pids[actor->process], .name = title});
    for (size_t i = 0; i < actor->wait_count && !ittg_trace_failed(writer); i++) {
        if (ittg_export_holds_wait(writer->export, &actor->waits[i]))
            write_wait(writer, sites, (struct ittg_place){index, ITTG_WAITS_LANE, i});
    }
}

/* All wakes come first, since a reader takes the first of two ends at one time for the start. */
void ittg_trace_write_waits(struct ittg_trace_writer *writer)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(writer->timeline);
    struct ittg_wait_sites sites = ittg_wait_sites_new(graph);

    for (uint32_t i = writer->timeline->track_count; i < graph->actor_count; i++)
        write_trackless_wakes(writer, i, &graph->actors[i]);
    for (uint32_t i = 0; i < graph->actor_count; i++) {
        if (graph->actors[i].wait_count)
            write_thread(writer, &sites, i);
    }
    ittg_wait_sites_clear(&sites);
}

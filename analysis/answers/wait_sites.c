#include "analysis/answers/wait_sites.h"

#include "analysis/answers/culprits.h"
#include "analysis/query.h"

struct ittg_wait_sites ittg_wait_sites_new(const struct ittg_wait_graph *graph)
{
    return (struct ittg_wait_sites){graph,
                                    g_new0(const char *, graph->timeline->profile->frame_count)};
}

void ittg_wait_sites_clear(struct ittg_wait_sites *sites)
{
    g_clear_pointer(&sites->by_frame, g_free);
}

const char *ittg_wait_site(struct ittg_wait_sites *sites, uint32_t actor,
                           const struct ittg_graph_wait *wait)
{
    const struct ittg_timeline *timeline = sites->graph->timeline;
    uint32_t stack = wait->source == ITTG_WAIT_FROM_RECORD ? wait->recorded->frame : ITTG_NO_INDEX;

    if (stack != ITTG_NO_INDEX) {
        if (!sites->by_frame[stack])
            sites->by_frame[stack] =
                ittg_culprit_text(timeline, ittg_culprit_of_wait(timeline, stack));
        return sites->by_frame[stack];
    }
    if (wait->name != ITTG_NO_INDEX && timeline->names[wait->name].category == ITTG_CATEGORY_API)
        return timeline->names[wait->name].text;
    if (!ittg_actor_has_track(sites->graph, actor))
        return NULL;

    int64_t middle_ns = wait->begin_ns + (wait->end_ns - wait->begin_ns) / 2;
    const struct ittg_span *span =
        ittg_span_at(timeline, ittg_span_around(timeline, actor, middle_ns));
    return span ? timeline->names[span->name].text : NULL;
}

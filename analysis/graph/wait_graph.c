#include "analysis/graph/wait_graph.h"

#include "util/order.h"

enum ittg_wait_kind ittg_name_wait_kind(const struct ittg_name *name)
{
    if (name->category == ITTG_CATEGORY_SYNC)
        return ITTG_WAIT_LOCK;
    if (name->role == ITTG_ROLE_GPU_WAIT)
        return ITTG_WAIT_GPU;
    return name->role == ITTG_ROLE_PRESENT || name->role == ITTG_ROLE_ACQUIRE ? ITTG_WAIT_DISPLAY
                                                                              : ITTG_WAIT_KINDS;
}

size_t ittg_actor_find_wait(const struct ittg_actor *actor, int64_t ns)
{
    return ITTG_FIRST_AT_LEAST(actor->waits, actor->wait_count, end_ns, ns + 1);
}

static int64_t waited_until(const struct ittg_actor *actor, int64_t ns)
{
    if (!actor->wait_count)
        return 0;

    size_t next = ittg_actor_find_wait(actor, ns);
    const struct ittg_graph_wait *wait = &actor->waits[MIN(next, actor->wait_count - 1)];
    return wait->waited_before_ns + CLAMP(ns, wait->begin_ns, wait->end_ns) - wait->begin_ns;
}

int64_t ittg_actor_waited_ns(const struct ittg_actor *actor, int64_t begin_ns, int64_t end_ns)
{
    return waited_until(actor, end_ns) - waited_until(actor, begin_ns);
}

const char *ittg_graph_wait_object(const struct ittg_timeline *timeline,
                                   const struct ittg_graph_wait *wait)
{
    if (wait->name != ITTG_NO_INDEX)
        return timeline->names[wait->name].category == ITTG_CATEGORY_API
                   ? NULL
                   : timeline->names[wait->name].text;
    if (wait->source != ITTG_WAIT_FROM_RECORD || !wait->recorded->object ||
        wait->recorded->flags & ITTG_OBJECT_IS_SHARED)
        return NULL;

    bool relocks = wait->kind == ITTG_WAIT_LOCK && wait->recorded->relocked;
    g_autofree char *address = g_strdup_printf(
        "0x%" G_GINT64_MODIFIER "x", relocks ? wait->recorded->relocked : wait->recorded->object);
    return g_intern_string(address);
}

struct ittg_place ittg_graph_wait_place(const struct ittg_wait_graph *graph, uint32_t actor,
                                        const struct ittg_graph_wait *wait)
{
    for (uint32_t t = actor; wait->source == ITTG_WAIT_FROM_SPAN && t != ITTG_NO_INDEX;
         t = graph->actors[t].next_beside) {
        const struct ittg_track *track = &graph->timeline->tracks[t];
        for (uint32_t depth = 0; depth < track->lane_count; depth++) {
            const struct ittg_lane *lane = &track->lanes[depth];
            size_t index = ((uintptr_t)wait->span - (uintptr_t)lane->spans) / sizeof(*wait->span);
            if (index < lane->span_count)
                return (struct ittg_place){t, depth, index};
        }
    }
    return ITTG_NOWHERE;
}

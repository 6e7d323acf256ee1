#include "analysis/graph/wait_graph.h"

#include "analysis/bulk.h"
#include "analysis/graph/steps.h"
#include "analysis/query.h"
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

/* ---- Adding waits ---- */

ITTG_DEFINE_ORDER(compare_waits, struct ittg_graph_wait, ITTG_BY(begin_ns) ?: -ITTG_BY(end_ns))
ITTG_DEFINE_ORDER(compare_begins, struct ittg_graph_wait, ITTG_BY(begin_ns))

/* Appends the part of the wait that lies between the last one and a time. */
static void append_part(GArray *all, struct ittg_graph_wait wait, int64_t until_ns)
{
    const struct ittg_graph_wait *last =
        all->len ? &g_array_index(all, struct ittg_graph_wait, all->len - 1) : NULL;
    bool had_length = wait.begin_ns < wait.end_ns;

    wait.begin_ns = last ? MAX(wait.begin_ns, last->end_ns) : wait.begin_ns;
    wait.end_ns = MIN(wait.end_ns, until_ns);
    if (wait.end_ns - wait.begin_ns < had_length)
        return;
    wait.woken_ns = CLAMP(wait.woken_ns, wait.begin_ns, wait.end_ns);
    wait.waited_before_ns = last ? last->waited_before_ns + last->end_ns - last->begin_ns : 0;
    g_array_append_val(all, wait);
}

void ittg_actor_add_waits(struct ittg_actor *actor, GArray *waits)
{
    if (!waits->len) {
        g_array_unref(waits);
        return;
    }
    GArray *all = g_array_sized_new(false, false, sizeof(*actor->waits),
                                    (guint)actor->wait_count + waits->len);
    size_t kept = 0;

    /* A queue's waits of no length must stay before the later ones that begin with them. */
    ittg_bulk_sort(waits, actor->tid ? compare_waits : compare_begins);
    for (guint i = 0; i < waits->len; i++) {
        struct ittg_graph_wait added = g_array_index(waits, struct ittg_graph_wait, i);
        for (; kept < actor->wait_count && actor->waits[kept].begin_ns < added.end_ns; kept++) {
            append_part(all, added, actor->waits[kept].begin_ns);
            append_part(all, actor->waits[kept], INT64_MAX);
        }
        append_part(all, added, INT64_MAX);
    }
    while (kept < actor->wait_count)
        append_part(all, actor->waits[kept++], INT64_MAX);
    g_array_unref(waits);
    g_free(actor->waits);
    actor->wait_count = all->len;
    actor->waits = (struct ittg_graph_wait *)g_array_free(all, false);
}

/* ---- Making the graph ---- */

static struct ittg_actor new_actor(const char *name, uint32_t process, uint32_t tid,
                                   const struct ittg_sampled_thread *sampled)
{
    return (struct ittg_actor){name,
                               process,
                               tid,
                               sampled,
                               .last_frame_end_ns = ITTG_NO_TIME,
                               .next_beside = ITTG_NO_INDEX};
}

static void add_tracks(struct ittg_wait_graph *graph)
{
    const struct ittg_timeline *timeline = graph->timeline;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        bool is_thread = track->kind == ITTG_TRACK_THREAD;
        const struct ittg_sampled_thread *sampled =
            is_thread ? ittg_profile_thread_of(timeline, t) : NULL;
        graph->actors[t] =
            new_actor(is_thread || track->kind == ITTG_TRACK_GPU_QUEUE ? track->name : NULL,
                      track->process, track->tid, sampled);
        if (sampled) /* After an exec it has two tracks, and the later one counts. */
            graph->actor_of_sampled[sampled - timeline->profile->threads] = t;
    }
    for (uint32_t t = timeline->track_count; t-- > 0;) {
        const struct ittg_track *track = &timeline->tracks[t];
        if (track->tid && track->thread != t) {
            graph->actors[t].next_beside = graph->actors[track->thread].next_beside;
            graph->actors[track->thread].next_beside = t;
        }
    }
    graph->actor_count = timeline->track_count;
}

static void add_actors(struct ittg_wait_graph *graph)
{
    const struct ittg_timeline *timeline = graph->timeline;
    const struct ittg_profile *profile = timeline->profile;

    graph->actors = g_new0(struct ittg_actor, timeline->track_count + profile->thread_count);
    graph->actor_of_sampled = g_new(uint32_t, profile->thread_count);
    add_tracks(graph);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct ittg_sampled_thread *thread = &profile->threads[i];
        if (thread->has_track)
            continue;
        graph->actor_of_sampled[i] = graph->actor_count;
        graph->actors[graph->actor_count++] =
            new_actor(thread->name, thread->process, thread->tid, thread);
    }
    for (uint32_t s = 0; s < timeline->series_count; s++) {
        for (size_t i = 0; i < timeline->series[s].frame_count; i++) {
            const struct ittg_frame *frame = &timeline->series[s].frames[i];
            int64_t *last_ns = &graph->actors[frame->thread].last_frame_end_ns;
            *last_ns = MAX(*last_ns, frame->end_ns);
        }
    }
}

static void free_graph(void *data)
{
    struct ittg_wait_graph *graph = data;

    for (uint32_t i = 0; i < graph->actor_count; i++) {
        g_free(graph->actors[i].waits);
        g_free(graph->actors[i].queued);
    }
    g_free(graph->actors);
    g_free(graph->actor_of_sampled);
    g_free(graph);
}

/* Each step's waits give way to those of the steps before it. */
static struct ittg_wait_graph *make_graph(const struct ittg_timeline *timeline)
{
    struct ittg_wait_graph *graph = g_new0(struct ittg_wait_graph, 1);
    GArray **span_waits = g_new0(GArray *, timeline->track_count);

    graph->timeline = timeline;
    add_actors(graph);
    ittg_graph_add_gpu_waits(graph, span_waits);
    ittg_graph_add_thread_waits(graph, span_waits);
    g_free(span_waits);
    ittg_graph_infer_from_timing(graph);
    for (uint32_t i = 0; i < graph->actor_count; i++) {
        ittg_graph_add_queued_totals(graph, i);
        graph->wait_count += graph->actors[i].wait_count;
    }
    return graph;
}

const struct ittg_wait_graph *ittg_wait_graph_of(const struct ittg_timeline *timeline)
{
    struct ittg_timeline_cache *cache = timeline->wait_graph;

    if (g_once_init_enter(&cache->result)) {
        cache->free = free_graph;
        g_once_init_leave(&cache->result, make_graph(timeline));
    }
    return cache->result;
}

/* Runs the steps that make a wait graph. */
#include "analysis/graph/steps.h"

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
    ittg_graph_find_work_of_driver_waits(graph);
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

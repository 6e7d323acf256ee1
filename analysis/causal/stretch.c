#include "analysis/causal/stretch.h"

#include "analysis/query.h"
#include "util/order.h"

#include <stdlib.h>

/* The recorder asks how long a thread has waited for a core once it has been off it this long. */
#define UNASKED_NS 1000000

struct ittg_cast ittg_cast_of(const struct ittg_timeline *timeline, uint32_t process)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    struct ittg_cast cast = {graph, g_new(uint32_t, graph->actor_count), 0};
    uint32_t *found = g_new(uint32_t, timeline->process_count);
    bool *is_found = g_new0(bool, timeline->process_count);
    uint32_t found_count = 1;

    is_found[found[0] = process] = true;
    for (uint32_t p = 0; p < found_count; p++) {
        for (const struct ittg_actor *actor = graph->actors;
             actor < graph->actors + graph->actor_count; actor++) {
            for (size_t i = 0; actor->process == found[p] && i < actor->wait_count; i++) {
                uint32_t waker = actor->waits[i].waker;
                if (waker != ITTG_NO_INDEX && !is_found[graph->actors[waker].process])
                    is_found[found[found_count++] = graph->actors[waker].process] = true;
            }
        }
    }
    for (uint32_t a = 0; a < graph->actor_count; a++) {
        if (graph->actors[a].name && is_found[graph->actors[a].process])
            cast.actors[cast.count++] = a;
    }
    g_free(found);
    g_free(is_found);
    return cast;
}

ITTG_DEFINE_ORDER(compare_ends, struct ittg_stretch_frame, ITTG_BY(end.ns))

/* The frame is measured from the end of the one before, as a limiter or swap may lie between. */
static struct ittg_stretch_frame describe(const struct ittg_wait_graph *graph,
                                          struct ittg_frame_meter *meter,
                                          const struct ittg_frame *frame, bool is_first)
{
    struct ittg_frame whole = *frame;

    whole.begin_ns = is_first ? frame->begin_ns : MIN(frame->begin_ns, frame[-1].end_ns);
    struct ittg_frame_figures figures = ittg_frame_meter_measure(meter, &whole);
    int64_t outside_ns = figures.duration_ns - ittg_actor_waited_ns(&graph->actors[frame->thread],
                                                                    whole.begin_ns, whole.end_ns);
    int64_t busy_ns = MIN(figures.cpu_busy_ns, outside_ns);

    return (struct ittg_stretch_frame){
        .end = {frame->thread, frame->end_ns},
        .spare_ns = -MAX(MAX(busy_ns, frame->gpu_sure_ns), 0),
        .hidden_ns = busy_ns == ITTG_NO_TIME ? ITTG_NO_TIME : outside_ns - busy_ns,
        .queued_ns = figures.preempted_ns,
        .gpu_sure_ns = frame->gpu_sure_ns,
    };
}

/* Until the recorder reads the time in the run queue, pre-emption counts as sleep. If that reading
 * leaves that frame with no sleep, the sleep of the frames just before was such a wait too, and no
 * sign of a limiter. */
static void unmask_waits_for_a_core(struct ittg_stretch_frame *frames, size_t count)
{
    int64_t room_ns = 0;

    while (count--) {
        struct ittg_stretch_frame *frame = &frames[count];
        if (frame->queued_ns) {
            room_ns =
                frame->queued_ns > 0 && frame->hidden_ns < frame->queued_ns / 8 ? UNASKED_NS : 0;
        } else if (frame->hidden_ns > room_ns) {
            room_ns = 0;
        } else if (frame->hidden_ns > 0) {
            room_ns -= frame->hidden_ns;
            frame->spare_ns -= MIN(frame->hidden_ns, MAX(frame->spare_ns, 0));
            frame->hidden_ns = 0;
        }
    }
}

struct ittg_replay_stretch *ittg_stretch_new(const struct ittg_cast *cast,
                                             struct ittg_frame_meter *meter,
                                             const struct ittg_series *series, size_t first,
                                             size_t count)
{
    struct ittg_replay_stretch *stretch = g_new0(struct ittg_replay_stretch, 1);
    struct ittg_stretch_frame *frames = g_new(struct ittg_stretch_frame, count);

    for (size_t i = 0; i < count; i++)
        frames[i] = describe(cast->graph, meter, &series->frames[first + i], i == 0);
    qsort(frames, count, sizeof(*frames), compare_ends);

    stretch->timeline = cast->graph->timeline;
    stretch->cast = cast;
    stretch->begin_ns = series->frames[first].begin_ns;
    stretch->end_ns = frames[count - 1].end.ns;
    stretch->frames = frames;
    stretch->frame_count = count;
    if (!ittg_process_software_device(stretch->timeline, series->process))
        stretch->presentation = series->frames[first + count / 2].presentation;
    stretch->schedule = ittg_schedule_new(stretch->begin_ns);
    for (size_t i = 0; i < count; i++) {
        frames[i].period_ns = frames[i].end.ns - (i ? frames[i - 1].end.ns : stretch->begin_ns);
        frames[i].spare_ns += frames[i].period_ns;
        ittg_schedule_mark_frame(stretch->schedule, i, frames[i].end);
    }

    unmask_waits_for_a_core(frames, count);
    ittg_tie_threads(stretch);
    ittg_tie_queues(stretch);
    ittg_tie_pace(stretch);
    ittg_schedule_finish(stretch->schedule);
    return stretch;
}

void ittg_stretch_free(struct ittg_replay_stretch *stretch)
{
    ittg_schedule_free(stretch->schedule);
    g_free(stretch->frames);
    g_free(stretch);
}

size_t ittg_stretch_frame_at(const struct ittg_replay_stretch *stretch, int64_t ns)
{
    return ITTG_FIRST_AT_LEAST(stretch->frames, stretch->frame_count - 1, end.ns, ns + 1);
}

void ittg_stretch_depend(struct ittg_replay_stretch *stretch, size_t frame, struct ittg_moment done)
{
    ittg_schedule_mark_frame(stretch->schedule, frame, done);
    if (frame + ITTG_MOST_IN_FLIGHT >= stretch->frame_count)
        return;

    struct ittg_moment later = stretch->frames[frame + ITTG_MOST_IN_FLIGHT].end;
    if (done.ns <= later.ns)
        ittg_schedule_tie(
            stretch->schedule,
            ittg_schedule_add_wait(stretch->schedule, later.actor, later.ns, later.ns), done, 0,
            ITTG_TIE_CERTAIN);
}

void ittg_stretch_depend_last(struct ittg_replay_stretch *stretch, size_t frame,
                              struct ittg_moment done)
{
    if (frame + ITTG_MOST_IN_FLIGHT + 1 >= stretch->frame_count)
        ittg_schedule_mark_frame(stretch->schedule, stretch->frame_count - 1, done);
}

#include "analysis/causal/stretch.h"

#include "analysis/query.h"
#include "util/order.h"

#include <stdlib.h>

/* The recorder asks how long a thread has waited for a core once it has been off it this long. */
#define UNASKED_NS 1000000

ITTG_DEFINE_ORDER(compare_ends, struct ittg_stretch_frame, ITTG_BY(end.ns))

/* The frame is measured from the end of the one before, as a limiter or swap may lie between. */
static struct ittg_stretch_frame describe(struct ittg_frame_meter *meter,
                                          const struct ittg_frame *frame, bool is_first)
{
    struct ittg_frame whole = *frame;

    whole.begin_ns = is_first ? frame->begin_ns : MIN(frame->begin_ns, frame[-1].end_ns);
    struct ittg_frame_figures figures = ittg_frame_meter_measure(meter, &whole);
    int64_t busy_ns = MAX(MAX(figures.cpu_busy_ns, frame->gpu_sure_ns), 0);

    return (struct ittg_stretch_frame){
        .end = {frame->thread, frame->end_ns},
        .spare_ns = -busy_ns,
        .asleep_ns = figures.asleep_ns,
        .queued_ns = figures.preempted_ns,
        .gpu_sure_ns = frame->gpu_sure_ns,
        .gpu_most_ns = frame->gpu_busy_ns,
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
                frame->queued_ns > 0 && frame->asleep_ns < frame->queued_ns / 8 ? UNASKED_NS : 0;
        } else if (frame->asleep_ns > room_ns) {
            room_ns = 0;
        } else if (frame->asleep_ns > 0) {
            room_ns -= frame->asleep_ns;
            frame->spare_ns -= MIN(frame->asleep_ns, MAX(frame->spare_ns, 0));
            frame->asleep_ns = 0;
        }
    }
}

struct ittg_replay_stretch *ittg_stretch_new(const struct ittg_timeline *timeline,
                                             struct ittg_frame_meter *meter,
                                             const struct ittg_series *series, size_t first,
                                             size_t count)
{
    struct ittg_replay_stretch *stretch = g_new0(struct ittg_replay_stretch, 1);
    struct ittg_stretch_frame *frames = g_new(struct ittg_stretch_frame, count);

    for (size_t i = 0; i < count; i++)
        frames[i] = describe(meter, &series->frames[first + i], i == 0);
    qsort(frames, count, sizeof(*frames), compare_ends);

    stretch->timeline = timeline;
    stretch->process = series->process;
    stretch->begin_ns = series->frames[first].begin_ns;
    stretch->end_ns = frames[count - 1].end.ns;
    stretch->frames = frames;
    stretch->frame_count = count;
    stretch->graph = ittg_graph_new(stretch->begin_ns);
    for (size_t i = 0; i < count; i++) {
        frames[i].period_ns = frames[i].end.ns - (i ? frames[i - 1].end.ns : stretch->begin_ns);
        frames[i].spare_ns += frames[i].period_ns;
        ittg_graph_mark_frame(stretch->graph, i, frames[i].end);
    }

    unmask_waits_for_a_core(frames, count);
    ittg_tie_gpu(stretch);
    ittg_tie_threads(stretch);
    ittg_tie_pace(stretch);
    ittg_graph_finish(stretch->graph);
    return stretch;
}

void ittg_stretch_free(struct ittg_replay_stretch *stretch)
{
    ittg_graph_free(stretch->graph);
    g_free(stretch->frames);
    g_free(stretch);
}

size_t ittg_stretch_frame_at(const struct ittg_replay_stretch *stretch, int64_t ns)
{
    return ITTG_FIRST_AT_LEAST(stretch->frames, stretch->frame_count - 1, end.ns, ns + 1);
}

void ittg_stretch_explain_sleep(struct ittg_replay_stretch *stretch, struct ittg_track_range sleep)
{
    int64_t *asleep_ns = &stretch->frames[ittg_stretch_frame_at(stretch, sleep.begin_ns)].asleep_ns;

    if (*asleep_ns != ITTG_NO_TIME)
        *asleep_ns = MAX(*asleep_ns - (sleep.end_ns - sleep.begin_ns), 0);
}

size_t ittg_process_tracks(const struct ittg_timeline *timeline, uint32_t process, size_t *first)
{
    *first = ittg_timeline_find_tracks(timeline, process);
    return ittg_timeline_find_tracks(timeline, process + 1);
}

struct ittg_lane ittg_lane_between(const struct ittg_lane *lane, int64_t begin_ns, int64_t end_ns)
{
    size_t first = ittg_lane_find_span(lane, 0, begin_ns + 1);
    size_t end = ittg_lane_find_span(lane, first, end_ns + 1);

    end += end < lane->span_count && lane->spans[end].begin_ns < end_ns;
    return (struct ittg_lane){.spans = end > first ? lane->spans + first : NULL,
                              .span_count = end - first};
}

void ittg_stretch_depend(struct ittg_replay_stretch *stretch, size_t frame,
                         struct ittg_track_time done)
{
    ittg_graph_mark_frame(stretch->graph, frame, done);
    if (frame + ITTG_MOST_IN_FLIGHT >= stretch->frame_count)
        return;

    struct ittg_track_time later = stretch->frames[frame + ITTG_MOST_IN_FLIGHT].end;
    if (done.ns <= later.ns)
        ittg_graph_tie(stretch->graph,
                       ittg_graph_add_wait(stretch->graph, later.track, later.ns, later.ns), done,
                       0, ITTG_TIE_CERTAIN);
}

void ittg_stretch_depend_last(struct ittg_replay_stretch *stretch, size_t frame,
                              struct ittg_track_time done)
{
    if (frame + ITTG_MOST_IN_FLIGHT + 1 >= stretch->frame_count)
        ittg_graph_mark_frame(stretch->graph, stretch->frame_count - 1, done);
}

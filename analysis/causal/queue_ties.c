/* Puts the GPU queues' waits into the schedule, and makes frames depend on their work. */
#include "analysis/causal/stretch.h"
#include "util/order.h"

#define CLOCK_ERROR_NS 50000

static const struct ittg_submit *work_after(const struct ittg_replay_stretch *stretch,
                                            const struct ittg_graph_wait *wait)
{
    return &stretch->timeline->submits[wait->submit];
}

/* A driver that draws nothing gives every timestamp as zero, which tells nothing of when. */
static bool takes_time(const struct ittg_submit *work)
{
    return work->gpu_end_ns > work->gpu_begin_ns;
}

/* Work needs its call and all that it is on record as awaiting, not only what came last. */
static void tie_start(struct ittg_replay_stretch *stretch, const struct ittg_graph_wait *wait)
{
    const struct ittg_timeline *timeline = stretch->timeline;
    const struct ittg_submit *work = work_after(stretch, wait);
    struct ittg_schedule *schedule = stretch->schedule;
    int64_t length_ns = wait->end_ns - wait->begin_ns;
    /* It has a length, so that it comes after the end of the work before. */
    struct ittg_schedule_node *start =
        ittg_schedule_add_wait(schedule, work->queue, wait->begin_ns, wait->end_ns + !length_ns);
    /* With no calibration, a late start may be only where the clock was placed. It delays the work,
     * but does not occupy the queue. */
    bool is_late = wait->end_ns - wait->woken_ns > ITTG_LAUNCH_NS;
    bool seems_late = is_late && timeline->tracks[work->queue].approximate;

    if (work->submit_ns <= wait->end_ns || length_ns > CLOCK_ERROR_NS)
        ittg_schedule_tie(schedule, start,
                          (struct ittg_moment){work->thread, MIN(work->submit_ns, wait->end_ns)},
                          seems_late ? ITTG_UNTIL_WAIT_END : 0, ITTG_TIE_CERTAIN);
    if (wait->waker != ITTG_NO_INDEX && wait->waker != work->thread)
        ittg_schedule_tie(schedule, start, (struct ittg_moment){wait->waker, wait->woken_ns}, 0,
                          ITTG_TIE_CERTAIN);
    for (size_t i = ITTG_FIRST_AT_LEAST(timeline->queue_waits, timeline->queue_wait_count, submit,
                                        wait->submit);
         i < timeline->queue_wait_count && timeline->queue_waits[i].submit == wait->submit; i++) {
        const struct ittg_submit *awaited = &timeline->submits[timeline->queue_waits[i].awaited];
        if (awaited->gpu_end_ns != ITTG_NO_TIME)
            ittg_schedule_tie(schedule, start, ittg_submit_done(awaited), 0, ITTG_TIE_CERTAIN);
    }

    /* In GL the call ends a submission, whose first commands the GPU may have had long before. */
    if (wait->end_ns < work->submit_ns && work->submit_ns <= work->gpu_end_ns)
        ittg_schedule_tie(
            schedule,
            ittg_schedule_add_wait(schedule, work->queue, work->gpu_end_ns, work->gpu_end_ns),
            (struct ittg_moment){work->thread, work->submit_ns}, 0, ITTG_TIE_CERTAIN);

    struct ittg_stretch_frame *frame =
        &stretch->frames[ittg_stretch_frame_at(stretch, work->submit_ns)];
    if (is_late && takes_time(work))
        frame->stalled_ns = MAX(frame->stalled_ns, wait->end_ns - wait->woken_ns);
}

static void tie_queue(struct ittg_replay_stretch *stretch, const struct ittg_actor *queue)
{
    size_t first = ittg_actor_find_wait(queue, stretch->begin_ns), end = first;

    for (; end < queue->wait_count &&
           work_after(stretch, &queue->waits[end])->submit_ns < stretch->end_ns;
         end++)
        tie_start(stretch, &queue->waits[end]);

    /* Only a queue that works for most frames is taken to be needed by them. */
    if (2 * (end - first) <= stretch->frame_count)
        return;
    for (size_t i = first; i < end; i++) {
        const struct ittg_submit *work = work_after(stretch, &queue->waits[i]);
        size_t frame = ittg_stretch_frame_at(stretch, work->submit_ns);
        if (!takes_time(work))
            continue;
        if (i + 1 == end)
            ittg_stretch_depend_last(stretch, frame, ittg_submit_done(work));
        if (work->submit_ns >= stretch->begin_ns &&
            (i + 1 == end ||
             work_after(stretch, &queue->waits[i + 1])->submit_ns >= stretch->frames[frame].end.ns))
            ittg_stretch_depend(stretch, frame, ittg_submit_done(work));
    }
}

void ittg_tie_queues(struct ittg_replay_stretch *stretch)
{
    const struct ittg_cast *cast = stretch->cast;

    for (uint32_t i = 0; i < cast->count; i++) {
        if (ittg_actor_is_queue(cast->graph, cast->actors[i]))
            tie_queue(stretch, &cast->graph->actors[cast->actors[i]]);
    }
}

#include "analysis/answers/bound.h"

#include "analysis/answers/beat.h"
#include "analysis/wait_kind.h"

/* A call that finds the GPU's work finished takes no longer than this. */
#define UNBLOCKED_CALL_NS 50000

const char *ittg_bound_name(enum ittg_bound bound)
{
    static const char *const names[ITTG_BOUND_COUNT] = {NULL,      "cpu",  "gpu",
                                                        "present", "sync", "idle"};
    return names[bound];
}

const char *ittg_pacer_name(enum ittg_pacer pacer)
{
    static const char *const names[ITTG_PACERS] = {NULL, "vsync", "limiter"};
    return names[pacer];
}

static enum ittg_resource resource_of_gpu_wait(const struct ittg_frame *frame,
                                               const struct ittg_graph_wait *wait)
{
    int64_t rest_ns = wait->end_ns - wait->woken_ns;

    if (frame->gpu_sure_ns == ITTG_NO_TIME) /* The wait stands in for the work. */
        return ITTG_RESOURCE_GPU;
    if (wait->waker != ITTG_NO_INDEX || wait->source == ITTG_WAIT_FROM_QUEUE)
        return rest_ns <= ITTG_LAUNCH_NS ? ITTG_RESOURCE_GPU : ITTG_RESOURCE_STALLED_GPU;
    return rest_ns <= UNBLOCKED_CALL_NS ? ITTG_RESOURCE_CPU : ITTG_RESOURCE_STALLED_GPU;
}

enum ittg_resource ittg_resource_of_step(const struct ittg_wait_graph *graph,
                                         const struct ittg_frame *frame,
                                         const struct ittg_path_step *step)
{
    const struct ittg_graph_wait *wait = step->wait;

    if (!wait)
        return ittg_actor_is_queue(graph, step->actor) ? ITTG_RESOURCE_GPU : ITTG_RESOURCE_CPU;
    if (wait->kind == ITTG_WAIT_GPU || wait->source == ITTG_WAIT_FROM_QUEUE)
        return resource_of_gpu_wait(frame, wait);
    if (wait->kind == ITTG_WAIT_DISPLAY)
        return ITTG_RESOURCE_DISPLAY;
    if (wait->waker != ITTG_NO_INDEX)
        return ITTG_RESOURCE_CPU;
    if (ittg_wait_kinds[wait->kind].on_file)
        return ITTG_RESOURCE_FILE;
    /* The thread of a driver's that a present waits for may itself wait for a free buffer. */
    if (step->via && step->via->kind == ITTG_WAIT_DISPLAY)
        return ITTG_RESOURCE_DISPLAY;
    bool timed_out =
        wait->source == ITTG_WAIT_FROM_RECORD && wait->recorded->flags & ITTG_WAIT_TIMED_OUT;
    return timed_out || wait->kind == ITTG_WAIT_SLEEP || wait->kind == ITTG_WAIT_CLOCK_SPIN
               ? ITTG_RESOURCE_TIME
               : ITTG_RESOURCE_UNKNOWN;
}

static bool fills_most(int64_t part_ns, int64_t duration_ns)
{
    return part_ns >= duration_ns - duration_ns / 5; /* 0.8, rounded up. */
}

enum ittg_bound ittg_bound_of(const struct ittg_frame *frame, const int64_t held_ns[ITTG_RESOURCES],
                              bool has_vsync)
{
    int64_t duration_ns = frame->end_ns - frame->begin_ns;
    int64_t cpu_ns = held_ns[ITTG_RESOURCE_CPU], gpu_ns = held_ns[ITTG_RESOURCE_GPU];
    int64_t file_ns = held_ns[ITTG_RESOURCE_FILE];
    int64_t paced_ns = held_ns[ITTG_RESOURCE_TIME] + has_vsync * held_ns[ITTG_RESOURCE_DISPLAY];

    /* A GPU that hardly rests sets the pace, even where the driver hides the wait for it. But where
     * the wait is plainly for a time, a governor may have slowed the GPU to fill the frame. */
    bool gpu_fills = paced_ns > duration_ns / 5
                         ? ittg_gpu_is_full((double)frame->gpu_sure_ns, (double)duration_ns)
                         : fills_most(frame->gpu_sure_ns, duration_ns);
    if (duration_ns && gpu_fills && frame->gpu_sure_ns >= cpu_ns)
        return ITTG_BOUND_GPU;

    /* A limiter or the display fills whatever the work leaves, so a fifth of the frame shows it. */
    if (fills_most(cpu_ns + gpu_ns + file_ns, duration_ns) && cpu_ns + gpu_ns >= file_ns) {
        if (MIN(cpu_ns, gpu_ns) > duration_ns / 5)
            return ITTG_BOUND_SYNC;
        return gpu_ns > cpu_ns ? ITTG_BOUND_GPU : ITTG_BOUND_CPU;
    }
    int64_t asleep_ns = file_ns + held_ns[ITTG_RESOURCE_TIME] + held_ns[ITTG_RESOURCE_UNKNOWN];
    return held_ns[ITTG_RESOURCE_DISPLAY] >= MAX(asleep_ns, held_ns[ITTG_RESOURCE_STALLED_GPU])
               ? ITTG_BOUND_PRESENT
               : ITTG_BOUND_IDLE;
}

enum ittg_pacer ittg_pacer_of(enum ittg_bound bound, const int64_t held_ns[ITTG_RESOURCES],
                              bool has_vsync)
{
    int64_t other_ns = held_ns[ITTG_RESOURCE_FILE] + held_ns[ITTG_RESOURCE_UNKNOWN] +
                       held_ns[ITTG_RESOURCE_STALLED_GPU];

    if (bound == ITTG_BOUND_PRESENT)
        return has_vsync ? ITTG_PACER_VSYNC : ITTG_PACER_NONE;
    return bound == ITTG_BOUND_IDLE && held_ns[ITTG_RESOURCE_TIME] > other_ns ? ITTG_PACER_LIMITER
                                                                              : ITTG_PACER_NONE;
}

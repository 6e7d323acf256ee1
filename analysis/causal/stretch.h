/* An unbroken run of frames, for the files that build its schedule by the rules in docs/causal.md.
 * One thread at a time may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_STRETCH_H
#define ITTG_ANALYSIS_CAUSAL_STRETCH_H

#include "analysis/answers/frame_figures.h"
#include "analysis/causal/schedule.h"
#include "analysis/graph/wait_graph.h"

/* No swapchain or engine lets a frame's work fall further behind than this many frames. */
#define ITTG_MOST_IN_FLIGHT 3

/* The actors of the frames' process, and of every process that those wait for. */
struct ittg_cast {
    const struct ittg_wait_graph *graph;
    uint32_t *actors; /* Rising. */
    uint32_t count;
};

/* The caller frees `actors` with g_free. */
struct ittg_cast ittg_cast_of(const struct ittg_timeline *timeline, uint32_t process);

struct ittg_stretch_frame {
    struct ittg_moment end;
    int64_t period_ns;   /* Since the end before. */
    int64_t spare_ns;    /* The part of that in which neither its thread nor the GPU need work. */
    int64_t hidden_ns;   /* Its thread's sleep that is in no wait, or ITTG_NO_TIME. */
    int64_t asleep_ns;   /* The waits that no actor ended, of the threads that it needs. */
    int64_t queued_ns;   /* Its thread's wait for a core, or ITTG_NO_TIME. */
    int64_t display_ns;  /* In presents and acquires, after the GPU's work that ended in them. */
    int64_t stalled_ns;  /* The longest unexplained delay of a queue. */
    int64_t untimed_ns;  /* In waits for GPU work that has no times. */
    int64_t gpu_sure_ns; /* Or ITTG_NO_TIME. */
};

struct ittg_replay_stretch {
    const struct ittg_timeline *timeline;
    const struct ittg_cast *cast;
    int64_t begin_ns;
    int64_t end_ns;
    struct ittg_stretch_frame *frames; /* By their ends. */
    size_t frame_count;
    /* Of the middle frame. Zeros for a software renderer, which may have no display to wait for. */
    struct ittg_presentation_record presentation;
    struct ittg_schedule *schedule;

    /* These are only for the remarks to the user. */
    int64_t frame_cap_ns;    /* The period to which a display or a limiter held it; or zero. */
    int64_t possible_cap_ns; /* One to which it may or may not have been held; or zero. */
    bool lacks_gpu_times;
    size_t inferred_ties; /* Of those that the frames needed. */
};

/* Takes at least two frames that follow one another. The result's schedule is finished. */
struct ittg_replay_stretch *ittg_stretch_new(const struct ittg_cast *cast,
                                             struct ittg_frame_meter *meter,
                                             const struct ittg_series *series, size_t first,
                                             size_t count);
void ittg_stretch_free(struct ittg_replay_stretch *stretch);

/* The first frame that ends after the time, or else the last. */
size_t ittg_stretch_frame_at(const struct ittg_replay_stretch *stretch, int64_t ns);

/* Makes the frame depend on that work. Later frames may run only a few ahead of it. */
void ittg_stretch_depend(struct ittg_replay_stretch *stretch, size_t frame,
                         struct ittg_moment done);

/* For an actor's last work, which may be for a frame just before the last. Else the last frame
 * could run ahead, and a short stretch would seem to gain that much. */
void ittg_stretch_depend_last(struct ittg_replay_stretch *stretch, size_t frame,
                              struct ittg_moment done);

/* The end of a submission that has times. */
static inline struct ittg_moment ittg_submit_done(const struct ittg_submit *submit)
{
    return (struct ittg_moment){submit->queue, submit->gpu_end_ns};
}

/* ittg_stretch_new calls these, in this order. */
void ittg_tie_threads(struct ittg_replay_stretch *stretch);
void ittg_tie_queues(struct ittg_replay_stretch *stretch);
void ittg_tie_pace(struct ittg_replay_stretch *stretch);

#endif

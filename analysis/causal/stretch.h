/* An unbroken run of frames, for the files that build its graph by the rules in docs/causal.md. One
 * thread at a time may use it. */
#ifndef ITTG_ANALYSIS_CAUSAL_STRETCH_H
#define ITTG_ANALYSIS_CAUSAL_STRETCH_H

#include "analysis/answers/frame_figures.h"
#include "analysis/causal/graph.h"

/* No swapchain or engine lets a frame's work fall further behind than this many frames. */
#define ITTG_MOST_IN_FLIGHT 3

/* A place in the program that blocked on something this often waits for it every time. */
#define ITTG_LEAST_VOTES 3

struct ittg_stretch_frame {
    struct ittg_track_time end;
    int64_t period_ns;   /* Since the end before. */
    int64_t spare_ns;    /* The part of that in which neither its thread nor the GPU need work. */
    int64_t asleep_ns;   /* Its thread's sleep that nothing explains, or ITTG_NO_TIME. */
    int64_t queued_ns;   /* Its thread's wait for a core, or ITTG_NO_TIME. */
    int64_t display_ns;  /* In presents and acquires, after the GPU's work that ended in them. */
    int64_t stalled_ns;  /* The longest unexplained delay of a queue, or of a thread in step. */
    int64_t untimed_ns;  /* In waits for GPU work that has no times. */
    int64_t gpu_sure_ns; /* Or ITTG_NO_TIME. */
    int64_t gpu_most_ns; /* That, and what may be a GL driver's wait for commands. */
};

struct ittg_replay_stretch {
    const struct ittg_timeline *timeline;
    uint32_t process;
    int64_t begin_ns;
    int64_t end_ns;
    struct ittg_stretch_frame *frames; /* By their ends. */
    size_t frame_count;
    struct ittg_graph *graph;

    /* These are only for the remarks to the user. */
    int64_t frame_cap_ns;    /* The period to which a display or a limiter held it; or zero. */
    int64_t possible_cap_ns; /* One to which it may or may not have been held; or zero. */
    bool lacks_gpu_times;
    bool hides_waits; /* A thread keeps in step with no wait that shows. */
};

/* Takes at least two frames that follow one another. The result's graph is finished. */
struct ittg_replay_stretch *ittg_stretch_new(const struct ittg_timeline *timeline,
                                             struct ittg_frame_meter *meter,
                                             const struct ittg_series *series, size_t first,
                                             size_t count);
void ittg_stretch_free(struct ittg_replay_stretch *stretch);

/* The first frame that ends after the time, or else the last. */
size_t ittg_stretch_frame_at(const struct ittg_replay_stretch *stretch, int64_t ns);

/* The process's tracks run from `first` up to, but not including, the one returned. */
size_t ittg_process_tracks(const struct ittg_timeline *timeline, uint32_t process, size_t *first);

/* The part of a lane that touches a time. */
struct ittg_lane ittg_lane_between(const struct ittg_lane *lane, int64_t begin_ns, int64_t end_ns);

/* Makes the frame depend on that work. Later frames may run only a few ahead of it. */
void ittg_stretch_depend(struct ittg_replay_stretch *stretch, size_t frame,
                         struct ittg_track_time done);

/* For a track's last work, which may be for a frame just before the last. Else the last frame could
 * run ahead, and a short stretch would seem to gain that much. */
void ittg_stretch_depend_last(struct ittg_replay_stretch *stretch, size_t frame,
                              struct ittg_track_time done);

/* Subtracts a sleep whose waker is known from its frame's `asleep_ns`. */
void ittg_stretch_explain_sleep(struct ittg_replay_stretch *stretch, struct ittg_track_range sleep);

/* ittg_stretch_new calls these, in this order. */
void ittg_tie_gpu(struct ittg_replay_stretch *stretch);
void ittg_tie_threads(struct ittg_replay_stretch *stretch);
void ittg_tie_pace(struct ittg_replay_stretch *stretch);

#endif

/* Where each frame's time went, and what bounds it. docs/answers.md defines each figure. */
#ifndef ITTG_ANALYSIS_ANSWERS_FRAME_FIGURES_H
#define ITTG_ANALYSIS_ANSWERS_FRAME_FIGURES_H

#include "analysis/graph/wait_graph.h"

enum ittg_bound {
    ITTG_BOUND_UNKNOWN,
    ITTG_BOUND_CPU,
    ITTG_BOUND_GPU,
    ITTG_BOUND_PRESENT,
    ITTG_BOUND_SYNC,
    ITTG_BOUND_IDLE,
    ITTG_BOUND_COUNT,
};

/* "cpu", "gpu", "present", "sync" or "idle"; NULL if unknown. */
const char *ittg_bound_name(enum ittg_bound bound);

/* Of the thread that ended the frame. Its busy time, its three waits and its sleep add up to the
 * duration. The GPU's side is in struct ittg_frame. */
struct ittg_frame_figures {
    int64_t duration_ns;
    int64_t gpu_wait_ns;
    int64_t present_wait_ns;
    int64_t lock_wait_ns;
    int64_t cpu_busy_ns; /* These three are ITTG_NO_TIME if not measured. */
    int64_t asleep_ns;
    int64_t preempted_ns; /* A part of cpu_busy_ns. */
    enum ittg_bound bound;
};

/* Indexes a thread's waits when it first meets one of its frames. After that a frame costs a few
 * searches, in any order. One thread at a time may use it; free it before the timeline. */
struct ittg_frame_meter;

struct ittg_frame_meter *ittg_frame_meter_new(const struct ittg_timeline *timeline);
void ittg_frame_meter_free(struct ittg_frame_meter *meter);

struct ittg_frame_figures ittg_frame_meter_measure(struct ittg_frame_meter *meter,
                                                   const struct ittg_frame *frame);

#endif

/* Where each frame's time went, and what bounds it. docs/answers.md defines each figure. */
#ifndef ITTG_ANALYSIS_ANSWERS_FRAME_FIGURES_H
#define ITTG_ANALYSIS_ANSWERS_FRAME_FIGURES_H

#include "analysis/answers/bound.h"

struct ittg_frame_figures {
    /* Of the thread that ended the frame. Its busy time, its three waits and its sleep add up to
     * the duration. The GPU's side is in struct ittg_frame. */
    int64_t duration_ns;
    int64_t gpu_wait_ns;
    int64_t present_wait_ns;
    int64_t lock_wait_ns;
    int64_t cpu_busy_ns; /* These three are ITTG_NO_TIME if not measured. */
    int64_t asleep_ns;
    int64_t preempted_ns;    /* A part of cpu_busy_ns. */
    int64_t hidden_sleep_ns; /* The part of asleep_ns that is in no wait of the graph. */

    /* Of its critical path. */
    enum ittg_bound bound;
    enum ittg_pacer paced_by;
    int64_t held_ns[ITTG_RESOURCES];
    /* The actor that holds most of it; ITTG_NO_INDEX if the GPU or the display does. */
    uint32_t critical_thread;
    int64_t critical_ns;
    int64_t unexplained_ns; /* Or ITTG_NO_TIME. */
};

/* Indexes a thread's waits when it first meets one of its frames. After that a frame costs a few
 * searches and a walk. A frame of a series is measured with the few dozen around it, whose beat
 * bears on its bound, so it is cheapest to take them in order. One thread at a time may use it;
 * free it before the timeline.
 */
struct ittg_frame_meter;

struct ittg_frame_meter *ittg_frame_meter_new(const struct ittg_timeline *timeline);
void ittg_frame_meter_free(struct ittg_frame_meter *meter);

struct ittg_frame_figures ittg_frame_meter_measure(struct ittg_frame_meter *meter,
                                                   const struct ittg_frame *frame);

#endif

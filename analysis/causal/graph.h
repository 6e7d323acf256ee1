/*
 * What waited for what in a stretch of a capture, and how much sooner each thing comes once some
 * of the work is shorter. It knows no API: threads and queues alike are tracks that either work or
 * wait.
 *
 * A wait is over once its track has reached it and all that it is tied to has happened. The time
 * that it took beyond that in the recording, such as to copy a picture, it takes again. So with no
 * speed-up everything happens when it did.
 *
 * Build it, finish it, then replay it any number of times, from one thread.
 */
#ifndef ITTG_ANALYSIS_CAUSAL_GRAPH_H
#define ITTG_ANALYSIS_CAUSAL_GRAPH_H

#include "analysis/timeline.h"

#define ITTG_SPEEDUP_STEP_PCT 10
#define ITTG_SPEEDUPS (100 / ITTG_SPEEDUP_STEP_PCT + 1)

/* How sure it is that a tie exists. */
enum ittg_certainty {
    ITTG_TIE_CERTAIN,
    ITTG_TIE_LIKELY,
    ITTG_TIE_POSSIBLE,
    ITTG_CERTAINTIES,
};

/* A moment on a track. One that falls within a wait stands for that wait's begin. */
struct ittg_track_time {
    uint32_t track;
    int64_t ns;
};

struct ittg_track_range {
    uint32_t track;
    int64_t begin_ns;
    int64_t end_ns;
};

/* Orders ranges by track, and then by begin. */
int ittg_track_range_compare(const void *left, const void *right);

/* How much sooner something comes than it was recorded, at each speed-up from none. */
struct ittg_graph_lead {
    double ns[ITTG_SPEEDUPS];
};

/* The graph owns its nodes. */
struct ittg_graph *ittg_graph_new(int64_t begin_ns);
void ittg_graph_free(struct ittg_graph *graph);

/* NULL if it overlaps another of the track's. A wait of no length precedes a moment at its time. */
struct ittg_graph_node *ittg_graph_add_wait(struct ittg_graph *graph, uint32_t track,
                                            int64_t begin_ns, int64_t end_ns);

/* The begin of the wait that the moment is in, or else its own time. */
int64_t ittg_graph_last_worked_ns(const struct ittg_graph *graph, struct ittg_track_time moment);

/* The wait is not over until `delay_ns` after the moment. Only a certain tie may have held it up in
 * the recording. */
void ittg_graph_tie(struct ittg_graph *graph, struct ittg_graph_node *wait,
                    struct ittg_track_time from, int64_t delay_ns, enum ittg_certainty certainty);

/* In place of a tie: the wait lasts as long as that track's work from its begin to the moment, but
 * the two tracks may drift apart. */
void ittg_graph_tie_length(struct ittg_graph *graph, struct ittg_graph_node *wait,
                           struct ittg_track_time until);

/* A frame is as far ahead as the least advanced of its moments. Each frame needs one. */
void ittg_graph_mark_frame(struct ittg_graph *graph, size_t frame, struct ittg_track_time moment);

void ittg_graph_finish(struct ittg_graph *graph);

bool ittg_graph_has_ties(const struct ittg_graph *graph, enum ittg_certainty certainty);

/* Chooses what is made faster: an array of struct ittg_track_range, in order and with no overlap.
 * The parts of it that are within waits do not count. */
void ittg_graph_set_target(struct ittg_graph *graph, const GArray *target);

/* How much sooner each frame comes, with the ties that are at least that certain. */
void ittg_graph_replay(struct ittg_graph *graph, enum ittg_certainty least,
                       struct ittg_graph_lead *frames, size_t frame_count);

#endif

/* The chosen frames of a capture, cut into slices with equally many frames. A slice's time takes in
 * what lies between its frames, but no pause and no gap of a ring. Any thread may read them. */
#ifndef ITTG_ANALYSIS_COMPARE_SLICES_H
#define ITTG_ANALYSIS_COMPARE_SLICES_H

#include "analysis/compare/scene.h"
#include "analysis/graph/wait_graph.h"

struct ittg_slices {
    size_t count; /* Zero if there are no frames. */
    size_t first_frame, frame_count;
    size_t frames[ITTG_SLICES];
    double total_ns;
    GArray *pieces;
    /* How many times longer waiting for a core may have made things take in each. */
    double crowding[ITTG_SLICES];
    double queued_ns; /* All threads' waits for a core. */
};

struct ittg_slices ittg_slices_of(const struct ittg_wait_graph *graph,
                                  const struct ittg_selection *selection);
void ittg_slices_clear(struct ittg_slices *slices);

/* The slice that a frame, or a moment, is in. For a moment it may be `count`. */
size_t ittg_slices_of_frame(const struct ittg_slices *slices, size_t frame);
size_t ittg_slices_at(const struct ittg_slices *slices, int64_t ns);

/* Spreads an amount evenly over a time, and adds to each slice its part. Returns their sum. */
double ittg_slices_spread(const struct ittg_slices *slices, int64_t begin_ns, int64_t end_ns,
                          double amount, double *sums);

/* Adds to each slice how long a thread ran in it, and how long it waited for a core. False if there
 * are no readings of its clock. */
bool ittg_slices_add_clock(const struct ittg_slices *slices, const struct ittg_wait_graph *graph,
                           uint32_t actor, double *running_ns, double *queued_ns);

/* What is left of a time in that slice without all that waiting for a core may have added. */
double ittg_slices_sure_ns(const struct ittg_slices *slices, size_t slice, double ns);

/* Of an array with a number for each slice. */
double ittg_slices_sum(const struct ittg_slices *slices, const double *values);

#endif

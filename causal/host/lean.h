/*
 * Coz's macros cut no piece of a thread's time, so a piece may lie partly within a request, and a
 * target's speed-up is spread over all of it. The lean tells how far that is from the truth: how
 * many more requests were in flight while the target ran than in its pieces as a whole.
 */
#ifndef ITTG_CAUSAL_HOST_LEAN_H
#define ITTG_CAUSAL_HOST_LEAN_H

#include "causal/board.h"

#include <glib.h>

struct ittg_lean {
    unsigned samples; /* Of the target, on which it rests. With none, the rest is zero. */
    double requests;
    double error; /* The standard error of that. */
    /* The part of it that was seen while other threads ran. The counters do not tell whose those
     * requests were, and another thread's would pause and gain nothing. */
    double doubted;
};

/* `tags` holds each sample's union ittg_sample_tag, and `hits` the rising guint indexes of those
 * that had the target on the stack. Only samples from index `first` on count. */
struct ittg_lean ittg_measure_lean(const GArray *tags, const GArray *hits, guint first,
                                   uint32_t point);

#endif

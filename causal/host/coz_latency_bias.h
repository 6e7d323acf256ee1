/*
 * A function's or line's speed-up is spread over whole pieces of a thread's time. Coz's macros cut
 * no piece, so one may lie only partly within a request, which biases the gain in latency. The bias
 * is how many more requests were in flight while the target ran than in its pieces as a whole.
 */
#ifndef ITTG_CAUSAL_HOST_COZ_LATENCY_BIAS_H
#define ITTG_CAUSAL_HOST_COZ_LATENCY_BIAS_H

#include "causal/experiment_shm.h"

#include <glib.h>

struct ittg_coz_bias {
    unsigned samples; /* How many of the target's it rests on. With none, the rest is zero. */
    double requests;
    double error; /* The standard error of `requests`. */
    /* The part of it that was seen while other threads ran. The counters do not tell whose those
     * requests were, and another thread's would pause and gain nothing. */
    double doubted;
};

/* `tags` holds each sample's union ittg_sample_tag, and `hits` the rising guint indexes of those
 * that had the target on the stack. Only samples from index `first` on count. Any thread. */
struct ittg_coz_bias ittg_coz_bias_measure(const GArray *tags, const GArray *hits, guint first,
                                           uint32_t point);

#endif

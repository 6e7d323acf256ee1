/* The names that have most self time in a frame or a span. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_LARGEST_PARTS_H
#define ITTG_ANALYSIS_ANSWERS_LARGEST_PARTS_H

#include "analysis/answers/self_times.h"

#define ITTG_MAX_PARTS 8

/* The largest first. None is zero. */
struct ittg_parts {
    size_t count;
    struct ittg_self_time parts[ITTG_MAX_PARTS];
};

/* Of an array from ittg_self_times_of_frame. */
struct ittg_parts ittg_parts_largest(const GArray *tally);

/* Of a span on a thread's own track, with itself as one of them; none for any other span, or one
 * that holds nothing else. */
struct ittg_parts ittg_parts_of_span(const struct ittg_timeline *timeline, struct ittg_place place);

#endif

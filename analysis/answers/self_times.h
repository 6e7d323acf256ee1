/* What ran in a stretch of time: each name's self time on a thread or a queue. */
#ifndef ITTG_ANALYSIS_ANSWERS_SELF_TIMES_H
#define ITTG_ANALYSIS_ANSWERS_SELF_TIMES_H

#include "analysis/graph/wait_graph.h"

enum ittg_worker {
    ITTG_WORKER_FRAME_THREAD, /* Its tasks, calls and waits, and its time outside all of them. */
    ITTG_WORKER_GPU,          /* The process's queues, down to passes. */
};

struct ittg_self_time {
    uint32_t name; /* Into names; ITTG_NO_INDEX for the time outside every span. */
    int64_t self_ns;
    struct ittg_place place; /* The instance that has most of it. */
};

/* One thread at a time may use it. Free it before the timeline. */
struct ittg_self_times;

struct ittg_self_times *ittg_self_times_new(const struct ittg_timeline *timeline);
void ittg_self_times_free(struct ittg_self_times *self_times);

/* These two return an array of struct ittg_self_time, which lasts until the next call. The second
 * is for one thread or queue, in a part of the frame. */
const GArray *ittg_self_times_of_frame(struct ittg_self_times *self_times,
                                       const struct ittg_series *series, size_t index,
                                       enum ittg_worker worker);
const GArray *ittg_self_times_between(struct ittg_self_times *self_times,
                                      const struct ittg_frame *frame, uint32_t track,
                                      int64_t begin_ns, int64_t end_ns);

/* How many spans it has looked at so far, as a measure of the work. */
uint64_t ittg_self_times_visits(const struct ittg_self_times *self_times);

/* Stands between the names of a path of spans. */
#define ITTG_PATH_SEPARATOR " > "

/* The names of the spans around a span, outermost first. It is a new array of the
 * timeline's texts, and ends with NULL. */
GArray *ittg_span_path(const struct ittg_timeline *timeline, struct ittg_place place);

#endif

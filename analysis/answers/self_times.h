/* What ran during one frame: each name's self time between the frame's edges. */
#ifndef ITTG_ANALYSIS_ANSWERS_SELF_TIMES_H
#define ITTG_ANALYSIS_ANSWERS_SELF_TIMES_H

#include "analysis/timeline.h"

enum ittg_worker {
    ITTG_WORKER_FRAME_THREAD,  /* Its tasks, calls and waits, and its time outside all of them. */
    ITTG_WORKER_OTHER_THREADS, /* Their work that ended in it, one thread's for each name. */
    ITTG_WORKER_GPU,           /* The process's queues, down to passes. */
    ITTG_WORKERS,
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

/* An array of struct ittg_self_time, by name, which the self_times keeps until it has been asked
 * about a frame at least ITTG_KEPT_TALLIES away. It is empty once far more has been tallied than
 * the timeline holds, as when thousands of frames overlap. */
#define ITTG_KEPT_TALLIES 32
const GArray *ittg_self_times_of_frame(struct ittg_self_times *self_times,
                                       const struct ittg_series *series, size_t index,
                                       enum ittg_worker worker);

/* Zero if the name is not in that array. */
int64_t ittg_self_time_of_name(const GArray *tally, uint32_t name);

/* Stands between the names of a path of spans. */
#define ITTG_PATH_SEPARATOR " > "

/* The names of the spans around a span, outermost first. It is a new array of the
 * timeline's texts, and ends with NULL. */
GArray *ittg_span_path(const struct ittg_timeline *timeline, struct ittg_place place);

#endif

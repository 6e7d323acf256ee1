/* Something that held a frame up. Any thread. */
#ifndef ITTG_ANALYSIS_ANSWERS_CAUSE_H
#define ITTG_ANALYSIS_ANSWERS_CAUSE_H

#include "analysis/graph/walk.h"

enum ittg_cause_kind {
    ITTG_CAUSE_UNKNOWN,
    ITTG_CAUSE_TASK,
    ITTG_CAUSE_CALL,
    ITTG_CAUSE_FUNCTION, /* Instrumented or sampled. */
    ITTG_CAUSE_PASS,     /* Or other GPU work. */
    ITTG_CAUSE_WAIT,
    ITTG_CAUSE_PREEMPTION,
    ITTG_CAUSE_SLEEP, /* These two are outside every task and traced call. */
    ITTG_CAUSE_UNTRACED,
    ITTG_CAUSE_IO,
    ITTG_CAUSE_PAGE_FAULT,
    ITTG_CAUSE_COMPILE, /* A call that works on a shader or a pipeline. */
};

/* The end of its name above, in lower case; NULL if unknown. */
const char *ittg_cause_kind_name(enum ittg_cause_kind kind);

/* All zero is an unknown one. Its texts last at least as long as the timeline. */
struct ittg_cause {
    enum ittg_cause_kind kind;
    const char *name; /* In brackets if nothing names it. */
    int64_t ns;       /* Its time on the path, or how much that grew. */

    /* The rest is of its largest instance. */
    struct ittg_place place; /* Its span; or if `is_within`, the one around it, if any. */
    bool is_within;
    uint32_t function; /* Into the profile's frames: where a stack shows it; or ITTG_NO_INDEX. */
    struct ittg_path_step step;
};

/* What is around a cause, outermost first: spans, or else a stack's functions. It is a new array of
 * texts, and ends with NULL. */
GArray *ittg_cause_path(const struct ittg_timeline *timeline, const struct ittg_cause *cause);

/* The lock that the cause's thread held while another on the path waited for it; or NULL. */
const struct ittg_graph_wait *ittg_cause_held_lock(const struct ittg_cause *cause);

/* The kind of the API call at that place. */
enum ittg_cause_kind ittg_cause_kind_of_call(const struct ittg_timeline *timeline,
                                             struct ittg_place place);

/* The shader or pipeline that the cause compiled, or the file, socket or lock that it waited on or
 * held; or NULL. It is not freed. */
const char *ittg_cause_object(const struct ittg_timeline *timeline, const struct ittg_cause *cause);

#endif

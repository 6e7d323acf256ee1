/* Exact statistics of spans by name. docs/reports.md defines each figure. Any thread. */
#ifndef ITTG_ANALYSIS_STATS_H
#define ITTG_ANALYSIS_STATS_H

#include "analysis/percentiles.h"
#include "analysis/selection.h"

struct ittg_frame_times {
    struct ittg_spread duration;
    struct ittg_spread gpu_busy; /* Of the frames for which it was measured. */
    size_t first; /* The indexes of the first frame that counts, and of the longest. */
    size_t longest;
};

/* The first selected frame that is not start-up, unless that is the only one. */
size_t ittg_stats_first_frame(const struct ittg_selection *selection);

/* The last selected frame that is finished, unless no other counts. */
size_t ittg_stats_last_frame(const struct ittg_selection *selection);

/* Of the frames from the one to the other. For all three, the selection must have a series. */
struct ittg_frame_times ittg_stats_frame_times(const struct ittg_selection *selection);

struct ittg_stats {
    uint32_t name; /* Into the timeline's names. */
    uint64_t calls;
    uint64_t open;
    int64_t total_ns; /* Both ITTG_NO_TIME if no instance finished. */
    int64_t self_ns;
    struct ittg_spread spread;
};

enum ittg_span_family {
    ITTG_FAMILY_TASKS,
    ITTG_FAMILY_REGIONS, /* And events. */
    ITTG_FAMILY_API,
    ITTG_FAMILY_FUNCTIONS,
    ITTG_FAMILY_GPU,
};

/* A new array of struct ittg_stats, one for each name that has a span in the selection. A thread's
 * span is in it if it began there; GPU work, if it was submitted there. */
GArray *ittg_stats_by_name(const struct ittg_timeline *timeline,
                           const struct ittg_selection *selection, enum ittg_span_family family);

#endif

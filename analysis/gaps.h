/* The times of which a capture holds nothing, though the program ran. Any thread may ask. */
#ifndef ITTG_ANALYSIS_GAPS_H
#define ITTG_ANALYSIS_GAPS_H

#include "analysis/timeline.h"

enum ittg_gap_kind {
    ITTG_GAP_PAUSED,
    ITTG_GAP_OVERWRITTEN, /* By a ring. */
    ITTG_GAP_LOST,        /* To damage, or for want of space. */
};

struct ittg_gap {
    int64_t begin_ns;
    int64_t end_ns;
    enum ittg_gap_kind kind;
    uint32_t track; /* A thread's; ITTG_NO_INDEX for a pause, which stops them all. */
};

/* In time order, with no overlap. */
struct ittg_gaps {
    const struct ittg_gap *items;
    size_t count;
};

/* What is missing of one thread's track, or with ITTG_NO_INDEX the pauses. */
struct ittg_gaps ittg_gaps_in(const struct ittg_timeline *timeline, uint32_t track);

/* The first that ends after the time. */
size_t ittg_gaps_find(struct ittg_gaps gaps, int64_t time_ns);

#endif

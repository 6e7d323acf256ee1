/* Finds spans, markers and runs of samples by a part of their names. Any thread. */
#ifndef ITTG_ANALYSIS_INSPECT_SEARCH_H
#define ITTG_ANALYSIS_INSPECT_SEARCH_H

#include "analysis/inspect/instances.h"

/* What a name is shown and found as: "libfoo.so+0x1f40" for a function with no symbol, and else its
 * text. A new label goes into `texts`. */
const char *ittg_name_label(const struct ittg_name *name, GStringChunk *texts);

/* Flags each name whose label holds the UTF-8 `typed`; free the flags with g_free. Letter case, the
 * spaces around `typed` and how a letter is composed do not matter. NULL if it is only spaces. */
bool *ittg_search_names(const struct ittg_timeline *timeline, const char *typed);

/* Matches are in the order of their begins, and then of their places. */
struct ittg_search_result {
    uint64_t count;
    uint64_t number; /* Of `found`, from 1. */
    struct ittg_name_instance found;
};

/* The match after `from`, or the one before it, going round at the ends. If `from` has no place, a
 * match at its time comes after it. It takes time in proportion to the timeline. */
struct ittg_search_result ittg_search_next(const struct ittg_timeline *timeline, const bool *names,
                                           struct ittg_name_instance from, bool backwards);

#endif

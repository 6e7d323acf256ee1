/* The threads and processes that --thread and --process ask for. A filter never changes, so any
 * thread may read it. Errors quote what the user typed and the program's names: pass them through
 * ittg_text_escape. */
#ifndef ITTG_ANALYSIS_THREAD_FILTER_H
#define ITTG_ANALYSIS_THREAD_FILTER_H

#include "analysis/timeline.h"

/* The finest of the two options that something can be narrowed by. */
enum ittg_filter_grain {
    ITTG_GRAIN_NONE,
    ITTG_GRAIN_PROCESS,
    ITTG_GRAIN_THREAD,
};

struct ittg_thread_filter {
    enum ittg_filter_grain grain;
    bool *processes;       /* Those that were asked for, or that have a thread that was. */
    bool *tracks;          /* A thread's own and those beside it; or all of a process's. */
    bool *sampled_threads; /* By the profile's threads. */
};

/* Each list ends with NULL, or is NULL for all. An entry is an id, or else a name, and chooses all
 * that have it. Returns NULL, with an error that lists what there is, if one matches nothing. */
struct ittg_thread_filter *ittg_thread_filter_new(const struct ittg_timeline *timeline,
                                                  char *const *threads, char *const *processes,
                                                  GError **error);
void ittg_thread_filter_free(struct ittg_thread_filter *filter);

/* For these, NULL is the filter that keeps everything. */

static inline bool ittg_filter_keeps_process(const struct ittg_thread_filter *filter, size_t index)
{
    return !filter || filter->processes[index];
}

static inline bool ittg_filter_keeps_track(const struct ittg_thread_filter *filter, size_t index)
{
    return !filter || filter->tracks[index];
}

static inline bool ittg_filter_keeps_sampled(const struct ittg_thread_filter *filter, size_t index)
{
    return !filter || filter->sampled_threads[index];
}

#endif

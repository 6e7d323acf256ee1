/* The part of a timeline that --series and --frames ask for. Errors quote what the user typed and
 * the program's names: pass them through ittg_text_escape. */
#ifndef ITTG_ANALYSIS_SELECTION_H
#define ITTG_ANALYSIS_SELECTION_H

#include "analysis/thread_filter.h"

/* Inclusive. `last` is SIZE_MAX for "to the end". */
struct ittg_frame_range {
    size_t first;
    size_t last;
};

/* Reads "10-20", "10..20", "10:20", "10-" and "10", with any spaces. */
bool ittg_frame_range_parse(const char *text, struct ittg_frame_range *range, GError **error);

/* Points into its timeline. */
struct ittg_selection {
    const struct ittg_series *series; /* The primary or the named one; NULL if there is none. */
    bool narrowed;                    /* A series or a range was given. */
    struct ittg_frame_range frames;   /* Of `series`, all of which exist. */
    int64_t begin_ns;                 /* Those frames' time if a range was given, else all time. */
    int64_t end_ns;
    /* Borrowed, or NULL. Tables and trees obey it; verdicts and replay need every thread. */
    const struct ittg_thread_filter *only;
};

/* `series` is NULL for the primary one, or "[SOURCE:]NAME[@PID]", or "SOURCE". `frames` is NULL for
 * everything; it may end, but not start, after the last frame. */
bool ittg_selection_init(struct ittg_selection *selection, const struct ittg_timeline *timeline,
                         const char *series, const struct ittg_frame_range *frames, GError **error);

/* The same with a filter, which may be NULL. Unless a series is named, the first of a process that
 * the filter keeps goes before the primary one. */
bool ittg_selection_init_filtered(struct ittg_selection *selection,
                                  const struct ittg_timeline *timeline,
                                  const struct ittg_thread_filter *only, const char *series,
                                  const struct ittg_frame_range *frames, GError **error);

/* A stretch of time, with the frames of `series` that it touches. If it touches none, or `series`
 * is NULL, the selection has no series although it is narrowed. */
struct ittg_selection ittg_selection_of_time(const struct ittg_series *series, int64_t begin_ns,
                                             int64_t end_ns);

/* The series whose unfinished frame is selected; or NULL. Unless the selection is narrowed, that
 * need not be its own. */
const struct ittg_series *ittg_selection_frozen_series(const struct ittg_selection *selection,
                                                       const struct ittg_timeline *timeline);

static inline bool ittg_selection_holds(const struct ittg_selection *selection, int64_t ns)
{
    return ns >= selection->begin_ns && ns < selection->end_ns;
}

/* When a thread's span began, or when GPU work was submitted. */
static inline int64_t ittg_span_issued_ns(const struct ittg_timeline *timeline,
                                          const struct ittg_span *span)
{
    return span->submit == ITTG_NO_INDEX ? span->begin_ns
                                         : timeline->submits[span->submit].submit_ns;
}

static inline bool ittg_selection_holds_span(const struct ittg_selection *selection,
                                             const struct ittg_timeline *timeline,
                                             const struct ittg_span *span)
{
    return ittg_selection_holds(selection, ittg_span_issued_ns(timeline, span));
}

/* The same, and for GPU work, whether the filter keeps the thread that submitted it. */
static inline bool ittg_selection_keeps_span(const struct ittg_selection *selection,
                                             const struct ittg_timeline *timeline,
                                             const struct ittg_span *span)
{
    return ittg_selection_holds_span(selection, timeline, span) &&
           (span->submit == ITTG_NO_INDEX ||
            ittg_filter_keeps_track(selection->only, timeline->submits[span->submit].thread));
}

#endif

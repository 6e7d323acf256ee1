/*
 * What a span is tied to, both ways: a task, the submit call in it, the GPU work of that, and the
 * wait in which the work finished; a release and the wait that it ended; related tasks. Any thread
 * may ask.
 */
#ifndef ITTG_ANALYSIS_INSPECT_LINKS_H
#define ITTG_ANALYSIS_INSPECT_LINKS_H

#include "analysis/query.h"

#define ITTG_MAX_LINKS 64

enum ittg_link_kind {
    ITTG_LINK_CALL,    /* From a task to a submit call within it. */
    ITTG_LINK_SUBMIT,  /* From that call to its GPU work. */
    ITTG_LINK_AWAITED, /* From GPU work to the wait in which it was the last to finish. */
    ITTG_LINK_RELEASE,
    ITTG_LINK_RELATION,
};

/* A link, as one of its ends sees it. */
struct ittg_directed_link {
    enum ittg_link_kind kind;
    bool forward;            /* The other end is the effect, and not the cause. */
    struct ittg_link link;   /* With approximate clocks or GL, it may go back in time. */
    struct ittg_place other; /* A whole track, for a release that is in no span. */
};

/* A new array of at most ITTG_MAX_LINKS of struct ittg_directed_link, causes first. It reads all of
 * the timeline's `links` that arrive after the place begins: ask on a click, not for each picture.
 */
GArray *ittg_links_of(const struct ittg_timeline *timeline, struct ittg_place place);

/* What the other end is to the one that was asked about, such as "Submitted by". */
const char *ittg_directed_link_label(const struct ittg_directed_link *linked);

/* The spans of a submit's call and of its whole GPU work; ITTG_NOWHERE if there is none. */
struct ittg_place ittg_submit_call(const struct ittg_timeline *timeline, uint32_t submit);
struct ittg_place ittg_submit_work(const struct ittg_timeline *timeline, uint32_t submit);

/* The GPU wait, present or acquire during which this submit's work was the last of its process to
 * finish; else ITTG_NOWHERE. Which fence a call waits for is not recorded. */
struct ittg_place ittg_submit_awaiting_span(const struct ittg_timeline *timeline, uint32_t submit);

#endif

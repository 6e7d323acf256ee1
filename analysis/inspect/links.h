/*
 * What a span or a wait is tied to, both ways: a task, the submit call in it, the GPU work of that,
 * and the waits for that work; a wake or a release, and the wait that it ended; related tasks. Any
 * thread may ask.
 */
#ifndef ITTG_ANALYSIS_INSPECT_LINKS_H
#define ITTG_ANALYSIS_INSPECT_LINKS_H

#include "analysis/inspect/wait_links.h"
#include "analysis/query.h"

#define ITTG_MAX_LINKS 64

enum ittg_link_kind {
    ITTG_LINK_CALL,    /* From a task to a submit call within it. */
    ITTG_LINK_SUBMIT,  /* From that call to its GPU work. */
    ITTG_LINK_AWAITED, /* From GPU work to a wait for it. */
    ITTG_LINK_QUEUED,  /* From GPU work to work on another queue that waited for it. */
    ITTG_LINK_WAKE,
    ITTG_LINK_RELEASE,
    ITTG_LINK_RELATION,
};

/* A link, as one of its ends sees it. */
struct ittg_directed_link {
    enum ittg_link_kind kind;
    bool forward;            /* The other end is the effect, and not the cause. */
    bool inferred;           /* It is from timing, and not from a record. */
    struct ittg_link link;   /* With approximate clocks or GL, it may go back in time. */
    struct ittg_place other; /* A whole actor, for a wake or a release that is in no span. */
};

/* A new array of at most ITTG_MAX_LINKS of struct ittg_directed_link, causes first. It reads all of
 * the timeline's `links` that arrive after the place begins: ask on a click, not for each picture.
 */
GArray *ittg_links_of(const struct ittg_timeline *timeline, struct ittg_place place);

/* What the other end is to the one that was asked about, such as "Submitted by". */
const char *ittg_directed_link_label(const struct ittg_directed_link *linked);

/* The name of the thread, the queue or the other track that a link's end is on. */
const char *ittg_link_end_owner(const struct ittg_timeline *timeline, struct ittg_place end);

#endif

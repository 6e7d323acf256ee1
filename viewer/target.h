/*
 * The things in the picture that the user can point at.
 */
#ifndef ITTG_VIEWER_TARGET_H
#define ITTG_VIEWER_TARGET_H

#include "analysis/timeline.h"

enum ittg_target_kind {
    ITTG_TARGET_NONE,
    ITTG_TARGET_SPAN,
    ITTG_TARGET_MARKER,
    ITTG_TARGET_FRAME,  /* Of the view's series. */
    ITTG_TARGET_SAMPLE, /* A counter's. */
    ITTG_TARGET_STACK,  /* For these two, `track` is one of the profile's threads. */
    ITTG_TARGET_STATE,
    ITTG_TARGET_GAP,

    /* A click on one of these does something other than select it. */
    ITTG_TARGET_OTHER_FRAME, /* `track` is its series. */
    ITTG_TARGET_LINK,
    ITTG_TARGET_ROW,
    ITTG_TARGET_BUTTON,
    ITTG_TARGET_HEADER,
};

struct ittg_target {
    enum ittg_target_kind kind;
    uint32_t track;
    uint32_t lane; /* Of a span or a stack. */
    size_t index;  /* Among its kind, in that lane or track if it has one. */
};

#define ITTG_NOTHING ((struct ittg_target){.kind = ITTG_TARGET_NONE})

struct ittg_interval {
    int64_t begin_ns;
    int64_t end_ns;
};

/* Where a span or a marker is; ITTG_NOWHERE for anything else. */
struct ittg_place ittg_target_place(struct ittg_target target);

/* The span or the marker at a place; else nothing. */
struct ittg_target ittg_target_at(struct ittg_place place);

static inline struct ittg_target ittg_frame_target(size_t frame)
{
    return (struct ittg_target){.kind = ITTG_TARGET_FRAME, .index = frame};
}

#endif

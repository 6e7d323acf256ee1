/* An element is a thing in the picture that the user can point at. It is a plain value, and holds
 * indexes into one timeline. */
#ifndef ITTG_VIEWER_ELEMENT_H
#define ITTG_VIEWER_ELEMENT_H

#include "analysis/inspect/instances.h"
#include "analysis/inspect/wait_links.h"

enum ittg_element_kind {
    ITTG_ELEMENT_NONE,
    ITTG_ELEMENT_SPAN,
    ITTG_ELEMENT_MARKER,
    ITTG_ELEMENT_FRAME,  /* A frame of the view's series. */
    ITTG_ELEMENT_SAMPLE, /* A counter's sample. */
    ITTG_ELEMENT_STACK,  /* For these two, `track` is one of the profile's threads. */
    ITTG_ELEMENT_STATE,
    ITTG_ELEMENT_WAIT, /* One with no span. Its `track` is an actor of the wait graph. */
    ITTG_ELEMENT_GAP,

    /* A click on one of these does something other than select it. */
    ITTG_ELEMENT_OTHER_FRAME, /* `track` is its series. */
    ITTG_ELEMENT_LINK,
    ITTG_ELEMENT_ROW,
    ITTG_ELEMENT_BUTTON,
    ITTG_ELEMENT_HEADER,
};

struct ittg_element {
    enum ittg_element_kind kind;
    uint32_t track;
    uint32_t lane; /* Only a span or a stack has one. */
    size_t index;  /* Its place among its kind, in that lane or track if it has one. */
};

#define ITTG_NO_ELEMENT ((struct ittg_element){.kind = ITTG_ELEMENT_NONE})

struct ittg_interval {
    int64_t begin_ns;
    int64_t end_ns;
};

/* Where a span, a marker or a wait is; ITTG_NOWHERE for anything else. */
static inline struct ittg_place ittg_element_place(struct ittg_element element)
{
    if (element.kind == ITTG_ELEMENT_SPAN)
        return (struct ittg_place){element.track, element.lane, element.index};
    if (element.kind == ITTG_ELEMENT_MARKER)
        return (struct ittg_place){element.track, ITTG_INSTANTS_LANE, element.index};
    if (element.kind == ITTG_ELEMENT_WAIT)
        return (struct ittg_place){element.track, ITTG_WAITS_LANE, element.index};
    return ITTG_NOWHERE;
}

/* The span, the marker or the wait at a place; else nothing. */
static inline struct ittg_element ittg_element_at(struct ittg_place place)
{
    if (place.track == ITTG_NO_INDEX || place.lane == ITTG_NO_INDEX)
        return ITTG_NO_ELEMENT;
    if (place.lane == ITTG_INSTANTS_LANE)
        return (struct ittg_element){ITTG_ELEMENT_MARKER, place.track, 0, place.index};
    if (place.lane == ITTG_WAITS_LANE)
        return (struct ittg_element){ITTG_ELEMENT_WAIT, place.track, 0, place.index};
    return (struct ittg_element){ITTG_ELEMENT_SPAN, place.track, place.lane, place.index};
}

static inline bool ittg_element_equal(struct ittg_element a, struct ittg_element b)
{
    return a.kind == b.kind && a.track == b.track && a.lane == b.lane && a.index == b.index;
}

static inline struct ittg_element
ittg_element_of_instance(const struct ittg_name_instance *instance)
{
    struct ittg_place place = instance->place;

    if (!instance->sampled)
        return ittg_element_at(place);
    if (place.lane == ITTG_NO_INDEX)
        return (struct ittg_element){ITTG_ELEMENT_STATE, place.track, 0, place.index};
    return (struct ittg_element){ITTG_ELEMENT_STACK, place.track, place.lane, place.index};
}

static inline struct ittg_element ittg_element_of_frame(size_t frame)
{
    return (struct ittg_element){.kind = ITTG_ELEMENT_FRAME, .index = frame};
}

#endif

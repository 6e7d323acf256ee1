/* Refers to one thing in a timeline, by its indexes there. Each row of a report has one as its
 * subject, and inspect/destination.h says where in the timeline to show it. */
#ifndef ITTG_ANALYSIS_REFERENCE_H
#define ITTG_ANALYSIS_REFERENCE_H

#include <stddef.h>
#include <stdint.h>

/* Each comment says what `index` counts, and what `owner` is if it has one. */
enum ittg_reference_kind {
    ITTG_REFERS_TO_CAPTURE,          /* It has no index. */
    ITTG_REFERS_TO_SERIES,           /* The timeline's series. */
    ITTG_REFERS_TO_FRAME,            /* The frames of the series `owner`. */
    ITTG_REFERS_TO_SUBMIT,           /* The timeline's submits. */
    ITTG_REFERS_TO_SPAN,             /* The spans of the track `owner`, across its lanes first. */
    ITTG_REFERS_TO_MARKER,           /* The instants of the track `owner`. */
    ITTG_REFERS_TO_ARGUMENT,         /* The timeline's arguments. */
    ITTG_REFERS_TO_COUNTER,          /* The timeline's tracks. */
    ITTG_REFERS_TO_COUNTER_SAMPLE,   /* The samples of the track `owner`. */
    ITTG_REFERS_TO_SYNC_OBJECT,      /* The timeline's sync objects. */
    ITTG_REFERS_TO_WAIT,             /* The waits of the wait graph's actor `owner`. */
    ITTG_REFERS_TO_SAMPLED_THREAD,   /* The profile's threads. */
    ITTG_REFERS_TO_CODE,             /* What ittg_code_ranges returns. */
    ITTG_REFERS_TO_NAME,             /* The timeline's names. It means the spans of that name. */
    ITTG_REFERS_TO_SAMPLED_FUNCTION, /* The timeline's names. It means that function's samples. */
    /* The timeline's names, or ITTG_NO_INDEX for none. It also means the other names with that text
     * that are, like it, on the GPU or not. */
    ITTG_REFERS_TO_NAMESAKES,
};

struct ittg_reference {
    enum ittg_reference_kind kind;
    uint32_t owner;
    size_t index;
};

#endif

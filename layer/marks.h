/*
 * What happened on a queue, in order: where spans begin and end, and the stamps between them.
 *
 * A mark takes its time from the next stamp in the list. Usually that follows at once. Where no
 * stamp is legal, as between the parts of a suspended pass, no work is either, so a later one gives
 * the same time. A stamp that has no slot stands for work of unknown length. Marks after the
 * last stamp take its time.
 */
#ifndef ITTG_LAYER_MARKS_H
#define ITTG_LAYER_MARKS_H

#include "runtime/runtime.h"
#include "util/vector.h"

enum ittg_mark_kind {
    ITTG_MARK_STAMP,
    ITTG_MARK_SUBMIT_BEGIN,
    ITTG_MARK_SUBMIT_END,
    ITTG_MARK_BUFFER_BEGIN,
    ITTG_MARK_BUFFER_END,
    ITTG_MARK_PASS_BEGIN,
    ITTG_MARK_PASS_END,
    ITTG_MARK_LABEL_BEGIN,
    ITTG_MARK_LABEL_END,
    ITTG_MARK_QUEUE_LABEL_BEGIN,
    ITTG_MARK_QUEUE_LABEL_END,
    ITTG_MARK_SHADER_WORK_BEGIN,
    ITTG_MARK_SHADER_WORK_END,
    ITTG_MARK_LABEL_POINT,
    ITTG_MARK_GAP, /* Work went to the queue with no flight. No stamp follows it in its list. */
};

struct ittg_mark {
    uint16_t kind;
    uint16_t width; /* The slots that a stamp takes: one for each view of a multiview pass. */
    uint32_t value; /* A stamp's slot or ITTG_NO_SLOT; a begin's or a point's name. */
};

typedef ITTG_VECTOR(struct ittg_mark) ittg_marks;

/* For marks and stamps that are dropped. During a pause nobody asked for them. */
static inline void ittg_lose(uint64_t count)
{
    if (!ittg_is_paused())
        ittg_count_lost(count);
}

#endif

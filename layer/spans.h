/* Turns a queue's marks into spans in the capture, one submission after another, since a label may
 * end in a later one than it began in. Used under the queue's lock. */
#ifndef ITTG_LAYER_SPANS_H
#define ITTG_LAYER_SPANS_H

#include "capture/format.h"
#include "layer/marks.h"
#include "layer/slots.h"

/* A program that never closes some label loses the oldest past this depth, not the newest. */
#define ITTG_MAX_OPEN_SPANS 128u
#define ITTG_SPAN_KINDS (ITTG_MARK_LABEL_POINT / 2)

struct ittg_span_builder {
    struct ittg_open_spans {
        uint32_t top, count;
        struct ittg_begun {
            struct ittg_result begin;
            uint32_t name;
        } ring[ITTG_MAX_OPEN_SPANS];
    } open[ITTG_SPAN_KINDS];
    struct ittg_work_record work; /* The latest submission. */
    struct ittg_result latest;    /* Its last stamp. */
};

/* A stamp's value is an index into `results`. */
void ittg_spans_add_submission(struct ittg_span_builder *builder,
                               const struct ittg_work_record *work, const ittg_marks *marks,
                               const struct ittg_result *results);

/* For a mark that belongs at the end of the latest submission. */
void ittg_spans_add_late_mark(struct ittg_span_builder *builder, struct ittg_mark mark);

#endif

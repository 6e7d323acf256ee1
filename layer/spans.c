#include "layer/spans.h"

#include "runtime/runtime.h"

#define BATCH_SPANS 64u

_Static_assert(ITTG_MARK_SUBMIT_BEGIN == 1 && ITTG_MARK_LABEL_POINT % 2 == 1,
               "the kinds between these two are pairs of a begin and an end");

struct batch {
    uint32_t count;
    struct ittg_work_span spans[BATCH_SPANS];
};

static void flush(const struct ittg_span_builder *builder, struct batch *batch)
{
    ittg_work(&builder->work, batch->spans, batch->count);
    batch->count = 0;
}

static void apply(struct ittg_span_builder *builder, struct batch *batch, struct ittg_mark mark)
{
    if (mark.kind == ITTG_MARK_GAP) {
        builder->latest = (struct ittg_result){0};
        return;
    }

    const struct ittg_result time = builder->latest;
    struct ittg_begun begun = {time, mark.value};
    if (mark.kind != ITTG_MARK_LABEL_POINT) {
        struct ittg_open_spans *open = &builder->open[(mark.kind - 1) / 2];
        if (mark.kind % 2) {
            open->ring[++open->top % ITTG_MAX_OPEN_SPANS] = begun;
            open->count += open->count < ITTG_MAX_OPEN_SPANS;
            return;
        }
        if (!open->count)
            return;
        open->count--;
        begun = open->ring[open->top-- % ITTG_MAX_OPEN_SPANS];
    }

    if (!begun.begin.available || !time.available)
        return;
    if (batch->count == BATCH_SPANS)
        flush(builder, batch);
    batch->spans[batch->count++] = (struct ittg_work_span){
        .begin_ticks = begun.begin.ticks, .end_ticks = time.ticks, .name = begun.name};
}

void ittg_spans_add_submission(struct ittg_span_builder *builder,
                               const struct ittg_work_record *work, const ittg_marks *marks,
                               const struct ittg_result *results)
{
    struct batch batch;
    batch.count = 0;
    builder->work = *work;

    uint32_t waiting = 0;
    for (uint32_t i = 0; i < marks->count; i++) {
        const struct ittg_mark *stamp = &marks->items[i];
        if (stamp->kind != ITTG_MARK_STAMP)
            continue;
        builder->latest =
            stamp->value == ITTG_NO_SLOT ? (struct ittg_result){0} : results[stamp->value];
        for (; waiting < i; waiting++)
            apply(builder, &batch, marks->items[waiting]);
        waiting = i + 1;
    }
    for (; waiting < marks->count; waiting++)
        apply(builder, &batch, marks->items[waiting]);
    flush(builder, &batch);
}

void ittg_spans_add_late_mark(struct ittg_span_builder *builder, struct ittg_mark mark)
{
    struct batch batch;
    batch.count = 0;
    apply(builder, &batch, mark);
    flush(builder, &batch);
}

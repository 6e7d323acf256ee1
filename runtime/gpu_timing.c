#include "runtime/gpu_timing.h"

#include "runtime/runtime.h"

#define SPANS_PER_RECORD 64u

/* Applies a mark at the time of the last stamp. True if that has completed `span`. */
__attribute__((always_inline)) static inline bool apply_mark(struct ittg_gpu_timing *timing,
                                                             const struct ittg_gpu_mark *mark,
                                                             struct ittg_work_span *span)
{
    struct ittg_gpu_open_spans *open = &timing->open[mark->span_kind];
    struct ittg_gpu_span_edge *now = &timing->last_stamp;
    const struct ittg_gpu_span_edge *begin = now;

    if (mark->kind == ITTG_GPU_MARK_BEGIN) {
        open->begins[open->depth++ % ITTG_GPU_MAX_OPEN_SPANS] =
            (struct ittg_gpu_span_edge){now->ticks, mark->name, now->state};
        open->remembered += open->remembered < ITTG_GPU_MAX_OPEN_SPANS;
        return false;
    }
    if (mark->kind == ITTG_GPU_MARK_END && open->remembered) {
        open->remembered--;
        begin = &open->begins[--open->depth % ITTG_GPU_MAX_OPEN_SPANS];
    } else if (mark->kind == ITTG_GPU_MARK_END) {
        static const struct ittg_gpu_span_edge forgotten = {.state = ITTG_GPU_TIME_LOST};
        if (!open->depth)
            return false;
        open->depth--;
        begin = &forgotten;
    } else if (mark->kind == ITTG_GPU_MARK_GAP) {
        now->state = ITTG_GPU_TIME_UNASKED;
    }

    if (begin->state == ITTG_GPU_TIME_KNOWN && now->state == ITTG_GPU_TIME_KNOWN) {
        *span = (struct ittg_work_span){begin->ticks, now->ticks, mark->name ?: begin->name,
                                        timing->issue};
        return true;
    }
    if (begin->state != ITTG_GPU_TIME_UNASKED && now->state != ITTG_GPU_TIME_UNASKED)
        ittg_emit_lost(2);
    return false;
}

/* The spans and facts that have not been written yet. */
struct pending_work {
    struct ittg_work_span spans[SPANS_PER_RECORD];
    struct ittg_draw_facts draws[SPANS_PER_RECORD];
    uint32_t draw_count;
};

static void write_pending(const struct ittg_gpu_timing *timing, struct pending_work *pending,
                          const struct ittg_work_span *end)
{
    if (end != pending->spans)
        ittg_emit_work(&timing->work, pending->spans, (size_t)(end - pending->spans));
    if (pending->draw_count)
        ittg_emit_draws(&timing->work, pending->draws, pending->draw_count);
    pending->draw_count = 0;
}

/* Makes room for the next span. */
static inline struct ittg_work_span *keep_span(const struct ittg_gpu_timing *timing,
                                               struct pending_work *pending,
                                               struct ittg_work_span *span)
{
    if (++span < pending->spans + SPANS_PER_RECORD)
        return span;
    write_pending(timing, pending, span);
    return pending->spans;
}

static void keep_facts(struct pending_work *pending, const struct ittg_gpu_mark *facts,
                       const struct ittg_work_span *span)
{
    pending->draws[pending->draw_count++] = (struct ittg_draw_facts){
        facts[0].fact, facts[1].fact,       facts[2].fact,
        facts[3].fact, facts[0].slot_count, (uint16_t)(span - pending->spans)};
}

void ittg_gpu_timing_add_submission(struct ittg_gpu_timing *timing,
                                    const struct ittg_work_record *work,
                                    const struct ittg_gpu_mark *marks, uint32_t count,
                                    ittg_gpu_stamp_reader *read, void *source)
{
    struct pending_work pending;
    struct ittg_work_span *next_span = pending.spans;
    struct ittg_gpu_span_edge *now = &timing->last_stamp;
    timing->work = *work;
    pending.draw_count = 0;

    /* Each round takes a stamp and the marks before it. A submission's last may find no stamp. */
    for (const struct ittg_gpu_mark *mark = marks, *end = marks + count; mark < end; mark++) {
        const struct ittg_gpu_mark *stamp = mark;
        while (stamp < end && stamp->kind > ITTG_GPU_MARK_NEXT)
            stamp++;
        bool has_stamp = stamp < end && stamp->kind == ITTG_GPU_MARK_STAMP, ends_span = false;
        if (has_stamp && stamp->slot == ITTG_GPU_NO_SLOT)
            now->state = ITTG_GPU_TIME_UNASKED;
        else if (has_stamp)
            now->state =
                read(source, stamp->slot, &now->ticks) ? ITTG_GPU_TIME_KNOWN : ITTG_GPU_TIME_LOST;

        for (; mark < stamp; mark++) {
            const struct ittg_gpu_mark *facts = NULL;
            if (mark->kind == ITTG_GPU_MARK_FACT) {
                facts = mark;
                mark += ITTG_GPU_FACT_MARKS;
            }
            if (!apply_mark(timing, mark, next_span))
                continue;
            if (facts)
                keep_facts(&pending, facts, next_span);
            next_span = keep_span(timing, &pending, next_span);
            ends_span = true;
        }
        if (has_stamp) {
            if (timing->issue && !ends_span && now->state == ITTG_GPU_TIME_KNOWN) {
                *next_span = (struct ittg_work_span){now->ticks, now->ticks, 0, timing->issue};
                next_span = keep_span(timing, &pending, next_span);
            }
        } else if (stamp == end) {
            break;
        } else {
            write_pending(timing, &pending, next_span);
            next_span = pending.spans;
            timing->work.number += stamp->step;
        }
    }
    write_pending(timing, &pending, next_span);
}

void ittg_gpu_timing_add_late_mark(struct ittg_gpu_timing *timing, struct ittg_gpu_mark mark)
{
    struct ittg_work_span span;
    if (apply_mark(timing, &mark, &span))
        ittg_emit_work(&timing->work, &span, 1);
}

void ittg_gpu_timing_lose_open_spans(struct ittg_gpu_timing *timing)
{
    for (int kind = 0; kind < ITTG_GPU_SPAN_KINDS; kind++)
        timing->open[kind].remembered = 0;
}

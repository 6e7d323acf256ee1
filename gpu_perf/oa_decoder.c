#include "gpu_perf/oa_decoder.h"

#include <i915_drm.h>
#include <inttypes.h>
#include <string.h>

enum ittg_oa_framing ittg_oa_next_record(const uint8_t **cursor, const uint8_t *end,
                                         struct ittg_oa_record *record)
{
    struct drm_i915_perf_record_header head;
    size_t left = (size_t)(end - *cursor);

    if (left < sizeof(head))
        return left ? ITTG_OA_CUT_OFF : ITTG_OA_NO_MORE;
    memcpy(&head, *cursor, sizeof(head));
    if (head.size < sizeof(head))
        return ITTG_OA_BAD_SIZE;
    if (head.size > left)
        return ITTG_OA_CUT_OFF;
    *record = (struct ittg_oa_record){head.type, *cursor + sizeof(head), head.size - sizeof(head)};
    *cursor += head.size;
    return ITTG_OA_RECORD_READ;
}

/* An interval that would cover no time stays open, and its counts go into the next. */
static void close_interval(struct ittg_oa_decoder *decoder)
{
    struct ittg_oa_interval *open = &decoder->open;
    if (!open->deltas.ticks)
        return;

    open->end_ns = ittg_oa_clock_ns(&decoder->clock, decoder->previous_ticks);
    if (open->end_ns <= open->begin_ns)
        return;
    decoder->take_interval(decoder->context, open);
    *open = (struct ittg_oa_interval){.begin_ns = open->end_ns};
}

void ittg_oa_decoder_break(struct ittg_oa_decoder *decoder)
{
    close_interval(decoder);
    decoder->open = (struct ittg_oa_interval){.begin_ns = decoder->open.begin_ns};
    decoder->has_previous = false;
}

static void start_afresh(struct ittg_oa_decoder *decoder, uint32_t timestamp)
{
    decoder->previous_ticks = ittg_oa_widen(timestamp, decoder->near_ticks);
    int64_t begin_ns = ittg_oa_clock_ns(&decoder->clock, decoder->previous_ticks);

    /* Intervals never overlap: a report from before the end of the last is passed over. */
    decoder->has_previous = begin_ns >= decoder->open.begin_ns;
    if (decoder->has_previous)
        decoder->open.begin_ns = begin_ns;
}

/* The kernel puts its record of lost reports ahead of all that it has buffered, and on Haswell
 * gives only the first. So from then on, the length of a step has to tell where they are missing.
 */
static bool spans_lost_reports(const struct ittg_oa_decoder *decoder, int64_t step)
{
    return decoder->report_losses && step > (int64_t)(decoder->period_ticks * 3 / 2);
}

static void decode_report(struct ittg_oa_decoder *decoder, const uint8_t *report)
{
    uint32_t timestamp = ittg_oa_timestamp(report);
    int64_t step = ittg_oa_widen(timestamp, decoder->previous_ticks) - decoder->previous_ticks;

    if (decoder->has_previous && step < 0) {
        decoder->time_jumps++;
        ittg_oa_decoder_break(decoder);
    } else if (spans_lost_reports(decoder, step)) {
        /* The step would show as a spike, and a counter may have wrapped twice in it. */
        ittg_oa_decoder_break(decoder);
    }
    if (decoder->has_previous) {
        ittg_oa_add_step(&decoder->open.deltas, decoder->format, decoder->previous, report);
        decoder->previous_ticks += step;
        if ((uint64_t)step > decoder->longest_step_ticks)
            decoder->longest_step_ticks = (uint64_t)step;
        if (decoder->open.deltas.ticks >= decoder->least_ticks)
            close_interval(decoder);
    } else {
        start_afresh(decoder, timestamp);
    }
    memcpy(decoder->previous, report, ITTG_OA_REPORT_SIZE);
}

void ittg_oa_decoder_add(struct ittg_oa_decoder *decoder, const struct ittg_oa_record *record)
{
    switch (record->type) {
    case DRM_I915_PERF_RECORD_SAMPLE:
        if (record->size == ITTG_OA_REPORT_SIZE)
            decode_report(decoder, record->payload);
        break;
    case DRM_I915_PERF_RECORD_OA_REPORT_LOST:
        decoder->report_losses++;
        break;
    case DRM_I915_PERF_RECORD_OA_BUFFER_LOST:
        decoder->buffer_losses++;
        ittg_oa_decoder_break(decoder);
        break;
    default:
        break;
    }
}

bool ittg_oa_decoder_describe_gaps(const struct ittg_oa_decoder *decoder,
                                   struct ittg_problem *problem)
{
    ittg_problem_set(problem,
                     "Intel GPU counters have gaps (lost reports: %" PRIu64
                     ", lost buffers: %" PRIu64 ", jumps of the GPU's clock: %" PRIu64
                     "). A longer period makes losses less likely.",
                     decoder->report_losses, decoder->buffer_losses, decoder->time_jumps);
    return decoder->report_losses || decoder->buffer_losses || decoder->time_jumps;
}

/*
 * Nearly all of a large capture is begins and ends, in an order that no processor can predict. This
 * loop does the same for both, and chooses between them by arithmetic. It stops at whatever is
 * rare, which threads.c then deals with: a record, a full lane, a new piece of the clock, or the
 * end of a span that it did not begin.
 */
#include "analysis/load/decoder.h"

_Static_assert(ITTG_TAG_END >> 1 == 0 && ITTG_TAG_SHORT_BEGIN >> 1 == 1 && ITTG_TAG_BEGIN >> 1 == 1,
               "the upper bit of a tag tells a begin from an end");

#define TAG_MASK ((1u << ITTG_TAG_BITS) - 1)
#define SHORT_NAME_MASK ((1u << ITTG_SHORT_NAME_BITS) - 1)

/* The loop writes each span as a finished one, and keeps its begin's ticks in place of its end. */
static void mark_open(struct decoder *decoder, size_t first)
{
    for (size_t depth = first; depth < decoder->depth; depth++) {
        struct ittg_span *span = open_span(decoder, depth);
        decoder->lanes[depth].begin_ticks = (uint64_t)span->end_ns;
        span->end_ns = STILL_RUNNING;
        span->open = true;
    }
}

const uint32_t *ittg_decoder_read_plain_spans(struct decoder *decoder, const uint32_t *next,
                                              const uint32_t *end)
{
    if (next == end || (*next & TAG_MASK) < ITTG_TAG_SHORT_BEGIN || decoder->unlisted)
        return next;

    const uint32_t *const name_by_id = decoder->loader->name_by_id;
    const uint32_t *const category_by_id = decoder->loader->stack_category_by_id;
    const struct ittg_clock_segment segment = decoder->writer->cpu_clock.segment;
    struct growing_lane *const lanes = decoder->lanes;
    const size_t first_depth = decoder->depth, lane_room = decoder->lane_count - first_depth;
    size_t depth = first_depth;
    uint64_t ticks = decoder->ticks, events = 0;
    int64_t now_ns = decoder->now_ns;
    uint32_t id = 0; /* An end keeps the last begin's, which has passed the checks. */

    for (; end - next > 1; events++) {
        uint32_t tag = *next & TAG_MASK, rest = *next >> ITTG_TAG_BITS;
        size_t begins = tag >> 1, ends = 1 - begins, words = 1;
        uint64_t begin_mask = -(uint64_t)begins;
        uint64_t event_ticks = ticks + (rest >> (ITTG_SHORT_NAME_BITS & begin_mask));

        id ^= (id ^ (rest & SHORT_NAME_MASK)) & begin_mask;
        if (G_UNLIKELY(tag == ITTG_TAG_BEGIN)) {
            event_ticks = ticks + rest;
            id = next[words++];
            if (id > ITTG_MAX_ID)
                break;
        }
        uint32_t category_bit = category_by_id[id];
        if (tag == ITTG_TAG_RECORD || !category_bit || depth - ends - first_depth >= lane_room ||
            event_ticks - segment.ticks >= segment.length_ticks)
            break;
        struct growing_lane *lane = &lanes[depth - ends];
        size_t index = lane->count - ends;
        if (index >= lane->capacity)
            break;

        next += words;
        ticks = event_ticks;
        now_ns = MAX(now_ns, ittg_clock_segment_ns(&segment, ticks));
        depth += begins - ends;
        lane->count = index + 1;
        lane->categories |= category_bit & begin_mask;

        struct ittg_span spare, *const targets[] = {&lane->spans[index], &spare};
        targets[0]->end_ns = now_ns;
        *targets[ends] = (struct ittg_span){.begin_ns = now_ns,
                                            .end_ns = (int64_t)ticks,
                                            .name = name_by_id[id] - 1,
                                            .submit = ITTG_NO_INDEX};
    }

    decoder->ticks = ticks;
    decoder->now_ns = now_ns;
    decoder->depth = depth;
    decoder->event_count += events;
    mark_open(decoder, first_depth);
    return next;
}

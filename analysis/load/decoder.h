/* The state of one thread while its stream is read. Private to threads.c, plain_spans.c
 * and records.c. */
#ifndef ITTG_ANALYSIS_LOAD_DECODER_H
#define ITTG_ANALYSIS_LOAD_DECODER_H

#include "analysis/load/steps.h"

/* An open span's end until its writer has been read to the last event. */
#define STILL_RUNNING ITTG_NO_TIME

/* No writer puts more spans in a record that has draws. */
#define DESCRIBED_SPANS 128

struct growing_lane {
    struct ittg_span *spans;
    size_t count;
    size_t capacity;
    uint32_t categories;
    uint64_t begin_ticks; /* Of the last span, to know it again after a gap. */
};

struct decoder {
    struct ittg_loader *loader;
    struct ittg_writer *writer;
    uint64_t ticks;
    int64_t now_ns; /* Never steps back, so every span lies within its parent. */

    /* The open spans are the last of each of the first `depth` lanes. */
    struct growing_lane *lanes;
    size_t lane_count;
    size_t lane_capacity;
    size_t depth;

    /* After a gap: open spans too deep for the chunk to list. They sit on the listed ones. */
    uint32_t unlisted;

    /* Of size_t, for each open span that is skipped for its category: the `depth` at its begin. */
    GArray *skipped;

    bool paused;
    int64_t paused_ns;

    int64_t last_edge_ns; /* Of a frame or of a span that is not on the stack. */
    GArray *instants;
    bool newest_instant_is_skipped;
    GArray *times; /* Of struct ittg_thread_times. */
    uint64_t event_count;
    bool has_more_than_counters; /* Among the records that records.c reads. */
    bool has_totals;

    /* The last WORK record, and where each of its first spans is among its queue's. */
    struct ittg_draws_record last_work;
    uint32_t last_span_count;
    uint32_t last_spans[DESCRIBED_SPANS];
};

/* Any record that does not change the thread's stack or its time. False if it is malformed. */
bool ittg_decoder_read_record(struct decoder *decoder, struct ittg_event *event);

/* Reads begins and ends for as long as nothing is unusual about them, and returns where it stopped.
 */
const uint32_t *ittg_decoder_read_plain_spans(struct decoder *decoder, const uint32_t *next,
                                              const uint32_t *end);

/* A placeholder, for an id that the file does not define as the record needs. */
uint32_t ittg_decoder_unknown_name(struct decoder *decoder, enum ittg_category category);

/* The category of the name with this id. ITTG_CATEGORY_COUNT if there is no such name. */
static inline enum ittg_category category_of(const struct decoder *decoder, uint32_t id)
{
    const struct ittg_loader *loader = decoder->loader;
    uint32_t found = id <= ITTG_MAX_ID ? loader->name_by_id[id] : 0;

    return found ? ittg_loader_name(loader, found - 1)->category : ITTG_CATEGORY_COUNT;
}

/* Whether the name is of a category that a later release adds. */
static inline bool is_skipped(const struct decoder *decoder, uint32_t id)
{
    return category_of(decoder, id) == ITTG_CATEGORY_NONE;
}

/* For a record's own time, which does not move the thread's. */
static inline int64_t record_ns(struct decoder *decoder, uint64_t ticks)
{
    struct ittg_writer *writer = decoder->writer;
    int64_t ns = ittg_clock_ns(&writer->cpu_clock, ticks);

    writer->last_ns = MAX(writer->last_ns, ns);
    return ns;
}

static inline struct ittg_span *open_span(const struct decoder *decoder, size_t depth)
{
    return &decoder->lanes[depth].spans[decoder->lanes[depth].count - 1];
}

static inline bool newest_is_unlisted(const struct decoder *decoder)
{
    return decoder->unlisted && decoder->depth + decoder->skipped->len == ITTG_MAX_LISTED_SPANS;
}

static inline bool newest_is_skipped(const struct decoder *decoder)
{
    const GArray *skipped = decoder->skipped;
    return skipped->len && g_array_index(skipped, size_t, skipped->len - 1) == decoder->depth;
}

/* The thread's newest open span. NULL if it has none, or if that one is not in the timeline. */
static inline struct ittg_span *newest_span(const struct decoder *decoder)
{
    return decoder->depth && !newest_is_unlisted(decoder) && !newest_is_skipped(decoder)
               ? open_span(decoder, decoder->depth - 1)
               : NULL;
}

#endif

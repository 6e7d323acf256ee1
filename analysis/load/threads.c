/* A thread's stream of events: begins paired with ends, across pauses and gaps. */
#include "analysis/bulk.h"
#include "analysis/load/decoder.h"
#include "util/order.h"

static inline void advance(struct decoder *decoder, uint64_t ticks)
{
    int64_t ns = ittg_clock_ns(&decoder->writer->cpu_clock, ticks);

    decoder->ticks = ticks;
    decoder->now_ns = MAX(decoder->now_ns, ns);
}

G_GNUC_NO_INLINE static void add_lane(struct decoder *decoder)
{
    if (decoder->lane_count == decoder->lane_capacity) {
        decoder->lane_capacity = MAX(decoder->lane_capacity * 2, 4);
        decoder->lanes = g_renew(struct growing_lane, decoder->lanes, decoder->lane_capacity);
    }
    decoder->lanes[decoder->lane_count++] = (struct growing_lane){0};
}

static inline uint32_t find_span_name(struct decoder *decoder, uint32_t id)
{
    return id <= ITTG_MAX_ID && decoder->loader->stack_category_by_id[id]
               ? decoder->loader->name_by_id[id] - 1
               : ittg_decoder_unknown_name(decoder, ITTG_CATEGORY_TASK);
}

static inline void begin_span(struct decoder *decoder, uint32_t name_id)
{
    if (G_UNLIKELY(is_skipped(decoder, name_id))) {
        g_array_append_val(decoder->skipped, decoder->depth);
        return;
    }
    if (G_UNLIKELY(decoder->depth == decoder->lane_count))
        add_lane(decoder);

    struct growing_lane *lane = &decoder->lanes[decoder->depth++];
    if (G_UNLIKELY(lane->count == lane->capacity))
        lane->spans = ittg_bulk_grow(lane->spans, &lane->capacity, sizeof(*lane->spans));

    uint32_t name = find_span_name(decoder, name_id);
    lane->categories |= ITTG_CATEGORY_BIT(ittg_loader_name(decoder->loader, name)->category);
    lane->begin_ticks = decoder->ticks;
    lane->spans[lane->count++] = (struct ittg_span){
        .begin_ns = decoder->now_ns,
        .end_ns = STILL_RUNNING,
        .name = name,
        .open = true,
        .submit = ITTG_NO_INDEX,
    };
    decoder->event_count++;
}

static inline void end_span(struct decoder *decoder)
{
    if (G_UNLIKELY(newest_is_unlisted(decoder))) {
        decoder->unlisted--;
        decoder->loader->unmatched_ends++;
    } else if (G_UNLIKELY(newest_is_skipped(decoder))) {
        g_array_set_size(decoder->skipped, decoder->skipped->len - 1);
    } else if (G_UNLIKELY(decoder->depth == 0)) {
        decoder->loader->unmatched_ends++;
    } else {
        struct ittg_span *span = open_span(decoder, --decoder->depth);
        span->end_ns = decoder->now_ns;
        span->open = span->cut;
        decoder->event_count++;
    }
}

static void mark_cut(struct decoder *decoder, struct ittg_span *span)
{
    decoder->loader->cut_spans += !span->cut;
    span->cut = true;
}

static void abandon_spans(struct decoder *decoder, size_t depth)
{
    while (decoder->depth > depth)
        open_span(decoder, --decoder->depth)->end_ns = decoder->now_ns;
}

/* Takes the open spans from a list. Those that it does not have ended out of sight. New ones begin
 * at `resumed_ns`, unless that is ITTG_NO_TIME. */
static void adopt_open_spans(struct decoder *decoder, uint32_t depth,
                             const struct ittg_open_span *all_listed, int64_t resumed_ns)
{
    struct ittg_open_span listed[ITTG_MAX_LISTED_SPANS];
    size_t same = 0, count = 0;

    g_array_set_size(decoder->skipped, 0);
    for (size_t i = 0; i < MIN(depth, ITTG_MAX_LISTED_SPANS); i++) {
        if (is_skipped(decoder, all_listed[i].name))
            g_array_append_val(decoder->skipped, count);
        else
            listed[count++] = all_listed[i];
    }
    while (same < MIN(decoder->depth, count) &&
           decoder->lanes[same].begin_ticks == listed[same].begin_ticks &&
           open_span(decoder, same)->name + 1u ==
               decoder->loader->name_by_id[MIN(listed[same].name, ITTG_MAX_ID)])
        same++;

    abandon_spans(decoder, same);
    for (size_t i = same; i < count; i++) {
        decoder->ticks = listed[i].begin_ticks;
        if (resumed_ns == ITTG_NO_TIME)
            advance(decoder, decoder->ticks);
        else
            decoder->now_ns = MAX(decoder->now_ns, resumed_ns);
        begin_span(decoder, listed[i].name);
    }
    for (size_t i = 0; i < count; i++) {
        if (listed[i].cut)
            mark_cut(decoder, open_span(decoder, i));
    }
    decoder->unlisted = depth - MIN(depth, ITTG_MAX_LISTED_SPANS);
    decoder->paused = false;
}

static bool read_paused(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_paused_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    int64_t ns = ittg_stored_ns(record.ns);
    g_array_append_val(decoder->writer->pause_times, ns);
    decoder->now_ns = MAX(decoder->now_ns, ns);
    decoder->paused = true;
    decoder->paused_ns = ns;
    for (size_t i = 0; i < decoder->depth; i++)
        mark_cut(decoder, open_span(decoder, i));
    return true;
}

static bool read_resumed(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_resumed_record record;
    struct ittg_open_span listed[ITTG_MAX_LISTED_SPANS];
    uint64_t ticks = decoder->ticks;

    if (!ittg_event_take(event, &record, sizeof(record)) ||
        !ittg_event_take(event, listed, MIN(record.depth, ITTG_MAX_LISTED_SPANS) * sizeof(*listed)))
        return false;
    if (decoder->paused)
        ittg_loader_note_gap(decoder->loader,
                             (struct ittg_gap){decoder->paused_ns, ittg_stored_ns(record.ns),
                                               ITTG_GAP_PAUSED, ITTG_NO_INDEX});
    adopt_open_spans(decoder, record.depth, listed, ittg_stored_ns(record.ns));
    decoder->ticks = ticks;
    return true;
}

static bool read_ticks(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_ticks_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    decoder->ticks = record.ticks;
    return true;
}

/* False if it is malformed. Out of line and by value, so that the loop keeps its event in
 * registers. */
G_GNUC_NO_INLINE static bool read_record(struct decoder *decoder, struct ittg_event event)
{
    switch (event.kind) {
    case ITTG_RECORD_TICKS:
        return read_ticks(decoder, &event);
    case ITTG_RECORD_PAUSED:
        return read_paused(decoder, &event);
    case ITTG_RECORD_RESUMED:
        return read_resumed(decoder, &event);
    default:
        return ittg_decoder_read_record(decoder, &event);
    }
}

/* False if any is malformed. */
static bool read_events(struct decoder *decoder, struct ittg_chunk chunk)
{
    struct ittg_event event;
    bool well_formed = true;

    for (;;) {
        chunk.next = ittg_decoder_read_plain_spans(decoder, chunk.next, chunk.end);
        if (!ittg_chunk_next_event(&chunk, &event))
            break;
        if (event.tag == ITTG_TAG_RECORD) {
            well_formed &= read_record(decoder, event);
            continue;
        }
        advance(decoder, decoder->ticks + event.delta);
        if (event.tag == ITTG_TAG_END)
            end_span(decoder);
        else
            begin_span(decoder, event.name);
    }
    return well_formed && chunk.next == chunk.end;
}

static void begin_period(struct decoder *decoder, const struct ittg_chunk_header *header)
{
    int64_t begin_ns = header->sequence ? record_ns(decoder, header->base_ticks) : INT64_MIN;
    struct ittg_intact_period period = {begin_ns, INT64_MAX};

    g_array_append_val(decoder->writer->periods, period);
    if (!decoder->writer->observes)
        ittg_loader_note_gap(decoder->loader,
                             (struct ittg_gap){MAX(decoder->now_ns, decoder->last_edge_ns),
                                               begin_ns, ITTG_GAP_LOST,
                                               decoder->loader->tracks->len});
}

static void end_period(struct decoder *decoder)
{
    GArray *periods = decoder->writer->periods;
    int64_t end_ns = MAX(decoder->now_ns, decoder->last_edge_ns);

    g_array_index(periods, struct ittg_intact_period, periods->len - 1).end_ns = end_ns;
}

static void read_chunks(struct decoder *decoder, const struct ittg_chunk_entry *entries,
                        size_t count)
{
    struct ittg_reader *reader = &decoder->loader->reader;
    const struct ittg_chunk_header *previous = NULL;
    bool previous_whole = false;

    for (const struct ittg_chunk_entry *entry = entries; entry < entries + count; entry++) {
        const struct ittg_chunk_header *header = &entry->header;
        struct ittg_chunk chunk;
        if (!ittg_reader_read_chunk(reader, entry, &chunk))
            continue;

        bool follows = previous_whole && header->sequence == previous->sequence + 1;
        if (!follows) {
            if (previous)
                end_period(decoder);
            begin_period(decoder, header);
        }
        if (!follows || header->depth != decoder->depth + decoder->skipped->len + decoder->unlisted)
            adopt_open_spans(decoder, header->depth, chunk.open_spans, ITTG_NO_TIME);
        for (size_t i = 0; !follows && i < decoder->depth; i++)
            open_span(decoder, i)->gapped = true;

        decoder->ticks = header->base_ticks;
        bool well_formed = read_events(decoder, chunk);
        if (!well_formed)
            ittg_reader_note_damage(reader, entry->offset, "an event is malformed");
        previous = header;
        previous_whole = chunk.whole && well_formed;
    }
}

ITTG_DEFINE_ORDER(compare_instants, struct ittg_instant, ITTG_BY(time_ns))

static void add_track(struct decoder *decoder, const struct ittg_chunk_header *header)
{
    struct ittg_track track = {
        .kind = ITTG_TRACK_THREAD,
        .process = decoder->writer->process,
        .tid = header->tid,
        .thread = decoder->loader->tracks->len,
        .name = ittg_load_thread_name(decoder->writer, header->thread, header->tid),
        .lanes = g_new0(struct ittg_lane, decoder->lane_count),
        .lane_count = (uint32_t)decoder->lane_count,
        .instant_count = decoder->instants->len,
        .times_count = decoder->times->len,
    };

    if (!track.name) {
        g_autofree char *name = g_strdup_printf("thread %u", header->tid);
        track.name = ittg_loader_keep_text(decoder->loader, name);
    }
    for (size_t i = 0; i < decoder->lane_count; i++) {
        struct growing_lane *lane = &decoder->lanes[i];
        track.lanes[i].spans = g_renew(struct ittg_span, lane->spans, lane->count);
        track.lanes[i].span_count = lane->count;
        track.lanes[i].categories = lane->categories;
    }
    g_free(decoder->lanes);
    ittg_bulk_sort(decoder->instants, compare_instants);
    track.instants = (struct ittg_instant *)g_array_free(decoder->instants, false);
    track.times = (struct ittg_thread_times *)g_array_free(decoder->times, false);
    g_array_append_val(decoder->loader->tracks, track);
}

static void decode_thread(struct ittg_loader *loader, struct ittg_writer *writer,
                          const struct ittg_chunk_entry *entries, size_t count)
{
    struct decoder decoder = {
        .loader = loader,
        .writer = writer,
        .now_ns = -ITTG_MAX_NS,
        .last_edge_ns = -ITTG_MAX_NS,
        .skipped = g_array_new(false, false, sizeof(size_t)),
        .instants = g_array_new(false, false, sizeof(struct ittg_instant)),
        .times = g_array_new(false, false, sizeof(struct ittg_thread_times)),
    };

    read_chunks(&decoder, entries, count);
    g_array_unref(decoder.skipped);
    if (decoder.paused)
        abandon_spans(&decoder, 0);
    writer->last_ns = MAX(writer->last_ns, decoder.now_ns);
    loader->timeline->events += decoder.event_count;
    if (decoder.has_totals)
        writer->totals_thread = entries->header.thread;
    if ((writer->observes || decoder.has_totals) && !decoder.lane_count &&
        !decoder.has_more_than_counters) {
        loader->timeline->observer_events += decoder.event_count;
        g_array_unref(decoder.instants);
        g_array_unref(decoder.times);
        g_free(decoder.lanes);
        return;
    }
    loader->timeline->thread_count++;
    add_track(&decoder, &entries->header);
}

static void end_running_spans(const struct ittg_track *track, int64_t end_ns)
{
    for (uint32_t i = 0; i < track->lane_count; i++) {
        struct ittg_span *last = &track->lanes[i].spans[track->lanes[i].span_count - 1];
        if (last->end_ns == STILL_RUNNING)
            last->end_ns = end_ns;
    }
}

/* A thread that is idle from a pause on never writes of it. The header has the last one of all. */
static void order_pause_times(const struct ittg_loader *loader, struct ittg_writer *writer)
{
    int64_t last_ns = ittg_stored_ns(loader->reader.header.paused_ns);

    if (last_ns)
        g_array_append_val(writer->pause_times, last_ns);
    g_array_sort(writer->pause_times, ittg_compare_times);
}

void ittg_load_threads(struct ittg_loader *loader, struct ittg_writer *writer)
{
    const struct ittg_chunk_entry *chunks = writer->chunks;
    guint first_track = loader->tracks->len;

    ittg_loader_bind_names(loader, writer, true);
    for (size_t first = writer->definition_chunk_count, end; first < writer->chunk_count;
         first = end) {
        end = first + 1;
        while (end < writer->chunk_count &&
               chunks[end].header.thread == chunks[first].header.thread)
            end++;
        decode_thread(loader, writer, &chunks[first], end - first);
    }
    ittg_load_awaited_frames(loader, writer, first_track);
    ittg_loader_bind_names(loader, writer, false);

    if (writer->end_ticks) {
        int64_t end_ns = ittg_clock_ns(&writer->cpu_clock, writer->end_ticks);
        writer->last_ns = MAX(writer->last_ns, end_ns);
    }
    for (guint i = first_track; i < loader->tracks->len; i++)
        end_running_spans(&g_array_index(loader->tracks, struct ittg_track, i), writer->last_ns);
    order_pause_times(loader, writer);
}

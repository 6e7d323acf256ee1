/* A thread's stream of events: begins paired with ends, and the records between them. */
#include "analysis/loader.h"
#include "analysis/order.h"

struct growing_lane {
    struct ittg_span *spans;
    size_t count;
    size_t capacity;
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
    bool paused;

    GArray *instants;
    uint64_t event_count;
};

/* An open span's end until its writer has been read to the last event. */
#define STILL_RUNNING ITTG_NO_TIME

G_GNUC_NO_INLINE static uint32_t unknown_name(struct decoder *decoder, enum ittg_category category)
{
    struct ittg_name name = {category, ITTG_ROLE_NONE, ITTG_UNKNOWN_TEXT, ITTG_UNKNOWN_TEXT};

    ittg_note_undefined(decoder->loader, decoder->writer);
    return ittg_intern_name(decoder->loader, name);
}

/* The name with this id, if its category is from `first` to `last`; else a placeholder. */
static inline uint32_t find_name(struct decoder *decoder, uint32_t id, enum ittg_category first,
                                 enum ittg_category last)
{
    const struct ittg_loader *loader = decoder->loader;
    uint32_t found = id <= ITTG_MAX_ID ? loader->name_by_id[id] : 0;

    if (G_LIKELY(found)) {
        const struct ittg_name *name = &g_array_index(loader->names, struct ittg_name, found - 1);
        if (G_LIKELY(name->category >= first && name->category <= last))
            return found - 1;
    }
    return unknown_name(decoder,
                        first == ITTG_CATEGORY_GPU_SUBMIT ? ITTG_CATEGORY_GPU_PASS : first);
}

static inline void advance(struct decoder *decoder, uint64_t ticks)
{
    int64_t ns = ittg_clock_ns(&decoder->writer->cpu_clock, ticks);

    decoder->ticks = ticks;
    decoder->now_ns = MAX(decoder->now_ns, ns);
}

/* For a record's own time, which does not move the thread's. */
static int64_t record_ns(struct decoder *decoder, uint64_t ticks)
{
    struct ittg_writer *writer = decoder->writer;
    int64_t ns = ittg_clock_ns(&writer->cpu_clock, ticks);

    writer->last_ns = MAX(writer->last_ns, ns);
    return ns;
}

G_GNUC_NO_INLINE static void add_lane(struct decoder *decoder)
{
    if (decoder->lane_count == decoder->lane_capacity) {
        decoder->lane_capacity = MAX(decoder->lane_capacity * 2, 4);
        decoder->lanes = g_renew(struct growing_lane, decoder->lanes, decoder->lane_capacity);
    }
    decoder->lanes[decoder->lane_count++] = (struct growing_lane){0};
}

static inline void begin_span(struct decoder *decoder, uint32_t name_id)
{
    if (G_UNLIKELY(decoder->depth == decoder->lane_count))
        add_lane(decoder);

    struct growing_lane *lane = &decoder->lanes[decoder->depth++];
    if (G_UNLIKELY(lane->count == lane->capacity)) {
        lane->capacity = MAX(lane->capacity * 2, 1);
        lane->spans = g_renew(struct ittg_span, lane->spans, lane->capacity);
    }
    lane->begin_ticks = decoder->ticks;
    lane->spans[lane->count++] = (struct ittg_span){
        .begin_ns = decoder->now_ns,
        .end_ns = STILL_RUNNING,
        .name = find_name(decoder, name_id, ITTG_CATEGORY_TASK, ITTG_CATEGORY_API),
        .open = true,
        .submit = ITTG_NO_INDEX,
    };
    decoder->event_count++;
}

static inline struct ittg_span *open_span(const struct decoder *decoder, size_t depth)
{
    return &decoder->lanes[depth].spans[decoder->lanes[depth].count - 1];
}

static inline bool newest_is_unlisted(const struct decoder *decoder)
{
    return decoder->unlisted && decoder->depth == ITTG_MAX_LISTED_SPANS;
}

static inline void end_span(struct decoder *decoder)
{
    if (G_UNLIKELY(newest_is_unlisted(decoder))) {
        decoder->unlisted--;
        decoder->loader->unmatched_ends++;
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
                             const struct ittg_open_span *listed, int64_t resumed_ns)
{
    size_t same = 0, count = MIN(depth, ITTG_MAX_LISTED_SPANS);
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
    decoder->unlisted = depth - (uint32_t)count;
    decoder->paused = false;
}

static bool read_paused(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_paused_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    decoder->now_ns = MAX(decoder->now_ns, ittg_stored_ns(record.ns));
    decoder->paused = true;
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

static bool read_instant(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_instant_record record;

    if (!ittg_event_take(event, &record, sizeof(record)) || record.scope > ITTG_SCOPE_TASK)
        return false;
    struct ittg_instant instant = {
        .time_ns = record_ns(decoder, record.ticks),
        .name = find_name(decoder, record.name, ITTG_CATEGORY_MARKER, ITTG_CATEGORY_MARKER),
        .scope = record.scope,
    };
    g_array_append_val(decoder->instants, instant);
    decoder->event_count++;
    return true;
}

static bool read_frame_edge(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_frame_edge_record record;

    if (!ittg_event_take(event, &record, sizeof(record)) || record.edge > ITTG_FRAME_BEGAN)
        return false;
    struct ittg_edge edge = {
        .ns = record_ns(decoder, record.ticks),
        .series = find_name(decoder, record.series, ITTG_CATEGORY_SERIES, ITTG_CATEGORY_SERIES),
        .edge = record.edge,
        .pauses = record.pauses,
        .stretch = decoder->writer->stretches->len - 1,
    };
    ittg_event_take(event, &edge.key, sizeof(edge.key)); /* A key of zeros is left out. */
    g_array_append_val(decoder->writer->edges, edge);
    decoder->event_count++;
    return true;
}

static bool read_whole_frame(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_whole_frame_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_loose_frame frame = {
        .begin_ns = ittg_stored_ns(record.begin_ns),
        .end_ns = ittg_stored_ns(MAX(record.begin_ns, record.end_ns)),
        .process = decoder->writer->process,
        .series = find_name(decoder, record.series, ITTG_CATEGORY_SERIES, ITTG_CATEGORY_SERIES),
    };
    g_array_append_val(decoder->loader->frames, frame);
    decoder->event_count += 2;
    return true;
}

static bool read_submit(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_loader *loader = decoder->loader;
    struct ittg_submit_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (decoder->depth == 0 || newest_is_unlisted(decoder))
        return true; /* The call is not in the file. Its GPU work still shows. */

    struct ittg_span *call = open_span(decoder, decoder->depth - 1);
    struct ittg_submit_link link = {record.number, loader->submits->len};
    struct ittg_submit submit = {
        .submit_ns = call->begin_ns,
        .gpu_begin_ns = ITTG_NO_TIME,
        .gpu_end_ns = ITTG_NO_TIME,
        .thread = loader->tracks->len,
        .thread_lane = (uint32_t)decoder->depth - 1,
        .call = call->name,
        .draws = ITTG_NO_COUNT,
        .dispatches = ITTG_NO_COUNT,
    };
    call->submit = link.submit;
    g_array_append_val(loader->submits, submit);
    g_array_append_val(ittg_writer_queue(decoder->writer, record.track)->links, link);
    return true;
}

static bool read_command_counts(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_command_counts_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    uint32_t index =
        decoder->depth ? open_span(decoder, decoder->depth - 1)->submit : ITTG_NO_INDEX;
    if (index != ITTG_NO_INDEX) {
        struct ittg_submit *submit =
            &g_array_index(decoder->loader->submits, struct ittg_submit, index);
        submit->draws = MIN(record.draws, ITTG_NO_COUNT - 1);
        submit->dispatches = MIN(record.dispatches, ITTG_NO_COUNT - 1);
    }
    return true;
}

static bool read_work(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_work_record record;
    struct ittg_work_span span;

    if (!ittg_event_take(event, &record, sizeof(record)) || event->payload_size % sizeof(span))
        return false;

    struct ittg_queue *queue = ittg_writer_queue(decoder->writer, record.track);
    struct ittg_work work = {
        .submitted_ns = record_ns(decoder, record.submitted_ticks),
        .seen_ns = record_ns(decoder, record.seen_ticks),
        .number = record.number,
        .first_span = queue->spans->len,
    };
    for (; ittg_event_take(event, &span, sizeof(span)); work.span_count++) {
        span.name =
            find_name(decoder, span.name, ITTG_CATEGORY_GPU_SUBMIT, ITTG_CATEGORY_GPU_DISPATCH);
        g_array_append_val(queue->spans, span);
    }
    if (work.span_count)
        g_array_append_val(queue->work, work);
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
    case ITTG_RECORD_INSTANT:
        return read_instant(decoder, &event);
    case ITTG_RECORD_FRAME_EDGE:
        return read_frame_edge(decoder, &event);
    case ITTG_RECORD_WHOLE_FRAME:
        return read_whole_frame(decoder, &event);
    case ITTG_RECORD_SUBMIT:
        return read_submit(decoder, &event);
    case ITTG_RECORD_COMMAND_COUNTS:
        return read_command_counts(decoder, &event);
    case ITTG_RECORD_WORK:
        return read_work(decoder, &event);
    default:
        return true;
    }
}

/* False if any is malformed. */
static bool read_events(struct decoder *decoder, struct ittg_chunk chunk)
{
    struct ittg_event event;
    bool well_formed = true;

    while (ittg_chunk_next_event(&chunk, &event)) {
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

static void begin_stretch(struct decoder *decoder, const struct ittg_chunk_header *header)
{
    int64_t begin_ns = header->sequence ? record_ns(decoder, header->base_ticks) : INT64_MIN;
    struct ittg_stretch stretch = {begin_ns, INT64_MAX};

    g_array_append_val(decoder->writer->stretches, stretch);
}

static void end_stretch(struct decoder *decoder)
{
    GArray *stretches = decoder->writer->stretches, *edges = decoder->writer->edges;
    int64_t end_ns = decoder->now_ns;

    for (guint i = edges->len; i-- > 0;) {
        const struct ittg_edge *edge = &g_array_index(edges, struct ittg_edge, i);
        if (edge->stretch != stretches->len - 1)
            break;
        end_ns = MAX(end_ns, edge->ns);
    }
    g_array_index(stretches, struct ittg_stretch, stretches->len - 1).end_ns = end_ns;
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
                end_stretch(decoder);
            begin_stretch(decoder, header);
        }
        if (!follows || header->depth != decoder->depth + decoder->unlisted)
            adopt_open_spans(decoder, header->depth, chunk.open_spans, ITTG_NO_TIME);

        decoder->ticks = header->base_ticks;
        bool well_formed = read_events(decoder, chunk);
        if (!well_formed)
            ittg_reader_note_damage(reader, entry->offset, "an event is malformed");
        previous = header;
        previous_whole = chunk.whole && well_formed;
    }
}

static int compare_instants(const void *left, const void *right)
{
    const struct ittg_instant *a = left, *b = right;
    return ITTG_COMPARE(a->time_ns, b->time_ns);
}

static void add_track(struct decoder *decoder, const struct ittg_chunk_header *header)
{
    struct ittg_track track = {
        .kind = ITTG_TRACK_THREAD,
        .process = decoder->writer->process,
        .tid = header->tid,
        .name = ittg_take_thread_name(decoder->writer, header->thread, header->tid),
        .lanes = g_new(struct ittg_lane, decoder->lane_count),
        .lane_count = (uint32_t)decoder->lane_count,
        .instant_count = decoder->instants->len,
    };

    if (!track.name) {
        g_autofree char *name = g_strdup_printf("thread %u", header->tid);
        track.name = ittg_keep_text(decoder->loader, name);
    }
    for (size_t i = 0; i < decoder->lane_count; i++) {
        struct growing_lane *lane = &decoder->lanes[i];
        track.lanes[i].spans = g_renew(struct ittg_span, lane->spans, lane->count);
        track.lanes[i].span_count = lane->count;
    }
    g_free(decoder->lanes);
    g_array_sort(decoder->instants, compare_instants);
    track.instants = (struct ittg_instant *)g_array_free(decoder->instants, false);
    g_array_append_val(decoder->loader->tracks, track);
}

static void decode_thread(struct ittg_loader *loader, struct ittg_writer *writer,
                          const struct ittg_chunk_entry *entries, size_t count)
{
    struct decoder decoder = {
        .loader = loader,
        .writer = writer,
        .now_ns = -ITTG_MAX_NS,
        .instants = g_array_new(false, false, sizeof(struct ittg_instant)),
    };

    read_chunks(&decoder, entries, count);
    if (decoder.paused)
        abandon_spans(&decoder, 0);
    writer->last_ns = MAX(writer->last_ns, decoder.now_ns);
    loader->timeline->events += decoder.event_count;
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

/* One table serves all writers in turn: one each would let a small file claim gigabytes. */
static void bind_names(struct ittg_loader *loader, const struct ittg_writer *writer, bool bound)
{
    for (guint i = 0; i < writer->bindings->len; i++) {
        const struct ittg_name_binding *binding =
            &g_array_index(writer->bindings, struct ittg_name_binding, i);
        loader->name_by_id[binding->id] = bound ? binding->name + 1 : 0;
    }
}

void ittg_decode_threads(struct ittg_loader *loader, struct ittg_writer *writer)
{
    const struct ittg_chunk_entry *chunks = writer->chunks;
    guint first_track = loader->tracks->len;

    bind_names(loader, writer, true);
    for (size_t first = writer->definition_chunk_count, end; first < writer->chunk_count;
         first = end) {
        end = first + 1;
        while (end < writer->chunk_count &&
               chunks[end].header.thread == chunks[first].header.thread)
            end++;
        decode_thread(loader, writer, &chunks[first], end - first);
    }
    bind_names(loader, writer, false);

    if (writer->end_ticks) {
        int64_t end_ns = ittg_clock_ns(&writer->cpu_clock, writer->end_ticks);
        writer->last_ns = MAX(writer->last_ns, end_ns);
    }
    for (guint i = first_track; i < loader->tracks->len; i++)
        end_running_spans(&g_array_index(loader->tracks, struct ittg_track, i), writer->last_ns);
}

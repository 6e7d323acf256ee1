/* The records between a thread's begins and ends, gathered for the steps that make sense of them.
 * Each reader is false for a malformed record, and skips one that only a later release knows. */
#include "analysis/load/decoder.h"
#include "analysis/text.h"

#include <math.h>

/* A time of the program's that is further than this from the recording is on some other clock. */
#define TIME_TOLERANCE_NS (INT64_C(3600) * 1000000000)

uint32_t ittg_decoder_unknown_name(struct decoder *decoder, enum ittg_category category)
{
    struct ittg_name name = {
        .category = category, .domain = ITTG_UNKNOWN_TEXT, .text = ITTG_UNKNOWN_TEXT};

    ittg_loader_note_undefined(decoder->loader, decoder->writer);
    return ittg_loader_add_name(decoder->loader, name);
}

/* The name with this id, if it has that category; else a placeholder. */
static uint32_t name_of(struct decoder *decoder, uint32_t id, enum ittg_category category)
{
    return category_of(decoder, id) == category ? decoder->loader->name_by_id[id] - 1
                                                : ittg_decoder_unknown_name(decoder, category);
}

static bool read_instant(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_instant_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    decoder->newest_instant_is_skipped =
        record.scope > ITTG_SCOPE_TASK || is_skipped(decoder, record.name);
    if (decoder->newest_instant_is_skipped)
        return true;
    struct ittg_instant instant = {
        .time_ns = record_ns(decoder, record.ticks),
        .name = name_of(decoder, record.name, ITTG_CATEGORY_MARKER),
        .scope = record.scope,
    };
    g_array_append_val(decoder->instants, instant);
    decoder->event_count++;
    return true;
}

static bool read_frame_edge(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_frame_edge_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.edge > ITTG_FRAME_WINDOW_REOPENED || is_skipped(decoder, record.series))
        return true;
    struct ittg_loaded_frame_edge edge = {
        .ns = record_ns(decoder, record.ticks),
        .series = name_of(decoder, record.series, ITTG_CATEGORY_SERIES),
        .edge = record.edge,
        .pauses = record.pauses,
        .thread = decoder->loader->tracks->len,
        .period = decoder->writer->periods->len - 1,
    };
    if (edge.edge >= ITTG_FRAME_WINDOW_CLOSED) {
        ittg_load_loose_edge(decoder->loader, decoder->writer, &edge);
        return true;
    }
    decoder->last_edge_ns = MAX(decoder->last_edge_ns, edge.ns);
    ittg_event_take(event, &edge.key, sizeof(edge.key)); /* A key of zeros is left out. */
    g_array_append_val(decoder->writer->edges, edge);
    decoder->event_count++;
    return true;
}

static bool read_presentation(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_presentation_record record;
    GArray *edges = decoder->writer->edges;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_loaded_frame_edge *edge =
        edges->len ? &g_array_index(edges, struct ittg_loaded_frame_edge, edges->len - 1) : NULL;
    if (edge && edge->thread == decoder->loader->tracks->len && edge->edge == ITTG_FRAME_NEXT &&
        record.mode <= ITTG_PRESENT_FIFO_RELAXED)
        edge->presentation = record;
    return true;
}

/* One absurd time would stretch the whole timeline, so `written_ns` takes its place. */
static int64_t given_ns(struct decoder *decoder, uint64_t stored_ns, int64_t written_ns)
{
    int64_t ns = ittg_stored_ns(stored_ns);
    int64_t created_ns = ittg_stored_ns(decoder->loader->reader.header.created_ns);

    if (decoder->writer->observes) /* What it imports may be from any boot of any machine. */
        return ns;
    if (ns >= created_ns - TIME_TOLERANCE_NS && ns <= decoder->writer->last_ns + TIME_TOLERANCE_NS)
        return ns;
    decoder->loader->misuses[ITTG_MISUSE_BAD_TIME]++;
    return written_ns;
}

static bool read_whole_frame(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_whole_frame_record record;
    const GArray *periods = decoder->writer->periods;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (is_skipped(decoder, record.series) ||
        given_ns(decoder, record.begin_ns, ITTG_NO_TIME) == ITTG_NO_TIME ||
        given_ns(decoder, record.end_ns, ITTG_NO_TIME) == ITTG_NO_TIME)
        return true;
    if (record.end_ns < record.begin_ns) {
        decoder->loader->misuses[ITTG_MISUSE_BAD_TIME]++;
        return true;
    }
    struct ittg_paired_frame frame = {
        .begin_ns = ittg_stored_ns(record.begin_ns),
        .end_ns = ittg_stored_ns(record.end_ns),
        .process = decoder->writer->process,
        .series = name_of(decoder, record.series, ITTG_CATEGORY_SERIES),
        .thread = decoder->loader->tracks->len,
        .pauses = (uint16_t)record.pauses,
        .whole_since_ns =
            g_array_index(periods, struct ittg_intact_period, periods->len - 1).begin_ns,
    };
    g_array_append_val(decoder->loader->frames, frame);
    decoder->event_count += 2;
    return true;
}

static bool read_thread_times(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_thread_times_record record;
    GArray *all = decoder->times;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_thread_times times = {
        .time_ns = record_ns(decoder, record.ticks),
        .running_ns = ittg_stored_ns(record.running_ns),
        .queued_ns = record.queued_ns == ITTG_QUEUED_UNKNOWN ? ITTG_NO_TIME
                                                             : ittg_stored_ns(record.queued_ns),
    };
    if (!all->len ||
        times.time_ns > g_array_index(all, struct ittg_thread_times, all->len - 1).time_ns)
        g_array_append_val(all, times);
    return true;
}

static bool read_submit(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_loader *loader = decoder->loader;
    struct ittg_submit_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_loaded_queue *queue = ittg_writer_queue(decoder->writer, record.track);
    struct ittg_span *call = newest_span(decoder);
    if (!call || queue->skipped)
        return true; /* Without its call, the GPU work still shows. */

    struct ittg_submit_link link = {record.number, loader->submits->len};
    struct ittg_submit submit = {
        .submit_ns = call->begin_ns,
        .gpu_begin_ns = ITTG_NO_TIME,
        .gpu_end_ns = ITTG_NO_TIME,
        .target = ITTG_NO_INDEX,
        .thread = loader->tracks->len,
        .thread_lane = (uint32_t)decoder->depth - 1,
        .call = call->name,
        .draws = ITTG_NO_COUNT,
        .dispatches = ITTG_NO_COUNT,
    };
    call->submit = link.submit;
    g_array_append_val(loader->submits, submit);
    g_array_append_val(queue->links, link);
    return true;
}

/* The last submit of the thread's newest open span; or NULL. */
static struct ittg_submit *newest_submit(const struct decoder *decoder)
{
    const struct ittg_span *call = newest_span(decoder);
    return call && call->submit != ITTG_NO_INDEX
               ? &g_array_index(decoder->loader->submits, struct ittg_submit, call->submit)
               : NULL;
}

static bool read_submit_target(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_submit_target_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_submit *submit = newest_submit(decoder);
    if (!submit || is_skipped(decoder, record.series))
        return true;
    uint32_t series = name_of(decoder, record.series, ITTG_CATEGORY_SERIES);
    submit->has_several_targets |= submit->target != ITTG_NO_INDEX && submit->target != series;
    submit->target = series;
    return true;
}

static bool read_command_counts(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_command_counts_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_submit *submit = newest_submit(decoder);
    if (submit) {
        submit->draws = MIN(record.draws, ITTG_NO_COUNT - 1);
        submit->dispatches = MIN(record.dispatches, ITTG_NO_COUNT - 1);
    }
    return true;
}

static bool read_stamp_cost(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_clock *clock = &decoder->writer->cpu_clock;
    struct ittg_stamp_cost_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_submit *submit = newest_submit(decoder);
    if (submit) {
        int64_t ns = ittg_clock_ns(clock, decoder->ticks) -
                     ittg_clock_ns(clock, decoder->ticks - MIN(record.ticks, decoder->ticks));
        submit->stamping_ns = CLAMP(ns, 0, ITTG_MAX_NS);
    }
    return true;
}

static struct ittg_place newest_place(const struct decoder *decoder)
{
    return (struct ittg_place){decoder->loader->tracks->len, (uint32_t)decoder->depth - 1,
                               decoder->lanes[decoder->depth - 1].count - 1};
}

static bool read_code_name(struct decoder *decoder, struct ittg_event *event,
                           const struct ittg_code_identity *code, int64_t ns)
{
    struct ittg_name name = {ITTG_CATEGORY_PIPELINE, .number = code->hash,
                             .domain = ittg_event_take_text(event)};

    name.text = name.domain ? ittg_event_take_text(event) : NULL;
    if (name.text)
        ittg_load_object_name(decoder->writer, code->object,
                              ittg_loader_add_name(decoder->loader, name), ns);
    return name.text != NULL;
}

static bool read_compile(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_compile_record record;
    const struct ittg_span *call = newest_span(decoder);

    if (!ittg_event_take(event, &record, sizeof(record)) ||
        record.part_count > event->payload_size / sizeof(uint32_t))
        return false;
    if (!call)
        return true;
    struct ittg_event parts = *event;
    for (uint32_t i = 0, part; i < record.part_count; i++)
        ittg_event_take(event, &part, sizeof(part));
    if (!read_code_name(decoder, event, &record.code, call->begin_ns))
        return false;

    /* Only an object that has a name may own others. */
    for (uint32_t i = 0, part;
         i < record.part_count && ittg_event_take(&parts, &part, sizeof(part)); i++)
        ittg_load_object_part(decoder->writer, record.code.object, part);
    struct ittg_loaded_compile loaded = {
        {newest_place(decoder), .at_first_use = record.flags & ITTG_COMPILE_AT_FIRST_USE},
        call->begin_ns,
        record.code.object};
    g_array_append_val(decoder->writer->compiles, loaded);
    return true;
}

static bool read_rename(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_rename_record record;

    return ittg_event_take(event, &record, sizeof(record)) &&
           read_code_name(decoder, event, &record.code, record_ns(decoder, record.ticks));
}

static bool read_gpu_wait(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_gpu_wait_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    const struct ittg_span *call = newest_span(decoder);
    struct ittg_loaded_gpu_wait loaded = {.track = record.track, .number = record.number};
    if (record.end_ticks && !is_skipped(decoder, record.call)) {
        loaded.wait.begin_ns = record_ns(decoder, record.begin_ticks);
        loaded.wait.end_ns = record_ns(decoder, record.end_ticks);
        loaded.wait.call = name_of(decoder, record.call, ITTG_CATEGORY_API);
    } else if (!record.end_ticks && call) {
        loaded.wait = (struct ittg_gpu_wait){call->begin_ns, ITTG_NO_TIME, .call = call->name};
    } else {
        return true;
    }
    loaded.wait.thread = decoder->loader->tracks->len;
    g_array_append_val(decoder->writer->gpu_waits, loaded);
    return true;
}

static bool read_queue_wait(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_queue_wait_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    g_array_append_val(decoder->writer->queue_waits, record);
    return true;
}

static void read_issue(const struct decoder *decoder, const struct ittg_work_record *record,
                       const struct ittg_work_span *span, GArray *stamps)
{
    uint64_t ticks = (uint64_t)(span->issue >> ITTG_ISSUE_KIND_BITS) * ITTG_ISSUE_UNIT_TICKS;
    struct ittg_loaded_stamp stamp = {
        span->end_ticks,
        ittg_clock_ns(&decoder->writer->cpu_clock, record->submitted_ticks + ticks),
        span->issue % (1u << ITTG_ISSUE_KIND_BITS)};

    if (stamp.kind != ITTG_STAMP_UNKNOWN && stamp.kind < ITTG_STAMP_KINDS)
        g_array_append_val(stamps, stamp);
}

static bool read_work(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_work_record record;
    struct ittg_work_span span;

    if (!ittg_event_take(event, &record, sizeof(record)) || event->payload_size % sizeof(span))
        return false;

    struct ittg_loaded_queue *queue = ittg_writer_queue(decoder->writer, record.track);
    decoder->last_work = (struct ittg_draws_record){record.track, record.number};
    decoder->last_span_count = 0;
    if (queue->skipped)
        return true;
    struct ittg_loaded_work work = {
        .submitted_ns = record_ns(decoder, record.submitted_ticks),
        .seen_ns = record_ns(decoder, record.seen_ticks),
        .number = record.number,
        .first_span = queue->spans->len,
        .first_stamp = queue->stamps->len,
    };
    for (uint32_t issue = 0; ittg_event_take(event, &span, sizeof(span)); issue = span.issue) {
        if (span.issue != issue)
            read_issue(decoder, &record, &span, queue->stamps);
        enum ittg_category category =
            !span.name && span.issue ? ITTG_CATEGORY_NONE : category_of(decoder, span.name);
        if (decoder->last_span_count < DESCRIBED_SPANS)
            decoder->last_spans[decoder->last_span_count++] =
                category == ITTG_CATEGORY_NONE ? ITTG_NO_INDEX : queue->spans->len;
        if (category == ITTG_CATEGORY_NONE)
            continue;
        bool on_gpu = category < ITTG_CATEGORY_COUNT && ittg_category_is_on_gpu(category);
        span.name = name_of(decoder, span.name, on_gpu ? category : ITTG_CATEGORY_GPU_PASS);
        g_array_append_val(queue->spans, span);
        work.span_count++;
    }
    work.stamp_count = queue->stamps->len - work.first_stamp;
    if (work.span_count)
        g_array_append_val(queue->work, work);
    return true;
}

static bool read_draws(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_draws_record record;
    struct ittg_draw_facts facts;

    if (!ittg_event_take(event, &record, sizeof(record)) || event->payload_size % sizeof(facts))
        return false;
    /* A ring may have taken their work. */
    if (record.track != decoder->last_work.track || record.number != decoder->last_work.number)
        return true;
    GArray *draws = ittg_writer_queue(decoder->writer, record.track)->draws;
    while (ittg_event_take(event, &facts, sizeof(facts))) {
        uint32_t span =
            facts.span < decoder->last_span_count ? decoder->last_spans[facts.span] : ITTG_NO_INDEX;
        if (span == ITTG_NO_INDEX || is_skipped(decoder, facts.call))
            continue;
        g_array_set_size(draws, MAX(draws->len, span + 1));
        g_array_index(draws, struct ittg_draw, span) =
            (struct ittg_draw){facts.pipeline && !is_skipped(decoder, facts.pipeline)
                                   ? name_of(decoder, facts.pipeline, ITTG_CATEGORY_PIPELINE)
                                   : ITTG_NO_INDEX,
                               name_of(decoder, facts.call, ITTG_CATEGORY_API),
                               facts.count,
                               facts.instances,
                               facts.unit < ITTG_DRAW_UNITS ? facts.unit : ITTG_DRAW_UNCOUNTED,
                               true};
    }
    return true;
}

static struct ittg_record_time time_of(struct decoder *decoder, uint64_t ticks)
{
    return (struct ittg_record_time){record_ns(decoder, ticks), decoder->writer->record_count++,
                                     decoder->loader->tracks->len};
}

static bool read_counter(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_counter_record record;

    if (!ittg_event_take(event, &record, sizeof(record)) || record.type == ITTG_VALUE_TEXT)
        return false;
    if (record.type > ITTG_VALUE_TEXT || is_skipped(decoder, record.name) ||
        is_skipped(decoder, record.unit))
        return true;
    struct ittg_sample sample = {
        .time_ns = record.monotonic
                       ? given_ns(decoder, record.time,
                                  ittg_clock_ns(&decoder->writer->cpu_clock, decoder->ticks))
                       : record_ns(decoder, record.time),
        .value.bits = record.value,
        .type = record.type,
    };
    if (sample.type == ITTG_VALUE_REAL && !isfinite(sample.value.real))
        sample.type = ITTG_VALUE_NONE;
    ittg_load_counter_sample(decoder->writer, name_of(decoder, record.name, ITTG_CATEGORY_COUNTER),
                             name_of(decoder, record.unit, ITTG_CATEGORY_UNIT), sample);
    decoder->event_count++;
    return true;
}

static uint32_t edge_name(struct decoder *decoder, const struct ittg_edge_record *record)
{
    static const enum ittg_category categories[] = {
        [ITTG_PAIRING_NESTED] = ITTG_CATEGORY_TASK,
        [ITTG_PAIRING_OVERLAPPED] = ITTG_CATEGORY_TASK,
        [ITTG_PAIRING_REGION] = ITTG_CATEGORY_REGION,
        [ITTG_PAIRING_EVENT] = ITTG_CATEGORY_EVENT,
        [ITTG_PAIRING_WAIT] = ITTG_CATEGORY_SYNC,
    };

    if (record->kind == ITTG_EDGE_POINT)
        return name_of(decoder, record->name, ITTG_CATEGORY_MARKER);
    if (record->kind == ITTG_EDGE_BEGIN || record->pairing == ITTG_PAIRING_WAIT)
        return name_of(decoder, record->name, categories[record->pairing]);
    return ITTG_NO_INDEX;
}

static bool read_edge(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_edge_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.kind > ITTG_EDGE_RELEASE || record.pairing > ITTG_PAIRING_WAIT ||
        record.scope > ITTG_SCOPE_TASK || is_skipped(decoder, record.name) ||
        is_skipped(decoder, record.track))
        return true;
    bool of_wait = record.pairing == ITTG_PAIRING_WAIT;
    if (of_wait ? record.kind == ITTG_EDGE_POINT : record.kind > ITTG_EDGE_POINT)
        return false;

    struct ittg_async_edge edge = {
        .written = time_of(decoder, record.ticks),
        .name = edge_name(decoder, &record),
        .track = record.track ? name_of(decoder, record.track, ITTG_CATEGORY_TRACK) : ITTG_NO_INDEX,
        .period = decoder->writer->periods->len - 1,
        .pauses = record.pauses,
        .kind = record.kind,
        .pairing = record.pairing,
        .scope = (uint8_t)record.scope,
    };
    edge.ns = record.ns ? given_ns(decoder, record.ns, edge.written.ns) : edge.written.ns;
    ittg_event_take(event, &edge.key, MIN(event->payload_size, sizeof(edge.key)));
    g_array_append_val(decoder->writer->async_edges, edge);
    decoder->last_edge_ns = MAX(decoder->last_edge_ns, edge.written.ns);
    decoder->event_count++;
    return true;
}

/* Finds a subject that has no key. metadata.c finds the others. */
static struct ittg_subject subject_at_hand(const struct decoder *decoder,
                                           enum ittg_subject_kind kind)
{
    struct ittg_subject subject = {ITTG_NOWHERE, ITTG_NO_INDEX, kind == ITTG_SUBJECT_PROCESS};

    if (kind >= ITTG_SUBJECT_THREAD && !ittg_subject_has_key(kind))
        subject.place.track = decoder->loader->tracks->len;
    if (kind == ITTG_SUBJECT_SPAN && newest_span(decoder)) {
        subject.place = newest_place(decoder);
        subject.name = open_span(decoder, subject.place.lane)->name;
    } else if (kind == ITTG_SUBJECT_INSTANT && decoder->instants->len) {
        subject.place.lane = ITTG_INSTANTS_LANE;
        subject.place.index = decoder->instants->len - 1;
        subject.name =
            g_array_index(decoder->instants, struct ittg_instant, subject.place.index).name;
    }
    return subject;
}

/* NULL if it is malformed. */
static const char *read_value(struct decoder *decoder, struct ittg_event *event, uint32_t type)
{
    if (type == ITTG_VALUE_TEXT) {
        const char *text = ittg_event_take_text(event);
        return text ? ittg_loader_keep_text(decoder->loader, text) : NULL;
    }
    if (type == ITTG_VALUE_NONE)
        return NULL;

    g_autoptr(GString) list = g_string_new(NULL);
    for (union ittg_number number; ittg_event_take(event, &number, sizeof(number));)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               ittg_format_exactly(type, number).text);
    return ittg_loader_keep_text(decoder->loader, list->str);
}

static bool read_metadata(struct decoder *decoder, struct ittg_event *event)
{
    struct ittg_metadata_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.subject > ITTG_SUBJECT_EVENT || record.type > ITTG_VALUE_TEXT ||
        is_skipped(decoder, record.name) ||
        (record.subject == ITTG_SUBJECT_SPAN && newest_is_skipped(decoder)) ||
        (record.subject == ITTG_SUBJECT_INSTANT && decoder->newest_instant_is_skipped))
        return true;
    struct ittg_metadata metadata = {
        .kind = event->kind,
        .subject_kind = record.subject,
        .subject = subject_at_hand(decoder, record.subject),
        .written = time_of(decoder, record.ticks),
    };
    if (ittg_subject_has_key(record.subject) &&
        !ittg_event_take(event, &metadata.key, sizeof(metadata.key)))
        return false;

    if (metadata.kind == ITTG_RECORD_ARGUMENT) {
        metadata.name = name_of(decoder, record.name, ITTG_CATEGORY_ARGUMENT);
        metadata.value = read_value(decoder, event, record.type);
    } else if (metadata.kind == ITTG_RECORD_LINK) {
        metadata.name = name_of(decoder, record.name, ITTG_CATEGORY_RELATION);
    } else if (record.name) {
        metadata.subject.name = name_of(decoder, record.name, ITTG_CATEGORY_GROUP);
    }
    if (metadata.kind == ITTG_RECORD_ARGUMENT
            ? !metadata.value
            : !ittg_event_take(event, &metadata.id, sizeof(metadata.id)))
        return false;
    g_array_append_val(decoder->writer->metadata, metadata);
    return true;
}

static bool read_code(struct decoder *decoder, struct ittg_event *event)
{
    return ittg_load_code_record(decoder->loader, decoder->writer, event);
}

bool ittg_decoder_read_record(struct decoder *decoder, struct ittg_event *event)
{
    static bool (*const readers[1 << ITTG_KIND_BITS])(struct decoder *, struct ittg_event *) = {
        [ITTG_RECORD_INSTANT] = read_instant,
        [ITTG_RECORD_FRAME_EDGE] = read_frame_edge,
        [ITTG_RECORD_PRESENTATION] = read_presentation,
        [ITTG_RECORD_WHOLE_FRAME] = read_whole_frame,
        [ITTG_RECORD_THREAD_TIMES] = read_thread_times,
        [ITTG_RECORD_SUBMIT] = read_submit,
        [ITTG_RECORD_SUBMIT_TARGET] = read_submit_target,
        [ITTG_RECORD_COMMAND_COUNTS] = read_command_counts,
        [ITTG_RECORD_STAMP_COST] = read_stamp_cost,
        [ITTG_RECORD_COMPILE] = read_compile,
        [ITTG_RECORD_RENAME] = read_rename,
        [ITTG_RECORD_WORK] = read_work,
        [ITTG_RECORD_DRAWS] = read_draws,
        [ITTG_RECORD_GPU_WAIT] = read_gpu_wait,
        [ITTG_RECORD_QUEUE_WAIT] = read_queue_wait,
        [ITTG_RECORD_COUNTER] = read_counter,
        [ITTG_RECORD_EDGE] = read_edge,
        [ITTG_RECORD_ARGUMENT] = read_metadata,
        [ITTG_RECORD_IDENTITY] = read_metadata,
        [ITTG_RECORD_LINK] = read_metadata,
        [ITTG_RECORD_CODE] = read_code,
    };

    decoder->has_totals |= event->kind == ITTG_RECORD_THREAD_TOTALS; /* samples.c reads those. */
    if (!readers[event->kind])
        return true;
    decoder->has_more_than_counters |= event->kind != ITTG_RECORD_COUNTER;
    return readers[event->kind](decoder, event);
}

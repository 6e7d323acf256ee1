#include "analysis/export/trace.h"

#include "analysis/answers/frame_figures.h"
#include "analysis/export/nesting.h"
#include "analysis/export/trace_waits.h"
#include "analysis/pipelines.h"
#include "analysis/profile.h"
#include "analysis/query.h"

/* ---- Tracks ---- */

static struct ittg_place place_of(const struct ittg_trace_writer *writer, uint32_t lane,
                                  const struct ittg_span *span)
{
    const struct ittg_span *spans = writer->timeline->tracks[writer->track].lanes[lane].spans;
    return (struct ittg_place){writer->track, lane, (size_t)(span - spans)};
}

static void describe_submit(struct ittg_trace_writer *writer, const struct ittg_span *span)
{
    const struct ittg_timeline *timeline = writer->timeline;
    const struct ittg_submit *submit = &timeline->submits[span->submit];
    const struct ittg_series *series = writer->export->selection->series;

    if (writer->track != submit->thread &&
        timeline->names[span->name].category != ITTG_CATEGORY_GPU_SUBMIT)
        return;
    ittg_trace_add_number(writer, "submit", span->submit);
    if (series && series->process == timeline->tracks[submit->thread].process) {
        size_t frame = ittg_series_frame_at(series, submit->submit_ns);
        if (frame < series->frame_count)
            ittg_trace_add_number(writer, "frame", (int64_t)frame);
    }
    ittg_trace_add_command_counts(writer, submit->draws, submit->dispatches);
}

static bool may_wait(const struct ittg_timeline *timeline, const struct ittg_span *span)
{
    return span->submit != ITTG_NO_INDEX || ittg_name_is_wait(&timeline->names[span->name]);
}

static void describe_gpu_code(struct ittg_trace_writer *writer, struct ittg_place place)
{
    struct ittg_code_fact facts[ITTG_MAX_CODE_FACTS];
    size_t count = ittg_code_facts_at(writer->timeline, place, facts);

    for (size_t i = 0; i < count; i++) {
        if (facts[i].text)
            ittg_trace_add_text(writer, facts[i].key, facts[i].text);
        else
            ittg_trace_add_number(writer, facts[i].key, facts[i].number);
    }
}

static size_t index_in_lane(struct ittg_place found, struct ittg_place from)
{
    return found.track == from.track && found.lane == from.lane ? found.index : SIZE_MAX;
}

/* The first span of the lane, from there on, that metadata, a compile or a link points to. */
static size_t find_annotated(const struct ittg_trace_writer *writer, struct ittg_place from)
{
    const struct ittg_timeline *timeline = writer->timeline;
    size_t argument, index = index_in_lane(ittg_flows_next_link_end(writer->flows, from), from);
    const struct ittg_compile *compile = ittg_compile_from(timeline, from);

    ittg_timeline_find_arguments(timeline, from, &argument);
    if (argument < timeline->argument_count)
        index = MIN(index, index_in_lane(timeline->arguments[argument].subject.place, from));
    return compile ? MIN(index, index_in_lane(compile->place, from)) : index;
}

/* Nearly every span has only its name, and this spares it the searches. */
static bool is_annotated(struct ittg_trace_writer *writer, struct ittg_place place)
{
    size_t *next = &writer->next_annotated[place.lane];

    if (*next < place.index)
        *next = find_annotated(writer, place);
    return *next == place.index;
}

/* Only a call, and the whole of its work, have the submit's arguments and arrow. */
static bool is_plain(struct ittg_trace_writer *writer, uint32_t lane, const struct ittg_span *span)
{
    const struct ittg_track *track = &writer->timeline->tracks[writer->track];

    if (span->submit != ITTG_NO_INDEX) {
        const struct ittg_submit *submit = &writer->timeline->submits[span->submit];
        if (writer->track == submit->thread || lane == submit->gpu_lane)
            return false;
    }
    return !span->open && !track->lull_count && !track->lanes[lane].draws &&
           !is_annotated(writer, place_of(writer, lane, span));
}

static void describe_span(struct ittg_trace_writer *writer, uint32_t lane,
                          const struct ittg_span *span)
{
    if (span->open)
        ittg_trace_add_text(writer, "unfinished",
                            span->cut ? "cut by a pause" : "no end was recorded");
    if (span->submit != ITTG_NO_INDEX)
        describe_submit(writer, span);
    int64_t busy_ns =
        ittg_track_busy_ns(&writer->timeline->tracks[writer->track], span->begin_ns, span->end_ns);
    if (busy_ns < span->end_ns - span->begin_ns)
        ittg_trace_add_number(writer, "gpu_busy_ns", busy_ns);
    if (may_wait(writer->timeline, span) &&
        ittg_flows_inferred_at(writer->flows, place_of(writer, lane, span)))
        ittg_trace_add_number(writer, "inferred", 1);
    describe_gpu_code(writer, place_of(writer, lane, span));
    ittg_trace_add_metadata(writer, place_of(writer, lane, span));
    ittg_flows_at(writer->flows, place_of(writer, lane, span), false, &writer->flow_ids);
}

static bool enter_span(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span)
{
    struct ittg_trace_writer *writer = data;

    if (!ittg_selection_holds_span(writer->export->selection, writer->timeline, span))
        return true;
    if (!is_plain(writer, lane, span))
        describe_span(writer, lane, span);
    ittg_trace_emit(writer, ittg_trace_row_tid(writer, row),
                    ittg_trace_named_event(writer, ITTG_TRACE_BEGIN, span->name, span->begin_ns));
    return !ittg_trace_failed(writer);
}

static void leave_span(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span)
{
    struct ittg_trace_writer *writer = data;

    if (!ittg_selection_holds_span(writer->export->selection, writer->timeline, span))
        return;
    if (!is_plain(writer, lane, span))
        ittg_flows_at(writer->flows, place_of(writer, lane, span), true, &writer->flow_ids);
    ittg_trace_emit(writer, ittg_trace_row_tid(writer, row),
                    ittg_trace_named_event(writer, ITTG_TRACE_END, span->name, span->end_ns));
}

static void write_instants(struct ittg_trace_writer *writer, const struct ittg_track *track)
{
    static const char *const scopes[] = {"thread", "process", "global", "task"};
    const struct ittg_selection *selection = writer->export->selection;
    size_t end = ittg_track_find_instant(track, 0, selection->end_ns);

    for (size_t i = ittg_track_find_instant(track, 0, selection->begin_ns);
         i < end && !ittg_trace_failed(writer); i++) {
        const struct ittg_instant *instant = &track->instants[i];
        struct ittg_place place = {writer->track, ITTG_INSTANTS_LANE, i};
        if (instant->scope != ITTG_SCOPE_THREAD && instant->scope < G_N_ELEMENTS(scopes))
            ittg_trace_add_text(writer, "scope", scopes[instant->scope]);
        ittg_trace_add_metadata(writer, place);
        ittg_flows_at(writer->flows, place, false, &writer->flow_ids);
        ittg_trace_emit(
            writer, ittg_trace_row_tid(writer, 0),
            ittg_trace_named_event(writer, ITTG_TRACE_INSTANT, instant->name, instant->time_ns));
    }
}

/* The row starts with the value that holds when the selection begins. */
static void write_counter(struct ittg_trace_writer *writer,
                          const struct ittg_counter_track *counter)
{
    const struct ittg_selection *selection = writer->export->selection;
    size_t end = ittg_counter_find_sample(counter, 0, selection->end_ns - 1);

    if (counter->end_ns < selection->begin_ns)
        return;
    for (size_t i = MAX(ittg_counter_find_sample(counter, 0, selection->begin_ns), 1) - 1;
         i < end && !ittg_trace_failed(writer); i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        struct ittg_trace_event event = ittg_trace_named_event(
            writer, ITTG_TRACE_VALUE, counter->name, MAX(sample.time_ns, selection->begin_ns));
        event.sample = &sample;
        if (sample.type != ITTG_VALUE_NONE)
            ittg_trace_emit(writer, ittg_trace_row_tid(writer, 0), event);
    }
}

static char *title_of(const struct ittg_track *track)
{
    switch (track->kind) {
    case ITTG_TRACK_GPU_QUEUE:
        return g_strdup_printf("GPU: %s (%s%s)", track->name, track->device ?: "not timed",
                               track->approximate ? ", approximate" : "");
    case ITTG_TRACK_FUNCTIONS:
        return g_strdup_printf("%s (functions)", track->name);
    case ITTG_TRACK_WAITS:
        return g_strdup_printf("%s (waits)", track->name);
    case ITTG_TRACK_OVERLAPPING:
        return g_strdup_printf("%s (overlapping)", track->name);
    case ITTG_TRACK_NESTED:
        return g_strconcat(track->name, track->tid ? " (own times)" : "", NULL);
    default:
        return g_strdup(track->name);
    }
}

static void write_track(struct ittg_trace_writer *writer, uint32_t index)
{
    const struct ittg_track *track = &writer->timeline->tracks[index];
    g_autofree char *title = title_of(track);
    bool is_thread = track->kind == ITTG_TRACK_THREAD;

    writer->track = index;
    ittg_trace_start_rows(writer, (struct ittg_trace_row){
                                      .kind = is_thread        ? ITTG_TRACE_THREAD
                                              : track->counter ? ITTG_TRACE_COUNTER
                                                               : ITTG_TRACE_SPANS,
                                      .pid = writer->pids[track->process],
                                      .tid = is_thread ? track->tid : 0,
                                      .name = title,
                                      .unit = track->counter ? track->counter->unit : NULL,
                                  });
    if (is_thread)
        writer->tids[index] = ittg_trace_row_tid(writer, 0);
    if (track->counter)
        write_counter(writer, track->counter);
    g_autofree size_t *next_annotated = writer->next_annotated = g_new(size_t, track->lane_count);
    for (uint32_t lane = 0; lane < track->lane_count; lane++)
        next_annotated[lane] = find_annotated(writer, (struct ittg_place){index, lane, 0});
    ittg_nesting_walk(writer->timeline, track,
                      &(struct ittg_nesting_visitor){enter_span, leave_span, writer});
    write_instants(writer, track);
    ittg_trace_write_wakes(writer, index);
}

/* Metadata of a thread, a process or a group has no slice to go with, so it becomes an instant. */
static void write_unattached_metadata(struct ittg_trace_writer *writer)
{
    const struct ittg_timeline *timeline = writer->timeline;

    for (uint32_t i = 0; i < timeline->argument_count && !ittg_trace_failed(writer); i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        const struct ittg_subject *subject = &argument->subject;
        if (subject->place.lane != ITTG_NO_INDEX ||
            !ittg_selection_holds(writer->export->selection, argument->time_ns))
            continue;

        ittg_trace_add_text(writer, "value", argument->value);
        if (subject->name != ITTG_NO_INDEX)
            ittg_trace_add_text(writer, "of", timeline->names[subject->name].text);
        else if (subject->process || subject->place.track != ITTG_NO_INDEX)
            ittg_trace_add_text(writer, "of", subject->process ? "process" : "thread");
        writer->row.pid = writer->pids[timeline->tracks[argument->thread].process];
        ittg_trace_emit(writer, writer->tids[argument->thread],
                        ittg_trace_other_event(ITTG_TRACE_INSTANT, "metadata",
                                               timeline->names[argument->name].text,
                                               argument->time_ns));
    }
}

/* ---- Frames ---- */

static void start_span_rows(struct ittg_trace_writer *writer, uint32_t process, const char *title)
{
    ittg_trace_start_rows(
        writer, (struct ittg_trace_row){ITTG_TRACE_SPANS, writer->pids[process], .name = title});
}

static void write_frame(struct ittg_trace_writer *writer, struct ittg_frame_meter *meter,
                        uint32_t tid, const struct ittg_series *series, size_t index)
{
    const struct ittg_frame *frame = &series->frames[index];
    const struct ittg_frame_figures figures = ittg_frame_meter_measure(meter, frame);
    char name[32];

    g_snprintf(name, sizeof(name), "frame %zu", index);
    ittg_trace_add_number(writer, "index", (int64_t)index);
    if (frame->unfinished)
        ittg_trace_add_text(writer, "unfinished", "the program froze");
    if (figures.bound != ITTG_BOUND_UNKNOWN)
        ittg_trace_add_text(writer, "bound", ittg_bound_name(figures.bound));
    ittg_trace_add_number(writer, "cpu_busy_ns", figures.cpu_busy_ns);
    ittg_trace_add_number(writer, "gpu_busy_ns", frame->gpu_busy_ns);
    ittg_trace_add_command_counts(writer, frame->draws, frame->dispatches);
    ittg_trace_emit_slice(writer, tid, "frame", name, frame->begin_ns, frame->end_ns);
}

/* Frames that overlap are never shown as nested. */
static void write_series(struct ittg_trace_writer *writer, struct ittg_frame_meter *meter,
                         const struct ittg_series *series, size_t first, size_t last)
{
    g_autofree char *title = g_strdup_printf("Frames: %s:%s", series->source, series->name);
    int64_t busy_until_ns[ITTG_NESTING_ROWS];
    uint32_t row_count = 0;

    start_span_rows(writer, series->process, title);
    for (size_t i = first; i <= last && !ittg_trace_failed(writer); i++) {
        uint32_t row = 0, searched = MIN(row_count, ITTG_NESTING_ROWS);
        while (row < searched && busy_until_ns[row] > series->frames[i].begin_ns)
            row++;
        if (row == searched)
            row = row_count++;
        if (row < ITTG_NESTING_ROWS)
            busy_until_ns[row] = series->frames[i].end_ns;
        write_frame(writer, meter, ittg_trace_row_tid(writer, row), series, i);
    }
}

static void write_frames(struct ittg_trace_writer *writer)
{
    const struct ittg_selection *selection = writer->export->selection;
    const struct ittg_series *all = writer->timeline->series;
    struct ittg_frame_meter *meter = ittg_frame_meter_new(writer->timeline);

    if (selection->narrowed)
        write_series(writer, meter, selection->series, selection->frames.first,
                     selection->frames.last);
    for (uint32_t i = 0; !selection->narrowed && i < writer->timeline->series_count; i++)
        write_series(writer, meter, &all[i], 0, all[i].frame_count - 1);
    ittg_frame_meter_free(meter);
}

/* ---- Stack samples and context switches ---- */

/* Lists the functions from the innermost, one to a line. */
static void describe_stack(GString *text, const struct ittg_timeline *timeline, uint32_t innermost)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;

    g_string_truncate(text, 0);
    for (uint32_t i = innermost; i != ITTG_NO_INDEX; i = frames[i].caller) {
        if (i != innermost)
            g_string_append_c(text, '\n');
        g_string_append(text, timeline->names[frames[i].function].text);
    }
}

static void write_samples(struct ittg_trace_writer *writer,
                          const struct ittg_sampled_thread *thread)
{
    g_autofree char *title = g_strdup_printf("%s (samples)", thread->name);
    g_autoptr(GString) stack = g_string_new(NULL);

    start_span_rows(writer, thread->process, title);
    for (size_t i = 0; i < thread->sample_count && !ittg_trace_failed(writer); i++) {
        const struct ittg_stack_sample *sample = &thread->samples[i];
        const struct ittg_stack_frame *frame = &writer->timeline->profile->frames[sample->frame];
        if (!ittg_selection_holds(writer->export->selection, sample->time_ns))
            continue;

        describe_stack(stack, writer->timeline, sample->frame);
        ittg_trace_add_text(writer, "stack", stack->str);
        ittg_trace_add_number(writer, "weight_ns", sample->weight_ns);
        if (frame->position.file)
            ittg_trace_add_text(writer, "file", frame->position.file);
        if (frame->position.line)
            ittg_trace_add_number(writer, "line", frame->position.line);
        ittg_trace_emit(writer, ittg_trace_row_tid(writer, 0),
                        ittg_trace_other_event(ITTG_TRACE_INSTANT, "sample",
                                               writer->timeline->names[frame->function].text,
                                               sample->time_ns));
    }
}

static void write_states(struct ittg_trace_writer *writer, const struct ittg_sampled_thread *thread)
{
    static const char *const names[ITTG_STATE_COUNT] = {
        [ITTG_STATE_RUNNING] = "running",
        [ITTG_STATE_PREEMPTED] = "preempted",
        [ITTG_STATE_BLOCKED] = "blocked",
    };
    g_autofree char *title = g_strdup_printf("%s (scheduler)", thread->name);

    start_span_rows(writer, thread->process, title);
    for (size_t i = 0; i < thread->state_count && !ittg_trace_failed(writer); i++) {
        const struct ittg_state_interval *interval = &thread->states[i];
        if (ittg_selection_holds(writer->export->selection, interval->begin_ns))
            ittg_trace_emit_slice(writer, ittg_trace_row_tid(writer, 0), "scheduler",
                                  names[interval->state], interval->begin_ns, interval->end_ns);
    }
}

void ittg_trace_write(const struct ittg_export *export, const struct ittg_trace_sink *sink)
{
    struct ittg_trace_writer writer;

    ittg_trace_writer_init(&writer, export, sink);
    write_frames(&writer);
    for (uint32_t i = 0; i < export->timeline->track_count && !ittg_trace_failed(&writer); i++)
        write_track(&writer, i);
    write_unattached_metadata(&writer);
    ittg_trace_write_waits(&writer);
    for (uint32_t i = 0; i < export->timeline->profile->thread_count; i++) {
        write_samples(&writer, &export->timeline->profile->threads[i]);
        write_states(&writer, &export->timeline->profile->threads[i]);
    }
    ittg_trace_writer_clear(&writer);
}

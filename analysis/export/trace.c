#include "analysis/export/trace.h"

#include "analysis/export/nesting.h"
#include "analysis/frame_figures.h"
#include "analysis/query.h"

/* Above the kernel's limit on pids, and easy to tell from a real one. */
#define FIRST_MADE_UP_ID 10000000

struct id_pool {
    GHashTable *taken; /* The real ids that have been given out. */
    uint32_t next_made_up;
};

struct writer {
    const struct ittg_export *export;
    const struct ittg_timeline *timeline;
    const struct ittg_trace_sink *sink;
    struct ittg_flows *flows;
    struct ittg_frame_meter *meter;
    struct id_pool pid_pool;
    struct id_pool tid_pool;
    uint32_t *pids;    /* By process. */
    uint32_t *tids;    /* By track: that of its first row, or zero. */
    char **categories; /* By name, once used. */

    /* The track or series being written. */
    struct ittg_trace_row row;
    uint32_t track;
    GArray *row_tids; /* Of uint32_t; zero for a row not yet declared. */

    /* For the next event. */
    GArray *arguments;
    GHashTable *argument_names; /* Owns its keys. The values count the uses. */
    struct ittg_flow_ids flow_ids;
};

static bool failed(const struct writer *writer)
{
    return ferror_unlocked(writer->export->out);
}

/* ---- Rows ---- */

/* Ids repeat across containers, after an exec, and when the kernel reuses them. */
static uint32_t take_id(struct id_pool *pool, uint32_t real)
{
    bool usable = real && real < FIRST_MADE_UP_ID;
    return usable && g_hash_table_add(pool->taken, GUINT_TO_POINTER(real)) ? real
                                                                           : pool->next_made_up++;
}

static void start_rows(struct writer *writer, struct ittg_trace_row first)
{
    writer->row = first;
    g_array_set_size(writer->row_tids, 0);
}

static uint32_t row_tid(struct writer *writer, uint32_t index)
{
    if (index >= writer->row_tids->len)
        g_array_set_size(writer->row_tids, index + 1);

    uint32_t *tid = &g_array_index(writer->row_tids, uint32_t, index);
    if (!*tid) {
        struct ittg_trace_row row = writer->row;
        g_autofree char *numbered = index ? g_strdup_printf("%s #%u", row.name, index + 1) : NULL;
        row.name = numbered ?: row.name;
        *tid = row.tid = take_id(&writer->tid_pool, row.tid);
        writer->sink->row(writer->sink->data, &row);
    }
    return *tid;
}

/* ---- Events ---- */

static const char *kind_of(enum ittg_category category)
{
    static const char *const kinds[] = {
        [ITTG_CATEGORY_TASK] = "task",
        [ITTG_CATEGORY_API] = "api",
        [ITTG_CATEGORY_MARKER] = "marker",
        [ITTG_CATEGORY_REGION] = "region",
        [ITTG_CATEGORY_EVENT] = "event",
        [ITTG_CATEGORY_SYNC] = "wait",
        [ITTG_CATEGORY_COUNTER] = "counter",
        [ITTG_CATEGORY_GPU_SUBMIT] = "gpu,submit",
        [ITTG_CATEGORY_GPU_COMMAND_BUFFER] = "gpu,command_buffer",
        [ITTG_CATEGORY_GPU_LABEL] = "gpu,label",
        [ITTG_CATEGORY_GPU_PASS] = "gpu,pass",
        [ITTG_CATEGORY_GPU_DRAW] = "gpu,draw",
        [ITTG_CATEGORY_GPU_DISPATCH] = "gpu,dispatch",
    };
    return category < G_N_ELEMENTS(kinds) && kinds[category] ? kinds[category] : "other";
}

static struct ittg_trace_event named_event(struct writer *writer, enum ittg_trace_event_type type,
                                           uint32_t name_index, int64_t time_ns)
{
    const struct ittg_name *name = &writer->timeline->names[name_index];
    char **category = &writer->categories[name_index];

    if (!*category) {
        const char *kind = kind_of(name->category);
        bool has_domain = *name->domain && !g_str_has_prefix(kind, "gpu,");
        *category = has_domain ? g_strconcat(kind, ",", name->domain, NULL) : g_strdup(kind);
    }
    return (struct ittg_trace_event){.type = type,
                                     .time_ns = time_ns,
                                     .key = name_index,
                                     .name = name->text,
                                     .category = *category};
}

static struct ittg_trace_event made_up_event(enum ittg_trace_event_type type, const char *category,
                                             const char *name, int64_t time_ns)
{
    return (struct ittg_trace_event){
        .type = type, .time_ns = time_ns, .key = ITTG_NO_INDEX, .name = name, .category = category};
}

/* Takes the arguments and flows that have been gathered. */
static void emit(struct writer *writer, uint32_t tid, struct ittg_trace_event event)
{
    event.pid = writer->row.pid;
    event.tid = tid;
    event.time_ns = MAX(event.time_ns, 0);
    event.arguments = writer->arguments;
    event.flows = &writer->flow_ids;
    writer->sink->event(writer->sink->data, &event);

    GArray *const gathered[] = {writer->arguments, event.flows->starting, event.flows->ending};
    for (size_t i = 0; i < G_N_ELEMENTS(gathered); i++) {
        if (gathered[i]->len)
            g_array_set_size(gathered[i], 0);
    }
}

static void add_text(struct writer *writer, const char *name, const char *text)
{
    struct ittg_trace_argument argument = {.name = name, .text = text};
    g_array_append_val(writer->arguments, argument);
}

static void add_number(struct writer *writer, const char *name, int64_t number)
{
    struct ittg_trace_argument argument = {.name = name, .number = number};
    if (number != ITTG_NO_TIME)
        g_array_append_val(writer->arguments, argument);
}

static void add_command_counts(struct writer *writer, uint32_t draws, uint32_t dispatches)
{
    if (draws == ITTG_NO_COUNT)
        return;
    add_number(writer, "draws", draws);
    add_number(writer, "dispatches", dispatches);
}

/* A reader keeps one value for each name, so a repeated name gets a number. */
static const char *unique_argument_name(GHashTable *names, const char *wanted)
{
    char *name = g_strdup(wanted);
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(names, wanted));

    while (g_hash_table_contains(names, name)) {
        g_free(name);
        name = g_strdup_printf("%s #%u", wanted, ++uses);
    }
    if (uses)
        g_hash_table_insert(names, g_strdup(wanted), GUINT_TO_POINTER(uses));
    g_hash_table_insert(names, name, GUINT_TO_POINTER(1));
    return name;
}

/* After our own arguments, which keep their names. */
static void add_metadata(struct writer *writer, struct ittg_place place)
{
    const struct ittg_timeline *timeline = writer->timeline;
    size_t first, count = ittg_find_arguments(timeline, place, &first);

    if (!count)
        return;
    g_hash_table_remove_all(writer->argument_names);
    for (guint i = 0; i < writer->arguments->len; i++)
        unique_argument_name(writer->argument_names,
                             g_array_index(writer->arguments, struct ittg_trace_argument, i).name);
    for (size_t i = first; i < first + count; i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        const char *name = timeline->names[argument->name].text;
        add_text(writer, unique_argument_name(writer->argument_names, *name ? name : "value"),
                 argument->value);
    }
}

/* ---- Tracks ---- */

static struct ittg_place place_of(const struct writer *writer, uint32_t lane,
                                  const struct ittg_span *span)
{
    const struct ittg_span *spans = writer->timeline->tracks[writer->track].lanes[lane].spans;
    return (struct ittg_place){writer->track, lane, (size_t)(span - spans)};
}

static void describe_submit(struct writer *writer, const struct ittg_span *span)
{
    const struct ittg_timeline *timeline = writer->timeline;
    const struct ittg_submit *submit = &timeline->submits[span->submit];
    const struct ittg_series *series = writer->export->selection->series;

    if (writer->track != submit->thread &&
        timeline->names[span->name].category != ITTG_CATEGORY_GPU_SUBMIT)
        return;
    add_number(writer, "submit", span->submit);
    if (series && series->process == timeline->tracks[submit->thread].process) {
        size_t frame = ittg_find_frame_at(series, submit->submit_ns);
        if (frame < series->frame_count)
            add_number(writer, "frame", (int64_t)frame);
    }
    add_command_counts(writer, submit->draws, submit->dispatches);
}

static bool enter_span(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span)
{
    struct writer *writer = data;

    if (!ittg_export_holds(writer->export, span))
        return true;
    if (span->open)
        add_text(writer, "unfinished", span->cut ? "cut by a pause" : "no end was recorded");
    if (span->submit != ITTG_NO_INDEX)
        describe_submit(writer, span);
    add_metadata(writer, place_of(writer, lane, span));
    ittg_flows_at(writer->flows, place_of(writer, lane, span), false, &writer->flow_ids);
    emit(writer, row_tid(writer, row),
         named_event(writer, ITTG_TRACE_BEGIN, span->name, span->begin_ns));
    return !failed(writer);
}

static void leave_span(void *data, uint32_t row, uint32_t lane, const struct ittg_span *span)
{
    struct writer *writer = data;

    if (!ittg_export_holds(writer->export, span))
        return;
    ittg_flows_at(writer->flows, place_of(writer, lane, span), true, &writer->flow_ids);
    emit(writer, row_tid(writer, row),
         named_event(writer, ITTG_TRACE_END, span->name, span->end_ns));
}

static void write_instants(struct writer *writer, const struct ittg_track *track)
{
    static const char *const scopes[] = {"thread", "process", "global", "task"};
    const struct ittg_selection *selection = writer->export->selection;
    size_t end = ittg_find_instant(track, 0, selection->end_ns);

    for (size_t i = ittg_find_instant(track, 0, selection->begin_ns); i < end && !failed(writer);
         i++) {
        const struct ittg_instant *instant = &track->instants[i];
        struct ittg_place place = {writer->track, ITTG_INSTANTS_LANE, i};
        if (instant->scope != ITTG_SCOPE_THREAD && instant->scope < G_N_ELEMENTS(scopes))
            add_text(writer, "scope", scopes[instant->scope]);
        add_metadata(writer, place);
        ittg_flows_at(writer->flows, place, false, &writer->flow_ids);
        emit(writer, row_tid(writer, 0),
             named_event(writer, ITTG_TRACE_INSTANT, instant->name, instant->time_ns));
    }
}

static void write_releases(struct writer *writer)
{
    const struct ittg_timeline *timeline = writer->timeline;

    for (const struct ittg_link *link;
         (link = ittg_flows_next_release(writer->flows, writer->track, &writer->flow_ids));) {
        const struct ittg_lane *waits = &timeline->tracks[link->to.track].lanes[link->to.lane];
        const char *object = timeline->names[waits->spans[link->to.index].name].text;
        emit(writer, row_tid(writer, 0),
             made_up_event(ITTG_TRACE_INSTANT, "release", object, link->from_ns));
    }
}

/* It starts with the value that holds when the selection begins. */
static void write_counter(struct writer *writer, const struct ittg_counter_track *counter)
{
    const struct ittg_selection *selection = writer->export->selection;
    size_t end = ittg_find_sample(counter, 0, selection->end_ns - 1);

    if (counter->end_ns < selection->begin_ns)
        return;
    for (size_t i = MAX(ittg_find_sample(counter, 0, selection->begin_ns), 1) - 1;
         i < end && !failed(writer); i++) {
        const struct ittg_sample *sample = &counter->samples[i];
        struct ittg_trace_event event = named_event(writer, ITTG_TRACE_VALUE, counter->name,
                                                    MAX(sample->time_ns, selection->begin_ns));
        event.sample = sample;
        if (sample->type != ITTG_VALUE_NONE)
            emit(writer, row_tid(writer, 0), event);
    }
}

static char *title_of(const struct ittg_track *track)
{
    switch (track->kind) {
    case ITTG_TRACK_GPU_QUEUE:
        return g_strdup_printf("GPU: %s (%s%s)", track->name, track->device ?: "not timed",
                               track->approximate ? ", approximate" : "");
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

static void write_track(struct writer *writer, uint32_t index)
{
    const struct ittg_track *track = &writer->timeline->tracks[index];
    g_autofree char *title = title_of(track);
    bool is_thread = track->kind == ITTG_TRACK_THREAD;

    writer->track = index;
    start_rows(writer, (struct ittg_trace_row){
                           .kind = is_thread        ? ITTG_TRACE_THREAD
                                   : track->counter ? ITTG_TRACE_COUNTER
                                                    : ITTG_TRACE_SPANS,
                           .pid = writer->pids[track->process],
                           .tid = is_thread ? track->tid : 0,
                           .name = title,
                           .unit = track->counter ? track->counter->unit : NULL,
                       });
    if (is_thread)
        writer->tids[index] = row_tid(writer, 0);
    if (track->counter)
        write_counter(writer, track->counter);
    ittg_walk_nested(writer->timeline, track,
                     &(struct ittg_span_visitor){enter_span, leave_span, writer});
    write_instants(writer, track);
    write_releases(writer);
}

/* What was said of a thread, a process or a group has no slice to go with. */
static void write_loose_metadata(struct writer *writer)
{
    const struct ittg_timeline *timeline = writer->timeline;

    for (uint32_t i = 0; i < timeline->argument_count && !failed(writer); i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        const struct ittg_subject *subject = &argument->subject;
        if (subject->place.lane != ITTG_NO_INDEX ||
            !ittg_selection_holds(writer->export->selection, argument->time_ns))
            continue;

        add_text(writer, "value", argument->value);
        if (subject->name != ITTG_NO_INDEX)
            add_text(writer, "of", timeline->names[subject->name].text);
        else if (subject->process || subject->place.track != ITTG_NO_INDEX)
            add_text(writer, "of", subject->process ? "process" : "thread");
        writer->row.pid = writer->pids[timeline->tracks[argument->thread].process];
        emit(writer, writer->tids[argument->thread],
             made_up_event(ITTG_TRACE_INSTANT, "metadata", timeline->names[argument->name].text,
                           argument->time_ns));
    }
}

/* ---- Frames ---- */

static void write_frame(struct writer *writer, uint32_t tid, const struct ittg_series *series,
                        size_t index)
{
    const struct ittg_frame *frame = &series->frames[index];
    const struct ittg_frame_figures figures = ittg_measure_frame(writer->meter, frame);
    char name[32];

    g_snprintf(name, sizeof(name), "frame %zu", index);
    add_number(writer, "index", (int64_t)index);
    if (figures.bound != ITTG_BOUND_UNKNOWN)
        add_text(writer, "bound", ittg_bound_name(figures.bound));
    add_number(writer, "cpu_busy_ns", figures.cpu_busy_ns);
    add_number(writer, "gpu_busy_ns", frame->gpu_busy_ns);
    add_command_counts(writer, frame->draws, frame->dispatches);
    emit(writer, tid, made_up_event(ITTG_TRACE_BEGIN, "frame", name, frame->begin_ns));
    emit(writer, tid, made_up_event(ITTG_TRACE_END, "frame", name, frame->end_ns));
}

/* Frames that overlap are never shown as nested. */
static void write_series(struct writer *writer, const struct ittg_series *series, size_t first,
                         size_t last)
{
    g_autofree char *title = g_strdup_printf("Frames: %s:%s", series->source, series->name);
    int64_t busy_until_ns[ITTG_SEARCHED_ROWS];
    uint32_t row_count = 0;

    start_rows(writer, (struct ittg_trace_row){.kind = ITTG_TRACE_SPANS,
                                               .pid = writer->pids[series->process],
                                               .name = title});
    for (size_t i = first; i <= last && !failed(writer); i++) {
        uint32_t row = 0, searched = MIN(row_count, ITTG_SEARCHED_ROWS);
        while (row < searched && busy_until_ns[row] > series->frames[i].begin_ns)
            row++;
        if (row == searched)
            row = row_count++;
        if (row < ITTG_SEARCHED_ROWS)
            busy_until_ns[row] = series->frames[i].end_ns;
        write_frame(writer, row_tid(writer, row), series, i);
    }
}

static void write_frames(struct writer *writer)
{
    const struct ittg_selection *selection = writer->export->selection;
    const struct ittg_series *all = writer->timeline->series;

    if (selection->narrowed) {
        write_series(writer, selection->series, selection->frames.first, selection->frames.last);
        return;
    }
    for (uint32_t i = 0; i < writer->timeline->series_count; i++)
        write_series(writer, &all[i], 0, all[i].frame_count - 1);
}

static void write_processes(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->timeline->process_count; i++) {
        const struct ittg_process *process = &writer->timeline->processes[i];
        writer->pids[i] = take_id(&writer->pid_pool, process->pid);
        writer->sink->row(writer->sink->data, &(struct ittg_trace_row){.kind = ITTG_TRACE_PROCESS,
                                                                       .pid = writer->pids[i],
                                                                       .name = process->name});
    }
}

static void clear_writer(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->timeline->name_count; i++)
        g_free(writer->categories[i]);
    g_free(writer->categories);
    g_free(writer->pids);
    g_free(writer->tids);
    ittg_flows_free(writer->flows);
    ittg_frame_meter_free(writer->meter);
    g_hash_table_unref(writer->pid_pool.taken);
    g_hash_table_unref(writer->tid_pool.taken);
    g_hash_table_unref(writer->argument_names);
    g_array_unref(writer->row_tids);
    g_array_unref(writer->arguments);
    g_array_unref(writer->flow_ids.starting);
    g_array_unref(writer->flow_ids.ending);
}

void ittg_write_trace(const struct ittg_export *export, const struct ittg_trace_sink *sink)
{
    const struct ittg_timeline *timeline = export->timeline;
    struct writer writer = {
        .export = export,
        .timeline = timeline,
        .sink = sink,
        .flows = ittg_flows_new(export),
        .meter = ittg_frame_meter_new(timeline),
        /* Apart, since a thread whose tid is a pid is that process's main thread. */
        .pid_pool = {g_hash_table_new(NULL, NULL), FIRST_MADE_UP_ID},
        .tid_pool = {g_hash_table_new(NULL, NULL), FIRST_MADE_UP_ID + timeline->process_count},
        .pids = g_new(uint32_t, timeline->process_count),
        .tids = g_new0(uint32_t, timeline->track_count),
        .categories = g_new0(char *, timeline->name_count),
        .row_tids = g_array_new(false, true, sizeof(uint32_t)),
        .arguments = g_array_new(false, false, sizeof(struct ittg_trace_argument)),
        .argument_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .flow_ids = {g_array_new(false, false, sizeof(uint64_t)),
                     g_array_new(false, false, sizeof(uint64_t))},
    };

    write_processes(&writer);
    write_frames(&writer);
    for (uint32_t i = 0; i < timeline->track_count && !failed(&writer); i++)
        write_track(&writer, i);
    write_loose_metadata(&writer);
    clear_writer(&writer);
}

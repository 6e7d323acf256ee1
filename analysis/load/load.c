/*
 * Runs the steps that make a timeline. The first pass reads every writer's definitions and fits its
 * clocks. The second, a process at a time, decodes threads and then places what they reported: GPU
 * work, spans that are not on a stack, counters and code. Samples and series of frames come last.
 */
#include "analysis/load/load.h"

#include "analysis/bulk.h"
#include "analysis/code.h"
#include "analysis/experiments.h"
#include "analysis/load/steps.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "util/order.h"

static struct ittg_writer *writer_at(const struct ittg_loader *loader, guint index)
{
    return &g_array_index(loader->writers, struct ittg_writer, index);
}

static void find_writers(struct ittg_loader *loader)
{
    const struct ittg_chunk_entry *chunks = loader->reader.chunks;
    size_t count = loader->reader.chunk_count;

    for (size_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && chunks[end].header.writer == chunks[first].header.writer)
            end++;
        struct ittg_writer writer = {.chunks = &chunks[first], .chunk_count = end - first};
        ittg_load_definitions(loader, &writer);
        g_array_append_val(loader->writers, writer);
    }
}

/* A child that dies young has too few pairs to tell the counter's rate. Its parent has more. */
static void share_cpu_rate(struct ittg_loader *loader)
{
    struct ittg_clock *best = NULL;

    for (guint i = 0; i < loader->writers->len; i++) {
        struct ittg_clock *clock = &writer_at(loader, i)->cpu_clock;
        if (!best || ittg_clock_baseline_ns(clock) > ittg_clock_baseline_ns(best))
            best = clock;
    }
    for (guint i = 0; i < loader->writers->len; i++)
        ittg_clock_borrow_rate(&writer_at(loader, i)->cpu_clock, best);
}

ITTG_DEFINE_ORDER(compare_identities, struct ittg_writer, ITTG_BY(identity))
ITTG_DEFINE_ORDER(compare_processes, struct ittg_writer, ITTG_BY(process))
ITTG_DEFINE_ORDER(compare_roles, struct ittg_writer, ITTG_BY(observes))

/* Leaves the writers of each process together, in the order of its execs. */
static void find_processes(struct ittg_loader *loader)
{
    GTree *newest = g_tree_new(compare_identities);

    ittg_bulk_sort(loader->writers, compare_roles);
    for (guint i = 0; i < loader->writers->len; i++) {
        struct ittg_writer *writer = writer_at(loader, i);
        struct ittg_writer *replaced = writer->program ? g_tree_lookup(newest, writer) : NULL;
        if (replaced) {
            replaced->ended = true;
            writer->process = replaced->process;
        } else {
            writer->process = loader->processes->len;
            g_array_set_size(loader->processes, writer->process + 1);
            loader->timeline->traced_process_count += !writer->observes;
        }
        const char *name = writer->observes ? "GPU counters" : writer->program;
        g_array_index(loader->processes, struct ittg_process, writer->process) =
            (struct ittg_process){writer->pid, name ?: ITTG_UNKNOWN_TEXT, writer->pid_namespace};
        if (writer->program)
            g_tree_insert(newest, writer, writer);
    }
    g_tree_unref(newest);
    ittg_bulk_sort(loader->writers, compare_processes);
}

static void place_annotations(struct ittg_loader *loader, struct ittg_writer *writer)
{
    g_autoptr(GArray) async_spans = ittg_load_async_spans(loader, writer);

    ittg_load_waits(loader, writer, async_spans);
    ittg_load_metadata(loader, writer, async_spans);
    ittg_load_counter_tracks(loader, writer);
    ittg_load_code_map(loader, writer);
}

static void read_processes(struct ittg_loader *loader)
{
    for (guint first = 0, end; first < loader->writers->len; first = end) {
        uint32_t process = writer_at(loader, first)->process;
        for (end = first; end < loader->writers->len; end++) {
            if (writer_at(loader, end)->process != process)
                break;
            ittg_load_threads(loader, writer_at(loader, end));
        }
        for (guint i = first; i < end; i++) {
            ittg_load_gpu_waits(loader, writer_at(loader, i));
            ittg_load_gpu_work(loader, writer_at(loader, i));
            ittg_load_compiles(loader, writer_at(loader, i));
            ittg_load_frames(loader, writer_at(loader, i));
            place_annotations(loader, writer_at(loader, i));
        }
    }
}

static void *take_array(GArray *array, uint32_t *count)
{
    *count = array->len;
    return g_array_free(array, false);
}

ITTG_DEFINE_ORDER(compare_arguments, struct ittg_argument,
                  ittg_place_compare(&a->subject.place, &b->subject.place) ?: ITTG_BY(time_ns))
ITTG_DEFINE_ORDER(compare_compiles, struct ittg_compile, ittg_place_compare(&a->place, &b->place))
ITTG_DEFINE_ORDER(compare_links, struct ittg_link, ITTG_BY(to_ns))

static void take_annotations(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;

    ittg_bulk_sort(loader->arguments, compare_arguments);
    ittg_bulk_sort(loader->links, compare_links);
    g_array_sort(loader->compiles, compare_compiles);
    timeline->compiles = take_array(loader->compiles, &timeline->compile_count);
    timeline->arguments = take_array(loader->arguments, &timeline->argument_count);
    timeline->links = take_array(loader->links, &timeline->link_count);
    timeline->sync_objects = take_array(loader->sync_objects, &timeline->sync_object_count);
    timeline->waits = take_array(loader->waits, &timeline->wait_count);
}

static int compare_submits(const void *left, const void *right, void *data)
{
    const struct ittg_submit *submits = data;
    return ITTG_COMPARE(submits[*(const uint32_t *)left].submit_ns,
                        submits[*(const uint32_t *)right].submit_ns);
}

static void renumber_submits(const struct ittg_track *track, const uint32_t *new_index)
{
    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        for (struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count; span++) {
            if (span->submit != ITTG_NO_INDEX)
                span->submit = new_index[span->submit];
        }
    }
}

static void renumber_gpu_waits(const struct ittg_loader *loader, const uint32_t *new_index)
{
    for (guint i = 0; i < loader->gpu_waits->len; i++) {
        struct ittg_gpu_wait *wait = &g_array_index(loader->gpu_waits, struct ittg_gpu_wait, i);
        if (wait->submit != ITTG_NO_INDEX)
            wait->submit = new_index[wait->submit];
    }
    for (guint i = 0; i < loader->queue_waits->len; i++) {
        struct ittg_queue_wait *wait =
            &g_array_index(loader->queue_waits, struct ittg_queue_wait, i);
        *wait = (struct ittg_queue_wait){new_index[wait->submit], new_index[wait->awaited]};
    }
}

ITTG_DEFINE_ORDER(compare_gpu_waits, struct ittg_gpu_wait, ITTG_BY(thread) ?: ITTG_BY(begin_ns))
ITTG_DEFINE_ORDER(compare_queue_waits, struct ittg_queue_wait, ITTG_BY(submit))

static void take_gpu_waits(struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;

    ittg_bulk_sort(loader->gpu_waits, compare_gpu_waits);
    ittg_bulk_sort(loader->queue_waits, compare_queue_waits);
    timeline->gpu_waits = take_array(loader->gpu_waits, &timeline->gpu_wait_count);
    timeline->queue_waits = take_array(loader->queue_waits, &timeline->queue_wait_count);
}

static void sort_submits(const struct ittg_loader *loader)
{
    struct ittg_timeline *timeline = loader->timeline;
    uint32_t count = timeline->submit_count, in_order = 1;
    while (in_order < count &&
           timeline->submits[in_order - 1].submit_ns <= timeline->submits[in_order].submit_ns)
        in_order++;
    if (in_order >= count)
        return;

    struct ittg_submit *unsorted = timeline->submits;
    uint32_t *old_index = g_new(uint32_t, count);
    uint32_t *new_index = g_new(uint32_t, count);
    bool *linked = g_new0(bool, timeline->track_count);

    for (uint32_t i = 0; i < count; i++)
        old_index[i] = i;
    g_qsort_with_data(old_index, (int)count, sizeof(*old_index), compare_submits, unsorted);
    timeline->submits = g_new(struct ittg_submit, count);
    for (uint32_t i = 0; i < count; i++) {
        timeline->submits[i] = unsorted[old_index[i]];
        new_index[old_index[i]] = i;
        linked[unsorted[i].thread] = linked[unsorted[i].queue] = true;
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        if (linked[i])
            renumber_submits(&timeline->tracks[i], new_index);
    }
    renumber_gpu_waits(loader, new_index);
    g_free(linked);
    g_free(new_index);
    g_free(old_index);
    g_free(unsorted);
}

static void include_time(struct ittg_timeline *timeline, int64_t begin_ns, int64_t end_ns)
{
    timeline->begin_ns = MIN(timeline->begin_ns, begin_ns);
    timeline->end_ns = MAX(timeline->end_ns, end_ns);
}

static void find_extent(struct ittg_timeline *timeline, int64_t created_ns)
{
    timeline->begin_ns = INT64_MAX;
    timeline->end_ns = INT64_MIN;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        for (uint32_t i = 0; i < track->lane_count; i++) {
            const struct ittg_lane *lane = &track->lanes[i];
            include_time(timeline, lane->spans->begin_ns, lane->spans[lane->span_count - 1].end_ns);
        }
        if (track->counter)
            include_time(timeline, ittg_counter_sample_ns(track->counter, 0),
                         ittg_counter_sample_ns(track->counter, track->counter->samples.count - 1));
        if (track->instant_count)
            include_time(timeline, track->instants->time_ns,
                         track->instants[track->instant_count - 1].time_ns);
    }
    for (uint32_t t = 0; t < timeline->profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &timeline->profile->threads[t];
        if (thread->sample_count)
            include_time(timeline, thread->samples->time_ns,
                         thread->samples[thread->sample_count - 1].time_ns);
        if (thread->state_count)
            include_time(timeline, thread->states->begin_ns,
                         thread->states[thread->state_count - 1].end_ns);
    }
    size_t code_count;
    const struct ittg_code_range *code = ittg_code_ranges(timeline, &code_count);
    for (size_t i = 0; i < code_count && !ittg_timeline_all_events(timeline); i++)
        include_time(timeline, code[i].load_ns, code[i].load_ns);
    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        for (size_t i = 0; i < series->frame_count; i++)
            include_time(timeline, series->frames[i].begin_ns, series->frames[i].end_ns);
    }
    if (timeline->begin_ns > timeline->end_ns)
        timeline->begin_ns = timeline->end_ns = created_ns;
}

static void start_loading(struct ittg_loader *loader)
{
    loader->timeline = g_new0(struct ittg_timeline, 1);
    loader->timeline->texts = g_string_chunk_new(4096);
    loader->writers = g_array_new(false, false, sizeof(struct ittg_writer));
    loader->names = g_array_new(false, false, sizeof(struct ittg_name));
    loader->processes = g_array_new(false, false, sizeof(struct ittg_process));
    loader->tracks = g_array_new(false, false, sizeof(struct ittg_track));
    loader->submits = g_array_new(false, false, sizeof(struct ittg_submit));
    loader->compiles = g_array_new(false, false, sizeof(struct ittg_compile));
    loader->gpu_waits = g_array_new(false, false, sizeof(struct ittg_gpu_wait));
    loader->queue_waits = g_array_new(false, false, sizeof(struct ittg_queue_wait));
    loader->timeline->wait_graph = g_new0(struct ittg_timeline_cache, 1);
    loader->arguments = g_array_new(false, false, sizeof(struct ittg_argument));
    loader->links = g_array_new(false, false, sizeof(struct ittg_link));
    loader->sync_objects = g_array_new(false, false, sizeof(struct ittg_sync_object));
    loader->waits = g_array_new(false, false, sizeof(struct ittg_wait));
    loader->gaps = g_array_new(false, false, sizeof(struct ittg_gap));
    loader->timeline->code = ittg_code_map_new();
    loader->listed_notes = g_ptr_array_new();
    loader->frames = g_array_new(false, false, sizeof(struct ittg_paired_frame));
    loader->loose_edges = g_array_new(false, false, sizeof(struct ittg_loose_edge));
    loader->signs_of_life = g_array_new(false, false, sizeof(struct ittg_alive_record));
    loader->name_index = g_tree_new_full(ittg_loader_compare_names, NULL, g_free, NULL);
    loader->name_by_id = g_new0(uint32_t, ITTG_MAX_ID + 1);
    loader->stack_category_by_id = g_new0(uint32_t, ITTG_MAX_ID + 1);
    loader->warnings = g_ptr_array_new();
    loader->warned = g_tree_new((GCompareFunc)strcmp);
}

static void finish_loading(struct ittg_loader *loader)
{
    for (guint i = 0; i < loader->writers->len; i++)
        ittg_writer_clear(writer_at(loader, i));
    g_array_unref(loader->writers);
    g_array_unref(loader->frames);
    g_array_unref(loader->loose_edges);
    g_array_unref(loader->signs_of_life);
    g_ptr_array_unref(loader->listed_notes);
    g_tree_unref(loader->name_index);
    g_free(loader->name_by_id);
    g_free(loader->stack_category_by_id);
    g_tree_unref(loader->warned);
}

struct ittg_timeline *ittg_load_chunks(const struct ittg_reader *reader, bool live,
                                       int64_t horizon_ns)
{
    struct ittg_loader loader = {.reader = *reader, .horizon_ns = horizon_ns};

    ittg_bulk_prepare();
    start_loading(&loader);
    loader.timeline->live = live;
    loader.timeline->trimmed = horizon_ns != INT64_MIN;
    find_writers(&loader);
    share_cpu_rate(&loader);
    find_processes(&loader);
    ittg_load_lifetimes(&loader);
    read_processes(&loader);
    ittg_code_map_finish(loader.timeline->code);
    ittg_load_functions(&loader);
    ittg_load_profile(&loader);

    struct ittg_timeline *timeline = loader.timeline;
    timeline->names = take_array(loader.names, &timeline->name_count);
    timeline->processes = take_array(loader.processes, &timeline->process_count);
    timeline->tracks = take_array(loader.tracks, &timeline->track_count);
    timeline->submits = take_array(loader.submits, &timeline->submit_count);
    take_annotations(&loader);
    sort_submits(&loader);
    take_gpu_waits(&loader);
    ittg_load_series(&loader);
    ittg_load_freezes(&loader);
    ittg_load_pass_order(timeline);
    find_extent(timeline, ittg_stored_ns(loader.reader.header.created_ns));
    timeline->begin_ns = CLAMP(horizon_ns, timeline->begin_ns, timeline->end_ns);
    ittg_load_gaps(&loader);
    ittg_load_usage_warnings(&loader);
    ittg_load_completeness(&loader);
    finish_loading(&loader);
    if (loader.reader.cancelled)
        g_clear_pointer(&timeline, ittg_timeline_free);
    return timeline;
}

void ittg_load_set_error(GError **error, const char *path, const char *cause)
{
    g_autofree char *name = g_utf8_make_valid(path, -1);
    g_set_error(error, ITTG_ERROR, 0, "%s: %s", name, cause);
}

struct ittg_timeline *ittg_timeline_load_watched(const char *path,
                                                 const struct ittg_reader_watcher *watcher,
                                                 GError **error)
{
    struct ittg_reader reader;
    struct ittg_timeline *timeline = NULL;
    char cause[ITTG_READER_ERROR_SIZE];

    if (!ittg_reader_open_header(&reader, path, cause)) {
        ittg_load_set_error(error, path, cause);
        return NULL;
    }
    reader.watcher = *watcher;
    if (ittg_reader_scan(&reader, NULL, 0, cause))
        timeline = ittg_load_chunks(&reader, false, INT64_MIN);
    else
        ittg_load_set_error(error, path, cause);
    ittg_reader_close(&reader);
    return timeline;
}

struct ittg_timeline *ittg_timeline_load(const char *path, GError **error)
{
    return ittg_timeline_load_watched(path, &(struct ittg_reader_watcher){0}, error);
}

void ittg_timeline_free(struct ittg_timeline *timeline)
{
    if (!timeline)
        return;
    if (timeline->wait_graph->result)
        timeline->wait_graph->free(timeline->wait_graph->result);
    g_free(timeline->wait_graph);
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        struct ittg_track *track = &timeline->tracks[t];
        g_free(track->lulls);
        for (uint32_t i = 0; i < track->lane_count; i++) {
            g_free(track->lanes[i].spans);
            g_free(track->lanes[i].shares);
            g_free(track->lanes[i].draws);
        }
        g_free(track->lanes);
        g_free(track->instants);
        g_free(track->times);
        if (track->counter) {
            ittg_packed_samples_clear(&track->counter->samples);
            g_free(track->counter->peaks);
            g_free(track->counter);
        }
    }
    for (uint32_t s = 0; s < timeline->series_count; s++)
        g_free(timeline->series[s].frames);
    g_free(timeline->names);
    g_free(timeline->processes);
    g_free(timeline->tracks);
    g_free(timeline->series);
    g_free(timeline->submits);
    g_free(timeline->compiles);
    g_free(timeline->gpu_waits);
    g_free(timeline->queue_waits);
    g_free(timeline->arguments);
    g_free(timeline->links);
    g_free(timeline->sync_objects);
    g_free(timeline->waits);
    g_free(timeline->gaps);
    ittg_profile_free(timeline->profile);
    ittg_experiments_free(timeline->experiments);
    ittg_code_map_free(timeline->code);
    g_strfreev(timeline->warnings);
    g_string_chunk_free(timeline->texts);
    g_free(timeline);
}

#include "analysis/inspect/row_subject.h"

#include "analysis/profile.h"
#include "analysis/query.h"
#include "analysis/stats.h"
#include "analysis/tables/report_rows.h"

#include <math.h>
#include <string.h>

#define ONLY(category) (1u << ITTG_CATEGORY_##category)
#define GPU_WORK (~0u << ITTG_CATEGORY_GPU_SUBMIT)
#define ANYTHING (~0u)

#define NO_FRAMES "Frames come from Vulkan presents, GL swaps and __itt_frame_begin_v3."
#define NO_GPU_COUNTERS \
    "Record GPU counters with --gpu-metrics SET; `--gpu-metrics list` has the sets."
#define NO_SAMPLES "Record stack samples and threads' states with --sample."

/* What the columns of a table do not tell. */
static const struct note {
    const char *prefix;  /* Of the table's name. The first that fits counts. */
    uint32_t categories; /* Of the names in its rows. */
    bool sampled;
    const char *advice;
} notes[] = {
    {"verdicts", 0, false, NO_FRAMES},
    {"frames", 0, false, NO_FRAMES},
    {"hitches", 0, false,
     "A hitch is a frame of at least twice, and 4 ms more than, those around it."},
    {"submits", 0, false, "Submit calls are recorded with --detail submits or above."},
    {"gpu_samples", 0, false, NO_GPU_COUNTERS},
    {"frame_counters", 0, false, NO_GPU_COUNTERS},
    {"pass_counters", GPU_WORK, false, NO_GPU_COUNTERS},
    {"gpu", GPU_WORK, false,
     "GPU work is timed with --detail submits or above, where the queue has timestamps."},
    {"api", ONLY(API), false, "Every Vulkan and GL call is recorded with --detail calls."},
    {"tasks", ONLY(TASK), false,
     "Tasks come from __itt_task_begin, in the domains that --domains keeps."},
    {"markers", ONLY(MARKER) | ONLY(EVENT), false,
     "Markers come from __itt_marker and from `itt-trace control FILE mark TEXT`."},
    {"regions", ONLY(REGION) | ONLY(EVENT), false,
     "Regions come from __itt_region_begin, and events from __itt_event_start."},
    {"counters", 0, false, "Counters come from __itt_counter_create and from --gpu-metrics SET."},
    {"sync", ONLY(SYNC), false,
     "Objects that the program marks with __itt_sync_create are recorded with --sync."},
    {"metadata", ANYTHING, false,
     "Metadata comes from __itt_metadata_add and __itt_metadata_str_add."},
    {"relations", ANYTHING, false,
     "Relations come from __itt_relation_add and from tasks that name a parent."},
    {"jit", ONLY(FUNCTION), true,
     "Generated code is listed when a compiler reports it with iJIT_NotifyEvent."},
    {"functions", ONLY(FUNCTION), false,
     "Build with -finstrument-functions, and record with --functions."},
    {"hotspots", ONLY(FUNCTION), true, NO_SAMPLES},
    {"lines", ONLY(FUNCTION), true, NO_SAMPLES},
    {"samples", ONLY(FUNCTION), true, NO_SAMPLES},
    {"threads", 0, false, NO_SAMPLES},
    {"causal", ANYTHING, false, "The Causal tab, or `itt-trace report --table causal`, says why."},
    {"", ANYTHING, false, "`itt-trace report` may say why."},
};

static const struct note *note_on(const struct ittg_report *report)
{
    const struct note *note = notes;
    while (!g_str_has_prefix(report->name, note->prefix))
        note++;
    return note;
}

const char *ittg_report_advice(const struct ittg_report *report)
{
    return note_on(report)->advice;
}

struct row {
    const struct ittg_timeline *timeline;
    const struct ittg_selection *selection;
    const struct ittg_report *report;
    const union ittg_cell *cells;
};

/* Both give null for a column that the table lacks. */
static const char *text_in(const struct row *row, const char *column)
{
    int index = ittg_column_named(row->report->columns, row->report->column_count, column);
    return index < 0 ? NULL : row->cells[index].text;
}

static int64_t number_in(const struct row *row, const char *column)
{
    int index = ittg_column_named(row->report->columns, row->report->column_count, column);
    return index < 0 ? ITTG_NO_NUMBER : row->cells[index].number;
}

static bool allows_text(const struct row *row, const char *column, const char *text)
{
    const char *wanted = text_in(row, column);
    return !wanted || strcmp(wanted, text) == 0;
}

static bool allows_track(const struct row *row, const struct ittg_track *track)
{
    int64_t pid = number_in(row, "pid"), tid = number_in(row, "tid");
    return (pid == ITTG_NO_NUMBER || pid == pid_of(row->timeline, track)) &&
           (tid == ITTG_NO_NUMBER || tid == track->tid);
}

static struct ittg_row_subject just(struct ittg_instance instance)
{
    return (struct ittg_row_subject){.instance = instance};
}

/* ---- One thing ---- */

static struct ittg_row_subject frame_subject(const struct ittg_series *series, size_t index)
{
    const struct ittg_frame *frame = &series->frames[index];
    return (struct ittg_row_subject){
        {{ITTG_NO_INDEX, ITTG_NO_INDEX, index}, frame->begin_ns, frame->end_ns, .open = false},
        .series = series};
}

static struct ittg_row_subject find_frame(const struct row *row)
{
    int64_t index = number_in(row, "index");

    for (uint32_t i = 0; i < row->timeline->series_count; i++) {
        const struct ittg_series *series = &row->timeline->series[i];
        if (!allows_text(row, "series", series->name) ||
            !allows_text(row, "source", series->source) ||
            row->timeline->processes[series->process].pid != number_in(row, "pid") ||
            index >= (int64_t)series->frame_count)
            continue;
        if (index != ITTG_NO_NUMBER)
            return frame_subject(series, (size_t)index);

        struct ittg_selection frames = {series, .frames.last = series->frame_count - 1};
        return frame_subject(
            series,
            ittg_frame_times_of(row->selection->narrowed ? row->selection : &frames).longest);
    }
    return just(ITTG_NO_INSTANCE);
}

static struct ittg_instance find_submit(const struct row *row, int64_t time_ns)
{
    const struct ittg_timeline *timeline = row->timeline;

    for (size_t i = ittg_find_submit(timeline, time_ns);
         i < timeline->submit_count && timeline->submits[i].submit_ns == time_ns; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        const struct ittg_track *thread = &timeline->tracks[submit->thread];
        if (!allows_track(row, thread) || submit->thread_lane >= thread->lane_count)
            continue;
        const struct ittg_lane *lane = &thread->lanes[submit->thread_lane];
        for (size_t s = ittg_find_span(lane, 0, time_ns);
             s < lane->span_count && lane->spans[s].begin_ns <= time_ns; s++) {
            if (lane->spans[s].submit == i)
                return ittg_instance_at(
                    timeline, (struct ittg_place){submit->thread, submit->thread_lane, s});
        }
    }
    return (struct ittg_instance){ITTG_NOWHERE, time_ns, time_ns, .open = false};
}

static struct ittg_instance find_marker(const struct row *row, int64_t time_ns)
{
    for (uint32_t t = 0; t < row->timeline->track_count; t++) {
        const struct ittg_track *track = &row->timeline->tracks[t];
        for (size_t i = ittg_find_instant(track, 0, time_ns);
             i < track->instant_count && track->instants[i].time_ns == time_ns; i++) {
            const struct ittg_name *name = &row->timeline->names[track->instants[i].name];
            if (allows_track(row, track) && allows_text(row, "name", name->text) &&
                allows_text(row, "domain", name->domain))
                return ittg_instance_at(row->timeline,
                                        (struct ittg_place){t, ITTG_INSTANTS_LANE, i});
        }
    }
    return (struct ittg_instance){ITTG_NOWHERE, time_ns, time_ns, .open = false};
}

static struct ittg_instance find_argument(const struct row *row, int64_t time_ns, const char *value)
{
    for (uint32_t i = 0; i < row->timeline->argument_count; i++) {
        const struct ittg_argument *argument = &row->timeline->arguments[i];
        struct ittg_place place = argument->subject.place;
        if (argument->time_ns == time_ns && g_strcmp0(argument->value, value) == 0 &&
            place.lane != ITTG_NO_INDEX &&
            allows_track(row, &row->timeline->tracks[argument->thread]))
            return ittg_instance_at(row->timeline, place);
    }
    return (struct ittg_instance){ITTG_NOWHERE, time_ns, time_ns, .open = false};
}

/* Its longest time on a core; failing that, its longest other state, or its first sample. */
static struct ittg_instance find_activity(const struct row *row, uint32_t index)
{
    const struct ittg_sampled_thread *thread = &row->timeline->profile->threads[index];
    struct ittg_instance found = ITTG_NO_INSTANCE;

    for (size_t i = 0; i < thread->state_count; i++) {
        const struct ittg_state_interval *state = &thread->states[i];
        if (state->end_ns > row->selection->begin_ns && state->begin_ns < row->selection->end_ns)
            ittg_keep_longest(&found,
                              &(struct ittg_instance){{index, ITTG_NO_INDEX, i},
                                                      state->begin_ns,
                                                      state->end_ns,
                                                      .open = state->state != ITTG_STATE_RUNNING,
                                                      .sampled = true});
    }
    for (size_t i = 0; !found.sampled && i < thread->sample_count; i++) {
        if (ittg_selection_holds(row->selection, thread->samples[i].time_ns))
            found = (struct ittg_instance){{index, 0, i},
                                           ittg_stack_sample_begin_ns(thread, i),
                                           thread->samples[i].time_ns,
                                           .sampled = true};
    }
    return found;
}

static struct ittg_instance find_thread(const struct row *row)
{
    for (uint32_t t = 0; t < row->timeline->track_count; t++) {
        if (allows_track(row, &row->timeline->tracks[t]))
            return (struct ittg_instance){{t, ITTG_NO_INDEX, 0},
                                          MAX(row->selection->begin_ns, row->timeline->begin_ns),
                                          MIN(row->selection->end_ns, row->timeline->end_ns),
                                          .open = false};
    }
    for (uint32_t t = 0; t < row->timeline->profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &row->timeline->profile->threads[t];
        if (thread->tid == number_in(row, "tid") &&
            row->timeline->processes[thread->process].pid == number_in(row, "pid"))
            return find_activity(row, t);
    }
    return ITTG_NO_INSTANCE;
}

/* ---- The greatest of many ---- */

static struct ittg_instance find_highest_sample(const struct row *row)
{
    struct ittg_instance found = ITTG_NO_INSTANCE;
    long double highest = -INFINITY;

    for (uint32_t t = 0; t < row->timeline->track_count; t++) {
        const struct ittg_track *track = &row->timeline->tracks[t];
        const struct ittg_counter_track *counter = track->counter;
        if (!counter || !allows_track(row, track) || !allows_text(row, "name", track->name) ||
            !allows_text(row, "domain", row->timeline->names[counter->name].domain))
            continue;
        for (size_t i = 0; i < counter->samples.count; i++) {
            struct ittg_sample sample = ittg_sample_at(&counter->samples, i);
            if (sample.type == ITTG_VALUE_NONE ||
                !ittg_selection_holds(row->selection, sample.time_ns) ||
                ittg_sample_value(&sample) <= highest)
                continue;
            highest = ittg_sample_value(&sample);
            found = (struct ittg_instance){
                {t, ITTG_NO_INDEX, i}, sample.time_ns, ittg_sample_end(counter, i), .open = false};
        }
    }
    return found;
}

/* Objects may share a name, so this goes by the address. */
static struct ittg_instance find_longest_wait(const struct row *row)
{
    const struct ittg_timeline *timeline = row->timeline;
    uint64_t address = g_ascii_strtoull(text_in(row, "address"), NULL, 16);
    struct ittg_instance longest = ITTG_NO_INSTANCE;

    for (uint32_t i = 0; i < timeline->wait_count; i++) {
        const struct ittg_sync_object *object = &timeline->sync_objects[timeline->waits[i].object];
        struct ittg_instance wait = ittg_instance_at(timeline, timeline->waits[i].place);
        if (object->address == address && ittg_selection_holds(row->selection, wait.begin_ns) &&
            allows_track(row, &timeline->tracks[wait.place.track]) &&
            allows_text(row, "name", timeline->names[object->name].text))
            ittg_keep_longest(&longest, &wait);
    }
    return longest;
}

static bool allows_name(const struct row *row, const struct note *note,
                        const struct ittg_name *name)
{
    if (!(note->categories >> name->category & 1) || !allows_text(row, "name", name->text))
        return false;
    const char *kind = text_in(row, "kind");
    if (note->categories == ANYTHING && kind) /* As in the causal table. */
        return g_str_equal(kind, "gpu") == ittg_category_is_on_gpu(name->category);
    if (note->categories == GPU_WORK)
        return allows_text(row, "kind", ittg_categories[name->category].table_word);
    return allows_text(row, "domain", name->domain) && allows_text(row, "module", name->domain);
}

struct ittg_row_subject ittg_subject_of_names(const struct ittg_timeline *timeline,
                                              const struct ittg_selection *selection,
                                              const bool *names, bool sampled)
{
    struct ittg_instance longest =
        sampled ? ITTG_NO_INSTANCE : ittg_longest_instance(timeline, selection, names);
    return just(longest.begin_ns != ITTG_NO_TIME
                    ? longest
                    : ittg_longest_sampled_run(timeline, selection, names));
}

static struct ittg_row_subject find_longest(const struct row *row, const struct note *note)
{
    const struct ittg_timeline *timeline = row->timeline;
    bool *names = g_new0(bool, timeline->name_count);

    for (uint32_t i = 0; i < timeline->name_count; i++)
        names[i] = allows_name(row, note, &timeline->names[i]);
    struct ittg_row_subject subject =
        ittg_subject_of_names(timeline, row->selection, names, note->sampled);
    g_free(names);

    /* Generated code that was never sampled. */
    int64_t load_ns = number_in(row, "load_ns");
    if (subject.instance.begin_ns == ITTG_NO_TIME && load_ns != ITTG_NO_NUMBER)
        subject.instance.begin_ns = subject.instance.end_ns = load_ns;
    return subject;
}

struct ittg_row_subject ittg_subject_of_row(const struct ittg_timeline *timeline,
                                            const struct ittg_selection *selection,
                                            const struct ittg_report *report,
                                            const union ittg_cell *cells)
{
    const struct row *row = &(struct row){timeline, selection, report, cells};
    const struct note *note = note_on(report);
    int64_t time_ns = number_in(row, "time_ns"), start_ns = number_in(row, "start_ns");
    int64_t frame = number_in(row, "frame"), duration_ns = number_in(row, "duration_ns");

    if (text_in(row, "series"))
        return find_frame(row);
    if (number_in(row, "submit_ns") != ITTG_NO_NUMBER)
        return just(find_submit(row, number_in(row, "submit_ns")));
    if (frame != ITTG_NO_NUMBER && selection->series)
        return frame_subject(selection->series, (size_t)frame);
    if (time_ns != ITTG_NO_NUMBER && (text_in(row, "key") || text_in(row, "relation")))
        return just(find_argument(row, time_ns, text_in(row, "value") ?: text_in(row, "to")));
    if (time_ns != ITTG_NO_NUMBER)
        return just(find_marker(row, time_ns));
    if (start_ns != ITTG_NO_NUMBER && duration_ns != ITTG_NO_NUMBER)
        return just(
            (struct ittg_instance){ITTG_NOWHERE, start_ns, start_ns + duration_ns, .open = false});
    if (number_in(row, "tid") != ITTG_NO_NUMBER)
        return just(find_thread(row));
    if (report == &ittg_counters_report)
        return just(find_highest_sample(row));
    if (report == &ittg_sync_report)
        return just(find_longest_wait(row));
    if (text_in(row, "name"))
        return find_longest(row, note);
    return just(
        (struct ittg_instance){ITTG_NOWHERE, timeline->begin_ns, timeline->end_ns, .open = false});
}

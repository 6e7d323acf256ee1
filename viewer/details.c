#include "viewer/details.h"

#include "analysis/answers/verdict.h"
#include "analysis/gaps.h"
#include "analysis/pipelines.h"
#include "analysis/profile.h"
#include "analysis/text.h"
#include "analysis/wait_kind.h"
#include "viewer/axis.h"
#include "viewer/text_line.h"

#define MAX_CALLERS 8

void ittg_details_add(struct ittg_details *details, const char *label, const char *value)
{
    g_assert(details->fact_count < ITTG_MAX_FACTS);
    details->facts[details->fact_count].label = ittg_text_line_safe(label);
    details->facts[details->fact_count++].value = ittg_text_line_safe(value);
}

void ittg_details_finish(struct ittg_details *details)
{
    g_free(details->heading);
    for (size_t i = 0; i < details->fact_count; i++) {
        g_free(details->facts[i].label);
        g_free(details->facts[i].value);
    }
}

static const char *kind_of(const struct ittg_name *name)
{
    if (name->category == ITTG_CATEGORY_API && ittg_name_is_wait(name))
        return "API call, waiting";
    return ittg_categories[name->category].label ?: "span";
}

static void add_duration(struct ittg_details *details, const char *label, int64_t ns)
{
    ittg_details_add(details, label,
                     ns == ITTG_NO_TIME ? "not measured" : ittg_format_duration(ns).text);
}

/* As ittg_details_add, and frees `value`. */
static void add_taken(struct ittg_details *details, const char *label, char *value)
{
    ittg_details_add(details, label, value);
    g_free(value);
}

char *ittg_details_format_time(const struct ittg_view *view, double ns)
{
    double step_ns = MIN(view->width_ns / view->layout.tracks.width, 1000);
    return ittg_axis_format_time(ns, step_ns, view->left_ns + view->width_ns);
}

static void add_time(struct ittg_details *details, const struct ittg_view *view, const char *label,
                     int64_t ns)
{
    add_taken(details, label,
              ittg_details_format_time(view, (double)(ns - view->timeline->begin_ns)));
}

static void add_name(struct ittg_details *details, const struct ittg_name *name)
{
    details->heading = ittg_text_line_safe(name->text);
    ittg_details_add(details, "Kind", kind_of(name));
    if (*name->domain)
        ittg_details_add(details,
                         name->category == ITTG_CATEGORY_SYNC       ? "Type"
                         : name->category == ITTG_CATEGORY_FUNCTION ? "Module"
                                                                    : "Domain",
                         name->domain);
}

static void add_frame_number(struct ittg_details *details, const struct ittg_view *view,
                             const struct ittg_track *track, int64_t time_ns)
{
    size_t frame = 0;
    if (ittg_view_frame_at(view, track, time_ns, &frame))
        add_taken(details, "Frame", g_strdup_printf("%zu", frame));
}

static void add_gpu_code(struct ittg_details *details, const struct ittg_timeline *timeline,
                         struct ittg_place place)
{
    struct ittg_code_fact facts[ITTG_MAX_CODE_FACTS];
    size_t count = ittg_code_facts_at(timeline, place, facts);

    for (size_t i = 0; i < count; i++)
        ittg_details_add(details, facts[i].label,
                         facts[i].text ?: ittg_format_count((uint64_t)facts[i].number).text);
}

static void describe_span(struct ittg_details *details, const struct ittg_view *view,
                          struct ittg_element element)
{
    const struct ittg_timeline *timeline = view->timeline;
    const struct ittg_track *track = &timeline->tracks[element.track];
    const struct ittg_span *span = ittg_view_span(view, element);
    add_name(details, &timeline->names[span->name]);
    const char *unended = span->cut        ? "cut by a pause, seen for "
                          : !span->open    ? ""
                          : timeline->live ? "running for "
                                           : "unfinished after ";
    details->duration_fact = details->fact_count;
    add_taken(details, "Duration",
              g_strconcat(unended, ittg_format_duration(span->end_ns - span->begin_ns).text, NULL));
    int64_t busy_ns = ittg_track_busy_ns(track, span->begin_ns, span->end_ns);
    if (busy_ns < span->end_ns - span->begin_ns)
        add_duration(details, "GPU at work", busy_ns);
    add_gpu_code(details, timeline, ittg_element_place(element));
    add_time(details, view, "Start", span->begin_ns);
    if (span->submit == ITTG_NO_INDEX) {
        add_frame_number(details, view, track, span->begin_ns);
        return;
    }

    /* GPU work belongs to the frame that submitted it, whenever it ran. */
    const struct ittg_submit *submit = &timeline->submits[span->submit];
    const struct ittg_track *queue = &timeline->tracks[submit->queue];
    add_frame_number(details, view, track, submit->submit_ns);
    ittg_details_add(details, "Queue", queue->name);
    add_duration(details, "Submit to GPU start", ittg_submit_latency_ns(submit));
    if (track != queue && submit->gpu_begin_ns != ITTG_NO_TIME)
        add_duration(details, "GPU time", ittg_submit_gpu_ns(timeline, submit));
    if (queue->approximate)
        ittg_details_add(details, "GPU clock", "approximate");
}

static void describe_marker(struct ittg_details *details, const struct ittg_view *view,
                            const struct ittg_track *track, const struct ittg_instant *marker)
{
    add_name(details, &view->timeline->names[marker->name]);
    add_time(details, view, "Time", marker->time_ns);
    add_frame_number(details, view, track, marker->time_ns);
}

static void describe_sample(struct ittg_details *details, const struct ittg_view *view,
                            const struct ittg_counter_track *counter, size_t index)
{
    struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, index);
    g_autofree char *value = g_strconcat(ittg_format_number(ittg_sample_value(&sample)).text,
                                         *counter->unit ? " " : "", counter->unit, NULL);

    add_name(details, &view->timeline->names[counter->name]);
    ittg_details_add(details, "Value", value);
    add_time(details, view, "Since", sample.time_ns);
    if (*counter->description)
        ittg_details_add(details, "About", counter->description);
}

static void add_release(struct ittg_details *details, const struct ittg_timeline *timeline,
                        struct ittg_place place, const struct ittg_span *wait)
{
    for (size_t i = ittg_timeline_find_link(timeline, wait->end_ns);
         i < timeline->link_count && timeline->links[i].to_ns == wait->end_ns; i++) {
        const struct ittg_link *link = &timeline->links[i];
        if (ittg_place_compare(&link->to, &place) == 0) {
            ittg_details_add(details, "Released by", timeline->tracks[link->from.track].name);
            add_duration(details, "Release to acquire", link->to_ns - link->from_ns);
            return;
        }
    }
}

static void add_arguments(struct ittg_details *details, const struct ittg_timeline *timeline,
                          struct ittg_place place)
{
    size_t first, count = ittg_timeline_find_arguments(timeline, place, &first);
    size_t room = ITTG_MAX_FACTS - details->fact_count;
    size_t shown = count <= room ? count : room - 1;

    for (size_t i = first; i < first + shown; i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        ittg_details_add(details, timeline->names[argument->name].text, argument->value);
    }
    if (shown < count)
        add_taken(details, "More", g_strdup_printf("%zu, in the tables", count - shown));
}

static void add_part(struct ittg_details *details, const char *label, int64_t ns)
{
    if (ns > 0)
        add_duration(details, label, ns);
}

static void add_figures(struct ittg_details *details, const struct ittg_digest *digest,
                        size_t index)
{
    const struct ittg_hitch *hitch = ittg_digest_hitch_at(digest, index);
    struct ittg_frame_figures figures =
        ittg_frame_meter_measure(digest->explainer.meter, &digest->series->frames[index]);

    if (hitch && hitch->typical_ns)
        add_duration(details, "Hitch, usually", hitch->typical_ns);
    ittg_details_add(details, "Bound", ittg_bound_name(figures.bound) ?: "not known");
    if (figures.critical_thread != ITTG_NO_INDEX)
        ittg_details_add(
            details, "Critical thread",
            ittg_wait_graph_of(digest->explainer.timeline)->actors[figures.critical_thread].name);
    add_duration(details, "CPU busy", figures.cpu_busy_ns);
    add_part(details, "Waiting for the GPU", figures.gpu_wait_ns);
    add_part(details, "Waiting to present", figures.present_wait_ns);
    add_part(details, "Waiting for locks", figures.lock_wait_ns);
    add_part(details, "Asleep", figures.asleep_ns);
}

static void describe_frame(struct ittg_details *details, const struct ittg_view *view,
                           const struct ittg_series *series, size_t index)
{
    const struct ittg_frame *frame = &series->frames[index];
    details->heading = g_strdup_printf("Frame %zu", index);
    ittg_details_add(details, "Series", series->name);
    add_duration(details, frame->unfinished ? "Never ended, ran for" : "Duration",
                 frame->end_ns - frame->begin_ns);
    if (series == view->series && ittg_view_is_start_up(view, index))
        ittg_details_add(details, "Start-up", "not counted");
    if (series == view->series)
        add_figures(details, view->digest, index);
    if (frame->gpu_sure_ns == ITTG_NO_TIME)
        add_duration(details, "GPU busy", ITTG_NO_TIME);
    else
        add_taken(details, "GPU busy",
                  ittg_verdict_gpu_time(frame->gpu_sure_ns, frame->gpu_busy_ns,
                                        frame->end_ns - frame->begin_ns));
    add_time(details, view, "Start", frame->begin_ns);
    if (series != view->series)
        ittg_details_add(details, "Click", "to put this series in the strip");
}

static void add_times(struct ittg_details *details, const struct ittg_view *view,
                      struct ittg_element element)
{
    struct ittg_interval time = ittg_view_time_of(view, element);
    add_duration(details, "Duration", time.end_ns - time.begin_ns);
    add_time(details, view, "Start", time.begin_ns);
}

static void describe_stack(struct ittg_details *details, const struct ittg_view *view,
                           struct ittg_element element)
{
    const struct ittg_profile *profile = view->timeline->profile;
    const struct ittg_stack_sample *sample =
        &profile->threads[element.track].samples[element.index];
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH],
        depth = ittg_profile_stack(profile, sample->frame, frames);
    if (!ittg_view_row_of(view, element)->folded)
        depth = MIN(depth, element.lane + 1);

    const struct ittg_stack_frame *frame = &profile->frames[frames[depth - 1]];
    const struct ittg_name *function = &view->timeline->names[frame->function];
    details->heading = ittg_text_line_safe(function->text);
    ittg_details_add(details, "Kind", "stack sample");
    if (*function->domain)
        ittg_details_add(details, "Module", function->domain);
    if (frame->position.file)
        add_taken(details, "Line",
                  g_strdup_printf("%s:%u", frame->position.file, frame->position.line));
    add_time(details, view, "Time", sample->time_ns);
    for (int i = 0; i < MAX_CALLERS && frame->caller != ITTG_NO_INDEX; i++) {
        frame = &profile->frames[frame->caller];
        ittg_details_add(details, i ? "in" : "Called in", view->labels[frame->function]);
    }
}

static void describe_state(struct ittg_details *details, const struct ittg_view *view,
                           struct ittg_element element)
{
    static const char *const headings[ITTG_STATE_COUNT] = {
        [ITTG_STATE_RUNNING] = "Running",
        [ITTG_STATE_PREEMPTED] = "Pre-empted",
        [ITTG_STATE_BLOCKED] = "Blocked",
    };
    const struct ittg_sampled_thread *thread = &view->timeline->profile->threads[element.track];
    details->heading = g_strdup(headings[thread->states[element.index].state]);
    ittg_details_add(details, "Thread", thread->name);
    add_times(details, view, element);
}

char *ittg_details_wait_label(const struct ittg_view *view, struct ittg_element element)
{
    const struct ittg_graph_wait *wait = ittg_view_wait(view, element);
    const struct ittg_wait_traits *traits = &ittg_wait_kinds[wait->kind];
    const char *file = traits->on_file ? ittg_graph_wait_object(view->timeline, wait) : NULL;

    if (traits->on_file)
        return g_strconcat(traits->noun, file ? " of " : NULL, file, NULL);
    return g_strconcat("waits for ",
                       wait->waker == ITTG_NO_INDEX ? traits->noun
                                                    : view->graph->actors[wait->waker].name,
                       ittg_wait_is_inferred(wait) ? " (inferred)" : NULL, NULL);
}

static void add_known(struct ittg_details *details, const char *label, const char *value)
{
    if (value)
        ittg_details_add(details, label, value);
}

static void describe_wait(struct ittg_details *details, const struct ittg_view *view,
                          struct ittg_element element)
{
    const struct ittg_graph_wait *wait = ittg_view_wait(view, element);
    g_autofree char *label = ittg_details_wait_label(view, element);

    details->heading = ittg_text_line_safe(label);
    ittg_details_add(details, "Kind", ittg_wait_kinds[wait->kind].table_word);
    ittg_details_add(details, "Thread", view->graph->actors[element.track].name);
    add_known(details, "Object", ittg_graph_wait_object(view->timeline, wait));
    add_known(details, "Site", ittg_wait_site(view->wait_sites, element.track, wait));
    add_times(details, view, element);
}

const char *ittg_details_gap_heading(const struct ittg_gap *gap)
{
    return gap->kind == ITTG_GAP_PAUSED        ? "Recording paused"
           : gap->kind == ITTG_GAP_OVERWRITTEN ? "Overwritten by the ring"
                                               : "Events lost";
}

static void describe_link(struct ittg_details *details, const struct ittg_view *view, size_t index)
{
    const struct ittg_directed_link *linked =
        &g_array_index(view->links, struct ittg_directed_link, index);
    const struct ittg_span *span = ittg_span_at(view->timeline, linked->other);

    details->heading = g_strdup(ittg_directed_link_label(linked));
    if (span)
        ittg_details_add(details, "Name", view->labels[span->name]);
    ittg_details_add(details, "On", ittg_link_end_owner(view->timeline, linked->other));
    if (linked->inferred)
        ittg_details_add(details, "Inferred", "from timing, and not from a record");
    add_duration(details, "Delay", linked->link.to_ns - linked->link.from_ns);
    ittg_details_add(details, "Click", "to go there");
}

static void describe_row(struct ittg_details *details, const struct ittg_row *row)
{
    details->heading = ittg_text_line_safe(row->name);
    if (row->tid)
        add_taken(details, "Thread", g_strdup_printf("%u", row->tid));
    if (row->foldable)
        ittg_details_add(details, "Click", row->folded ? "to unfold" : "to fold");
}

static void append_count(GString *text, uint64_t count, const char *one, const char *many)
{
    g_string_append_printf(text, "%s %s" ITTG_SEPARATOR, ittg_format_count(count).text,
                           count == 1 ? one : many);
}

char *ittg_details_of_capture(const struct ittg_view *view)
{
    const struct ittg_timeline *timeline = view->timeline;
    if (ittg_view_has_only_experiments(view))
        return g_strdup("causal experiments");

    const char *device = NULL;
    for (uint32_t i = 0; i < timeline->track_count && !device; i++) {
        if (timeline->tracks[i].lane_count > 0)
            device = timeline->tracks[i].device;
    }

    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s" ITTG_SEPARATOR,
                    ittg_format_duration(timeline->end_ns - timeline->begin_ns).text);
    if (view->series)
        append_count(text, view->series->frame_count, "frame", "frames");
    if (timeline->counted_process_count > 1)
        append_count(text, timeline->counted_process_count, "process", "processes");
    append_count(text, timeline->thread_count, "thread", "threads");
    append_count(text, timeline->events, "event", "events");
    g_string_append(text, device ? device : "no GPU times were recorded");
    return g_string_free(text, false);
}

/* Adds a fact for each line of the text. Only the first has the label. */
static void add_lines(struct ittg_details *details, const char *label, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line && details->fact_count < ITTG_MAX_FACTS; line++)
        ittg_details_add(details, line == lines ? label : "", *line);
}

/* The header's tooltip repeats it in full, because a narrow window cuts it short. */
static void describe_header(struct ittg_details *details, const struct ittg_view *view)
{
    g_autofree char *file = g_filename_display_basename(view->path);

    details->heading = ittg_text_line_safe(file);
    add_taken(details, "Recorded", ittg_details_of_capture(view));
    if (!view->digest)
        return;
    g_autoptr(GString) typical = g_string_new(NULL);
    g_auto(GStrv) caveats = ittg_verdict_caveats(&view->digest->verdict);
    ittg_verdict_add_typical(typical, &view->digest->verdict);
    ittg_details_add(details, "Run", view->digest->headline);
    add_lines(details, "Frames", typical->str);
    add_lines(details, ittg_series_is_frozen(view->series) ? "Threads" : "Advice",
              view->digest->advice_lines);
    for (char **caveat = caveats; *caveat; caveat++)
        add_lines(details, "Note", *caveat);
    if (view->explained.lines)
        add_lines(details, "Shown", view->explained.lines);
}

static void describe_event(struct ittg_details *details, const struct ittg_view *view,
                           struct ittg_element element)
{
    const struct ittg_track *track = &view->timeline->tracks[element.track];
    if (element.kind == ITTG_ELEMENT_SAMPLE) {
        describe_sample(details, view, track->counter, element.index);
        return;
    }
    if (element.kind == ITTG_ELEMENT_MARKER)
        describe_marker(details, view, track, &track->instants[element.index]);
    else
        describe_span(details, view, element);
    if (track->kind == ITTG_TRACK_WAITS && element.kind == ITTG_ELEMENT_SPAN)
        add_release(details, view->timeline, ittg_element_place(element),
                    ittg_view_span(view, element));
    add_arguments(details, view->timeline, ittg_element_place(element));
}

struct ittg_details ittg_details_of(const struct ittg_view *view, struct ittg_element element)
{
    static const char *const buttons[ITTG_BUTTON_COUNT] = {
        "Previous hitch (P)", "Go to the worst hitch and its cause (H)", "Next hitch (N)"};
    struct ittg_details details = {0};

    switch (element.kind) {
    case ITTG_ELEMENT_FRAME:
        describe_frame(&details, view, view->series, element.index);
        break;
    case ITTG_ELEMENT_OTHER_FRAME:
        describe_frame(&details, view, &view->timeline->series[element.track], element.index);
        break;
    case ITTG_ELEMENT_STACK:
        describe_stack(&details, view, element);
        break;
    case ITTG_ELEMENT_STATE:
        describe_state(&details, view, element);
        break;
    case ITTG_ELEMENT_WAIT:
        describe_wait(&details, view, element);
        break;
    case ITTG_ELEMENT_GAP:
        details.heading = g_strdup(ittg_details_gap_heading(&view->timeline->gaps[element.index]));
        add_times(&details, view, element);
        break;
    case ITTG_ELEMENT_LINK:
        describe_link(&details, view, element.index);
        break;
    case ITTG_ELEMENT_ROW:
        describe_row(&details, &view->rows.items[element.index]);
        break;
    case ITTG_ELEMENT_HEADER:
        describe_header(&details, view);
        break;
    case ITTG_ELEMENT_BUTTON:
        details.heading = g_strdup(buttons[element.index]);
        break;
    default:
        describe_event(&details, view, element);
        break;
    }
    return details;
}

#include "analysis/inspect/destination.h"

#include "analysis/code.h"
#include "analysis/inspect/wait_links.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "analysis/stats.h"

#include <math.h>

static struct ittg_destination at_instance(struct ittg_name_instance instance)
{
    return (struct ittg_destination){.instance = instance};
}

static struct ittg_destination at_time(struct ittg_place place, int64_t begin_ns, int64_t end_ns)
{
    return at_instance((struct ittg_name_instance){place, begin_ns, end_ns, .open = false});
}

/* Falls back on the time if the place is no span or marker. */
static struct ittg_destination at_place(const struct ittg_timeline *timeline,
                                        struct ittg_place place, int64_t time_ns)
{
    return place.lane == ITTG_NO_INDEX ? at_time(ITTG_NOWHERE, time_ns, time_ns)
                                       : at_instance(ittg_instance_at(timeline, place));
}

static struct ittg_destination at_frame(const struct ittg_series *series, size_t index)
{
    const struct ittg_frame *frame = &series->frames[index];
    return (struct ittg_destination){
        {{ITTG_NO_INDEX, ITTG_NO_INDEX, index}, frame->begin_ns, frame->end_ns, .open = false},
        .series = series};
}

static struct ittg_destination at_longest_frame(const struct ittg_selection *selection,
                                                const struct ittg_series *series)
{
    struct ittg_selection all = {series, .frames.last = series->frame_count - 1};
    return at_frame(series, ittg_stats_frame_times(selection->narrowed ? selection : &all).longest);
}

/* The thread's track. If it has none, then its longest time on a core; failing that, its longest
 * other state, or its first sample. */
static struct ittg_destination at_thread(const struct ittg_timeline *timeline,
                                         const struct ittg_selection *selection, uint32_t index)
{
    const struct ittg_sampled_thread *thread = &timeline->profile->threads[index];
    struct ittg_name_instance found = ITTG_NO_INSTANCE;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (timeline->tracks[t].process == thread->process &&
            timeline->tracks[t].tid == thread->tid)
            return at_time((struct ittg_place){t, ITTG_NO_INDEX, 0},
                           MAX(selection->begin_ns, timeline->begin_ns),
                           MIN(selection->end_ns, timeline->end_ns));
    }
    for (size_t i = 0; i < thread->state_count; i++) {
        const struct ittg_state_interval *state = &thread->states[i];
        /* Calling the other states open ranks them below any time on a core. */
        if (state->end_ns > selection->begin_ns && state->begin_ns < selection->end_ns)
            ittg_instance_keep_longest(
                &found, &(struct ittg_name_instance){{index, ITTG_NO_INDEX, i},
                                                     state->begin_ns,
                                                     state->end_ns,
                                                     .open = state->state != ITTG_STATE_RUNNING,
                                                     .sampled = true});
    }
    for (size_t i = 0; !found.sampled && i < thread->sample_count; i++) {
        if (ittg_selection_holds(selection, thread->samples[i].time_ns))
            found = (struct ittg_name_instance){{index, 0, i},
                                                ittg_profile_sample_begin_ns(thread, i),
                                                thread->samples[i].time_ns,
                                                .sampled = true};
    }
    return at_instance(found);
}

static struct ittg_destination at_highest_sample(const struct ittg_timeline *timeline,
                                                 const struct ittg_selection *selection,
                                                 uint32_t track)
{
    const struct ittg_counter_track *counter = timeline->tracks[track].counter;
    struct ittg_destination found = at_instance(ITTG_NO_INSTANCE);
    long double highest = -INFINITY;

    for (size_t i = 0; i < counter->samples.count; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        if (sample.type == ITTG_VALUE_NONE || !ittg_selection_holds(selection, sample.time_ns) ||
            ittg_sample_value(&sample) <= highest)
            continue;
        highest = ittg_sample_value(&sample);
        found = at_time((struct ittg_place){track, ITTG_NO_INDEX, i}, sample.time_ns,
                        ittg_counter_sample_end_ns(counter, i));
    }
    return found;
}

static struct ittg_destination at_longest_wait(const struct ittg_timeline *timeline,
                                               const struct ittg_selection *selection,
                                               size_t object)
{
    struct ittg_name_instance longest = ITTG_NO_INSTANCE;

    for (uint32_t i = 0; i < timeline->wait_count; i++) {
        struct ittg_name_instance wait = ittg_instance_at(timeline, timeline->waits[i].place);
        if (timeline->waits[i].object == object && ittg_selection_holds(selection, wait.begin_ns))
            ittg_instance_keep_longest(&longest, &wait);
    }
    return at_instance(longest);
}

static struct ittg_destination at_wait(const struct ittg_timeline *timeline, uint32_t actor,
                                       size_t index)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    const struct ittg_graph_wait *wait = &graph->actors[actor].waits[index];

    return at_time(ittg_place_of_wait(graph, actor, wait), wait->begin_ns, wait->end_ns);
}

struct ittg_destination ittg_destination_of_names(const struct ittg_timeline *timeline,
                                                  const struct ittg_selection *selection,
                                                  const bool *names, bool sampled)
{
    return at_instance(ittg_instances_longest(timeline, selection, names, sampled));
}

static struct ittg_destination at_name(const struct ittg_timeline *timeline,
                                       const struct ittg_selection *selection,
                                       struct ittg_reference reference)
{
    if (reference.index == ITTG_NO_INDEX)
        return at_instance(ITTG_NO_INSTANCE);

    const struct ittg_name *name = &timeline->names[reference.index];
    bool *names = g_new0(bool, timeline->name_count);
    names[reference.index] = true;
    for (uint32_t i = 0; reference.kind == ITTG_REFERS_TO_NAMESAKES && i < timeline->name_count;
         i++)
        names[i] = g_str_equal(timeline->names[i].text, name->text) &&
                   ittg_category_is_on_gpu(timeline->names[i].category) ==
                       ittg_category_is_on_gpu(name->category);
    struct ittg_name_instance longest = ittg_instances_longest(
        timeline, selection, names, reference.kind == ITTG_REFERS_TO_SAMPLED_FUNCTION);
    g_free(names);
    return at_instance(longest);
}

/* The longest run of samples in the method, whose texts they bear; or else when it was loaded. */
static struct ittg_destination at_code(const struct ittg_timeline *timeline,
                                       const struct ittg_selection *selection, size_t index)
{
    const struct ittg_code_range *code = &ittg_code_ranges(timeline, &(size_t){0})[index];
    bool *names = g_new(bool, timeline->name_count);

    for (uint32_t i = 0; i < timeline->name_count; i++)
        names[i] = g_str_equal(timeline->names[i].text, code->name) &&
                   (!*code->module || g_str_equal(timeline->names[i].domain, code->module));
    struct ittg_name_instance run = ittg_instances_longest(timeline, selection, names, true);
    g_free(names);
    return run.sampled ? at_instance(run) : at_time(ITTG_NOWHERE, code->load_ns, code->load_ns);
}

struct ittg_destination ittg_destination_of(const struct ittg_timeline *timeline,
                                            const struct ittg_selection *selection,
                                            struct ittg_reference reference)
{
    size_t index = reference.index;

    switch (reference.kind) {
    case ITTG_REFERS_TO_CAPTURE:
        break;
    case ITTG_REFERS_TO_SERIES:
        return at_longest_frame(selection, &timeline->series[index]);
    case ITTG_REFERS_TO_FRAME:
        return at_frame(&timeline->series[reference.owner], index);
    case ITTG_REFERS_TO_SUBMIT:
        return at_place(timeline, ittg_submit_call(timeline, (uint32_t)index),
                        timeline->submits[index].submit_ns);
    case ITTG_REFERS_TO_SPAN: {
        uint32_t lanes = timeline->tracks[reference.owner].lane_count;
        return at_instance(ittg_instance_at(
            timeline, (struct ittg_place){reference.owner, index % lanes, index / lanes}));
    }
    case ITTG_REFERS_TO_MARKER:
        return at_instance(ittg_instance_at(
            timeline, (struct ittg_place){reference.owner, ITTG_INSTANTS_LANE, index}));
    case ITTG_REFERS_TO_ARGUMENT:
        return at_place(timeline, timeline->arguments[index].subject.place,
                        timeline->arguments[index].time_ns);
    case ITTG_REFERS_TO_COUNTER:
        return at_highest_sample(timeline, selection, (uint32_t)index);
    case ITTG_REFERS_TO_COUNTER_SAMPLE:
        return at_time(
            ITTG_NOWHERE, ittg_counter_sample_ns(timeline->tracks[reference.owner].counter, index),
            ittg_counter_sample_end_ns(timeline->tracks[reference.owner].counter, index));
    case ITTG_REFERS_TO_SYNC_OBJECT:
        return at_longest_wait(timeline, selection, index);
    case ITTG_REFERS_TO_WAIT:
        return at_wait(timeline, reference.owner, index);
    case ITTG_REFERS_TO_SAMPLED_THREAD:
        return at_thread(timeline, selection, (uint32_t)index);
    case ITTG_REFERS_TO_CODE:
        return at_code(timeline, selection, index);
    case ITTG_REFERS_TO_NAME:
    case ITTG_REFERS_TO_SAMPLED_FUNCTION:
    case ITTG_REFERS_TO_NAMESAKES:
        return at_name(timeline, selection, reference);
    }
    return at_time(ITTG_NOWHERE, timeline->begin_ns, timeline->end_ns);
}

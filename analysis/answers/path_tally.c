#include "analysis/answers/path_tally.h"

#include "analysis/answers/bound.h"
#include "analysis/answers/culprits.h"
#include "analysis/query.h"
#include "analysis/wait_kind.h"
#include "util/order.h"

#include <math.h>

#define LEAST_PARTS_TO_MERGE 4096

struct ittg_path_tally ittg_path_tally_new(const struct ittg_timeline *timeline, bool by_actor)
{
    return (struct ittg_path_tally){
        ittg_wait_graph_of(timeline),
        by_actor,
        g_array_new(false, false, sizeof(struct ittg_path_part)),
        g_array_new(false, false, sizeof(struct ittg_path_sample)),
        .steps = g_array_new(false, false, sizeof(struct ittg_path_step)),
    };
}

void ittg_path_tally_clear(struct ittg_path_tally *tally)
{
    g_clear_pointer(&tally->parts, g_array_unref);
    g_clear_pointer(&tally->samples, g_array_unref);
    g_clear_pointer(&tally->steps, g_array_unref);
}

void ittg_path_tally_reset(struct ittg_path_tally *tally)
{
    g_array_set_size(tally->parts, 0);
    g_array_set_size(tally->samples, 0);
    tally->merged_count = 0;
    tally->visits = 0;
}

/* ---- Merging ---- */

static int kind_of_file_wait(const struct ittg_path_part *part)
{
    return part->cause.kind == ITTG_CAUSE_IO ? (int)part->cause.step.wait->kind : 0;
}

ITTG_DEFINE_ORDER(compare_names, struct ittg_path_part,
                  ITTG_BY(cause.kind)
                      ?: ITTG_BY(name) ?: ITTG_COMPARE(kind_of_file_wait(a), kind_of_file_wait(b)))
ITTG_DEFINE_ORDER(compare_actors, struct ittg_path_part,
                  compare_names(a, b) ?: ITTG_BY(cause.step.actor) ?: ITTG_BY(cause.step.inferred))

static GCompareFunc order_of(const struct ittg_path_tally *tally)
{
    return tally->by_actor ? compare_actors : compare_names;
}

void ittg_path_tally_finish(struct ittg_path_tally *tally)
{
    guint count = 0;

    g_array_sort(tally->parts, order_of(tally));
    for (guint i = 0; i < tally->parts->len; i++) {
        struct ittg_path_part part = *ittg_path_tally_part(tally, i);
        struct ittg_path_part *last = count ? ittg_path_tally_part(tally, count - 1) : NULL;
        if (last && order_of(tally)(last, &part) == 0) {
            int64_t sum_ns = MIN(last->cause.ns + part.cause.ns, ITTG_MAX_NS);
            *last = part.largest_ns > last->largest_ns ? part : *last;
            last->cause.ns = sum_ns;
        } else if (part.cause.ns) {
            *ittg_path_tally_part(tally, count++) = part;
        }
    }
    tally->merged_count = g_array_set_size(tally->parts, count)->len;
}

int64_t ittg_path_tally_find_ns(const struct ittg_path_tally *tally,
                                const struct ittg_path_part *like)
{
    const struct ittg_path_part *found =
        tally->parts->len
            ? bsearch(like, tally->parts->data, tally->parts->len, sizeof(*like), order_of(tally))
            : NULL;
    return found ? found->cause.ns : 0;
}

/* ---- Steps ---- */

static void add_part(struct ittg_path_tally *tally, uint32_t name, struct ittg_cause cause)
{
    struct ittg_path_part part = {cause, name, cause.ns};

    if (cause.ns > 0)
        g_array_append_val(tally->parts, part);
}

static struct ittg_cause cause_in(const struct ittg_path_step *step, enum ittg_cause_kind kind,
                                  const char *name, int64_t ns)
{
    return (struct ittg_cause){kind, name, ns, ITTG_NOWHERE, false, ITTG_NO_INDEX, *step};
}

static void add_span(struct ittg_path_tally *tally, const struct ittg_path_step *step,
                     struct ittg_self_time entry)
{
    const struct ittg_name *name = &tally->graph->timeline->names[entry.name];
    struct ittg_cause cause = cause_in(step, ITTG_CAUSE_TASK, name->text, entry.self_ns);

    if (ittg_name_is_wait(name) || (step->wait && step->wait->name == entry.name))
        cause.kind = ITTG_CAUSE_WAIT;
    else if (name->category == ITTG_CATEGORY_API)
        cause.kind = ittg_cause_kind_of_call(tally->graph->timeline, entry.place);
    else if (name->category == ITTG_CATEGORY_FUNCTION)
        cause.kind = ITTG_CAUSE_FUNCTION;
    else if (ittg_category_is_on_gpu(name->category))
        cause.kind = ITTG_CAUSE_PASS;
    cause.place = entry.place;
    add_part(tally, entry.name, cause);
}

/* Adds the spans in the step, each with that share of its time. Returns the time outside them. */
static int64_t add_spans(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                         const struct ittg_frame *frame, const struct ittg_path_step *step,
                         double share)
{
    int64_t outside_ns = step->end_ns - step->begin_ns;

    if (ittg_actor_has_track(tally->graph, step->actor)) {
        const GArray *entries =
            ittg_self_times_between(self_times, frame, step->actor, step->begin_ns, step->end_ns);
        outside_ns = 0;
        for (guint i = 0; i < entries->len; i++) {
            struct ittg_self_time entry = g_array_index(entries, struct ittg_self_time, i);
            outside_ns += entry.name == ITTG_NO_INDEX ? entry.self_ns : 0;
            entry.self_ns = llround(share * (double)entry.self_ns);
            if (entry.name != ITTG_NO_INDEX)
                add_span(tally, step, entry);
        }
    }
    return llround(share * (double)outside_ns);
}

static struct ittg_place span_around(const struct ittg_wait_graph *graph, uint32_t actor,
                                     int64_t ns)
{
    return ittg_actor_has_track(graph, actor) ? ittg_span_around(graph->timeline, actor, ns)
                                              : ITTG_NOWHERE;
}

static void add_samples(struct ittg_path_tally *tally, const struct ittg_path_step *step)
{
    const struct ittg_sampled_thread *thread = tally->graph->actors[step->actor].sampled;

    for (size_t i = thread ? ittg_profile_find_sample(thread, step->begin_ns + 1) : 0;
         thread && i < thread->sample_count && thread->samples[i].time_ns <= step->end_ns; i++) {
        const struct ittg_span *span =
            ittg_span_at(tally->graph->timeline,
                         span_around(tally->graph, step->actor, thread->samples[i].time_ns));
        struct ittg_path_sample sample = {*step, &thread->samples[i],
                                          span ? span->name : ITTG_NO_INDEX};
        g_array_append_val(tally->samples, sample);
        tally->visits++;
    }
}

static void add_preemption(struct ittg_path_tally *tally, const struct ittg_path_step *step,
                           int64_t ns)
{
    add_part(tally, ITTG_NO_INDEX, cause_in(step, ITTG_CAUSE_PREEMPTION, "(pre-empted)", ns));
}

static void add_work(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                     const struct ittg_frame *frame, const struct ittg_path_step *step)
{
    int64_t preempted_ns =
        ittg_actor_preempted_ns(&tally->graph->actors[step->actor], step->begin_ns, step->end_ns);
    double share = 1 - (double)preempted_ns / (double)(step->end_ns - step->begin_ns);
    int64_t untraced_ns = add_spans(tally, self_times, frame, step, share);

    add_preemption(tally, step, preempted_ns);
    add_part(tally, ITTG_NO_INDEX,
             cause_in(step, ITTG_CAUSE_UNTRACED, "(untraced code)", untraced_ns));
    add_samples(tally, step);
}

/* A wait that has a stack is put down to its function. */
static struct ittg_cause cause_of_wait(const struct ittg_timeline *timeline,
                                       const struct ittg_path_step *step, enum ittg_cause_kind kind,
                                       int64_t ns)
{
    struct ittg_cause cause = cause_in(step, kind, "(asleep)", ns);

    if (step->wait->source == ITTG_WAIT_FROM_RECORD)
        cause.function = ittg_culprit_of_wait(timeline, step->wait->recorded->frame);
    if (cause.function != ITTG_NO_INDEX && ittg_culprit_is_unknown(timeline, cause.function))
        cause.function = ITTG_NO_INDEX;
    if (cause.function != ITTG_NO_INDEX)
        cause.name = ittg_culprit_text(timeline, cause.function);
    return cause;
}

static void add_file_wait(struct ittg_path_tally *tally, const struct ittg_path_step *step)
{
    const struct ittg_timeline *timeline = tally->graph->timeline;
    const struct ittg_graph_wait *wait = step->wait;
    const char *action = ittg_wait_kinds[wait->kind].noun;
    struct ittg_cause cause = cause_of_wait(
        timeline, step, wait->kind == ITTG_WAIT_PAGE_FAULT ? ITTG_CAUSE_PAGE_FAULT : ITTG_CAUSE_IO,
        step->end_ns - step->begin_ns);
    g_autofree char *text =
        wait->name == ITTG_NO_INDEX
            ? NULL
            : g_strconcat(action, " of ", timeline->names[wait->name].text, NULL);

    cause.name = text ? g_intern_string(text) : action;
    cause.place = span_around(tally->graph, step->actor, step->begin_ns + cause.ns / 2);
    cause.is_within = true;
    add_part(tally, wait->name, cause);
}

/* A queue that stood still is put down to the call that waited for it. */
static void add_waiting_call(struct ittg_path_tally *tally, struct ittg_path_step step)
{
    if (step.wait->source == ITTG_WAIT_FROM_QUEUE && step.via) {
        step = (struct ittg_path_step){step.begin_ns, step.end_ns, step.via,
                                       .actor = step.via_actor, .inferred = step.inferred};
    }
    int64_t ns = step.end_ns - step.begin_ns;
    if (step.wait->name == ITTG_NO_INDEX)
        add_part(tally, ITTG_NO_INDEX, cause_in(&step, ITTG_CAUSE_WAIT, "(GPU not started)", ns));
    else
        add_span(
            tally, &step,
            (struct ittg_self_time){step.wait->name, ns,
                                    ittg_graph_wait_place(tally->graph, step.actor, step.wait)});
}

static void add_wait(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                     const struct ittg_frame *frame, const struct ittg_path_step *step)
{
    const struct ittg_timeline *timeline = tally->graph->timeline;
    enum ittg_resource resource = ittg_resource_of_step(tally->graph, frame, step);
    enum ittg_wait_source source = step->wait->source;

    if (source != ITTG_WAIT_FROM_RECORD && source != ITTG_WAIT_FROM_TIMING) {
        add_waiting_call(tally, *step);
    } else if (resource == ITTG_RESOURCE_FILE) {
        add_file_wait(tally, step);
    } else if (resource == ITTG_RESOURCE_CPU && source == ITTG_WAIT_FROM_RECORD) {
        add_preemption(tally, step, step->end_ns - step->begin_ns); /* It was woken by then. */
    } else {
        /* A task or a call that sleeps is a cause by its own name. */
        int64_t outside_ns = add_spans(tally, self_times, frame, step, 1);
        bool sleeps = resource == ITTG_RESOURCE_TIME || source == ITTG_WAIT_FROM_TIMING;
        struct ittg_cause cause =
            cause_of_wait(timeline, step, sleeps ? ITTG_CAUSE_SLEEP : ITTG_CAUSE_WAIT, outside_ns);
        add_part(tally,
                 cause.function == ITTG_NO_INDEX
                     ? ITTG_NO_INDEX
                     : timeline->profile->frames[cause.function].function,
                 cause);
    }
}

static void merge_if_due(struct ittg_path_tally *tally)
{
    if (tally->parts->len > MAX(2 * tally->merged_count, LEAST_PARTS_TO_MERGE))
        ittg_path_tally_finish(tally);
}

void ittg_path_tally_add_frame(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                               const struct ittg_frame *frame, enum ittg_walk_start start)
{
    tally->visits += ittg_walk_frame(tally->graph, frame, start, tally->steps);
    for (guint i = 0; i < tally->steps->len; i++) {
        const struct ittg_path_step *step = &g_array_index(tally->steps, struct ittg_path_step, i);
        (step->wait ? add_wait : add_work)(tally, self_times, frame, step);
        merge_if_due(tally);
    }
}

void ittg_path_tally_add_gpu(struct ittg_path_tally *tally, struct ittg_self_times *self_times,
                             const struct ittg_series *series, size_t index)
{
    const GArray *entries = ittg_self_times_of_frame(self_times, series, index, ITTG_WORKER_GPU);

    for (guint i = 0; i < entries->len; i++) {
        struct ittg_self_time entry = g_array_index(entries, struct ittg_self_time, i);
        add_span(tally, &(struct ittg_path_step){.actor = entry.place.track}, entry);
    }
    merge_if_due(tally);
}

/* ---- Functions ---- */

struct ittg_cause ittg_path_sample_cause(const struct ittg_timeline *timeline,
                                         const struct ittg_path_sample *sample, uint32_t frame,
                                         int64_t ns)
{
    struct ittg_cause cause =
        cause_in(&sample->step, ITTG_CAUSE_FUNCTION, ittg_culprit_text(timeline, frame), ns);

    cause.function = frame;
    return cause;
}

struct untraced_time {
    int64_t sampled_ns;
    int64_t on_path_ns;
};

void ittg_path_tally_name_functions(struct ittg_path_tally *tally)
{
    const struct ittg_timeline *timeline = tally->graph->timeline;
    const struct ittg_path_sample *samples = (const struct ittg_path_sample *)tally->samples->data;
    struct untraced_time *times = g_new0(struct untraced_time, tally->graph->actor_count);

    for (guint i = 0; i < tally->samples->len; i++) {
        if (samples[i].span == ITTG_NO_INDEX)
            times[samples[i].step.actor].sampled_ns += samples[i].sample->weight_ns;
    }
    for (guint i = 0; i < tally->parts->len; i++) {
        struct ittg_cause *cause = &ittg_path_tally_part(tally, i)->cause;
        struct untraced_time *time = &times[cause->step.actor];
        if (cause->kind == ITTG_CAUSE_UNTRACED && time->sampled_ns) {
            time->on_path_ns += cause->ns;
            cause->ns = 0;
        }
    }
    for (guint i = 0; i < tally->samples->len; i++) {
        const struct untraced_time *time = &times[samples[i].step.actor];
        if (samples[i].span != ITTG_NO_INDEX || !time->sampled_ns)
            continue;
        uint32_t frame = ittg_culprit_of_stack(timeline, NULL, samples[i].sample->frame, 0);
        double share = (double)samples[i].sample->weight_ns / (double)time->sampled_ns;
        add_part(tally, timeline->profile->frames[frame].function,
                 ittg_path_sample_cause(timeline, &samples[i], frame,
                                        llround(share * (double)time->on_path_ns)));
        merge_if_due(tally);
    }
    ittg_path_tally_finish(tally);
    g_free(times);
}

#include "viewer/cause_mark.h"

#include "analysis/query.h"

/* The lane of the function's innermost frame in the sample's stack; or ITTG_NO_INDEX. */
static uint32_t lane_of(const struct ittg_profile *profile, const struct ittg_stack_sample *sample,
                        uint32_t function)
{
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH];

    for (uint32_t lane = ittg_profile_stack(profile, sample->frame, frames); lane-- > 0;) {
        if (profile->frames[frames[lane]].function == function)
            return lane;
    }
    return ITTG_NO_INDEX;
}

static struct ittg_cause_mark mark_samples(const struct ittg_profile *profile,
                                           const struct ittg_sampled_thread *thread,
                                           const struct ittg_cause *cause)
{
    uint32_t function = profile->frames[cause->function].function;
    struct ittg_cause_mark mark = {0};

    for (size_t i = ittg_profile_find_sample(thread, cause->step.begin_ns + 1);
         i < thread->sample_count && thread->samples[i].time_ns <= cause->step.end_ns; i++) {
        uint32_t lane = lane_of(profile, &thread->samples[i], function);
        if (lane == ITTG_NO_INDEX)
            continue;
        if (!mark.element.kind) {
            mark.element = (struct ittg_element){ITTG_ELEMENT_STACK,
                                                 (uint32_t)(thread - profile->threads), lane, i};
            mark.time.begin_ns = MAX(ittg_profile_sample_begin_ns(thread, i), cause->step.begin_ns);
        }
        mark.time.end_ns = thread->samples[i].time_ns;
    }
    return mark;
}

struct ittg_cause_mark ittg_cause_mark_of(const struct ittg_timeline *timeline,
                                          const struct ittg_cause *cause)
{
    if (!cause->kind)
        return (struct ittg_cause_mark){0};

    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    const struct ittg_sampled_thread *sampled = graph->actors[cause->step.actor].sampled;
    const struct ittg_span *span = ittg_span_at(timeline, cause->place);
    const struct ittg_graph_wait *wait = cause->step.wait;

    if ((!span || cause->is_within) && wait && wait->source != ITTG_WAIT_FROM_QUEUE)
        return (struct ittg_cause_mark){
            ittg_element_at(ittg_place_of_wait(graph, cause->step.actor, wait)),
            {wait->begin_ns, wait->end_ns}};
    if ((!span || cause->is_within) && sampled && cause->function != ITTG_NO_INDEX)
        return mark_samples(timeline->profile, sampled, cause);
    return span ? (struct ittg_cause_mark){ittg_element_at(cause->place),
                                           {span->begin_ns, span->end_ns}}
                : (struct ittg_cause_mark){0};
}

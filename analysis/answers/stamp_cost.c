#include "analysis/answers/stamp_cost.h"

#include "analysis/pipelines.h"
#include "analysis/query.h"

#include <math.h>

/* A stamp costs the GPU no more than the shortest draw, which includes one. These limits keep a
 * program whose draws are all long from being taken for one that is slowed. A hardware GPU drains
 * its pipeline for a stamp, and a software one wakes its threads. */
#define MOST_HARDWARE_STAMP_NS 10000
#define MOST_SOFTWARE_STAMP_NS 100000

#define LEAST_PART                                                                 \
    10 /* A verdict that a smaller part of the frame could change was no firm one. \
        */

struct draw_survey {
    const struct ittg_timeline *timeline;
    uint32_t process;
    uint64_t count;
    int64_t shortest_ns;
};

static void survey_draw(void *data, struct ittg_place place)
{
    struct draw_survey *survey = data;
    const struct ittg_span *span = ittg_span_at(survey->timeline, place);

    if (survey->timeline->tracks[place.track].process != survey->process)
        return;
    survey->count++;
    /* Draws that share one timestamp have no length. */
    if (span->end_ns > span->begin_ns)
        survey->shortest_ns = MIN(survey->shortest_ns, span->end_ns - span->begin_ns);
}

static bool may_change_bound(const struct ittg_pacing *pacing, struct ittg_stamp_cost cost)
{
    const struct ittg_frame_figures *frame = &pacing->typical;
    if (pacing->typical_gpu_sure_ns == ITTG_NO_TIME)
        return false;

    int64_t least_ns = frame->duration_ns / LEAST_PART;
    int64_t refresh_ns = (int64_t)pacing->presentation.refresh_ns * pacing->presentation.interval;
    switch (frame->bound) {
    case ITTG_BOUND_CPU:
        return cost.cpu_ns > least_ns &&
               frame->duration_ns - cost.cpu_ns < MAX(pacing->typical_gpu_sure_ns, refresh_ns);
    case ITTG_BOUND_GPU:
        return cost.gpu_ns > least_ns &&
               pacing->typical_gpu_sure_ns - cost.gpu_ns < MAX(frame->cpu_busy_ns, refresh_ns);
    case ITTG_BOUND_SYNC:
        return (cost.cpu_ns > least_ns && cost.cpu_ns > frame->cpu_busy_ns / 2) ||
               (cost.gpu_ns > least_ns && cost.gpu_ns > pacing->typical_gpu_sure_ns / 2);
    default:
        return false;
    }
}

/* It has the same share of that frame as of the whole time. */
static int64_t in_typical_frame(const struct ittg_pacing *pacing,
                                const struct ittg_selection *frames, double total_ns)
{
    double share = total_ns / (double)MAX(frames->end_ns - frames->begin_ns, 1);
    return llround(MIN(share, 1) * (double)pacing->typical.duration_ns);
}

struct ittg_stamp_cost ittg_stamp_cost_of(const struct ittg_timeline *timeline,
                                          const struct ittg_series *series,
                                          const struct ittg_pacing *pacing)
{
    struct ittg_selection frames = {.begin_ns = series->frames[pacing->first].begin_ns,
                                    .end_ns =
                                        series->frames[pacing->first + pacing->frames - 1].end_ns};
    struct draw_survey survey = {timeline, series->process, 0,
                                 ittg_process_software_device(timeline, series->process)
                                     ? MOST_SOFTWARE_STAMP_NS
                                     : MOST_HARDWARE_STAMP_NS};
    struct ittg_stamp_cost cost = {0};

    ittg_draws_visit(timeline, &frames, survey_draw, &survey);
    if (!survey.count || pacing->typical.duration_ns == ITTG_NO_TIME)
        return cost;
    size_t end = ittg_timeline_find_submit(timeline, frames.end_ns);
    for (size_t i = ittg_timeline_find_submit(timeline, frames.begin_ns); i < end; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (timeline->tracks[submit->thread].process == series->process)
            cost.cpu_ns = MIN(cost.cpu_ns + submit->stamping_ns, ITTG_MAX_NS);
    }
    cost.cpu_ns = in_typical_frame(pacing, &frames, (double)cost.cpu_ns);
    cost.gpu_ns =
        in_typical_frame(pacing, &frames, (double)survey.shortest_ns * (double)survey.count);
    cost.may_change_bound = may_change_bound(pacing, cost);
    return cost;
}

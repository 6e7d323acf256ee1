/*
 * A GL driver may start on a submission while the program is still issuing it. The time between
 * its stamps then includes the GPU's waits for the next command, which no stamp tells from work.
 *
 * If more of a submission lies before its submit call than after it, the GPU kept up with the
 * program. Time before the call is then in doubt, outside timed calls, as far as the thread ran.
 * Sleep is in doubt only within the last pass: between passes, a draw may block for the GPU.
 */
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

#define SEARCHED_LANES 256u /* More than a context's groups can take. */
#define PROMPT_PART 4       /* A pass that ends this soon after its submit was waiting for it. */

struct early_part {
    int64_t begin_ns;
    int64_t last_pass_ns; /* Its begin; or the part's end, if that pass is not in doubt. */
    int64_t end_ns;
    int64_t in_calls_ns, last_pass_in_calls_ns;
    uint32_t submit;
};

static bool kept_up(const struct ittg_submit *submit)
{
    return submit->gpu_begin_ns != ITTG_NO_TIME && submit->gpu_begin_ns < submit->submit_ns &&
           submit->gpu_end_ns - submit->submit_ns < submit->submit_ns - submit->gpu_begin_ns;
}

static int64_t last_pass_begin_ns(const struct ittg_timeline *timeline,
                                  const struct ittg_submit *submit)
{
    const struct ittg_track *queue = &timeline->tracks[submit->queue];
    int64_t ns = MIN(submit->submit_ns, submit->gpu_end_ns);

    for (uint32_t depth = 0; depth < MIN(queue->lane_count, SEARCHED_LANES); depth++) {
        const struct ittg_lane *lane = &queue->lanes[depth];
        const struct ittg_span *span =
            lane->spans + ittg_lane_find_span(lane, 0, submit->gpu_end_ns);
        if (span < lane->spans + lane->span_count && span->begin_ns < ns &&
            timeline->names[span->name].category == ITTG_CATEGORY_GPU_PASS &&
            submit->gpu_end_ns - ns < (ns - span->begin_ns) / PROMPT_PART)
            return span->begin_ns;
    }
    return ns;
}

/* Parts come in order, and are kept from overlapping. */
static void add_part(GArray *parts, const struct ittg_timeline *timeline, uint32_t index)
{
    const struct ittg_submit *submit = &timeline->submits[index];
    int64_t pass_ns = last_pass_begin_ns(timeline, submit);
    struct early_part part = {.begin_ns = submit->gpu_begin_ns,
                              .end_ns = MIN(submit->submit_ns, submit->gpu_end_ns),
                              .submit = index};
    if (parts->len)
        part.begin_ns =
            MAX(part.begin_ns, g_array_index(parts, struct early_part, parts->len - 1).end_ns);
    part.last_pass_ns = MAX(pass_ns, part.begin_ns);
    if (part.begin_ns < part.end_ns)
        g_array_append_val(parts, part);
}

ITTG_DEFINE_ORDER(compare_ends, struct early_part, ITTG_BY(end_ns))

/* Calls may nest, so the sum is kept within the time that there is. */
static void add_call(int64_t *sum_ns, int64_t begin_ns, int64_t end_ns,
                     const struct ittg_span *call)
{
    int64_t shared_ns = MAX(call->end_ns - MAX(call->begin_ns, begin_ns), 0);
    *sum_ns += MIN(shared_ns, end_ns - begin_ns - *sum_ns);
}

static void note_call(GArray *parts, const struct ittg_span *call)
{
    struct early_part key = {.end_ns = call->end_ns};
    size_t at = ittg_lower_bound(parts->data, parts->len, sizeof(key), &key, compare_ends);
    if (at == parts->len)
        return;

    struct early_part *part = &g_array_index(parts, struct early_part, at);
    add_call(&part->in_calls_ns, part->begin_ns, part->end_ns, call);
    add_call(&part->last_pass_in_calls_ns, part->last_pass_ns, part->end_ns, call);
}

static void note_calls(const struct ittg_timeline *timeline, const struct ittg_track *thread,
                       GArray *parts)
{
    for (uint32_t depth = 0; depth < thread->lane_count; depth++) {
        const struct ittg_lane *lane = &thread->lanes[depth];
        if (!(lane->categories & ITTG_CATEGORY_BIT(ITTG_CATEGORY_API)))
            continue;
        for (size_t i = 0; i < lane->span_count; i++) {
            const struct ittg_span *span = &lane->spans[i];
            if (!span->open && timeline->names[span->name].category == ITTG_CATEGORY_API)
                note_call(parts, span);
        }
    }
}

/* From the reading before `next` to that one. Zero if there are not two. */
static int64_t run_before_ns(const struct ittg_track *thread, size_t next)
{
    if (next == thread->times_count)
        return 0;
    return MAX(thread->times[next].running_ns - thread->times[next - 1].running_ns, 0);
}

/* The parts between two readings of the thread's clock share the time that it ran. */
static void settle(const struct ittg_track *thread, const GArray *parts,
                   struct ittg_submit *submits)
{
    size_t next = 0;
    int64_t run_left_ns = 0;

    for (guint i = 0; i < parts->len; i++) {
        const struct early_part *part = &g_array_index(parts, struct early_part, i);
        while (next < thread->times_count && thread->times[next].time_ns < part->end_ns)
            run_left_ns = run_before_ns(thread, ++next);

        int64_t ran_ns = MIN(part->end_ns - part->begin_ns - part->in_calls_ns, run_left_ns);
        run_left_ns -= ran_ns;
        submits[part->submit].doubt_ns =
            MAX(ran_ns, part->end_ns - part->last_pass_ns - part->last_pass_in_calls_ns);
    }
}

void ittg_load_doubtful_gpu_times(struct ittg_timeline *timeline)
{
    GArray **parts = g_new0(GArray *, timeline->track_count); /* By thread. */

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (!kept_up(submit))
            continue;
        if (!parts[submit->thread])
            parts[submit->thread] = g_array_new(false, false, sizeof(struct early_part));
        add_part(parts[submit->thread], timeline, i);
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (parts[t]) {
            note_calls(timeline, &timeline->tracks[t], parts[t]);
            settle(&timeline->tracks[t], parts[t], timeline->submits);
            g_array_unref(parts[t]);
        }
    }
    g_free(parts);
}

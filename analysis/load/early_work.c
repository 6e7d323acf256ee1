/*
 * A GL driver may start on a submission while the program is still issuing it. The time between
 * its stamps then includes the GPU's waits for the next command, which no stamp tells from work.
 *
 * If more of a submission lies before its submit call than after it, the GPU kept up with the
 * program. Of the time before the call, only that which the thread spent in the driver is then
 * taken for work, since there it may have been held up by the GPU.
 */
#include "analysis/load/loader.h"
#include "analysis/order.h"

struct early_part {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t submit;
};

static bool kept_up(const struct ittg_submit *submit)
{
    return submit->gpu_begin_ns != ITTG_NO_TIME && submit->gpu_begin_ns < submit->submit_ns &&
           submit->gpu_end_ns - submit->submit_ns < submit->submit_ns - submit->gpu_begin_ns;
}

/* Parts come in order, and are kept from overlapping. */
static const struct early_part *add_part(GArray *parts, const struct ittg_submit *submit,
                                         uint32_t index)
{
    struct early_part part = {submit->gpu_begin_ns, MIN(submit->submit_ns, submit->gpu_end_ns),
                              index};
    if (parts->len)
        part.begin_ns =
            MAX(part.begin_ns, g_array_index(parts, struct early_part, parts->len - 1).end_ns);
    part.end_ns = MAX(part.end_ns, part.begin_ns);
    g_array_append_val(parts, part);
    return &g_array_index(parts, struct early_part, parts->len - 1);
}

static int compare_ends(const void *left, const void *right)
{
    const struct early_part *a = left, *b = right;
    return ITTG_COMPARE(a->end_ns, b->end_ns);
}

static void take_off_call(const GArray *parts, const struct ittg_span *call, int64_t *doubts_ns)
{
    struct early_part key = {.end_ns = call->end_ns};
    size_t at = ittg_lower_bound(parts->data, parts->len, sizeof(key), &key, compare_ends);
    if (at == parts->len)
        return;

    const struct early_part *part = &g_array_index(parts, struct early_part, at);
    int64_t shared_ns = MAX(call->end_ns - MAX(call->begin_ns, part->begin_ns), 0);
    doubts_ns[part->submit] -= MIN(shared_ns, doubts_ns[part->submit]);
}

static void take_off_calls(const struct ittg_timeline *timeline, const struct ittg_track *thread,
                           const GArray *parts, int64_t *doubts_ns)
{
    for (uint32_t depth = 0; depth < thread->lane_count; depth++) {
        const struct ittg_lane *lane = &thread->lanes[depth];
        for (size_t i = 0; lane->categories & 1u << ITTG_CATEGORY_API && i < lane->span_count;
             i++) {
            const struct ittg_span *span = &lane->spans[i];
            if (!span->open && timeline->names[span->name].category == ITTG_CATEGORY_API)
                take_off_call(parts, span, doubts_ns);
        }
    }
}

int64_t *ittg_find_doubtful_work(const struct ittg_timeline *timeline)
{
    g_autofree GArray **parts = g_new0(GArray *, timeline->track_count); /* By thread. */
    int64_t *doubts_ns = g_new0(int64_t, timeline->submit_count);

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (!kept_up(submit))
            continue;
        if (!parts[submit->thread])
            parts[submit->thread] = g_array_new(false, false, sizeof(struct early_part));
        const struct early_part *part = add_part(parts[submit->thread], submit, i);
        doubts_ns[i] = part->end_ns - part->begin_ns;
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (parts[t]) {
            take_off_calls(timeline, &timeline->tracks[t], parts[t], doubts_ns);
            g_array_unref(parts[t]);
        }
    }
    return doubts_ns;
}

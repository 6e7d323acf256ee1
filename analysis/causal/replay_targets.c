#include "analysis/causal/replay_targets.h"

#include "analysis/answers/culprits.h"
#include "analysis/query.h"
#include "util/order.h"

typedef void visitor(struct ittg_replay_targets *targets, uint32_t name,
                     struct ittg_actor_range work);

struct candidate {
    struct ittg_replay_target target;
    uint32_t name;
};

static bool holds_calls(const struct ittg_timeline *timeline, const struct ittg_track *track)
{
    return track->lane_count && track->lanes->span_count &&
           timeline->names[track->lanes->spans->name].category == ITTG_CATEGORY_FUNCTION;
}

struct ittg_replay_targets *ittg_replay_targets_new(const struct ittg_cast *cast,
                                                    const struct ittg_series *series)
{
    const struct ittg_timeline *timeline = cast->graph->timeline;
    struct ittg_replay_targets *targets = g_new0(struct ittg_replay_targets, 1);
    bool instrumented = false;

    targets->cast = cast;
    targets->total_of_name = g_new0(int64_t, timeline->name_count);
    targets->target_of_name = g_new(uint32_t, timeline->name_count);
    for (uint32_t t = 0; t < timeline->track_count; t++)
        instrumented |= timeline->tracks[t].process == series->process &&
                        holds_calls(timeline, &timeline->tracks[t]);
    targets->shares = instrumented ? NULL : ittg_function_shares_new(cast, series);
    return targets;
}

void ittg_replay_targets_free(struct ittg_replay_targets *targets)
{
    for (guint i = 0; i < targets->count; i++)
        g_array_unref(targets->chosen[i].work);
    g_clear_pointer(&targets->shares, ittg_function_shares_free);
    g_free(targets->total_of_name);
    g_free(targets->target_of_name);
    g_free(targets);
}

/* ---- Finding work ---- */

/* A span around the whole time, such as the main loop's, is no piece of a frame. Nor is the
 * GPU work of earlier frames. */
static void visit_spans(struct ittg_replay_targets *targets, const struct ittg_track *track,
                        struct ittg_actor_range within, visitor *visit)
{
    for (uint32_t l = 0; l < track->lane_count; l++) {
        const struct ittg_lane *lane = &track->lanes[l];
        for (size_t i = ittg_lane_find_span(lane, 0, within.begin_ns + 1);
             i < lane->span_count && lane->spans[i].begin_ns < within.end_ns; i++) {
            const struct ittg_span *span = &lane->spans[i];
            if (span->submit != ITTG_NO_INDEX &&
                targets->cast->graph->timeline->submits[span->submit].submit_ns < within.begin_ns)
                continue;
            if (span->begin_ns > within.begin_ns || span->end_ns < within.end_ns)
                visit(targets, span->name,
                      (struct ittg_actor_range){within.actor, MAX(span->begin_ns, within.begin_ns),
                                                MIN(span->end_ns, within.end_ns)});
        }
    }
}

static void visit_work(struct ittg_replay_targets *targets, int64_t begin_ns, int64_t end_ns,
                       visitor *visit)
{
    const struct ittg_cast *cast = targets->cast;
    const struct ittg_timeline *timeline = cast->graph->timeline;
    size_t submits_end = ittg_timeline_find_submit(timeline, end_ns);
    int64_t gpu_end_ns = end_ns;

    for (size_t i = ittg_timeline_find_submit(timeline, begin_ns); i < submits_end; i++)
        gpu_end_ns = MAX(gpu_end_ns, timeline->submits[i].gpu_end_ns);
    for (uint32_t i = 0; i < cast->count && ittg_actor_has_track(cast->graph, cast->actors[i]);
         i++) {
        uint32_t actor = cast->actors[i];
        struct ittg_actor_range within = {
            actor, begin_ns, ittg_actor_is_queue(cast->graph, actor) ? gpu_end_ns : end_ns};
        for (uint32_t t = actor; t != ITTG_NO_INDEX; t = cast->graph->actors[t].next_beside) {
            if (t == actor || timeline->tracks[t].kind == ITTG_TRACK_FUNCTIONS)
                visit_spans(targets, &timeline->tracks[t], within, visit);
        }
    }
}

/* ---- Choosing ---- */

static void weigh(struct ittg_replay_targets *targets, uint32_t name, struct ittg_actor_range work)
{
    int64_t *total_ns = &targets->total_of_name[name];
    *total_ns += MIN(work.end_ns - work.begin_ns, INT64_MAX / 2 - *total_ns);
}

void ittg_replay_targets_weigh(struct ittg_replay_targets *targets, int64_t begin_ns,
                               int64_t end_ns)
{
    visit_work(targets, begin_ns, end_ns, weigh);
}

static bool is_gpu_part(enum ittg_category category)
{
    return category == ITTG_CATEGORY_GPU_LABEL || category == ITTG_CATEGORY_GPU_PASS ||
           category == ITTG_CATEGORY_GPU_DRAW || category == ITTG_CATEGORY_GPU_DISPATCH;
}

ITTG_DEFINE_ORDER(compare_names, struct ittg_replay_target, ITTG_BY(kind) ?: ITTG_BY_TEXT(name))
ITTG_DEFINE_ORDER(compare_totals, struct ittg_replay_target, -ITTG_BY(total_ns))

/* Sorted by name. Whole submissions are among them only where nothing within those was timed. */
static GArray *list_candidates(const struct ittg_replay_targets *targets)
{
    const struct ittg_timeline *timeline = targets->cast->graph->timeline;
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    /* By name: one more than a stack's frame in that function. */
    uint32_t *frames = g_new0(uint32_t, timeline->name_count);
    bool has_parts = false;

    for (uint32_t f = 0; targets->shares && f < timeline->profile->frame_count; f++)
        frames[timeline->profile->frames[f].function] = f + 1;
    for (uint32_t n = 0; n < timeline->name_count; n++)
        has_parts |= targets->total_of_name[n] && is_gpu_part(timeline->names[n].category);
    for (uint32_t n = 0; n < timeline->name_count; n++) {
        enum ittg_category category = timeline->names[n].category;
        struct candidate candidate = {
            {.name = timeline->names[n].text, .total_ns = targets->total_of_name[n]}, n};

        if (category == ITTG_CATEGORY_TASK || category == ITTG_CATEGORY_REGION)
            candidate.target.kind = ITTG_CURVE_TASK;
        else if (category == ITTG_CATEGORY_FUNCTION)
            candidate.target.kind = ITTG_CURVE_FUNCTION;
        else if (has_parts ? is_gpu_part(category) : category == ITTG_CATEGORY_GPU_SUBMIT)
            candidate.target.kind = ITTG_CURVE_GPU;
        else
            continue;
        if (!candidate.target.total_ns)
            continue;
        if (frames[n])
            candidate.target.name = ittg_culprit_text(timeline, frames[n] - 1);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_names);
    g_free(frames);
    return candidates;
}

static GArray *new_work(void)
{
    return g_array_new(false, false, sizeof(struct ittg_target_work));
}

void ittg_replay_targets_choose(struct ittg_replay_targets *targets)
{
    if (targets->shares)
        ittg_function_shares_weigh(targets->shares, targets->total_of_name);

    g_autoptr(GArray) candidates = list_candidates(targets);
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(struct candidate));
    const struct candidate *all = (const struct candidate *)candidates->data;
    size_t taken[ITTG_CURVE_GPU + 1] = {0};

    /* In `merged`, `name` is where that target's names begin among the candidates. */
    for (guint i = 0; i < candidates->len; i++) {
        struct candidate first = {all[i].target, i};
        struct candidate *last =
            i ? &g_array_index(merged, struct candidate, merged->len - 1) : NULL;
        if (last && compare_names(last, &first) == 0)
            last->target.total_ns = MAX(last->target.total_ns, first.target.total_ns);
        else
            g_array_append_val(merged, first);
    }
    g_array_sort(merged, compare_totals);

    for (uint32_t n = 0; n < targets->cast->graph->timeline->name_count; n++)
        targets->target_of_name[n] = ITTG_NO_INDEX;
    for (guint m = 0; m < merged->len; m++) {
        struct candidate *best = &g_array_index(merged, struct candidate, m);
        if (taken[best->target.kind]++ >= ITTG_MOST_TARGETS_OF_KIND) {
            targets->left_out++;
            continue;
        }
        for (guint i = best->name; i < candidates->len && compare_names(best, &all[i]) == 0; i++)
            targets->target_of_name[all[i].name] = targets->count;
        best->target.work = new_work();
        targets->chosen[targets->count++] = best->target;
    }
    if (!taken[ITTG_CURVE_FUNCTION])
        g_clear_pointer(&targets->shares, ittg_function_shares_free);
    if (!targets->shares)
        return;
    ittg_function_shares_choose(targets->shares, targets->target_of_name, targets->count);
    for (guint t = 0; t < targets->count; t++)
        targets->chosen[t].error = ittg_function_shares_error(targets->shares, t);
}

/* ---- Locating ---- */

static void collect(struct ittg_replay_targets *targets, uint32_t name,
                    struct ittg_actor_range work)
{
    uint32_t target = targets->target_of_name[name];
    struct ittg_target_work whole = {work, 1};

    if (target != ITTG_NO_INDEX)
        g_array_append_val(targets->chosen[target].work, whole);
}

/* Merges overlaps, so that a name within itself is not made faster twice. */
static void unite(GArray *works)
{
    guint count = 0;

    g_array_sort(works, ittg_actor_range_compare);
    struct ittg_target_work *all = (struct ittg_target_work *)works->data;
    for (guint i = 0; i < works->len; i++) {
        struct ittg_actor_range *last = count ? &all[count - 1].range : NULL, *next = &all[i].range;
        if (last && last->actor == next->actor && next->begin_ns <= last->end_ns)
            last->end_ns = MAX(last->end_ns, next->end_ns);
        else
            all[count++] = all[i];
    }
    g_array_set_size(works, count);
}

void ittg_replay_targets_locate(struct ittg_replay_targets *targets, int64_t begin_ns,
                                int64_t end_ns)
{
    visit_work(targets, begin_ns, end_ns, collect);
    if (targets->shares)
        ittg_function_shares_locate(targets->shares, begin_ns, end_ns);
}

GArray *ittg_replay_targets_take_work(struct ittg_replay_targets *targets, guint target)
{
    GArray *work = targets->chosen[target].work;

    targets->chosen[target].work = new_work();
    if (targets->shares && targets->chosen[target].kind == ITTG_CURVE_FUNCTION && !work->len)
        ittg_function_shares_add_work(targets->shares, target, work);
    else
        unite(work);
    return work;
}

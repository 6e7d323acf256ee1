#include "analysis/causal/replay_targets.h"

#include "analysis/causal/stretch.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "util/order.h"

typedef void visitor(struct ittg_replay_targets *targets, uint32_t name,
                     struct ittg_track_range work);

struct candidate {
    struct ittg_replay_target target;
    uint32_t name;
};

static bool holds_calls(const struct ittg_timeline *timeline, const struct ittg_track *track)
{
    return track->lane_count && track->lanes->span_count &&
           timeline->names[track->lanes->spans->name].category == ITTG_CATEGORY_FUNCTION;
}

struct ittg_replay_targets *ittg_replay_targets_new(const struct ittg_timeline *timeline,
                                                    uint32_t process)
{
    struct ittg_replay_targets *targets = g_new0(struct ittg_replay_targets, 1);
    size_t track, end = ittg_process_tracks(timeline, process, &track);

    targets->timeline = timeline;
    targets->process = process;
    targets->total_of_name = g_new0(int64_t, timeline->name_count);
    targets->target_of_name = g_new(uint32_t, timeline->name_count);
    targets->sampled = true;
    for (; track < end; track++)
        targets->sampled &= !holds_calls(timeline, &timeline->tracks[track]);
    return targets;
}

void ittg_replay_targets_free(struct ittg_replay_targets *targets)
{
    for (guint i = 0; i < targets->count; i++)
        g_array_unref(targets->chosen[i].work);
    g_free(targets->total_of_name);
    g_free(targets->target_of_name);
    g_free(targets);
}

/* ---- Finding work ---- */

static void visit_samples(struct ittg_replay_targets *targets, struct ittg_track_range within,
                          visitor *visit)
{
    const struct ittg_timeline *timeline = targets->timeline;
    const struct ittg_sampled_thread *thread = ittg_profile_thread_of(timeline, within.track);
    if (!thread)
        return;

    for (size_t i = ittg_profile_find_sample(thread, within.begin_ns);
         i < thread->sample_count && thread->samples[i].time_ns < within.end_ns; i++) {
        const struct ittg_stack_sample *sample = &thread->samples[i];
        int64_t begin_ns = sample->time_ns - sample->weight_ns / 2;
        visit(targets, timeline->profile->frames[sample->frame].function,
              (struct ittg_track_range){within.track, begin_ns, begin_ns + sample->weight_ns});
    }
}

/* A span around the whole time, such as the main loop's, is no piece of a frame. */
static void visit_spans(struct ittg_replay_targets *targets, const struct ittg_track *track,
                        struct ittg_track_range within, visitor *visit)
{
    for (uint32_t l = 0; l < track->lane_count; l++) {
        struct ittg_lane lane = ittg_lane_between(&track->lanes[l], within.begin_ns, within.end_ns);
        for (size_t i = 0; i < lane.span_count; i++) {
            const struct ittg_span *span = &lane.spans[i];
            if (span->begin_ns > within.begin_ns || span->end_ns < within.end_ns)
                visit(targets, span->name,
                      (struct ittg_track_range){within.track, MAX(span->begin_ns, within.begin_ns),
                                                MIN(span->end_ns, within.end_ns)});
        }
    }
}

static void visit_work(struct ittg_replay_targets *targets, int64_t begin_ns, int64_t end_ns,
                       visitor *visit)
{
    const struct ittg_timeline *timeline = targets->timeline;
    size_t t, tracks_end = ittg_process_tracks(timeline, targets->process, &t);
    size_t submits_end = ittg_timeline_find_submit(timeline, end_ns);
    int64_t gpu_end_ns = end_ns;

    for (size_t i = ittg_timeline_find_submit(timeline, begin_ns); i < submits_end; i++)
        gpu_end_ns = MAX(gpu_end_ns, timeline->submits[i].gpu_end_ns);
    for (; t < tracks_end; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        if (track->kind == ITTG_TRACK_GPU_QUEUE)
            visit_spans(targets, track,
                        (struct ittg_track_range){(uint32_t)t, begin_ns, gpu_end_ns}, visit);
        if (track->kind == ITTG_TRACK_THREAD || track->kind == ITTG_TRACK_FUNCTIONS)
            visit_spans(targets, track, (struct ittg_track_range){track->thread, begin_ns, end_ns},
                        visit);
        if (track->kind == ITTG_TRACK_THREAD && targets->sampled)
            visit_samples(targets, (struct ittg_track_range){(uint32_t)t, begin_ns, end_ns}, visit);
    }
}

/* ---- Choosing ---- */

static void weigh(struct ittg_replay_targets *targets, uint32_t name, struct ittg_track_range work)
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
    const struct ittg_timeline *timeline = targets->timeline;
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    bool has_parts = false;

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
        if (candidate.target.total_ns)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_names);
    return candidates;
}

void ittg_replay_targets_choose(struct ittg_replay_targets *targets)
{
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

    for (uint32_t n = 0; n < targets->timeline->name_count; n++)
        targets->target_of_name[n] = ITTG_NO_INDEX;
    for (guint m = 0; m < merged->len; m++) {
        struct candidate *best = &g_array_index(merged, struct candidate, m);
        if (taken[best->target.kind]++ >= ITTG_MOST_TARGETS_OF_KIND) {
            targets->left_out++;
            continue;
        }
        for (guint i = best->name; i < candidates->len && compare_names(best, &all[i]) == 0; i++)
            targets->target_of_name[all[i].name] = targets->count;
        best->target.work = g_array_new(false, false, sizeof(struct ittg_track_range));
        targets->chosen[targets->count++] = best->target;
    }
    targets->sampled &= taken[ITTG_CURVE_FUNCTION] > 0;
}

/* ---- Locating ---- */

static void collect(struct ittg_replay_targets *targets, uint32_t name,
                    struct ittg_track_range work)
{
    uint32_t target = targets->target_of_name[name];

    if (target != ITTG_NO_INDEX)
        g_array_append_val(targets->chosen[target].work, work);
}

/* Merges overlaps, so that a name within itself is not made faster twice. */
static void unite(GArray *works)
{
    guint count = 0;

    g_array_sort(works, ittg_track_range_compare);
    struct ittg_track_range *all = (struct ittg_track_range *)works->data;
    for (guint i = 0; i < works->len; i++) {
        struct ittg_track_range *last = count ? &all[count - 1] : NULL;
        if (last && last->track == all[i].track && all[i].begin_ns <= last->end_ns)
            last->end_ns = MAX(last->end_ns, all[i].end_ns);
        else
            all[count++] = all[i];
    }
    g_array_set_size(works, count);
}

void ittg_replay_targets_locate(struct ittg_replay_targets *targets, int64_t begin_ns,
                                int64_t end_ns)
{
    for (guint i = 0; i < targets->count; i++)
        g_array_set_size(targets->chosen[i].work, 0);
    visit_work(targets, begin_ns, end_ns, collect);
    for (guint i = 0; i < targets->count; i++)
        unite(targets->chosen[i].work);
}

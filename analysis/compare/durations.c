#include "analysis/compare/durations.h"

#include "analysis/percentiles.h"
#include "analysis/query.h"
#include "util/order.h"

#include <math.h>

#define CROWDED_SLOWDOWN 0.2

struct instance {
    int64_t begin_ns;
    int64_t duration_ns;
    const struct ittg_sampled_thread *thread; /* Of a task; or NULL. */
};

static GArray *new_instances(void)
{
    return g_array_new(false, false, sizeof(struct instance));
}

/* A thread's time in the run queue between two readings, as a share of its time on a core. */
static double queued_share(const struct ittg_thread_times *first,
                           const struct ittg_thread_times *last)
{
    if (first->queued_ns == ITTG_NO_TIME || last->queued_ns <= first->queued_ns)
        return 0;
    return (double)(last->queued_ns - first->queued_ns) /
           (double)MAX(last->running_ns - first->running_ns, 1);
}

/* How long the last frame's thread waited for a core against how long it ran, as a logarithm. */
static double slowdown_of(const struct ittg_added_run *run)
{
    const struct ittg_selection *selection = run->selection;
    if (!selection->series)
        return 0;
    const struct ittg_track *thread =
        &run->graph->timeline->tracks[selection->series->frames[selection->frames.last].thread];
    if (thread->times_count < 2)
        return 0;
    return log1p(queued_share(thread->times, &thread->times[thread->times_count - 1]));
}

/* By what factor waiting for a core stretched the thread's time, between the readings around two
 * times. Workers that share a core do that to each other, though the frames' thread has its own. */
static double crowding_of(const struct ittg_sampled_thread *thread, int64_t begin_ns,
                          int64_t end_ns)
{
    if (!thread || thread->totals_count < 2)
        return 1;

    const struct ittg_thread_times *all = thread->totals;
    size_t last = MAX(ITTG_FIRST_AT_LEAST(all, thread->totals_count - 1, time_ns, end_ns), 1);
    size_t first = MAX(ITTG_FIRST_AT_LEAST(all, last, time_ns, begin_ns), 1) - 1;
    return 1 + queued_share(&all[first], &all[last]);
}

/* The last frame that had begun by then. */
static uint32_t frame_at(const struct ittg_series *series, int64_t ns)
{
    size_t next = ittg_series_find_frame(series, 0, ns + 1);
    return (uint32_t)(next - MIN(next, 1));
}

static struct ittg_course *course_of(const struct ittg_added_run *run, const GArray *instances,
                                     const int64_t *durations_ns)
{
    const struct instance *all = (const struct instance *)instances->data;
    const struct ittg_series *series = run->selection->series;
    struct ittg_course *course = g_new0(struct ittg_course, 1);
    size_t count = course->samples = instances->len;

    for (size_t i = 0; i < ITTG_SLICES; i++) {
        size_t first = count * i / ITTG_SLICES, end = MAX(count * (i + 1) / ITTG_SLICES, first + 1);
        size_t slice = ittg_slices_at(&run->slices, all[(first + end) / 2].begin_ns);
        double ns = (double)ittg_percentile_of(durations_ns + first, end - first, 50);
        course->value_ns[i] = (float)ns;
        course->sure_ns[i] = (float)fmin(
            slice < run->slices.count ? ittg_slices_sure_ns(&run->slices, slice, ns) : ns,
            ns / crowding_of(all[first].thread, all[first].begin_ns, all[end - 1].begin_ns));
        course->frames[i] = series ? frame_at(series, all[first].begin_ns) : ITTG_NO_INDEX;
    }
    course->frames[ITTG_SLICES] =
        series ? frame_at(series, all[count - 1].begin_ns) + 1 : ITTG_NO_INDEX;
    return course;
}

/* They are in time order. */
static void add_instances(const struct ittg_added_run *run, struct ittg_figure_key key,
                          const GArray *instances)
{
    const struct ittg_timeline *timeline = run->graph->timeline;
    int64_t run_ns = MIN(timeline->end_ns, run->selection->end_ns) -
                     MAX(timeline->begin_ns, run->selection->begin_ns);
    if (instances->len == 0)
        return;

    int64_t *durations_ns = g_new(int64_t, instances->len);
    for (guint i = 0; i < instances->len; i++)
        durations_ns[i] = g_array_index(instances, struct instance, i).duration_ns;

    struct ittg_measured measured = {
        .figure = ittg_noise_summarise_run(key.statistic, durations_ns, instances->len, run_ns)};
    measured.figure.slowdown = slowdown_of(run);
    const struct ittg_sampled_thread *worker = g_array_index(instances, struct instance, 0).thread;
    measured.figure.steady_slowdown = log(crowding_of(worker, 0, ITTG_MAX_NS));
    if (measured.figure.slowdown > CROWDED_SLOWDOWN)
        measured.figure.exposed_ns = run->slices.queued_ns / instances->len;
    if (key.statistic == ITTG_STATISTIC_MEAN && instances->len >= ITTG_SCENE_LEAST_SAMPLES)
        measured.course = course_of(run, instances, durations_ns);
    g_free(durations_ns);
    ittg_measures_add(run, key, measured);
}

struct ittg_figure_key ittg_frame_time_key(enum ittg_statistic statistic)
{
    return (struct ittg_figure_key){ITTG_CHANGE_OF_FRAMES, NULL, "frame time", statistic,
                                    .gated = statistic == ITTG_STATISTIC_MEDIAN};
}

static void add_frames(const struct ittg_added_run *run)
{
    g_autoptr(GArray) durations = new_instances();
    g_autoptr(GArray) gpu_busy = new_instances();

    for (size_t i = 0; i < run->slices.frame_count; i++) {
        const struct ittg_frame *frame =
            &run->selection->series->frames[run->slices.first_frame + i];
        struct instance instance = {frame->begin_ns, frame->end_ns - frame->begin_ns, NULL};
        g_array_append_val(durations, instance);
        instance.duration_ns = frame->gpu_busy_ns;
        if (frame->gpu_busy_ns != ITTG_NO_TIME)
            g_array_append_val(gpu_busy, instance);
    }
    add_instances(run, ittg_frame_time_key(ITTG_STATISTIC_MEDIAN), durations);
    add_instances(run, ittg_frame_time_key(ITTG_STATISTIC_MEAN), durations);
    add_instances(run,
                  (struct ittg_figure_key){ITTG_CHANGE_OF_FRAMES, .name = "GPU busy",
                                           .statistic = ITTG_STATISTIC_MEDIAN},
                  gpu_busy);
}

/* Returns false if such spans are not compared. */
static bool describe_name(const struct ittg_name *name, struct ittg_figure_key *key)
{
    *key = (struct ittg_figure_key){.name = name->text, .statistic = ITTG_STATISTIC_MEAN};
    switch (name->category) {
    case ITTG_CATEGORY_TASK:
        key->kind = ITTG_CHANGE_OF_TASK;
        key->domain = name->domain;
        break;
    case ITTG_CATEGORY_GPU_PASS:
        key->kind = ITTG_CHANGE_OF_PASS;
        break;
    case ITTG_CATEGORY_GPU_LABEL:
        key->kind = ITTG_CHANGE_OF_LABEL;
        break;
    case ITTG_CATEGORY_GPU_DRAW:
        key->kind = ITTG_CHANGE_OF_DRAW;
        break;
    case ITTG_CATEGORY_GPU_DISPATCH:
        key->kind = ITTG_CHANGE_OF_DISPATCH;
        break;
    default:
        return false;
    }
    key->gated = key->kind == ITTG_CHANGE_OF_TASK || key->kind == ITTG_CHANGE_OF_PASS;
    return true;
}

static void gather_lane(const struct ittg_added_run *run, const struct ittg_track *track,
                        const struct ittg_lane *lane, GArray **by_name)
{
    const struct ittg_actor *actor = &run->graph->actors[track - run->graph->timeline->tracks];
    /* A thread that ends frames has closer readings, which the slices hold. */
    const struct ittg_sampled_thread *thread = track->times_count > 1 ? NULL : actor->sampled;

    for (size_t i = 0; i < lane->span_count; i++) {
        const struct ittg_span *span = &lane->spans[i];
        struct instance instance = {
            span->begin_ns, ittg_track_busy_ns(track, span->begin_ns, span->end_ns), thread};
        if (by_name[span->name] && !span->open &&
            ittg_selection_holds_span(run->selection, run->graph->timeline, span))
            g_array_append_val(by_name[span->name], instance);
    }
}

ITTG_DEFINE_ORDER(compare_instances, struct instance, ITTG_BY(begin_ns))

/* Those of one lane are in order already. */
static void put_in_order(GArray *instances)
{
    const struct instance *all = (const struct instance *)instances->data;

    for (guint i = 1; i < instances->len; i++) {
        if (all[i].begin_ns < all[i - 1].begin_ns) {
            g_array_sort(instances, compare_instances);
            return;
        }
    }
}

static void add_spans(const struct ittg_added_run *run)
{
    const struct ittg_timeline *timeline = run->graph->timeline;
    /* Names that differ only in what the key leaves out, as a pass's API, share their array. */
    g_autoptr(GTree) by_key =
        g_tree_new_full(ittg_figure_key_compare, NULL, g_free, (GDestroyNotify)g_array_unref);
    GArray **by_name = g_new0(GArray *, timeline->name_count);

    for (uint32_t i = 0; i < timeline->name_count; i++) {
        struct ittg_figure_key key;
        if (!describe_name(&timeline->names[i], &key))
            continue;
        by_name[i] = g_tree_lookup(by_key, &key);
        if (!by_name[i]) {
            by_name[i] = new_instances();
            g_tree_insert(by_key, g_memdup2(&key, sizeof(key)), by_name[i]);
        }
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (uint32_t i = 0; i < timeline->tracks[t].lane_count; i++)
            gather_lane(run, &timeline->tracks[t], &timeline->tracks[t].lanes[i], by_name);
    }
    for (GTreeNode *node = g_tree_node_first(by_key); node; node = g_tree_node_next(node)) {
        put_in_order(g_tree_node_value(node));
        add_instances(run, *(struct ittg_figure_key *)g_tree_node_key(node),
                      g_tree_node_value(node));
    }
    g_free(by_name);
}

void ittg_durations_measure(const struct ittg_added_run *run)
{
    add_frames(run);
    add_spans(run);
}

/* What queues waited for, and which of their work threads waited for. Where no record says, it is
 * taken to be the work that ended last during the wait. */
#include "analysis/bulk.h"
#include "analysis/graph/steps.h"
#include "util/order.h"

#define CLOCK_ERROR_NS 50000 /* Work may seem to end this long after the wait that it ended. */

struct finished_work {
    int64_t end_ns;
    uint32_t process;
    uint32_t submit;
};

ITTG_DEFINE_ORDER(compare_ends, struct finished_work, ITTG_BY(process) ?: ITTG_BY(end_ns))

static GArray *list_finished_work(const struct ittg_timeline *timeline)
{
    GArray *all = g_array_new(false, false, sizeof(struct finished_work));

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct finished_work work = {submit->gpu_end_ns, timeline->tracks[submit->thread].process,
                                     i};
        if (work.end_ns != ITTG_NO_TIME)
            g_array_append_val(all, work);
    }
    ittg_bulk_sort(all, compare_ends);
    return all;
}

/* The process's last work that ended after one time and by another; or ITTG_NO_INDEX. */
static uint32_t last_finished(const GArray *finished, uint32_t process, int64_t after_ns,
                              int64_t by_ns)
{
    const struct finished_work *all = (const struct finished_work *)finished->data;
    struct finished_work key = {by_ns + 1, process, 0};
    size_t next = ittg_lower_bound(all, finished->len, sizeof(key), &key, compare_ends);

    return next && all[next - 1].process == process && all[next - 1].end_ns > after_ns
               ? all[next - 1].submit
               : ITTG_NO_INDEX;
}

/* False if the work was finished before anything else that the wait needed. */
static bool wake_by_work(struct ittg_graph_wait *wait, const struct ittg_submit *work)
{
    if (work->gpu_end_ns <= wait->woken_ns)
        return false;
    ittg_graph_wait_set_waker(wait, work->queue, work->gpu_end_ns);
    return true;
}

/* ---- Queues ---- */

static struct ittg_graph_wait wait_to_start(const struct ittg_timeline *timeline,
                                            const GArray *finished, uint32_t index, int64_t free_ns)
{
    const struct ittg_submit *submit = &timeline->submits[index];
    int64_t start_ns = submit->gpu_begin_ns + submit->doubt_ns;
    struct ittg_graph_wait wait = ittg_graph_wait_new(MIN(free_ns, start_ns), start_ns,
                                                      ITTG_WAIT_UNKNOWN, ITTG_WAIT_FROM_QUEUE);

    wait.submit = index;
    if (MIN(submit->submit_ns, start_ns) >= free_ns)
        ittg_graph_wait_set_waker(&wait, submit->thread, submit->submit_ns);
    for (size_t i =
             ITTG_FIRST_AT_LEAST(timeline->queue_waits, timeline->queue_wait_count, submit, index);
         i < timeline->queue_wait_count && timeline->queue_waits[i].submit == index; i++) {
        if (start_ns > free_ns)
            wake_by_work(&wait, &timeline->submits[timeline->queue_waits[i].awaited]);
    }

    /* A file that has any GPU wait on record has those between queues too. */
    uint32_t other = timeline->gpu_wait_count || timeline->queue_wait_count
                         ? ITTG_NO_INDEX
                         : last_finished(finished, timeline->tracks[submit->thread].process,
                                         MAX(wait.woken_ns, start_ns - ITTG_LAUNCH_NS), start_ns);
    if (other != ITTG_NO_INDEX && timeline->submits[other].queue != submit->queue)
        wait.inferred = wake_by_work(&wait, &timeline->submits[other]);
    return wait;
}

struct queue_so_far {
    GArray *waits;
    int64_t free_ns;
};

static void add_queue_waits(struct ittg_wait_graph *graph, const GArray *finished)
{
    const struct ittg_timeline *timeline = graph->timeline;
    struct queue_so_far *queues = g_new0(struct queue_so_far, timeline->track_count);

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct queue_so_far *queue = &queues[submit->queue];
        if (submit->gpu_begin_ns == ITTG_NO_TIME)
            continue;
        if (!queue->waits)
            *queue = (struct queue_so_far){ittg_graph_waits_new(), timeline->begin_ns};

        struct ittg_graph_wait wait = wait_to_start(timeline, finished, i, queue->free_ns);
        g_array_append_val(queue->waits, wait);
        queue->free_ns = MAX(queue->free_ns, submit->gpu_end_ns);
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (queues[t].waits)
            ittg_actor_add_waits(&graph->actors[t], queues[t].waits);
    }
    g_free(queues);
}

/* ---- Threads ---- */

ITTG_DEFINE_ORDER(compare_records, struct ittg_gpu_wait, ITTG_BY(thread) ?: ITTG_BY(begin_ns))

static size_t first_record_from(const struct ittg_timeline *timeline, uint32_t thread, int64_t ns)
{
    struct ittg_gpu_wait key = {.begin_ns = ns, .thread = thread};
    return ittg_lower_bound(timeline->gpu_waits, timeline->gpu_wait_count, sizeof(key), &key,
                            compare_records);
}

/* Sets the wait's submit to the last to finish of those on record. False if it has no record. */
static bool find_recorded_work(const struct ittg_timeline *timeline, uint32_t thread,
                               struct ittg_graph_wait *wait)
{
    const struct ittg_gpu_wait *records = timeline->gpu_waits;
    bool found = false;

    for (size_t i = first_record_from(timeline, thread, wait->begin_ns);
         i < timeline->gpu_wait_count && records[i].thread == thread &&
         records[i].begin_ns == wait->begin_ns;
         i++) {
        uint32_t submit = records[i].submit;
        found = true;
        if (submit != ITTG_NO_INDEX &&
            (wait->submit == ITTG_NO_INDEX ||
             timeline->submits[submit].gpu_end_ns > timeline->submits[wait->submit].gpu_end_ns))
            wait->submit = submit;
    }
    return found;
}

static void find_awaited_work(const struct ittg_timeline *timeline, const GArray *finished,
                              uint32_t thread, struct ittg_graph_wait *wait)
{
    bool for_gpu = wait->kind == ITTG_WAIT_GPU;
    bool recorded = find_recorded_work(timeline, thread, wait);

    /* A present may return before its own work is done, and yet have waited for older work. */
    if (wait->submit != ITTG_NO_INDEX && !for_gpu &&
        timeline->submits[wait->submit].gpu_end_ns > wait->end_ns)
        wait->submit = ITTG_NO_INDEX;
    if (wait->submit != ITTG_NO_INDEX && wake_by_work(wait, &timeline->submits[wait->submit]))
        return;
    if (recorded && for_gpu)
        return;

    int64_t error_ns = for_gpu ? MIN((wait->end_ns - wait->begin_ns) / 8, CLOCK_ERROR_NS) : 0;
    uint32_t last = last_finished(finished, timeline->tracks[thread].process, wait->begin_ns,
                                  wait->end_ns + error_ns);
    if (last != ITTG_NO_INDEX) {
        wait->submit = last;
        wait->inferred = wake_by_work(wait, &timeline->submits[last]);
    }
}

/* A wait that never ended is left out: it would swallow every later frame. */
static void list_calls(const struct ittg_timeline *timeline, const struct ittg_lane *lane,
                       GArray *waits)
{
    for (const struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count;
         span++) {
        enum ittg_wait_kind kind = ittg_name_wait_kind(&timeline->names[span->name]);
        if (kind == ITTG_WAIT_KINDS || span->open)
            continue;
        struct ittg_graph_wait wait =
            ittg_graph_wait_new(span->begin_ns, span->end_ns, kind, ITTG_WAIT_FROM_SPAN);
        wait.name = span->name;
        wait.span = span;
        g_array_append_val(waits, wait);
    }
}

static void list_polls(const struct ittg_timeline *timeline, uint32_t thread, GArray *waits)
{
    size_t end = first_record_from(timeline, thread + 1, INT64_MIN);

    for (size_t i = first_record_from(timeline, thread, INT64_MIN); i < end; i++) {
        const struct ittg_gpu_wait *polls = &timeline->gpu_waits[i];
        struct ittg_graph_wait wait = ittg_graph_wait_new(polls->begin_ns, polls->end_ns,
                                                          ITTG_WAIT_GPU, ITTG_WAIT_FROM_POLLS);
        wait.name = polls->call;
        if (polls->end_ns > polls->begin_ns)
            g_array_append_val(waits, wait);
    }
}

static GArray *list_thread_waits(const struct ittg_timeline *timeline, uint32_t thread)
{
    const struct ittg_track *track = &timeline->tracks[thread];
    GArray *waits = ittg_graph_waits_new();

    list_polls(timeline, thread, waits);
    for (uint32_t depth = 0; depth < track->lane_count; depth++) {
        if (track->lanes[depth].categories & ITTG_CATEGORY_BIT(ITTG_CATEGORY_API))
            list_calls(timeline, &track->lanes[depth], waits);
    }
    return waits;
}

void ittg_graph_add_gpu_waits(struct ittg_wait_graph *graph, GArray **span_waits)
{
    const struct ittg_timeline *timeline = graph->timeline;
    g_autoptr(GArray) finished = list_finished_work(timeline);

    add_queue_waits(graph, finished);
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (timeline->tracks[t].kind != ITTG_TRACK_THREAD)
            continue;
        GArray *waits = span_waits[t] = list_thread_waits(timeline, t);
        for (guint i = 0; i < waits->len; i++)
            find_awaited_work(timeline, finished, t,
                              &g_array_index(waits, struct ittg_graph_wait, i));
    }
}

/* What queues waited for, and which of their work threads waited for. Where no record says, it is
 * taken to be the work that ended last during the wait. */
#include "analysis/bulk.h"
#include "analysis/graph/steps.h"
#include "analysis/query.h"
#include "util/order.h"

#define CLOCK_ERROR_NS 50000 /* Work may seem to end this long after the wait that it ended. */

struct finished_work {
    int64_t end_ns;
    uint32_t process;
    uint32_t submit;
};

struct gpu_index {
    const struct ittg_timeline *timeline;
    GArray *finished; /* Of struct finished_work, in order. */
    /* By submit: the timed one whose end it stands for, or ITTG_NO_INDEX. One with no times, as an
     * empty one is, is finished when all that it waits for is. */
    uint32_t *timed;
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
static uint32_t last_finished(const struct gpu_index *gpu, uint32_t process, int64_t after_ns,
                              int64_t by_ns)
{
    const GArray *finished = gpu->finished;
    const struct finished_work *all = (const struct finished_work *)finished->data;
    struct finished_work key = {by_ns + 1, process, 0};
    size_t next = ittg_lower_bound(all, finished->len, sizeof(key), &key, compare_ends);

    return next && all[next - 1].process == process && all[next - 1].end_ns > after_ns
               ? all[next - 1].submit
               : ITTG_NO_INDEX;
}

/* Of two submits that may be ITTG_NO_INDEX. */
static uint32_t later_of(const struct ittg_timeline *timeline, uint32_t one, uint32_t other)
{
    if (one == ITTG_NO_INDEX || other == ITTG_NO_INDEX)
        return MIN(one, other);
    return timeline->submits[other].gpu_end_ns > timeline->submits[one].gpu_end_ns ? other : one;
}

/* The last to finish of the timed work that a submit waits for, and of that before it. */
static uint32_t last_needed(const struct gpu_index *gpu, uint32_t submit, uint32_t previous)
{
    const struct ittg_timeline *timeline = gpu->timeline;
    const struct ittg_queue_wait *waits = timeline->queue_waits;
    uint32_t last = previous == ITTG_NO_INDEX ? previous : gpu->timed[previous];

    for (size_t i = ITTG_FIRST_AT_LEAST(waits, timeline->queue_wait_count, submit, submit);
         i < timeline->queue_wait_count && waits[i].submit == submit; i++)
        last = later_of(timeline, last, gpu->timed[waits[i].awaited]);
    return last;
}

/* The second pass is for a submit that was made before the one that it waits for. */
static void find_timed_work(struct gpu_index *gpu)
{
    const struct ittg_timeline *timeline = gpu->timeline;
    uint32_t *previous = g_new(uint32_t, timeline->track_count); /* By queue. */

    gpu->timed = g_new(uint32_t, timeline->submit_count);
    for (uint32_t i = 0; i < timeline->submit_count; i++)
        gpu->timed[i] = timeline->submits[i].gpu_end_ns == ITTG_NO_TIME ? ITTG_NO_INDEX : i;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t t = 0; t < timeline->track_count; t++)
            previous[t] = ITTG_NO_INDEX;
        for (uint32_t i = 0; i < timeline->submit_count; i++) {
            if (gpu->timed[i] != i)
                gpu->timed[i] = last_needed(gpu, i, previous[timeline->submits[i].queue]);
            previous[timeline->submits[i].queue] = i;
        }
    }
    g_free(previous);
}

/* False if there is no such work, or it was finished before all else that the wait needed. */
static bool wake_by_work(const struct ittg_timeline *timeline, struct ittg_graph_wait *wait,
                         uint32_t submit)
{
    if (submit == ITTG_NO_INDEX || timeline->submits[submit].gpu_end_ns <= wait->woken_ns)
        return false;
    ittg_graph_wait_set_waker(wait, timeline->submits[submit].queue,
                              timeline->submits[submit].gpu_end_ns);
    return true;
}

/* ---- Queues ---- */

struct queue_so_far {
    GArray *waits;
    int64_t free_ns;
    uint32_t previous; /* Its last submit, timed or not. */
};

static struct ittg_graph_wait wait_to_start(const struct gpu_index *gpu,
                                            const struct queue_so_far *queue, uint32_t index,
                                            int64_t start_ns)
{
    const struct ittg_timeline *timeline = gpu->timeline;
    const struct ittg_submit *submit = &timeline->submits[index];
    struct ittg_graph_wait wait = ittg_graph_wait_new(MIN(queue->free_ns, start_ns), start_ns,
                                                      ITTG_WAIT_UNKNOWN, ITTG_WAIT_FROM_QUEUE);

    wait.submit = index;
    if (start_ns < queue->free_ns)
        return wait;
    if (submit->submit_ns >= queue->free_ns)
        ittg_graph_wait_set_waker(&wait, submit->thread, submit->submit_ns);

    /* A file that has any GPU wait on record has those between queues too. */
    bool recorded = timeline->gpu_wait_count || timeline->queue_wait_count;
    uint32_t other = recorded ? last_needed(gpu, index, queue->previous)
                              : last_finished(gpu, timeline->tracks[submit->thread].process,
                                              start_ns - ITTG_LAUNCH_NS, start_ns);
    if (other != ITTG_NO_INDEX && timeline->submits[other].queue != submit->queue)
        wait.inferred = wake_by_work(timeline, &wait, other) && !recorded;
    return wait;
}

/* In a lull the queue waits for the thread that is issuing the work. */
static void add_waits_of_submit(const struct gpu_index *gpu, const struct queue_so_far *queue,
                                uint32_t index)
{
    const struct ittg_submit *submit = &gpu->timeline->submits[index];
    const struct ittg_track *track = &gpu->timeline->tracks[submit->queue];
    const struct ittg_gpu_lull *lulls = track->lulls;
    int64_t start_ns = submit->gpu_begin_ns;
    size_t i = ittg_queue_find_lull(track, MAX(start_ns, queue->free_ns));

    for (; i < track->lull_count && lulls[i].begin_ns <= start_ns; i++)
        start_ns = MIN(lulls[i].end_ns, submit->gpu_end_ns);
    struct ittg_graph_wait wait = wait_to_start(gpu, queue, index, start_ns);
    g_array_append_val(queue->waits, wait);

    for (; i < track->lull_count && lulls[i].end_ns <= submit->gpu_end_ns; i++) {
        wait = ittg_graph_wait_new(lulls[i].begin_ns, lulls[i].end_ns, ITTG_WAIT_UNKNOWN,
                                   ITTG_WAIT_FROM_QUEUE);
        wait.submit = index;
        ittg_graph_wait_set_waker(&wait, submit->thread, wait.end_ns);
        g_array_append_val(queue->waits, wait);
    }
}

static void add_queue_waits(struct ittg_wait_graph *graph, const struct gpu_index *gpu)
{
    const struct ittg_timeline *timeline = graph->timeline;
    struct queue_so_far *queues = g_new0(struct queue_so_far, timeline->track_count);

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct queue_so_far *queue = &queues[submit->queue];
        if (!queue->waits)
            *queue =
                (struct queue_so_far){ittg_graph_waits_new(), timeline->begin_ns, ITTG_NO_INDEX};
        if (submit->gpu_begin_ns != ITTG_NO_TIME) {
            add_waits_of_submit(gpu, queue, i);
            queue->free_ns = MAX(queue->free_ns, submit->gpu_end_ns);
        }
        queue->previous = i;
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
static bool find_recorded_work(const struct gpu_index *gpu, uint32_t thread,
                               struct ittg_graph_wait *wait)
{
    const struct ittg_timeline *timeline = gpu->timeline;
    const struct ittg_gpu_wait *records = timeline->gpu_waits;
    size_t first = first_record_from(timeline, thread, wait->begin_ns);
    size_t end = first_record_from(timeline, thread, wait->begin_ns + 1);

    for (size_t i = first; i < end; i++) {
        if (records[i].for_display)
            wait->kind = ITTG_WAIT_DISPLAY;
        if (records[i].submit != ITTG_NO_INDEX)
            wait->submit = later_of(timeline, wait->submit, gpu->timed[records[i].submit]);
    }
    return first < end;
}

static void find_awaited_work(const struct gpu_index *gpu, uint32_t thread,
                              struct ittg_graph_wait *wait)
{
    const struct ittg_timeline *timeline = gpu->timeline;
    bool recorded = find_recorded_work(gpu, thread, wait), for_gpu = wait->kind == ITTG_WAIT_GPU;

    /* A GL swap submits the work that it shows. */
    if (!for_gpu && wait->span && wait->span->submit != ITTG_NO_INDEX)
        wait->submit = later_of(timeline, wait->submit, gpu->timed[wait->span->submit]);
    /* A present may return before its own work is done, and yet have waited for older work. */
    if (wait->submit != ITTG_NO_INDEX && !for_gpu &&
        timeline->submits[wait->submit].gpu_end_ns > wait->end_ns)
        wait->submit = ITTG_NO_INDEX;
    if (wake_by_work(timeline, wait, wait->submit) || (recorded && for_gpu))
        return;

    int64_t error_ns = for_gpu ? MIN((wait->end_ns - wait->begin_ns) / 8, CLOCK_ERROR_NS) : 0;
    /* Under vsync, work ends in mid-wait by chance. A present for which it matters has a record. */
    int64_t after_ns = for_gpu || !timeline->gpu_wait_count
                           ? wait->begin_ns
                           : MAX(wait->begin_ns, wait->end_ns - ITTG_LAUNCH_NS);
    uint32_t last =
        last_finished(gpu, timeline->tracks[thread].process, after_ns, wait->end_ns + error_ns);
    wait->inferred = wake_by_work(timeline, wait, last);
    wait->submit = wait->inferred ? last : wait->submit;
}

static void list_call(const struct ittg_span *span, enum ittg_wait_kind kind, GArray *waits)
{
    struct ittg_graph_wait wait =
        ittg_graph_wait_new(span->begin_ns, span->end_ns, kind, ITTG_WAIT_FROM_SPAN);

    wait.name = span->name;
    wait.span = span;
    /* A wait that never ended is left out: it would swallow every later frame. */
    if (kind != ITTG_WAIT_KINDS && !span->open)
        g_array_append_val(waits, wait);
}

/* A call with no role, such as a mapping of a buffer, may have a record of a wait all the same. */
static void list_recorded_call(const struct ittg_timeline *timeline,
                               const struct ittg_gpu_wait *record, GArray *waits)
{
    struct ittg_place place = ittg_span_around(timeline, record->thread, record->begin_ns + 1);
    const struct ittg_span *span = ittg_span_at(timeline, place);

    if (span && span->name == record->call)
        list_call(span, ITTG_WAIT_GPU, waits);
}

static void list_records(const struct ittg_timeline *timeline, uint32_t thread, GArray *waits)
{
    size_t end = first_record_from(timeline, thread + 1, INT64_MIN);

    for (size_t i = first_record_from(timeline, thread, INT64_MIN); i < end; i++) {
        const struct ittg_gpu_wait *record = &timeline->gpu_waits[i];
        struct ittg_graph_wait wait = ittg_graph_wait_new(record->begin_ns, record->end_ns,
                                                          ITTG_WAIT_GPU, ITTG_WAIT_FROM_POLLS);
        wait.name = record->call;
        if (record->end_ns > record->begin_ns)
            g_array_append_val(waits, wait);
        else if (!ittg_name_is_wait(&timeline->names[record->call]))
            list_recorded_call(timeline, record, waits);
    }
}

static GArray *list_thread_waits(const struct ittg_timeline *timeline, uint32_t thread)
{
    const struct ittg_track *track = &timeline->tracks[thread];
    GArray *waits = ittg_graph_waits_new();

    list_records(timeline, thread, waits);
    for (uint32_t depth = 0; depth < track->lane_count; depth++) {
        const struct ittg_lane *lane = &track->lanes[depth];
        if (!(lane->categories & ITTG_CATEGORY_BIT(ITTG_CATEGORY_API)))
            continue;
        for (const struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count;
             span++)
            list_call(span, ittg_name_wait_kind(&timeline->names[span->name]), waits);
    }
    return waits;
}

void ittg_graph_add_gpu_waits(struct ittg_wait_graph *graph, GArray **span_waits)
{
    const struct ittg_timeline *timeline = graph->timeline;
    struct gpu_index gpu = {timeline, list_finished_work(timeline), NULL};

    find_timed_work(&gpu);
    add_queue_waits(graph, &gpu);
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (timeline->tracks[t].kind != ITTG_TRACK_THREAD)
            continue;
        GArray *waits = span_waits[t] = list_thread_waits(timeline, t);
        for (guint i = 0; i < waits->len; i++)
            find_awaited_work(&gpu, t, &g_array_index(waits, struct ittg_graph_wait, i));
    }
    g_array_unref(gpu.finished);
    g_free(gpu.timed);
}

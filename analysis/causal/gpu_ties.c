/* What the queues waited for, and which of their work the threads waited for. A capture names no
 * fence or semaphore, so both are told from what ended when. */
#include "analysis/causal/stretch.h"
#include "analysis/query.h"
#include "util/order.h"

#define MOST_QUEUES 16       /* The work of any more counts as untimed. */
#define CLOCK_ERROR_NS 50000 /* Work may seem to end this long after the wait that it ended. */
#define LAUNCH_NS 1000000    /* A queue that starts later than this was held up by something. */
#define CLEAR_BLOCK_NS                                                        \
    50000 /* A shorter block may be chance, and tells nothing about its site. \
           */
#define USUAL_IN_FLIGHT 2
#define MOST_LAG 8 /* In frames. */
#define SITES_PER_CALL 4

struct queue {
    uint32_t track;
    GPtrArray *submits; /* Those with times, whose calls and ends are both in order. */
};

/* A place in the program that waits: the Nth call of a function in a thread's frame. */
struct site {
    unsigned blocks[MOST_QUEUES][MOST_LAG]; /* By how many frames earlier the work was submitted. */
    unsigned votes;                         /* The greatest of those counts, and which it is. */
    unsigned queue;
    unsigned lag;
};

struct call_sites {
    size_t frame; /* Of the last call, and the calls in it so far. */
    unsigned calls;
    struct site sites[SITES_PER_CALL];
};

struct wait {
    const struct ittg_span *span;
    struct ittg_graph_node *node;
    const struct site *site;
    size_t frame;
    bool blocked;
};

struct gpu {
    struct ittg_replay_stretch *stretch;
    struct queue queues[MOST_QUEUES];
    unsigned queue_count;
};

static int compare_gpu_ends(const void *left, const void *right)
{
    const struct ittg_submit *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_COMPARE(a->gpu_end_ns, b->gpu_end_ns);
}

static int compare_calls(const void *left, const void *right)
{
    const struct ittg_submit *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_COMPARE(a->submit_ns, b->submit_ns);
}

/* The queue's last work that was submitted by one time and finished by another; or NULL. */
static const struct ittg_submit *last_work(const struct queue *queue, int64_t submitted_ns,
                                           int64_t finished_ns)
{
    const GPtrArray *all = queue->submits;
    const struct ittg_submit *key =
        &(struct ittg_submit){.submit_ns = submitted_ns + 1, .gpu_end_ns = finished_ns + 1};
    size_t count = ittg_lower_bound(all->pdata, all->len, sizeof(key), &key, compare_calls);

    count = ittg_lower_bound(all->pdata, count, sizeof(key), &key, compare_gpu_ends);
    return count ? all->pdata[count - 1] : NULL;
}

/* The last work of any queue that ended between two times; or NULL. */
static const struct ittg_submit *last_ended(const struct gpu *gpu, int64_t begin_ns, int64_t end_ns,
                                            unsigned *queue)
{
    int64_t error_ns = MIN((end_ns - begin_ns) / 8, CLOCK_ERROR_NS);
    const struct ittg_submit *last = NULL;

    for (unsigned q = 0; q < gpu->queue_count; q++) {
        const struct ittg_submit *work = last_work(&gpu->queues[q], end_ns - 1, end_ns + error_ns);
        if (work && work->gpu_end_ns > (last ? last->gpu_end_ns : begin_ns)) {
            last = work;
            *queue = q;
        }
    }
    return last;
}

static void tie_to_work(const struct gpu *gpu, struct ittg_graph_node *wait,
                        const struct ittg_submit *work, enum ittg_certainty certainty)
{
    if (work)
        ittg_graph_tie(gpu->stretch->graph, wait,
                       (struct ittg_track_time){work->queue, work->gpu_end_ns}, 0, certainty);
}

/* ---- Queues ---- */

static void add_submit(struct gpu *gpu, const struct ittg_submit *submit)
{
    unsigned q = 0;

    while (q < gpu->queue_count && gpu->queues[q].track != submit->queue)
        q++;
    if (q == MOST_QUEUES)
        return;
    if (q == gpu->queue_count)
        gpu->queues[gpu->queue_count++] = (struct queue){submit->queue, g_ptr_array_new()};

    GPtrArray *all = gpu->queues[q].submits;
    if (!all->len || compare_gpu_ends(&all->pdata[all->len - 1], &submit) <= 0)
        g_ptr_array_add(all, (void *)submit);
}

/* It starts once it is submitted and the queue is free, and after any work on another queue that
 * seems to have held it up. */
static void tie_start(const struct gpu *gpu, const struct ittg_submit *work, int64_t free_ns)
{
    struct ittg_replay_stretch *stretch = gpu->stretch;
    struct ittg_track_time call = {work->thread, work->submit_ns};
    int64_t begin_ns = work->gpu_begin_ns, ready_ns = MAX(free_ns, call.ns);
    /* It has a length, so that it comes after the end of the work before. */
    struct ittg_graph_node *start = ittg_graph_add_wait(
        stretch->graph, work->queue, MIN(free_ns, begin_ns), begin_ns + (free_ns >= begin_ns));

    /* In GL the call ends a submission, whose first commands the GPU may have had long before. */
    if (begin_ns < call.ns && call.ns <= work->gpu_end_ns)
        ittg_graph_tie(
            stretch->graph,
            ittg_graph_add_wait(stretch->graph, work->queue, work->gpu_end_ns, work->gpu_end_ns),
            call, 0, ITTG_TIE_CERTAIN);
    if (call.ns <= begin_ns || begin_ns - free_ns > CLOCK_ERROR_NS)
        ittg_graph_tie(stretch->graph, start,
                       (struct ittg_track_time){call.track, MIN(call.ns, begin_ns)}, 0,
                       ITTG_TIE_CERTAIN);
    if (begin_ns <= ready_ns)
        return;

    unsigned queue;
    const struct ittg_submit *other = last_ended(gpu, ready_ns, begin_ns, &queue);
    struct ittg_stretch_frame *frame = &stretch->frames[ittg_stretch_frame_at(stretch, call.ns)];
    if (other && other->queue != work->queue && begin_ns - other->gpu_end_ns <= LAUNCH_NS)
        tie_to_work(gpu, start, other, ITTG_TIE_CERTAIN);
    else if (begin_ns - ready_ns > LAUNCH_NS)
        frame->stalled_ns = MAX(frame->stalled_ns, begin_ns - ready_ns);
}

static void tie_queue(const struct gpu *gpu, const struct queue *queue)
{
    struct ittg_replay_stretch *stretch = gpu->stretch;
    int64_t free_ns = stretch->begin_ns;

    for (guint i = 0; i < queue->submits->len; i++) {
        const struct ittg_submit *work = queue->submits->pdata[i];
        tie_start(gpu, work, free_ns);
        free_ns = work->gpu_end_ns;
    }
}

/* Only a queue that works for most frames is taken to be needed by them. */
static void depend_on_queue(const struct gpu *gpu, const struct queue *queue)
{
    struct ittg_replay_stretch *stretch = gpu->stretch;

    if (2 * (size_t)queue->submits->len <= stretch->frame_count)
        return;
    for (size_t f = 0; f < stretch->frame_count; f++) {
        int64_t end_ns = stretch->frames[f].end.ns;
        const struct ittg_submit *work = last_work(queue, end_ns - 1, INT64_MAX - 1);
        if (!work || work->submit_ns < end_ns - stretch->frames[f].period_ns)
            continue;

        struct ittg_track_time done = {work->queue, work->gpu_end_ns};
        ittg_stretch_depend(stretch, f, done);
        if (work == queue->submits->pdata[queue->submits->len - 1])
            ittg_stretch_depend_last(stretch, f, done);
    }
}

/* ---- Waits of threads ---- */

enum purpose {
    FOR_ALL_WORK, /* As glFinish, a read-back or a wait for idle. */
    FOR_CHOSEN_WORK,
    FOR_DISPLAY,
};

static enum purpose purpose_of(const struct ittg_name *call)
{
    if (call->role != ITTG_ROLE_GPU_WAIT)
        return FOR_DISPLAY;
    return call->flags & ITTG_NAME_WAITS_FOR_ALL_WORK ? FOR_ALL_WORK : FOR_CHOSEN_WORK;
}

static struct site *site_of(GHashTable *calls, uint32_t name, size_t frame)
{
    struct call_sites *call = g_hash_table_lookup(calls, GUINT_TO_POINTER(name));

    if (!call) {
        call = g_new0(struct call_sites, 1);
        g_hash_table_insert(calls, GUINT_TO_POINTER(name), call);
    }
    call->calls = call->frame == frame ? call->calls + 1 : 1;
    call->frame = frame;
    return &call->sites[MIN(call->calls, SITES_PER_CALL) - 1];
}

static void vote(struct site *site, unsigned queue, size_t lag)
{
    if (lag < MOST_LAG && ++site->blocks[queue][lag] > site->votes) {
        site->votes = site->blocks[queue][lag];
        site->queue = queue;
        site->lag = (unsigned)lag;
    }
}

/* Ties a wait to the work that ended it, if any did. */
static void observe(const struct gpu *gpu, struct wait *wait, struct site *site)
{
    struct ittg_replay_stretch *stretch = gpu->stretch;
    struct ittg_stretch_frame *frame = &stretch->frames[wait->frame];
    const struct ittg_span *span = wait->span;
    enum purpose purpose = purpose_of(&stretch->timeline->names[span->name]);
    unsigned queue = 0;
    const struct ittg_submit *work = last_ended(gpu, span->begin_ns, span->end_ns, &queue);
    int64_t rest_ns = MAX(span->end_ns - (work ? work->gpu_end_ns : span->begin_ns), 0);

    wait->site = site;
    wait->blocked = work;
    /* The rest of a wait for a fence is the thread waking, which it is spared if it need not block.
     * That of a present or a read-back may be a copy. */
    if (work)
        ittg_graph_tie(stretch->graph, wait->node,
                       (struct ittg_track_time){work->queue, work->gpu_end_ns},
                       purpose == FOR_CHOSEN_WORK ? rest_ns : 0, ITTG_TIE_CERTAIN);
    if (work && work->gpu_end_ns - span->begin_ns >= CLEAR_BLOCK_NS)
        vote(site, queue, wait->frame - ittg_stretch_frame_at(stretch, work->submit_ns));
    if (purpose == FOR_DISPLAY)
        frame->display_ns += rest_ns;
    if (!work && frame->gpu_sure_ns == ITTG_NO_TIME && purpose != FOR_ALL_WORK)
        frame->untimed_ns += rest_ns;
}

static const struct ittg_submit *work_of_earlier_frame(const struct gpu *gpu, unsigned queue,
                                                       const struct wait *wait, size_t lag)
{
    int64_t begin_ns = wait->span->begin_ns;

    if (queue >= gpu->queue_count || lag > wait->frame)
        return NULL;
    return last_work(&gpu->queues[queue],
                     MIN(gpu->stretch->frames[wait->frame - lag].end.ns - 1, begin_ns), begin_ns);
}

/* Ties a wait to work that had finished already, but may not have once the thread is faster. */
static void foresee(const struct gpu *gpu, const struct wait *wait)
{
    enum purpose purpose = purpose_of(&gpu->stretch->timeline->names[wait->span->name]);
    const struct site *site = wait->site;

    if (purpose == FOR_ALL_WORK) {
        for (unsigned q = 0; q < gpu->queue_count; q++)
            tie_to_work(gpu, wait->node,
                        last_work(&gpu->queues[q], wait->span->begin_ns, wait->span->end_ns),
                        ITTG_TIE_CERTAIN);
    } else if (!wait->blocked && site->votes >= ITTG_LEAST_VOTES) {
        tie_to_work(gpu, wait->node, work_of_earlier_frame(gpu, site->queue, wait, site->lag),
                    ITTG_TIE_CERTAIN);
    } else if (!wait->blocked && purpose == FOR_CHOSEN_WORK) {
        for (unsigned q = 0; q < gpu->queue_count; q++) {
            tie_to_work(gpu, wait->node, work_of_earlier_frame(gpu, q, wait, USUAL_IN_FLIGHT),
                        ITTG_TIE_LIKELY);
            tie_to_work(gpu, wait->node, work_of_earlier_frame(gpu, q, wait, 0), ITTG_TIE_POSSIBLE);
        }
    }
}

ITTG_DEFINE_ORDER(compare_waits, struct wait, ITTG_BY(span->begin_ns))

/* Outer lanes come first, so where waits nest the outer one counts. */
static GArray *list_waits(const struct ittg_replay_stretch *stretch, uint32_t thread)
{
    const struct ittg_track *track = &stretch->timeline->tracks[thread];
    GArray *waits = g_array_new(false, false, sizeof(struct wait));

    for (uint32_t l = 0; l < track->lane_count; l++) {
        struct ittg_lane lane =
            ittg_lane_between(&track->lanes[l], stretch->begin_ns, stretch->end_ns);
        for (size_t i = 0; i < lane.span_count; i++) {
            struct wait wait = {.span = &lane.spans[i]};
            if (!ittg_name_is_wait(&stretch->timeline->names[wait.span->name]))
                continue;
            wait.frame = ittg_stretch_frame_at(stretch, wait.span->begin_ns);
            wait.node =
                ittg_graph_add_wait(stretch->graph, thread, wait.span->begin_ns, wait.span->end_ns);
            if (wait.node)
                g_array_append_val(waits, wait);
        }
    }
    g_array_sort(waits, compare_waits);
    return waits;
}

static void tie_thread(const struct gpu *gpu, uint32_t thread)
{
    g_autoptr(GArray) waits = list_waits(gpu->stretch, thread);
    g_autoptr(GHashTable) calls = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint i = 0; i < waits->len; i++) {
        struct wait *wait = &g_array_index(waits, struct wait, i);
        observe(gpu, wait, site_of(calls, wait->span->name, wait->frame));
    }
    for (guint i = 0; i < waits->len; i++)
        foresee(gpu, &g_array_index(waits, struct wait, i));
}

void ittg_tie_gpu(struct ittg_replay_stretch *stretch)
{
    const struct ittg_timeline *timeline = stretch->timeline;
    struct gpu gpu = {.stretch = stretch};
    size_t track, tracks_end = ittg_process_tracks(timeline, stretch->process, &track);
    size_t submits_end = ittg_timeline_find_submit(timeline, stretch->end_ns);

    for (size_t i = ittg_timeline_find_submit(timeline, stretch->begin_ns); i < submits_end; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (submit->gpu_begin_ns != ITTG_NO_TIME &&
            timeline->tracks[submit->thread].process == stretch->process)
            add_submit(&gpu, submit);
    }
    for (; track < tracks_end; track++) {
        if (timeline->tracks[track].kind == ITTG_TRACK_THREAD)
            tie_thread(&gpu, (uint32_t)track);
    }
    for (unsigned q = 0; q < gpu.queue_count; q++) {
        tie_queue(&gpu, &gpu.queues[q]);
        depend_on_queue(&gpu, &gpu.queues[q]);
    }
    for (unsigned q = 0; q < gpu.queue_count; q++)
        g_ptr_array_unref(gpu.queues[q].submits);
}

/*
 * Puts the threads' waits into the schedule. The wait graph says what ended each. What is decided
 * here is whether that would still hold the thread up if the frames came sooner: a tie to a thread
 * that goes its own way, such as by a timer, would hold the waiter back for ever after.
 */
#include "analysis/causal/jobs.h"
#include "analysis/query.h"
#include "analysis/wait_kind.h"
#include "util/order.h"

#define LONG_PART 20 /* A wait of this part of a frame is long. */
#define SMALL_PART 10

/* Counts the frames in which something happens, given them in order. */
struct tally {
    size_t frames;
    size_t past_last;
};

struct tied_thread {
    size_t first_wait, waits_end; /* Those in the stretch. */
    GArray *jobs;
    size_t answers;       /* Its jobs that woke the thread that had given them. */
    struct tally holds;   /* It kept the thread that is being looked at waiting for long. */
    struct tally feeds;   /* It gave a job that the frames needed. */
    struct tally follows; /* It was given a job that is in step. */
};

struct threads {
    struct ittg_replay_stretch *stretch;
    const struct ittg_wait_graph *graph;
    struct tied_thread *all; /* By actor, as is `leads`. */
    bool *leads;
    int64_t long_ns;
};

static void count_frame(const struct threads *threads, struct tally *tally, int64_t ns)
{
    size_t frame = ittg_stretch_frame_at(threads->stretch, ns);

    tally->frames += frame >= tally->past_last;
    tally->past_last = MAX(tally->past_last, frame + 1);
}

static bool in_most_frames(const struct threads *threads, const struct tally *tally)
{
    return 2 * tally->frames >= threads->stretch->frame_count;
}

/* Two stages of nearly the same speed seldom block on each other, and hardly ever rest. */
static bool is_regular(const struct threads *threads, uint32_t thread, const struct tally *tally)
{
    const struct ittg_replay_stretch *stretch = threads->stretch;

    return in_most_frames(threads, tally) ||
           (SMALL_PART * tally->frames >= stretch->frame_count &&
            ittg_actor_waited_ns(&threads->graph->actors[thread], stretch->begin_ns,
                                 stretch->end_ns) <
                (stretch->end_ns - stretch->begin_ns) / SMALL_PART);
}

static struct ittg_moment wake_of(const struct ittg_graph_wait *wait)
{
    return (struct ittg_moment){wait->waker, wait->woken_ns};
}

/* ---- Jobs ---- */

static bool is_ended_by_thread(const struct threads *threads, const struct ittg_graph_wait *wait)
{
    return wait->waker != ITTG_NO_INDEX && threads->all[wait->waker].jobs;
}

/* A long wait for the same holder in most frames is no accident. Nor is one for an object of
 * unknown kind that its waker released on going idle. */
static bool begins_job(const struct threads *threads, const struct ittg_graph_wait *wait)
{
    if (!is_ended_by_thread(threads, wait))
        return false;
    if (!wait->incidental)
        return true;
    if (wait->source == ITTG_WAIT_FROM_RECORD && wait->woken_ns - wait->begin_ns < threads->long_ns)
        return false;

    const struct ittg_actor *waker = &threads->graph->actors[wait->waker];
    return in_most_frames(threads, &threads->all[wait->waker].holds) ||
           (wait->source != ITTG_WAIT_FROM_RECORD &&
            2 * ittg_actor_waited_ns(waker, wait->woken_ns, wait->woken_ns + threads->long_ns) >
                threads->long_ns);
}

static void list_jobs(const struct threads *threads, uint32_t index)
{
    const struct tied_thread *thread = &threads->all[index];
    const struct ittg_graph_wait *waits = threads->graph->actors[index].waits;
    struct ittg_replay_job job = {index, INT64_MIN, .needed_ns = ITTG_NO_TIME};

    for (size_t i = thread->first_wait; i < thread->waits_end; i++) {
        if (waits[i].waker != ITTG_NO_INDEX)
            threads->all[waits[i].waker].holds = (struct tally){0};
    }
    for (size_t i = thread->first_wait; i < thread->waits_end; i++) {
        if (waits[i].incidental && waits[i].woken_ns - waits[i].begin_ns >= threads->long_ns &&
            waits[i].waker != ITTG_NO_INDEX)
            count_frame(threads, &threads->all[waits[i].waker].holds, waits[i].woken_ns);
    }
    for (size_t i = thread->first_wait; i < thread->waits_end; i++) {
        if (!begins_job(threads, &waits[i]))
            continue;
        int64_t length_ns = job.wait ? ittg_actor_worked_ns(&threads->graph->actors[index],
                                                            job.begin_ns, waits[i].begin_ns)
                                     : 0;
        job.end_ns = waits[i].begin_ns;
        g_array_append_val(thread->jobs, job);
        job.begin_ns = waits[i].end_ns;
        job.end_ns = job.begin_ns + length_ns;
        job.wait = &waits[i];
    }
    g_array_append_val(thread->jobs, job);
}

static struct ittg_replay_job *job_at(const struct threads *threads, struct ittg_moment moment)
{
    const GArray *jobs = threads->all[moment.actor].jobs;
    struct ittg_replay_job *all = (struct ittg_replay_job *)jobs->data;

    return &all[ITTG_FIRST_AT_LEAST(all, jobs->len, begin_ns, moment.ns + 1) - 1];
}

static int compare_begins(const void *left, const void *right)
{
    const struct ittg_replay_job *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_BY(begin_ns);
}

/* All the jobs that follow a wait, by their begins. */
static GPtrArray *link_jobs(const struct threads *threads)
{
    const struct ittg_cast *cast = threads->stretch->cast;
    GPtrArray *all = g_ptr_array_new();

    for (uint32_t t = 0; t < cast->count; t++) {
        const GArray *jobs = threads->all[cast->actors[t]].jobs;
        for (guint i = 1; jobs && i < jobs->len; i++) {
            struct ittg_replay_job *job = &g_array_index(jobs, struct ittg_replay_job, i);
            job->giver = job_at(threads, wake_of(job->wait));
            g_ptr_array_add(all, job);
            if (job->giver->wait && job->giver->wait->waker == job->thread)
                threads->all[job->giver->thread].answers++;
        }
    }
    g_ptr_array_sort(all, compare_begins);
    return all;
}

/* ---- Which jobs the frames need, and which follow them ---- */

static bool is_needed(const struct ittg_replay_job *job)
{
    return job->needed_ns != ITTG_NO_TIME;
}

static void need_job(struct ittg_replay_job *job, int64_t ns)
{
    for (; !is_needed(job) && job->wait; job = job->giver) {
        job->needed_ns = ns;
        ns = job->wait->woken_ns;
    }
    job->needed_ns = MAX(job->needed_ns, ns);
}

static void need(const struct threads *threads, struct ittg_moment moment)
{
    if (threads->all[moment.actor].jobs)
        need_job(job_at(threads, moment), moment.ns);
}

static void find_needed_jobs(const struct threads *threads, const GPtrArray *jobs)
{
    const struct ittg_replay_stretch *stretch = threads->stretch;
    const struct ittg_timeline *timeline = stretch->timeline;

    for (size_t f = 0; f < stretch->frame_count; f++)
        need(threads, stretch->frames[f].end);
    for (size_t i = ittg_timeline_find_submit(timeline, stretch->begin_ns);
         i < timeline->submit_count && timeline->submits[i].submit_ns < stretch->end_ns; i++)
        need(threads,
             (struct ittg_moment){timeline->submits[i].thread, timeline->submits[i].submit_ns});
    for (guint i = 0; i < jobs->len; i++) {
        const struct ittg_replay_job *job = jobs->pdata[i];
        if (is_needed(job))
            count_frame(threads, &threads->all[job->giver->thread].feeds, job->begin_ns);
    }
}

/* A server's jobs for its other clients are not in step, though it feeds the frames too. */
static void find_jobs_in_step(const struct threads *threads, const GPtrArray *jobs)
{
    for (guint i = 0; i < jobs->len; i++) {
        struct ittg_replay_job *job = jobs->pdata[i];
        const struct ittg_replay_job *giver = job->giver;

        job->in_step = threads->leads[giver->thread] || giver->in_step ||
                       (is_needed(giver) &&
                        is_regular(threads, giver->thread, &threads->all[giver->thread].feeds));
        if (job->in_step)
            count_frame(threads, &threads->all[job->thread].follows, job->begin_ns);
    }

    /* A wait with no tie lasts from whenever its thread reaches it, so what leads up to it counts.
     */
    for (guint i = jobs->len; i-- > 0;) {
        struct ittg_replay_job *job = jobs->pdata[i];
        if (is_needed(job) && !job->in_step)
            need_job(job - 1, job->wait->begin_ns);
    }
}

/* ---- Ties ---- */

/* A server takes its clients' brief requests in whatever order they come. */
static bool may_overtake(const struct threads *threads, const struct ittg_replay_job *job)
{
    const struct tied_thread *server = &threads->all[job->thread];
    const struct ittg_replay_job *before = job - 1;

    return !threads->leads[job->thread] && SMALL_PART * server->answers >= server->jobs->len &&
           before->wait && before->wait->waker != job->wait->waker &&
           before->end_ns - before->begin_ns < threads->long_ns;
}

static void tie_job(const struct threads *threads, const struct ittg_replay_job *job)
{
    struct ittg_replay_stretch *stretch = threads->stretch;

    if (job->in_step && (ittg_graph_wait_starts_thread(job->wait) || may_overtake(threads, job)))
        ittg_schedule_reorder(job->node);
    if (job->in_step)
        ittg_schedule_tie(stretch->schedule, job->node, wake_of(job->wait), ITTG_UNTIL_WAIT_END,
                          ITTG_TIE_CERTAIN);
    else if (is_needed(job))
        ittg_schedule_tie_length(stretch->schedule, job->node, wake_of(job->wait));
    else
        ittg_schedule_skip_wait(job->node);
}

static void tie_to_work(struct ittg_replay_stretch *stretch, const struct ittg_graph_wait *wait,
                        struct ittg_schedule_node *node, uint32_t submit)
{
    const struct ittg_submit *work =
        submit == ITTG_NO_INDEX ? NULL : &stretch->timeline->submits[submit];

    if (work && work->gpu_end_ns != ITTG_NO_TIME && work->gpu_end_ns <= wait->end_ns)
        ittg_schedule_tie(stretch->schedule, node, ittg_submit_done(work), 0, ITTG_TIE_CERTAIN);
}

/* The call needs all the work that it is on record as awaiting, even what was finished already. */
static void tie_to_gpu(struct ittg_replay_stretch *stretch, uint32_t thread,
                       const struct ittg_graph_wait *wait, struct ittg_schedule_node *node)
{
    const struct ittg_timeline *timeline = stretch->timeline;
    const struct ittg_gpu_wait *records = timeline->gpu_waits;
    size_t first = ITTG_FIRST_AT_LEAST(records, timeline->gpu_wait_count, thread, thread);
    size_t end = ITTG_FIRST_AT_LEAST(records, timeline->gpu_wait_count, thread, thread + 1);
    /* The rest of a present or a read-back may be a copy. That of a fence's wait is waking. */
    bool copies = wait->kind == ITTG_WAIT_DISPLAY ||
                  (wait->source == ITTG_WAIT_FROM_SPAN &&
                   timeline->names[wait->name].flags & ITTG_NAME_WAITS_FOR_ALL_WORK);

    if (wait->waker != ITTG_NO_INDEX)
        ittg_schedule_tie(stretch->schedule, node, wake_of(wait), copies ? 0 : ITTG_UNTIL_WAIT_END,
                          ITTG_TIE_CERTAIN);
    tie_to_work(stretch, wait, node, wait->submit);
    if (first == end)
        return;
    for (size_t i =
             first + ITTG_FIRST_AT_LEAST(&records[first], end - first, begin_ns, wait->begin_ns);
         i < end && records[i].begin_ns < MAX(wait->end_ns, wait->begin_ns + 1); i++)
        tie_to_work(stretch, wait, node, records[i].submit);
}

/* A sleep or a file takes its time. Anything else may be a thread that has nothing to do. */
static bool may_be_idle(const struct ittg_graph_wait *wait, bool leads)
{
    if (wait->source == ITTG_WAIT_FROM_RECORD && wait->recorded->flags & ITTG_WAIT_TIMED_OUT)
        return true;
    return !leads && wait->kind != ITTG_WAIT_SLEEP && wait->kind != ITTG_WAIT_CLOCK_SPIN &&
           !ittg_wait_kinds[wait->kind].on_file;
}

/* Notes the time that no actor accounts for, from which pace.c tells a display or a limiter. */
static void note_idle_time(struct ittg_replay_stretch *stretch, const struct ittg_graph_wait *wait)
{
    struct ittg_stretch_frame *frame =
        &stretch->frames[ittg_stretch_frame_at(stretch, wait->begin_ns)];
    int64_t rest_ns = wait->end_ns - wait->woken_ns;
    bool is_call = wait->kind == ITTG_WAIT_GPU || wait->kind == ITTG_WAIT_DISPLAY;

    if (wait->kind == ITTG_WAIT_DISPLAY)
        frame->display_ns += rest_ns;
    if (wait->waker != ITTG_NO_INDEX || ittg_wait_kinds[wait->kind].on_file)
        return;
    if (!is_call)
        frame->asleep_ns += rest_ns;
    else if (frame->gpu_sure_ns == ITTG_NO_TIME &&
             !(wait->name != ITTG_NO_INDEX &&
               stretch->timeline->names[wait->name].flags & ITTG_NAME_WAITS_FOR_ALL_WORK))
        frame->untimed_ns += rest_ns;
}

static void tie_waits(const struct threads *threads, uint32_t index)
{
    struct ittg_replay_stretch *stretch = threads->stretch;
    const struct tied_thread *thread = &threads->all[index];
    struct ittg_replay_job *job = (struct ittg_replay_job *)thread->jobs->data,
                           *last = job + thread->jobs->len - 1;
    bool leads = threads->leads[index], paces = leads || is_regular(threads, index, &thread->feeds);

    for (size_t i = thread->first_wait; i < thread->waits_end; i++) {
        const struct ittg_graph_wait *wait = &threads->graph->actors[index].waits[i];
        struct ittg_schedule_node *node =
            ittg_schedule_add_wait(stretch->schedule, index, wait->begin_ns, wait->end_ns);
        bool is_before_job = job < last && job[1].wait == wait;

        job += is_before_job;
        if (!node)
            continue;
        bool needed = job->needed_ns >= wait->end_ns;
        if (is_before_job) {
            job->node = node;
            tie_job(threads, job);
        } else if (is_ended_by_thread(threads, wait)) {
            ittg_schedule_tie_length(stretch->schedule, node, wake_of(wait));
        } else if (wait->waker != ITTG_NO_INDEX || wait->kind == ITTG_WAIT_GPU ||
                   wait->kind == ITTG_WAIT_DISPLAY) {
            tie_to_gpu(stretch, index, wait, node);
        } else if (!needed && may_be_idle(wait, leads)) {
            ittg_schedule_skip_wait(node);
            job->end_ns = MIN(job->end_ns, wait->begin_ns);
            continue;
        }
        if (leads || (paces && needed))
            note_idle_time(stretch, wait);
        if (wait->inferred && (leads || needed || job->in_step))
            stretch->inferred_ties++;
    }
}

/* A thread that is given work in most frames is a stage of them. They may never have waited for it,
 * but they cannot run far ahead of it. */
static void depend_on_stage(const struct threads *threads, const GArray *jobs)
{
    struct ittg_replay_stretch *stretch = threads->stretch;
    size_t later_frame = SIZE_MAX;

    for (guint i = jobs->len; i-- > 1;) {
        const struct ittg_replay_job *job = &g_array_index(jobs, struct ittg_replay_job, i);
        struct ittg_moment done = {job->thread, job->end_ns};
        size_t frame = ittg_stretch_frame_at(stretch, job->begin_ns);
        if (!job->in_step || frame == later_frame || job->begin_ns >= stretch->end_ns)
            continue;
        if (later_frame == SIZE_MAX)
            ittg_stretch_depend_last(stretch, frame, done);
        ittg_stretch_depend(stretch, frame, done);
        later_frame = frame;
    }
}

/* ---- All threads ---- */

/* The first wait after the stretch is among them, since it ends the last job. */
static struct tied_thread new_thread(const struct ittg_replay_stretch *stretch,
                                     const struct ittg_actor *actor)
{
    return (struct tied_thread){
        ittg_actor_find_wait(actor, stretch->begin_ns),
        MIN(ittg_actor_find_wait(actor, stretch->end_ns) + 1, actor->wait_count),
        .jobs = g_array_new(false, false, sizeof(struct ittg_replay_job)),
    };
}

void ittg_tie_threads(struct ittg_replay_stretch *stretch)
{
    const struct ittg_cast *cast = stretch->cast;
    const struct ittg_wait_graph *graph = cast->graph;
    struct tied_thread *all = g_new0(struct tied_thread, graph->actor_count);
    bool *leads = g_new0(bool, graph->actor_count);
    uint32_t *indexes = g_new(uint32_t, cast->count);
    int64_t period_ns = (stretch->end_ns - stretch->begin_ns) / (int64_t)stretch->frame_count;
    const struct threads threads = {stretch, graph, all, leads, MAX(period_ns / LONG_PART, 1)};
    uint32_t count = 0;

    for (size_t f = 0; f < stretch->frame_count; f++)
        leads[stretch->frames[f].end.actor] = true;
    for (const uint32_t *actor = cast->actors; actor < cast->actors + cast->count; actor++) {
        if (!ittg_actor_is_queue(graph, *actor))
            all[indexes[count++] = *actor] = new_thread(stretch, &graph->actors[*actor]);
    }
    for (uint32_t i = 0; i < count; i++)
        list_jobs(&threads, indexes[i]);

    g_autoptr(GPtrArray) jobs = link_jobs(&threads);
    find_needed_jobs(&threads, jobs);
    find_jobs_in_step(&threads, jobs);
    for (uint32_t i = 0; i < count; i++)
        tie_waits(&threads, indexes[i]);
    ittg_tie_pools(stretch, jobs, leads);
    for (uint32_t i = 0; i < count; i++) {
        const struct tied_thread *thread = &all[indexes[i]];
        if (!leads[indexes[i]] && is_regular(&threads, indexes[i], &thread->follows))
            depend_on_stage(&threads, thread->jobs);
        g_array_unref(thread->jobs);
    }
    g_free(all);
    g_free(leads);
    g_free(indexes);
}

/*
 * What threads waited for each other: as ITT synchronisation objects tell, and else from timing.
 *
 * A thread that ends frames leads. The outermost spans of any other are its jobs, and it is taken
 * to be idle in the longer gaps between them.
 */
#include "analysis/causal/sleeps.h"
#include "analysis/profile.h"
#include "analysis/query.h"
#include "util/order.h"

#define IDLE_PART 50 /* Nor is a gap idle if it is under this part of a frame. */
#define LEAST_LOCK_WAIT_NS 2000
#define STALL_NS 1000000
#define VOTE_PART 20 /* Blocks in less than this part of a site's visits may be chance. */

struct thread_role {
    bool leads;
    bool in_step; /* It does a set piece of each frame's work. */
    struct ittg_lane jobs;
    size_t wakings;    /* How often the leader was waiting for it. */
    int64_t rested_ns; /* In all its waits and idle gaps. */
};

/* A wait of one thread's that something on another ended. */
struct handover {
    uint32_t waiter;
    struct ittg_track_time from;
    struct ittg_graph_node *wait;
    int64_t end_ns;
    bool last; /* Of those that the wait has. */
};

/* A vote that a site waits for a worker, whose job ended while the leader was blocked there. */
struct vote {
    uint32_t site;
    uint32_t worker;
};

struct threads {
    struct ittg_replay_stretch *stretch;
    size_t first, end;       /* The process's tracks. */
    struct thread_role *all; /* By track, from `first`. */
    GArray *job_ends;        /* Of struct ittg_track_time, by time. */
    GArray *handovers;
    GArray *votes;
    int64_t idle_ns; /* The shortest gap that is idle. */
};

static struct thread_role *thread_of(const struct threads *threads, size_t track)
{
    return &threads->all[track - threads->first];
}

ITTG_DEFINE_ORDER(compare_moments, struct ittg_track_time, ITTG_BY(ns))

/* How many jobs had ended by the time. */
static size_t jobs_ended(const struct threads *threads, int64_t ns)
{
    const struct ittg_track_time key = {.ns = ns + 1};
    return ittg_lower_bound(threads->job_ends->data, threads->job_ends->len, sizeof(key), &key,
                            compare_moments);
}

static struct ittg_track_time job_end(const struct threads *threads, size_t index)
{
    return g_array_index(threads->job_ends, struct ittg_track_time, index);
}

/* From context switches; ITTG_NO_TIME without them. */
static int64_t blocked_ns(const struct threads *threads, struct ittg_track_range within)
{
    struct ittg_state_times times =
        ittg_profile_state_times(ittg_profile_thread_of(threads->stretch->timeline, within.track),
                                 within.begin_ns, within.end_ns);
    return 2 * times.known_ns > within.end_ns - within.begin_ns ? times.ns[ITTG_STATE_BLOCKED]
                                                                : ITTG_NO_TIME;
}

/* ---- Jobs ---- */

/* A span around the thread's whole loop is no job. */
static void find_jobs(struct threads *threads, uint32_t track)
{
    const struct ittg_replay_stretch *stretch = threads->stretch;
    const struct ittg_track *spans = &stretch->timeline->tracks[track];
    struct ittg_lane jobs = {0};

    for (uint32_t l = 0; l < spans->lane_count; l++) {
        jobs = ittg_lane_between(&spans->lanes[l], stretch->begin_ns, stretch->end_ns);
        if (jobs.span_count != 1 ||
            2 * (jobs.spans->end_ns - jobs.spans->begin_ns) < stretch->end_ns - stretch->begin_ns)
            break;
    }
    thread_of(threads, track)->jobs = jobs;
    for (size_t i = 0; i < jobs.span_count; i++) {
        struct ittg_track_time end = {track, jobs.spans[i].end_ns};
        g_array_append_val(threads->job_ends, end);
    }
}

static size_t jobs_per_frame(const struct ittg_replay_stretch *stretch,
                             const struct ittg_lane *jobs)
{
    return (jobs->span_count + stretch->frame_count / 2) / MAX(stretch->frame_count, 1);
}

/* Whether it begins the same number of jobs in four frames of five; or, as in a job system, any
 * number that are over by the frame's end in nineteen of twenty. */
static bool works_by_frame(const struct ittg_replay_stretch *stretch, const struct ittg_lane *jobs)
{
    size_t usual = jobs_per_frame(stretch, jobs), alike = 0, contained = 0, next = 0;

    for (size_t f = 0; usual && f < stretch->frame_count; f++) {
        size_t first = next;
        while (next < jobs->span_count && jobs->spans[next].begin_ns < stretch->frames[f].end.ns)
            next++;
        alike += next - first == usual;
        contained += next > first && jobs->spans[next - 1].end_ns < stretch->frames[f].end.ns;
    }
    return 5 * alike >= 4 * stretch->frame_count || 20 * contained >= 19 * stretch->frame_count;
}

static void depend_on_jobs(const struct threads *threads, uint32_t track)
{
    const struct ittg_lane *jobs = &thread_of(threads, track)->jobs;

    for (size_t i = 0; i < jobs->span_count; i++) {
        size_t frame = ittg_stretch_frame_at(threads->stretch, jobs->spans[i].begin_ns);
        struct ittg_track_time done = {track, jobs->spans[i].end_ns};
        bool is_last = i + 1 == jobs->span_count;

        if (is_last ||
            ittg_stretch_frame_at(threads->stretch, jobs->spans[i + 1].begin_ns) != frame)
            ittg_stretch_depend(threads->stretch, frame, done);
        if (is_last)
            ittg_stretch_depend_last(threads->stretch, frame, done);
    }
}

/* Whether the job is its thread's last to end by the time. Its earlier ones tell nothing more. */
static bool is_last_by(const struct threads *threads, struct ittg_track_time done, int64_t ns)
{
    const struct ittg_lane *jobs = &thread_of(threads, done.track)->jobs;
    size_t next = ittg_lane_find_span(jobs, 0, done.ns + 1);

    return next == jobs->span_count || jobs->spans[next].end_ns > ns;
}

static void vote_for_join(const struct threads *threads, struct ittg_track_range wait,
                          uint32_t site)
{
    for (size_t ended = jobs_ended(threads, wait.end_ns);
         ended && job_end(threads, ended - 1).ns > wait.begin_ns; ended--) {
        struct ittg_track_time done = job_end(threads, ended - 1);
        struct vote vote = {site, done.track};
        if (is_last_by(threads, done, wait.end_ns))
            g_array_append_val(threads->votes, vote);
    }
}

/* ---- Synchronisation objects ---- */

/* As a barrier or a count of jobs is, and a mutex is not. */
static bool released_at_job_end(const struct threads *threads, struct ittg_track_time release)
{
    const struct ittg_lane *jobs = &thread_of(threads, release.track)->jobs;
    size_t job = ittg_lane_find_span(jobs, 0, release.ns - ITTG_WAKE_NS);

    return job < jobs->span_count && jobs->spans[job].end_ns <= release.ns + ITTG_WAKE_NS;
}

static struct ittg_graph_node *add_wait(const struct threads *threads, struct ittg_track_range wait)
{
    struct ittg_graph_node *node =
        ittg_graph_add_wait(threads->stretch->graph, wait.track, wait.begin_ns, wait.end_ns);

    if (node)
        thread_of(threads, wait.track)->rested_ns += MIN(wait.end_ns, threads->stretch->end_ns) -
                                                     MAX(wait.begin_ns, threads->stretch->begin_ns);
    return node;
}

static const struct ittg_link *release_of(const struct ittg_timeline *timeline,
                                          const struct ittg_span *wait)
{
    for (size_t i = ittg_timeline_find_link(timeline, wait->end_ns);
         i < timeline->link_count && timeline->links[i].to_ns == wait->end_ns; i++) {
        const struct ittg_link *link = &timeline->links[i];
        const struct ittg_track *to = &timeline->tracks[link->to.track];
        if (link->to.lane < to->lane_count &&
            &to->lanes[link->to.lane].spans[link->to.index] == wait)
            return link;
    }
    return NULL;
}

/* Those with no release are kept for later, when what the leader waited for is known. */
static void add_lock_waits(struct threads *threads, const struct ittg_track *track,
                           GArray *unreleased)
{
    const struct ittg_replay_stretch *stretch = threads->stretch;

    for (uint32_t l = 0; l < track->lane_count; l++) {
        struct ittg_lane lane =
            ittg_lane_between(&track->lanes[l], stretch->begin_ns, stretch->end_ns);
        for (size_t i = 0; i < lane.span_count; i++) {
            const struct ittg_span *span = &lane.spans[i];
            const struct ittg_link *link = release_of(stretch->timeline, span);
            struct ittg_track_range wait = {track->thread, span->begin_ns, span->end_ns};
            bool released =
                link && link->from.track >= threads->first && link->from.track < threads->end;

            if (wait.end_ns - wait.begin_ns < LEAST_LOCK_WAIT_NS)
                continue;
            if (!released) {
                g_array_append_val(unreleased, wait);
                continue;
            }
            struct handover handover = {wait.track,
                                        {link->from.track, link->from_ns},
                                        add_wait(threads, wait),
                                        wait.end_ns,
                                        true};
            if (!handover.wait)
                continue;
            g_array_append_val(threads->handovers, handover);
            thread_of(threads, link->from.track)->wakings += thread_of(threads, wait.track)->leads;
            if (thread_of(threads, wait.track)->leads &&
                released_at_job_end(threads, handover.from))
                vote_for_join(threads, wait, ITTG_END_SITE(span));
        }
    }
}

/* ---- A leader that blocks, untraced, for other threads' jobs ---- */

/* `gap` is a time in which the leader recorded nothing. It waited there if it went on just after a
 * job ended, and if it slept as far as is known. */
static void find_join(struct threads *threads, struct ittg_track_range gap, uint32_t site)
{
    struct ittg_replay_stretch *stretch = threads->stretch;
    size_t ended = jobs_ended(threads, gap.end_ns);
    if (!ended)
        return;

    int64_t last_ns = job_end(threads, ended - 1).ns, most_ns = last_ns - gap.begin_ns;
    int64_t slept_ns = blocked_ns(threads, gap);
    if (slept_ns == ITTG_NO_TIME)
        slept_ns = stretch->frames[ittg_stretch_frame_at(stretch, gap.begin_ns)].asleep_ns;
    bool known = slept_ns != ITTG_NO_TIME;
    if (most_ns <= 0 || gap.end_ns - last_ns > MAX(ITTG_WAKE_NS, known ? most_ns / 8 : 0) ||
        (known && slept_ns < most_ns / 4))
        return;

    gap.begin_ns = known ? MAX(gap.begin_ns, last_ns - slept_ns) : gap.begin_ns;
    struct handover handover = {gap.track, .wait = add_wait(threads, gap), .end_ns = gap.end_ns,
                                .last = true};
    if (!handover.wait)
        return;
    ittg_stretch_explain_sleep(stretch, gap);
    vote_for_join(threads, gap, site);
    thread_of(threads, job_end(threads, ended - 1).track)->wakings++;
    for (; ended && job_end(threads, ended - 1).ns > gap.begin_ns; ended--) {
        handover.from = job_end(threads, ended - 1);
        if (is_last_by(threads, handover.from, gap.end_ns))
            g_array_append_val(threads->handovers, handover);
        handover.last = false;
    }
}

static void find_joins(struct threads *threads, uint32_t leader, const GArray *visits)
{
    const struct ittg_visit *all = (const struct ittg_visit *)visits->data;

    for (guint i = 1; i < visits->len; i++) {
        if (all[i].ns - all[i - 1].ns >= ITTG_LEAST_IDLE_NS)
            find_join(threads, (struct ittg_track_range){leader, all[i - 1].ns, all[i].ns},
                      all[i].site);
    }
}

ITTG_DEFINE_ORDER(compare_votes, struct vote, ITTG_BY(site) ?: ITTG_BY(worker))

/* Leaves one of each that is common enough, for the workers that are in step. */
static void sift_votes(const struct threads *threads, const GArray *visits)
{
    g_autoptr(GHashTable) counts = ittg_count_visits(visits);
    guint kept = 0, alike = 0;
    struct vote last = {0};

    g_array_sort(threads->votes, compare_votes);
    struct vote *all = (struct vote *)threads->votes->data;
    for (guint i = 0; i < threads->votes->len; i++) {
        alike = compare_votes(&last, &all[i]) == 0 ? alike + 1 : 1;
        last = all[i];
        guint visited = GPOINTER_TO_UINT(g_hash_table_lookup(counts, GUINT_TO_POINTER(last.site)));
        if (alike == MAX(ITTG_LEAST_VOTES, visited / VOTE_PART) &&
            thread_of(threads, last.worker)->in_step)
            all[kept++] = last;
    }
    g_array_set_size(threads->votes, kept);
}

/* Where the leader blocked for a worker in some frames, it needs that worker's job in all. */
static void foresee_joins(const struct threads *threads, uint32_t leader, const GArray *visits)
{
    struct ittg_graph *graph = threads->stretch->graph;

    if (threads->votes->len)
        sift_votes(threads, visits);
    const struct vote *all = (const struct vote *)threads->votes->data;
    for (guint e = 0, count = threads->votes->len; count && e < visits->len; e++) {
        const struct ittg_visit *visit = &g_array_index(visits, struct ittg_visit, e);
        const struct vote key = {visit->site, 0};

        for (size_t w = ittg_lower_bound(all, count, sizeof(key), &key, compare_votes);
             w < count && all[w].site == visit->site; w++) {
            const struct ittg_lane *jobs = &thread_of(threads, all[w].worker)->jobs;
            size_t done = ittg_lane_find_span(jobs, 0, visit->ns + 1);
            if (done && jobs->span_count)
                ittg_graph_tie(
                    graph, ittg_graph_add_wait(graph, leader, visit->ns, visit->ns),
                    (struct ittg_track_time){all[w].worker, jobs->spans[done - 1].end_ns}, 0,
                    ITTG_TIE_CERTAIN);
        }
    }
}

/* ---- Other threads, idle until they are given work ---- */

/* The work came from the leader; or, if that was waiting, from the last job that had ended since.
 */
static void tie_idle(const struct threads *threads, struct ittg_track_range idle)
{
    struct ittg_replay_stretch *stretch = threads->stretch;
    struct ittg_stretch_frame *frame =
        &stretch->frames[ittg_stretch_frame_at(stretch, idle.end_ns)];
    struct ittg_track_time from = {frame->end.track, idle.end_ns};
    struct ittg_graph_node *wait = add_wait(threads, idle);
    size_t ended = jobs_ended(threads, idle.end_ns);

    if (!wait || thread_of(threads, idle.track)->leads)
        return;
    from.ns = ittg_graph_last_worked_ns(stretch->graph, from);
    if (ended && job_end(threads, ended - 1).ns > MAX(from.ns, idle.begin_ns) &&
        idle.end_ns - job_end(threads, ended - 1).ns <= ITTG_WAKE_NS)
        from = job_end(threads, ended - 1);
    ittg_graph_tie(stretch->graph, wait, from, 0, ITTG_TIE_CERTAIN);

    int64_t late_ns = idle.end_ns - MAX(from.ns, idle.begin_ns);
    if (late_ns > STALL_NS && thread_of(threads, idle.track)->in_step)
        frame->stalled_ns = MAX(frame->stalled_ns, late_ns);
}

/* A gap that holds a traced wait is left alone: what is around that wait is work. */
static void tie_gaps(const struct threads *threads, uint32_t track)
{
    const struct ittg_lane *jobs = &thread_of(threads, track)->jobs;

    for (size_t i = 0; i < jobs->span_count; i++) {
        struct ittg_track_range gap = {track,
                                       i ? jobs->spans[i - 1].end_ns : threads->stretch->begin_ns,
                                       jobs->spans[i].begin_ns};
        if (gap.end_ns - gap.begin_ns < threads->idle_ns)
            continue;
        int64_t slept_ns = blocked_ns(threads, gap);
        if (slept_ns == ITTG_NO_TIME || 2 * slept_ns >= gap.end_ns - gap.begin_ns)
            tie_idle(threads, gap);
    }
}

/* Waits within its jobs, where context switches show the leader ending them. */
static void tie_blocks(const struct threads *threads, uint32_t track, const GArray *visits)
{
    g_autoptr(GArray) blocks = ittg_list_blocks(threads->stretch, track);

    for (guint i = 0; i < blocks->len; i++) {
        struct ittg_track_range block = g_array_index(blocks, struct ittg_track_range, i);
        if (ittg_waking_visit(visits, block))
            tie_idle(threads, block);
    }
}

/* A thread that never drifts from the frames waits for them somewhere, but perhaps only briefly. */
static void suspect_hidden_waits(const struct threads *threads, uint32_t track)
{
    struct ittg_replay_stretch *stretch = threads->stretch;
    const struct ittg_lane *jobs = &thread_of(threads, track)->jobs;
    size_t usual = jobs_per_frame(stretch, jobs), in_lockstep = usual * stretch->frame_count;

    if (jobs->span_count + usual < in_lockstep || jobs->span_count > in_lockstep + usual + 1)
        return;
    for (size_t f = 0; f < stretch->frame_count; f++) {
        struct ittg_track_time end = stretch->frames[f].end;
        ittg_graph_tie(stretch->graph,
                       ittg_graph_add_wait(stretch->graph, end.track, end.ns, end.ns),
                       (struct ittg_track_time){track, end.ns - stretch->frames[f].period_ns}, 0,
                       ITTG_TIE_POSSIBLE);
    }
    stretch->hides_waits = true;
}

/* ---- Putting it together ---- */

static int compare_pairs(const struct handover *a, const struct handover *b)
{
    return ITTG_COMPARE(a->waiter, b->waiter) ?: ITTG_COMPARE(a->from.track, b->from.track);
}

ITTG_DEFINE_ORDER(compare_handovers, struct handover, compare_pairs(a, b) ?: ITTG_BY(end_ns))

/* A tie to a thread that goes its own way would hold the waiter back for ever after. So a rare
 * wait for one is only as long as the work that it waited for. */
static void tie_handovers(const struct threads *threads)
{
    const struct ittg_replay_stretch *stretch = threads->stretch;

    g_array_sort(threads->handovers, compare_handovers);
    const struct handover *all = (const struct handover *)threads->handovers->data;
    for (guint first = 0, end; first < threads->handovers->len; first = end) {
        const struct thread_role *source = thread_of(threads, all[first].from.track);
        size_t frames = 1;

        for (end = first + 1;
             end < threads->handovers->len && compare_pairs(&all[first], &all[end]) == 0; end++)
            frames += ittg_stretch_frame_at(stretch, all[end].end_ns - 1) !=
                      ittg_stretch_frame_at(stretch, all[end - 1].end_ns - 1);
        for (guint i = first; i < end; i++) {
            if (source->leads || source->in_step || 2 * frames >= stretch->frame_count)
                ittg_graph_tie(stretch->graph, all[i].wait, all[i].from, 0, ITTG_TIE_CERTAIN);
            else if (all[i].last)
                ittg_graph_tie_length(stretch->graph, all[i].wait, all[i].from);
        }
    }
}

static bool rests(const struct threads *threads, uint32_t track)
{
    return thread_of(threads, track)->rested_ns >=
           threads->idle_ns * (int64_t)threads->stretch->frame_count;
}

static void tie_follower(const struct threads *threads, uint32_t track, const GArray *visits,
                         const GArray *sleeps)
{
    struct thread_role *thread = thread_of(threads, track);

    thread->in_step = works_by_frame(threads->stretch, &thread->jobs);
    tie_gaps(threads, track);
    if (!thread->in_step)
        return;

    if (sleeps->len)
        thread->wakings += ittg_tie_sleeps(threads->stretch, sleeps, track);
    if (!rests(threads, track))
        tie_blocks(threads, track, visits);
    /* One that never rests is given no work by the frames, as far as can be seen. */
    thread->in_step = rests(threads, track);
    if (thread->in_step)
        depend_on_jobs(threads, track);
    else if (2 * thread->wakings < threads->stretch->frame_count)
        suspect_hidden_waits(threads, track);
}

static bool has_slept(const struct ittg_replay_stretch *stretch)
{
    for (size_t f = 0; f < stretch->frame_count; f++) {
        if (stretch->frames[f].asleep_ns >= ITTG_LEAST_IDLE_NS)
            return true;
    }
    return false;
}

void ittg_tie_threads(struct ittg_replay_stretch *stretch)
{
    const struct ittg_track *tracks = stretch->timeline->tracks;
    g_autoptr(GArray) job_ends = g_array_new(false, false, sizeof(struct ittg_track_time));
    g_autoptr(GArray) handovers = g_array_new(false, false, sizeof(struct handover));
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(struct vote));
    g_autoptr(GArray) unreleased = g_array_new(false, false, sizeof(struct ittg_track_range));
    int64_t period_ns = (stretch->end_ns - stretch->begin_ns) / (int64_t)stretch->frame_count;
    struct threads threads = {stretch, .job_ends = job_ends, .handovers = handovers, .votes = votes,
                              .idle_ns = MAX(ITTG_LEAST_IDLE_NS, period_ns / IDLE_PART)};

    threads.end = ittg_process_tracks(stretch->timeline, stretch->process, &threads.first);
    threads.all = g_new0(struct thread_role, threads.end - threads.first);
    for (size_t f = 0; f < stretch->frame_count; f++)
        thread_of(&threads, stretch->frames[f].end.track)->leads = true;

    for (uint32_t t = (uint32_t)threads.first; t < threads.end; t++) {
        if (tracks[t].kind == ITTG_TRACK_THREAD && !thread_of(&threads, t)->leads)
            find_jobs(&threads, t);
    }
    g_array_sort(job_ends, compare_moments);
    for (size_t t = threads.first; t < threads.end; t++) {
        if (tracks[t].kind == ITTG_TRACK_WAITS && tracks[t].tid)
            add_lock_waits(&threads, &tracks[t], unreleased);
    }

    uint32_t leader = stretch->frames[stretch->frame_count / 2].end.track;
    g_autoptr(GArray) visits = job_ends->len || has_slept(stretch)
                                   ? ittg_list_visits(stretch, leader)
                                   : g_array_new(false, false, sizeof(struct ittg_visit));
    find_joins(&threads, leader, visits);
    for (guint i = 0; i < unreleased->len; i++)
        tie_idle(&threads, g_array_index(unreleased, struct ittg_track_range, i));
    g_autoptr(GArray) sleeps = ittg_add_sleeps(stretch, leader, visits);
    for (uint32_t t = (uint32_t)threads.first; t < threads.end; t++)
        tie_follower(&threads, t, visits, sleeps);
    tie_handovers(&threads);
    foresee_joins(&threads, leader, visits);
    g_free(threads.all);
}

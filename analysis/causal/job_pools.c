/*
 * Workers that idle at the same place are a pool, and a time in which any of them works is a round.
 * The wait graph names only the worker that ended a wait for the pool, and has no wait at all where
 * the pool was done first. But the waiter needed the whole round each time.
 */
#include "analysis/causal/jobs.h"
#include "util/order.h"

#define EVEN_PART 8 /* Jobs end together if they do within this part of their round. */
#define MOST_ROUNDS_IN_FRAME 16
#define MOST_POOLS 64 /* That a thread is compared with. */

struct round {
    guint first, end; /* Into the pool's jobs. */
    int64_t begin_ns, end_ns;
    uint32_t forker; /* The thread that began it. */
    const struct ittg_replay_job
        *join;      /* The last job that it gave to a thread outside the pool. */
    unsigned place; /* How many rounds its frame had before it. */
};

struct job_pool {
    struct ittg_replay_stretch *stretch;
    uint32_t id;
    GPtrArray *jobs; /* By their begins. */
    GArray *rounds;
};

static const struct ittg_replay_job *job_of(const struct job_pool *pool, guint index)
{
    return pool->jobs->pdata[index];
}

static struct round *round_of(const struct job_pool *pool, guint index)
{
    return &g_array_index(pool->rounds, struct round, index);
}

/* ---- Pools and rounds ---- */

static bool idle_alike(const struct ittg_graph_wait *a, const struct ittg_graph_wait *b)
{
    if (a->source != b->source)
        return false;
    if (a->source != ITTG_WAIT_FROM_RECORD)
        return a->name == b->name;
    return (a->recorded->object && a->recorded->object == b->recorded->object) ||
           (a->recorded->frame != ITTG_NO_INDEX && a->recorded->frame == b->recorded->frame);
}

/* By actor: the first thread of its pool, or ITTG_NO_INDEX. A thread idles at its longest wait. */
static uint32_t *find_pools(const struct ittg_cast *cast, const GPtrArray *jobs, const bool *leads)
{
    const struct ittg_wait_graph *graph = cast->graph;
    const struct ittg_graph_wait **idles =
        g_new0(const struct ittg_graph_wait *, graph->actor_count);
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(uint32_t));
    uint32_t *pool_of = g_new(uint32_t, graph->actor_count);

    for (guint i = 0; i < jobs->len; i++) {
        const struct ittg_replay_job *job = jobs->pdata[i];
        const struct ittg_graph_wait *wait = job->wait, *longest = idles[job->thread];
        if (job->in_step && !leads[job->thread] &&
            (!longest || wait->end_ns - wait->begin_ns > longest->end_ns - longest->begin_ns))
            idles[job->thread] = wait;
    }
    for (uint32_t a = 0; a < graph->actor_count; a++) {
        pool_of[a] = idles[a] ? a : ITTG_NO_INDEX;
        for (guint i = firsts->len - MIN(firsts->len, MOST_POOLS);
             i < firsts->len && pool_of[a] == a; i++) {
            uint32_t first = g_array_index(firsts, uint32_t, i);
            if (graph->actors[first].process == graph->actors[a].process &&
                idle_alike(idles[first], idles[a]))
                pool_of[a] = first;
        }
        if (pool_of[a] == a)
            g_array_append_val(firsts, a);
    }
    g_free(idles);
    return pool_of;
}

static void add_job(struct job_pool *pool, const struct ittg_replay_job *job)
{
    struct round *last = pool->rounds->len ? round_of(pool, pool->rounds->len - 1) : NULL;
    struct round next = {pool->jobs->len, pool->jobs->len + 1, job->wait->woken_ns, job->end_ns,
                         .forker = job->giver->thread};

    g_ptr_array_add(pool->jobs, (void *)job);
    if (last && next.begin_ns < last->end_ns) {
        last->end = next.end;
        last->end_ns = MAX(last->end_ns, next.end_ns);
        return;
    }
    if (last && ittg_stretch_frame_at(pool->stretch, last->begin_ns) ==
                    ittg_stretch_frame_at(pool->stretch, next.begin_ns))
        next.place = MIN(last->place + 1, MOST_ROUNDS_IN_FRAME - 1);
    g_array_append_val(pool->rounds, next);
}

static void add_join(const struct job_pool *pool, const struct ittg_replay_job *job)
{
    int64_t woken_ns = job->wait->woken_ns;
    size_t next = ITTG_FIRST_AT_LEAST(round_of(pool, 0), pool->rounds->len, begin_ns, woken_ns + 1);
    struct round *round = next ? round_of(pool, (guint)next - 1) : NULL;

    /* An early wake only says that the work was taken. */
    if (round && woken_ns <= round->end_ns && round->end_ns - woken_ns < woken_ns - round->begin_ns)
        round->join = job;
}

/* ---- Joins ---- */

/* A worker may take a moment to go idle once its work is done. */
static void tie_to_round(const struct job_pool *pool, const struct round *round,
                         struct ittg_schedule_node *wait, int64_t by_ns, int64_t delay_ns)
{
    for (guint i = round->first; i < round->end; i++) {
        const struct ittg_replay_job *job = job_of(pool, i);
        if (job->begin_ns < by_ns && job->end_ns - by_ns <= (by_ns - round->begin_ns) / EVEN_PART)
            ittg_schedule_tie(pool->stretch->schedule, wait,
                              (struct ittg_moment){job->thread, MIN(job->end_ns, by_ns)}, delay_ns,
                              ITTG_TIE_CERTAIN);
    }
}

/* The time after which the thread had that much work to do until `end_ns`. */
static int64_t before_work(const struct ittg_actor *actor, int64_t work_ns, int64_t end_ns)
{
    for (size_t i = ittg_actor_find_wait(actor, end_ns);
         i-- > 0 && end_ns - actor->waits[i].end_ns < work_ns;) {
        work_ns -= end_ns - actor->waits[i].end_ns;
        end_ns = actor->waits[i].begin_ns;
    }
    return end_ns - work_ns;
}

/* Where the forker did not block, it passed the join with as much work left until its next fork as
 * it had when it last did block. */
static void foresee_joins(const struct job_pool *pool)
{
    struct ittg_replay_stretch *stretch = pool->stretch;
    struct {
        const struct ittg_replay_job *join;
        int64_t work_ns;
    } seen[MOST_ROUNDS_IN_FRAME] = {0};

    /* The first pass learns it for the rounds before the first block. */
    for (int pass = 0; pass < 2; pass++) {
        for (guint r = 0; r + 1 < pool->rounds->len; r++) {
            const struct round *round = round_of(pool, r), *next = round + 1;
            const struct ittg_actor *forker = &stretch->cast->graph->actors[round->forker];
            const struct ittg_replay_job *join = round->join;
            if (join && join->thread == round->forker && next->forker == round->forker) {
                seen[round->place].join = join;
                seen[round->place].work_ns =
                    ittg_actor_worked_ns(forker, join->begin_ns, next->begin_ns);
            }
            if (!pass || join || !seen[round->place].join ||
                seen[round->place].join->thread != round->forker)
                continue;
            int64_t ns = before_work(forker, seen[round->place].work_ns, next->begin_ns);
            /* If it passed that place long before the round was over, it did not need it. */
            if (round->end_ns - ns > (round->end_ns - round->begin_ns) / EVEN_PART)
                continue;
            ns = MAX(ns, round->end_ns);
            tie_to_round(pool, round,
                         ittg_schedule_add_wait(stretch->schedule, round->forker, ns, ns), ns, 0);
        }
    }
}

/* Threads that finish together may be taking jobs from one queue. The forker is one of them if it
 * works to the end too. */
static void share_work(const struct job_pool *pool, const struct round *round)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct ittg_actor_range));
    const struct ittg_replay_job *join = round->join;
    int64_t even_ns = round->end_ns - (round->end_ns - round->begin_ns) / EVEN_PART;

    for (guint i = round->first; i < round->end; i++) {
        const struct ittg_replay_job *job = job_of(pool, i);
        struct ittg_actor_range part = {job->thread, job->begin_ns, job->end_ns};
        if (job->end_ns >= even_ns)
            g_array_append_val(parts, part);
    }
    struct ittg_actor_range own = {round->forker, round->begin_ns,
                                   join ? join->wait->begin_ns : round->end_ns};
    if (own.end_ns >= even_ns && (!join || join->thread == round->forker))
        g_array_append_val(parts, own);
    if (parts->len > 1)
        ittg_schedule_share(pool->stretch->schedule, pool->id, parts);
}

static void tie_pool(const struct job_pool *pool)
{
    for (guint r = 0; r < pool->rounds->len; r++) {
        const struct round *round = round_of(pool, r);
        const struct ittg_replay_job *join = round->join;
        if (join)
            tie_to_round(pool, round, join->node, join->wait->woken_ns,
                         join->begin_ns - join->wait->woken_ns);
        share_work(pool, round);
    }
    foresee_joins(pool);
}

void ittg_tie_pools(struct ittg_replay_stretch *stretch, const GPtrArray *jobs, const bool *leads)
{
    uint32_t actor_count = stretch->cast->graph->actor_count;
    uint32_t *pool_of = find_pools(stretch->cast, jobs, leads);
    struct job_pool *pools = g_new0(struct job_pool, actor_count);

    for (guint i = 0; i < jobs->len; i++) {
        const struct ittg_replay_job *job = jobs->pdata[i];
        uint32_t id = pool_of[job->thread];
        if (id == ITTG_NO_INDEX || !job->in_step)
            continue;
        if (!pools[id].jobs)
            pools[id] = (struct job_pool){stretch, id, g_ptr_array_new(),
                                          g_array_new(false, false, sizeof(struct round))};
        add_job(&pools[id], job);
    }
    for (guint i = 0; i < jobs->len; i++) {
        const struct ittg_replay_job *job = jobs->pdata[i];
        uint32_t id = pool_of[job->giver->thread];
        if (id != ITTG_NO_INDEX && id != pool_of[job->thread] && pools[id].jobs && job->in_step)
            add_join(&pools[id], job);
    }
    for (const struct job_pool *pool = pools; pool < pools + actor_count; pool++) {
        if (!pool->jobs)
            continue;
        tie_pool(pool);
        g_ptr_array_unref(pool->jobs);
        g_array_unref(pool->rounds);
    }
    g_free(pool_of);
    g_free(pools);
}

#include "viewer/panels/job.h"

#define THREAD_COUNT 6 /* A slow job in each tab must not hold up the search. */
#define MAX_AWAITED 2
#define QUICK_JOB_US (40 * G_TIME_SPAN_MILLISECOND)
#define TIME_ON_SHOW_US G_TIME_SPAN_SECOND

struct ittg_job_pool {
    GThreadPool *threads;
    void (*on_done)(void);
    GMutex lock; /* It guards `unfinished`, and each job's `done` and `dropped`. */
    GCond changed;
    unsigned unfinished;
    bool missed; /* The last picture lacks a result. */
    int64_t on_show_until_us;
};

struct ittg_job {
    struct ittg_job_pool *pool;
    const struct ittg_job_kind *kind;
    void *data;
    int64_t wait_until_us;
    bool done;
    bool dropped;
};

static void free_job(struct ittg_job *job)
{
    if (job->kind->clear)
        job->kind->clear(job->data);
    g_free(job->data);
    g_free(job);
}

static void work(void *job_pointer, void *pool_pointer)
{
    struct ittg_job *job = job_pointer;
    struct ittg_job_pool *pool = pool_pointer;

    g_mutex_lock(&pool->lock);
    if (!job->dropped) {
        g_mutex_unlock(&pool->lock);
        job->kind->run(job->data);
        g_mutex_lock(&pool->lock);
    }
    job->done = true;
    if (job->dropped)
        free_job(job);
    pool->unfinished--;
    g_cond_broadcast(&pool->changed);
    g_mutex_unlock(&pool->lock);
    pool->on_done();
}

struct ittg_job_pool *ittg_job_pool_new(void (*on_done)(void))
{
    struct ittg_job_pool *pool = g_new0(struct ittg_job_pool, 1);
    pool->on_done = on_done;
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    pool->threads = g_thread_pool_new(work, pool, THREAD_COUNT, false, NULL);
    return pool;
}

void ittg_job_pool_free(struct ittg_job_pool *pool)
{
    g_thread_pool_free(pool->threads, false, true);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

void ittg_job_pool_begin_picture(struct ittg_job_pool *pool)
{
    if (pool->missed)
        pool->on_show_until_us = g_get_monotonic_time() + TIME_ON_SHOW_US;
    pool->missed = false;
}

bool ittg_job_pool_busy(struct ittg_job_pool *pool)
{
    g_mutex_lock(&pool->lock);
    bool busy = pool->unfinished > 0;
    g_mutex_unlock(&pool->lock);
    return busy || pool->missed || g_get_monotonic_time() < pool->on_show_until_us;
}

struct ittg_job *ittg_job_start(struct ittg_job_pool *pool, const struct ittg_job_kind *kind,
                                const void *data)
{
    struct ittg_job *job = g_new(struct ittg_job, 1);
    *job = (struct ittg_job){pool, kind, .data = g_memdup2(data, kind->size)};

    /* Do not wait for a job that is behind others: a dragged range starts one at every move. */
    g_mutex_lock(&pool->lock);
    if (pool->unfinished++ < MAX_AWAITED)
        job->wait_until_us = g_get_monotonic_time() + QUICK_JOB_US;
    g_mutex_unlock(&pool->lock);
    g_thread_pool_push(pool->threads, job, NULL);
    return job;
}

void *ittg_job_result(struct ittg_job *job)
{
    if (!job)
        return NULL;

    struct ittg_job_pool *pool = job->pool;
    g_mutex_lock(&pool->lock);
    while (!job->done && g_get_monotonic_time() < job->wait_until_us)
        g_cond_wait_until(&pool->changed, &pool->lock, job->wait_until_us);
    void *result = job->done ? job->data : NULL;
    g_mutex_unlock(&pool->lock);
    pool->missed |= !result;
    return result;
}

void ittg_job_drop(struct ittg_job **job)
{
    struct ittg_job *dropped = g_steal_pointer(job);
    if (!dropped)
        return;

    GMutex *lock = &dropped->pool->lock;
    g_mutex_lock(lock);
    dropped->dropped = true;
    bool done = dropped->done;
    g_mutex_unlock(lock);
    if (done)
        free_job(dropped);
}

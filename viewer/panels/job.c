#include "viewer/panels/job.h"

#include "viewer/window.h"

#define THREAD_COUNT 6 /* So that a slow job in each tab does not hold up the search. */
#define MAX_AWAITED 2
#define PATIENCE_US (40 * G_TIME_SPAN_MILLISECOND)
#define TIME_ON_SHOW_US G_TIME_SPAN_SECOND

struct ittg_workers {
    GThreadPool *pool;
    GMutex lock; /* Also for the jobs' flags. */
    GCond changed;
    unsigned unfinished;
    bool missed; /* The last picture lacks a result. */
    int64_t on_show_until_us;
};

struct ittg_job {
    struct ittg_workers *workers;
    const struct ittg_job_kind *kind;
    void *data;
    int64_t patient_until_us;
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

static void work(void *job_pointer, void *workers_pointer)
{
    struct ittg_job *job = job_pointer;
    struct ittg_workers *workers = workers_pointer;

    g_mutex_lock(&workers->lock);
    if (!job->dropped) {
        g_mutex_unlock(&workers->lock);
        job->kind->run(job->data);
        g_mutex_lock(&workers->lock);
    }
    job->done = true;
    if (job->dropped)
        free_job(job);
    workers->unfinished--;
    g_cond_broadcast(&workers->changed);
    g_mutex_unlock(&workers->lock);
    ittg_window_wake();
}

struct ittg_workers *ittg_workers_new(void)
{
    struct ittg_workers *workers = g_new0(struct ittg_workers, 1);
    g_mutex_init(&workers->lock);
    g_cond_init(&workers->changed);
    workers->pool = g_thread_pool_new(work, workers, THREAD_COUNT, false, NULL);
    return workers;
}

void ittg_workers_free(struct ittg_workers *workers)
{
    g_thread_pool_free(workers->pool, false, true);
    g_cond_clear(&workers->changed);
    g_mutex_clear(&workers->lock);
    g_free(workers);
}

void ittg_workers_begin_picture(struct ittg_workers *workers)
{
    if (workers->missed)
        workers->on_show_until_us = g_get_monotonic_time() + TIME_ON_SHOW_US;
    workers->missed = false;
}

bool ittg_workers_busy(struct ittg_workers *workers)
{
    g_mutex_lock(&workers->lock);
    bool busy = workers->unfinished > 0;
    g_mutex_unlock(&workers->lock);
    return busy || workers->missed || g_get_monotonic_time() < workers->on_show_until_us;
}

struct ittg_job *ittg_job_start(struct ittg_workers *workers, const struct ittg_job_kind *kind,
                                const void *data)
{
    struct ittg_job *job = g_new(struct ittg_job, 1);
    *job = (struct ittg_job){workers, kind, .data = g_memdup2(data, kind->size)};

    /* Behind others it will not be quick, and a dragged range starts one at every move. */
    g_mutex_lock(&workers->lock);
    if (workers->unfinished++ < MAX_AWAITED)
        job->patient_until_us = g_get_monotonic_time() + PATIENCE_US;
    g_mutex_unlock(&workers->lock);
    g_thread_pool_push(workers->pool, job, NULL);
    return job;
}

void *ittg_job_result(struct ittg_job *job)
{
    if (!job)
        return NULL;

    struct ittg_workers *workers = job->workers;
    g_mutex_lock(&workers->lock);
    while (!job->done && g_get_monotonic_time() < job->patient_until_us)
        g_cond_wait_until(&workers->changed, &workers->lock, job->patient_until_us);
    void *result = job->done ? job->data : NULL;
    g_mutex_unlock(&workers->lock);
    workers->missed |= !result;
    return result;
}

void ittg_job_drop(struct ittg_job **job)
{
    struct ittg_job *dropped = g_steal_pointer(job);
    if (!dropped)
        return;

    GMutex *lock = &dropped->workers->lock;
    g_mutex_lock(lock);
    dropped->dropped = true;
    bool done = dropped->done;
    g_mutex_unlock(lock);
    if (done)
        free_job(dropped);
}

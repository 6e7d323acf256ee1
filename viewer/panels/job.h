/*
 * Work that may take long, done beside the window's thread. Only that thread calls these.
 *
 * A job's data holds its question and then its answer, so a panel keeps a result by keeping its
 * job.
 */
#ifndef ITTG_VIEWER_PANELS_JOB_H
#define ITTG_VIEWER_PANELS_JOB_H

#include <glib.h>
#include <stdbool.h>

/* A pool's thread calls `on_done` after each job. */
struct ittg_job_pool *ittg_job_pool_new(void (*on_done)(void));

/* Waits for the jobs that have begun. */
void ittg_job_pool_free(struct ittg_job_pool *pool);

/* Call it before each picture. */
void ittg_job_pool_begin_picture(struct ittg_job_pool *pool);

/* Whether a job is unfinished, or a result that was waited for has not yet had its time on show. */
bool ittg_job_pool_busy(struct ittg_job_pool *pool);

struct ittg_job_kind {
    size_t size; /* The size of its data. */
    void (*run)(void *data);
    void (*clear)(void *data); /* Frees what the data points to, whether it ran or not. Or NULL. */
};

/* The job gets a copy of `data`. */
struct ittg_job *ittg_job_start(struct ittg_job_pool *pool, const struct ittg_job_kind *kind,
                                const void *data);

/* Returns its data; NULL if it is not done, or if `job` is NULL. It waits a moment for a new job,
 * so that quick ones cause no flicker. */
void *ittg_job_result(struct ittg_job *job);

/* Lets go of a job, if there is one, and sets the pointer to NULL. It never waits. */
void ittg_job_drop(struct ittg_job **job);

#endif

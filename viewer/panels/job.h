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

struct ittg_workers *ittg_workers_new(void);

/* Waits for the jobs that have begun. */
void ittg_workers_free(struct ittg_workers *workers);

/* Comes before each picture. */
void ittg_workers_begin_picture(struct ittg_workers *workers);

/* Whether a job is unfinished, or a result that was waited for has not yet had its time on show. */
bool ittg_workers_busy(struct ittg_workers *workers);

struct ittg_job_kind {
    size_t size; /* Of its data. */
    void (*run)(void *data);
    void (*clear)(void *data); /* Frees what the data points to, whether it ran or not. Or NULL. */
};

/* Copies `data`. The window is redrawn when the job is done. */
struct ittg_job *ittg_job_start(struct ittg_workers *workers, const struct ittg_job_kind *kind,
                                const void *data);

/* Its data; NULL if it is not done, or if `job` is NULL. It waits a moment for a new job, so that
 * quick ones cause no flicker. */
void *ittg_job_result(struct ittg_job *job);

/* Lets go of a job, if there is one, and sets the pointer to NULL. It never waits. */
void ittg_job_drop(struct ittg_job **job);

#endif

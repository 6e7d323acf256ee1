/* Decides which experiment runs when, on a thread of its own. Call these from one other thread, in
 * this order; the runs may repeat. */
#ifndef ITTG_CAUSAL_HOST_SCHEDULER_H
#define ITTG_CAUSAL_HOST_SCHEDULER_H

#include "causal/host/target_choice.h"

/* What it points to must outlive the scheduler. */
struct ittg_experiment_plan {
    enum ittg_recorded_target kind; /* Or ITTG_ANY_TARGET_KIND. */
    char **wanted;                  /* The targets' names, or NULL for the busiest. */
    GArray *speedups;               /* Of uint32_t, in percent; or NULL for the usual ones. */
    /* Called on the scheduler's thread, several times a second. */
    void (*show_progress)(unsigned experiments, void *data);
    void *data;
};

/* Sets the variables that the preloads need. Returns NULL, with errno set, if it fails. */
struct ittg_scheduler *ittg_scheduler_new(const struct ittg_experiment_plan *plan,
                                          const struct ittg_file_header *header,
                                          char ***environment);

/* Starts threads. The recorder must have been started. */
bool ittg_scheduler_begin_run(struct ittg_scheduler *scheduler, GError **error);

/* Returns false if further runs are sure to give no experiment. */
bool ittg_scheduler_end_run(struct ittg_scheduler *scheduler);

/* Writes the last records, if there was a run, and frees it. Returns the count of experiments. */
unsigned ittg_scheduler_finish(struct ittg_scheduler *scheduler);

#endif

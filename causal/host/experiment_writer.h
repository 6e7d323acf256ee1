/* Writes experiments and their targets to the capture. Those on a latency point of Coz's need a
 * correction, and are held until it is known to be sound. One thread at a time may use a writer. */
#ifndef ITTG_CAUSAL_HOST_EXPERIMENT_WRITER_H
#define ITTG_CAUSAL_HOST_EXPERIMENT_WRITER_H

#include "causal/host/targets.h"

/* The experiments on one function or line for one of Coz's latency points. */
struct ittg_coz_series {
    uint32_t point;
    const struct ittg_causal_target *target;
    GArray *held;
    /* Each is corrected by its own samples, so that their noise shows in the spread of results. */
    guint first_unused_sample;
    double running_ns, latency_ns; /* The sums over their plain stretches. */
    bool is_withheld;              /* The correction is in doubt, so all are dropped for good. */
};

struct ittg_experiment_writer {
    struct ittg_targets *targets;
    GSList *coz_series; /* It starts empty, and the writer owns what it points to. */
    bool has_written;
};

void ittg_experiment_writer_clear(struct ittg_experiment_writer *writer);

/* `point` indexes the shared points. Returns false if the experiment tells nothing of it. */
bool ittg_experiment_writer_add(struct ittg_experiment_writer *writer, uint32_t point,
                                const struct ittg_causal_target *target,
                                struct ittg_experiment_record record);

/* Writes or drops all that is held. Call it after each run. */
void ittg_experiment_writer_flush(struct ittg_experiment_writer *writer);

/* Whether all experiments so far were dropped, as later ones on those targets will be. */
bool ittg_experiment_writer_dropped_all(const struct ittg_experiment_writer *writer);

/* Writes how much each target of an experiment ran. The sampler must have stopped. */
void ittg_experiment_writer_add_targets(const struct ittg_experiment_writer *writer);

#endif

/* The virtual speed-up experiments in a capture, pooled into gains. docs/causal.md gives the
 * method. Any thread may use a loaded timeline's. */
#ifndef ITTG_ANALYSIS_CAUSAL_EXPERIMENTS_H
#define ITTG_ANALYSIS_CAUSAL_EXPERIMENTS_H

#include "analysis/causal/causal.h"

struct ittg_delay {
    int64_t begin_ns;
    int64_t end_ns;
};

/* Adds curves and reasons; nothing, unless `itt-trace causal` made the capture. */
void ittg_estimate_experiments(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                               const struct ittg_selection *selection);

/* Of struct ittg_delay, in order and with no overlap: when threads were made to pause. It is the
 * timeline's. NULL unless `itt-trace causal` made the capture. */
const GArray *ittg_experiment_delays(const struct ittg_timeline *timeline);

/* ---- For the loader ---- */

struct ittg_loader;
struct ittg_event;

/* Takes any definition. False if it is one of the experiments' and malformed. */
bool ittg_read_experiment(struct ittg_loader *loader, struct ittg_event *event);
void ittg_experiments_free(struct ittg_experiments *experiments);

#endif

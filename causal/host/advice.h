/* Tells the user what limited the experiments and what to try, in sentences that go into the
 * capture. Call it once the sampler has stopped. */
#ifndef ITTG_CAUSAL_HOST_ADVICE_H
#define ITTG_CAUSAL_HOST_ADVICE_H

#include "causal/host/experiment_writer.h"
#include "causal/host/target_choice.h"

/* What the scheduler has seen, over all runs. */
struct ittg_advice_facts {
    unsigned experiments, stretches;
    unsigned crowded_stretches; /* Plain ones after which some thread was waiting for a core. */
    unsigned late_stretches;    /* Those in which Coz's counters were read too late. */
    uint64_t elapsed_ns;
    uint64_t most_visits; /* Those of the busiest progress point. */
    bool knows_pace;      /* Some point was visited often enough to size a stretch by. */
};

void ittg_advice_write(const struct ittg_advice_facts *facts, struct ittg_target_choice choice,
                       const struct ittg_experiment_writer *writer);

/* Returns a sentence, for g_free. `seen` points to every target that ran, the busiest first. */
char *ittg_advice_on_unknown_name(const char *typed, const GPtrArray *seen);

#endif

/* The options of `itt-trace causal`. */
#ifndef ITTG_APPS_ITT_TRACE_CAUSAL_OPTIONS_H
#define ITTG_APPS_ITT_TRACE_CAUSAL_OPTIONS_H

#include "apps/itt-trace/run_options.h"
#include "causal/host/scheduler.h"

struct ittg_causal_options {
    struct ittg_run_options recording;
    struct ittg_experiment_plan plan;
    unsigned most_runs;
    double precision_pct; /* Repeating stops when every ranked gain is known to within this. */
};

/* `options` must start zeroed, and needs clearing whatever the result. */
bool ittg_causal_options_parse(struct ittg_causal_options *options, int argc, char **argv,
                               GError **error);
void ittg_causal_options_clear(struct ittg_causal_options *options);

#endif

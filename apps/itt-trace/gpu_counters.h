/* The GPU's counters, for `itt-trace record`. */
#ifndef ITTG_APPS_ITT_TRACE_GPU_COUNTERS_H
#define ITTG_APPS_ITT_TRACE_GPU_COUNTERS_H

#include "apps/itt-trace/companions.h"

extern const struct ittg_companion ittg_gpu_companion;

/* Whether this value of --gpu-metrics, which may be NULL, asks for the list. */
bool ittg_asks_for_gpu_metrics(const char *value);

/* Prints the metric sets of each Intel GPU, and returns the exit status. */
int ittg_list_gpu_metrics(void);

#endif

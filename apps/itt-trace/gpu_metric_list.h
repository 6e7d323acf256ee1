/* What `itt-trace record --gpu-metrics list` does in place of recording. */
#ifndef ITTG_APPS_ITT_TRACE_GPU_METRIC_LIST_H
#define ITTG_APPS_ITT_TRACE_GPU_METRIC_LIST_H

/* Prints the metric sets of each Intel GPU, and returns the exit status. */
int ittg_gpu_metric_list_print(void);

#endif

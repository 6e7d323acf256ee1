/* The library that the runtime loads when a traced program has to sample the GPU itself. */
#ifndef ITTG_GPU_PERF_MODULE_H
#define ITTG_GPU_PERF_MODULE_H

#include "runtime/runtime.h"

#define ITTG_GPU_MODULE_NAME "libitt_trace_gpu.so"
#define ITTG_GPU_MODULE_ENTRY "ittg_gpu_module_start"

/* Once, after the runtime has started. Sampling goes on until the process exits. */
typedef void ittg_gpu_module_function(const struct ittg_settings *settings, const char *capture);

ITTG_EXPORT ittg_gpu_module_function ittg_gpu_module_start;

#endif

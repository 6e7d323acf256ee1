/* The library that samples the GPU from inside the traced program, when `record` is not there to do
 * it. It is loaded only then, so that no other run depends on it or on libdrm. */
#ifndef ITTG_RUNTIME_GPU_MODULE_H
#define ITTG_RUNTIME_GPU_MODULE_H

#include "runtime/settings.h"
#include "util/export.h"

#define ITTG_GPU_MODULE_NAME "libitt_trace_gpu.so"
#define ITTG_GPU_MODULE_ENTRY "ittg_gpu_module_start"

/* The library exports this. It is called once, and samples until the process exits. */
typedef void ittg_gpu_module_function(const struct ittg_settings *settings, const char *capture);
ITTG_EXPORT ittg_gpu_module_function ittg_gpu_module_start;

/* Loads and starts it if need be. Hold no lock, since this takes the dynamic loader's. */
void ittg_gpu_module_load(const struct ittg_settings *settings);

#endif

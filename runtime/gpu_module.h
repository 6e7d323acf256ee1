/* Loads the GPU sampler into the traced program, if it is asked for and `record` is not there to
 * run it. No other run depends on that library, or on libdrm. */
#ifndef ITTG_RUNTIME_GPU_MODULE_H
#define ITTG_RUNTIME_GPU_MODULE_H

#include "runtime/settings.h"

/* Only the first call does anything. Hold no lock: this takes the dynamic loader's. */
void ittg_gpu_module_load(const struct ittg_settings *settings);

#endif

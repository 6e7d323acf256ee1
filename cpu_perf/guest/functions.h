/*
 * Entry and exit of instrumented functions. These live in the recorder, where they inline the
 * hot path of tasks, and the preload forwards to them. Any thread may call them, from a signal
 * handler too. They keep errno.
 */
#ifndef ITTG_CPU_PERF_GUEST_FUNCTIONS_H
#define ITTG_CPU_PERF_GUEST_FUNCTIONS_H

#include "runtime/runtime.h"

/* `stack` is the function's stack pointer, and `hook_site` where in it the hook was called. */
ITTG_EXPORT void ittg_functions_enter(void *function, void *call_site, uintptr_t stack,
                                      void *hook_site);
ITTG_EXPORT void ittg_functions_exit(void *function);

/* Ends the calls that a jump or an exception leaves, on its way to this stack pointer. */
ITTG_EXPORT void ittg_functions_unwind_to(uintptr_t stack);

#endif

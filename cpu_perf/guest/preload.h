/* What the two preloads that hook libc have in common: libitt_trace_timer.so, for samples, and
 * libitt_trace_waits.so. Each is linked with the files beside this one, which call these functions
 * of its own. */
#ifndef ITTG_CPU_PERF_GUEST_PRELOAD_H
#define ITTG_CPU_PERF_GUEST_PRELOAD_H

#include <stdbool.h>
#include <stdint.h>

/* Runs once, as the library loads or before the first thread is created. Returns false if the
 * preload has nothing to do in this process. */
bool ittg_preload_start(void);

/* The first runs in a thread's creator, and the second on the new thread, with the first's result.
 * `key` stands for that thread until then. */
uint64_t ittg_preload_before_thread_create(void *routine, uintptr_t key);
void ittg_preload_on_thread_start(uint64_t thread_create_state, uintptr_t key);

/* The process is about to restrict its system calls, and perhaps to lose the cycle counter, with
 * which libc reads the clock. This is the last chance to make a call. */
void ittg_preload_before_sandbox(bool loses_clock);

#endif

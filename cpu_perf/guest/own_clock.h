/* CLOCK_MONOTONIC, for hooks and signal handlers. A sanitizer wraps libc's public function, and is
 * not ready for it at the start and end of a thread, or in a handler that it did not install. */
#ifndef ITTG_CPU_PERF_GUEST_OWN_CLOCK_H
#define ITTG_CPU_PERF_GUEST_OWN_CLOCK_H

#include <stdint.h>

void ittg_own_clock_start(void);
uint64_t ittg_own_clock_ns(void);

#endif

/* Spends CPU time in the calling function itself. It goes by the thread's CPU clock, so a busy
 * machine does not change the shares. */
#ifndef TESTS_SUPPORT_CPU_BURN_H
#define TESTS_SUPPORT_CPU_BURN_H

#include "util/time.h"

#define APART __attribute__((noinline))

/* So that the compiler makes no tail call, which would leave no caller on the stack. */
#define STAY() __asm__ volatile("")

#define FOR_CPU_MS(ms)                                                                    \
    for (uint64_t end_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (ms)*1000000ull; \
         ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns;)

#define BURN(ms) FOR_CPU_MS(ms) for (volatile int i = 0; i < 100000; i++)

#endif

/* Lends a large stack to any thread, since a hook may run on a signal stack or a small fibre. */
#ifndef ITTG_CPU_PERF_GUEST_SPARE_STACK_H
#define ITTG_CPU_PERF_GUEST_SPARE_STACK_H

#include <stdbool.h>

/* Calls `work` on a large stack, with all signals blocked. False if there is no memory for one.
 * Takes several system calls, and may change errno. */
bool ittg_spare_stack_call(void (*work)(void *), void *argument);

#endif

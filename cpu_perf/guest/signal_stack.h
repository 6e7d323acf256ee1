/* Gives a thread that has no signal stack one of ours, so that a sample takes nothing of a fibre's
 * stack or of a small thread's. The program is not told of it. Only bare system calls are made. */
#ifndef ITTG_CPU_PERF_GUEST_SIGNAL_STACK_H
#define ITTG_CPU_PERF_GUEST_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>

/* `*memory` is NULL at first. After ittg_signal_stack_take_back it can be lent to another thread.
 */
void ittg_signal_stack_lend(void **memory);

/* Returns false if the thread is running on it. */
bool ittg_signal_stack_take_back(void);

/* Call after the program's sigaltstack has succeeded. */
void ittg_signal_stack_follow(bool has_disabled, stack_t *before);

#endif

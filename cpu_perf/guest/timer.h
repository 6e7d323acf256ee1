/* Sampling by a timer on each thread's CPU clock, for systems that refuse perf events. */
#ifndef ITTG_CPU_PERF_GUEST_TIMER_H
#define ITTG_CPU_PERF_GUEST_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Few programs use it, and it is ignored by default: one that is pending over an exec, or arrives
 * after a reset of all handlers, does no harm. SIGPROF would kill. */
#define ITTG_TIMER_SIGNAL SIGURG

/* Another preload may define this, and is then called in the handler before each sample. It returns
 * the sample's tag, or zero if none is to be taken. */
__attribute__((weak, visibility("default"))) uint32_t ittg_timer_tick(void);

/* Finds the command's mailbox. If false, call nothing else. */
bool ittg_timer_open(void);

/* Once on each thread, and again in a forked child. The timer ends with the thread.
 * `stack_size` is that of a thread just created, or else zero. */
void ittg_timer_start_thread(size_t stack_size);

/* For the signal's handler. False if the signal is not from one of our timers. */
bool ittg_timer_take_sample(const siginfo_t *signal, const ucontext_t *context);

#endif

/* Sampling by a timer on each thread's CPU clock, for systems that refuse perf events. */
#ifndef ITTG_CPU_PERF_GUEST_TIMER_H
#define ITTG_CPU_PERF_GUEST_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Few programs use it, and it is ignored by default: one that is pending over an exec, or arrives
 * after a reset of all handlers, does no harm. SIGPROF would kill. */
#define ITTG_TIMER_SIGNAL SIGURG

/* Another preload may define `ittg_timer_client`, which is otherwise null. */
struct ittg_timer_client {
    /* In the signal's handler. Returns the sample's tag, or zero if none is to be taken. */
    uint32_t (*tick)(void);
    /* Before a thread is created; and then first on that thread, with the result. */
    uint64_t (*bequeath)(void *(*routine)(void *));
    void (*inherit)(uint64_t legacy);
};

extern const struct ittg_timer_client ittg_timer_client
    __attribute__((weak, visibility("default")));

/* Finds the command's mailbox. If false, call nothing else. */
bool ittg_timer_open(void);

/* Once on each thread, and again in a forked child. The timer ends with the thread.
 * `stack_size` is that of a thread just created, or else zero. */
void ittg_timer_start_thread(size_t stack_size);

/* For the signal's handler. False if the signal is not from one of our timers. */
bool ittg_timer_take_sample(const siginfo_t *signal, const ucontext_t *context);

#endif

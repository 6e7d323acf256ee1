/* Sampling by a timer on each thread's CPU clock. */
#ifndef ITTG_CPU_PERF_GUEST_SAMPLING_TIMER_H
#define ITTG_CPU_PERF_GUEST_SAMPLING_TIMER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Few programs use this signal, and it is ignored by default: one that is pending over an exec, or
 * arrives after a reset of all handlers, does no harm. SIGPROF would kill. */
#define ITTG_SAMPLING_SIGNAL SIGURG

/* Another preload may define `ittg_sampling_client`, which is otherwise null. */
struct ittg_sampling_client {
    /* Runs in the signal's handler. Returns the sample's tag, or zero if none is to be taken. */
    uint32_t (*tick)(void);
    /* The first runs in a thread's creator. The second runs on the new thread, with its result. */
    uint64_t (*before_thread_create)(void *(*routine)(void *));
    void (*on_thread_start)(uint64_t thread_create_state);
};

extern const struct ittg_sampling_client ittg_sampling_client
    __attribute__((weak, visibility("default")));

/* Maps the memory that the command reads samples from. If it returns false, call nothing else. */
bool ittg_sampling_timer_open(void);

/* Call after that, and again in a forked child. */
void ittg_sampling_timer_enter_process(uint32_t pid);

/* These two make system calls, and may change errno. Start a timer once on each thread, and again
 * in a forked child. It ends with the thread. */
void ittg_sampling_timer_start(void);
void ittg_sampling_timers_stop(void);

/* Call from the signal's handler. Returns false if the signal is not from one of our timers. */
bool ittg_sampling_timer_handle(const siginfo_t *signal, const ucontext_t *context);

/* Code may have been unloaded, so that another library can take its place unnoticed. */
void ittg_sampling_timer_note_unload(void);

#endif

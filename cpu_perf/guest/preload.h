/* What the two preloads that hook libc have in common: libitt_trace_timer.so, for samples, and
 * libitt_trace_waits.so. Each is linked with thread_start.c and sandbox.c, and defines
 * `ittg_preload` for them. */
#ifndef ITTG_CPU_PERF_GUEST_PRELOAD_H
#define ITTG_CPU_PERF_GUEST_PRELOAD_H

#include <stdbool.h>
#include <stdint.h>

/* What a thread's creator leaves for it. Its address stands for the thread until it starts. */
struct ittg_new_thread {
    uint64_t state;
    bool blocks_signal;
};

enum ittg_sandbox_losses {
    ITTG_LOSES_CALLS = 1 << 0,
    ITTG_LOSES_SIGNALS = 1 << 1, /* A handler could not return. */
    ITTG_LOSES_CLOCK = 1 << 2,   /* libc reads it with the cycle counter, which would fault. */
};

struct ittg_preload {
    /* Runs once, as the library loads or before the first thread is created. Returns false if the
     * preload has nothing to do in this process. */
    bool (*start)(void);
    void (*before_thread_create)(struct ittg_new_thread *thread, void *routine);
    void (*on_thread_start)(const struct ittg_new_thread *thread);
    /* The process is about to restrict itself. This may make calls unless `had_lost_calls`. */
    void (*before_sandbox)(uint32_t losses, bool had_lost_calls);
};

extern const struct ittg_preload ittg_preload;

#endif

/* Another preload may define `ittg_wait_client`, which is otherwise null. The hooks then tell it of
 * every lock, wait, wake and sleep between threads, whether or not it blocks, but not of I/O. A
 * `site` is the address that the hook returns to. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_CLIENT_H
#define ITTG_CPU_PERF_GUEST_WAITS_CLIENT_H

#include <stdbool.h>
#include <stdint.h>

struct ittg_wait_client {
    void (*before_wake)(uintptr_t site);
    void (*before_wait)(bool also_wakes);
    void (*after_wait)(bool was_woken, uintptr_t site);
    void (*after_join)(void); /* Comes before `after_wait`. */
};

extern const struct ittg_wait_client ittg_wait_client __attribute__((weak, visibility("default")));

#endif

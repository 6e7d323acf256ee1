/* The calling thread's part in the experiments: it earns delays while it runs the target, and pays
 * those that other threads have earned by pausing. Every function keeps errno, takes no lock, may
 * be called from a signal handler, and does nothing in a process that has no shared memory. */
#ifndef ITTG_CAUSAL_GUEST_DELAYS_H
#define ITTG_CAUSAL_GUEST_DELAYS_H

#include "causal/experiment_shm.h"

/* The first call maps it, and must not come from a signal handler. NULL if there is none. */
struct ittg_experiment_shm *ittg_delays_open_shm(void);

/* A `site` tells this call from the thread's others, and is the same in every run. Loading a module
 * elsewhere does not change the place of an address within its page. */
#define ITTG_SITE_OF(address) ((uint32_t)((uintptr_t)(address) % 4096))
#define ITTG_CALL_SITE ITTG_SITE_OF(__builtin_return_address(0))

/* Call before anything that may end another thread's wait. */
void ittg_delays_before_wake(uint32_t site);

/* Call before anything that may block. The thread then counts as waiting, even if it spins. */
void ittg_delays_before_wait(bool also_wakes);

enum ittg_wait_end {
    ITTG_WAIT_WOKEN,     /* Another thread ended it, and has paid for both. */
    ITTG_WAIT_NOT_WOKEN, /* It timed out, failed or was a sleep, so the thread still owes. */
};

void ittg_delays_after_wait(enum ittg_wait_end end, uint32_t site);

/* `task` is an index into the shared `task_names` plus one, or zero for a task with no entry. */
void ittg_delays_enter_task(uint32_t task);
void ittg_delays_leave_task(void);

struct ittg_virtual_time {
    uint64_t virtual_ns;
    uint64_t idle_ns; /* Since its last point: neither running nor waiting for a thread. */
};

/* Pays as the thread reaches a progress point. The shared memory must be open. */
struct ittg_virtual_time ittg_delays_reach_point(uint32_t site);

#endif

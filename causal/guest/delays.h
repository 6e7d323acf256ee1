/*
 * The calling thread's part in the experiments: it earns delays in the target, and pays those that
 * other threads have earned. All of it keeps errno, takes no lock, may be called from a signal
 * handler, and does nothing in a process that has no board.
 */
#ifndef ITTG_CAUSAL_GUEST_DELAYS_H
#define ITTG_CAUSAL_GUEST_DELAYS_H

#include "causal/board.h"

#include <stdbool.h>

/* Opens it on the first call, which a signal handler must not make. NULL if there is none. */
struct ittg_board *ittg_join_board(void);

/* A `site` tells this call from the thread's others, and is the same in every run. Loading a module
 * elsewhere does not change the place of an address within its page. */
#define ITTG_SITE_OF(address) ((uint32_t)((uintptr_t)(address) % 4096))
#define ITTG_CALLER ITTG_SITE_OF(__builtin_return_address(0))

void ittg_before_wake(uint32_t site);

/* Until its next call the thread is waiting, even if it spins. */
void ittg_before_wait(bool also_wakes);

enum ittg_wait_end {
    ITTG_WAIT_WOKEN,  /* By a thread, which has paid for both. */
    ITTG_WAIT_FAILED, /* Or it was a sleep. */
};

void ittg_after_wait(enum ittg_wait_end end, uint32_t site);

void ittg_note_joined_thread(void);

/* `task` is an index into the board's plus one, or zero for a task that is not there. */
void ittg_enter_task(uint32_t task);
void ittg_leave_task(void);

struct ittg_moment {
    uint64_t virtual_ns;
    uint64_t idle_ns; /* Since its last such moment: not running, nor waiting for a thread. */
};

/* Pays, for a progress point. There must be a board. */
struct ittg_moment ittg_reach_point(uint32_t site);

#endif

/* The calling thread's ring. Nothing here takes a lock, allocates or changes errno, and a signal
 * handler may call all of it. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_RING_H
#define ITTG_CPU_PERF_GUEST_WAITS_RING_H

#include "cpu_perf/guest/hook.h"
#include "cpu_perf/wait_shm.h"

#include <stdbool.h>

enum ittg_hook_duties {
    ITTG_HOOKS_RECORD = 1 << 0,
    ITTG_HOOKS_TELL_CLIENT = 1 << 1,
};

/* Zero until the library has started. The memory is there once ITTG_HOOKS_RECORD has been set. */
extern uint8_t ittg_hook_duties __attribute__((visibility("hidden")));
extern struct ittg_wait_shm *ittg_wait_shm __attribute__((visibility("hidden")));

static inline bool ittg_hooks_record(void)
{
    return __atomic_load_n(&ittg_hook_duties, __ATOMIC_RELAXED) & ITTG_HOOKS_RECORD;
}

/* Zero until the thread has a ring. */
extern ITTG_THREAD_LOCAL uint32_t ittg_ring_tid __attribute__((visibility("hidden")));

/* Call once, from no signal handler. */
void ittg_rings_start(void);
void ittg_rings_stop(void);
void ittg_rings_tell_of(enum ittg_wait_obstacles obstacle);
uint32_t ittg_rings_pid(void);

/* Returns NULL if the thread is not recorded, or if a signal has interrupted its own use of the
 * ring. Otherwise call ittg_ring_leave. The functions below are for the time between the two. */
struct ittg_wait_ring *ittg_ring_enter(void);
void ittg_ring_leave(void);

/* Takes an entry from the thread's share. If none is left, it counts one as left out. */
bool ittg_ring_spend(void);

/* Room for an entry of up to `size` bytes, if `spare` more would be left; or NULL. */
struct ittg_wait_entry *ittg_ring_reserve(uint32_t size, uint32_t spare);
void ittg_ring_commit(struct ittg_wait_entry *entry, uint32_t size);
void ittg_ring_count_lost(void);

/* Whether this is the newest entry, and the command has yet to read it. */
bool ittg_ring_is_pending(const struct ittg_wait_entry *entry);

/* The thread records nothing from now on. Call outside ittg_ring_enter. */
void ittg_ring_end(void);

#endif

/* Times waits and records wakes, for the hooks. Nothing here takes a lock, allocates, changes errno
 * or is a cancellation point, and a hook may never return: it holds nothing across its call. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_WAITS_H
#define ITTG_CPU_PERF_GUEST_WAITS_WAITS_H

#include "cpu_perf/guest/own_clock.h"
#include "cpu_perf/guest/waits/client.h"
#include "cpu_perf/guest/waits/ring.h"

#define ITTG_SHORTEST_WAIT_NS 20000u

struct ittg_descriptor;

/* A hook's call, from ittg_wait_begin on. */
struct ittg_timed_call {
    uint64_t begin_ns; /* Zero if it is not timed. */
    uint64_t end_ns;
    struct ittg_call_site site;
    uint64_t object;
    uint64_t relocked;
    const struct ittg_descriptor *named; /* What gives the wait its name; or NULL. */
    uint16_t flags;
    uint8_t kind;
};

/* CLOCK_MONOTONIC, or zero if nothing is recorded. */
static inline uint64_t ittg_wait_clock(void)
{
    return ittg_hooks_record() ? ittg_own_clock_ns() : 0;
}

static inline struct ittg_timed_call ittg_wait_begin(struct ittg_call_site site,
                                                     enum ittg_wait_kind kind)
{
    return (struct ittg_timed_call){
        .begin_ns = ittg_wait_clock(), .site = site, .kind = (uint8_t)kind};
}

/* Returns whether the wait is long enough to be recorded. */
static inline bool ittg_wait_end(struct ittg_timed_call *wait)
{
    wait->end_ns = wait->begin_ns ? ittg_wait_clock() : 0;
    return wait->end_ns >= wait->begin_ns + ITTG_SHORTEST_WAIT_NS;
}

void ittg_wait_record(const struct ittg_timed_call *wait);

/* Call after ittg_wait_end, however short the call was. Calls of one kind on one object count as
 * one wait, if at most `gap_ns` lie between them. */
void ittg_wait_record_in_run(const struct ittg_timed_call *wait, uint64_t gap_ns);

/* Call before the action, so that the command has the wake by the time that it has the wait. */
void ittg_wake_record(uint64_t object, uint16_t flags);

static inline void ittg_client_before_wake(struct ittg_call_site site)
{
    if (&ittg_wait_client)
        ittg_wait_client.before_wake(site.address);
}

static inline void ittg_client_before_wait(bool also_wakes)
{
    if (&ittg_wait_client)
        ittg_wait_client.before_wait(also_wakes);
}

static inline void ittg_client_after_wait(bool was_woken, struct ittg_call_site site)
{
    if (&ittg_wait_client)
        ittg_wait_client.after_wait(was_woken, site.address);
}

#endif

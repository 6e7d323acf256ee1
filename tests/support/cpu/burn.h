/*
 * Spends CPU time in the calling function itself. It goes by the thread's CPU clock, so a busy
 * machine does not change the times. Each burn ends by printing what no sampler could help:
 *
 *     burnt TICK_GAP_NS STALLED_NS
 *
 * The first is the most CPU time for which no tick of the kernel's found the thread running. The
 * second is CPU time in which the loop stood still, as when a virtual machine's host took the core.
 */
#ifndef TESTS_SUPPORT_CPU_BURN_H
#define TESTS_SUPPORT_CPU_BURN_H

#include "util/time.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define APART __attribute__((noinline))

/* So that the compiler makes no tail call, which would leave no caller on the stack. */
#define STAY() __asm__ volatile("")

/* The kernel's id for the calling thread's CPU time as its ticks count it. */
#define THREAD_TICK_CLOCK ((clockid_t)-4)

/* The body of a loop must take well under this. */
#define STALL_NS 1000000

struct burn {
    uint64_t left_ns, last_ns;
    uint64_t tick_clock_ns, since_tick_ns;
    uint64_t longest_tick_gap_ns, stalled_ns;
};

static inline bool burn_goes_on(struct burn *burn)
{
    uint64_t now_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t tick_clock_ns = ittg_read_clock_ns(THREAD_TICK_CLOCK);
    uint64_t round_ns = burn->last_ns ? now_ns - burn->last_ns : 0;

    burn->since_tick_ns += round_ns;
    burn->longest_tick_gap_ns = MAX(burn->longest_tick_gap_ns, burn->since_tick_ns);
    if (tick_clock_ns != burn->tick_clock_ns)
        burn->since_tick_ns = 0;
    if (round_ns > STALL_NS)
        burn->stalled_ns += round_ns;
    burn->tick_clock_ns = tick_clock_ns;
    burn->last_ns = now_ns;
    burn->left_ns -= MIN(burn->left_ns, round_ns);
    if (!burn->left_ns)
        // NOLINTNEXTLINE(bugprone-signal-handler): the one handler that burns is raised at once.
        dprintf(STDOUT_FILENO, "burnt %" PRIu64 " %" PRIu64 "\n", burn->longest_tick_gap_ns,
                burn->stalled_ns);
    return burn->left_ns;
}

#define FOR_CPU_MS(ms) \
    for (struct burn burn = {.left_ns = (ms)*UINT64_C(1000000)}; (ms) && burn_goes_on(&burn);)

#define BURN(ms) FOR_CPU_MS(ms) for (volatile int i = 0; i < 150000; i++)

#endif

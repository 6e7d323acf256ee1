/* The cost of one instrumented call under whichever tracer runs this, in units of two bare reads of
 * the clock. scripts/bench runs it under itt-trace and under uftrace. */
#include "tests/bench/measure.h"

#include <stdio.h>

#define ROUNDS 15
#define CALLS_PER_ROUND 1000000

#define UNTRACED __attribute__((no_instrument_function))

__attribute__((noinline)) static void traced(void)
{
    __asm__ volatile("");
}

UNTRACED static void read_clock_twice(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("" : : "r"(__builtin_ia32_rdtsc()));
    __asm__ volatile("" : : "r"(__builtin_ia32_rdtsc()));
#else
    read_ns(CLOCK_MONOTONIC);
    read_ns(CLOCK_MONOTONIC);
#endif
}

UNTRACED int main(int argc, char **argv)
{
    double costs[ROUNDS], ratios[ROUNDS];

    for (int round = 0; round < ROUNDS; round++) {
        double begin_ns = read_ns(CLOCK_MONOTONIC);
        for (long i = 0; i < CALLS_PER_ROUND; i++)
            read_clock_twice();
        double middle_ns = read_ns(CLOCK_MONOTONIC);
        for (long i = 0; i < CALLS_PER_ROUND; i++)
            traced();
        double traced_ns = read_ns(CLOCK_MONOTONIC) - middle_ns;
        costs[round] = traced_ns / CALLS_PER_ROUND;
        ratios[round] = traced_ns / (middle_ns - begin_ns);
    }

    struct spread ratio = spread_of(ratios, ROUNDS);
    printf("  %-26s %5.2f x (%.2f to %.2f)   %.0f ns", argc > 1 ? argv[1] : "", ratio.median,
           ratio.low, ratio.high, spread_of(costs, ROUNDS).median);
    return 0;
}

#include "runtime/clock.h"

#include "runtime/system.h"

#include <string.h>

#define PAIR_SAMPLES 3

bool ittg_clock_uses_cycles;

void ittg_clock_choose(bool force_monotonic)
{
    /* The kernel keeps "tsc" only while the counter is steady and agrees between all cores. */
    char source[16];
    ittg_system_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                          source, sizeof(source));
    ittg_clock_uses_cycles =
        ITTG_CLOCK_HAS_CYCLES && !force_monotonic && strcmp(source, "tsc\n") == 0;
}

uint64_t ittg_clock_now(void)
{
    return ittg_clock_ticks();
}

struct ittg_clock_pair_record ittg_clock_read_pair(void)
{
    struct ittg_clock_pair_record pair = {.clock = ITTG_CPU_CLOCK, .ns = ittg_monotonic_ns()};
    pair.ticks = pair.ns;
    if (!ittg_clock_uses_cycles)
        return pair;

    /* The narrowest of a few samples is one that no interrupt fell into. */
    uint64_t narrowest = UINT64_MAX, before_ns = pair.ns;
    for (int i = 0; i < PAIR_SAMPLES; i++) {
        uint64_t ticks = ittg_clock_cycles(), after_ns = ittg_monotonic_ns();
        if (after_ns - before_ns < narrowest) {
            narrowest = after_ns - before_ns;
            pair.ticks = ticks;
            pair.ns = before_ns + narrowest / 2;
            pair.deviation_ns = (uint32_t)(narrowest / 2);
        }
        before_ns = after_ns;
    }
    return pair;
}

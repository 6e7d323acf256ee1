/* The program's own clocks. Their times are converted as they come, so that a program may reset
 * them without end, and a ring needs no definition to keep. Any thread may call. */
#ifndef ITTG_ITT_COLLECTOR_CLOCKS_H
#define ITTG_ITT_COLLECTOR_CLOCKS_H

#include <ittnotify.h>
#include <stdint.h>

/* Converts a time on `clock`, or on __itt_get_timestamp's if that is NULL, to nanoseconds of
 * CLOCK_MONOTONIC. A result of zero stands for now. */
uint64_t ittg_itt_clock_ns(const __itt_clock_domain *clock, uint64_t ticks);

#endif

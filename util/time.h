/* The system's clocks, in nanoseconds. Any thread may call, even from a signal handler. */
#ifndef ITTG_UTIL_TIME_H
#define ITTG_UTIL_TIME_H

#include <stdint.h>
#include <time.h>

static inline uint64_t ittg_read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t ittg_monotonic_ns(void)
{
    return ittg_read_clock_ns(CLOCK_MONOTONIC);
}

#endif

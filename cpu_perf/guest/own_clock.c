#include "cpu_perf/guest/own_clock.h"

#include <dlfcn.h>
#include <time.h>

static __typeof__(&clock_gettime) read_clock = clock_gettime;

void ittg_own_clock_start(void)
{
    void *inner = dlvsym(RTLD_NEXT, "__clock_gettime", "GLIBC_PRIVATE");

    if (inner)
        read_clock = (__typeof__(read_clock))inner;
    else
        dlerror();
}

uint64_t ittg_own_clock_ns(void)
{
    struct timespec now;

    read_clock(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

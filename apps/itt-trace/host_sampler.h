/*
 * A host sampler measures the program from outside, in the process of `itt-trace record`. To add
 * one, such as a new source of counters:
 *
 *  1. Define it in a file host_sampler_NAME.c, and add that to CMakeLists.txt.
 *  2. Declare it at the end of this header, and list it in `host_samplers` in record.c.
 *
 * It starts a thread of its own, and calls ittg_traced_run_join before it writes anything. For
 * counters, runtime/counters.h writes a value; gpu_perf/track.h is for values that cover intervals.
 * If it fails it prints one warning, and the run goes on. Its options go in runtime/settings.h.
 */
#ifndef ITTG_APPS_ITT_TRACE_HOST_SAMPLER_H
#define ITTG_APPS_ITT_TRACE_HOST_SAMPLER_H

#include "apps/itt-trace/traced_run.h"

/* The main thread calls each once, in this order, unless the run is untraced. Any may be NULL. */
struct ittg_host_sampler {
    /* It may change the program's environment, a GStrv. It must not start a thread. */
    void (*prepare)(const struct ittg_traced_run *run, char ***environment);
    /* The program's process exists, and execs when this returns. */
    void (*start)(const struct ittg_traced_run *run, pid_t program);
    /* The program has ended, or could not be started. */
    void (*stop)(const struct ittg_traced_run *run);
    /* Names the events that it wrote which are not the program's, to follow "capture.bin has only".
     * It returns NULL if there are none. */
    const char *(*own_events)(void);
};

extern const struct ittg_host_sampler ittg_host_sampler_cpu;
extern const struct ittg_host_sampler ittg_host_sampler_gpu;

#endif

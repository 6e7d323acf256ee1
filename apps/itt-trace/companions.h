/* What `itt-trace record` runs in its own process, beside the program: the samplers. Call from the
 * main thread: prepare, start and stop, once each. */
#ifndef ITTG_APPS_ITT_TRACE_COMPANIONS_H
#define ITTG_APPS_ITT_TRACE_COMPANIONS_H

#include "runtime/settings.h"

#include <sys/types.h>

struct ittg_run {
    const struct ittg_settings *settings;
    const struct ittg_run_file *file; /* NULL if the program runs untraced. */
};

/* Any function may be NULL, and none is called for an untraced run. To write to the capture, call
 * ittg_companion_join first. A companion's failure is one warning, and never stops the run. */
struct ittg_companion {
    /* May change the program's environment, a GStrv. No thread may be started yet. */
    void (*prepare)(const struct ittg_run *run, char ***environment);
    /* The program's process exists, and execs when this returns. */
    void (*start)(const struct ittg_run *run, pid_t program);
    /* The program has ended, or could not be started. */
    void (*stop)(const struct ittg_run *run);
    /* Names the events that it wrote which are not the program's. NULL if there are none. */
    const char *(*own_events)(void);
};

extern const struct ittg_companion ittg_profiler;

#define ITTG_TIMER_PRELOAD "libitt_trace_timer.so"

/* A sampler holds every module open. Call it after the fork, so that the program keeps its limit.
 */
void ittg_allow_many_files(void);

/* Starts the recorder, as a writer that readers do not take for a process of the program's. Call
 * it any number of times, from any thread. False if the capture cannot be written. */
bool ittg_companion_join(const struct ittg_run *run);
bool ittg_companions_joined(void);

void ittg_companions_prepare(const struct ittg_run *run, char ***environment);
void ittg_companions_start(pid_t program, void *run);
void ittg_companions_stop(const struct ittg_run *run);
const char *ittg_companions_own_events(void);

#endif

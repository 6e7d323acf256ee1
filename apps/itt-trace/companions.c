#include "apps/itt-trace/companions.h"

#include "apps/itt-trace/gpu_counters.h"
#include "runtime/runtime.h"

#include <glib.h>

static const struct ittg_companion *const companions[] = {
    &ittg_gpu_companion,
    &ittg_profiler,
    NULL,
};

static bool joined;

bool ittg_companions_joined(void)
{
    return joined;
}

bool ittg_companion_join(const struct ittg_run *run)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    joined = joined || ittg_start_observing(run->file->path, run->file->header->run_id);
    return joined;
}

void ittg_companions_prepare(const struct ittg_run *run, char ***environment)
{
    for (const struct ittg_companion *const *each = companions; run->file && *each; each++) {
        if ((*each)->prepare)
            (*each)->prepare(run, environment);
    }
}

void ittg_companions_start(pid_t program, void *run)
{
    const struct ittg_run *started = run;

    for (const struct ittg_companion *const *each = companions; started->file && *each; each++) {
        if ((*each)->start)
            (*each)->start(started, program);
    }
}

void ittg_companions_stop(const struct ittg_run *run)
{
    for (const struct ittg_companion *const *each = companions; run->file && *each; each++) {
        if ((*each)->stop)
            (*each)->stop(run);
    }
}

const char *ittg_companions_own_events(void)
{
    const char *events = NULL;

    for (const struct ittg_companion *const *each = companions; !events && *each; each++)
        events = (*each)->own_events ? (*each)->own_events() : NULL;
    return events;
}

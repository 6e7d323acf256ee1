#include "apps/itt-trace/companions.h"

#include "apps/itt-trace/gpu_counters.h"
#include "gpu_perf/track.h"

static const struct ittg_companion *const companions[] = {
    &ittg_gpu_companion,
    &ittg_profiler,
    NULL,
};

static bool joined;

bool ittg_companions_joined(void)
{
    return joined || ittg_gpu_companion_has_written();
}

bool ittg_companion_join(const struct ittg_run *run)
{
    joined = joined || ittg_start_observing(run->file);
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

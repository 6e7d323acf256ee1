/* The host sampler for the GPU's counters. It runs gpu_perf's sampler in this process. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/host_sampler.h"
#include "gpu_perf/sampler.h"

static const struct ittg_traced_run *sampled_run;
static struct ittg_gpu_sampler *sampler;
static bool has_written;

static bool start_writing(void)
{
    has_written = ittg_traced_run_join(sampled_run);
    return has_written;
}

static const char *own_events(void)
{
    return has_written ? "what the GPU's sampler saw" : NULL;
}

static void warn(const char *text)
{
    ittg_command_say("warning: %s", text);
}

static void start(const struct ittg_traced_run *run, G_GNUC_UNUSED pid_t program)
{
    sampled_run = run;
    sampler = ittg_gpu_sampler_start(&(struct ittg_gpu_sampling){
        .set = run->settings->gpu_metrics,
        .period_ns = run->settings->gpu_period_ns,
        .start_writing = start_writing,
        .warn = warn,
    });
}

static void stop(G_GNUC_UNUSED const struct ittg_traced_run *run)
{
    ittg_gpu_sampler_stop(g_steal_pointer(&sampler));
}

const struct ittg_host_sampler ittg_host_sampler_gpu = {
    .start = start, .stop = stop, .own_events = own_events};

/* The host sampler for --sample and --functions. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/host_sampler.h"
#include "apps/itt-trace/installation.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/symbols.h"
#include "runtime/runtime.h"

#include <errno.h>

static bool perf_is_allowed;
static struct ittg_sample_source *timer_source;
static struct ittg_sampler *sampler;
static char *fallback_note;

static void warn_of_no_samples(const char *cause)
{
    ittg_command_say("warning: cannot sample: %s.", cause);
}

static void prepare_timer(const struct ittg_traced_run *run, int perf_error, char ***environment)
{
    timer_source =
        ittg_timer_source_open(run->file.header->run_id, run->settings->sample_hz, environment);
    if (!timer_source) {
        warn_of_no_samples(g_strerror(errno));
        return;
    }
    ittg_environment_add_preload(environment, ITTG_TIMER_PRELOAD);
    fallback_note = g_strdup_printf(
        "Perf events are not available (%s), so a timer samples at the kernel's tick rate at most, "
        "and context switches are not seen.%s",
        g_strerror(perf_error),
        perf_error == EACCES ? " They need kernel.perf_event_paranoid at 2 or below." : "");
}

static void prepare(const struct ittg_traced_run *run, char ***environment)
{
    const struct ittg_settings *settings = run->settings;

    /* libdw would stop to download debug files. The program's environment is already made. */
    g_unsetenv("DEBUGINFOD_URLS");
    if (settings->functions)
        ittg_environment_add_preload(environment, ITTG_FUNCTIONS_PRELOAD);
    if (settings->sample_hz) {
        int error = ittg_perf_source_probe(settings->sample_hz);
        perf_is_allowed = !error;
        if (error)
            prepare_timer(run, error, environment);
    }
}

static void start(const struct ittg_traced_run *run, pid_t program)
{
    const struct ittg_settings *settings = run->settings;
    g_autoptr(GError) error = NULL;

    if (!(perf_is_allowed || timer_source || settings->functions) || !ittg_traced_run_join(run))
        return;
    ittg_child_raise_own_file_limit();
    if (fallback_note) {
        ittg_command_say("warning: %s", fallback_note);
        ittg_define_note(fallback_note);
        g_clear_pointer(&fallback_note, g_free);
    }

    struct ittg_sample_source *source =
        perf_is_allowed ? ittg_perf_source_open(program, settings->sample_hz) : timer_source;
    if (source) {
        GPtrArray *sources = g_ptr_array_new();
        g_ptr_array_add(sources, source);
        sampler =
            ittg_sampler_start(sources, run->file.header, (struct ittg_stack_listener){0}, &error);
    }
    if (error || (perf_is_allowed && !source))
        warn_of_no_samples(error ? error->message : g_strerror(errno));
}

static void stop(const struct ittg_traced_run *run)
{
    g_clear_pointer(&sampler, ittg_sampler_stop);
    if (!run->settings->functions || !ittg_traced_run_join(run))
        return;

    ittg_runtime_use_reserve();
    if (ittg_symbols_append(run->file.path) == 0)
        ittg_command_say("warning: no function was recorded. --functions needs a program that is "
                         "built with -finstrument-functions and linked dynamically.");
}

const struct ittg_host_sampler ittg_host_sampler_cpu = {
    .prepare = prepare, .start = start, .stop = stop};

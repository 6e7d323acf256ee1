/* The companion for --sample and --functions. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/companions.h"
#include "apps/itt-trace/environment.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/symbols.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <sys/resource.h>

#define FUNCTIONS_PRELOAD "libitt_trace_functions.so"

static bool perf_is_allowed;
static struct ittg_sample_source *timer_source;
static struct ittg_sampler *sampler;
static char *fallback_note;

static void complain_of_no_samples(const char *cause)
{
    ittg_complain("warning: cannot sample: %s.", cause);
}

static void prepare_timer(const struct ittg_run *run, int perf_error, char ***environment)
{
    timer_source =
        ittg_mailbox_open(run->file->header->run_id, run->settings->sample_hz, environment);
    if (!timer_source) {
        complain_of_no_samples(g_strerror(errno));
        return;
    }
    ittg_add_preload(environment, ITTG_TIMER_PRELOAD);
    fallback_note = g_strdup_printf(
        "Perf events are not available (%s), so a timer samples at the kernel's tick rate at most, "
        "and context switches are not seen.%s",
        g_strerror(perf_error),
        perf_error == EACCES ? " They need kernel.perf_event_paranoid at 2 or below." : "");
}

static void prepare(const struct ittg_run *run, char ***environment)
{
    const struct ittg_settings *settings = run->settings;

    /* libdw would stop to download debug files. The program's environment is already made. */
    g_unsetenv("DEBUGINFOD_URLS");
    if (settings->functions)
        ittg_add_preload(environment, FUNCTIONS_PRELOAD);
    if (settings->sample_hz) {
        int error = ittg_perf_probe(settings->sample_hz);
        perf_is_allowed = !error;
        if (error)
            prepare_timer(run, error, environment);
    }
}

void ittg_allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void start(const struct ittg_run *run, pid_t program)
{
    const struct ittg_settings *settings = run->settings;
    g_autoptr(GError) error = NULL;

    if (!(perf_is_allowed || timer_source || settings->functions) || !ittg_companion_join(run))
        return;
    ittg_allow_many_files();
    if (fallback_note) {
        ittg_complain("warning: %s", fallback_note);
        ittg_note(fallback_note);
        g_clear_pointer(&fallback_note, g_free);
    }

    struct ittg_sample_source *source =
        perf_is_allowed ? ittg_perf_open(program, settings->sample_hz) : timer_source;
    if (source)
        sampler =
            ittg_sampler_start(source, run->file->header, (struct ittg_stack_listener){0}, &error);
    if (error || (perf_is_allowed && !source))
        complain_of_no_samples(error ? error->message : g_strerror(errno));
}

static void stop(const struct ittg_run *run)
{
    g_clear_pointer(&sampler, ittg_sampler_stop);
    if (!run->settings->functions || !ittg_companion_join(run))
        return;

    ittg_use_reserve();
    if (ittg_append_function_symbols(run->file->path) == 0)
        ittg_complain("warning: no function was recorded. --functions needs a program that is "
                      "built with -finstrument-functions and linked dynamically.");
}

const struct ittg_companion ittg_profiler = {.prepare = prepare, .start = start, .stop = stop};

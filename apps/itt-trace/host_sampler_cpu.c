/* The host sampler for --causes, --sample and --functions. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/host_sampler.h"
#include "apps/itt-trace/installation.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/symbols.h"
#include "runtime/runtime.h"

#include <errno.h>

/* The rate without --sample. */
#define LIGHT_HZ 250

static GPtrArray *sources;
static struct ittg_perf_request perf_request; /* Its rate is zero unless perf events are used. */
static struct ittg_sampler *sampler;
static char *fallback_note;

static void add_source(struct ittg_sample_source *source, int index, const char *action)
{
    if (source)
        g_ptr_array_insert(sources, index, source);
    else
        ittg_command_say("warning: cannot %s: %s.", action, g_strerror(errno));
}

static void prepare_timer(const struct ittg_traced_run *run, uint32_t hz, char ***environment)
{
    struct ittg_sample_source *source =
        ittg_timer_source_open(run->file.header->run_id, hz, environment);

    add_source(source, 0, "sample");
    if (source)
        ittg_environment_add_preload(environment, ITTG_TIMER_PRELOAD);
}

static void prepare_sampling(const struct ittg_traced_run *run, char ***environment)
{
    uint32_t asked_hz = run->settings->sample_hz;
    struct ittg_perf_request request = {.hz = asked_hz ?: LIGHT_HZ, .switches = asked_hz};
    int error = ittg_perf_source_probe(request);

    if (!error) {
        perf_request = request;
        return;
    }
    prepare_timer(run, request.hz, environment);
    if (asked_hz)
        fallback_note = g_strdup_printf(
            "Perf events are not available (%s), so a timer samples at the kernel's tick rate at "
            "most, and context switches are not seen.%s",
            g_strerror(error),
            error == EACCES ? " They need kernel.perf_event_paranoid at 2 or below." : "");
}

static void prepare(const struct ittg_traced_run *run, char ***environment)
{
    const struct ittg_settings *settings = run->settings;

    /* libdw would stop to download debug files. The program's environment is already made. */
    g_unsetenv("DEBUGINFOD_URLS");
    sources = g_ptr_array_new();
    if (settings->functions)
        ittg_environment_add_preload(environment, ITTG_FUNCTIONS_PRELOAD);
    if (settings->causes || settings->sample_hz)
        prepare_sampling(run, environment);
}

static void define_sampling(const struct ittg_settings *settings)
{
    struct ittg_sampling_record record = {(settings->causes ? ITTG_SAMPLING_CAUSES : 0) |
                                          (settings->sample_hz ? ITTG_SAMPLING_DENSE : 0)};

    if (record.flags)
        ittg_define_record(ITTG_RECORD_OF(ITTG_RECORD_SAMPLING, record));
}

static void start(const struct ittg_traced_run *run, pid_t program)
{
    const struct ittg_settings *settings = run->settings;
    g_autoptr(GError) error = NULL;

    if (!(settings->causes || settings->sample_hz || settings->functions) ||
        !ittg_traced_run_join(run))
        return;
    ittg_child_raise_own_file_limit();
    define_sampling(settings);
    if (fallback_note) {
        ittg_command_say("warning: %s", fallback_note);
        ittg_define_note(fallback_note);
        g_clear_pointer(&fallback_note, g_free);
    }

    if (perf_request.hz)
        add_source(ittg_perf_source_open(program, perf_request), 0, "sample");
    if (sources->len)
        sampler = ittg_sampler_start(g_steal_pointer(&sources), run->file.header,
                                     (struct ittg_stack_listener){0}, &error);
    if (error)
        ittg_command_say("warning: cannot sample: %s.", error->message);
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

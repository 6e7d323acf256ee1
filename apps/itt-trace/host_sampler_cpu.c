/* The host sampler for --causes, --sample and --functions. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/host_sampler.h"
#include "apps/itt-trace/installation.h"
#include "cpu_perf/host/sampler.h"
#include "cpu_perf/host/waits/wait_source.h"
#include "cpu_perf/host/watcher/watcher_source.h"
#include "runtime/runtime.h"
#include "symbols/late_names.h"

#include <errno.h>

/* The rates without --sample. A sample by perf events costs a thread three times as much. */
#define LIGHT_TIMER_HZ 250
#define LIGHT_PERF_HZ 100

/* The timer fires only at the kernel's ticks. Where those are hardly more frequent than we want, a
 * faster one takes a sample at each, and weighs it more finely. */
#define RARE_TICK_NS 3000000
#define EVERY_TICK_HZ 1000

static GPtrArray *sources;
static struct ittg_perf_request perf_request; /* Its rate is zero unless perf events are used. */
static struct ittg_module_set *modules;
static struct ittg_sampler *sampler;
static char *fallback_note;

static void add_source(struct ittg_sample_source *source, int index, const char *action)
{
    if (source)
        g_ptr_array_insert(sources, index, source);
    else
        ittg_command_say("warning: cannot %s: %s.", action, g_strerror(errno));
}

static struct ittg_sample_source *prepare_timer(const struct ittg_traced_run *run, uint32_t hz,
                                                char ***environment)
{
    struct ittg_sample_source *source =
        ittg_timer_source_open(run->file.header->run_id, hz, environment);

    add_source(source, 0, "sample");
    if (source)
        ittg_environment_add_preload(environment, ITTG_TIMER_PRELOAD);
    return source;
}

static void prepare_timer_for_wine(const struct ittg_traced_run *run, char ***environment)
{
    struct ittg_sample_source *source = prepare_timer(run, run->settings->sample_hz, environment);

    if (source)
        ittg_timer_source_limit_to_wine(source);
}

static void prepare_hooks(const struct ittg_traced_run *run, char ***environment)
{
    struct ittg_sample_source *source =
        ittg_wait_source_open(run->file.header->run_id, environment);

    add_source(source, -1, "record waits");
    if (source)
        ittg_environment_add_preload(environment, ITTG_WAITS_PRELOAD);
}

static void prepare_dense_sampling(const struct ittg_traced_run *run, char ***environment)
{
    struct ittg_perf_request request = {.hz = run->settings->sample_hz, .switches = true};
    int error = ittg_perf_source_probe(request);

    if (!error) {
        perf_request = request;
        if (run->settings->causes && ittg_timer_source_is_harmless())
            prepare_timer_for_wine(run, environment);
        return;
    }
    prepare_timer(run, request.hz, environment);
    fallback_note = g_strdup_printf(
        "Perf events are not available (%s), so a timer samples at the kernel's tick rate at most, "
        "and context switches are not seen.%s",
        g_strerror(error),
        error == EACCES ? " They need kernel.perf_event_paranoid at 2 or below." : "");
}

/* The timer is cheaper than perf events, and any user's sees the time in the kernel. */
static void prepare_light_sampling(const struct ittg_traced_run *run, char ***environment)
{
    struct ittg_perf_request request = {.hz = LIGHT_PERF_HZ};
    struct timespec tick = {0};

    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    if (ittg_timer_source_is_harmless())
        prepare_timer(run, tick.tv_nsec >= RARE_TICK_NS ? EVERY_TICK_HZ : LIGHT_TIMER_HZ,
                      environment);
    else if (ittg_perf_source_probe(request) == 0)
        perf_request = request;
    else
        fallback_note = g_strdup("No stack was sampled: perf events are not available, and on this "
                                 "kernel a timer may interrupt the program's calls. --sample uses "
                                 "one all the same.");
}

static void prepare(const struct ittg_traced_run *run, char ***environment)
{
    const struct ittg_settings *settings = run->settings;

    /* libdw would stop to download debug files. The program's environment is already made. */
    g_unsetenv("DEBUGINFOD_URLS");
    sources = g_ptr_array_new();
    if (settings->functions)
        ittg_environment_add_preload(environment, ITTG_FUNCTIONS_PRELOAD);
    /* Before the timer's hooks, so that these see the program's own callers. */
    if (settings->causes)
        prepare_hooks(run, environment);
    if (settings->sample_hz)
        prepare_dense_sampling(run, environment);
    else if (settings->causes)
        prepare_light_sampling(run, environment);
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
        if (settings->sample_hz)
            ittg_command_say("warning: %s", fallback_note);
        ittg_define_note(fallback_note);
        g_clear_pointer(&fallback_note, g_free);
    }

    if (perf_request.hz)
        add_source(ittg_perf_source_open(program, perf_request), 0, "sample");
    if (settings->causes)
        add_source(ittg_watcher_source_open(run->file.header, program), -1, "watch the program");
    modules = ittg_module_set_new(!settings->sample_hz);
    struct ittg_sampling_plan plan = {.header = run->file.header,
                                      .modules = modules,
                                      .finds_spins = settings->causes,
                                      .is_light = !settings->sample_hz};
    if (sources->len)
        sampler = ittg_sampler_start(g_steal_pointer(&sources), &plan, &error);
    if (error)
        ittg_command_say("warning: cannot sample: %s.", error->message);
}

static void stop(const struct ittg_traced_run *run)
{
    g_clear_pointer(&sampler, ittg_sampler_stop);
    if (!modules)
        return;

    bool lacks_functions = run->settings->functions;
    if (lacks_functions || ittg_module_set_find_late(modules, NULL, NULL)) {
        ittg_runtime_use_reserve();
        lacks_functions &= ittg_late_names_finish_run(run->file.path, modules) == 0;
    }
    g_clear_pointer(&modules, ittg_module_set_free);
    if (lacks_functions)
        ittg_command_say("warning: no function was recorded. --functions needs a program that is "
                         "built with -finstrument-functions and linked dynamically.");
}

const struct ittg_host_sampler ittg_host_sampler_cpu = {
    .prepare = prepare, .start = start, .stop = stop};

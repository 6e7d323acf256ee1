/* itt-trace record: runs a program, and gathers its whole process tree in one capture. */
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/gpu_metric_list.h"
#include "apps/itt-trace/host_sampler.h"
#include "apps/itt-trace/leftovers.h"
#include "apps/itt-trace/record_summary.h"
#include "apps/itt-trace/run_options.h"

#include <unistd.h>

static const struct ittg_host_sampler *const host_samplers[] = {
    &ittg_host_sampler_gpu,
    &ittg_host_sampler_cpu,
};

static void start_samplers(pid_t program, void *run)
{
    for (size_t i = 0; i < G_N_ELEMENTS(host_samplers); i++) {
        if (host_samplers[i]->start)
            host_samplers[i]->start(run, program);
    }
}

static struct ittg_child_end record(struct ittg_traced_run *run,
                                    const struct ittg_run_options *options)
{
    g_auto(GStrv) environment = ittg_traced_run_environment(run, options->flags);
    const char *host_events = NULL;

    for (size_t i = 0; i < G_N_ELEMENTS(host_samplers); i++) {
        if (host_samplers[i]->prepare)
            host_samplers[i]->prepare(run, &environment);
    }
    struct ittg_child_end end = ittg_child_run(options->command, environment, start_samplers, run);
    if (end.left_processes)
        end.left_processes = ittg_leftovers_wait(&run->file, end.stop_asked_ns);
    for (size_t i = 0; i < G_N_ELEMENTS(host_samplers); i++) {
        if (host_samplers[i]->stop)
            host_samplers[i]->stop(run);
        if (host_samplers[i]->own_events && !host_events)
            host_events = host_samplers[i]->own_events();
    }

    ittg_traced_run_end(run, &end);
    if (end.kind != ITTG_EXIT_NOT_STARTED)
        ittg_record_summary_print(run, end.left_processes, host_events);
    return end;
}

int ittg_record_main(int argc, char **argv, GError **error)
{
    static const struct ittg_command_usage usage = {
        .summary = "Runs a program, and records it and its child processes in one capture.",
        .description = "Each option is also a variable: --max-size is ITT_TRACE_MAX_SIZE.\n"};
    __attribute__((cleanup(ittg_run_options_clear))) struct ittg_run_options options = {0};
    struct ittg_traced_run run;

    if (!ittg_run_options_parse(&options, usage, 0, argc, argv, error))
        return ITTG_STATUS_ERROR;
    if (options.settings.gpu_metrics && ittg_text_same_word(options.settings.gpu_metrics, "list"))
        return ittg_gpu_metric_list_print();
    if (!*options.command) {
        ittg_command_say("name a program, as in `itt-trace record -- vkcube`");
        return ITTG_STATUS_ERROR;
    }

    bool is_open = ittg_traced_run_open(&run, &options.settings, error);
    if (*error)
        return ITTG_STATUS_ERROR;
    struct ittg_child_end end =
        is_open ? record(&run, &options) : ittg_child_run(options.command, environ, NULL, NULL);
    return ittg_child_shell_status(&end, *options.command);
}

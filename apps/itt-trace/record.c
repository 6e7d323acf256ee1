/* itt-trace record: runs a program, and gathers its whole process tree in one capture. */
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/companions.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/gpu_counters.h"
#include "apps/itt-trace/outcome.h"
#include "apps/itt-trace/request.h"

static int record(const struct ittg_request *request)
{
    if (ittg_asks_for_gpu_metrics(request->settings.gpu_metrics))
        return ittg_list_gpu_metrics();
    if (!*request->command) {
        ittg_complain("name a program, as in `itt-trace record -- vkcube`");
        return ITTG_STATUS_ERROR;
    }

    struct ittg_run_file file;
    bool recording = ittg_open_capture(&file, &request->settings);
    g_auto(GStrv) environment =
        recording ? ittg_traced_environment(&file, &request->settings, request->flags)
                  : g_get_environ();

    struct ittg_run run = {.settings = &request->settings, .file = recording ? &file : NULL};
    ittg_companions_prepare(&run, &environment);

    struct ittg_program_end end =
        ittg_run_program(request->command, environment, ittg_companions_start, &run);
    ittg_companions_stop(&run);
    if (recording)
        ittg_note_end(&file, &end);

    if (end.kind == ITTG_EXIT_NOT_STARTED)
        ittg_complain("cannot run %s: %s", request->command[0], g_strerror(end.code));
    else if (recording)
        ittg_tell_outcome(&file, file.diverted ? file.path : request->settings.output,
                          &request->settings, &end);
    return ittg_status_of(&end);
}

int ittg_record_main(int argc, char **argv)
{
    static const struct ittg_usage usage = {
        .summary = "Runs a program, and records it and its child processes in one capture.",
        .description = "Each option is also a variable: --max-size is ITT_TRACE_MAX_SIZE.\n"};
    struct ittg_request request = {0};
    g_autoptr(GError) error = NULL;
    int status = ITTG_STATUS_ERROR;

    if (ittg_read_request(&request, &usage, argc, argv, &error))
        status = record(&request);
    else
        ittg_complain("%s", error->message);

    ittg_request_clear(&request);
    return status;
}

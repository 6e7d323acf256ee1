/* itt-trace control: pauses, resumes or marks a running capture, through its file. */
#include "capture/control.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "capture/reader.h"
#include "runtime/runtime.h"

enum control_action {
    ACTION_PAUSE,
    ACTION_RESUME,
    ACTION_MARK,
};

static const char *const action_names[] = {"pause", "resume", "mark", NULL};

/* Returns a value of the enum, or -1 with an error. */
static int parse_action(int argc, char **argv, GError **error)
{
    int action =
        argc > 2 ? ittg_text_choose_word(argv[2], action_names, "action", error) : ACTION_MARK;

    if (action < 0 || (action == ACTION_MARK ? argc >= 4 : argc == 3))
        return action;
    g_set_error(error, ITTG_ERROR, 0,
                "name a capture and then pause, resume or mark TEXT, as in "
                "`itt-trace control capture.bin pause`");
    return -1;
}

static bool open_live_capture(struct ittg_run_file *file, const char *path, GError **error)
{
    struct ittg_reader reader;
    char unreadable[ITTG_READER_ERROR_SIZE];
    const char *cause = unreadable;

    if (ittg_reader_open_header(&reader, path, unreadable)) {
        struct ittg_run_request request = {.path = path, .run_id = reader.header.run_id};
        int failure = reader.held ? ittg_run_file_open(file, &request) : 0;
        cause = !reader.held                ? "no running program is writing it"
                : failure                   ? ittg_run_file_error_text(failure)
                : reader.header.stop_reason ? "its recording has stopped, on an error or at a limit"
                                            : NULL;
        ittg_reader_close(&reader);
    }
    return !cause || ITTG_COMMAND_FAIL(error, "%s: %s", path, cause);
}

/* If it fails, the recorder has printed why. */
static bool mark(const struct ittg_run_file *file, char **words)
{
    g_autofree char *text = g_strjoinv(" ", words);

    if (!ittg_runtime_join(file->path, file->header->run_id))
        return false;
    ittg_emit_mark(text);
    return !__atomic_load_n(&file->header->stop_reason, __ATOMIC_RELAXED);
}

/* Asking for the present state is no error. */
static bool pause_or_resume(struct ittg_file_header *header, enum control_action action,
                            const char *path, GError **error)
{
    uint64_t now_ns = (uint64_t)g_get_monotonic_time() * 1000;

    ittg_control_apply_schedule(header, now_ns);
    if (action == ACTION_PAUSE)
        ittg_control_pause(header, now_ns);
    else if (!ittg_control_resume(header, now_ns) &&
             ittg_control_word(header) == ITTG_CONTROL_FINISHED)
        return ITTG_COMMAND_FAIL(
            error, "%s: its recording has ended for good, by --duration or __itt_detach", path);
    return true;
}

int ittg_control_main(int argc, char **argv, GError **error)
{
    static const struct ittg_command_usage usage = {
        .arguments = "FILE pause|resume|mark TEXT",
        .summary = "Pauses or resumes every process that is writing a capture, or adds a marker.",
        .options_end_at_argument = true, /* A mark's text may start with a hyphen. */
    };
    int action =
        ittg_command_parse(&usage, &argc, &argv, error) ? parse_action(argc, argv, error) : -1;
    struct ittg_run_file file;

    if (action < 0 || !open_live_capture(&file, argv[1], error))
        return ITTG_STATUS_ERROR;
    argv[argc] = NULL;
    bool succeeded = action == ACTION_MARK ? mark(&file, argv + 3)
                                           : pause_or_resume(file.header, action, argv[1], error);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

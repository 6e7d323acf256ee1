/* itt-trace control: pauses, resumes or marks a running capture, through its file. */
#include "capture/control.h"
#include "analysis/text.h"
#include "analysis/timeline.h"
#include "apps/itt-trace/commands.h"
#include "capture/reader.h"
#include "runtime/runtime.h"

enum action {
    ACTION_PAUSE,
    ACTION_RESUME,
    ACTION_MARK,
};

static const char *const action_names[] = {"pause", "resume", "mark", NULL};

struct request {
    const char *path;
    enum action action;
    char *text;
};

static bool read_request(struct request *request, int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("FILE pause|resume|mark TEXT");
    g_option_context_set_summary(
        context, "Pauses or resumes every process that is writing a capture, or adds a marker.");
    g_option_context_set_strict_posix(context, true); /* A mark may start with a hyphen. */
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;

    int action = argc > 2 ? ittg_choose_word(argv[2], action_names, "action", error) : ACTION_MARK;
    if (action < 0)
        return false;
    if (action == ACTION_MARK ? argc < 4 : argc != 3) {
        g_set_error(error, ITTG_ERROR, 0,
                    "name a capture and then pause, resume or mark TEXT, as in "
                    "`itt-trace control capture.bin pause`");
        return false;
    }
    argv[argc] = NULL;
    *request = (struct request){argv[1], action, g_strjoinv(" ", argv + 3)};
    return true;
}

static bool join(struct ittg_run_file *file, const char *path, GError **error)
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
    if (cause)
        g_set_error(error, ITTG_ERROR, 0, "%s: %s", path, cause);
    return !cause;
}

static bool mark(const struct ittg_run_file *file, const char *text)
{
    if (!ittg_start_beside(file->path, file->header->run_id))
        return false;
    ittg_mark(text);
    return !__atomic_load_n(&file->header->stop_reason, __ATOMIC_RELAXED);
}

/* False with no error if the recorder has said why. Asking for the present state is no error. */
static bool control(const struct request *request, GError **error)
{
    struct ittg_run_file file;
    if (!join(&file, request->path, error))
        return false;
    if (request->action == ACTION_MARK)
        return mark(&file, request->text);

    uint64_t now_ns = (uint64_t)g_get_monotonic_time() * 1000;
    ittg_control_keep_time(file.header, now_ns);
    if (request->action == ACTION_PAUSE) {
        ittg_control_pause(file.header, now_ns);
    } else if (!ittg_control_resume(file.header, now_ns) &&
               ittg_control_word(file.header) == ITTG_CONTROL_FINISHED) {
        g_set_error(error, ITTG_ERROR, 0,
                    "%s: its recording has ended for good, by --duration or __itt_detach",
                    request->path);
        return false;
    }
    return true;
}

int ittg_control_main(int argc, char **argv)
{
    struct request request = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = read_request(&request, argc, argv, &error) && control(&request, &error);

    if (error)
        ittg_complain("%s", error->message);
    g_free(request.text);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

/* itt-trace control: asks about a running capture, or pauses, resumes or marks it, through its
 * file. */
#include "capture/control.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "capture/reader.h"
#include "runtime/on_hitch.h"
#include "runtime/runtime.h"
#include "util/parse.h"
#include "util/time.h"

#include <stdio.h>

/* A player needs a moment to notice a stutter and find the key. */
#define USUALLY_KEPT_NS UINT64_C(3000000000)

enum control_action {
    ACTION_PAUSE,
    ACTION_RESUME,
    ACTION_TOGGLE,
    ACTION_STATUS,
    ACTION_KEEP,
    ACTION_MARK,
};

static const char *const action_names[] = {"pause", "resume", "toggle", "status",
                                           "keep",  "mark",   NULL};

/* Returns a value of the enum, or -1 with an error. */
static int parse_action(int argc, char **argv, GError **error)
{
    int action =
        argc > 2 ? ittg_text_choose_word(argv[2], action_names, "action", error) : ACTION_MARK;

    if (action < 0 || action == ACTION_KEEP || (action == ACTION_MARK ? argc >= 4 : argc == 3))
        return action;
    g_set_error(error, ITTG_ERROR, 0,
                "name a capture and then pause, resume, toggle, status, keep [TIME] or mark TEXT, "
                "as in `itt-trace control capture.bin pause`");
    return -1;
}

static const char *state_of(const struct ittg_file_header *header)
{
    uint32_t word = ittg_control_word(header);

    if (header->stop_reason || word == ITTG_CONTROL_FINISHED)
        return "stopped";
    return ittg_control_is_paused(word) ? "paused" : "recording";
}

static void append_due(GString *line, const char *event, uint64_t due_ns, uint64_t now_ns)
{
    if (due_ns > now_ns)
        g_string_append_printf(line, "; %s in %s", event,
                               ittg_format_duration(ittg_stored_ns(due_ns - now_ns)).text);
}

/* It only reads, so anyone who may read the capture can ask. */
static bool print_status(const char *path, GError **error)
{
    struct ittg_reader reader;
    char cause[ITTG_READER_ERROR_SIZE];

    if (!ittg_reader_open_header(&reader, path, cause))
        return ITTG_COMMAND_FAIL(error, "%s: %s", path, cause);
    struct ittg_file_header *header = &reader.header;
    uint64_t now_ns = ittg_monotonic_ns();
    ittg_control_apply_schedule(header, now_ns);

    g_autofree char *used =
        g_format_size_full(ittg_used_size(header, reader.file_size), G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *limit = g_format_size_full(header->size_limit, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) line = g_string_new(reader.held ? state_of(header) : "ended");
    g_string_append_printf(line, ": %s, %s", ittg_format_plural(header->frames, "frame").text,
                           used);
    if (header->ring_slot_size)
        g_string_append_printf(line, " of a ring of %s", limit);
    if (header->stop_reason)
        g_string_append_printf(line, "; %s",
                               ittg_run_file_error_text(header->stop_reason == ITTG_STOP_SIZE_LIMIT
                                                            ? EOVERFLOW
                                                            : (int)header->stop_errno));
    if (reader.held && !header->stop_reason) {
        append_due(line, "resumes", header->resume_at_ns, now_ns);
        append_due(line, "stops", header->finish_at_ns, now_ns);
    }
    puts(line->str);
    ittg_reader_close(&reader);
    return true;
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
static bool mark(const struct ittg_run_file *file, const char *text)
{
    if (!ittg_runtime_join(file->path, file->header->run_id))
        return false;
    ittg_emit_mark(text);
    return !__atomic_load_n(&file->header->stop_reason, __ATOMIC_RELAXED);
}

/* A plain capture keeps everything, so there the marker is all that is needed. */
static bool keep(const struct ittg_run_file *file, const char *time, GError **error)
{
    uint64_t length_ns = USUALLY_KEPT_NS;

    if (*time && (!ittg_parse_time(time, &length_ns) || !length_ns)) {
        g_autofree char *safe = ittg_text_escape(time);
        return ITTG_COMMAND_FAIL(error, "keep \"%s\": expected a time with its unit, such as 10s",
                                 safe);
    }
    if (!mark(file, "keep"))
        return false;
    ittg_on_hitch_keep_recent(length_ns);
    return true;
}

/* Asking for the present state is no error. */
static bool pause_or_resume(struct ittg_file_header *header, enum control_action action,
                            const char *path, GError **error)
{
    uint64_t now_ns = ittg_monotonic_ns();

    ittg_control_apply_schedule(header, now_ns);
    if (action == ACTION_PAUSE ||
        (action == ACTION_TOGGLE && !ittg_control_is_paused(ittg_control_word(header))))
        ittg_control_pause(header, now_ns);
    else if (!ittg_control_resume(header, now_ns) &&
             ittg_control_word(header) == ITTG_CONTROL_FINISHED)
        return ITTG_COMMAND_FAIL(
            error, "%s: its recording has ended for good, by --duration or __itt_detach", path);
    if (action == ACTION_TOGGLE)
        puts(state_of(header));
    return true;
}

int ittg_control_main(int argc, char **argv, GError **error)
{
    static const struct ittg_command_usage usage = {
        .arguments = "FILE pause|resume|toggle|status|keep [TIME]|mark TEXT",
        .summary = "Pauses or resumes every process that is writing a capture, says what is being "
                   "recorded, has a ring keep the last seconds, or adds a marker.",
        .options_end_at_argument = true, /* A mark's text may start with a hyphen. */
    };
    int action =
        ittg_command_parse(&usage, &argc, &argv, error) ? parse_action(argc, argv, error) : -1;
    struct ittg_run_file file;

    if (action == ACTION_STATUS)
        return print_status(argv[1], error) ? 0 : ITTG_STATUS_ERROR;
    if (action < 0 || !open_live_capture(&file, argv[1], error))
        return ITTG_STATUS_ERROR;
    argv[argc] = NULL;
    g_autofree char *text = g_strjoinv(" ", argv + 3);
    bool succeeded = action == ACTION_MARK   ? mark(&file, text)
                     : action == ACTION_KEEP ? keep(&file, text, error)
                                             : pause_or_resume(file.header, action, argv[1], error);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

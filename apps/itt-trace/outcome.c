#include "apps/itt-trace/outcome.h"

#include "analysis/stats.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/companions.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/verdict.h"
#include "capture/control.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* As a shell reports them. */
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

/* So much takes 0.2 s to load if it is tasks, and 0.6 s if frames. Beyond, the header has to do. */
#define LARGEST_LOADED_SIZE (64 << 20)

static void add_count(GString *line, uint64_t count, const char *noun)
{
    g_string_append_printf(line, ", %s %s%s", ittg_format_count(count).text, noun,
                           count == 1 ? "" : "s");
}

static void describe_timeline(GString *line, const struct ittg_timeline *timeline)
{
    struct ittg_selection all;

    add_count(line, timeline->events, "event");
    if (!ittg_select(&all, timeline, NULL, NULL, NULL) || !all.series) {
        g_string_append(line, ", no frames");
        return;
    }
    struct ittg_frame_times times = ittg_frame_times_of(&all);
    add_count(line, all.series->frame_count, "frame");
    g_string_append_printf(line, " (median %s, longest %s)",
                           ittg_format_duration(times.duration.p50_ns).text,
                           ittg_format_duration(times.duration.max_ns).text);
}

static uint32_t program_writers(const struct ittg_file_header *header)
{
    return header->writers - ittg_companions_joined();
}

/* False if the capture is known to hold no event of the program's. */
static bool tell_contents(const struct ittg_run_file *file, const char *shown_path, uint64_t size,
                          bool live)
{
    g_autofree char *size_text = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) line = g_string_new(size_text);
    struct ittg_timeline *timeline =
        size <= LARGEST_LOADED_SIZE && !live ? ittg_timeline_load(file->path, NULL) : NULL;
    bool has_events = timeline ? timeline->events > timeline->observer_events
                               : !ittg_companions_own_events() || program_writers(file->header);
    g_auto(GStrv) verdict = timeline ? ittg_verdict_in_brief(timeline) : NULL;

    if (timeline) {
        describe_timeline(line, timeline);
        ittg_timeline_free(timeline);
    } else if (file->header->frames) {
        add_count(line, file->header->frames, "frame");
    }
    if (file->header->stop_reason != ITTG_STOP_NONE)
        g_string_append(line, "; it stopped early");
    if (has_events)
        ittg_complain("wrote %s: %s", shown_path, line->str);
    for (char **each = verdict; each && *each; each++)
        ittg_complain("%s", *each);
    return has_events;
}

static void tell_why_no_profile(const struct ittg_file_header *header,
                                const struct ittg_settings *settings)
{
    const char *when = ittg_control_word(header) ? " while recording was on" : "";

    if (settings->functions)
        ittg_complain("nothing was captured: no instrumented function was called%s.", when);
    if (settings->sample_hz)
        ittg_complain("%sno sample was taken%s. The program may have used too little CPU time. "
                      "Without perf events it must also be linked dynamically.",
                      settings->functions ? "" : "nothing was captured: ", when);
}

static void tell_why_no_calls(const struct ittg_file_header *header)
{
    if (program_writers(header)) {
        ittg_complain("nothing was captured: the program loaded the tracer, but made no Vulkan or "
                      "GL call that is traced and began no ITT task%s.",
                      ittg_control_word(header) ? " while recording was on" : "");
        return;
    }
    ittg_complain("nothing was captured: no process used Vulkan, GL or the ITT API.");
    ittg_complain("if one should have, check that it is not set-user-id, in a sandbox, started by "
                  "a launcher that was already running, or by a script that replaces LD_PRELOAD, "
                  "VK_INSTANCE_LAYERS or VK_LAYER_PATH.");
    if (ittg_lacks_32bit_libraries())
        ittg_complain("for a 32-bit program, build itt-trace with -DITT_TRACE_32BIT=ON.");
}

/* A program that uses only such an API may leave no sign of it. */
static bool drops_an_api(const struct ittg_settings *settings)
{
    return !ittg_settings_keep_api(settings, "gl") || !ittg_settings_keep_api(settings, "vulkan");
}

static void tell_why_empty(const struct ittg_file_header *header,
                           const struct ittg_settings *settings)
{
    if (header->stop_reason != ITTG_STOP_NONE) {
        ittg_complain("nothing was captured: recording stopped early."); /* The program says why. */
        return;
    }

    if (settings->functions || settings->sample_hz)
        tell_why_no_profile(header, settings);
    else if (*settings->domains && (program_writers(header) || drops_an_api(settings)))
        ittg_complain("nothing was captured.");
    else
        tell_why_no_calls(header);
    if (*settings->domains)
        ittg_complain(
            "the list `--domains %s` may be the cause: check what it keeps, and its spelling.",
            settings->domains);
}

char *ittg_path_as_word(const char *path)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._/+-";
    g_autofree char *not_a_flag = g_strconcat(*path == '-' ? "./" : "", path, NULL);

    return path[strspn(path, plain)] ? g_shell_quote(not_a_flag) : g_strdup(not_a_flag);
}

static void tell_next_steps(const char *path)
{
    g_autofree char *word = ittg_path_as_word(path);

    ittg_complain("open it with `itt-trace report %s` or `itt-gpuview %s`", word, word);
}

void ittg_tell_outcome(const struct ittg_run_file *file, const char *shown_path,
                       const struct ittg_settings *settings, const struct ittg_program_end *end)
{
    struct stat status;

    if (end->kind == ITTG_EXIT_SIGNAL)
        ittg_complain("the program was ended by signal %d (%s)", end->code, g_strsignal(end->code));
    if (fstat(file->descriptor, &status) != 0 || !status.st_nlink) {
        ittg_complain("%s was removed while the program ran", shown_path);
        return;
    }
    struct stat named;
    if (stat(file->path, &named) != 0 || named.st_ino != status.st_ino) {
        ittg_complain("%s was renamed while the program ran", shown_path);
        return;
    }

    if (!tell_contents(file, shown_path, (uint64_t)status.st_size, end->left_processes)) {
        tell_why_empty(file->header, settings);
        if (ittg_companions_own_events())
            ittg_complain("%s has only %s.", shown_path, ittg_companions_own_events());
        return;
    }
    if (end->left_processes)
        ittg_complain("processes that the program started are still running, and go on recording");
    tell_next_steps(shown_path);
}

bool ittg_open_capture(struct ittg_run_file *file, const struct ittg_settings *settings)
{
    struct ittg_run_request request = ittg_settings_request(settings);
    request.supervise = true;
    ittg_survive_failed_writes();
    int error = ittg_run_file_open(file, &request);
    char surprise[2 * PATH_MAX];

    if (error)
        ittg_complain("cannot record to %s: %s. The program runs untraced.", settings->output,
                      ittg_run_file_error_text(error));
    else if (ittg_run_file_surprise(file, settings->output, surprise, sizeof(surprise)))
        ittg_complain("%s", surprise);
    return !error;
}

void ittg_note_end(const struct ittg_run_file *file, const struct ittg_program_end *end)
{
    file->header->exit_code = (uint32_t)end->code;
    __atomic_store_n(&file->header->exit_kind, end->kind, __ATOMIC_RELEASE);
}

int ittg_status_of(const struct ittg_program_end *end)
{
    switch (end->kind) {
    case ITTG_EXIT_NOT_STARTED:
        return end->code == ENOENT || end->code == ENOTDIR ? STATUS_NOT_FOUND
                                                           : STATUS_NOT_EXECUTABLE;
    case ITTG_EXIT_SIGNAL:
        return STATUS_SIGNAL_BASE + end->code;
    default:
        return end->code;
    }
}

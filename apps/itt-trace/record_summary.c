#include "apps/itt-trace/record_summary.h"

#include "analysis/load/load.h"
#include "analysis/query.h"
#include "analysis/stats.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/installation.h"
#include "apps/itt-trace/verdict_text.h"
#include "capture/control.h"

#include <sys/stat.h>

/* This much takes 0.2 s to load if it is tasks, and 0.6 s if frames. Of a larger capture, only the
 * header is read. */
#define LARGEST_LOADED_SIZE (64 << 20)

static void describe_timeline(GString *line, const struct ittg_timeline *timeline)
{
    struct ittg_selection all;

    g_string_append_printf(line, ", %s", ittg_format_plural(timeline->events, "event").text);
    if (!ittg_selection_init(&all, timeline, NULL, NULL, NULL) || !all.series) {
        g_string_append(line, ", no frames");
        return;
    }
    struct ittg_frame_times times = ittg_stats_frame_times(&all);
    g_string_append_printf(line, ", %s (median %s, longest %s)",
                           ittg_format_plural(all.series->frame_count, "frame").text,
                           ittg_format_duration(times.duration.p50_ns).text,
                           ittg_format_duration(times.duration.max_ns).text);
}

enum contents {
    NOTHING,
    ONLY_CAUSES, /* Any program has samples and waits, so they do not show that tracing worked. */
    WHAT_WAS_WANTED,
};

static enum contents contents_of(const struct ittg_timeline *timeline)
{
    if (timeline->events > timeline->observer_events)
        return WHAT_WAS_WANTED;
    return timeline->cause_events ? ONLY_CAUSES : NOTHING;
}

/* For a capture that is too large to load, or still growing. */
static enum contents likely_contents(const struct ittg_traced_run *run, bool live,
                                     bool has_host_events)
{
    if (ittg_traced_run_program_writers(run) || run->settings->sample_hz)
        return WHAT_WAS_WANTED;
    if (run->settings->causes && !live)
        return ONLY_CAUSES;
    return has_host_events ? NOTHING : WHAT_WAS_WANTED;
}

static enum contents tell_contents(const struct ittg_traced_run *run, uint64_t size, bool live,
                                   bool has_host_events, bool *froze)
{
    const struct ittg_run_file *file = &run->file;
    g_autofree char *size_text = g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
    g_autoptr(GString) line = g_string_new(size_text);
    struct ittg_timeline *timeline =
        size <= LARGEST_LOADED_SIZE ? ittg_timeline_load(file->path, NULL) : NULL;
    enum contents contents =
        timeline && !live ? contents_of(timeline) : likely_contents(run, live, has_host_events);
    g_auto(GStrv) verdict = timeline ? ittg_verdict_text_in_brief(timeline) : NULL;

    if (timeline) {
        describe_timeline(line, timeline);
        *froze = ittg_timeline_frozen_series(timeline);
        ittg_timeline_free(timeline);
    } else if (file->header->frames) {
        g_string_append_printf(line, ", %s",
                               ittg_format_plural(file->header->frames, "frame").text);
    }
    if (file->header->stop_reason != ITTG_STOP_NONE)
        g_string_append(line, "; it stopped early");
    if (file->header->lacks_processes)
        g_string_append(line, "; a process is missing");
    if (contents == WHAT_WAS_WANTED)
        ittg_command_say("wrote %s: %s", run->shown_path, line->str);
    for (char **each = verdict; each && *each; each++)
        ittg_command_say("%s", *each);
    return contents;
}

static void tell_why_no_profile(const struct ittg_settings *settings, const char *lack,
                                const char *when)
{
    if (settings->functions)
        ittg_command_say("%s: no instrumented function was called%s.", lack, when);
    if (settings->sample_hz)
        ittg_command_say("%s%sno sample was taken%s. The program may have used too little CPU "
                         "time. Without perf events it must also be linked dynamically.",
                         settings->functions ? "" : lack, settings->functions ? "" : ": ", when);
}

static void tell_why_no_calls(bool tracer_was_loaded, const char *lack, const char *when)
{
    if (tracer_was_loaded) {
        ittg_command_say("%s: the program loaded the tracer, but made no Vulkan or "
                         "GL call that is traced and began no ITT task%s.",
                         lack, when);
        return;
    }
    ittg_command_say("%s: no process used Vulkan, GL or the ITT API where the tracer could see it.",
                     lack);
    ittg_command_say(
        "if one should have, check that it is not set-user-id, that its user or sandbox can read "
        "itt-trace's files, and that it is not started by "
        "a launcher that was already running, or by something that replaces LD_PRELOAD, "
        "VK_INSTANCE_LAYERS or VK_LAYER_PATH, as sudo and Flatpak do.");
    if (ittg_installation_lacks_32bit())
        ittg_command_say("for a 32-bit program, build itt-trace with -DITT_TRACE_32BIT=ON.");
}

/* A program that uses only an API which --domains drops may leave no sign of itself. */
static bool drops_an_api(const struct ittg_settings *settings)
{
    return !ittg_settings_keep_api(settings, "gl") || !ittg_settings_keep_api(settings, "vulkan");
}

static void tell_why_empty(const struct ittg_traced_run *run, enum contents contents)
{
    const char *lack =
        contents == NOTHING ? "nothing was captured" : "no frame or task was captured";
    const struct ittg_settings *settings = run->settings;
    const char *when = ittg_control_word(run->file.header) ? " while recording was on" : "";
    bool tracer_was_loaded = ittg_traced_run_program_writers(run);

    /* The recorder in the program has said why it stopped. */
    if (run->file.header->stop_reason != ITTG_STOP_NONE) {
        ittg_command_say("%s: recording stopped early.", lack);
        return;
    }

    if (run->file.header->lacks_processes) {
        ittg_command_say("%s, for the reason above.", lack);
        return;
    }

    if (settings->functions || settings->sample_hz)
        tell_why_no_profile(settings, lack, when);
    else if (*settings->domains && (tracer_was_loaded || drops_an_api(settings)))
        ittg_command_say("%s.", lack);
    else
        tell_why_no_calls(tracer_was_loaded, lack, when);
    if (*settings->domains)
        ittg_command_say(
            "the list `--domains %s` may be the cause: check what it keeps, and its spelling.",
            settings->domains);
}

void ittg_record_summary_print(const struct ittg_traced_run *run, bool left_processes,
                               const char *host_events)
{
    struct stat status, named;

    if (fstat(run->file.descriptor, &status) != 0 || !status.st_nlink) {
        ittg_command_say("%s was removed while the program ran", run->shown_path);
        return;
    }
    if (stat(run->file.path, &named) != 0 || named.st_ino != status.st_ino) {
        ittg_command_say("%s was renamed while the program ran", run->shown_path);
        return;
    }

    g_autofree char *quoted = ittg_traced_run_quoted_path(run);
    bool froze = false;
    uint64_t size = ittg_used_size(run->file.header, (uint64_t)status.st_size);
    enum contents contents = tell_contents(run, size, left_processes, host_events, &froze);
    if (contents != WHAT_WAS_WANTED)
        tell_why_empty(run, contents);
    if (contents == ONLY_CAUSES)
        ittg_command_say("%s has only samples and waits%s%s.", run->shown_path,
                         host_events ? ", and " : "", host_events ?: "");
    else if (contents == NOTHING && host_events)
        ittg_command_say("%s has only %s.", run->shown_path, host_events);
    if (contents == WHAT_WAS_WANTED && left_processes)
        ittg_command_say(
            "processes that the program started are still running, and go on recording%s",
            run->settings->causes ? ", without samples and waits" : "");
    if (contents == WHAT_WAS_WANTED && run->settings->hitch_ns && !froze &&
        !run->file.header->hitch_length_ns && !run->file.header->stop_reason)
        ittg_command_say("no frame took over %s, so --on-hitch kept only the newest events",
                         ittg_format_duration((int64_t)run->settings->hitch_ns).text);
    if (contents != NOTHING)
        ittg_command_say("open it with `itt-trace report %s` or `itt-gpuview %s`", quoted, quoted);
}

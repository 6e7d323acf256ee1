/* itt-trace import: turns a file of i915-perf-recorder into a capture. */
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "gpu_perf/i915_recording.h"
#include "gpu_perf/track.h"

#include <errno.h>
#include <sys/stat.h>

static struct {
    const char *input, *output;
} options;

static bool parse_options(int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        ITTG_TEXT_OPTION("output", 'o', &options.output, "FILE",
                         "Where to write the capture (default capture.bin)"),
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .arguments = "RECORDING",
        .summary = "Turns a recording of i915-perf-recorder into a capture of its counters.",
        .entries = {entries}};

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;
    if (argc != 2 + (argc > 1 && g_str_equal(argv[1], "--")))
        return ITTG_COMMAND_FAIL(
            error, "name one recording, as in `itt-trace import i915_perf.record -o capture.bin`");
    options.input = argv[argc - 1];
    options.output = options.output ?: ittg_default_settings.output;
    return true;
}

static GMappedFile *map_input(GError **error)
{
    struct stat input, output;
    const char *cause = NULL;

    if (stat(options.input, &input) != 0)
        cause = g_strerror(errno);
    else if (!S_ISREG(input.st_mode))
        cause = "it is not a regular file";
    else if (stat(options.output, &output) == 0 && input.st_dev == output.st_dev &&
             input.st_ino == output.st_ino)
        cause = "it is also the output; name another with -o";
    if (!cause)
        return g_mapped_file_new(options.input, false, error);
    g_set_error(error, ITTG_ERROR, 0, "cannot import %s: %s", options.input, cause);
    return NULL;
}

static void warn(const char *text)
{
    ittg_command_say("warning: %s", text);
    ittg_define_note(text);
}

static void warn_of_wrong_values(const struct ittg_i915_recording *recording)
{
    const struct ittg_oa_decoder *decoder = &recording->decoder;
    double longest_ns = 1e9 * (double)decoder->longest_step_ticks / (double)decoder->clock.hz;
    uint64_t wrap_ns = ittg_metrics_wrap_ns(&recording->metrics, recording->set);
    struct ittg_problem problem;

    if (recording->set_has_changed)
        warn("The recording's metric set differs from the one of that name in this libi915_perf, "
             "so values may be wrong. Use the version of intel-gpu-tools that made it.");
    if (longest_ns > (double)wrap_ns) {
        ittg_problem_set(&problem,
                         "Reports are up to %s apart, and a busy counter can wrap around in "
                         "%s, so values may be too low. Record with a shorter period.",
                         ittg_format_duration((int64_t)longest_ns).text,
                         ittg_format_duration((int64_t)wrap_ns).text);
        warn(problem.text);
    }
    if (ittg_oa_decoder_describe_gaps(decoder, &problem))
        warn(problem.text);
}

/* It sets no error if the recorder fails, as that prints its own message. */
static bool write_capture(struct ittg_i915_recording *recording, const char *path, GError **error)
{
    struct ittg_run_request request = {.path = path, .supervise = true, .size_limit = INT64_MAX};
    struct ittg_run_file file;
    struct ittg_metric_tracks tracks = {0};
    char surprise[2 * PATH_MAX];

    int failure = ittg_run_file_open(&file, &request);
    if (failure)
        return ITTG_COMMAND_FAIL(error, "cannot write %s: %s", path,
                                 ittg_run_file_error_text(failure));
    if (ittg_run_file_notice(&file, path, surprise, sizeof(surprise)))
        ittg_command_say("%s", surprise);
    if (!ittg_runtime_join_as_observer(file.path, file.header->run_id))
        return false;

    ittg_metric_tracks_define(&tracks, ITTG_WHOLE_GPU_DOMAIN, &recording->metrics, recording->set);
    ittg_i915_recording_decode(recording, ittg_metric_tracks_put, &tracks);
    ittg_metric_tracks_close(&tracks);
    warn_of_wrong_values(recording);
    file.header->exit_kind = ITTG_EXIT_STATUS;
    if (file.header->stop_reason != ITTG_STOP_NONE)
        return false;

    ittg_command_say("wrote %s: %s of the %d counters of %s",
                     file.uses_other_path ? file.path : path,
                     ittg_format_plural(tracks.intervals, "sample").text,
                     recording->set->counter_count, recording->set->symbol);
    return true;
}

int ittg_import_main(int argc, char **argv, GError **error)
{
    g_autoptr(GMappedFile) input = parse_options(argc, argv, error) ? map_input(error) : NULL;
    struct ittg_i915_recording recording;
    struct ittg_problem problem;

    if (!input)
        return ITTG_STATUS_ERROR;
    bool is_valid = ittg_i915_recording_open(&recording, g_mapped_file_get_contents(input) ?: "",
                                             g_mapped_file_get_length(input), &problem);
    bool succeeded =
        is_valid ? write_capture(&recording, options.output, error)
                 : ITTG_COMMAND_FAIL(error, "cannot import %s: %s", options.input, problem.text);
    ittg_i915_recording_close(&recording);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

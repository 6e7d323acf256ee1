/* itt-trace import: turns a file of i915-perf-recorder into a capture. */
#include "analysis/text.h"
#include "analysis/timeline.h"
#include "apps/itt-trace/commands.h"
#include "capture/format.h"
#include "gpu_perf/recording.h"
#include "gpu_perf/track.h"

#include <errno.h>
#include <sys/stat.h>

struct request {
    const char *input;
    char *output;
};

static bool read_request(struct request *request, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
         "Where to write the capture (default capture.bin)", "FILE"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("RECORDING");
    g_option_context_set_summary(
        context, "Turns a recording of i915-perf-recorder into a capture of its counters.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;

    if (argc != 2 + (argc > 1 && g_str_equal(argv[1], "--"))) {
        g_set_error(error, ITTG_ERROR, 0,
                    "name one recording, as in `itt-trace import i915_perf.record -o capture.bin`");
        return false;
    }
    request->input = argv[argc - 1];
    request->output = request->output ?: g_strdup(ittg_default_settings.output);
    return true;
}

static GMappedFile *map_input(const struct request *request, GError **error)
{
    struct stat input, output;
    const char *cause = NULL;

    if (stat(request->input, &input) != 0)
        cause = g_strerror(errno);
    else if (!S_ISREG(input.st_mode))
        cause = "it is not a regular file";
    else if (stat(request->output, &output) == 0 && input.st_dev == output.st_dev &&
             input.st_ino == output.st_ino)
        cause = "it is also the output; name another with -o";
    if (!cause)
        return g_mapped_file_new(request->input, false, error);
    g_set_error(error, ITTG_ERROR, 0, "cannot import %s: %s", request->input, cause);
    return NULL;
}

static void warn(const char *text)
{
    ittg_complain("warning: %s", text);
    ittg_note(text);
}

static void warn_of_doubts(const struct ittg_recording *recording)
{
    const struct ittg_oa_decoder *decoder = &recording->decoder;
    double longest_ns = 1e9 * (double)decoder->longest_step_ticks / (double)decoder->clock.hz;
    uint64_t lap_ns = ittg_metrics_lap_ns(&recording->metrics, recording->set);
    struct ittg_problem problem;

    if (recording->set_has_changed)
        warn("The recording's metric set differs from the one of that name in this libi915_perf, "
             "so values may be wrong. Use the version of intel-gpu-tools that made it.");
    if (longest_ns > (double)lap_ns) {
        ittg_describe_problem(&problem,
                              "Reports are up to %s apart, and a busy counter can wrap around in "
                              "%s, so values may be too low. Record with a shorter period.",
                              ittg_format_duration((int64_t)longest_ns).text,
                              ittg_format_duration((int64_t)lap_ns).text);
        warn(problem.text);
    }
    if (ittg_describe_gaps(decoder, &problem))
        warn(problem.text);
}

/* False with no error if the recorder has said why. */
static bool write_capture(struct ittg_recording *recording, const char *path, GError **error)
{
    struct ittg_run_request request = {.path = path, .supervise = true, .size_limit = INT64_MAX};
    struct ittg_run_file file;
    struct ittg_set_tracks tracks = {0};
    char surprise[2 * PATH_MAX];

    int failure = ittg_run_file_open(&file, &request);
    if (failure) {
        g_set_error(error, ITTG_ERROR, 0, "cannot write %s: %s", path,
                    ittg_run_file_error_text(failure));
        return false;
    }
    if (ittg_run_file_surprise(&file, path, surprise, sizeof(surprise)))
        ittg_complain("%s", surprise);
    if (!ittg_start_observing(file.path, file.header->run_id))
        return false;

    ittg_set_tracks_define(&tracks, ITTG_WHOLE_GPU_DOMAIN, &recording->metrics, recording->set);
    ittg_recording_decode(recording, ittg_set_tracks_put, &tracks);
    ittg_set_tracks_close(&tracks);
    warn_of_doubts(recording);
    file.header->exit_kind = ITTG_EXIT_STATUS;
    if (file.header->stop_reason != ITTG_STOP_NONE)
        return false;

    ittg_complain("wrote %s: %s sample%s of the %d counters of %s",
                  file.diverted ? file.path : path, ittg_format_count(tracks.intervals).text,
                  tracks.intervals == 1 ? "" : "s", recording->set->counter_count,
                  recording->set->symbol);
    return true;
}

static bool import(const struct request *request, GError **error)
{
    g_autoptr(GMappedFile) input = map_input(request, error);
    struct ittg_recording recording;
    struct ittg_problem problem;

    if (!input)
        return false;
    bool succeeded = ittg_recording_open(&recording, g_mapped_file_get_contents(input) ?: "",
                                         g_mapped_file_get_length(input), &problem);
    if (succeeded)
        succeeded = write_capture(&recording, request->output, error);
    else
        g_set_error(error, ITTG_ERROR, 0, "cannot import %s: %s", request->input, problem.text);
    ittg_recording_close(&recording);
    return succeeded;
}

int ittg_import_main(int argc, char **argv)
{
    struct request request = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = read_request(&request, argc, argv, &error) && import(&request, &error);

    if (error)
        ittg_complain("%s", error->message);
    g_free(request.output);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

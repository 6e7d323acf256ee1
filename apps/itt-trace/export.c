/* itt-trace export: a capture in another tool's format. */
#include "analysis/export/export.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/output.h"
#include "cli/progress_line.h"

#include <unistd.h>

struct format {
    const char *name;
    bool (*write)(const struct ittg_export *export, GError **error);
    const char *extensions[4];
    bool binary;
};

static const struct format formats[] = {
    {"perfetto", ittg_export_perfetto, {".pftrace", ".perfetto-trace", ".perfetto"}, true},
    {"chrome", ittg_export_chrome, {".json"}, false},
    {"presentmon", ittg_export_presentmon, {".csv"}, false},
    {"folded", ittg_export_folded, {".folded"}, false},
    {"coz", ittg_export_coz, {".coz"}, false},
};

static const char *const stack_names[] = {
    [ITTG_STACKS_OF_TASKS] = "tasks",
    [ITTG_STACKS_OF_FUNCTIONS] = "functions",
    [ITTG_STACKS_OF_SAMPLES] = "samples",
    NULL,
};

/* As typed; NULL where not given. */
struct options {
    char **files;
    char *format;
    char *output;
    char *frames;
    char *series;
    char *stacks;
};

struct request {
    const struct format *format;
    struct ittg_frame_range frames;
    enum ittg_stack_source stacks;
};

static bool parse_options(struct options *options, int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format,
         "One of perfetto, chrome, presentmon, folded, coz; by default, by OUT's extension",
         "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         "The file to write, or - for standard output", "OUT"},
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
         "Export only frames A to B, counting from 0", "A-B"},
        {"series", 0, 0, G_OPTION_ARG_FILENAME, &options->series,
         "Export only this series of frames; NAME@PID picks a process", "NAME"},
        {"stacks", 0, 0, G_OPTION_ARG_FILENAME, &options->stacks,
         "What to fold, one of samples, functions, tasks; by default the first that there is",
         "KIND"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files, NULL, "FILE"},
        G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(context, "Writes a capture in another tool's format.");
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;
    if (options->files && !options->files[1] && options->output)
        return true;
    g_set_error(error, ITTG_ERROR, 0,
                "name one capture and an output, as in `itt-trace export capture.bin -o "
                "trace.pftrace`; `-o -` is standard output");
    return false;
}

static const struct format *choose_format(const struct options *options, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    g_autofree char *path = g_ascii_strdown(options->output, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        names[i] = formats[i].name;
        for (const char *const *end = formats[i].extensions; !options->format && *end; end++) {
            if (g_str_has_suffix(path, *end))
                return &formats[i];
        }
    }
    if (options->format) {
        int found = ittg_choose_word(options->format, names, "format", error);
        return found < 0 ? NULL : &formats[found];
    }
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_set_error(error, ITTG_ERROR, 0,
                "the name '%s' does not tell the format; add --format, one of: %s", options->output,
                list);
    return NULL;
}

static bool choose_stacks(const char *typed, struct request *request, GError **error)
{
    if (request->format->write != ittg_export_folded) {
        g_set_error(error, ITTG_ERROR, 0, "--stacks is only for the format folded");
        return false;
    }
    int found = ittg_choose_word(typed, stack_names, "kind of stack", error);
    request->stacks = MAX(found, 0);
    return found >= 0;
}

static bool understand(const struct options *options, struct request *request, GError **error)
{
    request->format = choose_format(options, error);
    return request->format &&
           (!options->stacks || choose_stacks(options->stacks, request, error)) &&
           (!options->frames || ittg_parse_frame_range(options->frames, &request->frames, error));
}

static bool write_timeline(const struct options *options, const struct request *request,
                           const struct ittg_timeline *timeline, FILE *out, GError **error)
{
    struct ittg_selection selection;
    const struct ittg_export export = {out, timeline, &selection,
                                       options->stacks ? &request->stacks : NULL, ittg_complain};

    for (char **warning = timeline->warnings; *warning; warning++)
        ittg_complain("warning: %s: %s", options->files[0], *warning);
    return ittg_select(&selection, timeline, options->series,
                       options->frames ? &request->frames : NULL, error) &&
           request->format->write(&export, error);
}

/* The output is opened first, because loading may take seconds. A damaged capture is exported as
 * far as it can be read, and gives false with no error: its warnings have told the cause. */
static bool export(const struct options *options, GError **error)
{
    struct request request;
    struct ittg_output output;
    struct ittg_timeline *timeline = NULL;

    if (!understand(options, &request, error) || !ittg_output_open(&output, options->output, error))
        return false;
    if (request.format->binary && isatty(fileno(output.file)))
        g_set_error(error, ITTG_ERROR, 0, "the format %s is binary; send it to a file or a pipe",
                    request.format->name);
    else
        timeline = ittg_timeline_load_with_progress(options->files[0], stderr, error);

    bool written = timeline && write_timeline(options, &request, timeline, output.file, error);
    bool succeeded = ittg_output_close(&output, written, error) && written && !timeline->damaged;
    ittg_timeline_free(timeline);
    return succeeded;
}

int ittg_export_main(int argc, char **argv)
{
    struct options options = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = parse_options(&options, argc, argv, &error) && export(&options, &error);

    g_strfreev(options.files);
    g_free(options.format);
    g_free(options.output);
    g_free(options.frames);
    g_free(options.series);
    g_free(options.stacks);
    if (error)
        ittg_complain("%s", error->message);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

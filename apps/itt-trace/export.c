/* itt-trace export: a capture in another tool's format. */
#include "analysis/export/export.h"
#include "analysis/load/load.h"
#include "analysis/text.h"
#include "apps/itt-trace/capture_input.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/output.h"

#include <unistd.h>

struct export_format {
    const char *name;
    bool (*write)(const struct ittg_export *export, GError **error);
    const char *extensions[4]; /* NULL ends the list. */
    bool is_binary;
};

static const struct export_format formats[] = {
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

/* Each is NULL if it was not given. */
static struct {
    char **files;
    char *format, *output, *stacks;
    struct ittg_capture_input input;
} options;

static bool parse_options(int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        ITTG_TEXT_OPTION(
            "format", 0, &options.format, "FORMAT",
            "One of perfetto, chrome, presentmon, folded, coz; by default, by OUT's extension"),
        ITTG_TEXT_OPTION("output", 'o', &options.output, "OUT",
                         "The file to write, or - for standard output"),
        ITTG_TEXT_OPTION("frames", 0, &options.input.frames, "A-B",
                         "Export only frames A to B, counting from 0"),
        ITTG_TEXT_OPTION("series", 0, &options.input.series, "NAME",
                         "Export only this series of frames; NAME@PID picks a process"),
        ITTG_TEXT_OPTION("stacks", 0, &options.stacks, "KIND",
                         "What to fold, one of samples, functions, tasks; by default the finest, "
                         "but light samples last"),
        ITTG_THREAD_FILTER_OPTIONS(&options.input),
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files, NULL, "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .summary = "Writes a capture in another tool's format.", .entries = {entries}};

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;
    if (!options.files || options.files[1] || !options.output)
        return ITTG_COMMAND_FAIL(error, "name one capture and an output, as in `itt-trace export "
                                        "capture.bin -o trace.pftrace`; `-o -` is standard output");
    return true;
}

static const struct export_format *choose_format(GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    g_autofree char *path = g_ascii_strdown(options.output, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        names[i] = formats[i].name;
        for (const char *const *end = formats[i].extensions; !options.format && *end; end++) {
            if (g_str_has_suffix(path, *end))
                return &formats[i];
        }
    }
    if (options.format) {
        int found = ittg_text_choose_word(options.format, names, "format", error);
        return found < 0 ? NULL : &formats[found];
    }
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    g_set_error(error, ITTG_ERROR, 0,
                "the name '%s' does not tell the format; add --format, one of: %s", options.output,
                list);
    return NULL;
}

static bool choose_stacks(const struct export_format *format, enum ittg_stack_source *stacks,
                          GError **error)
{
    if (format->write != ittg_export_folded)
        return ITTG_COMMAND_FAIL(error, "--stacks is only for the format folded");
    int found = ittg_text_choose_word(options.stacks, stack_names, "kind of stack", error);
    *stacks = MAX(found, 0);
    return found >= 0;
}

static bool check_filter(const struct export_format *format, GError **error)
{
    return format->write == ittg_export_folded ||
           ittg_capture_input_grain(&options.input) == ITTG_GRAIN_NONE ||
           ITTG_COMMAND_FAIL(error, "--thread and --process are only for the format folded");
}

int ittg_export_main(int argc, char **argv, GError **error)
{
    const struct export_format *format =
        parse_options(argc, argv, error) ? choose_format(error) : NULL;
    enum ittg_stack_source stacks;
    struct ittg_output output;
    struct ittg_timeline *timeline = NULL;
    struct ittg_selection selection;

    /* The output is opened first, because loading may take seconds. */
    if (!format || !check_filter(format, error) ||
        (options.stacks && !choose_stacks(format, &stacks, error)) ||
        !ittg_capture_input_parse(&options.input, error) ||
        !ittg_output_open(&output, options.output, error))
        return ITTG_STATUS_ERROR;
    if (format->is_binary && isatty(fileno(output.file)))
        g_set_error(error, ITTG_ERROR, 0, "the format %s is binary; send it to a file or a pipe",
                    format->name);
    else
        timeline = ittg_capture_input_load(options.files[0], error);

    const struct ittg_export export = {output.file, timeline, &selection,
                                       options.stacks ? &stacks : NULL, ittg_command_say};
    bool written = timeline &&
                   ittg_capture_input_select(&options.input, timeline, &selection, error) &&
                   format->write(&export, error);
    /* A damaged capture is exported as far as it can be read. Its warnings have told the cause. */
    bool succeeded = ittg_output_close(&output, written, error) && written && !timeline->damaged;
    ittg_timeline_free(timeline);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

/* itt-trace report: a capture's tables as text, CSV or JSON. */
#include "analysis/causal/results.h"
#include "analysis/tables/causal_report.h"
#include "analysis/tables/print.h"
#include "analysis/tables/reports.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/overview.h"
#include "cli/progress_line.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

static const char *const format_names[] = {"text", "csv", "json", NULL};

/* As typed; NULL where not given. */
struct options {
    char **files;
    char *table;
    char *format;
    char *frames;
    char *series;
    char *sort;
};

struct request {
    const struct ittg_report *report; /* NULL for the overview. */
    enum format format;
    struct ittg_frame_range frames;
    int sort_column; /* Negative for the table's own order. */
};

static bool read_options(struct options *options, int argc, char **argv, GError **error)
{
    g_autoptr(GString) tables = g_string_new("One of");
    for (size_t i = 0; ittg_report_at(i); i++)
        g_string_append_printf(tables, "%s %s", i ? "," : "", ittg_report_at(i)->name);

    /* As file names, which GLib hands over as they are, whatever the locale. */
    const GOptionEntry entries[] = {
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table, tables->str, "NAME"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format,
         "One of text (the default), csv, json", "FORMAT"},
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
         "Only frames A to B, counting from 0", "A-B"},
        {"series", 0, 0, G_OPTION_ARG_FILENAME, &options->series,
         "The series of frames to use; NAME@PID picks a process", "NAME"},
        {"sort", 0, 0, G_OPTION_ARG_FILENAME, &options->sort,
         "Order the rows; counts and durations go largest first", "COLUMN"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files, NULL, "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);

    g_option_context_set_summary(context, "Prints an overview of a capture, or one of its tables.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;
    if (!options->files || options->files[1]) {
        g_set_error(error, ITTG_ERROR, 0, "name one capture, as in `itt-trace report capture.bin`");
        return false;
    }
    return true;
}

static void clear_options(struct options *options)
{
    g_strfreev(options->files);
    g_free(options->table);
    g_free(options->format);
    g_free(options->frames);
    g_free(options->series);
    g_free(options->sort);
}

/* Before the capture is loaded, which may take seconds. */
static bool understand(const struct options *options, struct request *request, GError **error)
{
    int format = ittg_choose_word(options->format ?: "text", format_names, "format", error);
    if (format < 0)
        return false;
    *request = (struct request){.format = format, .sort_column = -1};

    if (options->table || format != FORMAT_TEXT) {
        request->report = ittg_find_report(options->table ?: "summary", error);
        if (!request->report)
            return false;
    }
    if (options->sort) {
        /* The overview's tables all have the columns of this one. */
        const struct ittg_report *report = request->report ?: ittg_find_report("api", NULL);
        request->sort_column =
            ittg_find_column(report->columns, report->column_count, options->sort, error);
        if (request->sort_column < 0)
            return false;
    }
    return !options->frames || ittg_parse_frame_range(options->frames, &request->frames, error);
}

/* The words lead the text. Beside CSV and JSON, only what is missing is told, and not among them.
 */
static struct ittg_table *explain_causal(enum format format, const struct ittg_timeline *timeline,
                                         const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_profile(timeline, selection);
    struct ittg_table *table = ittg_causal_table(causal);

    if (format == FORMAT_TEXT) {
        ittg_print_causal(stdout, causal);
        putchar('\n');
    }
    for (guint i = 0; format != FORMAT_TEXT && i < causal->reasons->len; i++)
        ittg_complain("%s", (const char *)causal->reasons->pdata[i]);
    ittg_causal_free(causal);
    return table;
}

static void print_table(const struct request *request, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection)
{
    struct ittg_table *table = request->report == &ittg_causal_report
                                   ? explain_causal(request->format, timeline, selection)
                                   : ittg_report_table(request->report, timeline, selection);

    if (request->sort_column >= 0)
        ittg_table_sort(table, (size_t)request->sort_column);
    switch (request->format) {
    case FORMAT_TEXT:
        ittg_print_text(stdout, table, (struct ittg_text_layout){0});
        break;
    case FORMAT_CSV:
        ittg_print_csv(stdout, table);
        break;
    case FORMAT_JSON:
        ittg_print_json(stdout, table);
        break;
    }
    ittg_table_free(table);
}

/* False with no error for a damaged file, whose warnings have given the cause. */
static bool report(const struct options *options, GError **error)
{
    const char *path = options->files[0];
    struct request request;
    struct ittg_selection selection;

    if (!understand(options, &request, error))
        return false;
    struct ittg_timeline *timeline = ittg_timeline_load_with_progress(path, stderr, error);
    if (!timeline)
        return false;

    for (char **warning = timeline->warnings; *warning; warning++)
        ittg_complain("warning: %s: %s", path, *warning);
    bool selected = ittg_select(&selection, timeline, options->series,
                                options->frames ? &request.frames : NULL, error);
    if (selected && request.report)
        print_table(&request, timeline, &selection);
    else if (selected)
        ittg_print_overview(stdout, path, timeline, &selection, options->sort);

    bool succeeded = selected && !timeline->damaged;
    ittg_timeline_free(timeline);
    return succeeded;
}

int ittg_report_main(int argc, char **argv)
{
    struct options options = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = read_options(&options, argc, argv, &error) && report(&options, &error);

    if (error)
        ittg_complain("%s", error->message);
    clear_options(&options);
    return succeeded ? 0 : ITTG_STATUS_ERROR;
}

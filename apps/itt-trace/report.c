/* itt-trace report: a capture's tables as text, CSV or JSON. */
#include "analysis/causal/wording.h"
#include "analysis/load/load.h"
#include "analysis/tables/causal_report.h"
#include "analysis/tables/reports.h"
#include "apps/itt-trace/capture_input.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/overview.h"
#include "apps/itt-trace/table_format.h"

/* Each is NULL if it was not given. */
static struct {
    char **files;
    char *table, *format, *sort;
    struct ittg_capture_input input;
} options;

struct report_choice {
    const struct ittg_report *report; /* NULL stands for the overview. */
    enum ittg_table_format format;
    int sort_column; /* A negative one keeps the table's own order. */
};

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GString) tables = g_string_new("One of");
    for (size_t i = 0; ittg_report_at(i); i++)
        g_string_append_printf(tables, "%s %s", i ? "," : "", ittg_report_at(i)->name);

    const GOptionEntry entries[] = {
        ITTG_TEXT_OPTION("table", 0, &options.table, "NAME", tables->str),
        ITTG_TABLE_FORMAT_OPTION(&options.format),
        ITTG_TEXT_OPTION("frames", 0, &options.input.frames, "A-B",
                         "Only frames A to B, counting from 0"),
        ITTG_TEXT_OPTION("series", 0, &options.input.series, "NAME",
                         "The series of frames to use; NAME@PID picks a process"),
        ITTG_THREAD_FILTER_OPTIONS(&options.input),
        ITTG_TEXT_OPTION("sort", 0, &options.sort, "COLUMN",
                         "Order the rows; counts and durations go largest first"),
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.files, NULL,
         "FILE [TABLE]"},
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .summary = "Prints an overview of a capture, or one of its tables.", .entries = {entries}};

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;
    /* A second word is a table, unless it is spelt as a file's name. */
    if (options.files && g_strv_length(options.files) == 2 && !options.table &&
        !strpbrk(options.files[1], "./"))
        options.table = g_steal_pointer(&options.files[1]);
    if (!options.files || options.files[1])
        return ITTG_COMMAND_FAIL(error, "name one capture, as in `itt-trace report capture.bin`");
    return true;
}

static bool check_filter(const struct ittg_report *report, GError **error)
{
    enum ittg_filter_grain wanted = ittg_capture_input_grain(&options.input);
    if (wanted <= ittg_report_grain(report))
        return true;

    g_autoptr(GString) tables = g_string_new(NULL);
    for (size_t i = 0; ittg_report_at(i); i++) {
        if (wanted <= ittg_report_grain(ittg_report_at(i)))
            g_string_append_printf(tables, "%s%s", tables->len ? ", " : "",
                                   ittg_report_at(i)->name);
    }
    return ITTG_COMMAND_FAIL(error, "the table %s cannot be narrowed by --%s; these can: %s",
                             report->name, wanted == ITTG_GRAIN_THREAD ? "thread" : "process",
                             tables->str);
}

static bool choose_report(struct report_choice *choice, GError **error)
{
    int format = ittg_table_format_parse(options.format, error);
    if (format < 0)
        return false;
    *choice = (struct report_choice){.format = format, .sort_column = -1};

    if (options.table || format != ITTG_TABLE_AS_TEXT) {
        choice->report = ittg_report_find(options.table ?: "summary", error);
        if (!choice->report || !check_filter(choice->report, error))
            return false;
    }
    if (!options.sort)
        return true;
    /* The overview's tables all have the columns of the table "api". */
    const struct ittg_report *report = choice->report ?: ittg_report_find("api", NULL);
    choice->sort_column =
        ittg_column_find(report->columns, report->column_count, options.sort, error);
    return choice->sort_column >= 0;
}

/* Text starts with the findings in words. For CSV and JSON, stderr only tells what is missing. */
static struct ittg_table *explain_causal(enum ittg_table_format format,
                                         const struct ittg_timeline *timeline,
                                         const struct ittg_selection *selection)
{
    struct ittg_causal *causal = ittg_causal_profile(timeline, selection);
    struct ittg_table *table = ittg_causal_table(causal);

    if (format == ITTG_TABLE_AS_TEXT) {
        ittg_causal_print(stdout, causal);
        putchar('\n');
    }
    for (guint i = 0; format != ITTG_TABLE_AS_TEXT && i < causal->reasons->len; i++)
        ittg_command_say("%s", (const char *)causal->reasons->pdata[i]);
    ittg_causal_free(causal);
    return table;
}

static void print_table(const struct report_choice *choice, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection)
{
    struct ittg_table *table = choice->report == &ittg_causal_report
                                   ? explain_causal(choice->format, timeline, selection)
                                   : ittg_report_table(choice->report, timeline, selection);

    if (choice->sort_column >= 0)
        ittg_table_sort(table, (size_t)choice->sort_column);
    ittg_table_format_print(choice->format, table);
    ittg_table_free(table);
}

static void print_overview(const struct ittg_timeline *timeline,
                           const struct ittg_selection *selection)
{
    ittg_overview_print(stdout, options.files[0], timeline, selection, options.sort);
    if (selection->only)
        printf("\n--%s narrows only the tables of this overview, not its verdict or its frames.\n",
               selection->only->grain == ITTG_GRAIN_THREAD ? "thread" : "process");
}

int ittg_report_main(int argc, char **argv, GError **error)
{
    struct report_choice choice;
    struct ittg_selection selection;

    if (!parse_options(argc, argv, error) || !choose_report(&choice, error) ||
        !ittg_capture_input_parse(&options.input, error))
        return ITTG_STATUS_ERROR;
    struct ittg_timeline *timeline = ittg_capture_input_load(options.files[0], error);
    bool selected =
        timeline && ittg_capture_input_select(&options.input, timeline, &selection, error);
    if (selected && choice.report)
        print_table(&choice, timeline, &selection);
    else if (selected)
        print_overview(timeline, &selection);

    /* A damaged capture needs no error, as its warnings have told the cause. */
    int status = selected && !timeline->damaged ? 0 : ITTG_STATUS_ERROR;
    ittg_timeline_free(timeline);
    return status;
}

/* itt-trace compare: what changed between two sets of captures, and a gate for CI. */
#include "analysis/compare/change_table.h"
#include "analysis/compare/comparison.h"
#include "analysis/load/load.h"
#include "apps/itt-trace/capture_input.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/compare_text.h"
#include "apps/itt-trace/table_format.h"

#include <math.h>
#include <string.h>

#define STATUS_GATE_FAILED 1

/* The texts are NULL if they were not given. */
static struct {
    GPtrArray *files[ITTG_SIDES];
    bool saw_vs;
    char *format, *limit;
    struct ittg_capture_input input;
} options;

static gboolean take_file(const char *flag, const char *path, G_GNUC_UNUSED void *data,
                          G_GNUC_UNUSED GError **error)
{
    options.saw_vs |= g_str_equal(flag, "--vs");
    g_ptr_array_add(options.files[options.saw_vs ? ITTG_AFTER : ITTG_BEFORE], g_strdup(path));
    return true;
}

static bool parse_options(int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"vs", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_file,
         "The captures from here on are of the later version", "AFTER..."},
        ITTG_TEXT_OPTION(
            "fail-over", 0, &options.limit, "PERCENT",
            "Exit with 1 if frames, a task, a pass or a thread's work are clearly slower by more"),
        ITTG_TABLE_FORMAT_OPTION(&options.format),
        ITTG_TEXT_OPTION("frames", 0, &options.input.frames, "A-B",
                         "Only frames A to B of each capture; 60- skips a warm-up"),
        ITTG_TEXT_OPTION("series", 0, &options.input.series, "NAME",
                         "The series of frames to use in each capture"),
        {G_OPTION_REMAINING, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_file, NULL,
         "BEFORE AFTER | BEFORE... --vs AFTER..."},
        G_OPTION_ENTRY_NULL,
    };
    const struct ittg_command_usage usage = {
        .summary =
            "Says what changed: frames, threads, functions, waits, hitches, tasks and GPU passes.",
        .entries = {entries}};
    GPtrArray *before = options.files[ITTG_BEFORE] = g_ptr_array_new();
    GPtrArray *after = options.files[ITTG_AFTER] = g_ptr_array_new();

    if (!ittg_command_parse(&usage, &argc, &argv, error))
        return false;
    if (!options.saw_vs && before->len == 2)
        g_ptr_array_add(after, g_ptr_array_steal_index(before, 1));
    if (!before->len || !after->len)
        return ITTG_COMMAND_FAIL(error, "name two captures, as in `itt-trace compare before.bin "
                                        "after.bin`, or several on each side of --vs");
    return true;
}

/* Times mean the same in two captures only if their frames and their GPU are of the same kind. */
static void warn_if_unlike_first(const char *path, const struct ittg_timeline *timeline,
                                 const struct ittg_series *series)
{
    static char *first_setup;
    const char *device = NULL;

    for (uint32_t i = 0; i < timeline->track_count && !device; i++)
        device = timeline->tracks[i].device;
    g_autofree char *setup =
        g_strdup_printf("%s frames and %s%s", series ? series->source : "no",
                        device ? "GPU times from " : "no GPU times", device ?: "");
    if (!first_setup)
        first_setup = g_steal_pointer(&setup);
    else if (strcmp(setup, first_setup) != 0)
        ittg_command_say("warning: %s has %s, but %s has %s", path, setup,
                         (const char *)options.files[ITTG_BEFORE]->pdata[0], first_setup);
}

static bool add_capture(struct ittg_comparison *comparison, enum ittg_comparison_side side,
                        const char *path, GError **error)
{
    struct ittg_selection selection;
    struct ittg_timeline *timeline = ittg_capture_input_load(path, error);
    if (!timeline)
        return false;

    bool usable = timeline->damaged
                      ? ITTG_COMMAND_FAIL(error, "a damaged capture cannot be compared")
                      : ittg_capture_input_select(&options.input, timeline, &selection, error);
    if (usable) {
        warn_if_unlike_first(path, timeline, selection.series);
        if (ittg_selection_frozen_series(&selection, timeline))
            ittg_command_say(
                "warning: %s: the program froze, and only its finished frames are compared", path);
        ittg_comparison_add(comparison, side, timeline, &selection);
    } else {
        g_prefix_error(error, "%s: ", path);
    }
    ittg_timeline_free(timeline);
    return usable;
}

static bool add_captures(struct ittg_comparison *comparison, GError **error)
{
    for (int side = 0; side < ITTG_SIDES; side++) {
        for (guint i = 0; i < options.files[side]->len; i++) {
            if (!add_capture(comparison, side, options.files[side]->pdata[i], error))
                return false;
        }
    }
    return true;
}

/* Warns if the captures share few figures or samples, and fails if they share none. */
static bool check_overlap(const struct ittg_change_counts *counts, GError **error)
{
    unsigned shared = counts->shared, lone = counts->lone;

    if (!shared)
        return ITTG_COMMAND_FAIL(error, "the captures have nothing in common to compare: no "
                                        "frames, task or GPU pass is on both sides");
    if (lone > shared)
        ittg_command_say("warning: the captures have little in common: %u of %u figures are on one "
                         "side only. Are they of the same program, with the same options?",
                         lone, lone + shared);
    if (!counts->judged)
        ittg_command_say(
            "warning: too few samples to tell any change from noise. Record at least %d "
            "frames or calls, or give two or more captures a side.",
            ITTG_MIN_SAMPLES);
    return true;
}

static int print_result(struct ittg_comparison *comparison, enum ittg_table_format format,
                        double limit_pct, GError **error)
{
    g_autoptr(GArray) changes = ittg_comparison_changes(comparison, limit_pct);
    struct ittg_change_counts counts = ittg_compare_text_count(changes);
    if (!check_overlap(&counts, error))
        return ITTG_STATUS_ERROR;

    if (format == ITTG_TABLE_AS_TEXT) {
        ittg_compare_text_print(stdout, changes, options.files, limit_pct);
    } else {
        struct ittg_table *table = ittg_changes_table(changes);
        ittg_table_format_print(format, table);
        ittg_table_free(table);
    }
    return counts.failed ? STATUS_GATE_FAILED : 0;
}

int ittg_compare_main(int argc, char **argv, GError **error)
{
    double limit_pct = INFINITY;
    int format =
        parse_options(argc, argv, error) ? ittg_table_format_parse(options.format, error) : -1;

    if (format < 0 ||
        (options.limit && !ittg_compare_text_parse_limit(options.limit, &limit_pct, error)) ||
        !ittg_capture_input_parse(&options.input, error))
        return ITTG_STATUS_ERROR;

    struct ittg_comparison *comparison = ittg_comparison_new();
    int status = add_captures(comparison, error)
                     ? print_result(comparison, format, limit_pct, error)
                     : ITTG_STATUS_ERROR;
    ittg_comparison_free(comparison);
    return status;
}

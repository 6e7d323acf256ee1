/* itt-trace compare: what changed between two sets of captures, and a gate for CI. */
#include "analysis/compare/comparison.h"
#include "analysis/tables/print.h"
#include "analysis/text.h"
#include "apps/itt-trace/changes.h"
#include "apps/itt-trace/commands.h"
#include "cli/progress_line.h"

#include <math.h>
#include <string.h>

#define STATUS_GATE_FAILED 1

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

/* As typed; NULL where not given. */
struct options {
    GPtrArray *files[ITTG_SIDES];
    bool saw_vs;
    char *format;
    char *limit;
    char *frames;
    char *series;
};

struct session {
    const struct options *options;
    struct ittg_frame_range frames;
    struct ittg_comparison *comparison;
    char *first_setting; /* See describe_setting. */
};

static gboolean take_file(G_GNUC_UNUSED const char *flag, const char *path, void *data,
                          G_GNUC_UNUSED GError **error)
{
    struct options *options = data;

    g_ptr_array_add(options->files[options->saw_vs ? ITTG_AFTER : ITTG_BEFORE], g_strdup(path));
    return true;
}

static gboolean take_vs(const char *flag, const char *path, void *data, GError **error)
{
    ((struct options *)data)->saw_vs = true;
    return take_file(flag, path, data, error);
}

static bool read_options(struct options *options, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"vs", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_vs,
         "The captures from here on are of the later version", "AFTER..."},
        {"fail-over", 0, 0, G_OPTION_ARG_FILENAME, &options->limit,
         "Exit with 1 if the median frame, a task or a pass is clearly slower by more", "PERCENT"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format,
         "One of text (the default), csv, json", "FORMAT"},
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
         "Only frames A to B of each capture; 60- skips a warm-up", "A-B"},
        {"series", 0, 0, G_OPTION_ARG_FILENAME, &options->series,
         "The series of frames to use in each capture", "NAME"},
        {G_OPTION_REMAINING, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_file, NULL,
         "BEFORE AFTER | BEFORE... --vs AFTER..."},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);

    g_option_context_set_summary(context, "Lists what changed in frames, tasks and GPU passes.");
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    if (!ittg_parse_options(context, &argc, &argv, error))
        return false;

    GPtrArray *before = options->files[ITTG_BEFORE], *after = options->files[ITTG_AFTER];
    if (!options->saw_vs && before->len == 2)
        g_ptr_array_add(after, g_ptr_array_steal_index(before, 1));
    if (!before->len || !after->len) {
        g_set_error(error, ITTG_ERROR, 0,
                    "name two captures, as in `itt-trace compare before.bin after.bin`, or several "
                    "on each side of --vs");
        return false;
    }
    return true;
}

static void clear_options(struct options *options)
{
    for (int side = 0; side < ITTG_SIDES; side++)
        g_ptr_array_unref(options->files[side]);
    g_free(options->format);
    g_free(options->limit);
    g_free(options->frames);
    g_free(options->series);
}

/* What must be the same in two captures for their times to mean the same. */
static char *describe_setting(const struct ittg_timeline *timeline,
                              const struct ittg_series *series)
{
    const char *device = NULL;

    for (uint32_t i = 0; i < timeline->track_count && !device; i++)
        device = timeline->tracks[i].device;
    return g_strdup_printf("%s frames and %s%s", series ? series->source : "no",
                           device ? "GPU times from " : "no GPU times", device ?: "");
}

static void check_setting(struct session *session, const char *path, char *setting)
{
    if (!session->first_setting) {
        session->first_setting = setting;
        return;
    }
    if (strcmp(setting, session->first_setting) != 0)
        ittg_complain("warning: %s has %s, but %s has %s", path, setting,
                      (const char *)session->options->files[ITTG_BEFORE]->pdata[0],
                      session->first_setting);
    g_free(setting);
}

static bool add_capture(struct session *session, enum ittg_side side, const char *path,
                        GError **error)
{
    const struct options *options = session->options;
    struct ittg_selection selection;
    struct ittg_timeline *timeline = ittg_timeline_load_with_progress(path, stderr, error);
    if (!timeline)
        return false;

    for (char **warning = timeline->warnings; *warning; warning++)
        ittg_complain("warning: %s: %s", path, *warning);
    if (timeline->damaged)
        g_set_error(error, ITTG_ERROR, 0, "a damaged capture cannot be compared");
    bool usable =
        !timeline->damaged && ittg_select(&selection, timeline, options->series,
                                          options->frames ? &session->frames : NULL, error);
    if (usable) {
        check_setting(session, path, describe_setting(timeline, selection.series));
        ittg_comparison_add(session->comparison, side, timeline, &selection);
    } else {
        g_prefix_error(error, "%s: ", path);
    }
    ittg_timeline_free(timeline);
    return usable;
}

static bool add_captures(struct session *session, GError **error)
{
    for (int side = 0; side < ITTG_SIDES; side++) {
        const GPtrArray *files = session->options->files[side];
        for (guint i = 0; i < files->len; i++) {
            if (!add_capture(session, side, files->pdata[i], error))
                return false;
        }
    }
    return true;
}

/* Says what keeps the result from meaning much. False if it means nothing. */
static bool check_overlap(const struct ittg_change_counts *counts, GError **error)
{
    unsigned shared = counts->judged + counts->by_outcome[ITTG_OUTCOME_TOO_FEW];
    unsigned lone =
        counts->by_outcome[ITTG_OUTCOME_ADDED] + counts->by_outcome[ITTG_OUTCOME_REMOVED];

    if (!shared) {
        g_set_error(error, ITTG_ERROR, 0,
                    "the captures have nothing in common to compare: no frames, task or GPU pass "
                    "is on both sides");
        return false;
    }
    if (lone > shared)
        ittg_complain("warning: the captures have little in common: %u of %u figures are on one "
                      "side only. Are they of the same program, with the same options?",
                      lone, lone + shared);
    if (!counts->judged)
        ittg_complain("warning: too few samples to tell any change from noise. Record at least %d "
                      "frames or calls, or give two or more captures a side.",
                      ITTG_MIN_SAMPLES);
    return true;
}

static int print_result(const struct session *session, enum format format, double limit_pct,
                        GError **error)
{
    g_autoptr(GArray) changes = ittg_comparison_changes(session->comparison, limit_pct);
    struct ittg_change_counts counts = ittg_count_changes(changes);
    if (!check_overlap(&counts, error))
        return ITTG_STATUS_ERROR;

    if (format == FORMAT_TEXT) {
        ittg_print_changes(stdout, changes, session->options->files, limit_pct);
    } else {
        struct ittg_table *table = ittg_changes_table(changes);
        (format == FORMAT_CSV ? ittg_print_csv : ittg_print_json)(stdout, table);
        ittg_table_free(table);
    }
    return counts.failed ? STATUS_GATE_FAILED : 0;
}

static int compare(const struct options *options, GError **error)
{
    static const char *const formats[] = {"text", "csv", "json", NULL};
    struct session session = {.options = options};
    double limit_pct = INFINITY;

    int format = ittg_choose_word(options->format ?: "text", formats, "format", error);
    if (format < 0 || (options->limit && !ittg_parse_gate(options->limit, &limit_pct, error)) ||
        (options->frames && !ittg_parse_frame_range(options->frames, &session.frames, error)))
        return ITTG_STATUS_ERROR;

    session.comparison = ittg_comparison_new();
    int status = add_captures(&session, error) ? print_result(&session, format, limit_pct, error)
                                               : ITTG_STATUS_ERROR;
    ittg_comparison_free(session.comparison);
    g_free(session.first_setting);
    return status;
}

int ittg_compare_main(int argc, char **argv)
{
    struct options options = {
        .files = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)}};
    g_autoptr(GError) error = NULL;
    int status =
        read_options(&options, argc, argv, &error) ? compare(&options, &error) : ITTG_STATUS_ERROR;

    if (error)
        ittg_complain("%s", error->message);
    clear_options(&options);
    return status;
}

/* A text as the value of every option that has a grammar, and the name of a domain to look up. */
#include "analysis/text.h"
#include "apps/itt-trace/causal_options.h"
#include "apps/itt-trace/compare_text.h"
#include "runtime/settings.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/unit/every_record.h"
#include "util/parse.h"
#include "viewer/budget.h"
#include "viewer/picture_size.h"

#include <math.h>

static const struct ittg_timeline *timeline;

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    static void *capture;

    g_assert_cmpint(capture_set_up(&capture), ==, 0);
    write_every_record(capture, 8);
    timeline = load(capture);
    return 0;
}

/* A refusal must say why. */
static bool is_taken(bool taken, GError **error)
{
    g_assert_true(taken == !*error);
    g_clear_error(error);
    return taken;
}

/* Letter case and the spaces around a value change nothing. */
static void check_number(bool (*parse)(const char *, uint64_t *), const char *text,
                         const char *untidy)
{
    uint64_t value = 0, same = 0;

    g_assert_true(parse(text, &value) == parse(untidy, &same));
    g_assert_true(value == same && value <= INT64_MAX);
}

static void check_recording_options(const char *text, const char *domain)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autofree char *untidy = g_strconcat(" \t", upper, " \r\n", NULL);
    struct ittg_settings settings = ittg_default_settings, before;

    check_number(ittg_parse_size, text, untidy);
    check_number(ittg_parse_time, text, untidy);
    check_number(ittg_parse_rate, text, untidy);
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        memcpy(&before, &settings, sizeof(before));
        if (!ittg_options[i].parse(&settings, text))
            g_assert_cmpmem(&before, sizeof(before), &settings, sizeof(settings));
    }
    g_assert_cmpuint(ittg_settings_request(&settings).size_limit, >, ITTG_BLOCK_SIZE);

    bool kept = ittg_settings_keep_domain(&settings, domain);
    g_assert_true(kept || *settings.domains);
    g_assert_true(ittg_settings_keep_api(&settings, "gl") || strchr(text, '-'));
}

static void check_selection(const char *text, const char *series)
{
    struct ittg_frame_range range;
    struct ittg_selection selection;
    GError *error = NULL;
    bool has_range = is_taken(ittg_frame_range_parse(text, &range, &error), &error);

    g_assert_true(!has_range || range.first <= range.last);
    if (is_taken(
            ittg_selection_init(&selection, timeline, series, has_range ? &range : NULL, &error),
            &error))
        g_assert_true(selection.frames.first <= selection.frames.last &&
                      selection.frames.last < selection.series->frame_count);
}

static void check_thread_filter(char *thread, char *process)
{
    GError *error = NULL;
    struct ittg_thread_filter *filter = ittg_thread_filter_new(
        timeline, (char *[]){thread, NULL}, *process ? (char *[]){process, NULL} : NULL, &error);

    if (is_taken(filter, &error))
        g_assert_nonnull(memchr(filter->processes, true, timeline->process_count));
    ittg_thread_filter_free(filter);
}

static void check_reading_options(const char *text)
{
    GError *error = NULL;
    double percent;
    int width, height;
    int64_t budget_ns;

    const struct ittg_report *report = ittg_report_find(text, &error);
    if (!is_taken(report, &error))
        report = ittg_report_find("tasks", NULL);
    int column = ittg_column_find(report->columns, report->column_count, text, &error);
    if (is_taken(column >= 0, &error))
        g_assert_cmpint(column, <, report->column_count);
    if (is_taken(ittg_compare_text_parse_limit(text, &percent, &error), &error))
        g_assert_true(isfinite(percent) && percent >= 0);
    if (is_taken(ittg_picture_size_parse(text, &width, &height, &error), &error))
        g_assert_true(width >= ITTG_MIN_WIDTH && height >= ITTG_MIN_HEIGHT &&
                      MAX(width, height) <= ITTG_MAX_SIDE);
    if (is_taken(ittg_budget_parse(text, &budget_ns, &error), &error))
        g_assert_cmpint(budget_ns, >, 0);

    /* As a message quotes it. */
    g_autofree char *safe = ittg_text_escape(text);
    g_assert_true(g_utf8_validate(safe, -1, NULL) && !strpbrk(safe, "\033\n\r"));
}

static void check_causal_option(const char *flag, const char *text)
{
    g_autofree char *word = g_strconcat(flag, text, NULL);
    char *argv[] = {"causal", word, "--", "app", NULL};
    struct ittg_causal_options request = {0};
    GError *error = NULL;

    if (is_taken(ittg_causal_options_parse(&request, G_N_ELEMENTS(argv) - 1, argv, &error),
                 &error)) {
        const GArray *speedups = request.plan.speedups;
        g_assert_true(request.most_runs && request.precision_pct > 0);
        g_assert_cmpstr(*request.recording.command, ==, "app");
        for (guint i = 0; speedups && i < speedups->len; i++)
            g_assert_cmpuint(g_array_index(speedups, uint32_t, i) - 1, <, 100);
    }
    ittg_causal_options_clear(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const causal_flags[] = {
        "--select=", "--target=", "--speedup=", "--max-runs=", "--precision="};
    g_autofree char *text = NULL, *name = NULL;

    split_input(data, size, &text, &name);
    check_recording_options(text, name);
    check_selection(text, name);
    check_thread_filter(text, name);
    check_reading_options(text);
    for (size_t i = 0; i < G_N_ELEMENTS(causal_flags); i++)
        check_causal_option(causal_flags[i], text);
    return 0;
}

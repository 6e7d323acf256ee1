/* A capture through the loader, every table, the overview, a comparison and every export. */
#include "tests/fuzz/captures.h"

#include "analysis/compare/change_table.h"
#include "apps/itt-trace/compare_text.h"
#include "apps/itt-trace/overview.h"
#include "apps/itt-trace/verdict_text.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/unit/invariants.h"

static bool select_chosen(struct ittg_selection *selection, const struct ittg_timeline *timeline,
                          struct choices choices)
{
    if (!timeline->series_count || choices.frames % 2 == 0)
        return false;

    const struct ittg_series *series = &timeline->series[choices.series % timeline->series_count];
    g_autofree char *name = g_strdup_printf("%s:%s@%u", series->source, series->name,
                                            timeline->processes[series->process].pid);
    size_t first = choices.first_frame % series->frame_count;
    struct ittg_frame_range range = {first, first + choices.frames / 2};
    return ittg_selection_init(selection, timeline, name, &range, NULL);
}

static void check_one_thread(const struct ittg_timeline *timeline, struct ittg_selection selection,
                             struct choices choices)
{
    const struct ittg_profile *profile = timeline->profile;
    if (!profile->thread_count || choices.sort % 4 != 1)
        return;

    g_autofree char *tid =
        g_strdup_printf("%u", profile->threads[choices.series % profile->thread_count].tid);
    struct ittg_thread_filter *filter =
        ittg_thread_filter_new(timeline, (char *[]){tid, NULL}, NULL, NULL);
    g_assert_nonnull(filter);
    selection.only = filter;
    check_tables(timeline, &selection, PRINTER_CSV, 0);
    ittg_thread_filter_free(filter);
}

static void check_comparison(const struct ittg_timeline *timeline, const struct ittg_selection *all,
                             const struct ittg_selection *part, struct choices choices)
{
    struct ittg_comparison *comparison = ittg_comparison_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    struct printout printout;

    for (int run = 0; run <= choices.series % 3; run++) {
        g_ptr_array_add(paths, "capture.bin");
        ittg_comparison_add(comparison, ITTG_BEFORE, timeline, all);
        ittg_comparison_add(comparison, ITTG_AFTER, timeline, run == 1 ? all : part);
    }
    g_autoptr(GArray) changes = ittg_comparison_changes(comparison, 5);
    if (!part->narrowed)
        g_assert_cmpuint(ittg_compare_text_count(changes).failed, ==, 0);

    check_table(ittg_changes_table(changes), choices.printer % PRINTER_COUNT);
    printout_open(&printout);
    ittg_compare_text_print(printout.file, changes, (GPtrArray *[]){paths, paths}, 5);
    printout_close(&printout, PRINTER_TEXT);
    ittg_comparison_free(comparison);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ittg_timeline *timeline = load_bytes(data, size);
    struct ittg_selection all, part;
    struct choices choices;
    struct printout printout;

    if (!timeline)
        return 0;
    memcpy(&choices, data + CHOICES_OFFSET, sizeof(choices));
    g_assert_true(ittg_selection_init(&all, timeline, NULL, NULL, NULL));
    if (!select_chosen(&part, timeline, choices))
        part = all;

    check_invariants(timeline);
    check_tables(timeline, &part, choices.printer % PRINTER_COUNT, choices.sort);
    check_one_thread(timeline, part, choices);
    check_exports(timeline, &part, choices.parse_json % 4 == 0);
    check_comparison(timeline, &all, &part, choices);
    printout_open(&printout);
    ittg_overview_print(printout.file, "capture.bin", timeline, &part, NULL);
    printout_close(&printout, PRINTER_TEXT);
    g_strfreev(ittg_verdict_text_in_brief(timeline));
    ittg_timeline_free(timeline);
    return 0;
}

#include "analysis/tables/reports.h"

#include "analysis/tables/annotation_reports.h"
#include "analysis/tables/causal_report.h"
#include "analysis/tables/event_reports.h"
#include "analysis/tables/frame_reports.h"
#include "analysis/tables/gpu_counter_reports.h"
#include "analysis/tables/path_report.h"
#include "analysis/tables/profile_reports.h"
#include "analysis/tables/wait_report.h"
#include "analysis/text.h"

/* Users see them in this order. */
static const struct ittg_report *const reports[] = {
    &ittg_summary_report,
    &ittg_verdicts_report,
    &ittg_frames_report,
    &ittg_hitches_report,
    &ittg_path_report,
    &ittg_waits_report,
    &ittg_submits_report,
    &ittg_gpu_report,
    &ittg_api_report,
    &ittg_tasks_report,
    &ittg_markers_report,
    &ittg_regions_report,
    &ittg_counters_report,
    &ittg_frame_counters_report,
    &ittg_pass_counters_report,
    &ittg_gpu_samples_report,
    &ittg_sync_report,
    &ittg_metadata_report,
    &ittg_relations_report,
    &ittg_jit_report,
    &ittg_functions_report,
    &ittg_hotspots_report,
    &ittg_lines_report,
    &ittg_threads_report,
    &ittg_causal_report,
    &ittg_tasks_top_down_report,
    &ittg_tasks_bottom_up_report,
    &ittg_functions_top_down_report,
    &ittg_functions_bottom_up_report,
    &ittg_samples_top_down_report,
    &ittg_samples_bottom_up_report,
};

const struct ittg_report *ittg_report_at(size_t index)
{
    return index < G_N_ELEMENTS(reports) ? reports[index] : NULL;
}

const struct ittg_report *ittg_report_find(const char *typed, GError **error)
{
    const char *names[G_N_ELEMENTS(reports) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
        names[i] = reports[i]->name;
    int found = ittg_text_choose_word(typed, names, "table", error);
    return found < 0 ? NULL : reports[found];
}

static struct ittg_table *make_table(const struct ittg_report *report,
                                     const struct ittg_timeline *timeline,
                                     const struct ittg_selection *selection, bool with_subjects)
{
    struct ittg_table *table = ittg_table_new(report->columns, report->column_count);

    if (with_subjects)
        ittg_table_keep_subjects(table);
    table->origin_ns = timeline->begin_ns;
    report->fill(table, &(struct ittg_report_input){timeline, selection, report->variant});
    return table;
}

struct ittg_table *ittg_report_table(const struct ittg_report *report,
                                     const struct ittg_timeline *timeline,
                                     const struct ittg_selection *selection)
{
    return make_table(report, timeline, selection, false);
}

struct ittg_table *ittg_report_table_with_subjects(const struct ittg_report *report,
                                                   const struct ittg_timeline *timeline,
                                                   const struct ittg_selection *selection)
{
    return make_table(report, timeline, selection, true);
}

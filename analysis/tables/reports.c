#include "analysis/tables/reports.h"

#include "analysis/tables/annotation_reports.h"
#include "analysis/tables/causal_report.h"
#include "analysis/tables/event_reports.h"
#include "analysis/tables/frame_reports.h"
#include "analysis/tables/freeze_report.h"
#include "analysis/tables/gpu_counter_reports.h"
#include "analysis/tables/path_report.h"
#include "analysis/tables/pipeline_reports.h"
#include "analysis/tables/profile_reports.h"
#include "analysis/tables/wait_report.h"
#include "analysis/text.h"

/* Users see them in this order. */
static const struct {
    const struct ittg_report *report;
    enum ittg_filter_grain grain;
} reports[] = {
    {&ittg_summary_report, ITTG_GRAIN_NONE},
    {&ittg_verdicts_report, ITTG_GRAIN_PROCESS},
    {&ittg_phases_report, ITTG_GRAIN_PROCESS},
    {&ittg_frames_report, ITTG_GRAIN_PROCESS},
    {&ittg_hitches_report, ITTG_GRAIN_PROCESS},
    {&ittg_freeze_report, ITTG_GRAIN_THREAD},
    {&ittg_path_report, ITTG_GRAIN_THREAD},
    {&ittg_waits_report, ITTG_GRAIN_THREAD},
    {&ittg_submits_report, ITTG_GRAIN_THREAD},
    {&ittg_gpu_report, ITTG_GRAIN_THREAD},
    {&ittg_api_report, ITTG_GRAIN_THREAD},
    {&ittg_tasks_report, ITTG_GRAIN_THREAD},
    {&ittg_markers_report, ITTG_GRAIN_THREAD},
    {&ittg_pipelines_report, ITTG_GRAIN_THREAD},
    {&ittg_draws_report, ITTG_GRAIN_THREAD},
    {&ittg_regions_report, ITTG_GRAIN_THREAD},
    {&ittg_counters_report, ITTG_GRAIN_PROCESS},
    {&ittg_frame_counters_report, ITTG_GRAIN_NONE},
    {&ittg_pass_counters_report, ITTG_GRAIN_NONE},
    {&ittg_gpu_samples_report, ITTG_GRAIN_NONE},
    {&ittg_sync_report, ITTG_GRAIN_THREAD},
    {&ittg_metadata_report, ITTG_GRAIN_THREAD},
    {&ittg_relations_report, ITTG_GRAIN_THREAD},
    {&ittg_jit_report, ITTG_GRAIN_PROCESS},
    {&ittg_functions_report, ITTG_GRAIN_THREAD},
    {&ittg_hotspots_report, ITTG_GRAIN_THREAD},
    {&ittg_lines_report, ITTG_GRAIN_THREAD},
    {&ittg_threads_report, ITTG_GRAIN_THREAD},
    {&ittg_causal_report, ITTG_GRAIN_NONE},
    {&ittg_tasks_top_down_report, ITTG_GRAIN_THREAD},
    {&ittg_tasks_bottom_up_report, ITTG_GRAIN_THREAD},
    {&ittg_functions_top_down_report, ITTG_GRAIN_THREAD},
    {&ittg_functions_bottom_up_report, ITTG_GRAIN_THREAD},
    {&ittg_samples_top_down_report, ITTG_GRAIN_THREAD},
    {&ittg_samples_bottom_up_report, ITTG_GRAIN_THREAD},
};

const struct ittg_report *ittg_report_at(size_t index)
{
    return index < G_N_ELEMENTS(reports) ? reports[index].report : NULL;
}

const struct ittg_report *ittg_report_find(const char *typed, GError **error)
{
    const char *names[G_N_ELEMENTS(reports) + 1] = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++)
        names[i] = reports[i].report->name;
    int found = ittg_text_choose_word(typed, names, "table", error);
    return found < 0 ? NULL : reports[found].report;
}

enum ittg_filter_grain ittg_report_grain(const struct ittg_report *report)
{
    size_t index = 0;

    while (reports[index].report != report)
        index++;
    return reports[index].grain;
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

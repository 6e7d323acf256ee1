/* The reports of stack samples, threads' states and call trees. docs/profiling.md defines them. */
#ifndef ITTG_ANALYSIS_TABLES_PROFILE_REPORTS_H
#define ITTG_ANALYSIS_TABLES_PROFILE_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_hotspots_report, ittg_lines_report, ittg_threads_report,
    ittg_tasks_top_down_report, ittg_tasks_bottom_up_report, ittg_functions_top_down_report,
    ittg_functions_bottom_up_report, ittg_samples_top_down_report, ittg_samples_bottom_up_report;

#endif

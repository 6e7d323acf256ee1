/* The reports that count and list events: the summary, submits, spans by name, and markers. */
#ifndef ITTG_ANALYSIS_TABLES_EVENT_REPORTS_H
#define ITTG_ANALYSIS_TABLES_EVENT_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_summary_report, ittg_submits_report, ittg_gpu_report,
    ittg_api_report, ittg_tasks_report, ittg_regions_report, ittg_functions_report,
    ittg_markers_report;

#endif

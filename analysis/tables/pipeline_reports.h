/* The reports on shaders and pipelines, and on the single draws that ran them. */
#ifndef ITTG_ANALYSIS_TABLES_PIPELINE_REPORTS_H
#define ITTG_ANALYSIS_TABLES_PIPELINE_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_pipelines_report, ittg_draws_report;

#endif

/* The table of what is on the frames' critical path. */
#ifndef ITTG_ANALYSIS_TABLES_PATH_REPORT_H
#define ITTG_ANALYSIS_TABLES_PATH_REPORT_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_path_report;

#endif

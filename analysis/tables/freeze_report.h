/* The table of where each thread and queue was in a freeze. */
#ifndef ITTG_ANALYSIS_TABLES_FREEZE_REPORT_H
#define ITTG_ANALYSIS_TABLES_FREEZE_REPORT_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_freeze_report;

#endif

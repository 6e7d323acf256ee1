/* The report of the places at which threads blocked. */
#ifndef ITTG_ANALYSIS_TABLES_WAIT_REPORT_H
#define ITTG_ANALYSIS_TABLES_WAIT_REPORT_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_waits_report;

#endif

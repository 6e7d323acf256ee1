/* A causal profile as a table. Any thread. */
#ifndef ITTG_ANALYSIS_TABLES_CAUSAL_REPORT_H
#define ITTG_ANALYSIS_TABLES_CAUSAL_REPORT_H

#include "analysis/causal/causal.h"
#include "analysis/tables/report.h"

extern const struct ittg_report ittg_causal_report;

/* Makes that report's table from a profile that is at hand. The table keeps its own texts. */
struct ittg_table *ittg_causal_table(const struct ittg_causal *causal);

#endif

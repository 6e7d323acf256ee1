/* The reports of counters, synchronisation, metadata, relations and generated code. */
#ifndef ITTG_ANALYSIS_TABLES_ANNOTATION_REPORTS_H
#define ITTG_ANALYSIS_TABLES_ANNOTATION_REPORTS_H

#include "analysis/tables/report.h"

extern const struct ittg_report ittg_counters_report, ittg_sync_report, ittg_metadata_report,
    ittg_relations_report, ittg_jit_report;

#endif

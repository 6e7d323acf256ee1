/*
 * What a report is: a table that users ask for by name. Any thread.
 *
 * To add one, define it in the file for its subject with the macros of report_rows.h, declare it in
 * that file's header, add it to the list in reports.c, and describe it in docs/reports.md. The
 * command and the viewer then offer it.
 */
#ifndef ITTG_ANALYSIS_TABLES_REPORT_H
#define ITTG_ANALYSIS_TABLES_REPORT_H

#include "analysis/selection.h"
#include "analysis/tables/table.h"

struct ittg_report_input {
    const struct ittg_timeline *timeline;
    const struct ittg_selection *selection;
    int variant; /* The report's own. */
};

struct ittg_report {
    const char *name;
    const struct ittg_column *columns;
    size_t column_count;
    void (*fill)(struct ittg_table *table, const struct ittg_report_input *input);
    int variant;        /* Tells apart the reports that share a `fill`. */
    const char *advice; /* A sentence for when it has no rows: how to record what it lists. */
};

#endif

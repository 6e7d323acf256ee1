/* The list of all reports. docs/reports.md defines their columns. Any thread. */
#ifndef ITTG_ANALYSIS_TABLES_REPORTS_H
#define ITTG_ANALYSIS_TABLES_REPORTS_H

#include "analysis/tables/report.h"

/* Returns NULL if the index is past the last report. */
const struct ittg_report *ittg_report_at(size_t index);

/* Finds one by its name as a user types it. Else returns NULL, with an error that lists them. */
const struct ittg_report *ittg_report_find(const char *typed, GError **error);

/* How finely one of them obeys a selection's filter. */
enum ittg_filter_grain ittg_report_grain(const struct ittg_report *report);

/* Free the table before the timeline, whose texts it borrows. */
struct ittg_table *ittg_report_table(const struct ittg_report *report,
                                     const struct ittg_timeline *timeline,
                                     const struct ittg_selection *selection);

/* The same, with a subject for each row. Those take memory that printing has no need of. */
struct ittg_table *ittg_report_table_with_subjects(const struct ittg_report *report,
                                                   const struct ittg_timeline *timeline,
                                                   const struct ittg_selection *selection);

#endif

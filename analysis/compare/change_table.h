/* A comparison's rows as a table. Any thread. */
#ifndef ITTG_ANALYSIS_COMPARE_CHANGE_TABLE_H
#define ITTG_ANALYSIS_COMPARE_CHANGE_TABLE_H

#include "analysis/compare/change.h"
#include "analysis/tables/table.h"

/* The words of the columns `kind` and `statistic`. */
const char *ittg_change_kind_name(enum ittg_change_kind kind);
const char *ittg_statistic_name(enum ittg_statistic statistic);

/* Takes an array of struct ittg_change, and borrows their texts. */
struct ittg_table *ittg_changes_table(const GArray *changes);

#endif

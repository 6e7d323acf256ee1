/* Checks what holds for any file's timeline, tables and exports. A failed check aborts. */
#ifndef ITTG_TESTS_UNIT_INVARIANTS_H
#define ITTG_TESTS_UNIT_INVARIANTS_H

#include "analysis/selection.h"
#include "analysis/tables/table.h"

#include <stdio.h>

enum printer {
    PRINTER_TEXT,
    PRINTER_CSV,
    PRINTER_JSON,
    PRINTER_COUNT,
};

/* Collects what is written to `file`. */
struct printout {
    FILE *file;
    char *text;
    size_t size;
};

void printout_open(struct printout *printout);

/* Checks that it is UTF-8, and safe for a terminal or valid JSON if its printer says so. */
void printout_close(struct printout *printout, enum printer printer);

void check_invariants(const struct ittg_timeline *timeline);

/* Prints and frees it. */
void check_table(struct ittg_table *table, enum printer printer);

/* Checks every table. Unless `sort` is zero, it picks a column to sort each by. */
void check_tables(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                  enum printer printer, size_t sort);

/* Checks every export. Parsing the JSON takes longer than all the rest. */
void check_exports(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                   bool parse_json);

#endif

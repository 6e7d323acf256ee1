/* Prints tables as text, CSV or JSON, a row at a time. A printer stops at a write error, which the
 * caller finds with ferror. Any thread. */
#ifndef ITTG_ANALYSIS_TABLES_PRINT_H
#define ITTG_ANALYSIS_TABLES_PRINT_H

#include "analysis/tables/table.h"

#include <stdio.h>

/* Replaces the contents of `text` with a cell as a person reads it, safe for a terminal. */
void ittg_cell_format(GString *text, const struct ittg_table *table, size_t row, size_t column);

/* All zero prints every row and column in full. */
struct ittg_text_layout {
    const char *const *columns; /* The names of those to show, ending with NULL. */
    size_t max_rows;
    size_t max_text_width; /* Longer texts are shortened. */
    int indent;
};

void ittg_print_text(FILE *out, const struct ittg_table *table, struct ittg_text_layout layout);
void ittg_print_csv(FILE *out, const struct ittg_table *table, bool on_terminal);
void ittg_print_json(FILE *out, const struct ittg_table *table);

/* These print one valid UTF-8 text as it would be in a cell. */
void ittg_print_csv_text(FILE *out, const char *text);
void ittg_print_json_text(FILE *out, const char *text);

#endif

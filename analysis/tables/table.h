/* A table of typed columns: the form of every result. It borrows its columns, and its texts unless
 * it was asked to keep them. Any thread may use one, but none may while another changes it. */
#ifndef ITTG_ANALYSIS_TABLES_TABLE_H
#define ITTG_ANALYSIS_TABLES_TABLE_H

#include "analysis/reference.h"
#include "analysis/text.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum ittg_column_type {
    ITTG_COLUMN_TEXT,
    ITTG_COLUMN_FLAG,
    ITTG_COLUMN_ID,       /* A number that names something: a pid, an index. */
    ITTG_COLUMN_COUNT,    /* An amount, which is never negative. */
    ITTG_COLUMN_DURATION, /* Nanoseconds. */
    ITTG_COLUMN_INSTANT,  /* Nanoseconds on CLOCK_MONOTONIC. */
    ITTG_COLUMN_DECIMAL,  /* Any number, in `text`, since no one type holds them all exactly. */
};

struct ittg_column {
    const char *name; /* For a duration or an instant it must end in "_ns". */
    enum ittg_column_type type;
};

#define ITTG_NO_NUMBER INT64_MIN /* The same as ITTG_NO_TIME. */

/* A cell that was not measured is null: it holds NULL or ITTG_NO_NUMBER. */
union ittg_cell {
    const char *text; /* Valid UTF-8. */
    int64_t number;
};

struct ittg_table {
    const struct ittg_column *columns;
    size_t column_count;
    GArray *rows;    /* Each element is `column_count` cells, and then its subject if it has one. */
    size_t row_size; /* Of an element, in bytes. */
    int64_t origin_ns; /* People are shown instants as the time since this one. */
    GStringChunk *texts;
    /* Its first column is a depth, and its last two a name and a path. People are shown the name,
     * indented, for all three. Sorting makes it a plain table. */
    bool is_tree;
    bool holds_functions; /* People are shown long names of functions in a shorter form. */
};

struct ittg_table *ittg_table_new(const struct ittg_column *columns, size_t column_count);
void ittg_table_free(struct ittg_table *table);

/* Makes room for a subject in each row. The table must still be empty. */
void ittg_table_keep_subjects(struct ittg_table *table);

/* Copies one cell for each column. */
void ittg_table_add_row(struct ittg_table *table, const union ittg_cell *cells);

/* The same, and notes what the row is about if the table keeps subjects. */
void ittg_table_add_row_about(struct ittg_table *table, const union ittg_cell *cells,
                              struct ittg_reference subject);

/* The table must keep subjects. */
struct ittg_reference ittg_table_subject(const struct ittg_table *table, size_t row);

/* People are shown a tree's names, indented by this many steps, and not its depths and paths. */
size_t ittg_table_indent(const struct ittg_table *table, size_t row, size_t column);
bool ittg_table_hides_column(const struct ittg_table *table, size_t column);

/* Returns a copy that lasts as long as the table. */
const char *ittg_table_keep(struct ittg_table *table, const char *text);

/* These make and read the cells of an ITTG_COLUMN_DECIMAL. Rounding is to two places. The cell is
 * null for ITTG_VALUE_NONE, or if the value to round is not finite. */
union ittg_cell ittg_cell_exact(struct ittg_table *table, enum ittg_value_type type,
                                union ittg_number value);
union ittg_cell ittg_cell_rounded(struct ittg_table *table, double value);
long double ittg_cell_decimal(union ittg_cell cell);

static inline const union ittg_cell *ittg_table_row(const struct ittg_table *table, size_t row)
{
    return (const void *)(table->rows->data + row * table->row_size);
}

bool ittg_cell_is_null(const struct ittg_column *column, union ittg_cell cell);

/* The length of a column's name without its unit. */
size_t ittg_column_title_length(const struct ittg_column *column);

/* Finds a column by its name as a user types it, with or without the unit. Else returns -1, with
 * an error that lists the columns. */
int ittg_column_find(const struct ittg_column *columns, size_t column_count, const char *typed,
                     GError **error);

/* The sort is stable. Counts, durations and decimals go largest first, the rest in rising order,
 * and nulls last. */
void ittg_table_sort(struct ittg_table *table, size_t column);

/* Sorts the other way round, but nulls are still last. */
void ittg_table_sort_reversed(struct ittg_table *table, size_t column);

/* Whether ittg_table_sort puts the largest first. */
bool ittg_column_sorts_descending(const struct ittg_column *column);

/* The index of the column with exactly this name, or -1. */
int ittg_column_named(const struct ittg_column *columns, size_t column_count, const char *name);

#endif

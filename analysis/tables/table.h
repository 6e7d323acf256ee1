/* A table of typed columns: the form of every result. It borrows its columns, and its texts
 * unless it was asked to keep them. */
#ifndef ITTG_ANALYSIS_TABLES_TABLE_H
#define ITTG_ANALYSIS_TABLES_TABLE_H

#include "analysis/reference.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum ittg_column_type {
    ITTG_COLUMN_TEXT,
    ITTG_COLUMN_FLAG,
    ITTG_COLUMN_ID,       /* A number that names something: a pid, an index. */
    ITTG_COLUMN_COUNT,    /* Never negative. */
    ITTG_COLUMN_DURATION, /* Nanoseconds. */
    ITTG_COLUMN_INSTANT,  /* Nanoseconds on CLOCK_MONOTONIC. */
    ITTG_COLUMN_DECIMAL,  /* Any number, as a text from ittg_format_exactly. */
};

struct ittg_column {
    const char *name; /* Ends in "_ns" if it holds a time. */
    enum ittg_column_type type;
};

#define ITTG_NO_NUMBER INT64_MIN /* The same as ITTG_NO_TIME. */

/* NULL or ITTG_NO_NUMBER if it was not measured. */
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
};

struct ittg_table *ittg_table_new(const struct ittg_column *columns, size_t column_count);
struct ittg_table *ittg_table_new_with_subjects(const struct ittg_column *columns,
                                                size_t column_count);
void ittg_table_free(struct ittg_table *table);

/* Copies one cell for each column. */
void ittg_table_add_row(struct ittg_table *table, const union ittg_cell *cells);

/* The same, and notes what the row is about if the table was made with subjects. */
void ittg_table_add_row_about(struct ittg_table *table, const union ittg_cell *cells,
                              struct ittg_reference subject);

/* The table must have been made with subjects. */
struct ittg_reference ittg_table_subject(const struct ittg_table *table, size_t row);

/* People are shown a tree's names, indented by this many steps, and not its depths and paths. */
size_t ittg_table_indent(const struct ittg_table *table, size_t row, size_t column);
bool ittg_table_hides_column(const struct ittg_table *table, size_t column);

/* A copy that lasts as long as the table. */
const char *ittg_table_keep(struct ittg_table *table, const char *text);

/* A cell for an ITTG_COLUMN_DECIMAL, to two places; null unless the value is finite. */
union ittg_cell ittg_rounded_cell(struct ittg_table *table, double value);

/* The value of a cell of an ITTG_COLUMN_DECIMAL. */
long double ittg_cell_decimal(union ittg_cell cell);

static inline const union ittg_cell *ittg_table_row(const struct ittg_table *table, size_t row)
{
    return (const void *)(table->rows->data + row * table->row_size);
}

bool ittg_cell_is_null(const struct ittg_column *column, union ittg_cell cell);

/* The length of a column's name without its unit. */
size_t ittg_column_title_length(const struct ittg_column *column);

/* Finds a column by its name as a user types it, with or without the unit. Otherwise -1, and an
 * error that lists the columns. */
int ittg_find_column(const struct ittg_column *columns, size_t column_count, const char *typed,
                     GError **error);

/* Stable. Counts, durations and decimals go largest first, the rest in rising order, and nulls
 * last. */
void ittg_table_sort(struct ittg_table *table, size_t column);

/* The other way round, but nulls are still last. */
void ittg_table_sort_reversed(struct ittg_table *table, size_t column);

/* Whether ittg_table_sort puts the largest first. */
bool ittg_column_falls(const struct ittg_column *column);

/* The index of the column with exactly this name, or -1. */
int ittg_column_named(const struct ittg_column *columns, size_t column_count, const char *name);

#endif

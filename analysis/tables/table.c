#include "analysis/tables/table.h"

#include "util/order.h"

#include <math.h>
#include <string.h>

#define TIME_UNIT "_ns"

struct sort_key {
    const struct ittg_column *column;
    size_t index;
    bool descending;
};

struct ittg_table *ittg_table_new(const struct ittg_column *columns, size_t column_count)
{
    struct ittg_table *table = g_new0(struct ittg_table, 1);

    table->columns = columns;
    table->column_count = column_count;
    table->row_size = column_count * sizeof(union ittg_cell);
    table->rows = g_array_new(false, false, (guint)table->row_size);
    table->texts = g_string_chunk_new(1024);
    return table;
}

void ittg_table_keep_subjects(struct ittg_table *table)
{
    table->row_size += sizeof(struct ittg_reference);
    g_array_unref(table->rows);
    table->rows = g_array_new(false, false, (guint)table->row_size);
}

void ittg_table_free(struct ittg_table *table)
{
    if (!table)
        return;
    g_array_unref(table->rows);
    g_string_chunk_free(table->texts);
    g_free(table);
}

void ittg_table_add_row(struct ittg_table *table, const union ittg_cell *cells)
{
    ittg_table_add_row_about(table, cells, (struct ittg_reference){0});
}

void ittg_table_add_row_about(struct ittg_table *table, const union ittg_cell *cells,
                              struct ittg_reference subject)
{
    size_t cells_size = table->column_count * sizeof(*cells), row = table->rows->len;
    char *added = g_array_set_size(table->rows, table->rows->len + 1)->data + row * table->row_size;

    memcpy(added, cells, cells_size);
    if (table->row_size > cells_size)
        memcpy(added + cells_size, &subject, sizeof(subject));
}

struct ittg_reference ittg_table_subject(const struct ittg_table *table, size_t row)
{
    return *(const struct ittg_reference *)(ittg_table_row(table, row) + table->column_count);
}

size_t ittg_table_indent(const struct ittg_table *table, size_t row, size_t column)
{
    bool is_name = table->is_tree && column == table->column_count - 2;
    return is_name ? (size_t)ittg_table_row(table, row)[0].number : 0;
}

bool ittg_table_hides_column(const struct ittg_table *table, size_t column)
{
    return table->is_tree && (column == 0 || column == table->column_count - 1);
}

const char *ittg_table_keep(struct ittg_table *table, const char *text)
{
    return g_string_chunk_insert(table->texts, text);
}

union ittg_cell ittg_cell_exact(struct ittg_table *table, enum ittg_value_type type,
                                union ittg_number value)
{
    if (type == ITTG_VALUE_NONE)
        return (union ittg_cell){.text = NULL};
    return (union ittg_cell){.text = ittg_table_keep(table, ittg_format_exactly(type, value).text)};
}

union ittg_cell ittg_cell_rounded(struct ittg_table *table, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(value))
        return (union ittg_cell){.text = NULL};
    g_ascii_formatd(text, sizeof(text), "%.2f", fabs(value) < 0.005 ? 0 : value);
    if (g_str_has_suffix(text, "0"))
        text[strlen(text) - 1] = '\0';
    return (union ittg_cell){.text = ittg_table_keep(table, text)};
}

long double ittg_cell_decimal(union ittg_cell cell)
{
    if (strpbrk(cell.text, ".e"))
        return g_ascii_strtod(cell.text, NULL);
    return *cell.text == '-' ? (long double)g_ascii_strtoll(cell.text, NULL, 10)
                             : (long double)g_ascii_strtoull(cell.text, NULL, 10);
}

bool ittg_cell_is_null(const struct ittg_column *column, union ittg_cell cell)
{
    bool holds_text = column->type == ITTG_COLUMN_TEXT || column->type == ITTG_COLUMN_DECIMAL;
    return holds_text ? !cell.text : cell.number == ITTG_NO_NUMBER;
}

size_t ittg_column_title_length(const struct ittg_column *column)
{
    bool has_unit = column->type == ITTG_COLUMN_DURATION || column->type == ITTG_COLUMN_INSTANT;
    return strlen(column->name) - (has_unit ? strlen(TIME_UNIT) : 0);
}

int ittg_column_find(const struct ittg_column *columns, size_t column_count, const char *typed,
                     GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (size_t i = 0; i < column_count; i++) {
        g_autofree char *title = g_strndup(columns[i].name, ittg_column_title_length(&columns[i]));
        if (ittg_text_same_word(typed, title))
            return (int)i;
        g_ptr_array_add(names, (char *)columns[i].name);
    }
    g_ptr_array_add(names, NULL);
    return ittg_text_choose_word(typed, (const char *const *)names->pdata, "column", error);
}

int ittg_column_named(const struct ittg_column *columns, size_t column_count, const char *name)
{
    for (size_t i = 0; i < column_count; i++) {
        if (strcmp(columns[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

static int compare_cells(enum ittg_column_type type, union ittg_cell a, union ittg_cell b)
{
    if (type == ITTG_COLUMN_TEXT)
        return g_ascii_strcasecmp(a.text, b.text) ?: strcmp(a.text, b.text);
    if (type == ITTG_COLUMN_DECIMAL)
        return ITTG_COMPARE(ittg_cell_decimal(a), ittg_cell_decimal(b));
    return ITTG_COMPARE(a.number, b.number);
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const struct sort_key *key = data;
    union ittg_cell a = ((const union ittg_cell *)left)[key->index];
    union ittg_cell b = ((const union ittg_cell *)right)[key->index];
    bool a_null = ittg_cell_is_null(key->column, a), b_null = ittg_cell_is_null(key->column, b);

    if (a_null || b_null)
        return a_null - b_null;
    return key->descending ? compare_cells(key->column->type, b, a)
                           : compare_cells(key->column->type, a, b);
}

bool ittg_column_sorts_descending(const struct ittg_column *column)
{
    return column->type == ITTG_COLUMN_COUNT || column->type == ITTG_COLUMN_DURATION ||
           column->type == ITTG_COLUMN_DECIMAL;
}

static void sort_rows(struct ittg_table *table, size_t column, bool descending)
{
    struct sort_key key = {&table->columns[column], column, descending};
    table->is_tree = false;
    g_array_sort_with_data(table->rows, compare_rows, &key);
}

void ittg_table_sort(struct ittg_table *table, size_t column)
{
    sort_rows(table, column, ittg_column_sorts_descending(&table->columns[column]));
}

void ittg_table_sort_reversed(struct ittg_table *table, size_t column)
{
    sort_rows(table, column, !ittg_column_sorts_descending(&table->columns[column]));
}

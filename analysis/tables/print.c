#include "analysis/tables/print.h"

#include "analysis/answers/self_times.h"
#include "analysis/function_name.h"
#include "analysis/text.h"

#include <inttypes.h>
#include <json.h>
#include <string.h>

/* A wider cell pushes its own row to the right, and not the whole table. */
#define MAX_ALIGNED_WIDTH 72
#define COLUMN_GAP 2

/* ---- Text ---- */

struct shown_column {
    size_t index;
    size_t width;
};

/* The text may be a path of several. Within a template's arguments, " > " closes them. */
static char *fit_functions(const char *text, size_t width)
{
    GString *fitted = g_string_new(NULL);
    int depth = 0;

    for (const char *name = text, *at = text;; at++) {
        if (*at && (depth > 0 || !g_str_has_prefix(at, ITTG_PATH_SEPARATOR))) {
            depth += (*at == '<') - (*at == '>' && depth > 0);
            continue;
        }
        g_autofree char *whole = g_strndup(name, (size_t)(at - name));
        g_autofree char *part = ittg_function_name_fit(whole, width);
        g_string_append(fitted, part);
        if (!*at)
            return g_string_free(fitted, false);
        g_string_append(fitted, ITTG_PATH_SEPARATOR);
        name = at + strlen(ITTG_PATH_SEPARATOR);
        at = name - 1;
    }
}

static void format_cell(GString *text, const struct ittg_table *table, size_t row, size_t column,
                        size_t function_width)
{
    union ittg_cell cell = ittg_table_row(table, row)[column];

    if (ittg_cell_is_null(&table->columns[column], cell)) {
        g_string_assign(text, "-");
        return;
    }
    switch (table->columns[column].type) {
    case ITTG_COLUMN_TEXT: {
        g_autofree char *fitted =
            table->holds_functions ? fit_functions(cell.text, function_width) : NULL;
        g_autofree char *safe = ittg_text_escape(fitted ?: cell.text);
        g_string_assign(text, safe);
        break;
    }
    case ITTG_COLUMN_FLAG:
        g_string_assign(text, cell.number ? "yes" : "no");
        break;
    case ITTG_COLUMN_ID:
        g_string_printf(text, "%" PRId64, cell.number);
        break;
    case ITTG_COLUMN_COUNT:
        g_string_assign(text, ittg_format_count((uint64_t)cell.number).text);
        break;
    case ITTG_COLUMN_DURATION:
        g_string_assign(text, ittg_format_duration(cell.number).text);
        break;
    case ITTG_COLUMN_DECIMAL:
        g_string_assign(text, ittg_format_number(ittg_cell_decimal(cell)).text);
        break;
    case ITTG_COLUMN_INSTANT: {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(seconds, sizeof(seconds), "%.6f",
                        (double)(cell.number - table->origin_ns) / 1e9);
        g_string_printf(text, "%s s", seconds);
        break;
    }
    }
}

void ittg_cell_format(GString *text, const struct ittg_table *table, size_t row, size_t column)
{
    format_cell(text, table, row, column, MAX_ALIGNED_WIDTH);
}

/* Line 0 holds the titles. */
static void format_line_cell(GString *text, const struct ittg_table *table,
                             const struct ittg_text_layout *layout, size_t line, size_t index)
{
    const struct ittg_column *column = &table->columns[index];

    if (line == 0) {
        g_string_assign(text, column->name);
        g_string_truncate(text, ittg_column_title_length(column));
        return;
    }
    format_cell(text, table, line - 1, index, layout->max_text_width ?: MAX_ALIGNED_WIDTH);
    if (layout->max_text_width && column->type == ITTG_COLUMN_TEXT)
        ittg_text_shorten(text, layout->max_text_width);
    for (size_t steps = ittg_table_indent(table, line - 1, index); steps; steps--)
        g_string_prepend(text, "  ");
}

static GArray *measure_columns(const struct ittg_table *table,
                               const struct ittg_text_layout *layout, size_t row_count)
{
    GArray *shown = g_array_new(false, false, sizeof(struct shown_column));
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < table->column_count; i++) {
        struct shown_column column = {.index = i};
        if (layout->columns && !g_strv_contains(layout->columns, table->columns[i].name))
            continue;
        if (ittg_table_hides_column(table, i))
            continue;
        for (size_t line = 0; line <= row_count; line++) {
            format_line_cell(text, table, layout, line, i);
            size_t width = ittg_text_width(text->str);
            if (width <= MAX_ALIGNED_WIDTH)
                column.width = MAX(column.width, width);
        }
        g_array_append_val(shown, column);
    }
    return shown;
}

void ittg_print_text(FILE *out, const struct ittg_table *table, struct ittg_text_layout layout)
{
    size_t row_count = MIN(table->rows->len, layout.max_rows ?: SIZE_MAX);
    g_autoptr(GArray) shown = measure_columns(table, &layout, row_count);
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t line = 0; line <= row_count && !ferror(out); line++) {
        size_t spaces = (size_t)layout.indent; /* Held back, so that no line ends in spaces. */
        for (guint i = 0; i < shown->len; i++) {
            const struct shown_column *column = &g_array_index(shown, struct shown_column, i);
            bool to_left = table->columns[column->index].type == ITTG_COLUMN_TEXT;

            format_line_cell(text, table, &layout, line, column->index);
            size_t width = ittg_text_width(text->str);
            size_t padding = column->width - MIN(width, column->width);
            fprintf(out, "%*s%s", (int)(spaces + (to_left ? 0 : padding)), "", text->str);
            spaces = COLUMN_GAP + (to_left ? padding : 0);
        }
        fputc('\n', out);
    }
}

/* ---- CSV ---- */

void ittg_print_csv_text(FILE *out, const char *text)
{
    bool quoted = strpbrk(text, "\",\r\n") != NULL;

    if (quoted)
        fputc('"', out);
    if (*text && strchr("=+-@", *text)) /* A spreadsheet would run it as a formula. */
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    if (quoted)
        fputc('"', out);
}

static void print_csv_cell(FILE *out, const struct ittg_column *column, union ittg_cell cell,
                           bool on_terminal)
{
    if (ittg_cell_is_null(column, cell))
        return;
    if (column->type == ITTG_COLUMN_TEXT) {
        /* CSV has no escapes, so a name is either exact or safe to show. */
        g_autofree char *safe = on_terminal ? ittg_text_escape(cell.text) : NULL;
        ittg_print_csv_text(out, safe ?: cell.text);
    } else if (column->type == ITTG_COLUMN_DECIMAL) {
        fputs(cell.text, out);
    } else if (column->type == ITTG_COLUMN_FLAG) {
        fputs(cell.number ? "true" : "false", out);
    } else {
        fprintf(out, "%" PRId64, cell.number);
    }
}

void ittg_print_csv(FILE *out, const struct ittg_table *table, bool on_terminal)
{
    for (size_t i = 0; i < table->column_count; i++)
        fprintf(out, "%s%c", table->columns[i].name, i + 1 < table->column_count ? ',' : '\n');
    for (size_t row = 0; row < table->rows->len && !ferror(out); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            print_csv_cell(out, &table->columns[i], ittg_table_row(table, row)[i], on_terminal);
            fputc(i + 1 < table->column_count ? ',' : '\n', out);
        }
    }
}

/* ---- JSON ---- */

static json_object *json_cell(const struct ittg_column *column, union ittg_cell cell)
{
    if (ittg_cell_is_null(column, cell))
        return json_object_new_null();
    if (column->type == ITTG_COLUMN_TEXT)
        return json_object_new_string(cell.text);
    if (column->type == ITTG_COLUMN_DECIMAL)
        return json_object_new_double_s((double)ittg_cell_decimal(cell), cell.text);
    if (column->type == ITTG_COLUMN_FLAG)
        return json_object_new_boolean(cell.number != 0);
    return json_object_new_int64(cell.number);
}

/* json-c escapes only the controls below U+0020, and a terminal obeys others too. */
static void print_json_object(FILE *out, json_object *object)
{
    const char *json = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);

    for (const char *at = json; *at; at = g_utf8_next_char(at)) {
        if ((unsigned char)*at > '~' && ittg_text_char_is_unsafe(g_utf8_get_char(at))) {
            fprintf(out, "%.*s\\u%04x", (int)(at - json), json, g_utf8_get_char(at));
            json = g_utf8_next_char(at);
        }
    }
    fputs(json, out);
}

void ittg_print_json_text(FILE *out, const char *text)
{
    json_object *string = json_object_new_string(text);

    print_json_object(out, string);
    json_object_put(string);
}

void ittg_print_json(FILE *out, const struct ittg_table *table)
{
    /* One object serves every row: adding a key again replaces its value. */
    json_object *object = json_object_new_object();

    fputc('[', out);
    for (size_t row = 0; row < table->rows->len && !ferror(out); row++) {
        for (size_t i = 0; i < table->column_count; i++)
            json_object_object_add(object, table->columns[i].name,
                                   json_cell(&table->columns[i], ittg_table_row(table, row)[i]));
        fputs(row ? ",\n" : "\n", out);
        print_json_object(out, object);
    }
    fputs(table->rows->len ? "\n]\n" : "]\n", out);
    json_object_put(object);
}

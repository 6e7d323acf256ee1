/* The Tables tab: the tables of `itt-trace report`. Each is worked out when it is first shown. */
#include "analysis/tables/call_tree.h"
#include "analysis/tables/print.h"
#include "analysis/tables/reports.h"
#include "analysis/text.h"
#include "viewer/panels/tab.h"

#include <math.h>

#define MEASURED_ROWS 2000 /* This many rows at each end of a table set its columns' widths. */
#define MAX_COLUMN_WIDTH 420.0
#define SPARE_WIDTH 6.0 /* With this to spare, a column seldom has to widen. */
#define ARROW_WIDTH 12.0
#define INDENT 12.0

struct sort_order {
    bool chosen; /* If false, the rows are in the report's order. */
    size_t column;
    bool reversed;
};

struct table_job {
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    const struct ittg_report *report;
    struct sort_order order;
    struct ittg_table *table; /* If it is given, it is only sorted. */
    size_t *longest_rows;     /* By column. */
    double *widths;           /* By column, once it has been drawn. Zero for a hidden one. */
};

struct table_state {
    struct ittg_job *job;
    struct sort_order order;
    struct ittg_ui_scroll scroll;
    size_t clicked; /* The row that was last clicked, plus one; or zero. */
};

struct tables_tab {
    const char **names;
    struct table_state *states;
    size_t count;
    size_t shown;
    struct ittg_ui_scroll scroll;
};

/* It counts letters, because only the window's thread can measure text. */
static size_t find_longest_row(const struct ittg_table *table, size_t column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = table->rows->len, longest = 0, most = 0;

    for (size_t row = 0; row < count; row++) {
        if (row == MEASURED_ROWS)
            row = MAX(row, count - MEASURED_ROWS);
        ittg_cell_format(text, table, row, column);
        size_t width = ittg_text_width(text->str) + 2 * ittg_table_indent(table, row, column);
        if (width > most) {
            most = width;
            longest = row;
        }
    }
    return longest;
}

static void make_table(void *data)
{
    struct table_job *job = data;

    if (!job->table)
        job->table = ittg_report_table_with_subjects(job->report, job->timeline, &job->selection);
    if (job->order.chosen && job->order.reversed)
        ittg_table_sort_reversed(job->table, job->order.column);
    else if (job->order.chosen)
        ittg_table_sort(job->table, job->order.column);
    job->longest_rows = g_new(size_t, job->table->column_count);
    for (size_t i = 0; i < job->table->column_count; i++)
        job->longest_rows[i] = find_longest_row(job->table, i);
}

static void clear_table(void *data)
{
    struct table_job *job = data;
    ittg_table_free(job->table);
    g_free(job->longest_rows);
    g_free(job->widths);
}

static const struct ittg_job_kind table_kind = {sizeof(struct table_job), make_table, clear_table};

/* The new job takes over the old one's table, if that is ready, and then only sorts it. */
static void start_table(struct ittg_ui *ui, struct tables_tab *tables)
{
    struct table_state *current = &tables->states[tables->shown];
    struct table_job *old = ittg_job_result(current->job);
    struct table_job job = {ui->view->timeline, ui->selection, ittg_report_at(tables->shown),
                            current->order, .table = old ? g_steal_pointer(&old->table) : NULL};

    ittg_job_drop(&current->job);
    current->job = ittg_job_start(ui->pool, &table_kind, &job);
    current->clicked = 0;
}

/* ---- Input ---- */

static void choose_table(struct ittg_ui *ui G_GNUC_UNUSED, void *state, size_t index)
{
    struct tables_tab *tables = state;
    tables->shown = index;
    ittg_ui_scroll_to_row(&tables->scroll, index);
}

static void step(struct ittg_ui *ui, void *state, int direction)
{
    struct tables_tab *tables = state;
    if (tables->count)
        choose_table(ui, tables, ittg_tab_next_choice(tables->shown, direction, tables->count));
}

static void sort(struct ittg_ui *ui, void *state, size_t column)
{
    struct tables_tab *tables = state;
    struct table_state *current = &tables->states[tables->shown];
    struct sort_order was = current->order;

    if (column >= ittg_report_at(tables->shown)->column_count)
        return;
    current->order =
        (struct sort_order){true, column, was.chosen && was.column == column && !was.reversed};
    current->scroll.y = 0;
    start_table(ui, tables);
}

struct row_job {
    struct ittg_destination destination;
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    struct ittg_reference subject;
};

static void find_destination(void *data)
{
    struct row_job *job = data;
    job->destination = ittg_destination_of(job->timeline, &job->selection, job->subject);
}

static void go_to_row(struct ittg_ui *ui, void *state, size_t row)
{
    static const struct ittg_job_kind kind = {sizeof(struct row_job), find_destination, NULL};
    struct tables_tab *tables = state;
    struct table_state *current = &tables->states[tables->shown];
    const struct table_job *shown = ittg_job_result(current->job);

    if (!shown || row >= shown->table->rows->len)
        return;
    current->clicked = row + 1;
    ittg_ui_start_jump(ui, &kind,
                       &(struct row_job){.timeline = shown->timeline,
                                         .selection = shown->selection,
                                         .subject = ittg_table_subject(shown->table, row)});
}

/* ---- Drawing ---- */

/* Beside a column `cause`, `cause_ns` is "cause time". */
static char *title_of(const struct ittg_table *table, size_t index)
{
    const struct ittg_column *column = &table->columns[index];
    g_autofree char *bare = g_strndup(column->name, ittg_column_title_length(column));
    int twin = ittg_column_named(table->columns, table->column_count, bare);

    return g_strdelimit(g_strconcat(bare, twin >= 0 && twin != (int)index ? " time" : "", NULL),
                        "_", ' ');
}

static void widen_for_cell(struct table_job *job, size_t row, size_t column)
{
    g_autoptr(GString) text = g_string_new(NULL);

    ittg_cell_format(text, job->table, row, column);
    double width = fmin(ittg_text_line_width(ITTG_FONT_NORMAL, text->str), MAX_COLUMN_WIDTH);
    width += 2 * ITTG_CELL_PADDING + INDENT * (double)ittg_table_indent(job->table, row, column);
    job->widths[column] = fmax(job->widths[column], width);
}

static void measure_columns(struct table_job *job)
{
    const struct ittg_table *table = job->table;

    job->widths = g_new0(double, table->column_count);
    for (size_t i = 0; i < table->column_count; i++) {
        if (ittg_table_hides_column(table, i))
            continue;
        g_autofree char *title = title_of(table, i);
        job->widths[i] =
            ittg_text_line_width(ITTG_FONT_BOLD, title) + ARROW_WIDTH + 2 * ITTG_CELL_PADDING;
        widen_for_cell(job, job->longest_rows[i], i);
        job->widths[i] += SPARE_WIDTH;
    }
}

/* A cell may have fewer letters than the longest, but wider ones. Columns never narrow again, so
 * they come to rest. Returns the table's width. */
static double widen_for_rows(struct table_job *job, const struct ittg_ui_list *list)
{
    double width = ITTG_CELL_PADDING;

    for (size_t i = 0; i < job->table->column_count; i++) {
        for (size_t row = list->first; job->widths[i] && row < list->end; row++)
            widen_for_cell(job, row, i);
        width += job->widths[i];
    }
    return width;
}

static void draw_heading(struct ittg_ui *ui, struct tables_tab *tables, const struct table_job *job,
                         size_t index, struct ittg_box box)
{
    const struct ittg_column *column = &job->table->columns[index];
    bool sorted = job->order.chosen && job->order.column == index;
    bool to_right = column->type != ITTG_COLUMN_TEXT;
    g_autofree char *title = title_of(job->table, index);

    if (ittg_ui_row(ui, box, false, (struct ittg_ui_click){sort, tables, index}))
        ittg_ui_title_append(ui, "Heading", title);
    box = ittg_box_inset(box, ITTG_CELL_PADDING, 0);
    struct ittg_style style = {ITTG_FONT_BOLD, sorted ? ITTG_COLOUR_ACCENT : ITTG_COLOUR_DIM_TEXT,
                               to_right};
    double width = ittg_canvas_text(ui->canvas, box, style, title);
    if (!sorted)
        return;

    bool falling = ittg_column_sorts_descending(column) != job->order.reversed;
    box.x += to_right ? box.width - width - ARROW_WIDTH - 1 : width + 1;
    box.width = ARROW_WIDTH;
    ittg_ui_triangle(ui, box, falling ? ITTG_TO_DOWN : ITTG_TO_UP, style.colour);
    ittg_ui_title_append(ui, falling ? "Falling" : "Rising", title);
}

static void draw_cells(struct ittg_ui *ui, const struct table_job *job, size_t row,
                       struct ittg_box line, bool hovered)
{
    const struct ittg_table *table = job->table;
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < table->column_count; i++) {
        const struct ittg_column *column = &table->columns[i];
        struct ittg_box cell = ittg_box_take(&line, job->widths[i]);
        bool seen =
            cell.width && cell.x < ittg_box_right(ui->clip) && ittg_box_right(cell) > ui->clip.x;
        if (seen || hovered)
            ittg_cell_format(text, table, row, i);
        if (hovered)
            ittg_ui_title_append(ui, column->name, text->str);
        if (!seen)
            continue;

        bool null = ittg_cell_is_null(column, ittg_table_row(table, row)[i]);
        cell = ittg_box_inset(cell, ITTG_CELL_PADDING, 0);
        ittg_canvas_text(
            ui->canvas, ittg_box_after(cell, INDENT * (double)ittg_table_indent(table, row, i)),
            (struct ittg_style){ITTG_FONT_NORMAL, null ? ITTG_COLOUR_DIM_TEXT : ITTG_COLOUR_TEXT,
                                column->type != ITTG_COLUMN_TEXT},
            text->str);
    }
}

static void draw_table(struct ittg_ui *ui, struct tables_tab *tables, struct table_job *job,
                       struct ittg_box box)
{
    struct table_state *current = &tables->states[tables->shown];
    struct ittg_box headings = ittg_ui_headings(ui, &box);

    if (!job->widths)
        measure_columns(job);

    struct ittg_ui_list list = ittg_ui_begin_list(ui, &current->scroll, box, job->table->rows->len);
    double width = widen_for_rows(job, &list);
    for (size_t row = list.first; row < list.end; row++) {
        struct ittg_box line = ittg_ui_list_row(&list, row);
        if (row % 2)
            ittg_canvas_fill(ui->canvas, line, ITTG_COLOUR_STRIPE);
        bool hovered = ittg_ui_row(ui, line, row + 1 == current->clicked,
                                   (struct ittg_ui_click){go_to_row, tables, row});
        line.x = list.origin.x;
        draw_cells(ui, job, row, line, hovered);
    }
    ittg_ui_end_list(ui, &list, width);

    ui->clip = headings;
    ittg_canvas_push_clip(ui->canvas, headings);
    headings.x = list.origin.x;
    for (size_t i = 0; i < job->table->column_count; i++) {
        if (job->widths[i])
            draw_heading(ui, tables, job, i, ittg_box_take(&headings, job->widths[i]));
    }
    ittg_canvas_pop_clip(ui->canvas);
    ui->clip = ui->view->layout.panel;
}

static void list_tables(struct tables_tab *tables, const struct ittg_timeline *timeline)
{
    const char *first = ittg_call_tree_has_stacks(timeline, ITTG_STACKS_OF_TASKS) ? "tasks"
                        : timeline->series_count                                  ? "frames"
                                                                                  : "summary";
    while (ittg_report_at(tables->count))
        tables->count++;
    tables->names = g_new0(const char *, tables->count + 1);
    tables->states = g_new0(struct table_state, tables->count);
    for (size_t i = 0; i < tables->count; i++) {
        tables->names[i] = ittg_report_at(i)->name;
        if (g_str_equal(tables->names[i], first))
            tables->shown = i;
    }
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    struct tables_tab *tables = state;

    if (!tables->names)
        list_tables(tables, ui->view->timeline);
    box = ittg_ui_sidebar(ui, &tables->scroll, box, tables->names,
                          (struct ittg_ui_click){choose_table, tables, tables->shown});
    ittg_ui_title_append(ui, "Table", tables->names[tables->shown]);
    if (!tables->states[tables->shown].job)
        start_table(ui, tables);

    struct table_job *job = ittg_ui_await(ui, box, tables->states[tables->shown].job);
    if (!job)
        return;
    struct ittg_short_text count = ittg_format_count(job->table->rows->len);
    ittg_ui_title_append(ui, "Rows", count.text);
    if (job->table->rows->len)
        draw_table(ui, tables, job, box);
    else
        ittg_ui_message(ui, box,
                        ittg_view_has_range(ui->view) ? "No rows in the range"
                                                      : "No rows in this capture",
                        job->report->advice);
}

static void forget(void *state)
{
    struct tables_tab *tables = state;
    for (size_t i = 0; i < tables->count; i++)
        ittg_job_drop(&tables->states[i].job);
}

static void finish(void *state)
{
    struct tables_tab *tables = state;
    g_free(tables->names);
    g_free(tables->states);
}

const struct ittg_tab ittg_tables_tab = {
    "Tables", sizeof(struct tables_tab), draw, forget, .step = step, .finish = finish,
};

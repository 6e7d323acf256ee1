/* The Bottom-up tab: tasks or functions by their self time. Each opens to show its callers. */
#include "analysis/text.h"
#include "viewer/panels/tree.h"

#include <math.h>

#define FIGURE_WIDTH 76.0
#define BUTTON_WIDTH 110.0
#define INDENT 14.0
#define MIN_WIDTH_FOR_ALL 520

static bool is_expanded(const struct ittg_tree_tab *tab, const struct ittg_tree *tree, size_t node)
{
    return tab->expanded && g_hash_table_contains(tab->expanded, &tree->paths[node]);
}

static void list_rows(const struct ittg_tree_tab *tab, struct ittg_tree *tree)
{
    g_array_set_size(tree->rows, 0);
    for (uint32_t i = 0; i < tree->nodes->len;
         i = is_expanded(tab, tree, i) ? i + 1 : tree->ends[i])
        g_array_append_val(tree->rows, i);
}

static void toggle(struct ittg_ui *ui G_GNUC_UNUSED, void *state, size_t node)
{
    struct ittg_tree_tab *tab = state;
    struct ittg_tree *tree = ittg_tree_if_ready(tab, node);
    if (!tree)
        return;

    if (!tab->expanded)
        tab->expanded = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (!g_hash_table_remove(tab->expanded, &tree->paths[node])) {
        /* A chain in which each node has one caller holds no choice, so it opens in one go. */
        for (size_t i = node; i < tree->ends[node] && tree->ends[i] == tree->ends[node]; i++)
            g_hash_table_add(tab->expanded, g_memdup2(&tree->paths[i], sizeof(*tree->paths)));
    }
    list_rows(tab, tree);
}

static void draw_figure(struct ittg_ui *ui, struct ittg_box cell, struct ittg_style style,
                        const char *text)
{
    cell.width -= ITTG_CELL_PADDING;
    ittg_canvas_text(ui->canvas, cell, style, text);
}

/* Digits are equally wide, so the highest count is the widest. */
static double count_width(const struct ittg_tree *tree)
{
    double width =
        ittg_text_line_width(ITTG_FONT_NORMAL, ittg_format_count(tree->highest_count).text);
    return fmax(width + 2 * ITTG_CELL_PADDING, FIGURE_WIDTH);
}

static void draw_row(struct ittg_ui *ui, struct ittg_tree_tab *tab, const struct ittg_tree *tree,
                     uint32_t index, struct ittg_box line)
{
    const struct ittg_call_node *node = ittg_tree_node(tree, index);
    const struct ittg_name *name = &tree->timeline->names[node->name];
    struct ittg_short_text time = ittg_format_duration((int64_t)node->total_ns);
    struct ittg_short_text count = ittg_format_count(node->count);
    g_autofree char *percent = g_strdup_printf("%.1f%%", 100 * ittg_tree_share(tree, index));
    bool wide = line.width >= MIN_WIDTH_FOR_ALL;

    bool hovered = ittg_ui_row(ui, line, false, (struct ittg_ui_click){toggle, tab, index});
    struct ittg_box button = ittg_box_take_right(&line, wide ? BUTTON_WIDTH : BUTTON_WIDTH / 3);
    bool on_button =
        ittg_ui_clickable(ui, button, (struct ittg_ui_click){ittg_tree_go_to_longest, tab, index});
    if (hovered) {
        ittg_canvas_text(ui->canvas, button,
                         on_button ? ITTG_STYLE(NORMAL, ACCENT) : ITTG_STYLE(NORMAL, DIM_TEXT),
                         wide ? "Go to longest" : "Go");
        ittg_ui_title_append(ui, node->depth ? "Caller" : "Name", name->text);
        ittg_ui_title_append(ui, "Self", time.text);
        ittg_ui_title_append(ui, "Share", percent);
        ittg_ui_title_append(ui, "Count", count.text);
    }

    draw_figure(ui, ittg_box_take(&line, FIGURE_WIDTH), ITTG_RIGHT_STYLE(NORMAL, TEXT), time.text);
    struct ittg_box bar = {line.x, line.y + 3, FIGURE_WIDTH - 4, line.height - 6};
    ittg_canvas_fill(ui->canvas, bar, ITTG_COLOUR_POPUP);
    bar.width *= ittg_tree_share(tree, index);
    ittg_canvas_fill(ui->canvas, bar, ITTG_COLOUR_FRAME);
    draw_figure(ui, ittg_box_take(&line, FIGURE_WIDTH), ITTG_RIGHT_STYLE(NORMAL, TEXT), percent);
    if (wide)
        draw_figure(ui, ittg_box_take(&line, count_width(tree)), ITTG_RIGHT_STYLE(NORMAL, TEXT),
                    count.text);

    ittg_box_take(&line, fmin(node->depth * INDENT, line.width * 0.6));
    struct ittg_box arrow = ittg_box_take(&line, 18);
    if (tree->ends[index] > index + 1)
        ittg_ui_triangle(ui, arrow, is_expanded(tab, tree, index) ? ITTG_TO_DOWN : ITTG_TO_RIGHT,
                         ITTG_COLOUR_DIM_TEXT);
    line = ittg_ui_swatch(ui, line, ui->view->colours[node->name]);
    bool matches = ui->view->matches && ui->view->matches[node->name];
    double width =
        ittg_canvas_text(ui->canvas, line,
                         matches ? ITTG_STYLE(BOLD, ACCENT) : ITTG_STYLE(NORMAL, TEXT), name->text);
    ittg_canvas_text(ui->canvas, ittg_box_after(line, width + 10), ITTG_STYLE(SMALL, DIM_TEXT),
                     name->domain);
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    struct ittg_tree_tab *tab = state;
    struct ittg_tree *tree = ittg_tree_prepare(ui, tab, &box, true);
    if (!tree)
        return;
    if (!tree->drawn)
        list_rows(tab, tree);
    tree->drawn = true;
    ittg_ui_title_append(ui, "Rows", ittg_format_count(tree->rows->len).text);

    struct ittg_box headings = ittg_ui_headings(ui, &box);
    draw_figure(ui, ittg_box_take(&headings, FIGURE_WIDTH), ITTG_RIGHT_STYLE(BOLD, DIM_TEXT),
                "self");
    draw_figure(ui, ittg_box_take(&headings, FIGURE_WIDTH), ITTG_RIGHT_STYLE(BOLD, DIM_TEXT),
                "share");
    if (box.width >= MIN_WIDTH_FOR_ALL)
        draw_figure(ui, ittg_box_take(&headings, count_width(tree)),
                    ITTG_RIGHT_STYLE(BOLD, DIM_TEXT), ittg_tree_unit(tree));
    ittg_canvas_text(ui->canvas, ittg_box_after(headings, 18), ITTG_STYLE(BOLD, DIM_TEXT),
                     "name, and its callers");

    struct ittg_ui_list list = ittg_ui_begin_list(ui, &tab->scroll, box, tree->rows->len);
    for (size_t row = list.first; row < list.end; row++) {
        if (row % 2)
            ittg_canvas_fill(ui->canvas, ittg_ui_list_row(&list, row), ITTG_COLOUR_STRIPE);
        draw_row(ui, tab, tree, g_array_index(tree->rows, uint32_t, row),
                 ittg_ui_list_row(&list, row));
    }
    ittg_ui_end_list(ui, &list, 0);
}

static void finish(void *state)
{
    g_clear_pointer(&((struct ittg_tree_tab *)state)->expanded, g_hash_table_unref);
}

const struct ittg_tab ittg_bottom_up_tab = {
    "Bottom-up",      sizeof(struct ittg_tree_tab), draw,
    ittg_tree_forget, .step = ittg_tree_step,       .finish = finish,
};

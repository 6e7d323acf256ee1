/*
 * A flame graph, with callers above their callees as in the tracks. Callees are in falling order,
 * so the first that is too thin to see ends the walk through its siblings.
 */
#include "analysis/text.h"
#include "viewer/panels/tree.h"

#include <math.h>

#define LEVEL_HEIGHT 18.0
#define MIN_BOX_WIDTH 1.5
#define MIN_LABEL_WIDTH 28

struct flame {
    struct ittg_ui *ui;
    struct ittg_tree_tab *tab;
    const struct ittg_tree *tree;
    struct ittg_box origin;
    uint32_t hovered;
    uint32_t levels;
};

static void zoom(struct ittg_ui *ui, void *state, size_t node)
{
    struct ittg_tree_tab *tab = state;
    struct ittg_tree *tree = ittg_tree_if_ready(tab, node == ITTG_NO_INDEX ? 0 : node);

    if (!tree)
        return;
    if (tree->zoomed == node)
        ittg_tree_go_to_longest(ui, tab, node);
    tree->zoomed = (uint32_t)node;
    tab->zoomed = node == ITTG_NO_INDEX ? 0 : tree->paths[node];
    /* Its caller stays in sight, as a way back. */
    uint32_t depth = node == ITTG_NO_INDEX ? 0 : ittg_tree_node(tree, node)->depth;
    tab->scroll.y = depth > 1 ? (depth - 1) * LEVEL_HEIGHT : 0;
}

static void back(struct ittg_ui *ui, void *state)
{
    const struct ittg_tree *tree = ittg_tree_if_ready(state, 0);
    if (tree && tree->zoomed != ITTG_NO_INDEX)
        zoom(ui, state, ittg_tree_node(tree, tree->zoomed)->parent);
}

static void draw_node(struct flame *flame, uint32_t index, double x, double width, bool faint)
{
    struct ittg_ui *ui = flame->ui;
    const struct ittg_call_node *node = ittg_tree_node(flame->tree, index);
    struct ittg_box box = {x, flame->origin.y + node->depth * LEVEL_HEIGHT, width, LEVEL_HEIGHT};

    flame->levels = MAX(flame->levels, node->depth + 1);
    if (ittg_box_bottom(box) <= ui->clip.y || box.y >= ittg_box_bottom(ui->clip))
        return;
    if (ittg_ui_clickable(ui, box, (struct ittg_ui_click){zoom, flame->tab, index}))
        flame->hovered = index;

    faint = ui->view->matches ? !ui->view->matches[node->name] : faint;
    uint32_t colour = ui->view->colours[node->name];
    box.width -= width > 3;
    box.height -= 1;
    ittg_canvas_fill(ui->canvas, box, faint ? ittg_colour_alpha(colour, 0x48) : colour);
    if (flame->hovered == index)
        ittg_canvas_outline(ui->canvas, box, ITTG_COLOUR_HIGHLIGHT);
    if (width < MIN_LABEL_WIDTH)
        return;

    struct ittg_style style = {ITTG_FONT_SMALL,
                               .colour = faint ? ITTG_COLOUR_TEXT : ittg_colour_of_text_on(colour)};
    box = ittg_box_inset(box, 4, 0);
    ittg_box_take(&box, 7 + ittg_canvas_text(ui->canvas, box, style, ui->view->labels[node->name]));
    style.colour = ittg_colour_alpha(style.colour, 0xb0);
    struct ittg_short_text time = ittg_format_duration((int64_t)node->total_ns);
    if (box.width >= MIN_LABEL_WIDTH && box.width >= ittg_text_line_width(style.font, time.text))
        ittg_canvas_text(ui->canvas, box, style, time.text);
}

static void draw_nodes(struct flame *flame)
{
    const struct ittg_tree *tree = flame->tree;
    bool whole = tree->zoomed == ITTG_NO_INDEX;
    uint32_t first = whole ? 0 : tree->zoomed, end = whole ? tree->nodes->len : tree->ends[first];
    uint64_t whole_ns = whole ? tree->total_ns : ittg_tree_node(tree, first)->total_ns;
    double next_x[ITTG_MAX_TREE_DEPTH + 1]; /* By depth. */

    for (uint32_t i = ittg_tree_node(tree, first)->parent; i != ITTG_NO_INDEX;
         i = ittg_tree_node(tree, i)->parent)
        draw_node(flame, i, flame->origin.x, flame->origin.width, true);

    next_x[ittg_tree_node(tree, first)->depth] = flame->origin.x;
    for (uint32_t i = first; i < end;) {
        const struct ittg_call_node *node = ittg_tree_node(tree, i);
        double share = whole_ns ? fmin((double)node->total_ns / (double)whole_ns, 1) : 0;
        double width = flame->origin.width * share;
        if (width < MIN_BOX_WIDTH) {
            i = node->parent == ITTG_NO_INDEX ? end : tree->ends[node->parent];
            continue;
        }
        draw_node(flame, i++, next_x[node->depth], width, false);
        next_x[node->depth + 1] = next_x[node->depth];
        next_x[node->depth] += width;
    }
}

/* Describes the box under the pointer, or else the one that is zoomed to. */
static void draw_details(const struct flame *flame, struct ittg_box line)
{
    struct ittg_ui *ui = flame->ui;
    const struct ittg_tree *tree = flame->tree;
    uint32_t index = flame->hovered == ITTG_NO_INDEX ? tree->zoomed : flame->hovered;

    if (index == ITTG_NO_INDEX) {
        ittg_canvas_text(ui->canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT),
                         "Click a box to zoom to it, and again to go to its longest instance");
        return;
    }
    const struct ittg_call_node *node = ittg_tree_node(tree, index);
    const struct ittg_name *name = &tree->timeline->names[node->name];
    g_autofree char *figures = g_strdup_printf(
        "%s, %.1f%%; self %s; %s %s%s%s", ittg_format_duration((int64_t)node->total_ns).text,
        100 * ittg_tree_share(tree, index), ittg_format_duration((int64_t)node->self_ns).text,
        ittg_format_count(node->count).text, ittg_tree_unit(tree), *name->domain ? "; " : "",
        name->domain);
    struct ittg_box most = {line.x, line.y, line.width * 0.6, line.height};
    double width = ittg_canvas_text(ui->canvas, most, ITTG_STYLE(BOLD, TEXT), name->text);
    ittg_canvas_text(ui->canvas, ittg_box_after(line, width + 10), ITTG_STYLE(NORMAL, DIM_TEXT),
                     figures);
    if (index == flame->hovered) {
        ittg_ui_title_append(ui, "Name", name->text);
        ittg_ui_title_append(ui, "Time", figures);
    }
}

static void draw(struct ittg_ui *ui, void *state, struct ittg_box box)
{
    struct ittg_tree_tab *tab = state;
    struct ittg_tree *tree = ittg_tree_prepare(ui, tab, &box, false);
    if (!tree)
        return;
    for (uint32_t i = 0; !tree->drawn && i < tree->nodes->len; i++) {
        if (tree->paths[i] == tab->zoomed)
            tree->zoomed = i;
    }
    tree->drawn = true;

    struct ittg_box line = ittg_ui_headings(ui, &box);
    bool whole = tree->zoomed == ITTG_NO_INDEX;
    g_autofree char *all =
        g_strdup_printf("All, %s", ittg_format_duration((int64_t)tree->total_ns).text);
    struct ittg_box button = ittg_box_take(&line, 112);
    if (!whole) {
        ittg_ui_row(ui, button, false, (struct ittg_ui_click){zoom, tab, ITTG_NO_INDEX});
        ittg_ui_triangle(ui, ittg_box_take(&button, 20), ITTG_TO_LEFT, ITTG_COLOUR_ACCENT);
    }
    ittg_canvas_text(ui->canvas, ittg_box_after(button, whole ? ITTG_CELL_PADDING : 0),
                     whole ? ITTG_STYLE(BOLD, DIM_TEXT) : ITTG_STYLE(BOLD, ACCENT), all);
    ittg_ui_title_append(ui, "Zoom",
                         whole ? all : ui->view->labels[ittg_tree_node(tree, tree->zoomed)->name]);

    /* The height is known only after drawing, and must not undo a zoom's scroll before that. */
    tab->scroll.height = fmax(tab->scroll.height, tab->scroll.y + box.height);
    struct flame flame = {ui, tab, tree, ittg_ui_begin_scroll(ui, &tab->scroll, box),
                          .hovered = ITTG_NO_INDEX};
    flame.origin = ittg_box_inset(flame.origin, 4, 4);
    flame.origin.width -= ITTG_CELL_PADDING;
    draw_nodes(&flame);
    ittg_ui_end_scroll(ui, &tab->scroll, 0,
                       fmax(flame.levels * LEVEL_HEIGHT + 8, tab->scroll.y + box.height));
    draw_details(&flame, ittg_box_inset(line, 4, 0));
}

const struct ittg_tab ittg_flame_tab = {
    "Flame",          sizeof(struct ittg_tree_tab), draw,
    ittg_tree_forget, .step = ittg_tree_step,       .back = back,
};

/* What the bottom-up list and the flame graph share: the choice of stacks, and their tree. */
#ifndef ITTG_VIEWER_PANELS_TREE_H
#define ITTG_VIEWER_PANELS_TREE_H

#include "analysis/tables/call_tree.h"
#include "viewer/panels/tab.h"

struct ittg_tree {
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    enum ittg_stack_source source;
    bool bottom_up;

    GArray *nodes;
    uint32_t *ends; /* By node: the next one that is not below it. */
    uint64_t total_ns;
    uint64_t highest_count;

    uint64_t *paths; /* By node: a hash of its name and those above it. */

    bool drawn;      /* The first drawing sets this and the two below. */
    GArray *rows;    /* Of uint32_t: the nodes that the bottom-up list has. */
    uint32_t zoomed; /* The flame graph's top node, or ITTG_NO_INDEX. */
};

/* The state of either tab. */
struct ittg_tree_tab {
    struct ittg_job *job;
    size_t choice; /* An index among the sources of stacks that the capture has. */
    struct ittg_ui_scroll choices, scroll;

    /* These name nodes by their paths, so that they outlast a new range or a newer load. */
    GHashTable *expanded;
    uint64_t zoomed;
};

/* Draws the choice of stacks, and takes it from the box. Returns the tree; or NULL, and then the
 * box says why. */
struct ittg_tree *ittg_tree_prepare(struct ittg_ui *ui, struct ittg_tree_tab *tab,
                                    struct ittg_box *box, bool bottom_up);

/* Returns the tree if it is ready and has that node; else NULL. */
struct ittg_tree *ittg_tree_if_ready(struct ittg_tree_tab *tab, size_t node);

/* For struct ittg_tab and struct ittg_ui_click. */
void ittg_tree_forget(void *state);
void ittg_tree_step(struct ittg_ui *ui, void *state, int direction);
void ittg_tree_go_to_longest(struct ittg_ui *ui, void *state, size_t node);

static inline const struct ittg_call_node *ittg_tree_node(const struct ittg_tree *tree, size_t node)
{
    return &g_array_index(tree->nodes, struct ittg_call_node, node);
}

/* What the tree's counts are of: "samples" or "calls". */
const char *ittg_tree_unit(const struct ittg_tree *tree);

/* The node's share of the whole tree's time, from 0 to 1. */
double ittg_tree_share(const struct ittg_tree *tree, size_t node);

#endif

/* Stacks of tasks, functions or samples, merged across threads. Tables, exports and the viewer
 * all show these trees. Any thread. */
#ifndef ITTG_ANALYSIS_TABLES_CALL_TREE_H
#define ITTG_ANALYSIS_TABLES_CALL_TREE_H

#include "analysis/selection.h"

/* What lies deeper is counted as the self time of its ancestor at this depth. */
#define ITTG_MAX_TREE_DEPTH 256u

enum ittg_stack_source {
    ITTG_STACKS_OF_TASKS,
    ITTG_STACKS_OF_FUNCTIONS,
    ITTG_STACKS_OF_SAMPLES,
};

#define ITTG_STACK_SOURCES 3

struct ittg_call_node {
    uint32_t parent;     /* Always a lower index; ITTG_NO_INDEX for a root. */
    uint32_t name;       /* Into the timeline's names. */
    uint32_t depth;      /* Zero for a root. */
    uint64_t count;      /* Spans with this path; or samples with it or a longer one. */
    uint64_t self_count; /* The same spans; or samples with just this path. */
    uint64_t total_ns;
    uint64_t self_ns;
};

/*
 * Returns a new array of struct ittg_call_node, with the outermost callers as roots. It is in
 * depth-first order, the largest total first, so a node's path is the last node before it at each
 * lower depth.
 *
 * A span counts if it began in the selection, and an open one with the time that it was seen. One
 * that began earlier is on the paths of its children, and has only their time.
 */
GArray *ittg_call_tree_top_down(const struct ittg_timeline *timeline,
                                const struct ittg_selection *selection,
                                enum ittg_stack_source source);

/* The same for callees as roots and callers as their children. A node's `total_ns` and `count` are
 * the root's self time and count when it was reached through that path. */
GArray *ittg_call_tree_bottom_up(const GArray *top_down);

/* Gives, for each node of either tree, the next one that is not below it. Free it with g_free. */
uint32_t *ittg_call_tree_subtree_ends(const GArray *tree);

/* The sum over its roots. */
uint64_t ittg_call_tree_total_ns(const GArray *tree);

/* Whether a source has anything to put in a tree, in time that follows the number of tracks and
 * names. */
bool ittg_call_tree_has_stacks(const struct ittg_timeline *timeline, enum ittg_stack_source source);

/* Lists the sources that have, and returns their count. The finest is first, but light samples,
 * which nobody asked for, go after what the program marked. */
size_t ittg_call_tree_sources(const struct ittg_timeline *timeline,
                              enum ittg_stack_source sources[ITTG_STACK_SOURCES]);

#endif

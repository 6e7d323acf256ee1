#include "analysis/export/nesting.h"

#include "util/order.h"

/* Perfetto's trace processor silently loses slices from a depth of 255 on. */
#define ROW_DEPTH 200

struct next_in_lane {
    const struct ittg_span *next;
    const struct ittg_span *end;
    uint32_t lane;
};

struct entered_span {
    const struct ittg_span *span;
    uint32_t lane;
    enum ittg_category category;
};

static struct next_in_lane *start_cursors(const struct ittg_track *track)
{
    struct next_in_lane *cursors = g_new0(struct next_in_lane, (size_t)track->lane_count + 1);

    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        cursors[i] = (struct next_in_lane){lane->spans, lane->spans + lane->span_count, i};
    }
    return cursors;
}

/* The lanes are depths, and the last cursor is an empty one below the deepest. */
static void walk_thread(struct next_in_lane *cursors, const struct ittg_nesting_visitor *visitor)
{
    for (uint32_t depth = 0;;) {
        struct next_in_lane *cursor = &cursors[depth];
        const struct ittg_span *parent = depth ? cursor[-1].next - 1 : NULL;

        if (cursor->next != cursor->end && (!parent || cursor->next->end_ns <= parent->end_ns)) {
            if (!visitor->enter(visitor->data, depth / ROW_DEPTH, depth, cursor->next++))
                return;
            depth++;
        } else if (parent) {
            depth--;
            visitor->leave(visitor->data, depth / ROW_DEPTH, depth, parent);
        } else {
            return;
        }
    }
}

/* The submit is the second key, so that an empty span at the end of a submission stays with it. */
ITTG_DEFINE_ORDER(compare_cursors, struct next_in_lane, ITTG_BY(next->begin_ns) ?: ITTG_BY(next->submit) ?: ITTG_BY(lane))

static bool contains(struct entered_span outer, struct entered_span inner)
{
    bool follows = outer.category == inner.category && outer.span->end_ns == inner.span->begin_ns;
    return !follows && outer.lane < inner.lane && outer.span->submit == inner.span->submit &&
           outer.span->end_ns >= inner.span->end_ns;
}

static struct entered_span innermost(const GArray *stack)
{
    return g_array_index(stack, struct entered_span, stack->len - 1);
}

static void leave_innermost(GArray *stack, uint32_t row, const struct ittg_nesting_visitor *visitor)
{
    struct entered_span left = innermost(stack);

    visitor->leave(visitor->data, row, left.lane, left.span);
    g_array_set_size(stack, stack->len - 1);
}

/* The first row that has a parent for the span, or else the first free one. */
static uint32_t choose_row(GPtrArray *stacks, struct entered_span next,
                           const struct ittg_nesting_visitor *visitor)
{
    uint32_t free_row = stacks->len;

    for (uint32_t row = 0; row < stacks->len; row++) {
        GArray *stack = stacks->pdata[row];
        while (stack->len && !contains(innermost(stack), next) &&
               innermost(stack).span->end_ns <= next.span->begin_ns)
            leave_innermost(stack, row, visitor);
        if (!stack->len)
            free_row = MIN(free_row, row);
        else if (stack->len < ROW_DEPTH && contains(innermost(stack), next))
            return row;
    }
    return free_row;
}

static bool enter_span(GPtrArray *stacks, struct entered_span next,
                       const struct ittg_nesting_visitor *visitor)
{
    uint32_t row = choose_row(stacks, next, visitor);

    if (row == ITTG_NESTING_ROWS)
        row += next.lane; /* Nothing overlaps within a lane. */
    if (!visitor->enter(visitor->data, row, next.lane, next.span))
        return false;
    if (row >= ITTG_NESTING_ROWS) {
        visitor->leave(visitor->data, row, next.lane, next.span);
        return true;
    }
    if (row == stacks->len)
        g_ptr_array_add(stacks, g_array_new(false, false, sizeof(next)));
    g_array_append_val(stacks->pdata[row], next);
    return true;
}

static void walk_overlapping(const struct ittg_timeline *timeline, struct next_in_lane *cursors,
                             uint32_t lane_count, const struct ittg_nesting_visitor *visitor)
{
    g_autoptr(GTree) waiting = g_tree_new(compare_cursors);
    g_autoptr(GPtrArray) stacks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (uint32_t i = 0; i < lane_count; i++) {
        if (cursors[i].next != cursors[i].end)
            g_tree_insert(waiting, &cursors[i], NULL);
    }
    for (GTreeNode *first; (first = g_tree_node_first(waiting));) {
        struct next_in_lane *cursor = g_tree_node_key(first);
        struct entered_span next = {cursor->next, cursor->lane,
                                    timeline->names[cursor->next->name].category};
        g_tree_remove(waiting, cursor);
        if (!enter_span(stacks, next, visitor))
            return;
        if (++cursor->next != cursor->end)
            g_tree_insert(waiting, cursor, NULL);
    }
    for (uint32_t row = 0; row < stacks->len; row++) {
        for (GArray *stack = stacks->pdata[row]; stack->len;)
            leave_innermost(stack, row, visitor);
    }
}

void ittg_nesting_walk(const struct ittg_timeline *timeline, const struct ittg_track *track,
                       const struct ittg_nesting_visitor *visitor)
{
    struct next_in_lane *cursors = start_cursors(track);

    if (track->kind == ITTG_TRACK_THREAD || track->kind == ITTG_TRACK_FUNCTIONS)
        walk_thread(cursors, visitor);
    else
        walk_overlapping(timeline, cursors, track->lane_count, visitor);
    g_free(cursors);
}

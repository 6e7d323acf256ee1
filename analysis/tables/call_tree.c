#include "analysis/tables/call_tree.h"

#include "analysis/profile.h"
#include "util/order.h"

#define FIRST_SLOT_BITS 8

/* A capture can have millions of paths, so the index has four bytes a slot and no keys. */
struct tree_builder {
    GArray *nodes;
    uint32_t *slots; /* A node plus one, or zero; at most half are taken. */
    unsigned slot_bits;
    uint64_t multiplier; /* Random, so that no file can make its paths collide. */
};

static struct ittg_call_node *node_at(const GArray *nodes, uint32_t index)
{
    return &g_array_index(nodes, struct ittg_call_node, index);
}

static struct tree_builder new_builder(void)
{
    return (struct tree_builder){g_array_new(false, false, sizeof(struct ittg_call_node)),
                                 g_new0(uint32_t, 1 << FIRST_SLOT_BITS), FIRST_SLOT_BITS,
                                 (uint64_t)g_random_int() << 32 | g_random_int() | 1};
}

/* Returns the slot that holds this child, or else the empty one that it would go in. */
static uint32_t *slot_of(const struct tree_builder *builder, uint32_t parent, uint32_t name)
{
    uint64_t hash = ((uint64_t)parent << 32 | name) * builder->multiplier;
    size_t mask = ((size_t)1 << builder->slot_bits) - 1;

    hash = (hash ^ hash >> 32) * builder->multiplier;
    for (size_t at = hash >> (64 - builder->slot_bits);; at = (at + 1) & mask) {
        uint32_t *slot = &builder->slots[at];
        if (!*slot || (node_at(builder->nodes, *slot - 1)->parent == parent &&
                       node_at(builder->nodes, *slot - 1)->name == name))
            return slot;
    }
}

static void grow_index(struct tree_builder *builder)
{
    g_free(builder->slots);
    builder->slots = g_new0(uint32_t, (size_t)1 << ++builder->slot_bits);
    for (uint32_t i = 0; i < builder->nodes->len; i++)
        *slot_of(builder, node_at(builder->nodes, i)->parent, node_at(builder->nodes, i)->name) =
            i + 1;
}

static bool is_deepest(const struct tree_builder *builder, uint32_t node)
{
    return node != ITTG_NO_INDEX && node_at(builder->nodes, node)->depth == ITTG_MAX_TREE_DEPTH - 1;
}

static uint32_t child_of(struct tree_builder *builder, uint32_t parent, uint32_t name)
{
    uint32_t *slot = slot_of(builder, parent, name);
    if (*slot)
        return *slot - 1;

    uint32_t depth = parent == ITTG_NO_INDEX ? 0 : node_at(builder->nodes, parent)->depth + 1;
    struct ittg_call_node node = {.parent = parent, .name = name, .depth = depth};
    *slot = g_array_append_val(builder->nodes, node)->len;
    if (builder->nodes->len >> (builder->slot_bits - 1))
        grow_index(builder);
    return builder->nodes->len - 1;
}

static int compare_totals(const void *left, const void *right, void *nodes)
{
    return ITTG_COMPARE(node_at(nodes, *(const uint32_t *)right)->total_ns,
                        node_at(nodes, *(const uint32_t *)left)->total_ns);
}

/* Drops the nodes in and below which nothing was counted, and puts the rest in order. */
static GArray *finish(struct tree_builder *builder)
{
    g_autoptr(GArray) nodes = builder->nodes;
    uint32_t *size = g_new0(uint32_t, nodes->len + 1);   /* The kept nodes in each subtree. */
    uint32_t *offset = g_new0(uint32_t, nodes->len + 1); /* Its position after its parent's. */
    /* How many places each node's children have taken so far. The last entry is for the roots. */
    uint32_t *taken = g_new0(uint32_t, nodes->len + 1);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(uint32_t));

    g_free(builder->slots);
    for (uint32_t i = nodes->len; i-- > 0;) {
        const struct ittg_call_node *node = node_at(nodes, i);
        size[i] += size[i] || node->count;
        if (node->parent != ITTG_NO_INDEX)
            size[node->parent] += size[i];
    }
    for (uint32_t i = 0; i < nodes->len; i++) {
        if (size[i])
            g_array_append_val(kept, i);
    }

    g_array_sort_with_data(kept, compare_totals, nodes);
    for (guint k = 0; k < kept->len; k++) {
        uint32_t i = g_array_index(kept, uint32_t, k);
        uint32_t parent = MIN(node_at(nodes, i)->parent, nodes->len);
        offset[i] = taken[parent];
        taken[parent] += size[i];
    }

    GArray *ordered = g_array_new(false, false, sizeof(struct ittg_call_node));
    g_array_set_size(ordered, kept->len);
    for (uint32_t i = 0; i < nodes->len; i++) {
        struct ittg_call_node node = *node_at(nodes, i);
        if (!size[i])
            continue;
        if (node.parent != ITTG_NO_INDEX) {
            node.parent = offset[node.parent];
            offset[i] += node.parent + 1;
        }
        *node_at(ordered, offset[i]) = node;
    }
    g_free(taken);
    g_free(offset);
    g_free(size);
    return ordered;
}

/* ---- Spans ---- */

/* One lane's part in a depth-first walk. */
struct lane_walk {
    size_t next;
    int64_t parent_end_ns;
    uint32_t parent;    /* The node of the nearest span of the category above. */
    bool parent_counts; /* That span is in the selection. */
};

static void add_track(struct tree_builder *builder, const struct ittg_timeline *timeline,
                      const struct ittg_selection *selection, const struct ittg_track *track,
                      enum ittg_category category)
{
    struct lane_walk *levels = g_new0(struct lane_walk, (size_t)track->lane_count + 1);

    levels[0] = (struct lane_walk){.parent_end_ns = INT64_MAX, .parent = ITTG_NO_INDEX};
    for (uint32_t depth = 0; depth != UINT32_MAX;) {
        struct lane_walk *level = &levels[depth], *below = level + 1;
        const struct ittg_lane *lane = depth < track->lane_count ? &track->lanes[depth] : NULL;
        if (!lane || level->next == lane->span_count ||
            lane->spans[level->next].end_ns > level->parent_end_ns) {
            depth--;
            continue;
        }

        const struct ittg_span *span = &lane->spans[level->next++];
        *below = (struct lane_walk){below->next, span->end_ns, level->parent, level->parent_counts};
        depth++;
        if (timeline->names[span->name].category != category || is_deepest(builder, level->parent))
            continue;

        below->parent = child_of(builder, level->parent, span->name);
        below->parent_counts = ittg_selection_holds(selection, span->begin_ns);
        uint64_t duration_ns = (uint64_t)(span->end_ns - span->begin_ns);
        if (level->parent_counts)
            node_at(builder->nodes, level->parent)->self_ns -= duration_ns;
        if (below->parent_counts) {
            struct ittg_call_node *node = node_at(builder->nodes, below->parent);
            node->count = ++node->self_count;
            node->self_ns += duration_ns;
        }
    }
    g_free(levels);
}

/* ---- Samples ---- */

static void add_samples(struct tree_builder *builder, const struct ittg_profile *profile,
                        const struct ittg_selection *selection)
{
    uint32_t *node_of_frame = g_new(uint32_t, profile->frame_count);

    for (uint32_t i = 0; i < profile->frame_count; i++) {
        const struct ittg_stack_frame *frame = &profile->frames[i];
        uint32_t parent =
            frame->caller == ITTG_NO_INDEX ? ITTG_NO_INDEX : node_of_frame[frame->caller];
        node_of_frame[i] =
            is_deepest(builder, parent) ? parent : child_of(builder, parent, frame->function);
    }
    for (uint32_t t = 0; t < profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &profile->threads[t];
        if (!ittg_filter_keeps_sampled(selection->only, t))
            continue;
        for (size_t i = 0; i < thread->sample_count; i++) {
            const struct ittg_stack_sample *sample = &thread->samples[i];
            if (!ittg_selection_holds(selection, sample->time_ns))
                continue;
            struct ittg_call_node *node = node_at(builder->nodes, node_of_frame[sample->frame]);
            node->count = ++node->self_count;
            node->self_ns += sample->weight_ns;
        }
    }
    g_free(node_of_frame);
}

/* ---- The trees ---- */

bool ittg_call_tree_has_stacks(const struct ittg_timeline *timeline, enum ittg_stack_source source)
{
    if (source == ITTG_STACKS_OF_SAMPLES)
        return timeline->profile->frame_count > 0;
    if (source == ITTG_STACKS_OF_TASKS) {
        for (uint32_t i = 0; i < timeline->name_count; i++) {
            if (timeline->names[i].category == ITTG_CATEGORY_TASK)
                return true;
        }
        return false;
    }
    /* Samples have functions' names too. Calls have tracks on which there is nothing else. */
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        if (track->lane_count && track->lanes->span_count &&
            timeline->names[track->lanes->spans->name].category == ITTG_CATEGORY_FUNCTION)
            return true;
    }
    return false;
}

size_t ittg_call_tree_sources(const struct ittg_timeline *timeline,
                              enum ittg_stack_source sources[ITTG_STACK_SOURCES])
{
    static const enum ittg_stack_source orders[][ITTG_STACK_SOURCES] = {
        {ITTG_STACKS_OF_SAMPLES, ITTG_STACKS_OF_FUNCTIONS, ITTG_STACKS_OF_TASKS},
        {ITTG_STACKS_OF_FUNCTIONS, ITTG_STACKS_OF_TASKS, ITTG_STACKS_OF_SAMPLES},
    };
    bool is_light = timeline->profile->sampling_flags == ITTG_SAMPLING_CAUSES;
    size_t count = 0;

    for (size_t i = 0; i < ITTG_STACK_SOURCES; i++) {
        if (ittg_call_tree_has_stacks(timeline, orders[is_light][i]))
            sources[count++] = orders[is_light][i];
    }
    return count;
}

GArray *ittg_call_tree_top_down(const struct ittg_timeline *timeline,
                                const struct ittg_selection *selection,
                                enum ittg_stack_source source)
{
    struct tree_builder builder = new_builder();

    if (source == ITTG_STACKS_OF_SAMPLES)
        add_samples(&builder, timeline->profile, selection);
    for (uint32_t i = 0; source != ITTG_STACKS_OF_SAMPLES && i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        if (!ittg_filter_keeps_track(selection->only, i))
            continue;
        if (track->kind == ITTG_TRACK_THREAD || track->kind == ITTG_TRACK_FUNCTIONS ||
            track->kind == ITTG_TRACK_NESTED)
            add_track(&builder, timeline, selection, track,
                      source == ITTG_STACKS_OF_TASKS ? ITTG_CATEGORY_TASK : ITTG_CATEGORY_FUNCTION);
    }

    for (uint32_t i = builder.nodes->len; i-- > 0;) {
        struct ittg_call_node *node = node_at(builder.nodes, i);
        node->total_ns += node->self_ns;
        if (node->parent == ITTG_NO_INDEX)
            continue;
        struct ittg_call_node *parent = node_at(builder.nodes, node->parent);
        parent->total_ns += node->total_ns;
        parent->count += source == ITTG_STACKS_OF_SAMPLES ? node->count : 0;
    }
    return finish(&builder);
}

GArray *ittg_call_tree_bottom_up(const GArray *top_down)
{
    struct tree_builder builder = new_builder();

    for (uint32_t i = 0; i < top_down->len; i++) {
        const struct ittg_call_node *callee = node_at(top_down, i);
        uint32_t path = ITTG_NO_INDEX;
        if (!callee->self_count)
            continue;
        for (uint32_t caller = i; caller != ITTG_NO_INDEX;
             caller = node_at(top_down, caller)->parent) {
            path = child_of(&builder, path, node_at(top_down, caller)->name);
            node_at(builder.nodes, path)->count += callee->self_count;
            node_at(builder.nodes, path)->total_ns += callee->self_ns;
        }
        node_at(builder.nodes, path)->self_count += callee->self_count;
        node_at(builder.nodes, path)->self_ns += callee->self_ns;
    }
    return finish(&builder);
}

uint32_t *ittg_call_tree_subtree_ends(const GArray *tree)
{
    uint32_t *ends = g_new0(uint32_t, tree->len);

    for (uint32_t i = tree->len; i-- > 0;) {
        uint32_t parent = node_at(tree, i)->parent;
        ends[i] = MAX(ends[i], i + 1);
        if (parent != ITTG_NO_INDEX)
            ends[parent] = MAX(ends[parent], ends[i]);
    }
    return ends;
}

uint64_t ittg_call_tree_total_ns(const GArray *tree)
{
    uint64_t total_ns = 0;

    for (uint32_t i = 0; i < tree->len; i++)
        total_ns += node_at(tree, i)->depth ? 0 : node_at(tree, i)->total_ns;
    return total_ns;
}

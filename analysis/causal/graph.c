/* A lead is a recorded time less the replayed one. A node's lead is the least that any of its
 * causes allows: the cause's own lead, plus the slack that the cause had in the recording. */
#include "analysis/causal/graph.h"

#include "util/order.h"

#include <math.h>

#define ORIGIN 0 /* The step before the first of every track. It has no lead. */

struct tie {
    struct ittg_graph_node *wait;
    struct ittg_track_time from;
    int64_t delay_ns;
    enum ittg_certainty certainty;
    struct ittg_graph_node *source; /* NULL if it closed a circle, as an inexact clock can. */
    struct tie *next;               /* The same wait's next tie. */
};

/* A wait, or a moment that something refers to. */
struct ittg_graph_node {
    struct ittg_track_range extent;
    bool is_moment;
    bool entered; /* The search for an order has reached it. */
    uint32_t step;
    struct ittg_graph_node *previous; /* The node before it on its track. */
    struct tie *ties;
    struct tie *unvisited;
};

struct frame_mark {
    size_t frame;
    struct ittg_track_time moment;
    const struct ittg_graph_node *node;
};

/* Work whose saving brings a node forward. */
struct node_work {
    struct ittg_track_range work;
    const struct ittg_graph_node *node;
};

struct cause {
    uint32_t step;
    enum ittg_certainty certainty;
    double slack_ns;
};

/* The nodes, in an order that puts causes first. A step's first cause is its own track. */
struct step {
    uint32_t causes_end;
    double target_ns;
};

struct ittg_graph {
    int64_t begin_ns;
    GTree *nodes;
    GArray *ties, *frame_marks, *pieces, *causes, *steps;
    struct ittg_graph_lead *leads; /* By step. */
    bool has_ties[ITTG_CERTAINTIES];
};

int ittg_track_range_compare(const void *left, const void *right)
{
    const struct ittg_track_range *a = left, *b = right;
    return ITTG_COMPARE(a->track, b->track) ?: ITTG_COMPARE(a->begin_ns, b->begin_ns);
}

static int compare_nodes(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct ittg_graph_node *a = left, *b = right;
    int order = ittg_track_range_compare(&a->extent, &b->extent);

    order = order ?: ITTG_COMPARE(a->extent.end_ns, b->extent.end_ns);
    return order ?: ITTG_COMPARE(a->is_moment, b->is_moment);
}

struct ittg_graph *ittg_graph_new(int64_t begin_ns)
{
    struct ittg_graph *graph = g_new0(struct ittg_graph, 1);

    graph->begin_ns = begin_ns;
    graph->nodes = g_tree_new_full(compare_nodes, NULL, g_free, NULL);
    graph->ties = g_array_new(false, false, sizeof(struct tie));
    graph->frame_marks = g_array_new(false, false, sizeof(struct frame_mark));
    graph->pieces = g_array_new(false, false, sizeof(struct node_work));
    graph->causes = g_array_new(false, false, sizeof(struct cause));
    graph->steps = g_array_new(false, true, sizeof(struct step));
    return graph;
}

void ittg_graph_free(struct ittg_graph *graph)
{
    g_tree_unref(graph->nodes);
    g_array_unref(graph->ties);
    g_array_unref(graph->frame_marks);
    g_array_unref(graph->pieces);
    g_array_unref(graph->causes);
    g_array_unref(graph->steps);
    g_free(graph->leads);
    g_free(graph);
}

/* ---- Building ---- */

/* The track's last node that begins before the moment. */
static const struct ittg_track_range *node_before(const struct ittg_graph *graph,
                                                  struct ittg_track_time at)
{
    const struct ittg_graph_node key = {.extent = {at.track, at.ns, INT64_MIN}};
    GTreeNode *next = g_tree_lower_bound(graph->nodes, &key);
    GTreeNode *before = next ? g_tree_node_previous(next) : g_tree_node_last(graph->nodes);
    const struct ittg_graph_node *node = before ? g_tree_node_key(before) : NULL;

    return node && node->extent.track == at.track ? &node->extent : NULL;
}

static struct ittg_graph_node *find_or_add(struct ittg_graph *graph, struct ittg_graph_node like)
{
    struct ittg_graph_node *node = g_tree_lookup(graph->nodes, &like);

    if (!node) {
        node = g_memdup2(&like, sizeof(like));
        g_tree_insert(graph->nodes, node, node);
    }
    return node;
}

struct ittg_graph_node *ittg_graph_add_wait(struct ittg_graph *graph, uint32_t track,
                                            int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_track_range *before =
        node_before(graph, (struct ittg_track_time){track, end_ns});

    if (end_ns < begin_ns || (before && before->end_ns > begin_ns))
        return NULL;
    return find_or_add(graph, (struct ittg_graph_node){.extent = {track, begin_ns, end_ns}});
}

int64_t ittg_graph_last_worked_ns(const struct ittg_graph *graph, struct ittg_track_time moment)
{
    const struct ittg_track_range *before = node_before(graph, moment);
    return before && before->end_ns > moment.ns ? before->begin_ns : moment.ns;
}

void ittg_graph_tie(struct ittg_graph *graph, struct ittg_graph_node *wait,
                    struct ittg_track_time from, int64_t delay_ns, enum ittg_certainty certainty)
{
    struct tie tie = {.wait = wait, .from = from, .delay_ns = delay_ns, .certainty = certainty};

    if (!wait)
        return;
    g_array_append_val(graph->ties, tie);
    graph->has_ties[certainty] = true;
}

void ittg_graph_tie_length(struct ittg_graph *graph, struct ittg_graph_node *wait,
                           struct ittg_track_time until)
{
    struct node_work piece = {{until.track, wait->extent.begin_ns, until.ns}, wait};
    g_array_append_val(graph->pieces, piece);
}

void ittg_graph_mark_frame(struct ittg_graph *graph, size_t frame, struct ittg_track_time moment)
{
    struct frame_mark mark = {.frame = frame, .moment = moment};
    g_array_append_val(graph->frame_marks, mark);
}

bool ittg_graph_has_ties(const struct ittg_graph *graph, enum ittg_certainty certainty)
{
    return graph->has_ties[certainty];
}

/* ---- Finishing ---- */

static struct ittg_graph_node *node_at(struct ittg_graph *graph, struct ittg_track_time moment)
{
    int64_t ns = ittg_graph_last_worked_ns(graph, moment);
    return find_or_add(
        graph, (struct ittg_graph_node){.extent = {moment.track, ns, ns}, .is_moment = true});
}

static int64_t due_ns(const struct tie *tie)
{
    int64_t latest_ns =
        tie->certainty == ITTG_TIE_CERTAIN ? tie->wait->extent.end_ns : tie->wait->extent.begin_ns;
    return MIN(tie->source->extent.end_ns + tie->delay_ns, latest_ns);
}

static void add_step(struct ittg_graph *graph, struct ittg_graph_node *node)
{
    int64_t ready_ns = node->extent.begin_ns;

    for (const struct tie *tie = node->ties; tie; tie = tie->next)
        ready_ns = tie->source ? MAX(ready_ns, due_ns(tie)) : ready_ns;

    struct cause cause = {node->previous ? node->previous->step : ORIGIN, ITTG_TIE_CERTAIN,
                          (double)(ready_ns - node->extent.begin_ns)};
    g_array_append_val(graph->causes, cause);
    for (const struct tie *tie = node->ties; tie; tie = tie->next) {
        if (!tie->source)
            continue;
        cause = (struct cause){tie->source->step, tie->certainty, (double)(ready_ns - due_ns(tie))};
        g_array_append_val(graph->causes, cause);
    }

    struct step step = {.causes_end = graph->causes->len};
    node->step = graph->steps->len;
    g_array_append_val(graph->steps, step);
}

/* Enters the node and those before it on its track that have no step yet, so that the earliest is
 * on top. False, with nothing done, if one of them is on the stack already. */
static bool enter(GPtrArray *stack, struct ittg_graph_node *last)
{
    for (const struct ittg_graph_node *node = last; node && !node->step; node = node->previous) {
        if (node->entered)
            return false;
    }
    for (struct ittg_graph_node *node = last; node && !node->step; node = node->previous) {
        node->entered = true;
        node->unvisited = node->ties;
        g_ptr_array_add(stack, node);
    }
    return true;
}

static void add_steps_up_to(struct ittg_graph *graph, GPtrArray *stack,
                            struct ittg_graph_node *last)
{
    for (enter(stack, last); stack->len;) {
        struct ittg_graph_node *node = stack->pdata[stack->len - 1];
        struct tie *tie = node->unvisited;
        if (!tie) {
            add_step(graph, g_ptr_array_steal_index(stack, stack->len - 1));
            continue;
        }
        node->unvisited = tie->next;
        if (!enter(stack, tie->source))
            tie->source = NULL;
    }
}

static int compare_ends(const void *left, const void *right)
{
    const struct ittg_graph_node *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_COMPARE(a->extent.end_ns, b->extent.end_ns);
}

/* Chains each track's nodes, and notes the work between them. */
static GPtrArray *chain_nodes(struct ittg_graph *graph)
{
    GPtrArray *nodes = g_ptr_array_new();
    struct ittg_graph_node *previous = NULL;

    for (GTreeNode *at = g_tree_node_first(graph->nodes); at; at = g_tree_node_next(at)) {
        struct ittg_graph_node *node = g_tree_node_key(at);
        node->previous = previous && previous->extent.track == node->extent.track ? previous : NULL;

        int64_t since_ns = node->previous ? previous->extent.end_ns : graph->begin_ns;
        struct node_work piece = {{node->extent.track, since_ns, node->extent.begin_ns}, node};
        if (since_ns < node->extent.begin_ns)
            g_array_append_val(graph->pieces, piece);
        g_ptr_array_add(nodes, node);
        previous = node;
    }
    return nodes;
}

void ittg_graph_finish(struct ittg_graph *graph)
{
    for (guint i = 0; i < graph->ties->len; i++) {
        struct tie *tie = &g_array_index(graph->ties, struct tie, i);
        tie->source = node_at(graph, tie->from);
        tie->next = tie->wait->ties;
        tie->wait->ties = tie;
    }
    for (guint i = 0; i < graph->frame_marks->len; i++) {
        struct frame_mark *mark = &g_array_index(graph->frame_marks, struct frame_mark, i);
        mark->node = node_at(graph, mark->moment);
    }

    g_autoptr(GPtrArray) nodes = chain_nodes(graph);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_array_sort(graph->pieces, ittg_track_range_compare);
    g_array_set_size(graph->steps, ORIGIN + 1);
    /* In the order of time nearly every cause has its step already, so the search stays short. */
    g_ptr_array_sort(nodes, compare_ends);
    for (guint i = 0; i < nodes->len; i++)
        add_steps_up_to(graph, stack, nodes->pdata[i]);
    graph->leads = g_new0(struct ittg_graph_lead, graph->steps->len);
}

/* ---- Replaying ---- */

void ittg_graph_set_target(struct ittg_graph *graph, const GArray *target)
{
    struct step *steps = (struct step *)graph->steps->data;
    const struct ittg_track_range *works = (const struct ittg_track_range *)target->data;
    guint next = 0;

    for (guint i = 0; i < graph->steps->len; i++)
        steps[i].target_ns = 0;
    for (guint i = 0; i < graph->pieces->len; i++) {
        const struct node_work *piece = &g_array_index(graph->pieces, struct node_work, i);
        const struct ittg_track_range *within = &piece->work;

        while (next < target->len &&
               (ITTG_COMPARE(works[next].track, within->track)
                    ?: ITTG_COMPARE(works[next].end_ns, within->begin_ns)) < 0)
            next++;
        for (guint w = next; w < target->len && works[w].track == within->track &&
                             works[w].begin_ns < within->end_ns;
             w++) {
            int64_t shared_ns =
                MIN(works[w].end_ns, within->end_ns) - MAX(works[w].begin_ns, within->begin_ns);
            steps[piece->node->step].target_ns += (double)MAX(shared_ns, 0);
        }
    }
}

static void hold_back(struct ittg_graph_lead *lead, const struct ittg_graph_lead *cause,
                      double slack_ns)
{
    for (int s = 0; s < ITTG_SPEEDUPS; s++)
        lead->ns[s] = MIN(lead->ns[s], cause->ns[s] + slack_ns);
}

void ittg_graph_replay(struct ittg_graph *graph, enum ittg_certainty least,
                       struct ittg_graph_lead *frames, size_t frame_count)
{
    const struct step *steps = (const struct step *)graph->steps->data;
    const struct cause *causes = (const struct cause *)graph->causes->data;

    for (guint i = ORIGIN + 1; i < graph->steps->len; i++) {
        const struct cause *cause = &causes[steps[i - 1].causes_end];
        struct ittg_graph_lead lead = graph->leads[cause->step];
        double saving_ns = steps[i].target_ns * ITTG_SPEEDUP_STEP_PCT / 100;

        for (int s = 0; s < ITTG_SPEEDUPS; s++)
            lead.ns[s] += cause->slack_ns + s * saving_ns;
        while (++cause < causes + steps[i].causes_end) {
            if (cause->certainty <= least)
                hold_back(&lead, &graph->leads[cause->step], cause->slack_ns);
        }
        graph->leads[i] = lead;
    }

    for (size_t f = 0; f < frame_count; f++) {
        for (int s = 0; s < ITTG_SPEEDUPS; s++)
            frames[f].ns[s] = INFINITY;
    }
    for (guint i = 0; i < graph->frame_marks->len; i++) {
        const struct frame_mark *mark = &g_array_index(graph->frame_marks, struct frame_mark, i);
        hold_back(&frames[mark->frame], &graph->leads[mark->node->step], 0);
    }
}

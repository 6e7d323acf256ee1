/* A lead is a recorded time less the replayed one. A node's lead is the least that any of its
 * causes allows: the cause's own lead, plus the slack that the cause had in the recording. */
#include "analysis/causal/schedule.h"

#include "util/order.h"

#include <math.h>

#define ORIGIN 0 /* The step before the first of every actor. It has no lead. */

struct tie {
    struct ittg_schedule_node *wait;
    struct ittg_moment from;
    int64_t delay_ns;
    enum ittg_certainty certainty;
    struct ittg_schedule_node *source; /* NULL if it closed a circle, as an inexact clock can. */
    struct tie *next;                  /* The same wait's next tie. */
};

/* A wait, or a moment that something refers to. */
struct ittg_schedule_node {
    struct ittg_actor_range extent;
    bool is_moment;
    bool skipped, reordered;
    bool entered; /* The search for an order has reached it. */
    uint32_t step;
    struct ittg_schedule_node *previous; /* The node before it on its actor. */
    struct tie *ties;
    struct tie *unvisited;
};

struct frame_mark {
    size_t frame;
    struct ittg_moment moment;
    const struct ittg_schedule_node *node;
};

/* Work whose saving brings a node forward. */
struct node_work {
    struct ittg_actor_range work;
    const struct ittg_schedule_node *node;
};

/* The parts of one round follow one another, and so do a pool's rounds. */
struct shared_part {
    struct ittg_actor_range range;
    uint32_t pool;
    uint32_t round;
    struct ittg_schedule_node *begin, *end; /* It is the work before the nodes after `begin`. */
};

struct cause {
    uint32_t step;
    enum ittg_certainty certainty;
    double slack_ns;
};

/* The nodes, in an order that puts causes first. A step's first cause is its own actor. */
struct step {
    uint32_t causes_end;
    bool lost_tie;     /* So it cannot hold an actor that skipped a wait. */
    double target_ns;  /* In the actor's own work before it. */
    double awaited_ns; /* In another's work, which it lasts as long as. */
};

struct ittg_schedule {
    int64_t begin_ns;
    GTree *nodes;
    GArray *ties, *frame_marks, *shared_parts, *pieces, *causes, *steps;
    struct ittg_lead *leads; /* By step. */
    bool has_ties[ITTG_CERTAINTIES];
};

int ittg_actor_range_compare(const void *left, const void *right)
{
    const struct ittg_actor_range *a = left, *b = right;
    return ITTG_COMPARE(a->actor, b->actor) ?: ITTG_COMPARE(a->begin_ns, b->begin_ns);
}

static int compare_nodes(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct ittg_schedule_node *a = left, *b = right;
    int order = ittg_actor_range_compare(&a->extent, &b->extent);

    order = order ?: ITTG_COMPARE(a->extent.end_ns, b->extent.end_ns);
    return order ?: ITTG_COMPARE(a->is_moment, b->is_moment);
}

struct ittg_schedule *ittg_schedule_new(int64_t begin_ns)
{
    struct ittg_schedule *schedule = g_new0(struct ittg_schedule, 1);

    schedule->begin_ns = begin_ns;
    schedule->nodes = g_tree_new_full(compare_nodes, NULL, g_free, NULL);
    schedule->ties = g_array_new(false, false, sizeof(struct tie));
    schedule->frame_marks = g_array_new(false, false, sizeof(struct frame_mark));
    schedule->shared_parts = g_array_new(false, false, sizeof(struct shared_part));
    schedule->pieces = g_array_new(false, false, sizeof(struct node_work));
    schedule->causes = g_array_new(false, false, sizeof(struct cause));
    schedule->steps = g_array_new(false, true, sizeof(struct step));
    return schedule;
}

void ittg_schedule_free(struct ittg_schedule *schedule)
{
    g_tree_unref(schedule->nodes);
    g_array_unref(schedule->ties);
    g_array_unref(schedule->frame_marks);
    g_array_unref(schedule->shared_parts);
    g_array_unref(schedule->pieces);
    g_array_unref(schedule->causes);
    g_array_unref(schedule->steps);
    g_free(schedule->leads);
    g_free(schedule);
}

/* ---- Building ---- */

/* The actor's last node that begins before the moment. */
static const struct ittg_actor_range *node_before(const struct ittg_schedule *schedule,
                                                  struct ittg_moment at)
{
    const struct ittg_schedule_node key = {.extent = {at.actor, at.ns, INT64_MIN}};
    GTreeNode *next = g_tree_lower_bound(schedule->nodes, &key);
    GTreeNode *before = next ? g_tree_node_previous(next) : g_tree_node_last(schedule->nodes);
    const struct ittg_schedule_node *node = before ? g_tree_node_key(before) : NULL;

    return node && node->extent.actor == at.actor ? &node->extent : NULL;
}

static struct ittg_schedule_node *find_or_add(struct ittg_schedule *schedule,
                                              struct ittg_schedule_node like)
{
    struct ittg_schedule_node *node = g_tree_lookup(schedule->nodes, &like);

    if (!node) {
        node = g_memdup2(&like, sizeof(like));
        g_tree_insert(schedule->nodes, node, node);
    }
    return node;
}

struct ittg_schedule_node *ittg_schedule_add_wait(struct ittg_schedule *schedule, uint32_t actor,
                                                  int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_actor_range *before =
        node_before(schedule, (struct ittg_moment){actor, end_ns});

    if (end_ns < begin_ns || (before && before->end_ns > begin_ns))
        return NULL;
    return find_or_add(schedule, (struct ittg_schedule_node){.extent = {actor, begin_ns, end_ns}});
}

/* The begin of the wait that the moment is in, or else its own time. */
static int64_t last_worked_ns(const struct ittg_schedule *schedule, struct ittg_moment moment)
{
    const struct ittg_actor_range *before = node_before(schedule, moment);
    return before && before->end_ns > moment.ns ? before->begin_ns : moment.ns;
}

void ittg_schedule_tie(struct ittg_schedule *schedule, struct ittg_schedule_node *wait,
                       struct ittg_moment from, int64_t delay_ns, enum ittg_certainty certainty)
{
    struct tie tie = {.wait = wait, .from = from, .delay_ns = delay_ns, .certainty = certainty};

    if (!wait)
        return;
    g_array_append_val(schedule->ties, tie);
    schedule->has_ties[certainty] = true;
}

void ittg_schedule_tie_length(struct ittg_schedule *schedule, struct ittg_schedule_node *wait,
                              struct ittg_moment until)
{
    struct node_work piece = {{until.actor, wait->extent.begin_ns, until.ns}, wait};
    g_array_append_val(schedule->pieces, piece);
}

void ittg_schedule_skip_wait(struct ittg_schedule_node *wait)
{
    wait->skipped = true;
}

void ittg_schedule_reorder(struct ittg_schedule_node *wait)
{
    wait->reordered = true;
}

void ittg_schedule_share(struct ittg_schedule *schedule, uint32_t pool, const GArray *parts)
{
    struct shared_part part = {.pool = pool, .round = schedule->shared_parts->len};

    for (guint i = 0; i < parts->len; i++) {
        part.range = g_array_index(parts, struct ittg_actor_range, i);
        g_array_append_val(schedule->shared_parts, part);
    }
}

void ittg_schedule_mark_frame(struct ittg_schedule *schedule, size_t frame,
                              struct ittg_moment moment)
{
    struct frame_mark mark = {.frame = frame, .moment = moment};
    g_array_append_val(schedule->frame_marks, mark);
}

bool ittg_schedule_has_ties(const struct ittg_schedule *schedule, enum ittg_certainty certainty)
{
    return schedule->has_ties[certainty];
}

/* ---- Finishing ---- */

static struct ittg_schedule_node *node_at(struct ittg_schedule *schedule, struct ittg_moment moment)
{
    int64_t ns = last_worked_ns(schedule, moment);
    return find_or_add(
        schedule, (struct ittg_schedule_node){.extent = {moment.actor, ns, ns}, .is_moment = true});
}

static int64_t due_ns(const struct tie *tie)
{
    int64_t latest_ns =
        tie->certainty == ITTG_TIE_CERTAIN ? tie->wait->extent.end_ns : tie->wait->extent.begin_ns;
    return MIN(tie->source->extent.end_ns + tie->delay_ns, latest_ns);
}

static void add_step(struct ittg_schedule *schedule, struct ittg_schedule_node *node)
{
    int64_t ready_ns = node->skipped ? node->extent.end_ns : node->extent.begin_ns;
    struct step step = {0};

    for (const struct tie *tie = node->ties; tie; tie = tie->next)
        ready_ns = tie->source ? MAX(ready_ns, due_ns(tie)) : ready_ns;

    struct cause cause = {node->previous ? node->previous->step : ORIGIN, ITTG_TIE_CERTAIN,
                          (double)(ready_ns - node->extent.begin_ns)};
    if (node->reordered && ready_ns == node->extent.end_ns && ready_ns > node->extent.begin_ns)
        cause.slack_ns = INFINITY;
    g_array_append_val(schedule->causes, cause);
    for (const struct tie *tie = node->ties; tie; tie = tie->next) {
        step.lost_tie |= !tie->source;
        if (!tie->source)
            continue;
        cause = (struct cause){tie->source->step, tie->certainty, (double)(ready_ns - due_ns(tie))};
        g_array_append_val(schedule->causes, cause);
    }

    step.causes_end = schedule->causes->len;
    node->step = schedule->steps->len;
    g_array_append_val(schedule->steps, step);
}

/* Enters the node and those before it on its actor that have no step yet, so that the earliest is
 * on top. False, with nothing done, if one of them is on the stack already. */
static bool enter(GPtrArray *stack, struct ittg_schedule_node *last)
{
    for (const struct ittg_schedule_node *node = last; node && !node->step; node = node->previous) {
        if (node->entered)
            return false;
    }
    for (struct ittg_schedule_node *node = last; node && !node->step; node = node->previous) {
        node->entered = true;
        node->unvisited = node->ties;
        g_ptr_array_add(stack, node);
    }
    return true;
}

static void add_steps_up_to(struct ittg_schedule *schedule, GPtrArray *stack,
                            struct ittg_schedule_node *last)
{
    for (enter(stack, last); stack->len;) {
        struct ittg_schedule_node *node = stack->pdata[stack->len - 1];
        struct tie *tie = node->unvisited;
        if (!tie) {
            add_step(schedule, g_ptr_array_steal_index(stack, stack->len - 1));
            continue;
        }
        node->unvisited = tie->next;
        if (!enter(stack, tie->source))
            tie->source = NULL;
    }
}

static int compare_ends(const void *left, const void *right)
{
    const struct ittg_schedule_node *a = *(void *const *)left, *b = *(void *const *)right;
    return ITTG_COMPARE(a->extent.end_ns, b->extent.end_ns);
}

/* Chains each actor's nodes, and notes the work between them. */
static GPtrArray *chain_nodes(struct ittg_schedule *schedule)
{
    GPtrArray *nodes = g_ptr_array_new();
    struct ittg_schedule_node *previous = NULL;

    for (GTreeNode *at = g_tree_node_first(schedule->nodes); at; at = g_tree_node_next(at)) {
        struct ittg_schedule_node *node = g_tree_node_key(at);
        node->previous = previous && previous->extent.actor == node->extent.actor ? previous : NULL;

        int64_t since_ns = node->previous ? previous->extent.end_ns : schedule->begin_ns;
        struct node_work piece = {{node->extent.actor, since_ns, node->extent.begin_ns}, node};
        if (since_ns < node->extent.begin_ns)
            g_array_append_val(schedule->pieces, piece);
        g_ptr_array_add(nodes, node);
        previous = node;
    }
    return nodes;
}

void ittg_schedule_finish(struct ittg_schedule *schedule)
{
    for (guint i = 0; i < schedule->ties->len; i++) {
        struct tie *tie = &g_array_index(schedule->ties, struct tie, i);
        tie->source = node_at(schedule, tie->from);
        tie->next = tie->wait->ties;
        tie->wait->ties = tie;
    }
    for (guint i = 0; i < schedule->frame_marks->len; i++) {
        struct frame_mark *mark = &g_array_index(schedule->frame_marks, struct frame_mark, i);
        mark->node = node_at(schedule, mark->moment);
    }
    for (guint i = 0; i < schedule->shared_parts->len; i++) {
        struct shared_part *part = &g_array_index(schedule->shared_parts, struct shared_part, i);
        part->begin =
            node_at(schedule, (struct ittg_moment){part->range.actor, part->range.begin_ns});
        part->end = node_at(schedule, (struct ittg_moment){part->range.actor, part->range.end_ns});
    }

    g_autoptr(GPtrArray) nodes = chain_nodes(schedule);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_array_sort(schedule->pieces, ittg_actor_range_compare);
    g_array_set_size(schedule->steps, ORIGIN + 1);
    /* In the order of time nearly every cause has its step already, so the search stays short. */
    g_ptr_array_sort(nodes, compare_ends);
    for (guint i = 0; i < nodes->len; i++)
        add_steps_up_to(schedule, stack, nodes->pdata[i]);
    schedule->leads = g_new0(struct ittg_lead, schedule->steps->len);
}

/* ---- Replaying ---- */

static double work_before(const struct ittg_schedule_node *node)
{
    return (double)(node->extent.begin_ns - node->previous->extent.end_ns);
}

static bool runs_on_several(const struct step *steps, const struct shared_part *parts, guint count)
{
    uint32_t found = ITTG_NO_INDEX;

    for (const struct shared_part *part = parts; part < parts + count; part++) {
        for (const struct ittg_schedule_node *node = part->end; node != part->begin;
             node = node->previous) {
            if (steps[node->step].target_ns == 0)
                continue;
            if (found != ITTG_NO_INDEX && found != part->range.actor)
                return true;
            found = part->range.actor;
        }
    }
    return false;
}

static void even_out(struct step *steps, const struct shared_part *parts, guint count)
{
    double target_ns = 0, work_ns = 0;

    for (const struct shared_part *part = parts; part < parts + count; part++) {
        for (const struct ittg_schedule_node *node = part->end; node != part->begin;
             node = node->previous) {
            target_ns += steps[node->step].target_ns;
            work_ns += work_before(node);
        }
    }
    for (const struct shared_part *part = parts; work_ns > 0 && part < parts + count; part++) {
        for (const struct ittg_schedule_node *node = part->end; node != part->begin;
             node = node->previous)
            steps[node->step].target_ns = work_before(node) * target_ns / work_ns;
    }
}

static void share_target(const struct ittg_schedule *schedule)
{
    const struct shared_part *parts = (const struct shared_part *)schedule->shared_parts->data;
    struct step *steps = (struct step *)schedule->steps->data;
    guint count = schedule->shared_parts->len;

    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && parts[end].pool == parts[first].pool)
            end++;
        if (!runs_on_several(steps, &parts[first], end - first))
            continue;
        for (guint next = first; first < end; first = next) {
            while (next < end && parts[next].round == first)
                next++;
            even_out(steps, &parts[first], next - first);
        }
    }
}

void ittg_schedule_set_target(struct ittg_schedule *schedule, const GArray *target)
{
    struct step *steps = (struct step *)schedule->steps->data;
    const struct ittg_target_work *works = (const struct ittg_target_work *)target->data;
    guint next = 0;

    for (guint i = 0; i < schedule->steps->len; i++)
        steps[i].target_ns = steps[i].awaited_ns = 0;
    for (guint i = 0; i < schedule->pieces->len; i++) {
        const struct node_work *piece = &g_array_index(schedule->pieces, struct node_work, i);
        const struct ittg_actor_range *within = &piece->work;
        struct step *step = &steps[piece->node->step];
        double *total_ns =
            within->actor == piece->node->extent.actor ? &step->target_ns : &step->awaited_ns;

        while (next < target->len &&
               (ITTG_COMPARE(works[next].range.actor, within->actor)
                    ?: ITTG_COMPARE(works[next].range.end_ns, within->begin_ns)) < 0)
            next++;
        for (guint w = next; w < target->len && works[w].range.actor == within->actor &&
                             works[w].range.begin_ns < within->end_ns;
             w++) {
            int64_t shared_ns = MIN(works[w].range.end_ns, within->end_ns) -
                                MAX(works[w].range.begin_ns, within->begin_ns);
            *total_ns += works[w].share * (double)MAX(shared_ns, 0);
        }
    }
    share_target(schedule);
}

static void hold_back(struct ittg_lead *lead, const struct ittg_lead *cause, double slack_ns)
{
    for (int s = 0; s < ITTG_SPEEDUPS; s++)
        lead->ns[s] = MIN(lead->ns[s], cause->ns[s] + slack_ns);
}

void ittg_schedule_replay(struct ittg_schedule *schedule, enum ittg_certainty least,
                          struct ittg_lead *frames, size_t frame_count)
{
    const struct step *steps = (const struct step *)schedule->steps->data;
    const struct cause *causes = (const struct cause *)schedule->causes->data;

    for (guint i = ORIGIN + 1; i < schedule->steps->len; i++) {
        const struct cause *cause = &causes[steps[i - 1].causes_end];
        struct ittg_lead lead = schedule->leads[cause->step];
        double saving_ns = (steps[i].target_ns + steps[i].awaited_ns) * ITTG_SPEEDUP_STEP_PCT / 100;

        for (int s = 0; s < ITTG_SPEEDUPS; s++)
            lead.ns[s] += cause->slack_ns + s * saving_ns;
        while (++cause < causes + steps[i].causes_end) {
            if (cause->certainty <= least)
                hold_back(&lead, &schedule->leads[cause->step], cause->slack_ns);
        }
        for (int s = ITTG_SPEEDUPS; steps[i].lost_tie && s-- > 0;)
            lead.ns[s] -= lead.ns[0];
        schedule->leads[i] = lead;
    }

    for (size_t f = 0; f < frame_count; f++) {
        for (int s = 0; s < ITTG_SPEEDUPS; s++)
            frames[f].ns[s] = INFINITY;
    }
    for (guint i = 0; i < schedule->frame_marks->len; i++) {
        const struct frame_mark *mark = &g_array_index(schedule->frame_marks, struct frame_mark, i);
        hold_back(&frames[mark->frame], &schedule->leads[mark->node->step], 0);
    }
}

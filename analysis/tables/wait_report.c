#include "analysis/tables/wait_report.h"

#include "analysis/answers/chosen_paths.h"
#include "analysis/answers/wait_sites.h"
#include "analysis/tables/report_rows.h"
#include "analysis/wait_kind.h"
#include "util/order.h"

static const struct ittg_column wait_columns[] = {
    {"thread", ITTG_COLUMN_TEXT},       {"kind", ITTG_COLUMN_TEXT},
    {"object", ITTG_COLUMN_TEXT},       {"site", ITTG_COLUMN_TEXT},
    {"waker", ITTG_COLUMN_TEXT},        {"calls", ITTG_COLUMN_COUNT},
    {"total_ns", ITTG_COLUMN_DURATION}, {"on_path_ns", ITTG_COLUMN_DURATION},
    {"inferred", ITTG_COLUMN_FLAG},     {"tid", ITTG_COLUMN_ID},
};

/* One thread's waits that are alike. Addresses and the wakers' ids do not tell places apart, since
 * a program may have a lock or a thread for each job. */
struct wait_place {
    enum ittg_wait_kind kind;
    uint32_t name;
    const char *site;
    const char *waker;
    bool inferred;

    const struct ittg_graph_wait *longest, *last;
    const char *object;
    int64_t calls, total_ns, on_path_ns;
};

static int compare_places(const void *left, const void *right, void *unused)
{
    const struct wait_place *a = left, *b = right;

    (void)unused;
    return ITTG_BY(kind)
               ?: ITTG_BY(name)
                  ?: ITTG_BY(inferred)
                     ?: g_strcmp0(a->site, b->site) ?: g_strcmp0(a->waker, b->waker);
}

static int64_t overlap_ns(const struct ittg_graph_wait *wait, int64_t begin_ns, int64_t end_ns)
{
    return MIN(wait->end_ns, end_ns) - MAX(wait->begin_ns, begin_ns);
}

/* ---- The path ---- */

/* By actor, and then by wait. An actor that the path never waited in has NULL. */
static void credit(const struct ittg_wait_graph *graph, int64_t **on_path_ns, uint32_t actor,
                   size_t wait, int64_t ns)
{
    if (!on_path_ns[actor])
        on_path_ns[actor] = g_new0(int64_t, graph->actors[actor].wait_count);
    on_path_ns[actor][wait] += ns;
}

/* In a pipeline the path comes to the slowest stage through a later frame's wait. So the time goes
 * to those waits for that stage that the same thread was in during the step. */
static void credit_step(const struct ittg_wait_graph *graph, int64_t **on_path_ns,
                        const struct ittg_path_step *step)
{
    if (step->wait)
        credit(graph, on_path_ns, step->actor,
               (size_t)(step->wait - graph->actors[step->actor].waits),
               step->end_ns - step->begin_ns);
    if (!step->via || step->via_actor == step->actor)
        return;

    const struct ittg_actor *waiter = &graph->actors[step->via_actor];
    for (size_t i = ittg_actor_find_wait(waiter, step->begin_ns);
         i < waiter->wait_count && waiter->waits[i].begin_ns < step->end_ns; i++) {
        if (waiter->waits[i].waker == step->actor)
            credit(graph, on_path_ns, step->via_actor, i,
                   overlap_ns(&waiter->waits[i], step->begin_ns, step->end_ns));
    }
}

static void credit_paths(const struct ittg_wait_graph *graph, int64_t **on_path_ns,
                         const struct ittg_selection *selection)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(struct ittg_path_step));
    struct ittg_chosen_paths paths = ittg_chosen_paths_new(selection);

    while (ittg_chosen_paths_next(&paths)) {
        ittg_walk_frame(graph, &paths.frame, paths.start, steps);
        for (guint i = 0; i < steps->len; i++)
            credit_step(graph, on_path_ns, &g_array_index(steps, struct ittg_path_step, i));
    }
}

/* ---- Rows ---- */

static struct wait_place *place_of(GTree *places, struct ittg_wait_sites *sites, uint32_t actor,
                                   const struct ittg_graph_wait *wait)
{
    struct wait_place key = {
        .kind = wait->kind,
        .name = wait->name,
        .site = ittg_wait_site(sites, actor, wait),
        .waker = wait->waker == ITTG_NO_INDEX ? NULL : sites->graph->actors[wait->waker].name,
        .inferred = wait->inferred || wait->source == ITTG_WAIT_FROM_TIMING,
        .longest = wait,
    };
    struct wait_place *place = g_tree_lookup(places, &key);

    if (!place) {
        place = g_memdup2(&key, sizeof(key));
        g_tree_insert(places, place, place);
    }
    return place;
}

static void note_object(struct wait_place *place, const struct ittg_timeline *timeline,
                        const struct ittg_graph_wait *wait)
{
    static const char several[] = "(several)";
    const char *object =
        place->object == several ? several : ittg_graph_wait_object(timeline, wait);

    place->object = !place->last || object == place->object ? object : several;
}

static void add_wait(struct wait_place *place, const struct ittg_graph_wait *wait, int64_t ns)
{
    bool has_source = wait->source == ITTG_WAIT_FROM_RECORD || wait->source == ITTG_WAIT_FROM_SPAN;

    /* The graph splits a wait around another that lies within it. */
    place->calls += !(has_source && place->last && place->last->recorded == wait->recorded);
    place->total_ns += ns;
    place->last = wait;
    if (wait->end_ns - wait->begin_ns > place->longest->end_ns - place->longest->begin_ns)
        place->longest = wait;
}

static void add_row(struct ittg_table *table, const struct ittg_report_input *input,
                    const struct ittg_wait_graph *graph, uint32_t index,
                    const struct wait_place *place)
{
    const struct ittg_actor *actor = &graph->actors[index];

    ADD_ROW(table, wait_columns, SUBJECT_IN(WAIT, index, place->longest - actor->waits),
            TEXT(actor->name), TEXT(ittg_wait_kinds[place->kind].table_word), TEXT(place->object),
            TEXT(place->site), TEXT(place->waker), NUMBER(place->calls), NUMBER(place->total_ns),
            NUMBER(input->selection->series ? place->on_path_ns : ITTG_NO_TIME),
            NUMBER(place->inferred), NUMBER(actor->tid));
}

static void add_thread(struct ittg_table *table, const struct ittg_report_input *input,
                       struct ittg_wait_sites *sites, uint32_t index, const int64_t *on_path_ns)
{
    const struct ittg_selection *selection = input->selection;
    const struct ittg_actor *actor = &sites->graph->actors[index];
    g_autoptr(GTree) places = g_tree_new_full(compare_places, NULL, g_free, NULL);

    for (size_t i = ittg_actor_find_wait(actor, selection->begin_ns);
         i < actor->wait_count && actor->waits[i].begin_ns < selection->end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        struct wait_place *place = place_of(places, sites, index, wait);
        note_object(place, input->timeline, wait);
        add_wait(place, wait, overlap_ns(wait, selection->begin_ns, selection->end_ns));
        place->on_path_ns += on_path_ns ? on_path_ns[i] : 0;
    }
    for (GTreeNode *node = g_tree_node_first(places); node; node = g_tree_node_next(node))
        add_row(table, input, sites->graph, index, g_tree_node_value(node));
}

static void fill_waits(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(input->timeline);
    struct ittg_wait_sites sites = ittg_wait_sites_new(graph);
    int64_t **on_path_ns = g_new0(int64_t *, graph->actor_count);

    if (input->selection->series)
        credit_paths(graph, on_path_ns, input->selection);
    for (uint32_t i = 0; i < graph->actor_count; i++) {
        if (graph->actors[i].tid && keeps_actor(input, i))
            add_thread(table, input, &sites, i, on_path_ns[i]);
        g_free(on_path_ns[i]);
    }
    g_free(on_path_ns);
    ittg_wait_sites_clear(&sites);
    sort_by(table, "total_ns");
    sort_by(table, "on_path_ns");
    table->holds_functions = true;
}

const struct ittg_report ittg_waits_report =
    REPORT("waits", wait_columns, fill_waits,
           "Waits are recorded by `itt-trace record`, unless it is given --causes off.");

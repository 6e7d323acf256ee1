#include "viewer/panels/tree.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct stack_sources {
    size_t count;
    enum ittg_stack_source sources[ITTG_STACK_SOURCES];
    const char *names[ITTG_STACK_SOURCES + 1];
};

/* The capture's sources of stacks, and their names. */
static struct stack_sources sources_of(const struct ittg_timeline *timeline)
{
    static const char *const names[] = {[ITTG_STACKS_OF_TASKS] = "tasks",
                                        [ITTG_STACKS_OF_FUNCTIONS] = "functions",
                                        [ITTG_STACKS_OF_SAMPLES] = "samples"};
    struct stack_sources found = {0};

    found.count = ittg_call_tree_sources(timeline, found.sources);
    for (size_t i = 0; i < found.count; i++)
        found.names[i] = names[found.sources[i]];
    return found;
}

static void build_tree(void *data)
{
    struct ittg_tree *tree = data;
    g_autoptr(GArray) top_down =
        ittg_call_tree_top_down(tree->timeline, &tree->selection, tree->source);

    tree->nodes = tree->bottom_up ? ittg_call_tree_bottom_up(top_down) : g_array_ref(top_down);
    tree->ends = ittg_call_tree_subtree_ends(tree->nodes);
    tree->total_ns = ittg_call_tree_total_ns(tree->nodes);
    tree->paths = g_new(uint64_t, tree->nodes->len);
    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct ittg_call_node *node = ittg_tree_node(tree, i);
        const struct ittg_name *name = &tree->timeline->names[node->name];
        uint64_t path = (node->depth ? tree->paths[node->parent] : 1) * HASH_MULTIPLIER;
        tree->paths[i] =
            (path + g_str_hash(name->domain)) * HASH_MULTIPLIER + g_str_hash(name->text);
        tree->highest_count = MAX(tree->highest_count, node->count);
    }
    tree->rows = g_array_new(false, false, sizeof(uint32_t));
}

static void clear_tree(void *data)
{
    struct ittg_tree *tree = data;
    g_clear_pointer(&tree->nodes, g_array_unref);
    g_clear_pointer(&tree->rows, g_array_unref);
    g_free(tree->ends);
    g_free(tree->paths);
}

void ittg_tree_forget(void *state)
{
    ittg_job_drop(&((struct ittg_tree_tab *)state)->job);
}

static void choose_source(struct ittg_ui *ui G_GNUC_UNUSED, void *state, size_t choice)
{
    struct ittg_tree_tab *tab = state;
    tab->choice = choice;
    tab->scroll.y = 0;
    ittg_tree_forget(tab);
}

void ittg_tree_step(struct ittg_ui *ui, void *state, int direction)
{
    struct ittg_tree_tab *tab = state;
    size_t count = sources_of(ui->view->timeline).count;
    if (count > 1)
        choose_source(ui, tab, ittg_tab_next_choice(tab->choice, direction, count));
}

struct ittg_tree *ittg_tree_prepare(struct ittg_ui *ui, struct ittg_tree_tab *tab,
                                    struct ittg_box *box, bool bottom_up)
{
    static const struct ittg_job_kind kind = {sizeof(struct ittg_tree), build_tree, clear_tree};
    struct stack_sources sources = sources_of(ui->view->timeline);

    if (!sources.count) {
        ittg_ui_message(ui, *box, "No stacks in this capture",
                        "Record with --sample, which needs no change to the program; or with "
                        "--functions; or mark ITT tasks.");
        return NULL;
    }
    tab->choice = MIN(tab->choice, sources.count - 1);
    if (sources.count > 1)
        *box = ittg_ui_sidebar(ui, &tab->choices, *box, sources.names,
                               (struct ittg_ui_click){choose_source, tab, tab->choice});
    ittg_ui_title_append(ui, "Stacks", sources.names[tab->choice]);
    if (!tab->job)
        tab->job = ittg_job_start(ui->pool, &kind,
                                  &(struct ittg_tree){ui->view->timeline, ui->selection,
                                                      sources.sources[tab->choice], bottom_up,
                                                      .zoomed = ITTG_NO_INDEX});

    struct ittg_tree *tree = ittg_ui_await(ui, *box, tab->job);
    if (tree && !tree->nodes->len) {
        g_autofree char *heading =
            g_strdup_printf("No %s in %s", sources.names[tab->choice],
                            ittg_view_has_range(ui->view) ? "the range" : "this capture");
        ittg_ui_message(ui, *box, heading, "A task or a call counts where it begins.");
        return NULL;
    }
    return tree;
}

struct ittg_tree *ittg_tree_if_ready(struct ittg_tree_tab *tab, size_t node)
{
    struct ittg_tree *tree = ittg_job_result(tab->job);
    return tree && node < tree->nodes->len ? tree : NULL;
}

struct longest_job {
    struct ittg_destination destination;
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    bool sampled;
    uint32_t name;
};

static void find_longest(void *data)
{
    struct longest_job *job = data;
    bool *names = g_new0(bool, job->timeline->name_count);

    names[job->name] = true;
    job->destination =
        ittg_destination_of_names(job->timeline, &job->selection, names, job->sampled);
    g_free(names);
}

void ittg_tree_go_to_longest(struct ittg_ui *ui, void *state, size_t node)
{
    static const struct ittg_job_kind kind = {sizeof(struct longest_job), find_longest, NULL};
    const struct ittg_tree *tree = ittg_tree_if_ready(state, node);

    if (tree)
        ittg_ui_start_jump(ui, &kind,
                           &(struct longest_job){.timeline = tree->timeline,
                                                 .selection = tree->selection,
                                                 .sampled = tree->source == ITTG_STACKS_OF_SAMPLES,
                                                 .name = ittg_tree_node(tree, node)->name});
}

const char *ittg_tree_unit(const struct ittg_tree *tree)
{
    return tree->source == ITTG_STACKS_OF_SAMPLES ? "samples" : "calls";
}

double ittg_tree_share(const struct ittg_tree *tree, size_t node)
{
    double share = (double)ittg_tree_node(tree, node)->total_ns / (double)MAX(tree->total_ns, 1);
    return MIN(share, 1);
}

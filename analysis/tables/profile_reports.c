#include "analysis/tables/profile_reports.h"

#include "analysis/profile.h"
#include "analysis/tables/call_tree.h"
#include "analysis/tables/report_rows.h"
#include "util/order.h"

#define NO_SAMPLES_ADVICE                                                                    \
    "`itt-trace record` takes stack samples unless it is given --causes off, and more with " \
    "--sample."

struct sample_tally {
    uint64_t samples;
    uint64_t self_ns;
    uint64_t total_ns;
};

static void add_tally(struct sample_tally *sum, const struct sample_tally *part)
{
    sum->samples += part->samples;
    sum->self_ns += part->self_ns;
    sum->total_ns += part->total_ns;
}

/* Sums for each stack frame the selected samples in which it is innermost. Free it with g_free. */
static struct sample_tally *tally_frames(const struct ittg_profile *profile,
                                         const struct ittg_selection *selection)
{
    struct sample_tally *tallies = g_new0(struct sample_tally, profile->frame_count);

    for (uint32_t t = 0; t < profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &profile->threads[t];
        if (!ittg_filter_keeps_sampled(selection->only, t))
            continue;
        for (size_t i = 0; i < thread->sample_count; i++) {
            const struct ittg_stack_sample *sample = &thread->samples[i];
            if (ittg_selection_holds(selection, sample->time_ns))
                add_tally(&tallies[sample->frame], &(struct sample_tally){1, sample->weight_ns, 0});
        }
    }
    return tallies;
}

/* ---- hotspots ---- */

static const struct ittg_column hotspot_columns[] = {
    {"name", ITTG_COLUMN_TEXT},         {"module", ITTG_COLUMN_TEXT},
    {"samples", ITTG_COLUMN_COUNT},     {"self_ns", ITTG_COLUMN_DURATION},
    {"total_ns", ITTG_COLUMN_DURATION}, {"file", ITTG_COLUMN_TEXT},
    {"line", ITTG_COLUMN_ID},
};

static void fill_hotspots(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;
    const struct ittg_profile *profile = timeline->profile;
    struct sample_tally *frames = tally_frames(profile, input->selection);
    struct sample_tally *functions = g_new0(struct sample_tally, timeline->name_count);
    /* For each function, one more than the last stack that added to its total. This makes a
     * recursive function count once. */
    uint32_t *last_stack = g_new0(uint32_t, timeline->name_count);

    for (uint32_t i = 0; i < profile->frame_count; i++) {
        if (!frames[i].samples)
            continue;
        add_tally(&functions[profile->frames[i].function], &frames[i]);
        for (uint32_t at = i; at != ITTG_NO_INDEX; at = profile->frames[at].caller) {
            uint32_t function = profile->frames[at].function;
            functions[function].total_ns += last_stack[function] == i + 1 ? 0 : frames[i].self_ns;
            last_stack[function] = i + 1;
        }
    }
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        struct ittg_source_position position = ittg_profile_function_position(timeline, i);
        if (last_stack[i])
            ADD_ROW(table, hotspot_columns, SUBJECT(SAMPLED_FUNCTION, i),
                    TEXT(timeline->names[i].text), TEXT(timeline->names[i].domain),
                    NUMBER(functions[i].samples), NUMBER(functions[i].self_ns),
                    NUMBER(functions[i].total_ns), POSITION_CELLS(position));
    }
    g_free(last_stack);
    g_free(functions);
    g_free(frames);
    sort_by(table, "total_ns");
    sort_by(table, "self_ns");
    table->holds_functions = true;
}

/* ---- lines ---- */

static const struct ittg_column line_columns[] = {
    {"name", ITTG_COLUMN_TEXT},        {"module", ITTG_COLUMN_TEXT}, {"samples", ITTG_COLUMN_COUNT},
    {"self_ns", ITTG_COLUMN_DURATION}, {"file", ITTG_COLUMN_TEXT},   {"line", ITTG_COLUMN_ID},
};

static int compare_lines(const void *left, const void *right)
{
    const struct ittg_stack_frame *a = left, *b = right;
    return ITTG_COMPARE(a->function, b->function)
               ?: ITTG_COMPARE(a->position.line, b->position.line)
                  ?: g_strcmp0(a->position.file, b->position.file);
}

static void fill_lines(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_profile *profile = input->timeline->profile;
    struct sample_tally *frames = tally_frames(profile, input->selection);
    g_autoptr(GTree) lines = g_tree_new(compare_lines);

    for (uint32_t i = 0; i < profile->frame_count; i++) {
        struct sample_tally *first = g_tree_lookup(lines, &profile->frames[i]);
        if (first)
            add_tally(first, &frames[i]);
        else if (frames[i].samples)
            g_tree_insert(lines, &profile->frames[i], &frames[i]);
    }
    for (GTreeNode *node = g_tree_node_first(lines); node; node = g_tree_node_next(node)) {
        const struct ittg_stack_frame *frame = g_tree_node_key(node);
        const struct sample_tally *tally = g_tree_node_value(node);
        const struct ittg_name *name = &input->timeline->names[frame->function];
        ADD_ROW(table, line_columns, SUBJECT(SAMPLED_FUNCTION, frame->function), TEXT(name->text),
                TEXT(name->domain), NUMBER(tally->samples), NUMBER(tally->self_ns),
                POSITION_CELLS(frame->position));
    }
    g_free(frames);
    sort_by(table, "self_ns");
    table->holds_functions = true;
}

/* ---- threads ---- */

static const struct ittg_column thread_columns[] = {
    {"pid", ITTG_COLUMN_ID},
    {"tid", ITTG_COLUMN_ID},
    {"name", ITTG_COLUMN_TEXT},
    {"samples", ITTG_COLUMN_COUNT},
    {"sampled_ns", ITTG_COLUMN_DURATION},
    {"running_ns", ITTG_COLUMN_DURATION},
    {"preempted_ns", ITTG_COLUMN_DURATION},
    {"blocked_ns", ITTG_COLUMN_DURATION},
    {"preemptions", ITTG_COLUMN_COUNT},
    {"blocks", ITTG_COLUMN_COUNT},
};

static void fill_threads(struct ittg_table *table, const struct ittg_report_input *input)
{
    for (uint32_t t = 0; t < input->timeline->profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &input->timeline->profile->threads[t];
        struct ittg_state_times times =
            ittg_profile_state_times(thread, input->selection->begin_ns, input->selection->end_ns);
        struct sample_tally tally = {0};
        for (size_t i = 0; i < thread->sample_count; i++) {
            if (ittg_selection_holds(input->selection, thread->samples[i].time_ns))
                add_tally(&tally, &(struct sample_tally){1, thread->samples[i].weight_ns, 0});
        }
        if ((!tally.samples && !times.known_ns) ||
            !ittg_filter_keeps_sampled(input->selection->only, t))
            continue;

#define MEASURED(value) NUMBER(times.known_ns ? (int64_t)(value) : ITTG_NO_NUMBER)
        ADD_ROW(table, thread_columns, SUBJECT(SAMPLED_THREAD, t),
                NUMBER(input->timeline->processes[thread->process].pid), NUMBER(thread->tid),
                TEXT(thread->name), NUMBER(tally.samples), NUMBER(tally.self_ns),
                MEASURED(times.ns[ITTG_STATE_RUNNING]), MEASURED(times.ns[ITTG_STATE_PREEMPTED]),
                MEASURED(times.ns[ITTG_STATE_BLOCKED]),
                MEASURED(times.entries[ITTG_STATE_PREEMPTED]),
                MEASURED(times.entries[ITTG_STATE_BLOCKED]));
    }
    sort_by(table, "sampled_ns");
}

/* ---- Trees ---- */

/* clang-format off */
#define TOP_DOWN_COLUMNS(count, owner)                                                             \
    {{"depth", ITTG_COLUMN_ID}, {count, ITTG_COLUMN_COUNT}, {"total_ns", ITTG_COLUMN_DURATION},    \
     {"self_ns", ITTG_COLUMN_DURATION}, {owner, ITTG_COLUMN_TEXT}, {"name", ITTG_COLUMN_TEXT},     \
     {"path", ITTG_COLUMN_TEXT}}
#define BOTTOM_UP_COLUMNS(count, owner)                                                            \
    {{"depth", ITTG_COLUMN_ID}, {count, ITTG_COLUMN_COUNT}, {"self_ns", ITTG_COLUMN_DURATION},     \
     {owner, ITTG_COLUMN_TEXT}, {"name", ITTG_COLUMN_TEXT}, {"path", ITTG_COLUMN_TEXT}}
/* clang-format on */

static const struct ittg_column tasks_down[] = TOP_DOWN_COLUMNS("calls", "domain");
static const struct ittg_column tasks_up[] = BOTTOM_UP_COLUMNS("calls", "domain");
static const struct ittg_column functions_down[] = TOP_DOWN_COLUMNS("calls", "module");
static const struct ittg_column functions_up[] = BOTTOM_UP_COLUMNS("calls", "module");
static const struct ittg_column samples_down[] = TOP_DOWN_COLUMNS("samples", "module");
static const struct ittg_column samples_up[] = BOTTOM_UP_COLUMNS("samples", "module");

/* A tree's variant is its enum ittg_stack_source, with or without this flag. */
#define BOTTOM_UP 0x100

static void fill_tree(struct ittg_table *table, const struct ittg_report_input *input)
{
    enum ittg_stack_source source = input->variant & ~BOTTOM_UP;
    bool top_down = !(input->variant & BOTTOM_UP);
    g_autoptr(GArray) callers_first =
        ittg_call_tree_top_down(input->timeline, input->selection, source);
    g_autoptr(GArray) nodes =
        top_down ? g_array_ref(callers_first) : ittg_call_tree_bottom_up(callers_first);
    g_autoptr(GString) path = g_string_new(NULL);
    size_t lengths[ITTG_MAX_TREE_DEPTH + 1] = {0};

    table->is_tree = true;
    for (guint i = 0; i < nodes->len; i++) {
        const struct ittg_call_node *node = &g_array_index(nodes, struct ittg_call_node, i);
        const struct ittg_name *name = &input->timeline->names[node->name];
        g_string_truncate(path, lengths[node->depth]);
        g_string_append(g_string_append(path, node->depth ? ";" : ""), name->text);
        lengths[node->depth + 1] = path->len;

        const char *kept = ittg_table_keep(table, path->str);
        struct ittg_reference subject = source == ITTG_STACKS_OF_SAMPLES
                                            ? SUBJECT(SAMPLED_FUNCTION, node->name)
                                            : SUBJECT(NAME, node->name);
        if (top_down)
            ADD_ROW(table, tasks_down, subject, NUMBER(node->depth), NUMBER(node->count),
                    NUMBER(node->total_ns), NUMBER(node->self_ns), TEXT(name->domain),
                    TEXT(name->text), TEXT(kept));
        else
            ADD_ROW(table, tasks_up, subject, NUMBER(node->depth), NUMBER(node->count),
                    NUMBER(node->total_ns), TEXT(name->domain), TEXT(name->text), TEXT(kept));
    }
    table->holds_functions = source != ITTG_STACKS_OF_TASKS;
}

const struct ittg_report ittg_hotspots_report =
    REPORT("hotspots", hotspot_columns, fill_hotspots, NO_SAMPLES_ADVICE);
const struct ittg_report ittg_lines_report =
    REPORT("lines", line_columns, fill_lines, NO_SAMPLES_ADVICE);
const struct ittg_report ittg_threads_report =
    REPORT("threads", thread_columns, fill_threads, NO_SAMPLES_ADVICE);
const struct ittg_report ittg_tasks_top_down_report =
    VARIANT_REPORT("tasks-top-down", tasks_down, fill_tree, ITTG_STACKS_OF_TASKS, NO_TASKS_ADVICE);
const struct ittg_report ittg_tasks_bottom_up_report = VARIANT_REPORT(
    "tasks-bottom-up", tasks_up, fill_tree, ITTG_STACKS_OF_TASKS | BOTTOM_UP, NO_TASKS_ADVICE);
const struct ittg_report ittg_functions_top_down_report = VARIANT_REPORT(
    "functions-top-down", functions_down, fill_tree, ITTG_STACKS_OF_FUNCTIONS, NO_FUNCTIONS_ADVICE);
const struct ittg_report ittg_functions_bottom_up_report =
    VARIANT_REPORT("functions-bottom-up", functions_up, fill_tree,
                   ITTG_STACKS_OF_FUNCTIONS | BOTTOM_UP, NO_FUNCTIONS_ADVICE);
const struct ittg_report ittg_samples_top_down_report = VARIANT_REPORT(
    "samples-top-down", samples_down, fill_tree, ITTG_STACKS_OF_SAMPLES, NO_SAMPLES_ADVICE);
const struct ittg_report ittg_samples_bottom_up_report =
    VARIANT_REPORT("samples-bottom-up", samples_up, fill_tree, ITTG_STACKS_OF_SAMPLES | BOTTOM_UP,
                   NO_SAMPLES_ADVICE);

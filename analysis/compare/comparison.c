#include "analysis/compare/comparison.h"

#include "analysis/stats.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

/* The chance that any of the intervals misses. It is shared equally between them. */
#define FAMILY_RISK 0.05

struct measure {
    struct ittg_change what;  /* Only its kind, texts and statistic are the key. */
    GArray *runs[ITTG_SIDES]; /* Of struct ittg_run_figure. */
};

struct ittg_comparison {
    GTree *measures;
    GStringChunk *texts;
};

struct timed_span {
    int64_t begin_ns;
    int64_t duration_ns;
};

/* One capture, while it is added. */
struct added_capture {
    struct ittg_comparison *comparison;
    enum ittg_comparison_side side;
    int64_t duration_ns;
    double log_slowdown;
};

const char *ittg_change_kind_name(enum ittg_change_kind kind)
{
    static const char *const names[] = {"frames", "task", "pass", "label"};
    return names[kind];
}

const char *ittg_statistic_name(enum ittg_statistic statistic)
{
    return statistic == ITTG_STATISTIC_MEAN ? "mean" : "median";
}

static int compare_keys(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const struct ittg_change *a = left, *b = right;

    if (a->kind != b->kind)
        return ITTG_COMPARE(a->kind, b->kind);
    if (a->gated != b->gated)
        return ITTG_COMPARE(b->gated, a->gated);
    int by_text = g_strcmp0(a->domain, b->domain) ?: g_ascii_strcasecmp(a->name, b->name);
    return by_text ?: strcmp(a->name, b->name) ?: ITTG_COMPARE(a->statistic, b->statistic);
}

static void free_measure(void *data)
{
    struct measure *measure = data;

    for (int side = 0; side < ITTG_SIDES; side++)
        g_array_unref(measure->runs[side]);
    g_free(measure);
}

struct ittg_comparison *ittg_comparison_new(void)
{
    struct ittg_comparison *comparison = g_new(struct ittg_comparison, 1);

    comparison->measures = g_tree_new_full(compare_keys, NULL, NULL, free_measure);
    comparison->texts = g_string_chunk_new(4096);
    return comparison;
}

void ittg_comparison_free(struct ittg_comparison *comparison)
{
    g_tree_unref(comparison->measures);
    g_string_chunk_free(comparison->texts);
    g_free(comparison);
}

/* ---- Taking a capture's figures ---- */

static void add_samples(const struct added_capture *run, struct ittg_change what,
                        const GArray *samples_ns)
{
    struct ittg_comparison *comparison = run->comparison;
    if (samples_ns->len == 0)
        return;

    struct measure *measure = g_tree_lookup(comparison->measures, &what);
    if (!measure) {
        what.domain = what.domain ? g_string_chunk_insert(comparison->texts, what.domain) : NULL;
        what.name = g_string_chunk_insert(comparison->texts, what.name);
        measure = g_new(struct measure, 1);
        measure->what = what;
        for (int side = 0; side < ITTG_SIDES; side++)
            measure->runs[side] = g_array_new(false, false, sizeof(struct ittg_run_figure));
        g_tree_insert(comparison->measures, &measure->what, measure);
    }
    struct ittg_run_figure figure = ittg_noise_summarise_run(
        what.statistic, (const int64_t *)samples_ns->data, samples_ns->len, run->duration_ns);
    figure.log_slowdown = run->log_slowdown;
    g_array_append_val(measure->runs[run->side], figure);
}

static void add_frames(const struct added_capture *run, const struct ittg_selection *selection)
{
    g_autoptr(GArray) durations = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) gpu_busy = g_array_new(false, false, sizeof(int64_t));

    for (size_t i = ittg_stats_first_frame(selection); i <= selection->frames.last; i++) {
        const struct ittg_frame *frame = &selection->series->frames[i];
        int64_t duration_ns = frame->end_ns - frame->begin_ns;
        g_array_append_val(durations, duration_ns);
        if (frame->gpu_busy_ns != ITTG_NO_TIME)
            g_array_append_val(gpu_busy, frame->gpu_busy_ns);
    }
#define FRAMES(...) ((struct ittg_change){ITTG_CHANGE_OF_FRAMES, NULL, __VA_ARGS__})
    add_samples(run, FRAMES("frame time", ITTG_STATISTIC_MEDIAN, .gated = true), durations);
    add_samples(run, FRAMES("frame time", ITTG_STATISTIC_MEAN, .gated = false), durations);
    add_samples(run, FRAMES("GPU busy", ITTG_STATISTIC_MEDIAN, .gated = false), gpu_busy);
}

/* Returns false if such spans are not compared. */
static bool describe_name(const struct ittg_name *name, struct ittg_change *what)
{
    *what = (struct ittg_change){.name = name->text, .statistic = ITTG_STATISTIC_MEAN};
    switch (name->category) {
    case ITTG_CATEGORY_TASK:
        what->kind = ITTG_CHANGE_OF_TASK;
        what->domain = name->domain;
        break;
    case ITTG_CATEGORY_GPU_PASS:
        what->kind = ITTG_CHANGE_OF_PASS;
        break;
    case ITTG_CATEGORY_GPU_LABEL:
        what->kind = ITTG_CHANGE_OF_LABEL;
        break;
    default:
        return false;
    }
    what->gated = what->kind != ITTG_CHANGE_OF_LABEL;
    return true;
}

ITTG_DEFINE_ORDER(compare_instances, struct timed_span, ITTG_BY(begin_ns))

static void add_instances(const struct added_capture *run, struct ittg_change what,
                          GArray *instances)
{
    g_autoptr(GArray) durations = g_array_sized_new(false, false, sizeof(int64_t), instances->len);

    g_array_sort(instances, compare_instances);
    for (guint i = 0; i < instances->len; i++)
        g_array_append_val(durations, g_array_index(instances, struct timed_span, i).duration_ns);
    add_samples(run, what, durations);
}

static void gather_lane(const struct ittg_timeline *timeline, const struct ittg_lane *lane,
                        const struct ittg_selection *selection, GArray **by_name)
{
    for (const struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count;
         span++) {
        struct timed_span instance = {span->begin_ns, span->end_ns - span->begin_ns};
        if (by_name[span->name] && !span->open &&
            ittg_selection_holds_span(selection, timeline, span))
            g_array_append_val(by_name[span->name], instance);
    }
}

static void add_spans(const struct added_capture *run, const struct ittg_timeline *timeline,
                      const struct ittg_selection *selection)
{
    /* Names that differ only in what the key leaves out, as a pass's API, share their array. */
    g_autoptr(GTree) by_key =
        g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_array_unref);
    GArray **by_name = g_new0(GArray *, timeline->name_count);

    for (uint32_t i = 0; i < timeline->name_count; i++) {
        struct ittg_change what;
        if (!describe_name(&timeline->names[i], &what))
            continue;
        by_name[i] = g_tree_lookup(by_key, &what);
        if (!by_name[i]) {
            by_name[i] = g_array_new(false, false, sizeof(struct timed_span));
            g_tree_insert(by_key, g_memdup2(&what, sizeof(what)), by_name[i]);
        }
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (uint32_t i = 0; i < timeline->tracks[t].lane_count; i++)
            gather_lane(timeline, &timeline->tracks[t].lanes[i], selection, by_name);
    }
    for (GTreeNode *node = g_tree_node_first(by_key); node; node = g_tree_node_next(node))
        add_instances(run, *(struct ittg_change *)g_tree_node_key(node), g_tree_node_value(node));
    g_free(by_name);
}

/* How long the last frame's thread waited for a core against how long it ran, as a logarithm. */
static double crowding_of(const struct ittg_timeline *timeline,
                          const struct ittg_selection *selection)
{
    if (!selection->series)
        return 0;
    const struct ittg_track *thread =
        &timeline->tracks[selection->series->frames[selection->frames.last].thread];
    if (thread->times_count < 2)
        return 0;

    const struct ittg_thread_times *first = thread->times, *last = first + thread->times_count - 1;
    if (first->queued_ns == ITTG_NO_TIME || last->queued_ns <= first->queued_ns)
        return 0;
    return log1p((double)(last->queued_ns - first->queued_ns) /
                 (double)MAX(last->running_ns - first->running_ns, 1));
}

void ittg_comparison_add(struct ittg_comparison *comparison, enum ittg_comparison_side side,
                         const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection)
{
    struct added_capture run = {comparison, side,
                                MIN(timeline->end_ns, selection->end_ns) -
                                    MAX(timeline->begin_ns, selection->begin_ns),
                                crowding_of(timeline, selection)};

    if (selection->series)
        add_frames(&run, selection);
    add_spans(&run, timeline, selection);
}

/* ---- Judging ---- */

static struct ittg_runs runs_of(const struct measure *measure, enum ittg_comparison_side side)
{
    return (struct ittg_runs){(const struct ittg_run_figure *)measure->runs[side]->data,
                              measure->runs[side]->len};
}

/* Returns ITTG_OUTCOME_NOISE if both sides have enough runs for the measure to be judged. */
static enum ittg_change_outcome outcome_by_counts(const struct measure *measure)
{
    struct ittg_runs before = runs_of(measure, ITTG_BEFORE), after = runs_of(measure, ITTG_AFTER);

    if (!before.count || !after.count)
        return before.count ? ITTG_OUTCOME_REMOVED : ITTG_OUTCOME_ADDED;
    return ittg_noise_runs_suffice(before, after) ? ITTG_OUTCOME_NOISE : ITTG_OUTCOME_TOO_FEW;
}

static struct ittg_change judge(const struct measure *measure, double risk, double limit_pct)
{
    struct ittg_change change = measure->what;

    for (int side = 0; side < ITTG_SIDES; side++) {
        struct ittg_runs runs = runs_of(measure, side);
        change.value_ns[side] = runs.count ? ittg_noise_value_ns(runs) : ITTG_NO_TIME;
        for (size_t i = 0; i < runs.count; i++)
            change.samples[side] += runs.figures[i].samples;
    }
    change.outcome = outcome_by_counts(measure);
    if (change.outcome != ITTG_OUTCOME_NOISE)
        return change;

    change.shift = ittg_noise_estimate_shift(runs_of(measure, ITTG_BEFORE),
                                             runs_of(measure, ITTG_AFTER), risk);
    if (change.shift.low > 1)
        change.outcome = ITTG_OUTCOME_SLOWER;
    else if (change.shift.high < 1)
        change.outcome = ITTG_OUTCOME_FASTER;
    change.fails = change.gated && change.outcome == ITTG_OUTCOME_SLOWER &&
                   fmin(change.shift.plain, change.shift.ordinary) > 1 + limit_pct / 100;
    return change;
}

static double time_at_stake(const struct ittg_change *change)
{
    const int64_t *value_ns = change->value_ns;
    double each_ns = (double)(MAX(value_ns[ITTG_AFTER], 0) - MAX(value_ns[ITTG_BEFORE], 0));
    return fabs(each_ns) * (double)MAX(change->samples[ITTG_BEFORE], change->samples[ITTG_AFTER]);
}

static int compare_changes(const void *left, const void *right)
{
    const struct ittg_change *a = left, *b = right;

    if (a->kind == ITTG_CHANGE_OF_FRAMES || b->kind == ITTG_CHANGE_OF_FRAMES)
        return ITTG_COMPARE(a->kind, b->kind);
    int by_outcome = ITTG_COMPARE(b->fails, a->fails) ?: ITTG_COMPARE(a->outcome, b->outcome);
    return by_outcome ?: ITTG_COMPARE(time_at_stake(b), time_at_stake(a));
}

GArray *ittg_comparison_changes(const struct ittg_comparison *comparison, double limit_pct)
{
    GArray *changes = g_array_new(false, false, sizeof(struct ittg_change));
    GTreeNode *first = g_tree_node_first(comparison->measures);
    unsigned tests = 0;

    for (GTreeNode *node = first; node; node = g_tree_node_next(node))
        tests += outcome_by_counts(g_tree_node_value(node)) == ITTG_OUTCOME_NOISE;
    for (GTreeNode *node = first; node; node = g_tree_node_next(node)) {
        struct ittg_change change =
            judge(g_tree_node_value(node), FAMILY_RISK / MAX(tests, 1), limit_pct);
        g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes); /* Stable, so ties stay in the order of their names. */
    return changes;
}

/* ---- The table ---- */

static const struct ittg_column change_columns[] = {
    {"kind", ITTG_COLUMN_TEXT},
    {"domain", ITTG_COLUMN_TEXT},
    {"name", ITTG_COLUMN_TEXT},
    {"statistic", ITTG_COLUMN_TEXT},
    {"before_samples", ITTG_COLUMN_COUNT},
    {"after_samples", ITTG_COLUMN_COUNT},
    {"before_ns", ITTG_COLUMN_DURATION},
    {"after_ns", ITTG_COLUMN_DURATION},
    {"change_pct", ITTG_COLUMN_DECIMAL},
    {"low_pct", ITTG_COLUMN_DECIMAL},
    {"high_pct", ITTG_COLUMN_DECIMAL},
    {"basis", ITTG_COLUMN_TEXT},
    {"outcome", ITTG_COLUMN_TEXT},
    {"gated", ITTG_COLUMN_FLAG},
    {"fails", ITTG_COLUMN_FLAG},
};

static union ittg_cell percent_cell(struct ittg_table *table, const struct ittg_change *change,
                                    double ratio)
{
    return ittg_cell_rounded(table, ittg_change_is_judged(change) ? 100 * (ratio - 1) : NAN);
}

static const char *basis_name(const struct ittg_change *change)
{
    return change->shift.basis == ITTG_BASIS_QUICKEST ? "p10"
                                                      : ittg_statistic_name(change->statistic);
}

struct ittg_table *ittg_changes_table(const GArray *changes)
{
    static const char *const outcomes[ITTG_OUTCOME_COUNT] = {"slower",  "faster", "added",
                                                             "removed", "noise",  "too_few"};
    struct ittg_table *table = ittg_table_new(change_columns, G_N_ELEMENTS(change_columns));

    for (guint i = 0; i < changes->len; i++) {
        const struct ittg_change *change = &g_array_index(changes, struct ittg_change, i);
        const union ittg_cell cells[G_N_ELEMENTS(change_columns)] = {
            {.text = ittg_change_kind_name(change->kind)},
            {.text = change->domain},
            {.text = change->name},
            {.text = ittg_statistic_name(change->statistic)},
            {.number = (int64_t)change->samples[ITTG_BEFORE]},
            {.number = (int64_t)change->samples[ITTG_AFTER]},
            {.number = change->value_ns[ITTG_BEFORE]},
            {.number = change->value_ns[ITTG_AFTER]},
            percent_cell(table, change, change->shift.plain),
            percent_cell(table, change, change->shift.low),
            percent_cell(table, change, change->shift.high),
            {.text = ittg_change_is_judged(change) ? basis_name(change) : NULL},
            {.text = outcomes[change->outcome]},
            {.number = change->gated},
            {.number = change->fails},
        };
        ittg_table_add_row(table, cells);
    }
    return table;
}

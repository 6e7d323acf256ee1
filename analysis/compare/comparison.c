#include "analysis/compare/comparison.h"

#include "analysis/compare/amounts.h"
#include "analysis/compare/durations.h"
#include "analysis/compare/tallies.h"
#include "util/order.h"

#include <math.h>

/* Each family has its own risk, so that a thousand functions do not blunt the test of one task. */
enum family {
    DURATIONS,
    THREADS,
    FUNCTIONS,
    OTHERS, /* Callers, waits and hitches. */
    FAMILIES,
};

/* The chance that any of a family's intervals misses. It is shared equally between them. */
static const double family_risks[FAMILIES] = {0.05, 0.01, 0.005, 0.005};

/* A change over more of the run than this is no scene's. */
#define WIDEST_SCENE 0.75

struct ittg_comparison {
    struct ittg_measures measures;
};

struct ittg_comparison *ittg_comparison_new(void)
{
    struct ittg_comparison *comparison = g_new(struct ittg_comparison, 1);

    comparison->measures = ittg_measures_new();
    return comparison;
}

void ittg_comparison_free(struct ittg_comparison *comparison)
{
    ittg_measures_clear(&comparison->measures);
    g_free(comparison);
}

void ittg_comparison_add(struct ittg_comparison *comparison, enum ittg_comparison_side side,
                         const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    struct ittg_added_run run = {&comparison->measures, side, graph, selection,
                                 .slices = ittg_slices_of(graph, selection)};

    ittg_durations_measure(&run);
    if (selection->series)
        ittg_amounts_measure(&run);
    g_array_append_val(comparison->measures.runs[side], run.facts);
    ittg_slices_clear(&run.slices);
}

/* ---- Lining up a figure's runs ---- */

struct judge {
    const struct ittg_measures *measures;
    double limit_pct;
    bool has_samples;                                /* Some run has. */
    double frames[ITTG_SIDES], frame_ns[ITTG_SIDES]; /* Means over the runs. */
    double risks[FAMILIES];                          /* For each test. */
    struct ittg_peer_noise peers;
    GHashTable *explained; /* The threads in which one function holds half of the change. */

    /* These are of the figure that was lined up last. */
    GArray *figures[ITTG_SIDES];
    GPtrArray *courses[ITTG_SIDES];
    double path_ns[ITTG_SIDES];
    struct ittg_runs before, after;
};

static const struct ittg_run_facts *facts_of(const struct judge *judge, int side, guint run)
{
    return &g_array_index(judge->measures->runs[side], struct ittg_run_facts, run);
}

/* A thread's work leaves out its spinning only where there are samples. */
static bool shows(const struct judge *judge, const struct ittg_run_facts *run,
                  enum ittg_change_kind kind)
{
    if (kind == ITTG_CHANGE_OF_THREAD && judge->has_samples)
        kind = ITTG_CHANGE_OF_FUNCTION;
    return run->shows[kind];
}

static void line_up_side(struct judge *judge, const struct ittg_measure *measure, int side)
{
    static const struct ittg_course flat = {.is_amount = true};
    enum ittg_change_kind kind = measure->key.kind;
    const GArray *present = measure->runs[side];
    GArray *figures = g_array_set_size(judge->figures[side], 0);
    double path_ns = 0;

    g_ptr_array_set_size(judge->courses[side], 0);
    for (guint run = 0, next = 0; run < judge->measures->runs[side]->len; run++) {
        const struct ittg_measured *measured = NULL;
        if (next < present->len && g_array_index(present, struct ittg_measured, next).run == run)
            measured = &g_array_index(present, struct ittg_measured, next++);
        if (ittg_change_kind_is_amount(kind) ? !shows(judge, facts_of(judge, side, run), kind)
                                             : !measured)
            continue;

        struct ittg_run_figure figure =
            measured ? measured->figure : ittg_amount_of_nothing(facts_of(judge, side, run), kind);
        const struct ittg_course *course = measured ? measured->course : &flat;
        g_array_append_val(figures, figure);
        if (course)
            g_ptr_array_add(judge->courses[side], (void *)course);
        path_ns += measured ? measured->path_ns : 0;
    }
    judge->path_ns[side] = path_ns / MAX(figures->len, 1);
}

/* Returns ITTG_OUTCOME_NOISE if both sides have enough runs for the measure to be judged. */
static enum ittg_change_outcome line_up(struct judge *judge, const struct ittg_measure *measure)
{
    struct ittg_runs *sides[] = {&judge->before, &judge->after};

    for (int side = 0; side < ITTG_SIDES; side++) {
        line_up_side(judge, measure, side);
        *sides[side] = (struct ittg_runs){
            (const struct ittg_run_figure *)judge->figures[side]->data, judge->figures[side]->len};
    }
    if (!judge->before.count || !judge->after.count)
        return judge->before.count ? ITTG_OUTCOME_REMOVED : ITTG_OUTCOME_ADDED;
    return ittg_noise_runs_suffice(judge->before, judge->after) ? ITTG_OUTCOME_NOISE
                                                                : ITTG_OUTCOME_TOO_FEW;
}

static enum family family_of(enum ittg_change_kind kind)
{
    if (kind == ITTG_CHANGE_OF_THREAD || kind == ITTG_CHANGE_OF_FUNCTION)
        return kind == ITTG_CHANGE_OF_THREAD ? THREADS : FUNCTIONS;
    return ittg_change_kind_is_amount(kind) ? OTHERS : DURATIONS;
}

/* An amount that is too small ever to stand out takes none of the risk. */
static bool could_stand_out(const struct judge *judge)
{
    double least_ns = judge->before.figures->least_ns;

    return !judge->before.figures->form ||
           (double)MAX(ittg_noise_value_ns(judge->before), ittg_noise_value_ns(judge->after)) >
               least_ns;
}

static void survey(struct judge *judge)
{
    g_autoptr(GArray) peers = ittg_noise_peers_new();
    unsigned tests[FAMILIES] = {0};

    for (int side = 0; side < ITTG_SIDES; side++) {
        for (guint i = 0, count = judge->measures->runs[side]->len; i < count; i++) {
            judge->has_samples |= facts_of(judge, side, i)->shows[ITTG_CHANGE_OF_FUNCTION];
            judge->frames[side] += (double)facts_of(judge, side, i)->frames / count;
            judge->frame_ns[side] += facts_of(judge, side, i)->frame_ns / count;
        }
    }
    for (GTreeNode *node = g_tree_node_first(judge->measures->by_key); node;
         node = g_tree_node_next(node)) {
        const struct ittg_measure *measure = g_tree_node_value(node);
        enum family family = family_of(measure->key.kind);
        if (line_up(judge, measure) != ITTG_OUTCOME_NOISE || !could_stand_out(judge))
            continue;
        tests[family]++;
        if (family != OTHERS && measure->key.kind != ITTG_CHANGE_OF_FRAMES)
            ittg_noise_peers_add(peers, judge->before, judge->after);
    }
    for (int family = 0; family < FAMILIES; family++)
        judge->risks[family] = family_risks[family] / MAX(tests[family], 1);
    judge->peers = ittg_noise_of_peers(peers);
}

/* ---- Judging ---- */

static void look_for_scene(const struct judge *judge, struct ittg_change *change, double risk)
{
    double growth_ns = (double)ittg_change_growth_ns(change->value_ns);
    struct ittg_courses sides[ITTG_SIDES];

    for (int side = 0; side < ITTG_SIDES; side++) {
        sides[side] =
            (struct ittg_courses){(const struct ittg_course *const *)judge->courses[side]->pdata,
                                  judge->courses[side]->len};
        if (sides[side].count < judge->figures[side]->len)
            return;
    }
    double least_ns = ittg_noise_least_margin_ns(judge->before, judge->after, risk);
    if (fabs(growth_ns) <= least_ns)
        return;

    struct ittg_scene_evidence found =
        ittg_scene_find(sides, growth_ns > 0 ? ITTG_AFTER : ITTG_BEFORE);
    if (found.excess_ns <= least_ns)
        return;

    double step = copysign(1 / (double)MAX(change->value_ns[ITTG_BEFORE], 1), growth_ns);
    double plain = change->shift.plain;
    double ordinary = 1 + step * fmin(found.excess_ns, fabs(growth_ns));
    double near = 1 + step * fmin(found.sure_ns, fabs(growth_ns)),
           far = plain * plain / fmax(near, plain / 2);
    if (ittg_shift_stands_out(change->shift) && found.share > WIDEST_SCENE)
        return;
    if (ittg_shift_stands_out(change->shift) && change->shift.basis != ITTG_BASIS_WHOLE_RUN &&
        fabs(ordinary - 1) < fabs(change->shift.ordinary - 1))
        return;
    change->shift = (struct ittg_shift){plain, ordinary, fmin(near, far), fmax(near, far),
                                        ITTG_BASIS_STATISTIC};
    change->scene = found.scene;
}

static int compare_keys(const void *left, const void *right)
{
    return ittg_figure_key_compare(left, right, NULL);
}

/* The changes must still be in the order of their keys, which are their first members. */
static const struct ittg_change *find_change(const GArray *changes, struct ittg_figure_key key)
{
    return bsearch(&key, changes->data, changes->len, sizeof(struct ittg_change), compare_keys);
}

/* Work that goes by the clock, as an audio mixer's does, is more for each frame when frames are
 * longer. So a thread that they do not wait for must have changed for each second too. */
static void allow_for_frame_rate(const struct judge *judge, struct ittg_change *change,
                                 const struct ittg_change *thread)
{
    double frames = fmax(judge->frame_ns[ITTG_AFTER], 1) / fmax(judge->frame_ns[ITTG_BEFORE], 1);

    for (int side = 0; side < ITTG_SIDES; side++) {
        if ((double)thread->path_ns[side] * ITTG_PATH_PART >= judge->frame_ns[side])
            return;
    }
    change->shift.low /= fmax(frames, 1);
    change->shift.high /= fmin(frames, 1);
}

static void judge_shift(const struct judge *judge, struct ittg_change *change,
                        const struct ittg_change *thread)
{
    enum family family = family_of(change->key.kind);
    struct ittg_noise_terms terms = {.risk = judge->risks[family]};

    if (family != OTHERS)
        terms.peers = judge->peers;
    change->shift = ittg_noise_estimate_shift(judge->before, judge->after, terms);
    look_for_scene(judge, change, terms.risk);
    if (thread)
        allow_for_frame_rate(judge, change, thread);
    if (ittg_shift_stands_out(change->shift))
        change->outcome = change->shift.low > 1 ? ITTG_OUTCOME_SLOWER : ITTG_OUTCOME_FASTER;
    else
        change->scene.found = false;
}

static struct ittg_change describe(struct judge *judge, const struct ittg_measure *measure)
{
    enum ittg_change_kind kind = measure->key.kind;
    struct ittg_change change = {measure->key, measure->key.gated,
                                 .outcome = line_up(judge, measure)};
    bool is_amount = ittg_change_kind_is_amount(kind);
    double each_run = 0;

    for (int side = 0; side < ITTG_SIDES; side++) {
        struct ittg_runs runs = side == ITTG_BEFORE ? judge->before : judge->after;
        change.value_ns[side] = runs.count ? ittg_noise_value_ns(runs) : ITTG_NO_TIME;
        change.path_ns[side] =
            is_amount && kind <= ITTG_CHANGE_OF_WAIT && kind != ITTG_CHANGE_OF_CALLER
                ? llround(fmin(judge->path_ns[side], (double)ITTG_MAX_NS))
                : ITTG_NO_TIME;
        change.runs[side] = runs.count;
        if (is_amount && runs.count)
            change.each_run_ns[side] = llround(
                fmin((double)change.value_ns[side] * judge->frames[side], (double)ITTG_MAX_NS));
        for (size_t i = 0; i < runs.count; i++)
            change.samples[side] += runs.figures[i].samples;
        each_run =
            fmax(each_run, is_amount ? judge->frames[side]
                                     : (double)change.samples[side] / (double)MAX(runs.count, 1));
    }
    change.stake_ns = fabs((double)ittg_change_growth_ns(change.value_ns)) * each_run;
    return change;
}

/* Some rows are gated only where they tell what no gated row does. */
static void decide_gate(const struct judge *judge, const GArray *earlier,
                        struct ittg_change *change)
{
    struct ittg_figure_key mean_key = ittg_frame_time_key(ITTG_STATISTIC_MEAN);
    bool is_slower = change->outcome == ITTG_OUTCOME_SLOWER;

    if (ittg_figure_key_compare(&change->key, &mean_key, NULL) == 0)
        change->gated = is_slower &&
                        !find_change(earlier, ittg_frame_time_key(ITTG_STATISTIC_MEDIAN))->fails &&
                        (change->scene.found || change->shift.basis == ITTG_BASIS_WHOLE_RUN);
    if (change->key.kind == ITTG_CHANGE_OF_FUNCTION)
        change->gated = is_slower && change->moves_thread;
    change->fails = change->gated && is_slower &&
                    fmin(change->shift.plain, change->shift.ordinary) > 1 + judge->limit_pct / 100;
}

static bool holds_half(const struct ittg_change *part, const struct ittg_change *whole)
{
    double whole_ns = (double)ittg_change_growth_ns(whole->value_ns);
    return 2 * (double)ittg_change_growth_ns(part->value_ns) * whole_ns > whole_ns * whole_ns;
}

/* Where a thread's change is spread over many functions, the innermost caller that holds half of it
 * is listed. A thread's callers come one after another. */
static void keep_best_caller(const struct judge *judge, GArray *changes,
                             const struct ittg_change *caller, const struct ittg_change *thread)
{
    struct ittg_change *last = &g_array_index(changes, struct ittg_change, changes->len - 1);

    if (!ittg_change_stands_out(caller) || !caller->moves_thread || !holds_half(caller, thread) ||
        g_hash_table_contains(judge->explained, caller->key.thread))
        return;
    if (last->key.kind != ITTG_CHANGE_OF_CALLER || last->key.thread != caller->key.thread)
        g_array_append_vals(changes, caller, 1);
    else if (caller->key.depth > last->key.depth)
        *last = *caller;
}

/* The kinds come in order, so a function's thread is judged before it. */
static void add_change(struct judge *judge, const struct ittg_measure *measure, GArray *changes)
{
    enum ittg_change_kind kind = measure->key.kind;
    struct ittg_change change = describe(judge, measure);
    const struct ittg_change *thread = kind == ITTG_CHANGE_OF_THREAD ? &change : NULL;

    /* That one side was not sampled, say, is no change in the program. */
    if (ittg_change_kind_is_amount(kind) && (!judge->before.count || !judge->after.count))
        return;
    if (kind == ITTG_CHANGE_OF_FUNCTION || kind == ITTG_CHANGE_OF_CALLER) {
        thread = find_change(changes, ittg_thread_work_key(measure->key.thread));
        change.moves_thread = holds_half(thread, &change);
    }
    if (change.outcome == ITTG_OUTCOME_NOISE)
        judge_shift(judge, &change, thread);
    decide_gate(judge, changes, &change);
    if (kind == ITTG_CHANGE_OF_FUNCTION && holds_half(&change, thread))
        g_hash_table_add(judge->explained, (void *)change.key.thread);
    if (kind == ITTG_CHANGE_OF_CALLER)
        keep_best_caller(judge, changes, &change, thread);
    else
        g_array_append_val(changes, change);
}

/* NULL unless all the side's runs agree. */
static const struct ittg_run_facts *firm_verdict(const struct judge *judge, int side)
{
    const struct ittg_run_facts *first = facts_of(judge, side, 0);

    for (guint i = 0; i < judge->measures->runs[side]->len; i++) {
        const struct ittg_run_facts *run = facts_of(judge, side, i);
        if (!run->bound || run->bound != first->bound ||
            run->critical_thread != first->critical_thread)
            return NULL;
    }
    return first;
}

/* A bound may tip over by chance, so it has changed only if some time has. */
static void add_bounds(const struct judge *judge, GArray *changes)
{
    const struct ittg_run_facts *verdicts[] = {firm_verdict(judge, ITTG_BEFORE),
                                               firm_verdict(judge, ITTG_AFTER)};
    bool any_changed = false;

    for (guint i = 0; i < changes->len; i++)
        any_changed |= ittg_change_stands_out(&g_array_index(changes, struct ittg_change, i));
    if (!any_changed || !verdicts[0] || !verdicts[1] ||
        (verdicts[0]->bound == verdicts[1]->bound &&
         verdicts[0]->critical_thread == verdicts[1]->critical_thread))
        return;
    for (int side = 0; side < ITTG_SIDES; side++) {
        struct ittg_change change = {
            {ITTG_CHANGE_OF_BOUND, .name = verdicts[side]->bound,
             .thread = verdicts[side]->critical_thread},
            .outcome = side == ITTG_BEFORE ? ITTG_OUTCOME_REMOVED : ITTG_OUTCOME_ADDED,
            .value_ns = {ITTG_NO_TIME, ITTG_NO_TIME},
            .path_ns = {ITTG_NO_TIME, ITTG_NO_TIME},
        };
        change.samples[side] = judge->measures->runs[side]->len;
        g_array_append_val(changes, change);
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct ittg_change *a = left, *b = right;

    if (a->key.kind == ITTG_CHANGE_OF_FRAMES || b->key.kind == ITTG_CHANGE_OF_FRAMES)
        return ITTG_BY(key.kind);
    return -ITTG_BY(fails) ?: ITTG_BY(outcome) ?: -ITTG_BY(stake_ns);
}

GArray *ittg_comparison_changes(const struct ittg_comparison *comparison, double limit_pct)
{
    GArray *changes = g_array_new(false, false, sizeof(struct ittg_change));
    struct judge judge = {&comparison->measures, .limit_pct = limit_pct};

    for (int side = 0; side < ITTG_SIDES; side++) {
        judge.figures[side] = g_array_new(false, false, sizeof(struct ittg_run_figure));
        judge.courses[side] = g_ptr_array_new();
    }
    judge.explained = g_hash_table_new(NULL, NULL);
    survey(&judge);
    for (GTreeNode *node = g_tree_node_first(judge.measures->by_key); node;
         node = g_tree_node_next(node))
        add_change(&judge, g_tree_node_value(node), changes);
    add_bounds(&judge, changes);
    g_hash_table_unref(judge.explained);
    for (int side = 0; side < ITTG_SIDES; side++) {
        g_array_unref(judge.figures[side]);
        g_ptr_array_unref(judge.courses[side]);
    }
    g_array_sort(changes, compare_changes); /* Stable, so ties stay in the order of their names. */
    return changes;
}

#include "apps/itt-trace/compare_findings.h"

#include "analysis/compare/change_table.h"
#include "util/order.h"

#include <math.h>

#define MOST_FINDINGS 5 /* Besides failures, hitches and the bound. */
#define NAME_WIDTH 60

/* Hitches that may be chance are still worth a word if each run has this much more or less. */
#define NOTABLE_HITCHES_NS 50e6

#define DURATION(ns) ittg_format_duration(ns).text
#define FOR_EACH_CHANGE(change, changes)                                                      \
    for (const struct ittg_change *(change) = (const struct ittg_change *)(changes)->data;    \
         (change) && (change) < (const struct ittg_change *)(changes)->data + (changes)->len; \
         (change)++)

struct findings {
    const GArray *changes;
    const struct ittg_change *frames; /* NULL if they did not change. */
    GPtrArray *sentences;
    int64_t work_growth_ns; /* The largest change of work for each frame that was told. */
};

struct ittg_short_text ittg_compare_format_ratio(double ratio)
{
    struct ittg_short_text result;

    if (ratio >= 10)
        g_snprintf(result.text, sizeof(result.text), "x%.0f", ratio);
    else
        g_snprintf(result.text, sizeof(result.text), "%+.1f%%", 100 * (ratio - 1));
    return result;
}

static bool is_frame_time(const struct ittg_change *change)
{
    return change->key.kind == ITTG_CHANGE_OF_FRAMES &&
           (change->key.gated || change->key.statistic == ITTG_STATISTIC_MEAN);
}

const struct ittg_change *ittg_compare_change_of_frames(const GArray *changes)
{
    FOR_EACH_CHANGE (change, changes) {
        if (is_frame_time(change) && ittg_change_stands_out(change))
            return change;
    }
    return NULL;
}

static int64_t growth_of(const struct ittg_change *change)
{
    return ittg_change_growth_ns(change->value_ns);
}

/* Whether it goes the same way as the whole, and at least that share as far. */
static bool accounts_for(int64_t part_ns, int64_t whole_ns, double share)
{
    return whole_ns && (double)part_ns / (double)whole_ns >= share;
}

/* ---- Phrases ---- */

static void add_quoted(GString *text, const char *before, const char *name)
{
    g_string_append_printf(text, "%s\"", before);
    g_string_append_c(ittg_text_append_name(text, name, NAME_WIDTH), '"');
}

static void add_times(GString *text, const int64_t ns[ITTG_SIDES])
{
    g_string_append_printf(text, "%s to %s",
                           ns[ITTG_BEFORE] ? DURATION(ns[ITTG_BEFORE]) : "nothing",
                           ns[ITTG_AFTER] ? DURATION(ns[ITTG_AFTER]) : "nothing");
}

static void add_change(GString *text, const struct ittg_change *change)
{
    const struct ittg_scene *scene = &change->scene;

    g_string_append(text, " went from ");
    add_times(text, change->value_ns);
    if (ittg_change_kind_is_amount(change->key.kind))
        g_string_append(text, " a frame");
    if (ittg_change_has_ratio(change))
        g_string_append_printf(text, " (%s)", ittg_compare_format_ratio(change->shift.plain).text);
    if (!scene->found)
        return;
    if (scene->frames.last == SIZE_MAX)
        g_string_append(text, ", and in one part of the run from ");
    else
        g_string_append_printf(text, ", and in frames %zu-%zu from ", scene->frames.first,
                               scene->frames.last);
    add_times(text, scene->value_ns);
}

/* ---- Sentences ---- */

static void tell_duration(GString *text, const struct ittg_change *change)
{
    if (change->key.kind == ITTG_CHANGE_OF_FRAMES) {
        g_string_append_printf(text, "The %s %s%s", ittg_statistic_name(change->key.statistic),
                               change->key.name, is_frame_time(change) ? "" : " time");
    } else {
        g_string_append_printf(text, "The %s", ittg_change_kind_name(change->key.kind));
        add_quoted(text, " ", change->key.name);
    }
    add_change(text, change);
}

static bool is_function(const struct ittg_change *change)
{
    return change->key.kind == ITTG_CHANGE_OF_FUNCTION || change->key.kind == ITTG_CHANGE_OF_CALLER;
}

static bool is_function_of(const struct ittg_change *change, const struct ittg_change *thread)
{
    return is_function(change) && change->key.thread == thread->key.thread;
}

/* The thread's change is beyond noise, so less evidence will do to say where most of it lies. */
static void add_likely_function(GString *text, const GArray *changes,
                                const struct ittg_change *thread)
{
    const struct ittg_change *largest = NULL;

    FOR_EACH_CHANGE (change, changes) {
        if (is_function_of(change, thread) &&
            accounts_for(growth_of(change), growth_of(thread), 0.5) &&
            (!largest || change->stake_ns > largest->stake_ns))
            largest = change;
    }
    if (!largest)
        return;
    add_quoted(text, ", most likely in ", largest->key.name);
    g_string_append(text, " (");
    add_times(text, largest->value_ns);
    g_string_append_c(text, ')');
}

static void add_place_on_path(GString *text, const struct ittg_change *change)
{
    const int64_t *path_ns = change->path_ns, *value_ns = change->value_ns;

    if (accounts_for(ittg_change_growth_ns(path_ns), growth_of(change), 0.5))
        g_string_append(text, ", on the critical path");
    else if (!accounts_for(path_ns[ITTG_BEFORE], value_ns[ITTG_BEFORE], 0.1) &&
             !accounts_for(path_ns[ITTG_AFTER], value_ns[ITTG_AFTER], 0.1))
        g_string_append(text, ", off the critical path");
}

static void tell_function(GString *text, const struct ittg_change *change)
{
    add_quoted(text, "The function ", change->key.name);
    add_quoted(text, " on thread ", change->key.thread->name);
    if (change->key.kind == ITTG_CHANGE_OF_CALLER)
        g_string_append(text, ", with what it calls,");
    add_change(text, change);
    if (change->key.kind == ITTG_CHANGE_OF_FUNCTION)
        add_place_on_path(text, change);
}

static bool is_telling_function(const struct ittg_change *change)
{
    return is_function(change) && ittg_change_stands_out(change) && change->moves_thread;
}

static void tell_thread(GString *text, const GArray *changes, const struct ittg_change *thread)
{
    bool has_function = false;

    add_quoted(text, "The work of thread ", thread->key.thread->name);
    add_change(text, thread);
    FOR_EACH_CHANGE (change, changes)
        has_function |= is_function_of(change, thread) && is_telling_function(change);
    add_place_on_path(text, thread);
    if (!has_function)
        add_likely_function(text, changes, thread);
}

static void tell_wait(GString *text, const char *start, const struct ittg_change *change)
{
    add_quoted(text, start, change->key.name);
    add_quoted(text, " of thread ", change->key.thread->name);
    add_change(text, change);
}

static void finish(struct findings *findings, GString *text)
{
    g_ptr_array_add(findings->sentences, g_string_free(g_string_append_c(text, '.'), false));
}

static void tell(struct findings *findings, const struct ittg_change *change)
{
    GString *text = g_string_new(NULL);
    enum ittg_change_kind kind = change->key.kind;

    if (kind == ITTG_CHANGE_OF_THREAD)
        tell_thread(text, findings->changes, change);
    else if (is_function(change))
        tell_function(text, change);
    else if (kind == ITTG_CHANGE_OF_WAIT)
        tell_wait(text, "The wait ", change);
    else
        tell_duration(text, change);
    finish(findings, text);

    bool is_work = kind == ITTG_CHANGE_OF_THREAD || kind == ITTG_CHANGE_OF_FUNCTION ||
                   (kind == ITTG_CHANGE_OF_FRAMES && !is_frame_time(change));
    if (is_work && llabs(growth_of(change)) > llabs(findings->work_growth_ns))
        findings->work_growth_ns = growth_of(change);
}

/* Most waits only follow from work elsewhere, and a limiter's from the frame's own. */
static bool is_telling_wait(const struct findings *findings, const struct ittg_change *change)
{
    return accounts_for(ittg_change_growth_ns(change->path_ns), growth_of(change), 0.5) &&
           (!change->key.fills_frames ||
            (findings->frames && accounts_for(growth_of(change), growth_of(findings->frames), 0)));
}

static bool matters(const struct findings *findings, const struct ittg_change *change)
{
    if (!ittg_change_stands_out(change))
        return false;
    switch (change->key.kind) {
    case ITTG_CHANGE_OF_FRAMES:
        return !is_frame_time(change) || change == findings->frames;
    case ITTG_CHANGE_OF_FUNCTION:
    case ITTG_CHANGE_OF_CALLER:
        return is_telling_function(change);
    case ITTG_CHANGE_OF_WAIT:
        return is_telling_wait(findings, change);
    default:
        return change->key.kind < ITTG_CHANGE_OF_HITCHES;
    }
}

static void tell_spare_time(struct findings *findings)
{
    FOR_EACH_CHANGE (change, findings->changes) {
        if (change->key.fills_frames &&
            accounts_for(-ittg_change_growth_ns(change->path_ns), findings->work_growth_ns, 0.5)) {
            GString *text = g_string_new(NULL);
            tell_wait(text, "Frames keep their pace, since the wait ", change);
            finish(findings, text);
            return;
        }
    }
}

static void add_hitch_count(GString *text, const struct ittg_change *hitches, int side)
{
    double runs = hitches->runs[side];

    if (!hitches->samples[side])
        g_string_append(text, "none");
    else
        g_string_append_printf(text, "%g (%s)",
                               round(10 * (double)hitches->samples[side] / runs) / 10,
                               DURATION(hitches->each_run_ns[side]));
}

static void tell_hitches(struct findings *findings)
{
    const struct ittg_change *all = NULL, *cause = NULL;

    FOR_EACH_CHANGE (change, findings->changes) {
        if (change->key.kind == ITTG_CHANGE_OF_HITCHES)
            all = change;
    }
    if (!all)
        return;
    FOR_EACH_CHANGE (change, findings->changes) {
        if (change->key.kind == ITTG_CHANGE_OF_HITCH_CAUSE &&
            accounts_for(growth_of(change), growth_of(all), 0.5) &&
            (!cause || change->stake_ns > cause->stake_ns))
            cause = change;
    }
    bool is_sure = ittg_change_stands_out(all) || (cause && ittg_change_stands_out(cause));
    bool is_notable = cause && MIN(all->stake_ns, cause->stake_ns) >= NOTABLE_HITCHES_NS &&
                      fabs(log(all->shift.plain)) >= G_LN2;
    if (!is_sure && !is_notable)
        return;

    GString *text = g_string_new("Hitches in a run went from ");
    add_hitch_count(text, all, ITTG_BEFORE);
    g_string_append(text, " to ");
    add_hitch_count(text, all, ITTG_AFTER);
    if (cause)
        add_quoted(text, "; most of the change is ", cause->key.name);
    if (cause && cause->key.thread)
        add_quoted(text, " on thread ", cause->key.thread->name);
    if (!is_sure)
        g_string_append(text, ". So few may be chance");
    finish(findings, text);
}

static void tell_bound(struct findings *findings)
{
    const struct ittg_change *bounds[ITTG_SIDES] = {NULL};

    FOR_EACH_CHANGE (change, findings->changes) {
        if (change->key.kind == ITTG_CHANGE_OF_BOUND)
            bounds[change->outcome == ITTG_OUTCOME_ADDED] = change;
    }
    if (!bounds[ITTG_BEFORE] || !bounds[ITTG_AFTER])
        return;

    GString *text = g_string_new("The bound went");
    for (int side = 0; side < ITTG_SIDES; side++) {
        g_string_append_printf(text, " %s %s", side ? "to" : "from", bounds[side]->key.name);
        if (bounds[side]->key.thread)
            add_quoted(text, " on thread ", bounds[side]->key.thread->name);
    }
    finish(findings, text);
}

static int compare_stakes(const void *left, const void *right)
{
    const struct ittg_change *a = *(const struct ittg_change *const *)left;
    const struct ittg_change *b = *(const struct ittg_change *const *)right;

    /* A thread goes before its functions, though samples may give one of them more. */
    double a_ns = a->stake_ns * (1 + (a->key.kind == ITTG_CHANGE_OF_THREAD));
    double b_ns = b->stake_ns * (1 + (b->key.kind == ITTG_CHANGE_OF_THREAD));
    return ITTG_COMPARE(b->fails, a->fails)
               ?: ITTG_COMPARE(is_frame_time(b), is_frame_time(a)) ?: ITTG_COMPARE(b_ns, a_ns);
}

GPtrArray *ittg_compare_findings(const GArray *changes)
{
    struct findings findings = {changes, ittg_compare_change_of_frames(changes),
                                .sentences = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();

    FOR_EACH_CHANGE (change, changes) {
        if (change->fails || matters(&findings, change))
            g_ptr_array_add(chosen, (void *)change);
    }
    g_ptr_array_sort(chosen, compare_stakes);
    for (guint i = 0; i < chosen->len; i++) {
        const struct ittg_change *change = chosen->pdata[i];
        if (change->fails || i < MOST_FINDINGS)
            tell(&findings, change);
    }
    if (!findings.frames)
        tell_spare_time(&findings);
    tell_hitches(&findings);
    tell_bound(&findings);
    return findings.sentences;
}

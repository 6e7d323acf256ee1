#include "analysis/compare/amounts.h"

#include "analysis/answers/explainer.h"
#include "analysis/compare/thread_work.h"

#include <math.h>

/* The worst hitches are explained one by one. Evenly spread ones stand for the rest. */
#define WORST_HITCHES 12
#define OTHER_HITCHES 20

#define SAMPLED_PART 10 /* Work that rests on samples for more than this part errs as they do. */

/* What two runs may differ by in any amount, as a part of the frame. Samples come at the kernel's
 * ticks, and a paced frame can keep step with those, which favours some of its functions. */
static const double least_shares[ITTG_CHANGE_KINDS] = {
    [ITTG_CHANGE_OF_THREAD] = 0.003,   [ITTG_CHANGE_OF_FUNCTION] = 0.01,
    [ITTG_CHANGE_OF_CALLER] = 0.01,    [ITTG_CHANGE_OF_WAIT] = 0.01,
    [ITTG_CHANGE_OF_HITCHES] = 0.0002, [ITTG_CHANGE_OF_HITCH_CAUSE] = 0.0002,
};

/* ---- Hitches and the bound ---- */

static double excess_of(const struct ittg_hitch *hitch)
{
    return (double)(hitch->duration_ns - hitch->typical_ns);
}

/* The hitch stands for `weight` of them. */
static void add_hitch_cause(struct ittg_tallies *tallies, const struct ittg_explainer *explainer,
                            const struct ittg_hitch *hitch, size_t weight, struct ittg_tally *all)
{
    const struct ittg_added_run *run = tallies->run;
    struct ittg_cause cause = ittg_hitch_explain(explainer, run->selection->series, hitch).cause;
    double ns = (double)weight * excess_of(hitch);

    if (cause.kind == ITTG_CAUSE_PREEMPTION) {
        all->crowded_ns += ns;
    } else if (cause.kind) {
        struct ittg_tally *tally = ittg_tally_of(
            tallies, (struct ittg_figure_key){
                         ITTG_CHANGE_OF_HITCH_CAUSE,
                         .name = ittg_lasting_hitch_cause(&tallies->names, &cause),
                         .thread = ittg_lasting_thread(&tallies->names, cause.step.actor)});
        size_t slice = ittg_slices_of_frame(&run->slices, hitch->index);
        ittg_tally_add_event(tally, slice, ns);
        tally->events += weight - 1;
        tally->crowded_ns += ns - ns / run->slices.crowding[slice];
    }
}

static void add_hitches(struct ittg_tallies *tallies, const struct ittg_explainer *explainer)
{
    struct ittg_added_run *run = tallies->run;
    g_autoptr(GArray) found = ittg_hitches_find(run->selection);
    struct ittg_tally *all =
        ittg_tally_of(tallies, (struct ittg_figure_key){ITTG_CHANGE_OF_HITCHES, .name = "hitches"});
    size_t stride = (found->len - MIN(found->len, WORST_HITCHES)) / OTHER_HITCHES + 1;

    g_array_sort(found, ittg_hitch_compare);
    for (size_t i = 0; i < found->len; i++) {
        const struct ittg_hitch *hitch = &g_array_index(found, struct ittg_hitch, i);
        ittg_tally_add_event(all, ittg_slices_of_frame(&run->slices, hitch->index),
                             excess_of(hitch));
        if (i < WORST_HITCHES)
            add_hitch_cause(tallies, explainer, hitch, 1, all);
        else if ((i - WORST_HITCHES) % stride == 0)
            add_hitch_cause(tallies, explainer, hitch, MIN(stride, found->len - i), all);
    }
    run->facts.shows[ITTG_CHANGE_OF_HITCHES] = run->facts.shows[ITTG_CHANGE_OF_HITCH_CAUSE] = true;
}

/* A verdict that waiting for a core may have decided says nothing of the program. */
static void add_bound(struct ittg_tallies *tallies, const struct ittg_explainer *explainer)
{
    struct ittg_added_run *run = tallies->run;
    struct ittg_pacing pacing = ittg_pacing_of(explainer->meter, run->selection);

    if (pacing.judgement.bound && !ittg_judgement_is_mixed(&pacing.judgement)) {
        run->facts.bound = ittg_bound_name(pacing.typical.bound);
        if (pacing.typical.bound == ITTG_BOUND_CPU &&
            pacing.typical.critical_thread != ITTG_NO_INDEX)
            run->facts.critical_thread =
                ittg_lasting_thread(&tallies->names, pacing.typical.critical_thread);
    }
    ittg_pacing_clear(&pacing);
}

/* ---- Figures ---- */

static struct ittg_amount amount_in(const struct ittg_run_facts *run, enum ittg_change_kind kind)
{
    return (struct ittg_amount){.least_ns = least_shares[kind] * run->frame_ns,
                                .is_rare = kind >= ITTG_CHANGE_OF_HITCHES};
}

struct ittg_run_figure ittg_amount_of_nothing(const struct ittg_run_facts *run,
                                              enum ittg_change_kind kind)
{
    struct ittg_amount amount = amount_in(run, kind);

    amount.slice_count = MIN(run->frames, ITTG_STRETCHES);
    amount.slice_frames = (size_t[ITTG_STRETCHES]){1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    amount.slices_ns = (double[ITTG_STRETCHES]){0};
    return ittg_noise_summarise_amount(&amount);
}

static struct ittg_course *course_of(const struct ittg_slices *slices,
                                     const struct ittg_tally *tally)
{
    struct ittg_course *course = g_new(struct ittg_course, 1);
    double total_ns = ittg_slices_sum(slices, tally->slices_ns);

    *course = (struct ittg_course){slices->frame_count, true,
                                   .sample_ns = tally->squares / fmax(total_ns, 1)};
    for (size_t i = 0; i < ITTG_SLICES; i++) {
        size_t slice = i * slices->count / ITTG_SLICES;
        double ns = tally->slices_ns[slice] / (double)slices->frames[slice];
        course->value_ns[i] = (float)ns;
        course->sure_ns[i] =
            (float)(tally->crowded_ns > 0 ? ittg_slices_sure_ns(slices, slice, ns) : ns);
    }
    for (size_t i = 0; i <= ITTG_SLICES; i++)
        course->frames[i] = (uint32_t)(slices->first_frame + slices->frame_count * i / ITTG_SLICES);
    return course;
}

/* A thread that never rests, and that the frames do not wait for, takes whatever time there is. One
 * that has no samples may be spinning, and then does too. */
static double time_denied_ns(const struct ittg_tallies *tallies, const struct ittg_tally *tally)
{
    const struct ittg_added_run *run = tallies->run;
    struct ittg_figure_key key = ittg_thread_work_key(tally->key.thread);
    const struct ittg_tally *thread = g_hash_table_lookup(tallies->all, &key);
    bool sets_rate = thread->path_ns * ITTG_PATH_PART >= run->slices.total_ns;
    bool is_steady = sets_rate && run->facts.shows[ITTG_CHANGE_OF_FUNCTION];

    return fmax(thread->shortfall_ns, is_steady ? 0 : thread->restless_ns) *
           ittg_slices_sum(&run->slices, tally->slices_ns) /
           fmax(ittg_slices_sum(&run->slices, thread->slices_ns), 1);
}

static void add_figure(const struct ittg_tallies *tallies, struct ittg_tally *tally)
{
    const struct ittg_added_run *run = tallies->run;
    const struct ittg_slices *slices = &run->slices;
    enum ittg_change_kind kind = tally->key.kind;
    struct ittg_amount amount = amount_in(&run->facts, kind);

    amount.slice_count = slices->count;
    amount.slice_frames = slices->frames;
    amount.slices_ns = tally->slices_ns;
    amount.events = tally->events;
    amount.squares = tally->squares;
    if (tally->sampled_ns * SAMPLED_PART > ittg_slices_sum(slices, tally->slices_ns))
        amount.least_ns = amount_in(&run->facts, ITTG_CHANGE_OF_FUNCTION).least_ns;
    if (kind < ITTG_CHANGE_OF_WAIT)
        tally->crowded_ns = time_denied_ns(tallies, tally);

    struct ittg_measured measured = {ittg_noise_summarise_amount(&amount),
                                     .path_ns = tally->path_ns / (double)slices->frame_count};
    measured.figure.slowdown = tally->crowded_ns / (double)slices->frame_count;
    if (!amount.is_rare && !tally->key.fills_frames &&
        slices->frame_count >= ITTG_SCENE_LEAST_SAMPLES)
        measured.course = course_of(slices, tally);
    ittg_measures_add(run, tally->key, measured);
}

void ittg_amounts_measure(struct ittg_added_run *run)
{
    struct ittg_explainer explainer = ittg_explainer_new(run->graph->timeline);
    struct ittg_tallies tallies = ittg_tallies_new(run);
    GHashTableIter each;
    void *tally;

    run->facts.frames = run->slices.frame_count;
    run->facts.frame_ns = run->slices.total_ns / (double)run->slices.frame_count;
    ittg_thread_work_tally(&tallies);
    run->facts.shows[ITTG_CHANGE_OF_CALLER] = run->facts.shows[ITTG_CHANGE_OF_FUNCTION];
    add_hitches(&tallies, &explainer);
    add_bound(&tallies, &explainer);

    g_hash_table_iter_init(&each, tallies.all);
    while (g_hash_table_iter_next(&each, &tally, NULL)) {
        if (((struct ittg_tally *)tally)->events)
            add_figure(&tallies, tally);
    }
    ittg_tallies_clear(&tallies);
    ittg_explainer_clear(&explainer);
}

#include "analysis/causal/experiments.h"

#include "analysis/experiments.h"
#include "analysis/noise.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

/* Fewer experiments than this say too little about their own noise. */
#define LEAST_EXPERIMENTS 3
#define RISK 0.05
#define NORMAL_LIMIT 1.96

/* A smaller phase correction is more likely the machine's noise, and only widens the error. */
#define LEAST_PHASE_EFFECT 0.1

/* With more freedom than this, Student's limit hardly changes. */
#define AMPLE_FREEDOM 1000u

struct pool {
    const struct ittg_experiment *first, *end;
    double plain_ns, plain_visits, sped_up_ns, sped_up_visits, running_ns, elapsed_ns;
};

struct pooling {
    struct ittg_causal *causal;
    GArray *targets; /* Sorted. */
    double gpu_idle_share;
    unsigned thin_curves;
};

typedef int comparison(const struct ittg_experiment *a, const struct ittg_experiment *b);

static int compare_curves(const struct ittg_experiment *a, const struct ittg_experiment *b)
{
    return ITTG_COMPARE(a->record.point_kind, b->record.point_kind)
               ?: strcmp(a->point, b->point)
                  ?: ITTG_COMPARE(a->record.target_kind, b->record.target_kind)
                     ?: strcmp(a->target, b->target);
}

static int compare_speedups(const struct ittg_experiment *a, const struct ittg_experiment *b)
{
    return compare_curves(a, b) ?: ITTG_COMPARE(a->record.speedup_pct, b->record.speedup_pct);
}

ITTG_DEFINE_ORDER(compare_targets, struct ittg_experiment_target,
                  ITTG_BY(record.kind) ?: ITTG_BY_TEXT(name))

/* The experiments from `first` on that are equal to it. */
static struct pool pool_from(const struct ittg_experiment *first, const struct ittg_experiment *end,
                             comparison *compare)
{
    struct pool pool = {.first = first, .end = first};

    for (; pool.end < end && compare(first, pool.end) == 0; pool.end++) {
        const struct ittg_experiment_record *record = &pool.end->record;
        pool.plain_ns += (double)record->plain.total_ns;
        pool.plain_visits += (double)record->plain.count;
        pool.sped_up_ns += (double)record->sped_up.total_ns;
        pool.sped_up_visits += (double)record->sped_up.count;
        pool.running_ns += (double)record->presence.running_ns;
        pool.elapsed_ns += (double)record->presence.elapsed_ns;
    }
    return pool;
}

static uint64_t whole_count(double count)
{
    return (uint64_t)MIN(count, (double)(INT64_MAX / 2));
}

/* The gain is one less a ratio of two times per visit. Its variance comes from the experiments'
 * first-order effects on that ratio, in which what both halves of one share cancels. */
static struct ittg_estimate estimate_of(const struct pool *pool)
{
    double plain = pool->plain_ns / pool->plain_visits;
    double sped_up = pool->sped_up_ns / pool->sped_up_visits, squares = 0;
    double count = (double)(pool->end - pool->first);

    for (const struct ittg_experiment *each = pool->first; each < pool->end; each++) {
        const struct ittg_visits *without = &each->record.plain, *with = &each->record.sped_up;
        double on_plain =
            ((double)without->total_ns - plain * (double)without->count) / pool->plain_visits;
        double on_sped_up =
            ((double)with->total_ns - sped_up * (double)with->count) / pool->sped_up_visits;
        squares += pow((on_sped_up - sped_up / plain * on_plain) / plain, 2);
    }
    double limit = ittg_noise_student_limit(RISK, (unsigned)MIN(count - 1, AMPLE_FREEDOM));
    return (struct ittg_estimate){.speedup_pct = pool->first->record.speedup_pct,
                                  .gain_pct = 100 * (1 - sped_up / plain),
                                  .error_pct = 100 * limit * sqrt(squares * count / (count - 1)),
                                  .visits = whole_count(pool->sped_up_visits)};
}

/* Phase correction: a target may have run more in its own experiments than in the whole run. */
static void correct_for_phases(struct ittg_estimate *estimate, const struct pool *curve,
                               const struct ittg_target_record *whole)
{
    if (curve->running_ns > 0 && whole->presence.elapsed_ns) {
        double factor = (double)whole->presence.running_ns / (double)whole->presence.elapsed_ns *
                        curve->elapsed_ns / curve->running_ns;
        if (fabs(factor - 1) < LEAST_PHASE_EFFECT) {
            estimate->error_pct = hypot(estimate->error_pct, (factor - 1) * estimate->gain_pct);
        } else {
            estimate->gain_pct *= factor;
            estimate->error_pct *= factor;
        }
    }
    estimate->error_pct =
        hypot(estimate->error_pct, NORMAL_LIMIT * estimate->gain_pct * whole->error_ppm / 1e6);
}

static struct ittg_curve *add_curve(struct ittg_causal *causal, const struct pool *all)
{
    const struct ittg_curve like = {
        .point = all->first->point,
        .point_kind = all->first->record.point_kind,
        .name = all->first->target,
        .kind = all->first->record.target_kind,
        .method = ITTG_METHOD_EXPERIMENT,
        .baseline_ns = MIN(all->plain_ns / all->plain_visits, (double)(INT64_MAX / 2)),
    };
    return ittg_causal_add_curve(causal, &like, whole_count(all->plain_visits));
}

static void pool_curve(struct pooling *pooling, const struct pool *all)
{
    const struct ittg_experiment *first = all->first;
    struct ittg_experiment_target key = {.record.kind = first->record.target_kind,
                                         .name = first->target};
    bool is_latency = first->record.point_kind == ITTG_RECORDED_LATENCY;
    struct ittg_curve *curve = NULL;
    guint found;
    bool has_target = g_array_binary_search(pooling->targets, &key, compare_targets, &found);

    for (struct pool pool = {.end = first}; pool.end < all->end;) {
        pool = pool_from(pool.end, all->end, compare_speedups);
        if (pool.end - pool.first < LEAST_EXPERIMENTS || pool.plain_ns <= 0)
            continue;
        struct ittg_estimate estimate = estimate_of(&pool);
        if (has_target)
            correct_for_phases(
                &estimate, all,
                &g_array_index(pooling->targets, struct ittg_experiment_target, found).record);
        estimate.gain_pct =
            MIN(estimate.gain_pct, 100 * (is_latency ? 1 : pooling->gpu_idle_share));
        curve = curve ?: add_curve(pooling->causal, all);
        g_array_append_val(curve->estimates, estimate);
    }
    pooling->thin_curves += !curve;
}

bool *ittg_causal_undelayed_frames(const struct ittg_series *series, const GArray *delays)
{
    const struct ittg_delay *all = (const struct ittg_delay *)delays->data;
    bool *flags = g_new(bool, series->frame_count);

    for (size_t f = 0, next = 0; f < series->frame_count; f++) {
        while (next < delays->len && all[next].end_ns <= series->frames[f].begin_ns)
            next++;
        flags[f] = next == delays->len || all[next].begin_ns >= series->frames[f].end_ns;
    }
    return flags;
}

/* A GPU does not pause, so experiments cannot see that frames would come to wait for it. */
static double gpu_idle_share(const struct ittg_series *series, const GArray *delays)
{
    bool *undelayed = series ? ittg_causal_undelayed_frames(series, delays) : NULL;
    double busy_ns = 0, all_ns = 0;

    for (size_t i = series ? series->starts_up : 0; series && i < series->frame_count; i++) {
        const struct ittg_frame *frame = &series->frames[i];
        if (frame->gpu_sure_ns == ITTG_NO_TIME || !undelayed[i])
            continue;
        busy_ns += (double)frame->gpu_sure_ns;
        all_ns += (double)(frame->end_ns - frame->begin_ns);
    }
    g_free(undelayed);
    return all_ns > 0 ? MAX(1 - busy_ns / all_ns, 0) : 1;
}

static GArray *select_experiments(const GArray *all, const struct ittg_selection *selection)
{
    GArray *kept = g_array_new(false, false, sizeof(struct ittg_experiment));

    for (guint i = 0; i < all->len; i++) {
        const struct ittg_experiment *each = &g_array_index(all, struct ittg_experiment, i);
        if (!selection->narrowed ||
            ittg_selection_holds(selection, ittg_stored_ns(each->record.end_ns)))
            g_array_append_val(kept, *each);
    }
    g_array_sort(kept, (GCompareFunc)compare_speedups);
    return kept;
}

void ittg_causal_add_experiments(struct ittg_causal *causal, const struct ittg_timeline *timeline,
                                 const struct ittg_selection *selection)
{
    const struct ittg_experiments *recorded = timeline->experiments;
    if (!recorded)
        return;

    g_autoptr(GArray) experiments = select_experiments(recorded->experiments, selection);
    g_autoptr(GArray) targets = g_array_copy(recorded->targets);
    struct pooling pooling = {causal, targets, gpu_idle_share(selection->series, recorded->delays),
                              0};
    g_array_sort(targets, compare_targets);
    for (guint done = 0; done < experiments->len;) {
        const struct ittg_experiment *all = (const struct ittg_experiment *)experiments->data;
        struct pool curve = pool_from(all + done, all + experiments->len, compare_curves);
        pool_curve(&pooling, &curve);
        done = (guint)(curve.end - all);
    }

    for (guint i = 0; i < recorded->advice->len; i++)
        ittg_causal_add_reason(causal, "%s", (const char *)recorded->advice->pdata[i]);
    if (pooling.thin_curves || (!experiments->len && !recorded->advice->len))
        ittg_causal_add_reason(
            causal,
            "Targets with fewer than %d experiments at one speed-up are left out. "
            "Run the program for longer, or with --repeat or --target.",
            LEAST_EXPERIMENTS);
}

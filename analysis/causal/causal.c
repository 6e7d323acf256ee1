#include "analysis/causal/causal.h"

#include "util/order.h"

#include <math.h>
#include <stdlib.h>

const char *ittg_curve_kind_name(enum ittg_curve_kind kind)
{
    static const char *const names[] = {"task", "function", "line", "gpu"};
    return names[kind];
}

const char *ittg_causal_method_name(enum ittg_causal_method method)
{
    return method == ITTG_METHOD_REPLAY ? "replay" : "experiment";
}

static void free_curve(void *data)
{
    struct ittg_curve *curve = data;

    g_array_unref(curve->estimates);
    g_free(curve);
}

struct ittg_causal *ittg_causal_new(void)
{
    struct ittg_causal *causal = g_new(struct ittg_causal, 1);

    causal->curves = g_ptr_array_new_with_free_func(free_curve);
    causal->too_unsure = g_ptr_array_new_with_free_func(free_curve);
    causal->reasons = g_ptr_array_new_with_free_func(g_free);
    causal->texts = g_string_chunk_new(4096);
    return causal;
}

void ittg_causal_free(struct ittg_causal *causal)
{
    if (!causal)
        return;
    g_ptr_array_unref(causal->curves);
    g_ptr_array_unref(causal->too_unsure);
    g_ptr_array_unref(causal->reasons);
    g_string_chunk_free(causal->texts);
    g_free(causal);
}

struct ittg_curve *ittg_causal_add_curve(struct ittg_causal *causal, const struct ittg_curve *like,
                                         uint64_t visits)
{
    struct ittg_curve *curve = g_memdup2(like, sizeof(*like));
    const struct ittg_estimate origin = {.visits = visits};

    curve->point = g_string_chunk_insert_const(causal->texts, like->point);
    curve->name = g_string_chunk_insert_const(causal->texts, like->name);
    curve->ranked_pct = ITTG_HEADLINE_PCT;
    curve->estimates = g_array_new(false, false, sizeof(struct ittg_estimate));
    g_array_append_val(curve->estimates, origin);
    g_ptr_array_add(causal->curves, curve);
    return curve;
}

void ittg_causal_add_reason(struct ittg_causal *causal, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(causal->reasons, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static const struct ittg_estimate *estimate_of(const struct ittg_curve *curve, guint index)
{
    return &g_array_index(curve->estimates, struct ittg_estimate, index);
}

static double last_speedup_pct(const struct ittg_curve *curve)
{
    return estimate_of(curve, curve->estimates->len - 1)->speedup_pct;
}

struct ittg_estimate ittg_curve_headline(const struct ittg_curve *curve)
{
    const struct ittg_estimate *nearest = estimate_of(curve, curve->estimates->len - 1);

    for (guint e = curve->estimates->len - 1; e > 0; e--) {
        if (fabs(estimate_of(curve, e)->speedup_pct - curve->ranked_pct) <=
            fabs(nearest->speedup_pct - curve->ranked_pct))
            nearest = estimate_of(curve, e);
    }
    return *nearest;
}

struct ittg_estimate ittg_curve_at(const struct ittg_curve *curve, double speedup_pct)
{
    const struct ittg_estimate *above = estimate_of(curve, 0);

    speedup_pct = MIN(speedup_pct, last_speedup_pct(curve));
    while (above->speedup_pct < speedup_pct)
        above++;
    if (above->speedup_pct == speedup_pct)
        return *above;

    const struct ittg_estimate *below = above - 1;
    double share = (speedup_pct - below->speedup_pct) / (above->speedup_pct - below->speedup_pct);
    return (struct ittg_estimate){
        .speedup_pct = speedup_pct,
        .gain_pct = below->gain_pct + share * (above->gain_pct - below->gain_pct),
        .error_pct = below->error_pct + share * (above->error_pct - below->error_pct),
        .visits = below->visits + above->visits,
    };
}

/* ---- Ranking ---- */

/* Points' names are interned, so their addresses can be the keys. */
static int compare_points(const void *left, const void *right, void *point_order)
{
    const struct ittg_curve *a = *(struct ittg_curve *const *)left;
    const struct ittg_curve *b = *(struct ittg_curve *const *)right;

    return ITTG_COMPARE(GPOINTER_TO_UINT(g_hash_table_lookup(point_order, a->point)),
                        GPOINTER_TO_UINT(g_hash_table_lookup(point_order, b->point)))
               ?: ITTG_COMPARE(a->point_kind, b->point_kind);
}

static int compare_curves(const void *left, const void *right, void *point_order)
{
    const struct ittg_curve *a = *(struct ittg_curve *const *)left;
    const struct ittg_curve *b = *(struct ittg_curve *const *)right;

    return compare_points(left, right, point_order)
               ?: ITTG_COMPARE(ittg_curve_at(b, b->ranked_pct).gain_pct,
                               ittg_curve_at(a, a->ranked_pct).gain_pct);
}

/* Of the speed-ups that no curve stops short of, the one at which most have an estimate; and of
 * those, the nearest to the usual one. */
static double comparable_pct(struct ittg_curve *const *curves, guint count)
{
    guint votes[101] = {0};
    int most_pct = 100, best_pct = ITTG_HEADLINE_PCT;

    for (guint c = 0; c < count; c++) {
        most_pct = (int)MIN(most_pct, last_speedup_pct(curves[c]));
        /* A replay has so many estimates that it can follow the experiments anywhere. */
        for (guint e = 1;
             curves[c]->method == ITTG_METHOD_EXPERIMENT && e < curves[c]->estimates->len; e++)
            votes[(int)MIN(estimate_of(curves[c], e)->speedup_pct, 100)]++;
    }
    best_pct = MIN(best_pct, most_pct);
    for (int pct = 1; pct <= most_pct; pct++) {
        if ((ITTG_COMPARE(votes[pct], votes[best_pct])
                 ?: abs(best_pct - ITTG_HEADLINE_PCT) - abs(pct - ITTG_HEADLINE_PCT)) > 0)
            best_pct = pct;
    }
    return best_pct;
}

void ittg_causal_rank(struct ittg_causal *causal)
{
    g_autoptr(GHashTable) point_order = g_hash_table_new(NULL, NULL);
    struct ittg_curve **curves = (struct ittg_curve **)causal->curves->pdata;

    for (guint i = causal->curves->len; i-- > 0;)
        g_hash_table_insert(point_order, (void *)curves[i]->point, GUINT_TO_POINTER(i));
    g_ptr_array_sort_with_data(causal->curves, compare_points, point_order);
    for (guint first = 0, end = 0; first < causal->curves->len;) {
        while (end < causal->curves->len &&
               compare_points(&curves[first], &curves[end], point_order) == 0)
            end++;
        for (double pct = comparable_pct(&curves[first], end - first); first < end; first++)
            curves[first]->ranked_pct = pct;
    }
    g_ptr_array_sort_with_data(causal->curves, compare_curves, point_order);
}

#include "analysis/causal/causal.h"

#include "analysis/order.h"

#include <math.h>
#include <string.h>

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
    causal->reasons = g_ptr_array_new_with_free_func(g_free);
    causal->texts = g_string_chunk_new(4096);
    return causal;
}

void ittg_causal_free(struct ittg_causal *causal)
{
    if (!causal)
        return;
    g_ptr_array_unref(causal->curves);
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

struct ittg_estimate ittg_curve_headline(const struct ittg_curve *curve)
{
    const struct ittg_estimate *above = &g_array_index(curve->estimates, struct ittg_estimate, 0);
    const struct ittg_estimate *last = above + curve->estimates->len - 1;

    while (above < last && above->speedup_pct < ITTG_HEADLINE_PCT)
        above++;
    if (above->speedup_pct <= ITTG_HEADLINE_PCT)
        return *above;

    const struct ittg_estimate *below = above - 1;
    double share =
        (ITTG_HEADLINE_PCT - below->speedup_pct) / (above->speedup_pct - below->speedup_pct);
    return (struct ittg_estimate){
        .speedup_pct = ITTG_HEADLINE_PCT,
        .gain_pct = below->gain_pct + share * (above->gain_pct - below->gain_pct),
        .error_pct = below->error_pct + share * (above->error_pct - below->error_pct),
        .visits = below->visits + above->visits,
    };
}

/* Points are the same text, at the same address, if they have the same name. */
static int compare_curves(const void *left, const void *right, void *point_order)
{
    const struct ittg_curve *a = *(struct ittg_curve *const *)left;
    const struct ittg_curve *b = *(struct ittg_curve *const *)right;

    return ITTG_COMPARE(GPOINTER_TO_UINT(g_hash_table_lookup(point_order, a->point)),
                      GPOINTER_TO_UINT(g_hash_table_lookup(point_order, b->point)))
           ?: ITTG_COMPARE(a->point_kind, b->point_kind)
           ?: ITTG_COMPARE(ittg_curve_headline(b).gain_pct, ittg_curve_headline(a).gain_pct);
}

void ittg_causal_rank(struct ittg_causal *causal)
{
    g_autoptr(GHashTable) point_order = g_hash_table_new(NULL, NULL);

    for (guint i = causal->curves->len; i-- > 0;) {
        const struct ittg_curve *curve = causal->curves->pdata[i];
        g_hash_table_insert(point_order, (void *)curve->point, GUINT_TO_POINTER(i));
    }
    g_ptr_array_sort_with_data(causal->curves, compare_curves, point_order);
}

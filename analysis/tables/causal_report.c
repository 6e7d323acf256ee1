#include "analysis/tables/causal_report.h"

#include "analysis/tables/report_rows.h"

#include <math.h>

static const struct ittg_column causal_columns[] = {
    {"point", ITTG_COLUMN_TEXT},       {"kind", ITTG_COLUMN_TEXT},
    {"name", ITTG_COLUMN_TEXT},        {"speedup_pct", ITTG_COLUMN_DECIMAL},
    {"gain_pct", ITTG_COLUMN_DECIMAL}, {"error_pct", ITTG_COLUMN_DECIMAL},
    {"method", ITTG_COLUMN_TEXT},      {"point_kind", ITTG_COLUMN_TEXT},
    {"visits", ITTG_COLUMN_COUNT},     {"baseline_ns", ITTG_COLUMN_DURATION},
};

/* A curve knows its target only by a text, which several of the timeline's names may share. */
static struct ittg_reference find_target(const struct ittg_timeline *timeline,
                                         const struct ittg_curve *curve)
{
    for (uint32_t i = 0; timeline && i < timeline->name_count; i++) {
        const struct ittg_name *name = &timeline->names[i];
        if (ittg_category_is_on_gpu(name->category) == (curve->kind == ITTG_CURVE_GPU) &&
            g_str_equal(name->text, curve->name))
            return SUBJECT(NAMESAKES, i);
    }
    return SUBJECT(NAMESAKES, ITTG_NO_INDEX);
}

/* The timeline may be NULL if the table keeps no subjects. */
static void add_rows(struct ittg_table *table, const struct ittg_timeline *timeline,
                     const struct ittg_causal *causal)
{
    static const char *const point_kinds[] = {"frames", "throughput", "latency"};

    for (guint c = 0; c < causal->curves->len; c++) {
        const struct ittg_curve *curve = causal->curves->pdata[c];
        const char *point = ittg_table_keep(table, curve->point);
        const char *name = ittg_table_keep(table, curve->name);
        struct ittg_reference target = find_target(timeline, curve);

        for (guint e = 0; e < curve->estimates->len; e++) {
            const struct ittg_estimate *at =
                &g_array_index(curve->estimates, struct ittg_estimate, e);
            ADD_ROW(
                table, causal_columns, target, TEXT(point), TEXT(ittg_curve_kind_name(curve->kind)),
                TEXT(name), ittg_cell_rounded(table, at->speedup_pct),
                ittg_cell_rounded(table, at->gain_pct), ittg_cell_rounded(table, at->error_pct),
                TEXT(ittg_causal_method_name(curve->method)), TEXT(point_kinds[curve->point_kind]),
                NUMBER(at->visits), NUMBER(llround(curve->baseline_ns)));
        }
    }
}

static void fill_causal(struct ittg_table *table, const struct ittg_report_input *input)
{
    struct ittg_causal *causal = ittg_causal_profile(input->timeline, input->selection);

    add_rows(table, input->timeline, causal);
    ittg_causal_free(causal);
    table->holds_functions = true;
}

const struct ittg_report ittg_causal_report =
    REPORT("causal", causal_columns, fill_causal,
           "The Causal tab, or `itt-trace report --table causal`, says why.");

struct ittg_table *ittg_causal_table(const struct ittg_causal *causal)
{
    struct ittg_table *table = ittg_table_new(causal_columns, G_N_ELEMENTS(causal_columns));

    add_rows(table, NULL, causal);
    return table;
}

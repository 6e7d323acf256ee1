#include "analysis/compare/measures.h"

#include "util/order.h"

int ittg_figure_key_compare(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_figure_key *a = left, *b = right;

    if (a->kind != b->kind || a->gated != b->gated)
        return ITTG_BY(kind) ?: -ITTG_BY(gated);
    if (a->thread != b->thread)
        return g_strcmp0(a->thread ? a->thread->key : NULL, b->thread ? b->thread->key : NULL);
    int by_text = g_strcmp0(a->domain, b->domain) ?: g_ascii_strcasecmp(a->name, b->name);
    return by_text ?: ITTG_BY_TEXT(name) ?: ITTG_BY(statistic);
}

static void free_measure(void *data)
{
    struct ittg_measure *measure = data;

    for (int side = 0; side < ITTG_SIDES; side++) {
        for (guint i = 0; i < measure->runs[side]->len; i++)
            g_free(g_array_index(measure->runs[side], struct ittg_measured, i).course);
        g_array_unref(measure->runs[side]);
    }
    g_free(measure);
}

struct ittg_measures ittg_measures_new(void)
{
    struct ittg_measures measures = {
        .by_key = g_tree_new_full(ittg_figure_key_compare, NULL, NULL, free_measure),
        .threads = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .texts = g_string_chunk_new(4096),
    };

    for (int side = 0; side < ITTG_SIDES; side++)
        measures.runs[side] = g_array_new(false, false, sizeof(struct ittg_run_facts));
    return measures;
}

void ittg_measures_clear(struct ittg_measures *measures)
{
    g_tree_unref(measures->by_key);
    g_hash_table_unref(measures->threads);
    g_string_chunk_free(measures->texts);
    for (int side = 0; side < ITTG_SIDES; side++)
        g_array_unref(measures->runs[side]);
}

void ittg_measures_add(const struct ittg_added_run *run, struct ittg_figure_key key,
                       struct ittg_measured measured)
{
    struct ittg_measures *measures = run->measures;
    struct ittg_measure *measure = g_tree_lookup(measures->by_key, &key);

    if (!measure) {
        key.domain = key.domain ? g_string_chunk_insert(measures->texts, key.domain) : NULL;
        key.name = g_string_chunk_insert(measures->texts, key.name);
        measure = g_new(struct ittg_measure, 1);
        measure->key = key;
        for (int side = 0; side < ITTG_SIDES; side++)
            measure->runs[side] = g_array_new(false, false, sizeof(struct ittg_measured));
        g_tree_insert(measures->by_key, &measure->key, measure);
    }
    measured.run = measures->runs[run->side]->len;
    g_array_append_val(measure->runs[run->side], measured);
}

#include "analysis/compare/change_table.h"

#include <math.h>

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
    {"thread", ITTG_COLUMN_TEXT},
    {"before_path_ns", ITTG_COLUMN_DURATION},
    {"after_path_ns", ITTG_COLUMN_DURATION},
    {"first_frame", ITTG_COLUMN_ID},
    {"last_frame", ITTG_COLUMN_ID},
};

const char *ittg_change_kind_name(enum ittg_change_kind kind)
{
    static const char *const names[ITTG_CHANGE_KINDS] = {
        "frames",   "task",   "pass", "label",   "draw",  "dispatch", "thread",
        "function", "caller", "wait", "hitches", "hitch", "bound"};
    return names[kind];
}

const char *ittg_statistic_name(enum ittg_statistic statistic)
{
    return statistic == ITTG_STATISTIC_MEAN ? "mean" : "median";
}

static union ittg_cell percent_cell(struct ittg_table *table, const struct ittg_change *change,
                                    double ratio)
{
    return ittg_cell_rounded(table, ittg_change_has_ratio(change) ? 100 * (ratio - 1) : NAN);
}

static const char *basis_name(const struct ittg_change *change)
{
    if (!ittg_change_is_judged(change))
        return NULL;
    if (change->scene.found)
        return "scene";
    return change->shift.basis == ITTG_BASIS_QUICKEST ? "p10"
                                                      : ittg_statistic_name(change->key.statistic);
}

static union ittg_cell frame_cell(const struct ittg_scene *scene, size_t frame)
{
    bool known = scene->found && scene->frames.last != SIZE_MAX;
    return (union ittg_cell){.number = known ? (int64_t)frame : ITTG_NO_NUMBER};
}

struct ittg_table *ittg_changes_table(const GArray *changes)
{
    static const char *const outcomes[ITTG_OUTCOME_COUNT] = {"slower",  "faster", "added",
                                                             "removed", "noise",  "too_few"};
    struct ittg_table *table = ittg_table_new(change_columns, G_N_ELEMENTS(change_columns));

    for (guint i = 0; i < changes->len; i++) {
        const struct ittg_change *change = &g_array_index(changes, struct ittg_change, i);
        const struct ittg_figure_key *key = &change->key;
        const union ittg_cell cells[G_N_ELEMENTS(change_columns)] = {
            {.text = ittg_change_kind_name(key->kind)},
            {.text = key->domain},
            {.text = ittg_change_name(change)},
            {.text =
                 key->kind == ITTG_CHANGE_OF_BOUND ? NULL : ittg_statistic_name(key->statistic)},
            {.number = (int64_t)change->samples[ITTG_BEFORE]},
            {.number = (int64_t)change->samples[ITTG_AFTER]},
            {.number = change->value_ns[ITTG_BEFORE]},
            {.number = change->value_ns[ITTG_AFTER]},
            percent_cell(table, change, change->shift.plain),
            percent_cell(table, change, change->shift.low),
            percent_cell(table, change, change->shift.high),
            {.text = basis_name(change)},
            {.text = outcomes[change->outcome]},
            {.number = change->gated},
            {.number = change->fails},
            {.text = key->thread ? key->thread->name : NULL},
            {.number = change->path_ns[ITTG_BEFORE]},
            {.number = change->path_ns[ITTG_AFTER]},
            frame_cell(&change->scene, change->scene.frames.first),
            frame_cell(&change->scene, change->scene.frames.last),
        };
        ittg_table_add_row(table, cells);
    }
    return table;
}

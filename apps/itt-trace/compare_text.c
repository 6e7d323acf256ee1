#include "apps/itt-trace/compare_text.h"

#include "analysis/compare/change_table.h"
#include "analysis/function_name.h"
#include "analysis/tables/print.h"
#include "apps/itt-trace/compare_findings.h"

#include <math.h>

/* These limit the rows of each outcome. Every failure is listed, however many there are. */
#define LISTED_CHANGES 12
#define LISTED_OTHERS 4
#define NAME_WIDTH 40

static const char *const outcome_words[ITTG_OUTCOME_COUNT] = {
    "slower", "faster", "added", "removed", "within noise", "too few samples"};

struct ittg_change_counts ittg_compare_text_count(const GArray *changes)
{
    struct ittg_change_counts counts = {0};

    for (guint i = 0; i < changes->len; i++) {
        const struct ittg_change *change = &g_array_index(changes, struct ittg_change, i);
        counts.by_outcome[change->outcome]++;
        counts.judged += ittg_change_is_judged(change);
        if (change->key.kind < ITTG_CHANGE_OF_THREAD) {
            bool is_lone =
                change->outcome == ITTG_OUTCOME_ADDED || change->outcome == ITTG_OUTCOME_REMOVED;
            counts.lone += is_lone;
            counts.shared += !is_lone;
        }
        counts.failed += change->fails;
    }
    return counts;
}

static const char *headline_of(const GArray *changes, const struct ittg_change_counts *counts)
{
    const struct ittg_change *frames = ittg_compare_change_of_frames(changes);

    if (frames)
        return frames->outcome == ITTG_OUTCOME_SLOWER ? "Frames got slower." : "Frames got faster.";
    if (!counts->by_outcome[ITTG_OUTCOME_SLOWER] && !counts->by_outcome[ITTG_OUTCOME_FASTER])
        return "No change stands out from noise.";
    return g_array_index(changes, struct ittg_change, 0).key.kind == ITTG_CHANGE_OF_FRAMES
               ? "The frame time is within noise, but other times changed."
               : "Some times changed, beyond noise.";
}

static void print_verdict(FILE *out, const GArray *changes, const struct ittg_change_counts *counts,
                          double limit_pct)
{
    g_autoptr(GPtrArray) findings = ittg_compare_findings(changes);

    if (!counts->judged)
        fputs("No verdict: there are too few samples to tell a change from noise.\n", out);
    else if (counts->failed)
        fprintf(out, "FAILED: slower by more than %g%%, and beyond noise.\n", limit_pct);
    else if (isfinite(limit_pct))
        fprintf(
            out,
            "Passed: nothing that is gated is both slower by more than %g%% and beyond noise.\n",
            limit_pct);
    else
        fprintf(out, "%s\n", headline_of(changes, counts));
    for (guint i = 0; i < findings->len; i++)
        fprintf(out, "  %s\n", (const char *)findings->pdata[i]);
}

/* If the gate passes only because there is too much noise, the user must be told. */
static void print_undecided(FILE *out, const GArray *changes, double limit_pct)
{
    unsigned count = 0;

    for (guint i = 0; i < changes->len; i++) {
        const struct ittg_change *change = &g_array_index(changes, struct ittg_change, i);
        bool undecided =
            change->outcome == ITTG_OUTCOME_NOISE || change->outcome == ITTG_OUTCOME_TOO_FEW;
        count += change->gated && undecided &&
                 (double)change->value_ns[ITTG_AFTER] >
                     (double)change->value_ns[ITTG_BEFORE] * (1 + limit_pct / 100);
    }
    if (count)
        fprintf(out,
                "  %u %s over the limit, but may be noise. More or longer captures, or a quieter\n "
                " machine, would tell.\n",
                count, count == 1 ? "figure is" : "figures are");
}

static void print_side(FILE *out, const char *title, const GPtrArray *files)
{
    g_autofree char *first = ittg_text_escape(files->pdata[0]);

    fprintf(out, "%-8s%s", title, first);
    if (files->len > 1)
        fprintf(out, " and %u more", files->len - 1);
    fputc('\n', out);
}

static char *name_of(const struct ittg_change *change)
{
    const struct ittg_figure_key *key = &change->key;

    if (key->kind == ITTG_CHANGE_OF_FRAMES)
        return g_strconcat(key->name, ", ", ittg_statistic_name(key->statistic), NULL);
    if (!key->thread || key->kind == ITTG_CHANGE_OF_THREAD)
        return ittg_function_name_fit(ittg_change_name(change), NAME_WIDTH);

    size_t taken = MIN(strlen(key->thread->name) + strlen(": "), NAME_WIDTH / 2);
    g_autofree char *name = ittg_function_name_fit(key->name, NAME_WIDTH - taken);
    return g_strconcat(key->thread->name, ": ", name, NULL);
}

static const char *basis_words(const struct ittg_change *change)
{
    if (change->scene.found)
        return " (in a scene)";
    return change->shift.basis == ITTG_BASIS_QUICKEST ? " (by p10)" : "";
}

static void add_row(struct ittg_table *table, const struct ittg_change *change)
{
    g_autofree char *name = name_of(change);
    g_autofree char *interval =
        g_strconcat(ittg_compare_format_ratio(change->shift.low).text, " to ",
                    ittg_compare_format_ratio(change->shift.high).text, NULL);
    g_autofree char *outcome = g_strconcat(outcome_words[change->outcome], basis_words(change),
                                           change->fails ? ": FAILS" : "", NULL);
    bool has_ratio = ittg_change_has_ratio(change);
    const union ittg_cell cells[] = {
        {.text = ittg_change_kind_name(change->key.kind)},
        {.text = ittg_table_keep(table, name)},
        {.number = change->value_ns[ITTG_BEFORE]},
        {.number = change->value_ns[ITTG_AFTER]},
        {.text = has_ratio
                     ? ittg_table_keep(table, ittg_compare_format_ratio(change->shift.plain).text)
                     : NULL},
        {.text = has_ratio ? ittg_table_keep(table, interval) : NULL},
        {.text = ittg_table_keep(table, outcome)},
    };
    ittg_table_add_row(table, cells);
}

/* Counts the rows that it leaves out in `left_out`. */
static void print_rows(FILE *out, const GArray *changes, unsigned left_out[ITTG_OUTCOME_COUNT])
{
    static const struct ittg_column columns[] = {
        {"kind", ITTG_COLUMN_TEXT},          {"name", ITTG_COLUMN_TEXT},
        {"before_ns", ITTG_COLUMN_DURATION}, {"after_ns", ITTG_COLUMN_DURATION},
        {"change", ITTG_COLUMN_TEXT},        {"95% interval", ITTG_COLUMN_TEXT},
        {"outcome", ITTG_COLUMN_TEXT},
    };
    struct ittg_table *table = ittg_table_new(columns, G_N_ELEMENTS(columns));
    unsigned listed[ITTG_OUTCOME_COUNT] = {0};

    for (guint i = 0; i < changes->len; i++) {
        const struct ittg_change *change = &g_array_index(changes, struct ittg_change, i);
        unsigned room = change->outcome <= ITTG_OUTCOME_FASTER ? LISTED_CHANGES : LISTED_OTHERS;
        if (change->key.kind == ITTG_CHANGE_OF_BOUND)
            continue;
        if (change->key.kind == ITTG_CHANGE_OF_FRAMES || change->fails ||
            listed[change->outcome]++ < room)
            add_row(table, change);
        else
            left_out[change->outcome]++;
    }
    ittg_print_text(out, table, (struct ittg_text_layout){NULL, 0, NAME_WIDTH, 2});
    ittg_table_free(table);
}

static void print_left_out(FILE *out, const unsigned left_out[ITTG_OUTCOME_COUNT])
{
    bool any = false;

    for (int i = 0; i < ITTG_OUTCOME_COUNT; i++) {
        if (left_out[i])
            fprintf(out, "%s%u %s", any ? ", " : "  Not shown: ", left_out[i], outcome_words[i]);
        any |= left_out[i] > 0;
    }
    if (any)
        fputs(" (--format csv lists all)\n", out);
}

void ittg_compare_text_print(FILE *out, const GArray *changes, GPtrArray *const files[ITTG_SIDES],
                             double limit_pct)
{
    struct ittg_change_counts counts = ittg_compare_text_count(changes);
    unsigned left_out[ITTG_OUTCOME_COUNT] = {0};

    print_verdict(out, changes, &counts, limit_pct);
    if (!counts.failed)
        print_undecided(out, changes, limit_pct);
    fputc('\n', out);
    print_side(out, "Before", files[ITTG_BEFORE]);
    print_side(out, "After", files[ITTG_AFTER]);
    fputc('\n', out);
    print_rows(out, changes, left_out);
    print_left_out(out, left_out);
    if (files[ITTG_BEFORE]->len + files[ITTG_AFTER]->len == 2)
        fputs("\nWith one capture a side, the noise between runs is estimated from that within "
              "them.\nTo measure it, give several: itt-trace compare a1.bin a2.bin a3.bin --vs "
              "b1.bin b2.bin b3.bin\n",
              out);
}

bool ittg_compare_text_parse_limit(const char *typed, double *percent, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(typed, -1);

    *percent = g_ascii_strtod(valid, NULL);
    if (g_regex_match_simple("^\\s*\\+?([0-9]+\\.?[0-9]*|\\.[0-9]+)\\s*%?\\s*$", valid, 0, 0) &&
        isfinite(*percent))
        return true;
    g_set_error(error, ITTG_ERROR, 0,
                "--fail-over takes a percentage of 0 or more, such as 5, 5%% or 2.5, not \"%s\"",
                valid);
    return false;
}

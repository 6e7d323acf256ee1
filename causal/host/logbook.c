#include "causal/host/logbook.h"

#include "causal/host/points.h"
#include "runtime/runtime.h"

#include <math.h>
#include <string.h>

/* A result is withheld if this share of the latency is in doubt, by this many standard errors. */
#define NOTABLE_DOUBT 0.05
#define CLEAR_ERRORS 3

/* The experiments of one target for one of Coz's latency points. */
struct page {
    uint32_t point;
    const struct ittg_target *target;
    GArray *held;
    /* Each has its own samples, so that their noise shows in the spread of the results. */
    guint first_unused_sample;
    double running_ns, latency_ns; /* In all their plain stretches. */
    bool is_withheld;
};

struct ittg_logbook {
    const struct ittg_board *board;
    struct ittg_roster *roster;
    GArray *pages;
    bool has_written;
};

static void clear_page(void *data)
{
    g_array_unref(((struct page *)data)->held);
}

struct ittg_logbook *ittg_logbook_new(const struct ittg_board *board, struct ittg_roster *roster)
{
    struct ittg_logbook *logbook = g_new(struct ittg_logbook, 1);

    *logbook = (struct ittg_logbook){board, roster,
                                     .pages = g_array_new(false, false, sizeof(struct page))};
    g_array_set_clear_func(logbook->pages, clear_page);
    return logbook;
}

void ittg_logbook_free(struct ittg_logbook *logbook)
{
    g_array_unref(logbook->pages);
    g_free(logbook);
}

static void write_experiment(struct ittg_logbook *logbook, uint32_t index,
                             const struct ittg_target *target,
                             const struct ittg_experiment_record *record)
{
    g_autofree char *point = ittg_board_text(&logbook->board->point_names[index]);

    logbook->has_written = true;
    if (point)
        ittg_define(&(struct ittg_record){ITTG_RECORD_EXPERIMENT,
                                          {{record, sizeof(*record)},
                                           {point, strlen(point) + 1},
                                           {target->name, strlen(target->name) + 1}}});
}

static struct page *page_of(struct ittg_logbook *logbook, uint32_t point,
                            const struct ittg_target *target)
{
    for (guint i = 0; i < logbook->pages->len; i++) {
        struct page *page = &g_array_index(logbook->pages, struct page, i);
        if (page->point == point && page->target == target)
            return page;
    }
    struct page page = {point, target,
                        .held = g_array_new(false, false, sizeof(struct ittg_experiment_record))};
    g_array_append_val(logbook->pages, page);
    return &g_array_index(logbook->pages, struct page, logbook->pages->len - 1);
}

/* Moves the speed-up from the whole of the target's pieces to where in them it ran. */
static void correct_for_lean(struct ittg_experiment_record *record, double requests)
{
    double running_ns = (double)record->presence.running_ns / (double)record->plain.count *
                        (double)record->sped_up.count;
    double saved_ns = running_ns * record->speedup_pct / 100 * requests;

    record->sped_up.total_ns = (uint64_t)MAX((double)record->sped_up.total_ns - saved_ns, 0);
}

static bool is_measured(const struct ittg_visits *visits)
{
    return (int64_t)visits->count > 0 && (int64_t)visits->total_ns >= 0;
}

bool ittg_log_experiment(struct ittg_logbook *logbook, uint32_t point,
                         const struct ittg_target *target, struct ittg_experiment_record record)
{
    if (!is_measured(&record.plain) || !is_measured(&record.sped_up))
        return false;
    if (target->kind == ITTG_RECORDED_TASK || !ittg_is_polled_latency(logbook->board, point)) {
        write_experiment(logbook, point, target, &record);
        return true;
    }

    struct page *page = page_of(logbook, point, target);
    struct ittg_lean lean = ittg_lean_of(logbook->roster, target, point, page->first_unused_sample);
    if (!lean.samples)
        return false;
    page->first_unused_sample = ittg_roster_tag_count(logbook->roster);
    page->running_ns += (double)record.presence.running_ns;
    page->latency_ns += (double)record.plain.total_ns;
    correct_for_lean(&record, lean.requests);
    g_array_append_val(page->held, record);
    return true;
}

static bool is_in_doubt(const struct ittg_logbook *logbook, const struct page *page)
{
    struct ittg_lean lean = ittg_lean_of(logbook->roster, page->target, page->point, 0);

    return fabs(lean.requests) > CLEAR_ERRORS * lean.error &&
           fabs(lean.doubted) * page->running_ns > NOTABLE_DOUBT * page->latency_ns;
}

void ittg_flush_logbook(struct ittg_logbook *logbook)
{
    for (guint i = 0; i < logbook->pages->len; i++) {
        struct page *page = &g_array_index(logbook->pages, struct page, i);
        page->is_withheld |= page->held->len && is_in_doubt(logbook, page);
        for (guint e = 0; !page->is_withheld && e < page->held->len; e++)
            write_experiment(logbook, page->point, page->target,
                             &g_array_index(page->held, struct ittg_experiment_record, e));
        g_array_set_size(page->held, 0);
    }
}

bool ittg_withholds_all(const struct ittg_logbook *logbook)
{
    for (guint i = 0; i < logbook->pages->len; i++) {
        if (!g_array_index(logbook->pages, struct page, i).is_withheld)
            return false;
    }
    return logbook->pages->len && !logbook->has_written;
}

char **ittg_explain_dropped_experiments(const struct ittg_logbook *logbook)
{
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();

    for (uint32_t point = 0; point < ITTG_BOARD_POINTS; point++) {
        g_autoptr(GString) targets = g_string_new(NULL);
        for (guint i = 0; i < logbook->pages->len; i++) {
            const struct page *page = &g_array_index(logbook->pages, struct page, i);
            if (page->point == point && page->is_withheld)
                g_string_append_printf(targets, "%s%s", targets->len ? ", " : "",
                                       page->target->name);
        }
        g_autofree char *name = ittg_board_text(&logbook->board->point_names[point]);
        if (!targets->len || !name)
            continue;
        g_autofree char *sentence = g_strdup_printf(
            "For the latency of \"%s\", experiments on %s are left out. Several threads ran at "
            "once, and COZ_BEGIN and COZ_END do not tell which of them was within a request. Use "
            "OMNITRACE_CAUSAL_BEGIN and OMNITRACE_CAUSAL_END, or make the targets ITT tasks.",
            name, targets->str);
        g_strv_builder_add(advice, sentence);
    }
    return g_strv_builder_end(advice);
}

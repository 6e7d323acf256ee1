/* The draws and dispatches that each frame submitted. Where one API runs on another, as GL does on
 * zink, both count the same work, so a series takes the counts of one API only. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

#include <string.h>

struct counted {
    uint32_t process;
    uint64_t api_level;
    const char *api;
    int64_t submit_ns;
    uint64_t draws; /* Both are totals up to and including this submit. */
    uint64_t dispatches;
};

static int compare_sources(const struct counted *a, const struct counted *b)
{
    return ITTG_COMPARE(a->process, b->process) ?: ITTG_COMPARE(a->api_level, b->api_level) ?: strcmp(a->api, b->api);
}

ITTG_DEFINE_ORDER(compare_counted, struct counted, compare_sources(a, b) ?: ITTG_BY(submit_ns))

/* Of the work that a series counts. The first element is all zero, so that every total has one
 * before it. */
static GArray *running_totals(const struct ittg_timeline *timeline,
                              const struct ittg_series *series)
{
    GArray *totals = g_array_new(false, false, sizeof(struct counted));

    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        struct counted counted = {timeline->tracks[submit->thread].process,
                                  timeline->names[submit->call].number,
                                  timeline->names[submit->call].domain,
                                  submit->submit_ns,
                                  submit->draws,
                                  submit->dispatches};
        if (!ittg_series_counts_submit(series, submit))
            counted.draws = counted.dispatches = 0;
        if (submit->draws != ITTG_NO_COUNT)
            g_array_append_val(totals, counted);
    }
    ittg_bulk_sort(totals, compare_counted);
    g_array_prepend_vals(totals, &(struct counted){0}, 1);

    struct counted *all = (struct counted *)totals->data;
    for (guint i = 1; i < totals->len; i++) {
        all[i].draws += all[i - 1].draws;
        all[i].dispatches += all[i - 1].dispatches;
    }
    return totals;
}

/* The totals of all that sorts before `key`. */
static const struct counted *total_before(const GArray *totals, struct counted key, int64_t ns)
{
    const struct counted *all = (const struct counted *)totals->data;

    key.submit_ns = ns;
    return &all[ittg_lower_bound(all + 1, totals->len - 1, sizeof(key), &key, compare_counted)];
}

/* Any of the submits of the API whose counts the series takes; NULL if the process counted nothing.
 * That is the series' own API, or failing that the process's highest. */
static const struct counted *source_of(const GArray *totals, const struct ittg_series *series)
{
    struct counted own = {
        .process = series->process, .api_level = series->api_level, .api = series->source};
    struct counted next_process = {.process = series->process + 1, .api = ""};
    const struct counted *last = total_before(totals, own, INT64_MAX);

    if (last == total_before(totals, own, INT64_MIN))
        last = total_before(totals, next_process, INT64_MIN);
    return last->api && last->process == series->process ? last : NULL;
}

void ittg_load_frame_commands(struct ittg_timeline *timeline)
{
    g_autoptr(GArray) of_all_windows = running_totals(timeline, &(struct ittg_series){0});

    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        g_autoptr(GArray) totals = series->window && of_all_windows->len > 1
                                       ? running_totals(timeline, series)
                                       : g_array_ref(of_all_windows);
        const struct counted *source = source_of(totals, series);
        for (size_t i = 0; source && i < series->frame_count; i++) {
            struct ittg_frame *frame = &series->frames[i];
            const struct counted *from = total_before(totals, *source, frame->begin_ns);
            const struct counted *to = total_before(totals, *source, frame->end_ns);
            frame->draws = (uint32_t)MIN(to->draws - from->draws, ITTG_NO_COUNT - 1);
            frame->dispatches = (uint32_t)MIN(to->dispatches - from->dispatches, ITTG_NO_COUNT - 1);
        }
    }
}

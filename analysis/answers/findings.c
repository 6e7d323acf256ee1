#include "analysis/answers/findings.h"

#include "util/order.h"

/* These bound the cost of explaining. */
#define MOST_HITCHES 4096
#define LEAST_HITCHES 16
#define MOST_EVENTS 20000000

ITTG_DEFINE_ORDER(compare_worst, struct ittg_finding, ittg_hitch_compare(&a->worst, &b->worst))
ITTG_DEFINE_ORDER(compare_times, struct ittg_finding, ITTG_BY(series) ?: ITTG_BY(worst.index))
ITTG_DEFINE_ORDER(compare_ranks, struct ittg_finding,
                  ITTG_COMPARE(ittg_hitch_rank(&a->worst), ittg_hitch_rank(&b->worst)) ?: -ITTG_BY(noticed_ns) ?: -ITTG_BY(excess_ns))

/* A job system runs one cause on any of its threads, so the thread does not count. */
ITTG_DEFINE_ORDER(compare_causes, struct ittg_finding,
                  ITTG_BY(worst.while_loading)
                      ?: ITTG_BY(why.cause.kind) ?: g_strcmp0(a->why.cause.name, b->why.cause.name))

static void add_hitches(GArray *all, const struct ittg_selection *selection)
{
    g_autoptr(GArray) hitches = ittg_hitches_find(selection);

    for (guint i = 0; i < hitches->len; i++) {
        struct ittg_hitch hitch = g_array_index(hitches, struct ittg_hitch, i);
        struct ittg_finding finding = {selection->series, hitch, .count = 1,
                                       .excess_ns = hitch.duration_ns - hitch.typical_ns,
                                       .noticed_ns = ittg_hitch_noticed_ns(&hitch)};
        if (!hitch.unfinished)
            g_array_append_val(all, finding);
    }
}

/* What names nothing may be a different cause each time. */
static bool is_one_cause(const struct ittg_finding *one, const struct ittg_finding *other)
{
    const struct ittg_cause *cause = &one->why.cause;
    bool is_vague = !cause->kind || cause->kind == ITTG_CAUSE_UNTRACED ||
                    (cause->kind == ITTG_CAUSE_SLEEP && cause->function == ITTG_NO_INDEX);

    return compare_causes(one, other) == 0 && (!is_vague || !other->noticed_ns);
}

static void merge_by_cause(GArray *all)
{
    guint count = 0;

    g_array_sort(all, compare_worst);
    g_array_sort(all, compare_causes); /* It is stable, so each cause's worst comes first. */
    struct ittg_finding *findings = (struct ittg_finding *)all->data;
    for (guint i = 0; i < all->len; i++) {
        struct ittg_finding *last = count ? &findings[count - 1] : NULL;
        if (last && is_one_cause(last, &findings[i]) &&
            (bool)last->noticed_ns == (bool)findings[i].noticed_ns) {
            last->count++;
            last->excess_ns = MIN(last->excess_ns + findings[i].excess_ns, ITTG_MAX_NS);
            last->noticed_ns = MIN(last->noticed_ns + findings[i].noticed_ns, ITTG_MAX_NS);
        } else {
            findings[count++] = findings[i];
        }
    }
    g_array_set_size(all, count);
}

struct ittg_findings ittg_findings_of(const struct ittg_explainer *explainer,
                                      const struct ittg_selection *selection)
{
    const struct ittg_timeline *timeline = explainer->timeline;
    GArray *all = g_array_new(false, false, sizeof(struct ittg_finding));
    struct ittg_selection part = *selection;

    add_hitches(all, selection);
    for (part.series = timeline->series;
         !selection->narrowed && part.series < timeline->series + timeline->series_count;
         part.series++) {
        part.frames = (struct ittg_frame_range){0, part.series->frame_count - 1};
        if (part.series != selection->series && part.series->lineage == selection->series->lineage)
            add_hitches(all, &part);
    }

    struct ittg_findings findings = {all, all->len};
    uint64_t events_each =
        ITTG_HITCH_WINDOW *
        (ittg_timeline_all_events(timeline) / selection->series->frame_count + 1);
    g_array_sort(all, compare_worst);
    g_array_set_size(all,
                     MIN(all->len, CLAMP(MOST_EVENTS / events_each, LEAST_HITCHES, MOST_HITCHES)));
    g_array_sort(all, compare_times);
    for (guint i = 0; i < all->len; i++) {
        struct ittg_finding *finding = &g_array_index(all, struct ittg_finding, i);
        finding->why = ittg_hitch_explain(explainer, finding->series, &finding->worst);
    }
    merge_by_cause(all);
    g_array_sort(all, compare_ranks);
    return findings;
}

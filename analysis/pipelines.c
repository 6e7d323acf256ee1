#include "analysis/pipelines.h"

#include "analysis/query.h"
#include "util/order.h"

static int compare_to_place(const void *compile, const void *place)
{
    return ittg_place_compare(&((const struct ittg_compile *)compile)->place, place);
}

static int compare_past_place(const void *compile, const void *place)
{
    return compare_to_place(compile, place) ?: -1;
}

const struct ittg_compile *ittg_compile_from(const struct ittg_timeline *timeline,
                                             struct ittg_place place)
{
    const struct ittg_compile *all = timeline->compiles;
    size_t first =
        ittg_lower_bound(all, timeline->compile_count, sizeof(*all), &place, compare_to_place);

    return first < timeline->compile_count ? &all[first] : NULL;
}

struct ittg_compiles ittg_compiles_at(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_compile *first = ittg_compile_from(timeline, place);

    if (!first || compare_to_place(first, &place))
        return (struct ittg_compiles){0};
    size_t left = (size_t)(timeline->compiles + timeline->compile_count - first);
    return (struct ittg_compiles){
        first, ittg_lower_bound(first, left, sizeof(*first), &place, compare_past_place)};
}

struct ittg_first_uses ittg_first_uses_between(const struct ittg_timeline *timeline,
                                               uint32_t thread, int64_t begin_ns, int64_t end_ns)
{
    struct ittg_first_uses uses = {0};

    for (uint32_t i = 0; i < timeline->compile_count; i++) {
        const struct ittg_compile *compile = &timeline->compiles[i];
        if (!compile->at_first_use || compile->place.track != thread)
            continue;
        int64_t ns = ittg_span_at(timeline, compile->place)->begin_ns;
        if (ns >= begin_ns && ns < end_ns && !uses.count++)
            uses.name = timeline->names[compile->name].text;
    }
    return uses;
}

const struct ittg_draw *ittg_draw_at(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_draw *draws = timeline->tracks[place.track].lanes[place.lane].draws;
    return draws && draws[place.index].is_known ? &draws[place.index] : NULL;
}

void ittg_draws_visit(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                      void (*visit)(void *data, struct ittg_place place), void *data)
{
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        for (uint32_t depth = 0; depth < timeline->tracks[t].lane_count; depth++) {
            const struct ittg_lane *lane = &timeline->tracks[t].lanes[depth];
            for (size_t i = 0; lane->draws && i < lane->span_count; i++) {
                if (lane->draws[i].is_known &&
                    ittg_selection_keeps_span(selection, timeline, &lane->spans[i]))
                    visit(data, (struct ittg_place){t, depth, i});
            }
        }
    }
}

/* ---- Facts ---- */

static size_t add_pipeline(const struct ittg_name *name, struct ittg_code_fact *facts)
{
    facts[0] = (struct ittg_code_fact){"pipeline", "Pipeline", name->text, 0};
    facts[1] = (struct ittg_code_fact){"shaders", "Shaders", name->domain, 0};
    return *name->domain ? 2 : 1;
}

size_t ittg_code_facts_at(const struct ittg_timeline *timeline, struct ittg_place place,
                          struct ittg_code_fact facts[ITTG_MAX_CODE_FACTS])
{
    static const char *const units[ITTG_DRAW_UNITS][2] = {
        [ITTG_DRAW_VERTICES] = {"vertices", "Vertices"},
        [ITTG_DRAW_INDICES] = {"indices", "Indices"},
        [ITTG_DRAW_GROUPS] = {"groups", "Groups"},
        [ITTG_DRAW_RAYS] = {"rays", "Rays"},
    };
    struct ittg_compiles compiles = ittg_compiles_at(timeline, place);
    const struct ittg_draw *draw = ittg_draw_at(timeline, place);
    size_t count = 0;

    if (compiles.count) {
        count = add_pipeline(&timeline->names[compiles.first->name], facts);
        facts[0].key = "compiles";
        facts[0].label = "Compiles";
        if (compiles.count > 1)
            facts[count++] = (struct ittg_code_fact){"more_compiles", "And others", NULL,
                                                     (int64_t)compiles.count - 1};
    } else if (draw) {
        if (draw->pipeline != ITTG_NO_INDEX)
            count = add_pipeline(&timeline->names[draw->pipeline], facts);
        facts[count++] =
            (struct ittg_code_fact){"command", "Command", timeline->names[draw->call].text, 0};
        if (draw->unit != ITTG_DRAW_UNCOUNTED)
            facts[count++] = (struct ittg_code_fact){units[draw->unit][0], units[draw->unit][1],
                                                     NULL, draw->count};
        if (ittg_draw_has_instances(draw))
            facts[count++] =
                (struct ittg_code_fact){"instances", "Instances", NULL, draw->instances};
    }
    return count;
}

/* ---- Totals ---- */

struct pipeline_tally {
    struct ittg_pipeline_totals totals;
    int64_t longest_ns;
};

struct pipeline_tallies {
    const struct ittg_timeline *timeline;
    GArray *all;       /* Of struct pipeline_tally. */
    uint32_t *by_name; /* An index into those, plus one; or zero. */
};

static struct pipeline_tally *tally_of(struct pipeline_tallies *tallies, uint32_t name)
{
    if (!tallies->by_name[name]) {
        struct pipeline_tally tally = {
            {name, 0, 0, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NOWHERE}, -1};
        tallies->by_name[name] = g_array_append_val(tallies->all, tally)->len;
    }
    return &g_array_index(tallies->all, struct pipeline_tally, tallies->by_name[name] - 1);
}

static void keep_earliest(int64_t *first_ns, int64_t ns)
{
    *first_ns = *first_ns == ITTG_NO_TIME ? ns : MIN(*first_ns, ns);
}

static void add_time(struct pipeline_tally *tally, int64_t *total_ns, struct ittg_place place,
                     int64_t ns)
{
    *total_ns = MIN(MAX(*total_ns, 0) + ns, ITTG_MAX_NS);
    if (ns > tally->longest_ns) {
        tally->longest_ns = ns;
        tally->totals.longest = place;
    }
}

static void add_compiles(struct pipeline_tallies *tallies, struct ittg_place place,
                         struct ittg_compiles compiles)
{
    const struct ittg_span *call = ittg_span_at(tallies->timeline, place);

    for (size_t i = 0; i < compiles.count; i++) {
        struct pipeline_tally *tally = tally_of(tallies, compiles.first[i].pipeline);
        struct ittg_pipeline_totals *totals = &tally->totals;
        totals->creations += compiles.first[i].is_creation;
        if (!call->open)
            add_time(tally, &totals->compile_ns, place,
                     (call->end_ns - call->begin_ns) / (int64_t)compiles.count);
        /* A shader may be made long before the pipeline that it goes into. */
        if (compiles.first[i].name == totals->name)
            keep_earliest(&totals->first_ns, call->begin_ns);
        if (compiles.first[i].at_first_use)
            keep_earliest(&totals->first_use_ns, call->begin_ns);
    }
}

static void add_draw(void *data, struct ittg_place place)
{
    const struct ittg_timeline *timeline = ((struct pipeline_tallies *)data)->timeline;
    const struct ittg_span *span = ittg_span_at(timeline, place);
    uint32_t pipeline = ittg_draw_at(timeline, place)->pipeline;

    if (pipeline == ITTG_NO_INDEX)
        return;
    struct pipeline_tally *tally = tally_of(data, pipeline);
    if (!tally->totals.draws++)
        tally->longest_ns = -1;
    add_time(tally, &tally->totals.gpu_ns, place,
             ittg_track_busy_ns(&timeline->tracks[place.track], span->begin_ns, span->end_ns));
    keep_earliest(&tally->totals.first_ns, ittg_span_issued_ns(timeline, span));
    keep_earliest(&tally->totals.first_use_ns, ittg_span_issued_ns(timeline, span));
}

GArray *ittg_pipeline_totals_of(const struct ittg_timeline *timeline,
                                const struct ittg_selection *selection)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(struct pipeline_tally));
    struct pipeline_tallies tallies = {timeline, all, g_new0(uint32_t, timeline->name_count)};
    GArray *rows = g_array_new(false, false, sizeof(struct ittg_pipeline_totals));

    for (size_t i = 0; i < timeline->compile_count;) {
        struct ittg_place place = timeline->compiles[i].place;
        struct ittg_compiles compiles = ittg_compiles_at(timeline, place);
        if (ittg_selection_holds(selection, ittg_span_at(timeline, place)->begin_ns) &&
            ittg_filter_keeps_track(selection->only, place.track))
            add_compiles(&tallies, place, compiles);
        i += compiles.count;
    }
    ittg_draws_visit(timeline, selection, add_draw, &tallies);
    for (guint i = 0; i < all->len; i++)
        g_array_append_val(rows, g_array_index(all, struct pipeline_tally, i).totals);
    g_free(tallies.by_name);
    return rows;
}

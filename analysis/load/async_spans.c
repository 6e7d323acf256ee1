/* The spans that are not on a thread's stack: their edges paired by key, and tracks to hold them.
 */
#include "analysis/load/lane_layout.h"
#include "analysis/load/steps.h"
#include "util/order.h"

/* How far up a span looks for one of its own name. It bounds the work on a very deep stack. */
#define SEARCHED_ANCESTORS 256

struct edge_pairer {
    struct ittg_loader *loader;
    const struct ittg_writer *writer;
    GArray *spans; /* Of struct ittg_async_span. */
    GArray *open;  /* Of guint: those of the current key. Only events have more than one. */
};

static int compare_chains(const struct ittg_async_edge *a, const struct ittg_async_edge *b)
{
    return ITTG_COMPARE(a->pairing, b->pairing) ?: ittg_key_compare(&a->key, &b->key) ?: (a->pairing == ITTG_PAIRING_WAIT ? ITTG_COMPARE(a->written.thread, b->written.thread) : 0);
}

ITTG_DEFINE_ORDER(compare_edges, struct ittg_async_edge,
                  compare_chains(a, b) ?: ittg_record_time_compare(&a->written, &b->written))

static struct ittg_async_span *newest_open(const struct edge_pairer *pairer)
{
    guint index = g_array_index(pairer->open, guint, pairer->open->len - 1);
    return &g_array_index(pairer->spans, struct ittg_async_span, index);
}

static struct ittg_async_span *pop(struct edge_pairer *pairer)
{
    struct ittg_async_span *async = newest_open(pairer);
    g_array_set_size(pairer->open, pairer->open->len - 1);
    return async;
}

/* No edge of the key can be missing between the two. */
static bool connected(const struct edge_pairer *pairer, const struct ittg_async_edge *begin,
                      const struct ittg_async_edge *later)
{
    return begin->pauses == later->pauses &&
           ittg_writer_lost_nothing(pairer->writer, begin->period, begin->written.ns, later->period,
                                    later->written.ns);
}

/* It is shown only for as long as its end would have been seen. `later` is the next edge of its
 * key, or NULL. */
static void leave_open(struct edge_pairer *pairer, struct ittg_async_span *async,
                       const struct ittg_async_edge *later)
{
    const struct ittg_writer *writer = pairer->writer;
    const struct ittg_async_edge *begin = async->begin;
    int64_t until_ns = later ? later->written.ns : INT64_MAX;
    int64_t pause_ns = ittg_writer_next_pause_ns(writer, begin->written.ns);
    int64_t seen_ns =
        g_array_index(writer->periods, struct ittg_intact_period, begin->period).end_ns;

    async->span.cut = pause_ns < until_ns || (later && later->pauses != begin->pauses);
    if (async->span.cut)
        until_ns = pause_ns < until_ns ? pause_ns : begin->written.ns;
    async->span.end_ns = MAX(MIN(MIN(until_ns, seen_ns), writer->last_ns), begin->ns);
    pairer->loader->cut_spans += async->span.cut;
}

static void abandon_all(struct edge_pairer *pairer, const struct ittg_async_edge *later)
{
    while (pairer->open->len) {
        struct ittg_async_span *async = pop(pairer);
        async->instant = async->begin->pairing == ITTG_PAIRING_EVENT;
        if (!async->instant)
            leave_open(pairer, async, later);
    }
}

static void add_span(struct edge_pairer *pairer, const struct ittg_async_edge *edge)
{
    struct ittg_async_span async = {
        .begin = edge,
        .span = {edge->ns, edge->ns, .name = edge->name, .open = true, .submit = ITTG_NO_INDEX},
        .parent = pairer->open->len ? g_array_index(pairer->open, guint, pairer->open->len - 1)
                                    : ITTG_NO_INDEX,
        .instant = edge->kind == ITTG_EDGE_POINT,
    };
    if (!async.instant)
        g_array_append_val(pairer->open, pairer->spans->len);
    g_array_append_val(pairer->spans, async);
}

static void begin_span(struct edge_pairer *pairer, const struct ittg_async_edge *edge)
{
    bool by_id = edge->pairing == ITTG_PAIRING_OVERLAPPED || edge->pairing == ITTG_PAIRING_REGION;
    bool repeated = pairer->open->len && connected(pairer, newest_open(pairer)->begin, edge);

    if (by_id && !(edge->key.parts[0] | edge->key.parts[1])) {
        pairer->loader->misuses[ITTG_MISUSE_NULL_ID]++;
        return;
    }
    pairer->loader->misuses[ITTG_MISUSE_REUSED_ID] += by_id && repeated;
    /* libomp announces each wait for a critical section twice. */
    if (repeated && (edge->pairing == ITTG_PAIRING_REGION || edge->pairing == ITTG_PAIRING_WAIT))
        return;
    if (!repeated || edge->pairing != ITTG_PAIRING_EVENT)
        abandon_all(pairer, edge);
    add_span(pairer, edge);
}

static void end_span(struct edge_pairer *pairer, const struct ittg_async_edge *edge)
{
    if (!pairer->open->len) {
        /* An object that was free is acquired with no wait. */
        pairer->loader->unmatched_ends += edge->pairing != ITTG_PAIRING_WAIT;
        return;
    }
    struct ittg_async_span *async = pop(pairer);
    if (!connected(pairer, async->begin, edge)) {
        leave_open(pairer, async, edge);
    } else if (edge->ns < async->span.begin_ns) {
        pairer->loader
            ->misuses[ITTG_MISUSE_BAD_TIME]++; /* It stays open, and out of the figures. */
    } else {
        async->end = edge;
        async->span.end_ns = edge->ns;
        async->span.open = false;
    }
}

static void pair_edges(struct edge_pairer *pairer, const GArray *edges)
{
    for (guint i = 0; i < edges->len; i++) {
        const struct ittg_async_edge *edge = &g_array_index(edges, struct ittg_async_edge, i);
        if (i && compare_chains(edge - 1, edge) != 0)
            abandon_all(pairer, NULL);

        if (edge->kind == ITTG_EDGE_BEGIN)
            begin_span(pairer, edge);
        else if (edge->kind == ITTG_EDGE_POINT)
            add_span(pairer, edge);
        else if (edge->kind != ITTG_EDGE_RELEASE)
            end_span(pairer, edge);
    }
    abandon_all(pairer, NULL);
}

/* ---- Nesting. It follows the calls: times that a program gives may overlap without it. ---- */

ITTG_DEFINE_ORDER(compare_begins, struct ittg_async_span, compare_edges(a->begin, b->begin))

static uint32_t parent_on_stack(const GArray *spans, const struct ittg_async_edge *begin)
{
    struct ittg_async_edge above = *begin;
    above.key.parts[1]--;
    size_t next = ittg_lower_bound(spans->data, spans->len, sizeof(struct ittg_async_span),
                                   &(struct ittg_async_span){.begin = &above}, compare_begins);
    const struct ittg_async_span *parent =
        next ? &g_array_index(spans, struct ittg_async_span, next - 1) : NULL;

    if (!parent || !begin->key.parts[1] || compare_chains(parent->begin, &above) != 0 ||
        !parent->end || ittg_record_time_compare(&parent->end->written, &begin->written) < 0)
        return ITTG_NO_INDEX;
    return (uint32_t)next - 1;
}

/* The spans are in the order of their edges, so a parent comes before its children. */
static void share_time(GArray *spans)
{
    struct ittg_async_span *all = (struct ittg_async_span *)spans->data;

    for (guint i = 0; i < spans->len; i++) {
        struct ittg_async_span *async = &all[i];
        int64_t duration_ns = async->end ? async->span.end_ns - async->span.begin_ns : 0;
        async->share = (struct ittg_span_times){duration_ns, duration_ns};
        if (async->begin->pairing == ITTG_PAIRING_NESTED)
            async->parent = parent_on_stack(spans, async->begin);
        if (async->parent == ITTG_NO_INDEX || async->instant)
            continue;

        struct ittg_span_times *parent = &all[async->parent].share;
        parent->self_ns = MAX(parent->self_ns - duration_ns, 0);
        for (uint32_t up = async->parent, steps = 0;
             up != ITTG_NO_INDEX && steps < SEARCHED_ANCESTORS; up = all[up].parent, steps++) {
            if (all[up].end && all[up].span.name == async->span.name)
                async->share.total_ns = 0;
        }
    }
}

/* ---- Tracks ---- */

static enum ittg_track_kind track_kind(const struct ittg_async_edge *begin)
{
    if (begin->pairing == ITTG_PAIRING_WAIT)
        return ITTG_TRACK_WAITS;
    return begin->pairing == ITTG_PAIRING_NESTED || begin->kind == ITTG_EDGE_POINT
               ? ITTG_TRACK_NESTED
               : ITTG_TRACK_OVERLAPPING;
}

static int compare_tracks(const struct ittg_async_edge *a, const struct ittg_async_edge *b)
{
    return ITTG_COMPARE(a->track, b->track) ?: (a->track == ITTG_NO_INDEX ? ITTG_COMPARE(a->written.thread, b->written.thread) : 0) ?: ITTG_COMPARE(track_kind(a), track_kind(b));
}

static int compare_spans(const void *left, const void *right)
{
    const struct ittg_async_edge *a = ((const struct ittg_async_span *)left)->begin;
    const struct ittg_async_edge *b = ((const struct ittg_async_span *)right)->begin;
    return compare_tracks(a, b) ?: ITTG_COMPARE(a->ns, b->ns) ?: ittg_record_time_compare(&a->written, &b->written);
}

static struct ittg_track new_track(struct ittg_loader *loader, const struct ittg_async_edge *begin)
{
    const struct ittg_track *thread =
        &g_array_index(loader->tracks, struct ittg_track, begin->written.thread);
    struct ittg_track track = {.kind = track_kind(begin), .process = thread->process};

    if (begin->track == ITTG_NO_INDEX) {
        track.tid = thread->tid;
        track.thread = begin->written.thread;
        track.name = thread->name;
    } else {
        const struct ittg_name *name = ittg_loader_name(loader, begin->track);
        g_autofree char *full =
            g_strconcat(name->domain, *name->domain ? ": " : "", name->text, NULL);
        track.name = ittg_loader_keep_text(loader, full);
    }
    return track;
}

static void add_track(struct ittg_loader *loader, struct ittg_async_span *async, guint count)
{
    struct ittg_track track = new_track(loader, async->begin);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct ittg_layout_span));
    GArray *instants = g_array_new(false, false, sizeof(struct ittg_instant));

    for (guint i = 0; i < count; i++) {
        /* Of two spans with the same bounds, the one that began first is the outer. */
        struct ittg_layout_span span = {async[i].span, ITTG_CATEGORY_TASK, .order = count - i};
        struct ittg_instant instant = {span.span.begin_ns, span.span.name, async[i].begin->scope};
        async[i].place =
            (struct ittg_place){loader->tracks->len, ITTG_INSTANTS_LANE, instants->len};
        if (async[i].instant)
            g_array_append_val(instants, instant);
        else
            g_array_append_val(spans, span);
    }
    track.instant_count = instants->len;
    track.instants = (struct ittg_instant *)g_array_free(instants, false);
    ittg_lane_layout_all(&track, spans);

    for (uint32_t i = 0; i < track.lane_count; i++) {
        track.lanes[i].shares = g_new(struct ittg_span_times, track.lanes[i].span_count);
        track.lanes[i].span_count = 0;
    }
    for (guint i = 0; i < spans->len; i++) {
        const struct ittg_layout_span *span = &g_array_index(spans, struct ittg_layout_span, i);
        struct ittg_async_span *placed = &async[count - span->order];
        placed->place.lane = span->lane;
        placed->place.index = track.lanes[span->lane].span_count++;
        track.lanes[span->lane].shares[placed->place.index] = placed->share;
    }
    g_array_append_val(loader->tracks, track);
}

GArray *ittg_load_async_spans(struct ittg_loader *loader, struct ittg_writer *writer)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(guint));
    GArray *spans = g_array_new(false, false, sizeof(struct ittg_async_span));

    g_array_sort(writer->async_edges, compare_edges);
    pair_edges(&(struct edge_pairer){loader, writer, spans, open}, writer->async_edges);
    share_time(spans);

    g_array_sort(spans, compare_spans);
    struct ittg_async_span *all = (struct ittg_async_span *)spans->data;
    for (guint first = 0, end; first < spans->len; first = end) {
        end = first + 1;
        while (end < spans->len && compare_tracks(all[first].begin, all[end].begin) == 0)
            end++;
        add_track(loader, &all[first], end - first);
    }
    return spans;
}

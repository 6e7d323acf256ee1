#include "analysis/stats.h"

#include "analysis/order.h"

#include <string.h>

#define RADIX_BITS 8

/* Sums are unsigned: a crafted file can make them wrap, which must not be undefined. */
struct tally {
    bool in_family;
    bool gapped; /* Children are missing, whose time would pass for its own. */
    uint64_t calls;
    uint64_t open;
    uint64_t total_ns;
    uint64_t self_ns;
    int64_t *next_duration;
    const struct ittg_track *track; /* Where `covered_ns` holds. */
    int64_t covered_ns;             /* The total includes this name's time up to here. */
};

struct census {
    const struct ittg_timeline *timeline;
    const struct ittg_selection *selection;
    struct tally *tallies; /* By name. */
};

/* The value with `rank` others below it. Each pass fixes more of its leading bits. */
static int64_t select_rank(const int64_t *values, size_t count, int64_t min, int64_t max,
                           size_t rank)
{
    uint64_t low = (uint64_t)min;

    for (int bits = min < max ? 64 - __builtin_clzll((uint64_t)(max - min)) : 0; bits > 0;) {
        size_t buckets[1 << RADIX_BITS] = {0};
        int shift = MAX(bits - RADIX_BITS, 0);
        for (size_t i = 0; i < count; i++) {
            uint64_t above = (uint64_t)values[i] - low;
            if (above >> bits == 0)
                buckets[above >> shift]++;
        }

        uint64_t bucket = 0;
        while (rank >= buckets[bucket])
            rank -= buckets[bucket++];
        low += bucket << shift;
        bits = shift;
    }
    return (int64_t)low;
}

static size_t nearest_rank(size_t count, size_t percent)
{
    return (count * percent + 99) / 100 - 1;
}

struct ittg_spread ittg_spread_of(const int64_t *durations_ns, size_t count)
{
    if (count == 0)
        return (struct ittg_spread){ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME, ITTG_NO_TIME,
                                    ITTG_NO_TIME};

    int64_t min = INT64_MAX, max = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        min = MIN(min, durations_ns[i]);
        max = MAX(max, durations_ns[i]);
        sum += (uint64_t)durations_ns[i];
    }
    return (struct ittg_spread){
        .mean_ns = (int64_t)(sum / count),
        .min_ns = min,
        .p50_ns = select_rank(durations_ns, count, min, max, nearest_rank(count, 50)),
        .p99_ns = select_rank(durations_ns, count, min, max, nearest_rank(count, 99)),
        .max_ns = max,
    };
}

size_t ittg_first_counted_frame(const struct ittg_selection *selection)
{
    return selection->frames.first ?: selection->series->starts_up && selection->frames.last > 0;
}

struct ittg_frame_times ittg_frame_times_of(const struct ittg_selection *selection)
{
    size_t first = ittg_first_counted_frame(selection);
    const struct ittg_frame *frames = &selection->series->frames[first];
    size_t count = selection->frames.last - first + 1;
    int64_t *durations = g_new(int64_t, count);
    int64_t *gpu_busy = g_new(int64_t, count);
    size_t measured = 0, longest = 0;

    for (size_t i = 0; i < count; i++) {
        durations[i] = frames[i].end_ns - frames[i].begin_ns;
        if (durations[i] > durations[longest])
            longest = i;
        if (frames[i].gpu_busy_ns != ITTG_NO_TIME)
            gpu_busy[measured++] = frames[i].gpu_busy_ns;
    }
    struct ittg_frame_times times = {
        .duration = ittg_spread_of(durations, count),
        .gpu_busy = ittg_spread_of(gpu_busy, measured),
        .first = first,
        .longest = first + longest,
    };
    g_free(durations);
    g_free(gpu_busy);
    return times;
}

static inline bool is_selected(const struct census *census, const struct ittg_span *span)
{
    int64_t ns = span->submit == ITTG_NO_INDEX ? span->begin_ns
                                               : census->timeline->submits[span->submit].submit_ns;
    return ittg_selection_holds(census->selection, ns);
}

/* Returns the number of finished spans that count. */
static size_t count_spans(const struct census *census, const struct ittg_track *track)
{
    size_t finished = 0;

    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_span *span = track->lanes[i].spans;
        for (const struct ittg_span *end = span + track->lanes[i].span_count; span < end; span++) {
            struct tally *tally = &census->tallies[span->name];
            if (!tally->in_family || !is_selected(census, span))
                continue;
            if (span->open) {
                tally->open++;
            } else {
                tally->calls++;
                finished++;
            }
        }
    }
    return finished;
}

/* Takes a track's spans of the family by their begins. Returns the tally, if the span counts. */
static inline struct tally *add_span(const struct census *census, const struct ittg_track *track,
                                     const struct ittg_span *span)
{
    struct tally *tally = &census->tallies[span->name];

    if (span->open || !is_selected(census, span))
        return NULL;
    if (tally->track != track) {
        tally->track = track;
        tally->covered_ns = INT64_MIN;
    }
    /* Time that an outer instance covers is not added again. An unfinished one covers none. */
    if (span->end_ns > tally->covered_ns) {
        tally->total_ns += (uint64_t)(span->end_ns - MAX(span->begin_ns, tally->covered_ns));
        tally->covered_ns = span->end_ns;
    }
    tally->gapped |= span->gapped;
    *tally->next_duration++ = span->end_ns - span->begin_ns;
    return tally;
}

/* One lane's part in a depth-first walk. */
struct level {
    const struct ittg_span *next;
    const struct ittg_span *end;
    int64_t parent_end_ns;
    struct tally *parent; /* Of the nearest span of the family above, if that span counts. */
};

static void add_thread(const struct census *census, const struct ittg_track *track)
{
    struct level *levels = g_new0(struct level, (size_t)track->lane_count + 1);
    struct level *level = levels;

    for (uint32_t i = 0; i < track->lane_count; i++) {
        levels[i].next = track->lanes[i].spans;
        levels[i].end = levels[i].next + track->lanes[i].span_count;
    }
    level->parent_end_ns = INT64_MAX;

    for (;;) {
        if (level->next == level->end || level->next->end_ns > level->parent_end_ns) {
            if (level == levels)
                break;
            level--;
            continue;
        }

        const struct ittg_span *span = level->next++;
        struct tally *parent = level->parent;
        if (census->tallies[span->name].in_family) {
            uint64_t duration_ns = (uint64_t)(span->end_ns - span->begin_ns);
            if (parent)
                parent->self_ns -= duration_ns;
            parent = add_span(census, track, span);
            if (parent)
                parent->self_ns += duration_ns;
        }
        level++;
        level->parent = parent;
        level->parent_end_ns = span->end_ns;
    }
    g_free(levels);
}

struct queue_span {
    const struct ittg_span *span;
    uint32_t lane;
    struct tally *tally;
};

static int compare_begins(const void *left, const void *right)
{
    const struct queue_span *a = left, *b = right;
    return ITTG_COMPARE(a->span->begin_ns, b->span->begin_ns);
}

static int compare_lanes(const void *left, const void *right)
{
    return ITTG_COMPARE(GPOINTER_TO_UINT(right), GPOINTER_TO_UINT(left));
}

/* Gives each moment from `now_ns` to `until_ns` to the deepest span that is running. */
static void charge_deepest(GTree *running, int64_t now_ns, int64_t until_ns)
{
    for (GTreeNode *node; now_ns < until_ns && (node = g_tree_node_first(running));) {
        const struct queue_span *deepest = g_tree_node_value(node);
        int64_t end_ns = CLAMP(deepest->span->end_ns, now_ns, until_ns);
        if (deepest->tally)
            deepest->tally->self_ns += (uint64_t)(end_ns - now_ns);
        now_ns = end_ns;
        if (deepest->span->end_ns <= until_ns)
            g_tree_remove(running, g_tree_node_key(node));
    }
}

/* A queue's spans may overlap without nesting, so self time comes from a sweep and not a tree.
 * Where they do nest, the two agree. */
static void add_queue(const struct census *census, const struct ittg_track *track)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct queue_span));
    g_autoptr(GTree) running = g_tree_new(compare_lanes);
    int64_t now_ns = INT64_MIN;

    for (uint32_t lane = 0; lane < track->lane_count; lane++) {
        for (size_t i = 0; i < track->lanes[lane].span_count; i++) {
            struct queue_span span = {.span = &track->lanes[lane].spans[i], .lane = lane};
            g_array_append_val(spans, span);
        }
    }
    g_array_sort(spans, compare_begins);

    for (guint i = 0; i < spans->len; i++) {
        struct queue_span *span = &g_array_index(spans, struct queue_span, i);
        charge_deepest(running, now_ns, span->span->begin_ns);
        now_ns = span->span->begin_ns;
        span->tally = add_span(census, track, span->span);
        g_tree_insert(running, GUINT_TO_POINTER(span->lane), span);
    }
    charge_deepest(running, now_ns, INT64_MAX);
}

static void add_shares(const struct census *census, const struct ittg_track *track)
{
    for (const struct ittg_lane *lane = track->lanes; lane < track->lanes + track->lane_count;
         lane++) {
        for (size_t i = 0; i < lane->span_count; i++) {
            const struct ittg_span *span = &lane->spans[i];
            struct tally *tally = &census->tallies[span->name];
            if (!tally->in_family || span->open || !is_selected(census, span))
                continue;
            tally->total_ns += (uint64_t)lane->shares[i].total_ns;
            tally->self_ns += (uint64_t)lane->shares[i].self_ns;
            *tally->next_duration++ = span->end_ns - span->begin_ns;
        }
    }
}

static bool in_family(enum ittg_category category, enum ittg_span_family family)
{
    if (family == ITTG_FAMILY_GPU)
        return category >= ITTG_CATEGORY_GPU_SUBMIT;
    if (family == ITTG_FAMILY_FUNCTIONS)
        return category == ITTG_CATEGORY_FUNCTION;
    if (family == ITTG_FAMILY_REGIONS)
        return category == ITTG_CATEGORY_REGION || category == ITTG_CATEGORY_EVENT;
    return category == (family == ITTG_FAMILY_API ? ITTG_CATEGORY_API : ITTG_CATEGORY_TASK);
}

static bool may_hold(const struct ittg_track *track, enum ittg_span_family family)
{
    if (family == ITTG_FAMILY_REGIONS)
        return track->kind == ITTG_TRACK_OVERLAPPING;
    return (family == ITTG_FAMILY_GPU) == (track->kind == ITTG_TRACK_GPU_QUEUE);
}

static GArray *summarise(const struct census *census)
{
    GArray *rows = g_array_new(false, false, sizeof(struct ittg_stats));

    for (uint32_t name = 0; name < census->timeline->name_count; name++) {
        const struct tally *tally = &census->tallies[name];
        if (!tally->calls && !tally->open)
            continue;
        struct ittg_stats row = {
            .name = name,
            .calls = tally->calls,
            .open = tally->open,
            .total_ns = tally->calls ? (int64_t)tally->total_ns : ITTG_NO_TIME,
            .self_ns = tally->calls && !tally->gapped ? (int64_t)tally->self_ns : ITTG_NO_TIME,
            .spread = ittg_spread_of(tally->next_duration - tally->calls, tally->calls),
        };
        g_array_append_val(rows, row);
    }
    return rows;
}

GArray *ittg_stats_by_name(const struct ittg_timeline *timeline,
                           const struct ittg_selection *selection, enum ittg_span_family family)
{
    struct tally *tallies = g_new0(struct tally, timeline->name_count);
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    struct census census = {timeline, selection, tallies};
    bool any_name = false;
    size_t finished = 0;

    for (uint32_t name = 0; name < timeline->name_count; name++)
        any_name |= tallies[name].in_family = in_family(timeline->names[name].category, family);
    for (uint32_t i = 0; any_name && i < timeline->track_count; i++) {
        struct ittg_track *track = &timeline->tracks[i];
        size_t count = may_hold(track, family) ? count_spans(&census, track) : 0;
        if (count)
            g_ptr_array_add(tracks, track);
        finished += count;
    }

    /* Every duration, those of each name together. One spare, so that it is never NULL. */
    int64_t *durations = g_new(int64_t, finished + 1);
    int64_t *next = durations;
    for (uint32_t name = 0; name < timeline->name_count; name++) {
        tallies[name].next_duration = next;
        next += tallies[name].calls;
    }

    for (guint i = 0; i < tracks->len; i++) {
        const struct ittg_track *track = tracks->pdata[i];
        if (track->kind == ITTG_TRACK_THREAD || track->kind == ITTG_TRACK_FUNCTIONS)
            add_thread(&census, track);
        else if (track->kind == ITTG_TRACK_GPU_QUEUE)
            add_queue(&census, track);
        else
            add_shares(&census, track);
    }
    GArray *rows = summarise(&census);
    g_free(durations);
    g_free(tallies);
    return rows;
}

#include "analysis/stats.h"

#include "analysis/query.h"
#include "util/heap.h"

/* Below this, a second thread costs more than it saves. */
#define EVENTS_FOR_TWO_THREADS 500000

/* The hardware does not see ahead along several lanes at once. */
#define PREFETCHED_SPANS 32

/* Sums are unsigned: a crafted file can make them wrap, which must not be undefined. */
struct name_times {
    bool in_family;
    bool gapped; /* Children are missing, whose time would pass for its own. */
    uint64_t total_ns;
    uint64_t self_ns;
    const struct ittg_track *track; /* Where `covered_ns` holds. */
    int64_t covered_ns;             /* The total includes this name's time up to here. */
};

struct name_durations {
    bool in_family;
    uint64_t open;
    struct ittg_percentiles finished;
};

struct stats_job {
    const struct ittg_timeline *timeline;
    struct ittg_selection selection;
    bool selects_all;
    enum ittg_span_family family;
    uint32_t categories; /* Of the family, as a lane has them. */
    struct name_times
        *tallies; /* Both by name. They are apart so that two threads can fill them. */
    struct name_durations *counts;
};

size_t ittg_stats_first_frame(const struct ittg_selection *selection)
{
    return selection->frames.first ?: selection->series->starts_up && selection->frames.last > 0;
}

size_t ittg_stats_last_frame(const struct ittg_selection *selection)
{
    size_t last = selection->frames.last;
    return last -
           (selection->series->frames[last].unfinished && last > ittg_stats_first_frame(selection));
}

struct ittg_frame_times ittg_stats_frame_times(const struct ittg_selection *selection)
{
    size_t first = ittg_stats_first_frame(selection);
    const struct ittg_frame *frames = &selection->series->frames[first];
    size_t count = ittg_stats_last_frame(selection) - first + 1;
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

static inline bool is_selected(const struct stats_job *job, const struct ittg_span *span)
{
    return job->selects_all || ittg_selection_keeps_span(&job->selection, job->timeline, span);
}

/* Takes a track's spans of the family by their begins. Returns the tally, if the span counts. */
static inline struct name_times *
add_span(const struct stats_job *job, const struct ittg_track *track, const struct ittg_span *span)
{
    struct name_times *tally = &job->tallies[span->name];

    if (span->open || !is_selected(job, span))
        return NULL;
    if (tally->track != track) {
        tally->track = track;
        tally->covered_ns = INT64_MIN;
    }
    /* Time that an outer instance covers is not added again. An unfinished one covers none. */
    int64_t from_ns = MAX(span->begin_ns, tally->covered_ns);
    tally->covered_ns = MAX(span->end_ns, from_ns);
    tally->total_ns += (uint64_t)ittg_track_busy_ns(track, from_ns, tally->covered_ns);
    tally->gapped |= span->gapped;
    return tally;
}

/* One lane's part in a depth-first walk. */
struct walk_level {
    const struct ittg_span *next;
    const struct ittg_span *end;
    int64_t parent_end_ns;
    struct name_times *parent; /* Of the nearest span of the family above, if that span counts. */
};

static void add_thread(const struct stats_job *job, const struct ittg_track *track)
{
    struct walk_level *levels = g_new0(struct walk_level, (size_t)track->lane_count + 1);
    struct walk_level *level = levels;

    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        if (lane->categories & job->categories)
            *level++ =
                (struct walk_level){.next = lane->spans, .end = lane->spans + lane->span_count};
    }
    level = levels;
    level->parent_end_ns = INT64_MAX;

    for (;;) {
        if (level->next == level->end || level->next->end_ns > level->parent_end_ns) {
            if (level == levels)
                break;
            level--;
            continue;
        }

        const struct ittg_span *span = level->next++;
        __builtin_prefetch(span + PREFETCHED_SPANS);
        struct name_times *parent = level->parent;
        if (job->tallies[span->name].in_family) {
            uint64_t duration_ns = (uint64_t)(span->end_ns - span->begin_ns);
            if (parent)
                parent->self_ns -= duration_ns;
            parent = add_span(job, track, span);
            if (parent)
                parent->self_ns += duration_ns;
        }
        level++;
        level->parent = parent;
        level->parent_end_ns = span->end_ns;
    }
    g_free(levels);
}

/* One lane's part in a sweep of a queue. */
struct lane_cursor {
    const struct ittg_span *next;
    const struct ittg_span *end;
    int64_t running_until_ns; /* Of the span before `next`, like the tally. */
    struct name_times *tally;
};

struct queue_sweep {
    const struct ittg_track *queue;
    struct lane_cursor *cursors;
    struct ittg_heap waiting; /* Lanes with spans to come, by their next begin. */
    struct ittg_heap running; /* Lanes whose last span may not have ended, the deepest first. */
    int64_t now_ns;
};

/* Gives each moment up to `until_ns` to the deepest span that is running. */
static void charge_deepest(struct queue_sweep *sweep, int64_t until_ns)
{
    while (sweep->now_ns < until_ns && sweep->running.count) {
        struct lane_cursor *deepest = &sweep->cursors[sweep->running.items->index];
        int64_t end_ns = CLAMP(deepest->running_until_ns, sweep->now_ns, until_ns);
        if (deepest->tally)
            deepest->tally->self_ns +=
                (uint64_t)ittg_track_busy_ns(sweep->queue, sweep->now_ns, end_ns);
        sweep->now_ns = end_ns;
        if (deepest->running_until_ns <= until_ns) {
            deepest->running_until_ns = ITTG_NO_TIME;
            ittg_heap_pop(&sweep->running);
        }
    }
    sweep->now_ns = until_ns;
}

/* A queue's spans may overlap without nesting, so self time comes from a sweep and not a tree.
 * Where they do nest, the two agree. */
static void add_queue(const struct stats_job *job, const struct ittg_track *track)
{
    struct queue_sweep sweep = {
        .queue = track,
        .cursors = g_new(struct lane_cursor, track->lane_count),
        .waiting.items = g_new(struct ittg_heap_item, track->lane_count),
        .running.items = g_new(struct ittg_heap_item, track->lane_count),
        .now_ns = INT64_MIN,
    };

    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        sweep.cursors[i] =
            (struct lane_cursor){lane->spans, lane->spans + lane->span_count, ITTG_NO_TIME, NULL};
        ittg_heap_push(&sweep.waiting, (struct ittg_heap_item){lane->spans->begin_ns, i});
    }
    while (sweep.waiting.count) {
        uint32_t lane = ittg_heap_pop(&sweep.waiting).index;
        struct lane_cursor *cursor = &sweep.cursors[lane];
        const struct ittg_span *span = cursor->next++;

        charge_deepest(&sweep, span->begin_ns);
        if (cursor->running_until_ns == ITTG_NO_TIME)
            ittg_heap_push(&sweep.running, (struct ittg_heap_item){-(int64_t)lane, lane});
        cursor->running_until_ns = span->end_ns;
        cursor->tally = add_span(job, track, span);
        if (cursor->next < cursor->end)
            ittg_heap_push(&sweep.waiting, (struct ittg_heap_item){cursor->next->begin_ns, lane});
    }
    charge_deepest(&sweep, INT64_MAX);
    g_free(sweep.cursors);
    g_free(sweep.waiting.items);
    g_free(sweep.running.items);
}

static void add_shares(const struct stats_job *job, const struct ittg_track *track)
{
    for (uint32_t depth = 0; depth < track->lane_count; depth++) {
        const struct ittg_lane *lane = &track->lanes[depth];
        for (size_t i = 0; i < lane->span_count; i++) {
            const struct ittg_span *span = &lane->spans[i];
            struct name_times *tally = &job->tallies[span->name];
            if (!tally->in_family || span->open || !is_selected(job, span))
                continue;
            tally->total_ns += (uint64_t)lane->shares[i].total_ns;
            tally->self_ns += (uint64_t)lane->shares[i].self_ns;
        }
    }
}

static uint32_t categories_of(enum ittg_span_family family)
{
    const uint32_t categories[] = {
        [ITTG_FAMILY_TASKS] = ITTG_CATEGORY_BIT(ITTG_CATEGORY_TASK),
        [ITTG_FAMILY_REGIONS] =
            ITTG_CATEGORY_BIT(ITTG_CATEGORY_REGION) | ITTG_CATEGORY_BIT(ITTG_CATEGORY_EVENT),
        [ITTG_FAMILY_API] = ITTG_CATEGORY_BIT(ITTG_CATEGORY_API),
        [ITTG_FAMILY_FUNCTIONS] = ITTG_CATEGORY_BIT(ITTG_CATEGORY_FUNCTION),
        [ITTG_FAMILY_GPU] = ittg_categories_at(ITTG_LOCATION_GPU),
    };
    return categories[family];
}

/* GPU work is filtered by the thread that submitted it, and not by its queue. */
static bool may_hold(const struct stats_job *job, const struct ittg_track *track)
{
    if (job->family == ITTG_FAMILY_GPU || track->kind == ITTG_TRACK_GPU_QUEUE)
        return job->family == ITTG_FAMILY_GPU && track->kind == ITTG_TRACK_GPU_QUEUE;
    return (job->family != ITTG_FAMILY_REGIONS || track->kind == ITTG_TRACK_OVERLAPPING) &&
           ittg_filter_keeps_track(job->selection.only, (size_t)(track - job->timeline->tracks));
}

static bool is_stack(const struct ittg_track *track)
{
    return track->kind == ITTG_TRACK_THREAD || track->kind == ITTG_TRACK_FUNCTIONS;
}

static void add_times(const struct stats_job *job)
{
    for (uint32_t i = 0; i < job->timeline->track_count; i++) {
        const struct ittg_track *track = &job->timeline->tracks[i];
        if (!may_hold(job, track))
            continue;
        if (is_stack(track))
            add_thread(job, track);
        else if (track->kind == ITTG_TRACK_GPU_QUEUE)
            add_queue(job, track);
        else
            add_shares(job, track);
    }
}

static inline void rank_lane(const struct stats_job *job, const struct ittg_track *track,
                             const struct ittg_lane *lane, bool first_round)
{
    const struct ittg_span *span = lane->spans;

    for (const struct ittg_span *end = span + lane->span_count; span < end; span++) {
        struct name_durations *count = &job->counts[span->name];
        __builtin_prefetch(span + 2 * PREFETCHED_SPANS);
        if (!count->in_family || !is_selected(job, span))
            continue;
        int64_t ns = ittg_track_busy_ns(track, span->begin_ns, span->end_ns);
        if (G_UNLIKELY(span->open))
            count->open += first_round;
        else if (first_round)
            ittg_percentiles_add(&count->finished, ns);
        else
            ittg_percentiles_add_again(&count->finished, ns);
    }
}

/* True if the percentiles of some name need another round. */
static bool rank_one_round(const struct stats_job *job, bool first)
{
    const struct ittg_timeline *timeline = job->timeline;
    bool again = false;

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        for (uint32_t i = 0; may_hold(job, track) && i < track->lane_count; i++) {
            if (!is_stack(track) || track->lanes[i].categories & job->categories)
                rank_lane(job, track, &track->lanes[i], first);
        }
    }
    for (uint32_t name = 0; name < timeline->name_count; name++)
        again |= ittg_percentiles_end_round(&job->counts[name].finished);
    return again;
}

static void *rank_durations(void *job)
{
    for (bool first = true; rank_one_round(job, first);)
        first = false;
    return NULL;
}

static GArray *summarise(const struct stats_job *job)
{
    GArray *rows = g_array_new(false, false, sizeof(struct ittg_stats));

    for (uint32_t name = 0; name < job->timeline->name_count; name++) {
        const struct name_times *tally = &job->tallies[name];
        struct name_durations *count = &job->counts[name];
        uint64_t calls = count->finished.count;
        if (!calls && !count->open)
            continue;
        struct ittg_stats row = {
            .name = name,
            .calls = calls,
            .open = count->open,
            .total_ns = calls ? (int64_t)tally->total_ns : ITTG_NO_TIME,
            .self_ns = calls && !tally->gapped ? (int64_t)tally->self_ns : ITTG_NO_TIME,
            .spread = ittg_percentiles_finish(&count->finished),
        };
        g_array_append_val(rows, row);
    }
    return rows;
}

GArray *ittg_stats_by_name(const struct ittg_timeline *timeline,
                           const struct ittg_selection *selection, enum ittg_span_family family)
{
    struct name_times *tallies = g_new0(struct name_times, timeline->name_count);
    struct name_durations *counts = g_new0(struct name_durations, timeline->name_count);
    struct stats_job job = {
        .timeline = timeline,
        .selection = *selection,
        .selects_all =
            !selection->only && selection->begin_ns == INT64_MIN && selection->end_ns == INT64_MAX,
        .family = family,
        .categories = categories_of(family),
        .tallies = tallies,
        .counts = counts,
    };
    bool any_name = false;

    for (uint32_t name = 0; name < timeline->name_count; name++) {
        if (job.categories >> timeline->names[name].category & 1)
            any_name = tallies[name].in_family = counts[name].in_family = true;
    }
    if (any_name) {
        GThread *ranking = timeline->events >= EVENTS_FOR_TWO_THREADS
                               ? g_thread_try_new("ranking", rank_durations, &job, NULL)
                               : NULL;
        add_times(&job);
        if (ranking)
            g_thread_join(ranking);
        else
            rank_durations(&job);
    }
    GArray *rows = summarise(&job);
    g_free(tallies);
    g_free(counts);
    return rows;
}

#include "viewer/rows.h"

#include "analysis/profile.h"
#include "util/order.h"

#include <string.h>

#define HEADING_HEIGHT 28
#define PADDING 7
#define FOLDED_PADDING 3
#define QUEUE_HEADROOM 14 /* This is room for the arrows that end on a queue. */
#define COUNTER_LANES 2

/* Queues come straight after the threads that feed them: arrows stay short, and the GPU stays on
 * the first screen however many threads there are. */
enum row_rank {
    RANK_SERIES,
    RANK_SUBMITTER,
    RANK_QUEUE,
    RANK_THREAD,
    RANK_ONLY_SAMPLED,
    RANK_NAMED,
    RANK_COUNTER,
};

struct unsorted_row {
    struct ittg_row row;
    enum row_rank rank;
    size_t parent; /* The entry of the thread that it goes below; else its own. */
    bool is_child;
};

/* Threads start in a different order in each run, so they go by name: "Worker 2", "Worker 10". */
static int compare_entries(const void *left, const void *right)
{
    const struct unsorted_row *a = left, *b = right;
    int order = ITTG_COMPARE(a->row.process, b->row.process) ?: ITTG_COMPARE(a->rank, b->rank);
    order = order ?: strverscmp(a->row.name, b->row.name);
    order = order ?: ITTG_COMPARE(a->parent, b->parent);
    return order ?: ITTG_COMPARE(a->is_child, b->is_child);
}

static void add_entry(GArray *entries, struct ittg_row row, enum row_rank rank)
{
    struct unsorted_row entry = {row, rank, entries->len, false};
    g_array_append_val(entries, entry);
}

static void put_below_thread(GArray *entries, size_t index, uint32_t track)
{
    struct unsorted_row *all = (struct unsorted_row *)entries->data;
    all[index].row.name = all[track].row.name;
    all[index].rank = all[track].rank;
    all[index].parent = track;
    all[index].is_child = true;
}

static enum row_rank rank_of(const struct ittg_track *track)
{
    if (track->kind == ITTG_TRACK_GPU_QUEUE)
        return RANK_QUEUE;
    if (track->kind == ITTG_TRACK_COUNTER)
        return RANK_COUNTER;
    return track->kind == ITTG_TRACK_THREAD ? RANK_THREAD : RANK_NAMED;
}

/* A queue's work is written by the threads that submit it. */
static void note_submits(GArray *entries, const struct ittg_timeline *timeline)
{
    struct unsorted_row *all = (struct unsorted_row *)entries->data;
    const struct ittg_submit *end = timeline->submits + timeline->submit_count;

    for (const struct ittg_submit *submit = timeline->submits; submit < end; submit++) {
        all[submit->thread].rank = RANK_SUBMITTER;
        all[submit->queue].row.source = submit->thread;
    }
    for (const struct ittg_submit *submit = timeline->submits; submit < end; submit++) {
        if (all[submit->queue].row.source != submit->thread)
            all[submit->queue].row.source = ITTG_NO_INDEX;
    }
}

/* The tracks come first, so that a track's index is its entry's. */
static void add_tracks(GArray *entries, const struct ittg_timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_track *track = &timeline->tracks[i];
        uint32_t depth = track->counter ? COUNTER_LANES : track->lane_count;
        struct ittg_row row = {ITTG_ROW_TRACK, track->process, i,
                               track->name,    track->tid,     .depth = depth};
        row.source = track->tid ? track->thread : ITTG_NO_INDEX;
        row.is_queue = track->kind == ITTG_TRACK_GPU_QUEUE;
        row.foldable = depth + (track->instant_count > 0) > 1;
        add_entry(entries, row, rank_of(track));
    }
    if (timeline->submit_count)
        note_submits(entries, timeline);
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        if (timeline->tracks[i].tid && timeline->tracks[i].thread != i)
            put_below_thread(entries, i, timeline->tracks[i].thread);
    }
}

static bool has_nothing_to_show(const struct ittg_timeline *timeline, uint32_t thread)
{
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    const struct ittg_actor *actor = &graph->actors[graph->actor_of_sampled[thread]];

    for (size_t i = 0; i < actor->wait_count; i++) {
        if (actor->waits[i].source != ITTG_WAIT_FROM_SPAN)
            return false;
    }
    return !actor->sampled->sample_count && !actor->sampled->state_count;
}

static void add_sampled_threads(GArray *entries, const struct ittg_timeline *timeline)
{
    const struct ittg_profile *profile = timeline->profile;
    g_autofree uint32_t *depths = ittg_profile_deepest_stacks(profile);
    size_t first = entries->len;

    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct ittg_sampled_thread *thread = &profile->threads[i];
        struct ittg_row row = {
            ITTG_ROW_SAMPLES,          thread->process, i, thread->name, thread->tid, depths[i],
            .foldable = depths[i] > 1, .folded = true};
        row.is_empty = has_nothing_to_show(timeline, i);
        add_entry(entries, row, RANK_ONLY_SAMPLED);
    }
    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_sampled_thread *thread = ittg_profile_thread_of(timeline, i);
        if (thread && timeline->tracks[i].kind == ITTG_TRACK_THREAD)
            put_below_thread(entries, first + (size_t)(thread - profile->threads), i);
    }
}

static void add_other_series(GArray *entries, const struct ittg_timeline *timeline,
                             const struct ittg_series *in_strip)
{
    for (uint32_t i = 0; i < timeline->series_count; i++) {
        const struct ittg_series *series = &timeline->series[i];
        struct ittg_row row = {ITTG_ROW_SERIES, series->process, i, series->name, .depth = 1};
        if (series != in_strip)
            add_entry(entries, row, RANK_SERIES);
    }
}

static void add_row(struct ittg_rows *rows, struct ittg_row row, bool is_child)
{
    const struct ittg_row *above = &rows->items[rows->count - (rows->count > 0)];

    row.heading = row.kind == ITTG_ROW_PROCESS ? rows->count : above->heading;
    row.parent = is_child ? above->parent : rows->count;
    if (is_child && !row.is_empty)
        rows->items[row.parent].foldable = true;
    if (row.kind == ITTG_ROW_TRACK)
        rows->of_track[row.item] = rows->count;
    if (row.kind == ITTG_ROW_SAMPLES)
        rows->of_sampled_thread[row.item] = rows->count;
    rows->items[rows->count++] = row;
}

void ittg_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                    const struct ittg_series *in_strip)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct unsorted_row));
    add_tracks(entries, timeline);
    add_sampled_threads(entries, timeline);
    add_other_series(entries, timeline, in_strip);
    g_array_sort(entries, compare_entries);

    *rows = (struct ittg_rows){
        .items = g_new0(struct ittg_row, (size_t)timeline->process_count + entries->len),
        .of_track = g_new(size_t, timeline->track_count),
        .of_sampled_thread = g_new(size_t, timeline->profile->thread_count),
    };
    for (guint i = 0; i < entries->len; i++) {
        const struct unsorted_row *entry = &g_array_index(entries, struct unsorted_row, i);
        uint32_t process = entry->row.process;
        struct ittg_row heading = {ITTG_ROW_PROCESS, process, process,
                                   timeline->processes[process].name, .foldable = true};
        if (i == 0 || process != entry[-1].row.process)
            add_row(rows, heading, false);
        add_row(rows, entry->row, entry->is_child);
    }
    ittg_rows_arrange(rows, timeline);
}

void ittg_rows_finish(struct ittg_rows *rows)
{
    g_free(rows->items);
    g_free(rows->of_track);
    g_free(rows->of_sampled_thread);
}

static void measure(struct ittg_row *row, bool is_child, const struct ittg_timeline *timeline)
{
    bool compact = row->folded || row->kind == ITTG_ROW_SERIES;
    double padding = compact ? FOLDED_PADDING : PADDING;
    uint32_t least = 1;

    row->lanes = row->folded ? MIN(row->depth, 1) : row->depth;
    row->lanes_top = is_child ? 0 : padding;
    if (row->kind == ITTG_ROW_SAMPLES) {
        bool has_states = timeline->profile->threads[row->item].state_count > 0;
        row->lanes_top = (is_child ? 0 : FOLDED_PADDING) + has_states * ITTG_STATES_HEIGHT;
        padding = FOLDED_PADDING;
    } else if (row->kind == ITTG_ROW_TRACK) {
        const struct ittg_track *track = &timeline->tracks[row->item];
        row->shows_markers = track->instant_count && (!row->folded || !row->depth);
        row->lanes_top += row->shows_markers * ITTG_LANE_HEIGHT;
        least = !row->shows_markers;
        if (row->is_queue && !row->folded) {
            row->lanes_top += QUEUE_HEADROOM;
            least = 2; /* Its name takes two lines. */
        }
    }
    row->height = row->lanes_top + (double)MAX(row->lanes, least) * ITTG_LANE_HEIGHT + padding;
}

/* Counts the omitted rows of the process with this heading. Returns whether any row is left. */
static bool count_omitted(struct ittg_rows *rows, size_t heading)
{
    uint32_t parents = 0, omitted = 0;

    for (size_t i = heading + 1; i < rows->count && rows->items[i].heading == heading; i++) {
        parents += rows->items[i].parent == i;
        omitted += rows->items[i].omitted;
    }
    rows->items[heading].omitted_count = omitted;
    return omitted < parents;
}

void ittg_rows_arrange(struct ittg_rows *rows, const struct ittg_timeline *timeline)
{
    rows->height = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct ittg_row *row = &rows->items[i];
        const struct ittg_row *parent = &rows->items[row->parent];
        bool is_child = row != parent;

        measure(row, is_child, timeline);
        if (row->kind == ITTG_ROW_PROCESS) /* The first heading says why there may be no tracks. */
            row->height = count_omitted(rows, i) || i == 0 ? HEADING_HEIGHT : 0;
        else if (parent->omitted || rows->items[row->heading].folded ||
                 (is_child && (parent->folded || row->is_empty)))
            row->height = 0;
        row->top = rows->height;
        rows->height += row->height;
    }
}

static int compare_bottoms(const void *left, const void *right)
{
    const struct ittg_row *row = left, *key = right;
    return row->top + row->height <= key->top ? -1 : 1;
}

size_t ittg_rows_at(const struct ittg_rows *rows, double top)
{
    struct ittg_row key = {.top = top};
    return ittg_lower_bound(rows->items, rows->count, sizeof(key), &key, compare_bottoms);
}

size_t ittg_rows_count_outside(const struct ittg_rows *rows, double top, double height)
{
    size_t count = 0, counted = SIZE_MAX;

    for (size_t i = 0; i < rows->count; i++) {
        const struct ittg_row *row = &rows->items[i];
        bool outside = row->top < top || row->top + row->height - FOLDED_PADDING > top + height;
        if (outside && row->height > 0 && row->kind != ITTG_ROW_PROCESS && row->parent != counted) {
            counted = row->parent;
            count++;
        }
    }
    return count;
}

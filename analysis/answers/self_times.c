/* Lanes are swept from the innermost out, and a span keeps the time that none so far has covered.
 * That serves a thread, whose spans nest, and a queue, whose spans need not. */
#include "analysis/answers/self_times.h"

#include "analysis/query.h"

#define MAX_SURROUNDINGS 16

/* Tasks that are never ended pile up lanes by the thousand, which are passed over in blocks. */
#define LANES_IN_BLOCK 64

struct time_piece {
    int64_t begin_ns;
    int64_t end_ns;
};

/* What one name has gathered in the current tally. */
struct name_slot {
    uint32_t entry; /* Its index plus one, or zero. */
    uint32_t group;
    int64_t group_ns;
    int64_t largest_ns;
};

struct ittg_self_times {
    const struct ittg_timeline *timeline;
    GArray *entries;
    struct name_slot *slots; /* By name. */
    GArray *covered;         /* Both of struct time_piece, in order and apart. */
    GArray *merged;
    /* By track, and then by block of lanes: the time that its spans can take. NULL until needed. */
    struct time_piece **extents;
    uint64_t visits;
};

/* One tally in the making. A name's time is the most that any one group gives it. */
struct frame_sweep {
    struct ittg_self_times *self_times;
    const struct ittg_frame *frame;
    struct time_piece within;
    GArray *entries;
    uint32_t group;
};

struct ittg_self_times *ittg_self_times_new(const struct ittg_timeline *timeline)
{
    struct ittg_self_times *self_times = g_new0(struct ittg_self_times, 1);

    self_times->timeline = timeline;
    self_times->entries = g_array_new(false, false, sizeof(struct ittg_self_time));
    self_times->slots = g_new0(struct name_slot, timeline->name_count);
    self_times->covered = g_array_new(false, false, sizeof(struct time_piece));
    self_times->merged = g_array_new(false, false, sizeof(struct time_piece));
    self_times->extents = g_new0(struct time_piece *, timeline->track_count);
    return self_times;
}

void ittg_self_times_free(struct ittg_self_times *self_times)
{
    g_array_unref(self_times->entries);
    g_array_unref(self_times->covered);
    g_array_unref(self_times->merged);
    for (uint32_t t = 0; t < self_times->timeline->track_count; t++)
        g_free(self_times->extents[t]);
    g_free(self_times->extents);
    g_free(self_times->slots);
    g_free(self_times);
}

uint64_t ittg_self_times_visits(const struct ittg_self_times *self_times)
{
    return self_times->visits;
}

static void credit(const struct frame_sweep *sweep, uint32_t name, struct ittg_place place,
                   int64_t ns)
{
    struct name_slot *slot = &sweep->self_times->slots[name];

    if (!slot->entry) {
        g_array_append_val(sweep->entries, ((struct ittg_self_time){.name = name}));
        slot->entry = sweep->entries->len;
    }
    struct ittg_self_time *entry =
        &g_array_index(sweep->entries, struct ittg_self_time, slot->entry - 1);
    slot->group_ns = (slot->group == sweep->group ? slot->group_ns : 0) + ns;
    slot->group = sweep->group;
    entry->self_ns = MAX(entry->self_ns, slot->group_ns);
    if (ns > slot->largest_ns) {
        slot->largest_ns = ns;
        entry->place = place;
    }
}

/* Call it in the order of `begin_ns`. */
static void add_piece(GArray *pieces, struct time_piece piece)
{
    struct time_piece *last =
        pieces->len ? &g_array_index(pieces, struct time_piece, pieces->len - 1) : NULL;

    if (last && piece.begin_ns <= last->end_ns)
        last->end_ns = MAX(last->end_ns, piece.end_ns);
    else
        g_array_append_val(pieces, piece);
}

static int64_t overlap_ns(const GArray *pieces, guint from, struct time_piece piece)
{
    int64_t total_ns = 0;

    for (guint i = from; i < pieces->len; i++) {
        const struct time_piece *other = &g_array_index(pieces, struct time_piece, i);
        if (other->begin_ns >= piece.end_ns)
            break;
        total_ns += MIN(other->end_ns, piece.end_ns) - MAX(other->begin_ns, piece.begin_ns);
    }
    return total_ns;
}

static bool takes_time(const struct frame_sweep *sweep, const struct ittg_track *track,
                       const struct ittg_span *span)
{
    enum ittg_category category = sweep->self_times->timeline->names[span->name].category;

    /* What is still going on when the frame ends cannot have held it up from elsewhere. */
    if (track->kind == ITTG_TRACK_OVERLAPPING && span->end_ns > sweep->frame->end_ns)
        return false;
    if (span->open && track->kind != ITTG_TRACK_THREAD)
        return false;
    /* A frame has ended since, so an exception has taken the thread out of that call. */
    if (span->open && category == ITTG_CATEGORY_API && span->end_ns >= sweep->frame->end_ns)
        return false;
    return category != ITTG_CATEGORY_GPU_DRAW && category != ITTG_CATEGORY_GPU_DISPATCH;
}

static void sweep_lane(const struct frame_sweep *sweep, struct ittg_place place)
{
    struct ittg_self_times *self_times = sweep->self_times;
    const struct ittg_track *track = &self_times->timeline->tracks[place.track];
    const struct ittg_lane *lane = &track->lanes[place.lane];
    struct time_piece within = sweep->within;
    GArray *covered = self_times->covered, *merged = g_array_set_size(self_times->merged, 0);
    guint passed = 0;

    for (place.index = ittg_lane_find_span(lane, 0, within.begin_ns + 1);
         place.index < lane->span_count && lane->spans[place.index].begin_ns < within.end_ns;
         place.index++) {
        const struct ittg_span *span = &lane->spans[place.index];
        struct time_piece piece = {MAX(span->begin_ns, within.begin_ns),
                                   MIN(span->end_ns, within.end_ns)};
        self_times->visits++;
        if (!takes_time(sweep, track, span))
            continue;

        while (passed < covered->len &&
               g_array_index(covered, struct time_piece, passed).end_ns <= piece.begin_ns)
            add_piece(merged, g_array_index(covered, struct time_piece, passed++));
        int64_t self_ns = piece.end_ns - piece.begin_ns - overlap_ns(covered, passed, piece);
        if (self_ns > 0)
            credit(sweep, span->name, place, self_ns);
        /* The piece that it begins in is not passed yet, as the next span may overlap that too. */
        if (passed < covered->len)
            piece.begin_ns =
                MIN(piece.begin_ns, g_array_index(covered, struct time_piece, passed).begin_ns);
        add_piece(merged, piece);
    }
    while (passed < covered->len)
        add_piece(merged, g_array_index(covered, struct time_piece, passed++));
    self_times->visits += covered->len + 1;
    self_times->covered = merged;
    self_times->merged = covered;
}

static struct time_piece *find_extents(const struct ittg_track *track)
{
    struct time_piece *extents = g_new(struct time_piece, track->lane_count / LANES_IN_BLOCK + 1);

    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        struct time_piece *extent = &extents[i / LANES_IN_BLOCK];
        size_t count = lane->span_count;
        if (i % LANES_IN_BLOCK == 0)
            *extent = (struct time_piece){INT64_MAX, INT64_MIN};
        count -= count && lane->spans[count - 1].open && track->kind != ITTG_TRACK_THREAD;
        if (count)
            *extent = (struct time_piece){MIN(extent->begin_ns, lane->spans->begin_ns),
                                          MAX(extent->end_ns, lane->spans[count - 1].end_ns)};
    }
    return extents;
}

static bool is_all_covered(const struct frame_sweep *sweep)
{
    const GArray *covered = sweep->self_times->covered;
    const struct time_piece *first = (const struct time_piece *)covered->data;

    return covered->len == 1 && first->begin_ns <= sweep->within.begin_ns &&
           first->end_ns >= sweep->within.end_ns;
}

static void sweep_track(const struct frame_sweep *sweep, size_t index)
{
    const struct ittg_track *track = &sweep->self_times->timeline->tracks[index];
    struct time_piece **extents = &sweep->self_times->extents[index];

    *extents = *extents ?: find_extents(track);
    for (uint32_t lane = track->lane_count; lane-- > 0 && !is_all_covered(sweep);) {
        struct time_piece extent = (*extents)[lane / LANES_IN_BLOCK];
        if (extent.begin_ns < sweep->within.end_ns && extent.end_ns > sweep->within.begin_ns)
            sweep_lane(sweep, (struct ittg_place){(uint32_t)index, lane, 0});
        else
            lane -= lane % LANES_IN_BLOCK;
    }
}

static void sweep_thread(const struct frame_sweep *sweep, uint32_t thread)
{
    /* Instrumented functions get only the time that nothing else claims. */
    static const enum ittg_track_kind inside_out[] = {ITTG_TRACK_WAITS, ITTG_TRACK_THREAD,
                                                      ITTG_TRACK_NESTED, ITTG_TRACK_OVERLAPPING,
                                                      ITTG_TRACK_FUNCTIONS};
    const struct ittg_timeline *timeline = sweep->self_times->timeline;
    const struct ittg_actor *actors = ittg_wait_graph_of(timeline)->actors;
    struct time_piece whole = sweep->within;

    g_array_set_size(sweep->self_times->covered, 0);
    for (size_t layer = 0; layer < G_N_ELEMENTS(inside_out); layer++) {
        for (uint32_t t = thread; t != ITTG_NO_INDEX; t = actors[t].next_beside) {
            if (timeline->tracks[t].kind == inside_out[layer])
                sweep_track(sweep, t);
        }
    }
    struct ittg_self_time outside = {ITTG_NO_INDEX,
                                     whole.end_ns - whole.begin_ns -
                                         overlap_ns(sweep->self_times->covered, 0, whole),
                                     ITTG_NOWHERE};
    g_array_append_val(sweep->entries, outside);
}

static void sweep_queue(struct frame_sweep *sweep, uint32_t queue)
{
    g_array_set_size(sweep->self_times->covered, 0);
    sweep->group = queue;
    sweep_track(sweep, queue);
}

static struct frame_sweep begin_sweep(struct ittg_self_times *self_times,
                                      const struct ittg_frame *frame, struct time_piece within)
{
    for (guint i = 0; i < self_times->entries->len; i++) {
        uint32_t name = g_array_index(self_times->entries, struct ittg_self_time, i).name;
        if (name != ITTG_NO_INDEX)
            self_times->slots[name] = (struct name_slot){0};
    }
    return (struct frame_sweep){self_times, frame, within, g_array_set_size(self_times->entries, 0),
                                0};
}

const GArray *ittg_self_times_between(struct ittg_self_times *self_times,
                                      const struct ittg_frame *frame, uint32_t track,
                                      int64_t begin_ns, int64_t end_ns)
{
    struct frame_sweep sweep =
        begin_sweep(self_times, frame, (struct time_piece){begin_ns, end_ns});

    if (self_times->timeline->tracks[track].kind == ITTG_TRACK_GPU_QUEUE)
        sweep_queue(&sweep, track);
    else
        sweep_thread(&sweep, track);
    return sweep.entries;
}

const GArray *ittg_self_times_of_frame(struct ittg_self_times *self_times,
                                       const struct ittg_series *series, size_t index,
                                       enum ittg_worker worker)
{
    const struct ittg_timeline *timeline = self_times->timeline;
    const struct ittg_frame *frame = &series->frames[index];
    if (worker == ITTG_WORKER_FRAME_THREAD)
        return ittg_self_times_between(self_times, frame, frame->thread, frame->begin_ns,
                                       frame->end_ns);

    struct frame_sweep sweep =
        begin_sweep(self_times, frame, (struct time_piece){frame->begin_ns, frame->end_ns});
    size_t end = ittg_timeline_find_tracks(timeline, series->process + 1);
    for (size_t t = ittg_timeline_find_tracks(timeline, series->process); t < end; t++) {
        if (timeline->tracks[t].kind == ITTG_TRACK_GPU_QUEUE)
            sweep_queue(&sweep, (uint32_t)t);
    }
    return sweep.entries;
}

GArray *ittg_span_path(const struct ittg_timeline *timeline, struct ittg_place place)
{
    GArray *path = g_array_new(true, false, sizeof(const char *));
    if (place.track == ITTG_NO_INDEX)
        return path;

    const struct ittg_track *track = &timeline->tracks[place.track];
    const struct ittg_span *inner = &track->lanes[place.lane].spans[place.index];

    if (track->kind == ITTG_TRACK_WAITS && track->tid) {
        track = &timeline->tracks[track->thread];
        place.lane = track->lane_count;
    }
    while (place.lane-- > 0 && path->len <= MAX_SURROUNDINGS) {
        const struct ittg_lane *lane = &track->lanes[place.lane];
        size_t index = ittg_lane_find_span(lane, 0, inner->end_ns);
        if (index == lane->span_count || lane->spans[index].begin_ns > inner->begin_ns)
            continue;
        const struct ittg_name *name = &timeline->names[lane->spans[index].name];
        const char *text = path->len < MAX_SURROUNDINGS ? name->text : "…";
        if (name->category != ITTG_CATEGORY_GPU_SUBMIT)
            g_array_prepend_val(path, text);
    }
    return path;
}

/* Lanes are swept from the innermost out, and a span keeps the time that none so far has covered.
 * That serves a thread, whose spans nest, and a queue, whose spans need not. */
#include "analysis/answers/self_times.h"

#include "analysis/query.h"
#include "util/order.h"

#define VISITS_PER_ITEM 16
#define SPARE_VISITS (1u << 27)
#define MAX_SURROUNDINGS 16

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

struct kept_tally {
    const struct ittg_frame *frame;
    GArray *entries;
};

struct ittg_self_times {
    const struct ittg_timeline *timeline;
    struct kept_tally kept[ITTG_WORKERS][ITTG_KEPT_TALLIES];
    struct name_slot *slots; /* By name. */
    GArray *covered;         /* Both of struct time_piece, in order and apart. */
    GArray *merged;
    int64_t visits_left;
};

/* One tally in the making. A name's time is the most that any one group gives it. */
struct frame_sweep {
    struct ittg_self_times *self_times;
    const struct ittg_frame *frame;
    enum ittg_worker worker;
    GArray *entries;
    uint32_t group;
};

struct ittg_self_times *ittg_self_times_new(const struct ittg_timeline *timeline)
{
    struct ittg_self_times *self_times = g_new0(struct ittg_self_times, 1);

    self_times->timeline = timeline;
    self_times->slots = g_new0(struct name_slot, timeline->name_count);
    self_times->covered = g_array_new(false, false, sizeof(struct time_piece));
    self_times->merged = g_array_new(false, false, sizeof(struct time_piece));
    self_times->visits_left = (int64_t)timeline->events * VISITS_PER_ITEM + SPARE_VISITS;
    return self_times;
}

void ittg_self_times_free(struct ittg_self_times *self_times)
{
    for (int worker = 0; worker < ITTG_WORKERS; worker++) {
        for (int i = 0; i < ITTG_KEPT_TALLIES; i++)
            g_clear_pointer(&self_times->kept[worker][i].entries, g_array_unref);
    }
    g_array_unref(self_times->covered);
    g_array_unref(self_times->merged);
    g_free(self_times->slots);
    g_free(self_times);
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
    bool in_background =
        sweep->worker == ITTG_WORKER_OTHER_THREADS || track->kind == ITTG_TRACK_OVERLAPPING;

    /* What is still going on when the frame ends cannot have held it up from elsewhere. */
    if (in_background && span->end_ns > sweep->frame->end_ns)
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
    const struct ittg_frame *frame = sweep->frame;
    GArray *covered = self_times->covered, *merged = g_array_set_size(self_times->merged, 0);
    guint passed = 0;

    for (place.index = ittg_lane_find_span(lane, 0, frame->begin_ns + 1);
         place.index < lane->span_count && lane->spans[place.index].begin_ns < frame->end_ns;
         place.index++) {
        const struct ittg_span *span = &lane->spans[place.index];
        struct time_piece piece = {MAX(span->begin_ns, frame->begin_ns),
                                   MIN(span->end_ns, frame->end_ns)};
        self_times->visits_left--;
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
    self_times->visits_left -= covered->len + 1;
    self_times->covered = merged;
    self_times->merged = covered;
}

static void sweep_track(const struct frame_sweep *sweep, size_t track)
{
    for (uint32_t lane = sweep->self_times->timeline->tracks[track].lane_count; lane-- > 0;)
        sweep_lane(sweep, (struct ittg_place){(uint32_t)track, lane, 0});
}

static bool belongs_to(const struct ittg_track *track, uint32_t thread)
{
    return track->tid && track->thread == thread;
}

static void sweep_frame_thread(const struct frame_sweep *sweep, size_t first, size_t end)
{
    /* Instrumented functions get only the time that nothing else claims. */
    static const enum ittg_track_kind inside_out[] = {ITTG_TRACK_WAITS, ITTG_TRACK_THREAD,
                                                      ITTG_TRACK_NESTED, ITTG_TRACK_OVERLAPPING,
                                                      ITTG_TRACK_FUNCTIONS};
    const struct ittg_track *tracks = sweep->self_times->timeline->tracks;
    struct time_piece whole = {sweep->frame->begin_ns, sweep->frame->end_ns};

    g_array_set_size(sweep->self_times->covered, 0);
    for (size_t layer = 0; layer < G_N_ELEMENTS(inside_out); layer++) {
        for (size_t i = first; i < end; i++) {
            if (tracks[i].kind == inside_out[layer] && belongs_to(&tracks[i], sweep->frame->thread))
                sweep_track(sweep, i);
        }
    }
    struct ittg_self_time outside = {ITTG_NO_INDEX,
                                     whole.end_ns - whole.begin_ns -
                                         overlap_ns(sweep->self_times->covered, 0, whole),
                                     ITTG_NOWHERE};
    g_array_append_val(sweep->entries, outside);
}

static void sweep_each_track(struct frame_sweep *sweep, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct ittg_track *track = &sweep->self_times->timeline->tracks[i];
        bool on_gpu = track->kind == ITTG_TRACK_GPU_QUEUE;
        if (on_gpu != (sweep->worker == ITTG_WORKER_GPU) || belongs_to(track, sweep->frame->thread))
            continue;
        g_array_set_size(sweep->self_times->covered, 0);
        sweep->group = (uint32_t)i;
        sweep_track(sweep, i);
    }
}

ITTG_DEFINE_ORDER(compare_names, struct ittg_self_time, ITTG_BY(name))

const GArray *ittg_self_times_of_frame(struct ittg_self_times *self_times,
                                       const struct ittg_series *series, size_t index,
                                       enum ittg_worker worker)
{
    struct kept_tally *kept = &self_times->kept[worker][index % ITTG_KEPT_TALLIES];
    if (kept->frame == &series->frames[index])
        return kept->entries;

    kept->frame = &series->frames[index];
    kept->entries = kept->entries ? g_array_set_size(kept->entries, 0)
                                  : g_array_new(false, false, sizeof(struct ittg_self_time));
    if (self_times->visits_left < 0)
        return kept->entries;

    struct frame_sweep sweep = {self_times, kept->frame, worker, kept->entries, 0};
    size_t first = ittg_timeline_find_tracks(self_times->timeline, series->process);
    size_t end = ittg_timeline_find_tracks(self_times->timeline, series->process + 1);
    self_times->visits_left -= (int64_t)(end - first);
    if (worker == ITTG_WORKER_FRAME_THREAD)
        sweep_frame_thread(&sweep, first, end);
    else
        sweep_each_track(&sweep, first, end);

    for (guint i = 0; i < kept->entries->len; i++) {
        uint32_t name = g_array_index(kept->entries, struct ittg_self_time, i).name;
        if (name != ITTG_NO_INDEX)
            self_times->slots[name] = (struct name_slot){0};
    }
    g_array_sort(kept->entries, compare_names);
    return kept->entries;
}

int64_t ittg_self_time_of_name(const GArray *tally, uint32_t name)
{
    struct ittg_self_time key = {.name = name};
    const struct ittg_self_time *found =
        tally->len ? bsearch(&key, tally->data, tally->len, sizeof(key), compare_names) : NULL;
    return found ? found->self_ns : 0;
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

/* Where the frame thread slept outside all traced waits, and what woke it. Unless something did, a
 * sleep keeps its length however fast the task around it is made. */
#include "analysis/causal/sleeps.h"

#include "analysis/profile.h"
#include "analysis/query.h"
#include "util/order.h"

/* ---- Counting sites ---- */

static guint count_of(GHashTable *counts, uint32_t site)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, GUINT_TO_POINTER(site)));
}

static guint count(GHashTable *counts, uint32_t site)
{
    guint total = count_of(counts, site) + 1;

    g_hash_table_insert(counts, GUINT_TO_POINTER(site), GUINT_TO_POINTER(total));
    return total;
}

/* ---- Finding sleeps ---- */

GArray *ittg_list_blocks(const struct ittg_replay_stretch *stretch, uint32_t track)
{
    const struct ittg_sampled_thread *thread = ittg_profile_thread_of(stretch->timeline, track);
    GArray *blocks = g_array_new(false, false, sizeof(struct ittg_track_range));
    if (!thread)
        return blocks;

    for (size_t i = ittg_profile_find_state(thread, stretch->begin_ns);
         i < thread->state_count && thread->states[i].end_ns <= stretch->end_ns; i++) {
        const struct ittg_state_interval *state = &thread->states[i];
        struct ittg_track_range block = {track, MAX(state->begin_ns, stretch->begin_ns),
                                         state->end_ns};
        if (state->state == ITTG_STATE_BLOCKED &&
            block.end_ns - block.begin_ns >= ITTG_LEAST_IDLE_NS)
            g_array_append_val(blocks, block);
    }
    return blocks;
}

/* How much of the time before a visit may be its frame's sleep. */
static int64_t room_before(const struct ittg_replay_stretch *stretch, uint32_t leader,
                           const struct ittg_visit *visit)
{
    struct ittg_track_time last = {leader, visit->ns - 1};
    return ittg_graph_last_worked_ns(stretch->graph, last) == last.ns ? visit->ns - visit[-1].ns
                                                                      : 0;
}

/* The visit that ends the frame's one gap that is long enough for its sleep, or a gap that is
 * hardly longer; or NULL. It moves `next` past the frame. */
static const struct ittg_visit *find_sleep(const struct ittg_replay_stretch *stretch,
                                           const struct ittg_stretch_frame *frame,
                                           const GArray *visits, guint *next)
{
    const struct ittg_visit *all = (const struct ittg_visit *)visits->data, *best = NULL;
    int64_t sleep_ns = frame->asleep_ns, best_ns = INT64_MAX;
    unsigned holders = 0;

    for (; *next < visits->len && all[*next].ns <= frame->end.ns; ++*next) {
        const struct ittg_visit *visit = &all[*next];
        int64_t gap_ns = visit->ns - visit[-1].ns;
        if (sleep_ns < ITTG_LEAST_IDLE_NS || gap_ns < sleep_ns - sleep_ns / 8 ||
            !room_before(stretch, frame->end.track, visit))
            continue;
        holders++;
        if (ABS(gap_ns - sleep_ns) < best_ns) {
            best = visit;
            best_ns = ABS(gap_ns - sleep_ns);
        }
    }
    return holders == 1 || best_ns <= sleep_ns / 4 ? best : NULL;
}

/* With no context switches only each frame's total is known. It is put before the site that fits it
 * in most frames, if that is at least half of those that slept. */
static void guess_blocks(const struct ittg_replay_stretch *stretch, uint32_t leader,
                         const GArray *visits, GArray *blocks)
{
    const struct ittg_visit *all = (const struct ittg_visit *)visits->data;
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    guint next = 1, most = 0, slept = 0;
    uint32_t site = 0;

    for (size_t f = 0; f < stretch->frame_count; f++) {
        const struct ittg_visit *visit = find_sleep(stretch, &stretch->frames[f], visits, &next);
        slept += stretch->frames[f].asleep_ns >= ITTG_LEAST_IDLE_NS;
        if (visit && count(votes, visit->site) > most) {
            most++;
            site = visit->site;
        }
    }
    if (most < ITTG_LEAST_VOTES || 2 * most < slept)
        return;

    for (guint i = 1; i < visits->len; i++) {
        if (all[i].site != site)
            continue;
        int64_t sleep_ns = stretch->frames[ittg_stretch_frame_at(stretch, all[i].ns - 1)].asleep_ns;
        int64_t room_ns = room_before(stretch, leader, &all[i]);
        /* Of several visits in a frame, only one can have most of its sleep. */
        if (sleep_ns < ITTG_LEAST_IDLE_NS || 2 * room_ns <= sleep_ns)
            continue;
        struct ittg_track_range block = {leader, all[i].ns - MIN(sleep_ns, room_ns), all[i].ns};
        g_array_append_val(blocks, block);
    }
}

/* ---- What woke it ---- */

/* The last end of any GPU work in the sleep, or else its begin. */
static struct ittg_track_time last_gpu_end(const struct ittg_replay_stretch *stretch,
                                           struct ittg_track_range sleep)
{
    struct ittg_track_time last = {sleep.track, sleep.begin_ns};
    size_t t, end = ittg_process_tracks(stretch->timeline, stretch->process, &t);

    for (; t < end; t++) {
        const struct ittg_track *track = &stretch->timeline->tracks[t];
        if (track->kind != ITTG_TRACK_GPU_QUEUE)
            continue;
        for (uint32_t depth = 0; depth < track->lane_count; depth++) {
            const struct ittg_lane *lane = &track->lanes[depth];
            size_t ended = ittg_lane_find_span(lane, 0, sleep.end_ns + 1);
            if (ended && lane->spans[ended - 1].end_ns > last.ns)
                last = (struct ittg_track_time){(uint32_t)t, lane->spans[ended - 1].end_ns};
        }
    }
    return last;
}

/* A GL driver may block in any call, for any pass, and few of those calls are traced. */
static void tie_to_gpu(struct ittg_replay_stretch *stretch, const struct ittg_sleep *sleep)
{
    struct ittg_track_range extent = sleep->extent;
    size_t f = ittg_stretch_frame_at(stretch, extent.begin_ns);
    const struct ittg_stretch_frame *frame = &stretch->frames[f];
    if (extent.end_ns - extent.begin_ns < frame->period_ns / 10)
        return;

    /* The work that fills a frame may be its own or that of the one before. A GPU that was only
     * waiting for commands would finish after the thread woke, not just before. */
    const struct ittg_stretch_frame *before = frame - MIN(f, 1);
    struct ittg_track_time done = last_gpu_end(stretch, extent);
    int64_t busy_ns = extent.end_ns - done.ns <= ITTG_WAKE_NS
                          ? MAX(frame->gpu_most_ns, before->gpu_most_ns)
                          : MAX(frame->gpu_sure_ns, before->gpu_sure_ns);
    if (busy_ns < frame->period_ns - frame->period_ns / 5 || done.ns == extent.begin_ns)
        return;
    ittg_graph_tie(stretch->graph, sleep->node, done, 0, ITTG_TIE_CERTAIN);
    extent.end_ns = done.ns;
    ittg_stretch_explain_sleep(stretch, extent);
}

GArray *ittg_add_sleeps(struct ittg_replay_stretch *stretch, uint32_t leader, const GArray *visits)
{
    g_autoptr(GArray) blocks = ittg_list_blocks(stretch, leader);
    GArray *sleeps = g_array_new(false, false, sizeof(struct ittg_sleep));

    if (!blocks->len)
        guess_blocks(stretch, leader, visits, blocks);
    for (guint i = 0; i < blocks->len; i++) {
        struct ittg_sleep sleep = {.extent = g_array_index(blocks, struct ittg_track_range, i)};
        sleep.node =
            ittg_graph_add_wait(stretch->graph, leader, sleep.extent.begin_ns, sleep.extent.end_ns);
        if (!sleep.node)
            continue;
        tie_to_gpu(stretch, &sleep);
        g_array_append_val(sleeps, sleep);
    }
    return sleeps;
}

const struct ittg_visit *ittg_waking_visit(const GArray *visits, struct ittg_track_range sleep)
{
    const struct ittg_visit key = {.ns = sleep.end_ns + 1};
    size_t past =
        ittg_lower_bound(visits->data, visits->len, sizeof(key), &key, ittg_compare_times);
    const struct ittg_visit *last =
        past ? &g_array_index(visits, struct ittg_visit, past - 1) : NULL;

    return last && last->ns > MAX(sleep.begin_ns, sleep.end_ns - ITTG_WAKE_NS) ? last : NULL;
}

size_t ittg_tie_sleeps(struct ittg_replay_stretch *stretch, const GArray *sleeps, uint32_t waker)
{
    g_autoptr(GArray) visits = ittg_list_visits(stretch, waker);
    g_autoptr(GHashTable) totals = ittg_count_visits(visits);
    g_autoptr(GHashTable) wakings = g_hash_table_new(NULL, NULL);
    const struct ittg_sleep *all = (const struct ittg_sleep *)sleeps->data;
    size_t tied = 0;

    for (guint i = 0; i < sleeps->len; i++) {
        const struct ittg_visit *visit = ittg_waking_visit(visits, all[i].extent);
        if (visit)
            count(wakings, visit->site);
    }
    for (guint i = 0; i < sleeps->len; i++) {
        const struct ittg_visit *visit = ittg_waking_visit(visits, all[i].extent);
        if (!visit || count_of(wakings, visit->site) <
                          MAX(ITTG_LEAST_VOTES, count_of(totals, visit->site) / 2))
            continue;
        ittg_graph_tie(stretch->graph, all[i].node, (struct ittg_track_time){waker, visit->ns}, 0,
                       ITTG_TIE_CERTAIN);
        ittg_stretch_explain_sleep(stretch, all[i].extent);
        tied++;
    }
    return tied;
}

/* ---- Visits ---- */

static void add_visits(GArray *visits, const struct ittg_replay_stretch *stretch,
                       const struct ittg_track *track)
{
    for (uint32_t l = 0; l < track->lane_count; l++) {
        struct ittg_lane lane =
            ittg_lane_between(&track->lanes[l], stretch->begin_ns, stretch->end_ns);
        for (const struct ittg_span *span = lane.spans; lane.span_count--; span++) {
            struct ittg_visit both[] = {
                {MAX(span->begin_ns, stretch->begin_ns), ITTG_BEGIN_SITE(span)},
                {MIN(span->end_ns, stretch->end_ns), ITTG_END_SITE(span)}};
            g_array_append_vals(visits, both, G_N_ELEMENTS(both));
        }
    }
}

GArray *ittg_list_visits(const struct ittg_replay_stretch *stretch, uint32_t thread)
{
    GArray *visits = g_array_new(false, false, sizeof(struct ittg_visit));
    size_t t, end = ittg_process_tracks(stretch->timeline, stretch->process, &t);

    for (; t < end; t++) {
        const struct ittg_track *track = &stretch->timeline->tracks[t];
        if (track->tid && track->thread == thread)
            add_visits(visits, stretch, track);
    }
    for (size_t f = 0; f < stretch->frame_count; f++) {
        struct ittg_visit visit = {stretch->frames[f].end.ns, ITTG_FRAME_END_SITE};
        if (stretch->frames[f].end.track == thread)
            g_array_append_val(visits, visit);
    }
    g_array_sort(visits, ittg_compare_times);
    return visits;
}

GHashTable *ittg_count_visits(const GArray *visits)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < visits->len; i++)
        count(counts, g_array_index(visits, struct ittg_visit, i).site);
    return counts;
}

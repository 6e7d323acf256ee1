#include "viewer/inactive_rows.h"

#include "analysis/wait_kind.h"

#define MAX_STEADY_QUEUES 2
#define MAX_STEADY_BRIEF_THREADS 8
#define BRIEF_PART 4 /* A brief thread is active for less than a quarter of the capture. */

/* A thread's rows come and go together, so its first row has the time of them all. */
static void extend(struct ittg_rows *rows, size_t row, int64_t begin_ns, int64_t end_ns)
{
    struct ittg_interval *active = &rows->items[rows->items[row].parent].active;
    *active = (struct ittg_interval){MIN(active->begin_ns, begin_ns), MAX(active->end_ns, end_ns)};
}

static void note_track(struct ittg_rows *rows, size_t row, const struct ittg_track *track)
{
    for (uint32_t i = 0; i < track->lane_count; i++) {
        const struct ittg_lane *lane = &track->lanes[i];
        extend(rows, row, lane->spans->begin_ns, lane->spans[lane->span_count - 1].end_ns);
    }
    if (track->instant_count)
        extend(rows, row, track->instants->time_ns,
               track->instants[track->instant_count - 1].time_ns);
    if (track->times_count)
        extend(rows, row, track->times->time_ns, track->times[track->times_count - 1].time_ns);
}

static void note_samples(struct ittg_rows *rows, size_t row,
                         const struct ittg_sampled_thread *thread)
{
    if (thread->sample_count)
        extend(rows, row, ittg_profile_sample_begin_ns(thread, 0),
               thread->samples[thread->sample_count - 1].time_ns);
    if (thread->state_count)
        extend(rows, row, thread->states->begin_ns, thread->states[thread->state_count - 1].end_ns);
}

/* Light samples miss a thread that runs briefly, but it is active when it wakes another or waits
 * for a file. */
static void note_waits(struct ittg_rows *rows, const struct ittg_wait_graph *graph, uint32_t index)
{
    const struct ittg_actor *actor = &graph->actors[index];

    for (size_t i = 0; actor->tid && i < actor->wait_count; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        if (ittg_wait_kinds[wait->kind].on_file)
            extend(rows, ittg_rows_of_actor(rows, graph, index), wait->begin_ns, wait->end_ns);
        else if (ittg_wait_is_woken_by_thread(graph, wait))
            extend(rows, ittg_rows_of_actor(rows, graph, wait->waker), wait->woken_ns,
                   wait->end_ns);
    }
}

static void find_active_times(struct ittg_rows *rows, const struct ittg_timeline *timeline)
{
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i].active = (struct ittg_interval){INT64_MAX, INT64_MIN};
    for (uint32_t i = 0; i < timeline->track_count; i++)
        note_track(rows, rows->of_track[i], &timeline->tracks[i]);
    for (uint32_t i = 0; i < timeline->profile->thread_count; i++)
        note_samples(rows, rows->of_sampled_thread[i], &timeline->profile->threads[i]);
    const struct ittg_wait_graph *graph = ittg_wait_graph_of(timeline);
    for (uint32_t i = 0; i < graph->actor_count; i++)
        note_waits(rows, graph, i);
    /* An arrow needs the row that it starts from, even if its start is out of sight. */
    for (uint32_t i = 0; i < timeline->link_count; i++) {
        const struct ittg_link *link = &timeline->links[i];
        extend(rows, rows->of_track[link->from.track], link->from_ns, link->to_ns);
    }
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        extend(rows, rows->of_track[submit->thread], submit->submit_ns, submit->gpu_begin_ns);
    }
}

static bool is_brief_thread(const struct ittg_rows *rows, size_t index,
                            const struct ittg_timeline *timeline)
{
    const struct ittg_row *row = &rows->items[index];
    struct ittg_interval active = row->active;

    return row->tid && row->parent == index &&
           (active.begin_ns > active.end_ns ||
            active.end_ns - active.begin_ns < (timeline->end_ns - timeline->begin_ns) / BRIEF_PART);
}

void ittg_inactive_rows_init(struct ittg_rows *rows, const struct ittg_timeline *timeline)
{
    size_t queues = 0, brief_threads = 0;

    find_active_times(rows, timeline);
    for (size_t i = 0; i < rows->count; i++) {
        queues += rows->items[i].is_queue;
        brief_threads += is_brief_thread(rows, i, timeline);
    }
    for (size_t i = 0; i < rows->count; i++) {
        struct ittg_row *row = &rows->items[i];
        row->may_omit = row->is_queue ? queues > MAX_STEADY_QUEUES && row->depth > 0
                                      : brief_threads > MAX_STEADY_BRIEF_THREADS &&
                                            is_brief_thread(rows, i, timeline);
        /* A thread that only ever waits, as most of a pool's do, would be an empty row. */
        row->may_omit |= row->kind == ITTG_ROW_SAMPLES && row->parent == i &&
                         row->active.begin_ns > row->active.end_ns;
        rows->may_omit_any |= row->may_omit;
    }
}

/* A queue has half a screen to spare on each side, for the arrows that lead there. For threads,
 * that would fill the first screen with empty rows. */
static bool is_far(const struct ittg_row *row, struct ittg_interval visible)
{
    int64_t spare_ns = row->tid ? 0 : (visible.end_ns - visible.begin_ns) / 2;
    return row->active.begin_ns > visible.end_ns + spare_ns ||
           row->active.end_ns < visible.begin_ns - spare_ns;
}

bool ittg_inactive_rows_update(struct ittg_rows *rows, const struct ittg_timeline *timeline,
                               struct ittg_interval visible)
{
    bool changed = false;

    for (size_t i = 0; rows->may_omit_any && i < rows->count; i++) {
        struct ittg_row *row = &rows->items[i];
        bool omitted = row->may_omit && row != rows->pinned && is_far(row, visible);
        changed |= omitted != row->omitted;
        row->omitted = omitted;
    }
    if (changed)
        ittg_rows_arrange(rows, timeline);
    return changed;
}

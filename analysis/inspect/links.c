#include "analysis/inspect/links.h"

#include "util/order.h"

/* A task may hold thousands of waits and wakes, so it gets links for the longest few. */
#define MOST_WAKES 4

/* A call may ask for work long after that has finished. This many later waits are looked at. */
#define MOST_LATE_WAITS 1024

/* Steps to the span of the place's lane that holds the time, if there is one. */
static bool find_holder(const struct ittg_timeline *timeline, struct ittg_place *place,
                        int64_t time_ns)
{
    const struct ittg_track *track = &timeline->tracks[place->track];
    if (place->lane >= track->lane_count)
        return false;

    const struct ittg_lane *lane = &track->lanes[place->lane];
    place->index = ittg_lane_find_span(lane, 0, time_ns);
    return place->index < lane->span_count && lane->spans[place->index].begin_ns <= time_ns;
}

/* A wake or a release is tied only to its thread. It is put down to the innermost span around it,
 * or else to the one that ended last before it, if that was during the wait. */
static struct ittg_place waker_of(const struct ittg_timeline *timeline,
                                  const struct ittg_link *link, int64_t wait_begin_ns)
{
    struct ittg_place found = link->from, place = {found.track, 0, 0};

    if (found.track >= timeline->track_count)
        return found;
    for (; find_holder(timeline, &place, link->from_ns); place.lane++)
        found = place;
    if (place.lane > 0 || place.index == 0)
        return found;
    place.index--;
    return ittg_span_at(timeline, place)->end_ns > wait_begin_ns ? place : found;
}

struct link_query {
    const struct ittg_timeline *timeline;
    const struct ittg_wait_graph *graph;
    struct ittg_place place;
    const struct ittg_span *span; /* NULL for an instant or a wait. */
    GArray *found;
};

static void add_directed(const struct link_query *query, struct ittg_directed_link linked)
{
    linked.other = linked.forward ? linked.link.to : linked.link.from;
    if (linked.link.from.track != ITTG_NO_INDEX && linked.link.to.track != ITTG_NO_INDEX &&
        query->found->len < ITTG_MAX_LINKS)
        g_array_append_val(query->found, linked);
}

static void add_link(const struct link_query *query, enum ittg_link_kind kind, bool forward,
                     struct ittg_link link)
{
    add_directed(query, (struct ittg_directed_link){kind, forward, .link = link});
}

/* ---- Submits ---- */

static void add_call(const struct link_query *query, bool forward, struct ittg_place task,
                     uint32_t submit)
{
    int64_t ns = query->timeline->submits[submit].submit_ns;
    add_link(query, ITTG_LINK_CALL, forward,
             (struct ittg_link){task, ittg_submit_call(query->timeline, submit), ns, ns});
}

static void add_submit(const struct link_query *query, bool forward, uint32_t submit)
{
    const struct ittg_timeline *timeline = query->timeline;
    add_link(query, ITTG_LINK_SUBMIT, forward,
             (struct ittg_link){
                 ittg_submit_call(timeline, submit), ittg_submit_work(timeline, submit),
                 timeline->submits[submit].submit_ns, timeline->submits[submit].gpu_begin_ns});
}

static void add_calls_within(const struct link_query *query)
{
    const struct ittg_timeline *timeline = query->timeline;
    const struct ittg_track *track = &timeline->tracks[query->place.track];

    for (uint32_t i = (uint32_t)ittg_timeline_find_submit(timeline, query->span->begin_ns);
         track->tid && i < timeline->submit_count && query->found->len < ITTG_MAX_LINKS &&
         timeline->submits[i].submit_ns < query->span->end_ns;
         i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        if (submit->thread == track->thread && !ittg_submit_continues_call(timeline, i) &&
            (track->kind != ITTG_TRACK_THREAD || submit->thread_lane > query->place.lane))
            add_call(query, true, query->place, i);
    }
}

/* ---- Waits ---- */

struct actor_wait {
    uint32_t actor;
    const struct ittg_graph_wait *wait;
};

/* The longest first. Those that are not set yet have no wait. */
struct longest_waits {
    struct actor_wait items[MOST_WAKES];
};

static void keep_if_long(struct longest_waits *longest, struct actor_wait next)
{
    for (struct actor_wait *kept = longest->items; next.wait && kept < longest->items + MOST_WAKES;
         kept++) {
        if (!kept->wait ||
            next.wait->end_ns - next.wait->begin_ns > kept->wait->end_ns - kept->wait->begin_ns) {
            struct actor_wait displaced = *kept;
            *kept = next;
            next = displaced;
        }
    }
}

/* The end of the link that is not `other` is drawn at what was asked about. */
static void add_wait(const struct link_query *query, bool forward, struct actor_wait found)
{
    const struct ittg_graph_wait *wait = found.wait;
    struct ittg_directed_link linked = {ITTG_LINK_AWAITED, forward,
                                        .inferred = ittg_wait_is_inferred(wait)};

    if (!ittg_link_of_wait(query->graph, found.actor, wait, &linked.link))
        return;
    if (wait->source == ITTG_WAIT_FROM_QUEUE) {
        linked.kind = ITTG_LINK_QUEUED;
    } else if (ittg_wait_is_woken_by_thread(query->graph, wait)) {
        linked.kind = ITTG_LINK_WAKE;
        linked.link.from = waker_of(query->timeline, &linked.link, wait->begin_ns);
    }
    if (!forward && linked.link.to.lane == ITTG_WAITS_LANE)
        linked.link.to = query->place;
    add_directed(query, linked);
}

static void add_longest(const struct link_query *query, bool forward,
                        const struct longest_waits *longest)
{
    for (size_t i = 0; i < MOST_WAKES && longest->items[i].wait; i++)
        add_wait(query, forward, longest->items[i]);
}

/* The span's own wait, and those within it that have no span to be asked about by. */
static void add_waits_within(const struct link_query *query, uint32_t thread)
{
    const struct ittg_actor *actor = &query->graph->actors[thread];
    const struct ittg_span *span = query->span;
    struct longest_waits longest = {0};

    for (size_t i = ittg_actor_find_wait(actor, span->begin_ns - 1);
         i < actor->wait_count && actor->waits[i].end_ns <= span->end_ns; i++) {
        const struct ittg_graph_wait *wait = &actor->waits[i];
        bool is_ended = wait->waker != ITTG_NO_INDEX || wait->submit != ITTG_NO_INDEX;
        if (is_ended && (wait->source == ITTG_WAIT_FROM_SPAN ? wait->span == span
                                                             : wait->end_ns > span->begin_ns))
            keep_if_long(&longest, (struct actor_wait){thread, wait});
    }
    add_longest(query, false, &longest);
}

static void add_wakes_within(const struct link_query *query, uint32_t thread)
{
    const struct ittg_span *span = query->span;
    struct longest_waits longest = {0};

    for (uint32_t a = 0; a < query->graph->actor_count; a++) {
        const struct ittg_actor *actor = &query->graph->actors[a];
        for (size_t i = ittg_actor_find_wait(actor, span->begin_ns - 1);
             actor->tid && i < actor->wait_count && actor->waits[i].begin_ns <= span->end_ns; i++) {
            const struct ittg_graph_wait *wait = &actor->waits[i];
            if (wait->waker == thread && wait->woken_ns >= span->begin_ns &&
                wait->woken_ns <= span->end_ns)
                keep_if_long(&longest, (struct actor_wait){a, wait});
        }
    }
    add_longest(query, true, &longest);
}

static void add_wait_before_work(const struct link_query *query, uint32_t submit)
{
    const struct ittg_submit *work = &query->timeline->submits[submit];
    const struct ittg_actor *queue = &query->graph->actors[work->queue];

    for (size_t i = ittg_actor_find_wait(queue, work->gpu_begin_ns - 1);
         i < queue->wait_count && queue->waits[i].begin_ns <= work->gpu_end_ns; i++) {
        if (queue->waits[i].submit == submit)
            add_wait(query, false, (struct actor_wait){work->queue, &queue->waits[i]});
    }
}

static bool awaits(const struct link_query *query, struct actor_wait found, uint32_t submit)
{
    struct ittg_link link;

    if (found.wait->source != ITTG_WAIT_FROM_QUEUE && found.wait->submit != ITTG_NO_INDEX)
        return found.wait->submit == submit;
    return found.wait->waker == query->place.track &&
           ittg_link_of_wait(query->graph, found.actor, found.wait, &link) &&
           ittg_span_at(query->timeline, link.from)->submit == submit;
}

static void add_waits_for_work(const struct link_query *query, uint32_t submit)
{
    const struct ittg_submit *work = &query->timeline->submits[submit];
    struct longest_waits longest = {0};

    for (uint32_t a = 0; a < query->graph->actor_count; a++) {
        const struct ittg_actor *actor = &query->graph->actors[a];
        size_t end =
            MIN(ittg_actor_find_wait(actor, work->gpu_end_ns) + MOST_LATE_WAITS, actor->wait_count);
        for (size_t i = ittg_actor_find_wait(actor, work->gpu_begin_ns - 1); i < end; i++) {
            struct actor_wait found = {a, &actor->waits[i]};
            if (awaits(query, found, submit))
                keep_if_long(&longest, found);
        }
    }
    add_longest(query, true, &longest);
}

/* ---- Releases and relations ---- */

/* Any span around a release has a part in it. */
static bool holds_release(const struct link_query *query, const struct ittg_link *link)
{
    return query->span && link->from.track == query->place.track &&
           link->from_ns >= query->span->begin_ns && link->from_ns <= query->span->end_ns;
}

static void add_recorded_links(const struct link_query *query, int64_t begin_ns)
{
    const struct ittg_timeline *timeline = query->timeline;

    for (size_t i = ittg_timeline_find_link(timeline, begin_ns);
         i < timeline->link_count && query->found->len < ITTG_MAX_LINKS; i++) {
        struct ittg_link link = timeline->links[i];
        bool arrives = ittg_place_compare(&link.to, &query->place) == 0;
        bool release = link.from.lane == ITTG_NO_INDEX;
        if (!arrives && link.from.track != query->place.track)
            continue;
        const struct ittg_span *wait = ittg_span_at(timeline, link.to);
        if (release)
            link.from = waker_of(timeline, &link, wait ? wait->begin_ns : INT64_MAX);
        if (arrives || ittg_place_compare(&link.from, &query->place) == 0 ||
            (release && holds_release(query, &link)))
            add_link(query, release ? ITTG_LINK_RELEASE : ITTG_LINK_RELATION, !arrives, link);
    }
}

/* ---- All of a place's ---- */

static void add_links_of_span(const struct link_query *query)
{
    const struct ittg_timeline *timeline = query->timeline;
    struct ittg_place place = query->place;
    const struct ittg_track *track = &timeline->tracks[place.track];
    uint32_t submit = query->span->submit;

    if (submit != ITTG_NO_INDEX && timeline->submits[submit].queue == place.track) {
        add_submit(query, false, submit);
        add_wait_before_work(query, submit);
        add_waits_for_work(query, submit);
        return;
    }
    if (submit != ITTG_NO_INDEX) {
        struct ittg_place task = {place.track, place.lane - 1, 0};
        if (find_holder(timeline, &task, query->span->end_ns))
            add_call(query, false, task, submit);
        do
            add_submit(query, true, submit);
        while (query->found->len < ITTG_MAX_LINKS &&
               ittg_submit_continues_call(timeline, submit--));
    }
    if (track->tid)
        add_waits_within(query, track->thread);
    add_calls_within(query);
    if (track->tid)
        add_wakes_within(query, track->thread);
}

ITTG_DEFINE_ORDER(compare_directions, struct ittg_directed_link, ITTG_BY(forward))

GArray *ittg_links_of(const struct ittg_timeline *timeline, struct ittg_place place)
{
    struct link_query query = {timeline, ittg_wait_graph_of(timeline), place,
                               ittg_span_at(timeline, place),
                               g_array_new(false, false, sizeof(struct ittg_directed_link))};

    if (query.span) {
        add_links_of_span(&query);
        add_recorded_links(&query, query.span->begin_ns);
    } else if (place.lane == ITTG_WAITS_LANE) {
        add_wait(
            &query, false,
            (struct actor_wait){place.track, &query.graph->actors[place.track].waits[place.index]});
    } else if (place.lane == ITTG_INSTANTS_LANE) {
        add_recorded_links(&query, timeline->tracks[place.track].instants[place.index].time_ns);
    }
    g_array_sort(query.found, compare_directions);
    return query.found;
}

const char *ittg_directed_link_label(const struct ittg_directed_link *linked)
{
    static const char *const labels[][2] = {
        [ITTG_LINK_CALL] = {"Called in", "Submits with"},
        [ITTG_LINK_SUBMIT] = {"Submitted by", "GPU work"},
        [ITTG_LINK_AWAITED] = {"Waited for", "Awaited in"},
        [ITTG_LINK_QUEUED] = {"Waited for", "Holds up"},
        [ITTG_LINK_WAKE] = {"Woken by", "Wakes"},
        [ITTG_LINK_RELEASE] = {"Released by", "Releases"},
        [ITTG_LINK_RELATION] = {"Follows", "Leads to"},
    };
    return labels[linked->kind][linked->forward];
}

const char *ittg_link_end_owner(const struct ittg_timeline *timeline, struct ittg_place end)
{
    return end.track < timeline->track_count ? timeline->tracks[end.track].name
                                             : ittg_wait_graph_of(timeline)->actors[end.track].name;
}

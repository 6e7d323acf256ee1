#include "analysis/inspect/links.h"

#include "util/order.h"

static struct ittg_place find_with_submit(const struct ittg_timeline *timeline,
                                          struct ittg_place place, int64_t begin_ns,
                                          uint32_t submit)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    if (place.lane >= track->lane_count)
        return ITTG_NOWHERE;

    const struct ittg_lane *lane = &track->lanes[place.lane];
    for (place.index = ittg_lane_find_span(lane, 0, begin_ns);
         place.index < lane->span_count && lane->spans[place.index].begin_ns <= begin_ns;
         place.index++) {
        if (lane->spans[place.index].submit == submit)
            return place;
    }
    return ITTG_NOWHERE;
}

struct ittg_place ittg_submit_call(const struct ittg_timeline *timeline, uint32_t submit)
{
    const struct ittg_submit *call = &timeline->submits[submit];
    return find_with_submit(timeline, (struct ittg_place){call->thread, call->thread_lane, 0},
                            call->submit_ns, submit);
}

struct ittg_place ittg_submit_work(const struct ittg_timeline *timeline, uint32_t submit)
{
    const struct ittg_submit *call = &timeline->submits[submit];
    struct ittg_place lane = {call->queue, call->gpu_lane, 0};
    return find_with_submit(timeline, lane, call->gpu_begin_ns, submit);
}

/* ---- Waits for the GPU ---- */

static bool may_await_gpu(const struct ittg_timeline *timeline, const struct ittg_span *span)
{
    enum ittg_role role = timeline->names[span->name].role;
    return !span->open &&
           (role == ITTG_ROLE_GPU_WAIT || role == ITTG_ROLE_PRESENT || role == ITTG_ROLE_ACQUIRE);
}

static bool is_submission(const struct ittg_timeline *timeline, const struct ittg_span *span)
{
    return timeline->names[span->name].category == ITTG_CATEGORY_GPU_SUBMIT;
}

/* Returns the submit whose work was the last to finish during the wait, or ITTG_NO_INDEX. */
static uint32_t awaited_submit(const struct ittg_timeline *timeline, struct ittg_place wait)
{
    const struct ittg_span *span = ittg_span_at(timeline, wait);
    if (!span || !may_await_gpu(timeline, span))
        return ITTG_NO_INDEX;

    uint32_t process = timeline->tracks[wait.track].process, submit = ITTG_NO_INDEX;
    int64_t latest_ns = span->begin_ns;
    for (size_t t = ittg_timeline_find_tracks(timeline, process);
         t < timeline->track_count && timeline->tracks[t].process == process; t++) {
        const struct ittg_track *queue = &timeline->tracks[t];
        for (const struct ittg_lane *lane = queue->lanes;
             queue->lane_count && lane < queue->lanes + queue->lane_count &&
             is_submission(timeline, lane->spans);
             lane++) {
            size_t ended = ittg_lane_find_span(lane, 0, span->end_ns + 1);
            if (ended && lane->spans[ended - 1].end_ns > latest_ns) {
                latest_ns = lane->spans[ended - 1].end_ns;
                submit = lane->spans[ended - 1].submit;
            }
        }
    }
    return submit;
}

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

struct ittg_place ittg_submit_awaiting_span(const struct ittg_timeline *timeline, uint32_t submit)
{
    int64_t end_ns = timeline->submits[submit].gpu_end_ns;
    uint32_t process = timeline->tracks[timeline->submits[submit].thread].process;

    for (uint32_t t = (uint32_t)ittg_timeline_find_tracks(timeline, process);
         end_ns != ITTG_NO_TIME && t < timeline->track_count &&
         timeline->tracks[t].process == process;
         t++) {
        for (struct ittg_place place = {t, 0, 0};
             timeline->tracks[t].kind == ITTG_TRACK_THREAD && find_holder(timeline, &place, end_ns);
             place.lane++) {
            if (awaited_submit(timeline, place) == submit)
                return place;
        }
    }
    return ITTG_NOWHERE;
}

/* ---- All of a place's links ---- */

struct link_query {
    const struct ittg_timeline *timeline;
    struct ittg_place place;
    const struct ittg_span *span; /* NULL for an instant. */
    GArray *found;
};

static void add_link(const struct link_query *query, enum ittg_link_kind kind, bool forward,
                     struct ittg_link link)
{
    struct ittg_directed_link linked = {kind, forward, link, forward ? link.to : link.from};

    if (link.from.track != ITTG_NO_INDEX && link.to.track != ITTG_NO_INDEX &&
        query->found->len < ITTG_MAX_LINKS)
        g_array_append_val(query->found, linked);
}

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

static void add_awaited(const struct link_query *query, bool forward, uint32_t submit,
                        struct ittg_place wait)
{
    const struct ittg_timeline *timeline = query->timeline;
    if (submit == ITTG_NO_INDEX || wait.track == ITTG_NO_INDEX)
        return;
    add_link(query, ITTG_LINK_AWAITED, forward,
             (struct ittg_link){ittg_submit_work(timeline, submit), wait,
                                timeline->submits[submit].gpu_end_ns,
                                ittg_span_at(timeline, wait)->end_ns});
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
        if (submit->thread == track->thread &&
            (track->kind != ITTG_TRACK_THREAD || submit->thread_lane > query->place.lane))
            add_call(query, true, query->place, i);
    }
}

static void add_gpu_links(const struct link_query *query)
{
    const struct ittg_timeline *timeline = query->timeline;
    struct ittg_place place = query->place;
    uint32_t submit = query->span->submit;

    if (submit != ITTG_NO_INDEX && timeline->submits[submit].queue == place.track) {
        add_submit(query, false, submit);
        add_awaited(query, true, submit, ittg_submit_awaiting_span(timeline, submit));
        return;
    }
    add_awaited(query, false, awaited_submit(timeline, place), place);
    if (submit != ITTG_NO_INDEX) {
        struct ittg_place task = {place.track, place.lane - 1, 0};
        if (find_holder(timeline, &task, query->span->end_ns))
            add_call(query, false, task, submit);
        add_submit(query, true, submit);
    }
    add_calls_within(query);
}

/* A release is tied only to its thread. It is put down to the innermost span around it, or else to
 * the one that ended last before it, if that was during the wait. */
static struct ittg_place releaser_of(const struct ittg_timeline *timeline,
                                     const struct ittg_link *link)
{
    const struct ittg_span *wait = ittg_span_at(timeline, link->to);
    struct ittg_place found = link->from, place = {found.track, 0, 0};

    for (; find_holder(timeline, &place, link->from_ns); place.lane++)
        found = place;
    if (place.lane > 0 || place.index == 0 || !wait)
        return found;
    place.index--;
    return ittg_span_at(timeline, place)->end_ns > wait->begin_ns ? place : found;
}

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
        if (release)
            link.from = releaser_of(timeline, &link);
        if (arrives || ittg_place_compare(&link.from, &query->place) == 0 ||
            (release && holds_release(query, &link)))
            add_link(query, release ? ITTG_LINK_RELEASE : ITTG_LINK_RELATION, !arrives, link);
    }
}

ITTG_DEFINE_ORDER(compare_directions, struct ittg_directed_link, ITTG_BY(forward))

GArray *ittg_links_of(const struct ittg_timeline *timeline, struct ittg_place place)
{
    struct link_query query = {timeline, place, ittg_span_at(timeline, place),
                               g_array_new(false, false, sizeof(struct ittg_directed_link))};

    if (query.span) {
        add_gpu_links(&query);
        add_recorded_links(&query, query.span->begin_ns);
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
        [ITTG_LINK_RELEASE] = {"Released by", "Releases"},
        [ITTG_LINK_RELATION] = {"Follows", "Leads to"},
    };
    return labels[linked->kind][linked->forward];
}

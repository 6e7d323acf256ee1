#include "analysis/answers/freeze.h"

#include "analysis/answers/culprits.h"
#include "analysis/query.h"
#include "analysis/wait_kind.h"
#include "util/order.h"

/* A thread that has been on a core for this part of the time counts as running. It may have had to
 * share that core. */
#define RUNNING_PART 10

struct inquiry {
    struct ittg_freeze *freeze;
    const struct ittg_wait_graph *graph;
    struct ittg_culprits *culprits;
    int64_t late_ns; /* The middle of the frame. What a thread did before that may be over. */
};

const char *ittg_frozen_state_name(enum ittg_frozen_state state)
{
    static const char *const names[] = {NULL, "running", "blocked", "polling"};
    return names[state];
}

/* ---- The GPU ---- */

ITTG_DEFINE_ORDER(compare_work, struct ittg_pending_work, ITTG_BY(oldest))

/* A queue finishes its work in order, so one that was timed or waited for vouches for the rest. */
static GArray *find_pending_work(const struct ittg_timeline *timeline, uint32_t process)
{
    GArray *pending = g_array_new(false, false, sizeof(struct ittg_pending_work));
    struct ittg_pending_work *by_queue = g_new0(struct ittg_pending_work, timeline->track_count);
    bool *was_awaited = g_new0(bool, timeline->submit_count);

    for (uint32_t i = 0; i < timeline->gpu_wait_count; i++) {
        if (timeline->gpu_waits[i].submit != ITTG_NO_INDEX)
            was_awaited[timeline->gpu_waits[i].submit] = true;
    }
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        struct ittg_pending_work *work = &by_queue[timeline->submits[i].queue];
        if (was_awaited[i] || timeline->submits[i].gpu_end_ns != ITTG_NO_TIME)
            work->count = 0;
        else if (!work->count++)
            work->oldest = i;
    }
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        if (by_queue[t].count && timeline->tracks[t].process == process &&
            timeline->tracks[t].device)
            g_array_append_val(pending, by_queue[t]);
    }
    g_array_sort(pending, compare_work);
    g_free(was_awaited);
    g_free(by_queue);
    return pending;
}

/* ---- One thread ---- */

static int64_t late_running_ns(const struct inquiry *inquiry,
                               const struct ittg_sampled_thread *thread)
{
    size_t first =
        ITTG_FIRST_AT_LEAST(thread->totals, thread->totals_count, time_ns, inquiry->late_ns);
    int64_t sampled_ns = 0;

    for (size_t i = ittg_profile_find_sample(thread, inquiry->late_ns); i < thread->sample_count;
         i++)
        sampled_ns += thread->samples[i].weight_ns;
    if (first == thread->totals_count)
        return sampled_ns;
    return MAX(sampled_ns, thread->totals[thread->totals_count - 1].running_ns -
                               thread->totals[first].running_ns);
}

/* The function that holds nearly all its samples is the one with the loop. */
static void find_loop(const struct inquiry *inquiry, const struct ittg_sampled_thread *sampled,
                      struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = inquiry->freeze->timeline;
    size_t first = ittg_profile_find_sample(sampled, inquiry->late_ns);
    double total_ns = 0;

    ittg_culprits_reset(inquiry->culprits);
    for (size_t i = first; i < sampled->sample_count; i++) {
        ittg_culprits_add(inquiry->culprits, sampled->samples[i].frame,
                          sampled->samples[i].weight_ns);
        total_ns += sampled->samples[i].weight_ns;
    }
    for (size_t i = sampled->sample_count; i-- > first;) {
        uint32_t stack = sampled->samples[i].frame;
        uint32_t function =
            ittg_culprit_of_stack(timeline, inquiry->culprits, stack, 0.9 * total_ns);
        if (thread->function == ITTG_NO_INDEX ||
            (function != ITTG_NO_INDEX && function > thread->function)) {
            thread->stack = stack;
            thread->function = function;
        }
    }
}

static void learn_from_glimpse(const struct inquiry *inquiry,
                               const struct ittg_sampled_thread *sampled,
                               struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = inquiry->freeze->timeline;
    const struct ittg_recorded_wait *glimpse = &sampled->glimpse;
    struct ittg_graph_wait wait = {.name = glimpse->name,
                                   .kind = glimpse->kind,
                                   .source = ITTG_WAIT_FROM_RECORD,
                                   .recorded = glimpse};
    bool has_rested = glimpse->begin_ns < glimpse->end_ns || sampled->holder_tid;

    thread->state = has_rested ? ITTG_FROZEN_BLOCKED : ITTG_FROZEN_POLLING;
    thread->since_ns = has_rested ? glimpse->begin_ns : ITTG_NO_TIME;
    thread->kind = glimpse->kind;
    thread->object = ittg_graph_wait_object(timeline, &wait);
    thread->stack = glimpse->frame;
    thread->function = ittg_culprit_of_wait(timeline, glimpse->frame);
    thread->holder_tid = sampled->holder_tid;
}

/* A thread that naps may have been caught awake. The hooks have seen its naps. */
static void learn_from_last_wait(const struct inquiry *inquiry,
                                 const struct ittg_sampled_thread *sampled,
                                 struct ittg_frozen_thread *thread)
{
    const struct ittg_recorded_wait *last =
        sampled->wait_count ? &sampled->waits[sampled->wait_count - 1] : NULL;

    if (!last || last->end_ns < inquiry->late_ns)
        return;
    thread->state = ITTG_FROZEN_POLLING;
    thread->kind = last->kind;
    thread->stack = last->frame;
    thread->function = ittg_culprit_of_wait(inquiry->freeze->timeline, last->frame);
}

static void learn_from_profile(const struct inquiry *inquiry,
                               const struct ittg_sampled_thread *sampled,
                               struct ittg_frozen_thread *thread)
{
    const struct ittg_recorded_wait *glimpse = &sampled->glimpse;
    bool is_blocked = glimpse->flags & ITTG_WAIT_UNFINISHED;
    bool runs = late_running_ns(inquiry, sampled) * RUNNING_PART >
                inquiry->freeze->frame->end_ns - inquiry->late_ns;

    if (is_blocked && (!runs || glimpse->begin_ns < glimpse->end_ns))
        learn_from_glimpse(inquiry, sampled, thread);
    else if (!runs && glimpse->end_ns)
        learn_from_last_wait(inquiry, sampled, thread);
    if (!thread->state && (runs || glimpse->end_ns)) {
        thread->state = ITTG_FROZEN_RUNNING;
        find_loop(inquiry, sampled, thread);
    }
}

/* Whether a call that waits for the GPU has come back with nothing to show for it. */
static bool has_failed(const struct ittg_timeline *timeline, uint32_t track,
                       const struct ittg_span *call)
{
    for (uint32_t i = 0; i < timeline->gpu_wait_count; i++) {
        const struct ittg_gpu_wait *wait = &timeline->gpu_waits[i];
        if (wait->thread == track && MAX(wait->begin_ns, wait->end_ns) >= call->begin_ns)
            return false;
    }
    return timeline->gpu_wait_count;
}

static const struct ittg_span *last_span_of(const struct ittg_track *track, uint32_t lane)
{
    return &track->lanes[lane].spans[track->lanes[lane].span_count - 1];
}

/* A loop that is still making spans has the innermost that lasted for its place. */
static void learn_from_spans(const struct inquiry *inquiry, struct ittg_frozen_thread *thread)
{
    const struct ittg_freeze *freeze = inquiry->freeze;
    const struct ittg_track *track = &freeze->timeline->tracks[thread->actor];
    uint32_t depth = 0;

    for (; depth < track->lane_count; depth++) {
        const struct ittg_span *span = last_span_of(track, depth);
        if (!span->open || span->end_ns < freeze->frame->end_ns ||
            (span->begin_ns > inquiry->late_ns && thread->state != ITTG_FROZEN_BLOCKED))
            break;
        thread->span =
            (struct ittg_place){thread->actor, depth, track->lanes[depth].span_count - 1};
    }
    for (uint32_t lane = MIN(depth + 1, track->lane_count); lane-- > 0 && !thread->call;) {
        const struct ittg_span *span = last_span_of(track, lane);
        const struct ittg_name *name = &freeze->timeline->names[span->name];
        enum ittg_wait_kind kind = ittg_name_wait_kind(name);
        bool polls = lane == depth && kind == ITTG_WAIT_GPU && freeze->pending->len &&
                     span->begin_ns >= freeze->frame->begin_ns &&
                     has_failed(freeze->timeline, thread->actor, span);
        if (kind == ITTG_WAIT_KINDS || (lane == depth && !polls) || thread->holder_tid)
            continue;
        thread->state = polls ? ITTG_FROZEN_POLLING : ITTG_FROZEN_BLOCKED;
        thread->since_ns = polls ? ITTG_NO_TIME : span->begin_ns;
        thread->kind = kind;
        thread->call = name->text;
        thread->object = NULL;
    }
}

/* The last thread to get an ITT object still has it, or else the wait would have ended. */
static uint32_t last_to_acquire(const struct ittg_timeline *timeline, uint32_t object)
{
    int64_t latest_ns = INT64_MIN;
    uint32_t tid = 0;

    for (size_t i = ITTG_FIRST_AT_LEAST(timeline->waits, timeline->wait_count, object, object);
         i < timeline->wait_count && timeline->waits[i].object == object; i++) {
        const struct ittg_span *span = ittg_span_at(timeline, timeline->waits[i].place);
        if (span && !span->open && !timeline->waits[i].cancelled && span->end_ns > latest_ns) {
            latest_ns = span->end_ns;
            tid = timeline->tracks[timeline->waits[i].place.track].tid;
        }
    }
    return tid;
}

/* The program's own name for an object is the better one. */
static void learn_from_itt_wait(const struct inquiry *inquiry, const struct ittg_wait *wait,
                                struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = inquiry->freeze->timeline;
    const struct ittg_span *span = ittg_span_at(timeline, wait->place);
    uint32_t holder_tid = last_to_acquire(timeline, wait->object);

    thread->object = timeline->names[span->name].text;
    thread->state = thread->state ?: ITTG_FROZEN_BLOCKED;
    thread->since_ns = span->begin_ns;
    thread->kind = ITTG_WAIT_LOCK;
    if (!thread->holder_tid && holder_tid != inquiry->graph->actors[thread->actor].tid)
        thread->holder_tid = holder_tid;
}

static struct ittg_frozen_thread examine(const struct inquiry *inquiry, uint32_t actor)
{
    const struct ittg_sampled_thread *sampled = inquiry->graph->actors[actor].sampled;
    struct ittg_frozen_thread thread = {.actor = actor,
                                        .kind = ITTG_WAIT_KINDS,
                                        .since_ns = ITTG_NO_TIME,
                                        .span = ITTG_NOWHERE,
                                        .stack = ITTG_NO_INDEX,
                                        .function = ITTG_NO_INDEX,
                                        .holder = ITTG_NO_INDEX};

    if (sampled)
        learn_from_profile(inquiry, sampled, &thread);
    if (ittg_actor_has_track(inquiry->graph, actor))
        learn_from_spans(inquiry, &thread);
    return thread;
}

/* ---- All threads ---- */

/* By actor. Those that nothing shows to have been alive have ITTG_NO_INDEX for their `actor`. */
static struct ittg_frozen_thread *examine_all(const struct inquiry *inquiry)
{
    const struct ittg_freeze *freeze = inquiry->freeze;
    const struct ittg_timeline *timeline = freeze->timeline;
    const struct ittg_actor *actors = inquiry->graph->actors;
    struct ittg_frozen_thread *all = g_new0(struct ittg_frozen_thread, inquiry->graph->actor_count);
    const struct ittg_sampled_thread *own = actors[freeze->frame->thread].sampled;
    bool has_census = own && own->glimpse.end_ns;

    for (uint32_t i = 0; i < inquiry->graph->actor_count; i++) {
        bool is_glimpsed = actors[i].sampled && actors[i].sampled->glimpse.end_ns;
        bool may_live = has_census ? is_glimpsed : actors[i].process == freeze->series->process;
        all[i].actor = ITTG_NO_INDEX;
        if (i == freeze->frame->thread || (actors[i].name && actors[i].tid && may_live))
            all[i] = examine(inquiry, i);
    }
    for (uint32_t i = 0; i < timeline->wait_count; i++) {
        const struct ittg_wait *wait = &timeline->waits[i];
        const struct ittg_span *span = ittg_span_at(timeline, wait->place);
        if (!span || !span->open || span->end_ns < freeze->frame->end_ns ||
            !timeline->tracks[wait->place.track].tid)
            continue;
        struct ittg_frozen_thread *thread = &all[timeline->tracks[wait->place.track].thread];
        if (thread->actor != ITTG_NO_INDEX)
            learn_from_itt_wait(inquiry, wait, thread);
    }
    return all;
}

struct chaining {
    struct ittg_freeze *freeze;
    struct ittg_frozen_thread *all; /* By actor. */
    guint *place_of;                /* By actor: its place in the freeze's threads, plus one. */
    GTree *actor_of;                /* A tid to its actor plus one. */
};

static int compare_tids(const void *left, const void *right)
{
    return ITTG_COMPARE(GPOINTER_TO_UINT(left), GPOINTER_TO_UINT(right));
}

/* Adds a thread and each holder in turn, until one that is there already. */
static void add_chain(const struct chaining *chaining, uint32_t actor)
{
    GArray *threads = chaining->freeze->threads;
    guint first = threads->len;

    while (actor != ITTG_NO_INDEX && !chaining->place_of[actor]) {
        struct ittg_frozen_thread thread = chaining->all[actor];
        chaining->place_of[actor] = threads->len + 1;
        actor = GPOINTER_TO_UINT(
                    g_tree_lookup(chaining->actor_of, GUINT_TO_POINTER(thread.holder_tid))) -
                1;
        if (actor != ITTG_NO_INDEX)
            thread.holder = (chaining->place_of[actor] ?: threads->len + 2) - 1;
        g_array_append_val(threads, thread);
    }
    if (actor == ITTG_NO_INDEX || chaining->place_of[actor] <= first)
        return;
    for (guint i = chaining->place_of[actor] - 1; i < threads->len; i++)
        ittg_freeze_thread(chaining->freeze, i)->is_deadlocked = true;
}

/* Whether it only waits to be woken, so that the fault must lie with some other thread. */
static bool awaits_wake(const struct ittg_frozen_thread *thread)
{
    return thread->state != ITTG_FROZEN_RUNNING && !thread->holder_tid &&
           (thread->kind == ITTG_WAIT_KINDS || thread->kind == ITTG_WAIT_UNKNOWN ||
            (thread->kind >= ITTG_WAIT_LOCK && thread->kind <= ITTG_WAIT_PIPE) ||
            thread->state == ITTG_FROZEN_POLLING) &&
           !thread->call;
}

static void find_suspects(struct ittg_freeze *freeze)
{
    const struct ittg_frozen_thread *threads = ittg_freeze_thread(freeze, 0);
    guint count = freeze->threads->len, first = freeze->suspect_end, running = 0, runner = 0;
    if (!awaits_wake(&threads[first - 1]))
        return;

    for (guint i = first; i < count; i++) {
        if (threads[i].is_deadlocked) {
            guint end = i + 1;
            while (threads[end - 1].holder != i)
                end++;
            freeze->first_suspect = i;
            freeze->suspect_end = end;
            return;
        }
    }
    for (guint i = first; i < count && running != G_MAXUINT; i++) {
        if (threads[i].kind == ITTG_WAIT_GPU || threads[i].state == ITTG_FROZEN_RUNNING) {
            running = threads[i].kind == ITTG_WAIT_GPU ? G_MAXUINT : running + 1;
            runner = i;
        }
    }
    if (running == 1 || running == G_MAXUINT) {
        freeze->first_suspect = runner;
        freeze->suspect_end = runner + 1;
    }
}

/* Lower is earlier in the list. A thread of which nothing is known is left out. */
static int rank_of(const struct ittg_frozen_thread *thread)
{
    if (thread->actor == ITTG_NO_INDEX)
        return -1;
    if (thread->holder_tid || thread->call || thread->state == ITTG_FROZEN_RUNNING)
        return 0;
    return thread->span.track != ITTG_NO_INDEX ? 1 : thread->state ? 2 : -1;
}

static void list_threads(struct ittg_freeze *freeze, const struct inquiry *inquiry)
{
    const struct ittg_wait_graph *graph = inquiry->graph;
    struct chaining chaining = {freeze, examine_all(inquiry), g_new0(guint, graph->actor_count),
                                g_tree_new(compare_tids)};

    for (uint32_t i = 0; i < graph->actor_count; i++) {
        if (chaining.all[i].actor != ITTG_NO_INDEX && graph->actors[i].tid)
            g_tree_insert(chaining.actor_of, GUINT_TO_POINTER(graph->actors[i].tid),
                          GUINT_TO_POINTER(i + 1));
    }
    add_chain(&chaining, freeze->frame->thread);
    freeze->suspect_end = freeze->threads->len;
    for (int rank = 0; rank <= 2; rank++) {
        for (uint32_t i = 0; i < graph->actor_count; i++) {
            if (rank_of(&chaining.all[i]) == rank)
                add_chain(&chaining, i);
        }
    }
    g_tree_unref(chaining.actor_of);
    g_free(chaining.place_of);
    g_free(chaining.all);
}

struct ittg_freeze ittg_freeze_of(const struct ittg_timeline *timeline,
                                  const struct ittg_series *series)
{
    const struct ittg_frame *frame = &series->frames[series->frame_count - 1];
    struct ittg_freeze freeze = {timeline, series, frame,
                                 g_array_new(false, false, sizeof(struct ittg_frozen_thread)),
                                 .pending = find_pending_work(timeline, series->process)};
    struct inquiry inquiry = {&freeze, ittg_wait_graph_of(timeline), ittg_culprits_new(timeline),
                              frame->begin_ns + (frame->end_ns - frame->begin_ns) / 2};

    list_threads(&freeze, &inquiry);
    find_suspects(&freeze);
    ittg_culprits_free(inquiry.culprits);
    return freeze;
}

void ittg_freeze_clear(struct ittg_freeze *freeze)
{
    g_clear_pointer(&freeze->threads, g_array_unref);
    g_clear_pointer(&freeze->pending, g_array_unref);
}

const struct ittg_frozen_thread *ittg_freeze_culprit(const struct ittg_freeze *freeze)
{
    return ittg_freeze_thread(freeze, freeze->suspect_end - 1);
}

static enum ittg_cause_kind kind_outside_spans(const struct ittg_frozen_thread *thread)
{
    if (thread->kind == ITTG_WAIT_KINDS)
        return thread->function == ITTG_NO_INDEX ? ITTG_CAUSE_UNTRACED : ITTG_CAUSE_FUNCTION;
    return thread->kind == ITTG_WAIT_SLEEP ? ITTG_CAUSE_SLEEP : ITTG_CAUSE_WAIT;
}

struct ittg_cause ittg_freeze_cause(const struct ittg_freeze *freeze,
                                    const struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = freeze->timeline;
    const struct ittg_frame *frame = freeze->frame;
    const struct ittg_span *span = ittg_span_at(timeline, thread->span);
    struct ittg_cause cause = {
        kind_outside_spans(thread),
        thread->kind == ITTG_WAIT_KINDS ? "(untraced code)" : "(asleep)",
        frame->end_ns - frame->begin_ns,
        thread->span,
        false,
        ITTG_NO_INDEX,
        {frame->begin_ns, frame->end_ns, .actor = thread->actor,
         .inferred = freeze->first_suspect && thread != ittg_freeze_thread(freeze, 0)}};

    if (thread->call) {
        cause.name = thread->call;
        cause.is_within = thread->state == ITTG_FROZEN_POLLING;
    } else if (span) {
        const struct ittg_name *name = &timeline->names[span->name];
        cause.name = name->text;
        cause.kind = name->category == ITTG_CATEGORY_API
                         ? ittg_cause_kind_of_call(timeline, cause.place)
                     : name->category == ITTG_CATEGORY_FUNCTION ? ITTG_CAUSE_FUNCTION
                                                                : ITTG_CAUSE_TASK;
    } else if (thread->function != ITTG_NO_INDEX) {
        cause.function = thread->function;
        cause.name = ittg_culprit_text(timeline, thread->function);
    }
    return cause;
}

#include "cpu_perf/host/watcher/stalls.h"

#include "util/time.h"

#include <errno.h>
#include <string.h>

/* A shorter wait is within the error of its ends. */
#define SHORTEST_WAIT_NS 50000

/* How long it takes for a thread's usual share of blocked time to follow a change. */
#define USUAL_SPAN_NS 400e6

#define STACK_TRIES 3

/* The counts are read each time that this much more blocked time has no glimpse to explain it. */
#define UNSEEN_STEP_NS 1000000
#define LEAST_TURNS_IN_RUN 4

struct seen_wait {
    struct ittg_blocked_in in;
    uint64_t begin_ns;
    uint64_t end_ns; /* Once it is over, the latest that it can have ended. */
    GBytes *stack;   /* Or NULL. */
};

struct disk_check {
    uint64_t unseen_ns; /* The blocked time at the last check, or zero before the first. */
    struct ittg_disk_use first;
    uint64_t first_turns;
};

struct ittg_stalls {
    struct ittg_stalls_process *process;
    pid_t tid;
    struct ittg_schedstat last; /* The totals, at the last round. */
    double usual_blocked_share;

    /* The last glimpse, or an estimate. The time blocked since then is still to be shared out. */
    struct ittg_schedstat since;
    struct seen_wait *open; /* The wait that it is still in; or NULL. */

    /* The rest is of the overdue frame. */
    struct seen_wait *previous; /* It is over, and is sent once its length is known. */
    struct {
        bool was_looked_at;
        bool since_is_watched; /* If not, it may hold waits from before the watcher came. */
        struct disk_check disk_check;
        uint64_t sent_pc, sent_sp; /* Of the last stack that was sent. */
    } frame;
};

struct ittg_stalls *ittg_stalls_new(struct ittg_stalls_process *process, pid_t tid)
{
    struct ittg_stalls *stalls = g_new(struct ittg_stalls, 1);

    *stalls = (struct ittg_stalls){.process = process, .tid = tid};
    return stalls;
}

static void free_wait(struct seen_wait *wait)
{
    g_free(wait->in.name);
    g_bytes_unref(wait->stack);
    g_free(wait);
}

static uint64_t blocked_between(const struct ittg_schedstat *from, const struct ittg_schedstat *to)
{
    int64_t busy_ns = (int64_t)(ittg_schedstat_busy_ns(to) - ittg_schedstat_busy_ns(from));
    return (uint64_t)MAX((int64_t)(to->ns - from->ns) - MAX(busy_ns, 0), 0);
}

void ittg_stalls_send(const struct ittg_stalls_process *process, pid_t tid,
                      struct ittg_observed_wait wait, const struct ittg_blocked_in *in,
                      GBytes *stack)
{
    struct ittg_registers registers = {.pc = in->pc,
                                       .stack = in->sp,
                                       .word_size = in->word_size,
                                       .wine_call = in->wine_call,
                                       .wine_call_offset = (uint32_t)(in->wine_call - in->sp)};
    gsize size = 0;
    const void *bytes = stack ? g_bytes_get_data(stack, &size) : NULL;

    wait.record.object = in->object;
    wait.record.kind = in->kind;
    wait.site = in->pc;
    wait.site_stack = in->sp;
    struct ittg_cpu_event event = {.kind = ITTG_CPU_WAIT,
                                   .pid = (uint32_t)process->pid,
                                   .tid = (uint32_t)tid,
                                   .ns = wait.record.end_ns,
                                   .wait = wait,
                                   .registers = stack ? &registers : NULL,
                                   .object_name = in->name};
    ittg_cpu_event_add(process->watch->events, event, bytes, size);
}

/* Blocked time after the frame's end is more likely a wait of the next frame. */
static void send(struct ittg_stalls *stalls, const struct seen_wait *wait, uint64_t end_ns)
{
    end_ns = MIN(end_ns, MAX(stalls->process->watch->frame_end_ns, stalls->last.ns));
    if (end_ns < wait->begin_ns + SHORTEST_WAIT_NS)
        return;

    struct ittg_observed_wait observed = {
        .record = {.begin_ns = wait->begin_ns, .end_ns = end_ns, .flags = ITTG_WAIT_ESTIMATED}};
    ittg_stalls_send(stalls->process, stalls->tid, observed, &wait->in, wait->stack);
    if (wait->stack) {
        stalls->frame.sent_pc = wait->in.pc;
        stalls->frame.sent_sp = wait->in.sp;
    }
}

static bool is_for_disk(enum ittg_wait_kind kind)
{
    return kind == ITTG_WAIT_PAGE_FAULT || kind == ITTG_WAIT_FILE_READ ||
           kind == ITTG_WAIT_FILE_WRITE || kind == ITTG_WAIT_FILE_SYNC ||
           kind == ITTG_WAIT_FILE_OPEN;
}

/* Yama logs each refusal, so no process is asked after one, unless another has been allowed. */
bool ittg_stalls_look(struct ittg_stalls_process *process, pid_t tid, struct ittg_blocked_in *in)
{
    struct ittg_watch *watch = process->watch;

    if (!process->refuses && (watch->was_allowed || !watch->was_refused)) {
        enum ittg_glimpse glimpse = ittg_blocked_thread_look(process->pid, tid, in);
        process->refuses = glimpse == ITTG_GLIMPSE_REFUSED;
        watch->was_refused |= process->refuses && errno == EPERM;
        watch->was_allowed |= glimpse == ITTG_GLIMPSE_BLOCKED;
        if (!process->refuses)
            return glimpse == ITTG_GLIMPSE_BLOCKED;
    }
    return ittg_blocked_thread_look_unprivileged(process->pid, tid, in);
}

static void open_wait(struct ittg_stalls *stalls, const struct ittg_blocked_in *in,
                      uint64_t begin_ns, bool is_active)
{
    struct ittg_stalls_process *process = stalls->process;
    bool is_sent = in->pc == stalls->frame.sent_pc && in->sp == stalls->frame.sent_sp;
    bool is_idle_worker =
        !is_active && (in->kind == ITTG_WAIT_FUTEX || in->kind == ITTG_WAIT_SLEEP ||
                       in->kind == ITTG_WAIT_UNKNOWN);

    stalls->open = g_new(struct seen_wait, 1);
    *stalls->open = (struct seen_wait){.in = *in, .begin_ns = begin_ns};
    for (int i = 0; i < STACK_TRIES && in->sp && !is_sent && !is_idle_worker; i++) {
        stalls->open->stack =
            ittg_blocked_thread_copy_stack(process->pid, stalls->tid, &stalls->open->in);
        if (stalls->open->stack)
            break;
    }
    if (in->kind == ITTG_WAIT_PAGE_FAULT && in->sp)
        ittg_faulted_file_expect(process->faulted);
}

/* The watcher comes late. Of the time between two readings, the part before the frame is taken to
 * have been as usual, and what else the thread was blocked for belongs to the frame. */
static struct ittg_schedstat estimate_start(const struct ittg_stalls *stalls,
                                            const struct ittg_polled_thread *thread)
{
    uint64_t begin_ns = stalls->process->watch->frame_begin_ns;
    struct ittg_schedstat start = thread->before;

    if (thread->after.ns <= begin_ns)
        return thread->after;
    if (start.ns < begin_ns) {
        uint64_t busy_ns = ittg_schedstat_busy_ns(&thread->after) - ittg_schedstat_busy_ns(&start);
        start.running_ns += MIN(
            busy_ns, (uint64_t)((1 - stalls->usual_blocked_share) * (double)(begin_ns - start.ns)));
        start.ns = begin_ns;
    }
    return start;
}

static void learn_usual(struct ittg_stalls *stalls, const struct ittg_schedstat *now)
{
    double span_ns = (double)(now->ns - stalls->last.ns);

    if (stalls->last.ns && span_ns > 0)
        stalls->usual_blocked_share +=
            ((double)blocked_between(&stalls->last, now) / span_ns - stalls->usual_blocked_share) *
            span_ns / (span_ns + USUAL_SPAN_NS);
}

static void name_fault(const struct ittg_stalls *stalls, struct seen_wait *wait)
{
    if (wait->in.kind == ITTG_WAIT_PAGE_FAULT && !wait->in.name)
        wait->in.name = g_strdup(ittg_faulted_file_name(stalls->process->faulted));
}

/* If it is in another wait by now, the two share the last round's blocked time equally. */
static void close_wait(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                       const struct ittg_schedstat *now, bool is_blocked_again)
{
    struct ittg_schedstat held = stalls->since;

    held.ns = MAX(held.ns, thread->before.ns);
    stalls->previous = g_steal_pointer(&stalls->open);
    stalls->previous->end_ns = held.ns + blocked_between(&held, now) / (is_blocked_again ? 2 : 1);
    name_fault(stalls, stalls->previous);
}

static bool is_in_run(const struct ittg_stalls *stalls)
{
    return stalls->previous && is_for_disk(stalls->previous->in.kind);
}

/* Gives it its part of the blocked time, and returns the rest. Waits for a disk come in runs, so it
 * also takes those that were too short to be seen, unless they are `kept` for the next wait. */
static uint64_t settle_previous(struct ittg_stalls *stalls, uint64_t blocked_ns, uint64_t kept_ns)
{
    uint64_t part_ns = MIN(stalls->previous->end_ns - stalls->since.ns, blocked_ns);

    if (is_in_run(stalls) && kept_ns < blocked_ns - part_ns)
        part_ns = blocked_ns - kept_ns;
    name_fault(stalls, stalls->previous);
    send(stalls, stalls->previous, stalls->since.ns + part_ns);
    g_clear_pointer(&stalls->previous, free_wait);
    return blocked_ns - part_ns;
}

/* A fast disk answers before the watcher, which may share the thread's core, can look. */
static void find_unseen_run(struct ittg_stalls *stalls, const struct ittg_schedstat *now)
{
    struct ittg_stalls_process *process = stalls->process;
    uint64_t unseen_ns = blocked_between(&stalls->since, now);
    struct disk_check *check = &stalls->frame.disk_check;

    if (unseen_ns < check->unseen_ns + UNSEEN_STEP_NS || is_in_run(stalls))
        return;
    struct ittg_disk_use use = ittg_thread_disk_use(process->pid, stalls->tid);
    if (!check->unseen_ns)
        *check = (struct disk_check){.first = use, .first_turns = now->turns};
    check->unseen_ns = unseen_ns;

    /* A fault's bytes are counted as it begins, and the fault itself as it ends. */
    bool has_faulted = use.major_faults > check->first.major_faults;
    if (!has_faulted && (use.read_bytes <= check->first.read_bytes ||
                         now->turns < check->first_turns + LEAST_TURNS_IN_RUN))
        return;

    if (stalls->previous)
        stalls->since.ns += unseen_ns - settle_previous(stalls, unseen_ns, 0);
    stalls->previous = g_new(struct seen_wait, 1);
    *stalls->previous =
        (struct seen_wait){.in.kind = has_faulted ? ITTG_WAIT_PAGE_FAULT : ITTG_WAIT_FILE_READ,
                           .begin_ns = stalls->since.ns,
                           .end_ns = stalls->since.ns};
    if (has_faulted)
        ittg_faulted_file_expect(process->faulted);
}

/* It takes all the blocked time that is left, unless that is more likely of other waits. */
static uint64_t begin_of_wait(struct ittg_stalls *stalls, enum ittg_wait_kind kind,
                              const struct ittg_schedstat *now)
{
    bool repeats = stalls->previous && stalls->previous->in.kind == kind;
    bool takes_all =
        repeats || !stalls->frame.was_looked_at || (is_for_disk(kind) && !is_in_run(stalls));
    uint64_t most_ns = takes_all ? UINT64_MAX : blocked_between(&stalls->last, now);
    uint64_t left_ns = blocked_between(&stalls->since, now);

    if (stalls->previous)
        left_ns = settle_previous(stalls, left_ns, most_ns);
    return now->ns - MIN(left_ns, most_ns);
}

/* Only a blocked thread's totals are exact, and it may have been queued when it was polled. */
static struct ittg_schedstat read_again(const struct ittg_stalls *stalls,
                                        const struct ittg_schedstat *polled)
{
    struct ittg_schedstat totals = {.ns = ittg_monotonic_ns()};
    char text[64];

    ittg_thread_file_read((uint32_t)stalls->process->pid, (uint32_t)stalls->tid, "schedstat", text,
                          sizeof(text));
    return ittg_schedstat_parse(text, &totals) ? totals : *polled;
}

static void follow_overdue(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                           const struct ittg_schedstat *polled, bool may_look)
{
    struct ittg_blocked_in in;
    bool is_blocked = may_look && ittg_stalls_look(stalls->process, stalls->tid, &in);
    const struct ittg_schedstat totals = is_blocked ? read_again(stalls, polled) : *polled;
    const struct ittg_schedstat *now = &totals;
    bool has_switched = now->turns != stalls->last.turns;

    if (stalls->open)
        close_wait(stalls, thread, now, is_blocked);
    if (is_blocked)
        open_wait(stalls, &in, begin_of_wait(stalls, in.kind, now),
                  ittg_polled_thread_is_active(thread, now->ns));
    else if (may_look && has_switched)
        find_unseen_run(stalls, now);

    /* Once it has run through a whole round, what came before the watcher is another matter. */
    bool ran_through = !has_switched && now->running_ns != stalls->last.running_ns;
    if (is_blocked || (ran_through && !stalls->frame.since_is_watched && !stalls->previous)) {
        stalls->since = *now;
        stalls->frame.since_is_watched = true;
        stalls->frame.disk_check.unseen_ns = 0;
    }
    stalls->frame.was_looked_at |= may_look;
}

bool ittg_stalls_follow(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                        uint64_t now_ns, bool may_look)
{
    enum ittg_watch_round round = stalls->process->watch->round;
    struct ittg_schedstat now = thread->after;
    bool has_run = now.running_ns != stalls->last.running_ns || now.turns != stalls->last.turns;
    bool is_first = round == ITTG_ROUND_FIRST_OVERDUE || !stalls->last.ns;

    now.ns = MAX(now.ns, now_ns);
    if (round == ITTG_ROUND_ORDINARY)
        learn_usual(stalls, &now);
    if (has_run && (round == ITTG_ROUND_ORDINARY || is_first))
        g_clear_pointer(&stalls->open, free_wait);
    if (is_first)
        memset(&stalls->frame, 0, sizeof(stalls->frame));

    bool is_known = round == ITTG_ROUND_ORDINARY || (stalls->open && !has_run);
    may_look &= !is_known && round != ITTG_ROUND_LAST_OVERDUE;
    if (!is_known && is_first)
        stalls->since = estimate_start(stalls, thread);
    if (!is_known)
        follow_overdue(stalls, thread, &now, may_look);
    if (round == ITTG_ROUND_LAST_OVERDUE && stalls->previous)
        settle_previous(stalls, blocked_between(&stalls->since, &now), 0);
    stalls->last = now;
    return may_look;
}

/* A thread that was started to load something often ends just after its wait. */
void ittg_stalls_free(struct ittg_stalls *stalls)
{
    if (!stalls)
        return;
    if (stalls->open && stalls->process->watch->round != ITTG_ROUND_ORDINARY &&
        stalls->last.ns >= stalls->process->watch->frame_begin_ns) {
        stalls->previous = g_steal_pointer(&stalls->open);
        stalls->previous->end_ns = MAX(stalls->last.ns, stalls->since.ns);
    }
    if (stalls->previous)
        settle_previous(stalls, blocked_between(&stalls->since, &stalls->last), 0);
    g_clear_pointer(&stalls->open, free_wait);
    g_free(stalls);
}

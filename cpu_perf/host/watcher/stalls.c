#include "cpu_perf/host/watcher/stalls.h"

#include <errno.h>

/* A shorter wait is within the error of its ends. */
#define SHORTEST_WAIT_NS 50000

/* How long it takes for a thread's usual share of blocked time to follow a change. */
#define USUAL_SPAN_NS 400e6

#define STACK_TRIES 3

struct open_stall {
    struct ittg_blocked_in in;
    uint64_t begin_ns;
    GBytes *stack; /* Or NULL. */
};

struct ittg_stalls {
    struct ittg_stalls_process *process;
    pid_t tid;
    struct ittg_schedstat last; /* The totals, at the last round. */
    double usual_blocked_share;

    /* No wait stands yet for the time that the thread has been blocked since this reading. */
    struct ittg_schedstat since;
    struct open_stall *open;

    /* The last stack that was sent for this frame. */
    uint64_t sent_pc, sent_sp;
};

struct ittg_stalls *ittg_stalls_new(struct ittg_stalls_process *process, pid_t tid)
{
    struct ittg_stalls *stalls = g_new(struct ittg_stalls, 1);

    *stalls = (struct ittg_stalls){.process = process, .tid = tid};
    return stalls;
}

static void drop_open(struct ittg_stalls *stalls)
{
    if (!stalls->open)
        return;
    g_free(stalls->open->in.name);
    g_bytes_unref(stalls->open->stack);
    g_clear_pointer(&stalls->open, g_free);
}

void ittg_stalls_free(struct ittg_stalls *stalls)
{
    if (stalls)
        drop_open(stalls);
    g_free(stalls);
}

static uint64_t blocked_between(const struct ittg_schedstat *from, const struct ittg_schedstat *to)
{
    uint64_t busy_ns = ittg_schedstat_busy_ns(to) - ittg_schedstat_busy_ns(from);
    return to->ns > from->ns + busy_ns ? to->ns - from->ns - busy_ns : 0;
}

static void close_open(struct ittg_stalls *stalls, uint64_t end_ns)
{
    struct ittg_stalls_process *process = stalls->process;
    struct open_stall *open = stalls->open;
    struct ittg_blocked_in *in = &open->in;

    ittg_blocked_thread_review(process->pid, stalls->tid, in);
    struct ittg_registers registers = {.pc = in->pc, .stack = in->sp, .word_size = in->word_size};
    struct ittg_cpu_event event = {
        .kind = ITTG_CPU_WAIT,
        .pid = (uint32_t)process->pid,
        .tid = (uint32_t)stalls->tid,
        .ns = end_ns,
        .wait = {.record = {.begin_ns = open->begin_ns,
                            .end_ns = end_ns,
                            .object = in->object,
                            .kind = in->kind,
                            .flags = ITTG_WAIT_ESTIMATED},
                 .site = in->pc,
                 .site_stack = in->sp},
        .registers = open->stack ? &registers : NULL,
        .object_name =
            in->kind == ITTG_WAIT_PAGE_FAULT ? ittg_faulted_file_name(process->faulted) : in->name,
    };
    if (end_ns >= open->begin_ns + SHORTEST_WAIT_NS) {
        gsize size = 0;
        const void *stack = open->stack ? g_bytes_get_data(open->stack, &size) : NULL;
        ittg_cpu_event_add(process->watch->events, event, stack, size);
        if (stack) {
            stalls->sent_pc = in->pc;
            stalls->sent_sp = in->sp;
        }
    }
    drop_open(stalls);
}

/* Yama logs each refusal, so no process is asked after one, unless another has been allowed. */
static bool look(struct ittg_stalls *stalls, struct ittg_blocked_in *in)
{
    struct ittg_stalls_process *process = stalls->process;
    struct ittg_watch *watch = process->watch;

    if (!process->refuses && (watch->was_allowed || !watch->was_refused)) {
        enum ittg_glimpse glimpse = ittg_blocked_thread_look(process->pid, stalls->tid, in);
        process->refuses = glimpse == ITTG_GLIMPSE_REFUSED;
        watch->was_refused |= process->refuses && errno == EPERM;
        watch->was_allowed |= glimpse == ITTG_GLIMPSE_BLOCKED;
        if (!process->refuses)
            return glimpse == ITTG_GLIMPSE_BLOCKED;
    }
    return ittg_blocked_thread_look_unprivileged(process->pid, stalls->tid, in);
}

static void open_stall(struct ittg_stalls *stalls, const struct ittg_blocked_in *in,
                       uint64_t begin_ns, bool is_active)
{
    struct ittg_stalls_process *process = stalls->process;
    bool is_sent = in->pc == stalls->sent_pc && in->sp == stalls->sent_sp;
    bool is_idle_worker = !is_active && in->kind == ITTG_WAIT_FUTEX;

    stalls->open = g_new(struct open_stall, 1);
    *stalls->open = (struct open_stall){*in, begin_ns, NULL};
    for (int i = 0; i < STACK_TRIES && in->sp && !is_sent && !is_idle_worker; i++) {
        stalls->open->stack = ittg_blocked_thread_copy_stack(process->pid, stalls->tid, in);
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

/* Blocked time between glimpses of two different waits is shared equally. */
static bool follow_overdue(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                           const struct ittg_schedstat *now, bool may_look)
{
    struct ittg_blocked_in in;
    bool is_blocked = may_look && look(stalls, &in);

    if (stalls->open) {
        struct ittg_schedstat held = stalls->since;
        /* If it was woken and then queued, this goes back to the wake. */
        held.ns = MAX(held.ns, thread->before.ns);
        uint64_t share_ns = blocked_between(&held, now) / (is_blocked ? 2 : 1);
        /* Blocked time after the frame's end is more likely a wait of the next frame. */
        close_open(stalls,
                   CLAMP(stalls->process->watch->frame_end_ns, held.ns, held.ns + share_ns));
        stalls->since = held;
        stalls->since.ns += share_ns;
    } else if (!is_blocked && now->turns == stalls->last.turns) {
        stalls->since = *now;
    }
    if (is_blocked) {
        open_stall(stalls, &in, now->ns - blocked_between(&stalls->since, now),
                   ittg_polled_thread_is_active(thread, now->ns));
        stalls->since = *now;
    }
    return may_look;
}

bool ittg_stalls_follow(struct ittg_stalls *stalls, const struct ittg_polled_thread *thread,
                        enum ittg_watch_round round, uint64_t now_ns, bool may_look)
{
    struct ittg_schedstat now = thread->after;
    bool has_run = now.running_ns != stalls->last.running_ns || now.turns != stalls->last.turns;
    bool has_looked = false;

    now.ns = MAX(now.ns, now_ns);
    if (round == ITTG_ROUND_ORDINARY)
        learn_usual(stalls, &now);
    if (round == ITTG_ROUND_FIRST_OVERDUE)
        stalls->sent_pc = stalls->sent_sp = 0;
    if (has_run && (round == ITTG_ROUND_ORDINARY || round == ITTG_ROUND_FIRST_OVERDUE))
        drop_open(stalls);

    if (round != ITTG_ROUND_ORDINARY && (has_run || !stalls->open)) {
        if (!stalls->open && (round == ITTG_ROUND_FIRST_OVERDUE || !stalls->last.ns))
            stalls->since = estimate_start(stalls, thread);
        has_looked =
            follow_overdue(stalls, thread, &now, may_look && round != ITTG_ROUND_LAST_OVERDUE);
    }
    stalls->last = now;
    return has_looked;
}

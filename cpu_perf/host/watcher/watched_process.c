#include "cpu_perf/host/watcher/watched_process.h"

#include "cpu_perf/host/watcher/census.h"
#include "runtime/definitions.h"
#include "util/time.h"

#include <stdlib.h>

/* However many threads there are, one round takes a few milliseconds at most. */
#define MAX_LOOKS_AT_ACTIVE 64
#define MAX_LOOKS_AT_IDLE 8
#define MAX_PARENTS_ASKED 64

/* A thread that wakes only to start a read has run for a few microseconds. */
#define OVERDUE_EFFORT ((struct ittg_poll_effort){0, 128})

struct ittg_watched_process {
    struct ittg_thread_poll poll;
    struct ittg_stalls_process shared;
    struct ittg_census *census;
    struct ittg_thread_ids own_ids;
    uint32_t next_look;
    uint64_t children_listed_ns;
};

static void add_totals(void *data, struct ittg_polled_thread *thread,
                       const struct ittg_schedstat *totals)
{
    struct ittg_watched_process *process = data;
    struct ittg_cpu_event event = {.kind = ITTG_CPU_TOTALS,
                                   .pid = process->poll.pid,
                                   .tid = thread->tid,
                                   .ns = totals->ns,
                                   .totals = {.ns = totals->ns,
                                              .running_ns = totals->running_ns,
                                              .queued_ns = totals->queued_ns}};

    ittg_cpu_event_add(process->shared.watch->events, event, NULL, 0);
}

static void end_thread(G_GNUC_UNUSED void *data, struct ittg_polled_thread *thread)
{
    ittg_stalls_free(thread->data);
}

struct ittg_watched_process *ittg_watched_process_new(struct ittg_watch *watch, pid_t pid)
{
    static const struct ittg_poll_listener listener = {.on_totals = add_totals,
                                                       .on_end = end_thread};
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0)
        return NULL;
    struct ittg_watched_process *process = g_new(struct ittg_watched_process, 1);
    *process = (struct ittg_watched_process){
        .poll = {.pid = (uint32_t)pid,
                 .clock = clock,
                 .listener = &listener,
                 .data = process,
                 .search_budget = &watch->search_budget},
        .shared = {.watch = watch,
                   .pid = pid,
                   .faulted = ittg_faulted_file_new(pid, watch->header)},
    };
    process->own_ids = ittg_thread_ids_read((uint32_t)pid, (uint32_t)pid);
    process->census = ittg_census_new(&process->shared, &process->poll);
    return process;
}

void ittg_watched_process_free(struct ittg_watched_process *process)
{
    ittg_census_free(process->census);
    ittg_thread_poll_close(&process->poll);
    ittg_faulted_file_free(process->shared.faulted);
    g_free(process);
}

/* If there are too many active threads to look at, they take turns. */
static void follow_threads(struct ittg_watched_process *process, uint64_t now_ns, bool active,
                           int most_looks)
{
    struct ittg_thread_poll *poll = &process->poll;

    for (uint32_t i = 0, first = process->next_look; i < poll->count; i++) {
        struct ittg_polled_thread *thread = &poll->threads[(first + i) % poll->count];
        if (thread->is_ours || ittg_polled_thread_is_active(thread, now_ns) != active)
            continue;
        thread->data = thread->data ?: ittg_stalls_new(&process->shared, (pid_t)thread->tid);
        if (ittg_stalls_follow(thread->data, thread, now_ns, most_looks > 0) && --most_looks == 0 &&
            active)
            process->next_look = (first + i + 1) % poll->count;
    }
}

/* One of them may be in a long read, which the frame has only now come to wait for. */
static void follow_idle_threads(struct ittg_watched_process *process, uint64_t now_ns)
{
    struct ittg_cpu_budget *budget = process->poll.search_budget;
    uint64_t cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool may_look = ittg_cpu_budget_is_half_full(budget, now_ns);

    follow_threads(process, now_ns, false, may_look ? MAX_LOOKS_AT_IDLE : 0);
    if (may_look)
        ittg_cpu_budget_spend(budget, ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns, now_ns);
}

bool ittg_watched_process_round(struct ittg_watched_process *process)
{
    enum ittg_watch_round round = process->shared.watch->round;
    bool is_ordinary = round == ITTG_ROUND_ORDINARY;
    uint64_t now_ns = ittg_monotonic_ns();

    if (!ittg_thread_poll_round(&process->poll,
                                is_ordinary ? ITTG_ORDINARY_EFFORT : OVERDUE_EFFORT))
        return false;
    follow_threads(process, now_ns, true, MAX_LOOKS_AT_ACTIVE);
    if (!is_ordinary)
        follow_idle_threads(process, now_ns);
    if (round == ITTG_ROUND_LAST_OVERDUE)
        ittg_faulted_file_forget(process->shared.faulted);
    return true;
}

/* The first thread may have left before the others. */
static bool lives(const struct ittg_thread_poll *poll)
{
    pid_t pid = (pid_t)poll->pid;
    bool found = ittg_thread_lives(pid, pid);

    for (uint32_t i = 0; !found && i < MIN(poll->count, MAX_LOOKS_AT_IDLE); i++)
        found = ittg_thread_lives(pid, (pid_t)poll->threads[i].tid);
    return found;
}

void ittg_watched_process_witness(struct ittg_watched_process *process, bool takes_census)
{
    struct ittg_alive_record alive = {ittg_monotonic_ns(), process->own_ids.pid,
                                      process->own_ids.pid_namespace};

    if (!lives(&process->poll))
        return;
    ittg_define_record(ITTG_RECORD_OF(ITTG_RECORD_ALIVE, alive));
    if (takes_census)
        ittg_census_take(process->census);
}

void ittg_thread_list_children(pid_t pid, pid_t tid, GArray *children)
{
    char text[4096], *rest = text;

    ittg_thread_file_read((uint32_t)pid, (uint32_t)tid, "children", text, sizeof(text));
    /* A space follows each number, unless the text was cut within it. */
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) && *rest;)
        g_array_append_val(children, child);
}

void ittg_watched_process_list_children(struct ittg_watched_process *process, GArray *children)
{
    const struct ittg_thread_poll *poll = &process->poll;

    for (uint32_t i = 0, asked = 0; i < poll->count && asked < MAX_PARENTS_ASKED; i++) {
        const struct ittg_polled_thread *thread = &poll->threads[i];
        if (thread->after.ns > process->children_listed_ns && !thread->is_ours) {
            ittg_thread_list_children((pid_t)poll->pid, (pid_t)thread->tid, children);
            asked++;
        }
    }
    process->children_listed_ns = ittg_monotonic_ns();
}

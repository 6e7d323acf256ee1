#include "cpu_perf/host/watcher/watched_process.h"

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
                                   .totals = {totals->ns, totals->running_ns, totals->queued_ns}};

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
        .poll = {(uint32_t)pid, clock, &listener, process, &watch->search_budget},
        .shared = {.watch = watch, .pid = pid, .faulted = ittg_faulted_file_new(pid)},
    };
    return process;
}

void ittg_watched_process_free(struct ittg_watched_process *process)
{
    ittg_thread_poll_close(&process->poll);
    ittg_faulted_file_free(process->shared.faulted);
    g_free(process);
}

bool ittg_watched_process_round(struct ittg_watched_process *process, enum ittg_watch_round round)
{
    struct ittg_thread_poll *poll = &process->poll;
    int looks_left[] = {MAX_LOOKS_AT_IDLE, MAX_LOOKS_AT_ACTIVE};
    uint64_t now_ns = ittg_monotonic_ns();

    if (!ittg_thread_poll_round(poll, round == ITTG_ROUND_ORDINARY ? ITTG_ORDINARY_EFFORT
                                                                   : OVERDUE_EFFORT))
        return false;

    /* Threads take turns if there are too many to look at. */
    for (uint32_t i = 0, first = process->next_look; i < poll->count; i++) {
        struct ittg_polled_thread *thread = &poll->threads[(first + i) % poll->count];
        bool is_active = ittg_polled_thread_is_active(thread, now_ns);
        if (thread->is_ours || (round == ITTG_ROUND_ORDINARY && !is_active))
            continue;
        thread->data = thread->data ?: ittg_stalls_new(&process->shared, (pid_t)thread->tid);
        if (ittg_stalls_follow(thread->data, thread, round, now_ns, looks_left[is_active] > 0) &&
            --looks_left[is_active] == 0 && is_active)
            process->next_look = (first + i + 1) % poll->count;
    }
    if (round == ITTG_ROUND_LAST_OVERDUE)
        ittg_faulted_file_forget(process->shared.faulted);
    return true;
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

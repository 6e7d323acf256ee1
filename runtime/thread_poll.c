#include "runtime/thread_poll.h"

#include "util/time.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Further threads are not followed. Only the part of the table that is in use takes memory. */
#define MAX_THREADS 16384u
#define TABLE_SIZE (MAX_THREADS * sizeof(struct ittg_polled_thread))

/* Opening a file costs five times as much as reading it, but each open one holds a page. */
#define MAX_KEPT_FILES 256u

/* The kernel adds up all threads for the process's clock. With this many, that is part of the
 * search.
 */
#define MANY_THREADS 128u

#define ACTIVE_NS 250000000
#define MAX_ACTIVE_READS 128

/* A new thread that has run for less than this has only started, and gone to rest. */
#define STARTING_NS 1000000

/* Less work than this, or a shorter rest, is not worth a record. */
#define NOTABLE_NS 200000

/* Threads are mostly named soon after they start, so names are read at doubling intervals. */
#define SHORTEST_RENAME_NS UINT64_C(50000000)
#define LONGEST_RENAME_NS UINT64_C(4000000000)

#define PATH_SIZE 64

bool ittg_schedstat_parse(const char *text, struct ittg_schedstat *totals)
{
    char *rest;

    totals->running_ns = strtoull(text, &rest, 10);
    totals->queued_ns = strtoull(rest, &rest, 10);
    totals->turns = strtoull(rest, NULL, 10);
    return totals->turns;
}

int ittg_thread_file_open(uint32_t pid, uint32_t tid, const char *name)
{
    char path[PATH_SIZE];

    snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", pid, tid, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool ittg_thread_file_reread(int descriptor, char *text, size_t size)
{
    ssize_t length = descriptor < 0 ? 0 : pread(descriptor, text, size - 1, 0);

    text[MAX(length, 0)] = '\0';
    return length > 0;
}

bool ittg_thread_file_read(uint32_t pid, uint32_t tid, const char *name, char *text, size_t size)
{
    int descriptor = ittg_thread_file_open(pid, tid, name);
    bool is_read = ittg_thread_file_reread(descriptor, text, size);

    if (descriptor >= 0)
        close(descriptor);
    return is_read;
}

bool ittg_thread_name_is_ours(const char *name)
{
    return strcmp(name, ITTG_BACKGROUND_THREAD_NAME) == 0 ||
           strcmp(name, ITTG_GPU_THREAD_NAME) == 0;
}

bool ittg_polled_thread_is_active(const struct ittg_polled_thread *thread, uint64_t now_ns)
{
    return thread->active_until_ns > now_ns;
}

static bool may_open(const struct ittg_thread_poll *poll)
{
    return !poll->listener->may_open || poll->listener->may_open();
}

/* ---- Reporting ---- */

static void follow_name(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread)
{
    uint64_t now_ns = thread->after.ns;
    char name[ITTG_POLLED_NAME_SIZE + 1];

    if (now_ns < thread->rename_ns || !may_open(poll))
        return;
    bool is_first = !thread->first_named_ns;
    thread->first_named_ns = thread->first_named_ns ?: now_ns;
    thread->rename_ns =
        now_ns + MIN(SHORTEST_RENAME_NS + now_ns - thread->first_named_ns, LONGEST_RENAME_NS);
    if (ittg_thread_file_read(poll->pid, thread->tid, "comm", name, sizeof(name)))
        name[strlen(name) - 1] = '\0';
    if (!is_first && (!*name || strcmp(name, thread->name) == 0))
        return;

    memcpy(thread->name, name, sizeof(thread->name));
    thread->is_ours = thread->tid != poll->pid && ittg_thread_name_is_ours(name);
    thread->has_new_name = true;
}

static void report_change(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread)
{
    uint64_t busy_ns = ittg_schedstat_busy_ns(&thread->after);

    if (!ittg_polled_thread_is_active(thread, thread->after.ns))
        return;
    follow_name(poll, thread);
    if (thread->is_ours || busy_ns - thread->reported_busy_ns < NOTABLE_NS)
        return;
    if (thread->has_new_name && poll->listener->on_name)
        poll->listener->on_name(poll->data, thread);
    thread->has_new_name = false;
    if (thread->before.ns > thread->reported_ns + NOTABLE_NS &&
        thread->before.ns < thread->after.ns)
        poll->listener->on_totals(poll->data, thread, &thread->before);
    poll->listener->on_totals(poll->data, thread, &thread->after);
    thread->reported_ns = thread->after.ns;
    thread->reported_busy_ns = busy_ns;
}

/* ---- Reading ---- */

static void close_file(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread)
{
    if (thread->descriptor < 0)
        return;
    close(thread->descriptor);
    thread->descriptor = -1;
    poll->kept_files--;
}

/* Idle threads leave half of the kept files to those that run. */
static bool read_totals(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread,
                        bool is_active, struct ittg_schedstat *totals)
{
    char text[64];
    bool is_new = thread->descriptor < 0;

    if (is_new) {
        if (!may_open(poll))
            return false;
        thread->descriptor = ittg_thread_file_open(poll->pid, thread->tid, "schedstat");
        poll->kept_files += thread->descriptor >= 0;
    }
    bool is_read = ittg_thread_file_reread(thread->descriptor, text, sizeof(text));
    if (!is_read && (errno == ESRCH || errno == ENOENT))
        thread->has_ended = poll->has_ended_threads = true;
    if (poll->kept_files > (is_active ? MAX_KEPT_FILES : MAX_KEPT_FILES / 2) &&
        (is_new || !is_active))
        close_file(poll, thread);
    totals->ns = ittg_monotonic_ns();
    return ittg_schedstat_parse(text, totals);
}

/* Returns the running time that it has added. */
static int64_t follow_thread(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread,
                             bool is_active)
{
    struct ittg_schedstat now, *last = &thread->after;

    if (!read_totals(poll, thread, is_active, &now))
        return 0;
    uint64_t unchanged_ns = MAX(thread->read_ns, poll->explained_ns) ?: now.ns;
    thread->read_ns = now.ns;
    if (now.running_ns == last->running_ns && now.turns == last->turns)
        return 0;
    /* The totals have gone back if its id has passed to another thread, as at an exec. */
    if (now.running_ns < last->running_ns || now.queued_ns < last->queued_ns) {
        thread->has_ended = poll->has_ended_threads = true;
        return 0;
    }

    /* The kernel counts late, so the thread may have been at work when it seemed to rest. */
    uint64_t busy_ns = ittg_schedstat_busy_ns(&now) - ittg_schedstat_busy_ns(last);
    thread->before = *last;
    thread->before.ns = MAX(last->ns, MIN(unchanged_ns, now.ns - MIN(busy_ns, now.ns)));
    thread->after = now;
    int64_t ran_ns = (int64_t)(now.running_ns - thread->before.running_ns);
    if (!poll->explained_ns) { /* Nothing tells when it ran, before the poll began. */
        thread->before = now;
        thread->reported_busy_ns = busy_ns;
    } else if (thread->before.turns || ran_ns > STARTING_NS) {
        thread->active_until_ns = now.ns + ACTIVE_NS;
    }
    report_change(poll, thread);
    poll->unexplained_ns -= ran_ns;
    return ran_ns;
}

/* If there are too many, they take turns. */
static void follow_active_threads(struct ittg_thread_poll *poll, uint64_t now_ns)
{
    uint32_t first = poll->next_active, reads = 0;

    for (uint32_t i = 0; i < poll->count && reads < MAX_ACTIVE_READS; i++) {
        uint32_t index = (first + i) % poll->count;
        if (!ittg_polled_thread_is_active(&poll->threads[index], now_ns))
            continue;
        follow_thread(poll, &poll->threads[index], true);
        if (++reads == MAX_ACTIVE_READS)
            poll->next_active = index + 1;
    }
}

static void end_thread(struct ittg_thread_poll *poll, struct ittg_polled_thread *thread)
{
    close_file(poll, thread);
    if (poll->listener->on_end)
        poll->listener->on_end(poll->data, thread);
}

static void drop_ended_threads(struct ittg_thread_poll *poll)
{
    uint32_t kept = 0, next = poll->search.next;

    for (uint32_t i = 0; i < poll->count; i++) {
        if (poll->threads[i].has_ended) {
            end_thread(poll, &poll->threads[i]);
            poll->search.next -= i < next;
        } else if (kept++ != i) {
            poll->threads[kept - 1] = poll->threads[i];
        }
    }
    poll->count = kept;
    poll->has_ended_threads = false;
}

/* ---- Looking for the threads that ran ---- */

/* The kernel lists threads in the table's order, so the next one is nearly always at `*hint`. */
static bool is_among_first(const struct ittg_thread_poll *poll, uint32_t count, uint32_t tid,
                           uint32_t *hint)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (*hint + i) % count;
        if (poll->threads[index].tid == tid && !poll->threads[index].has_ended) {
            *hint = index + 1;
            return true;
        }
    }
    return false;
}

static void add_new_threads(struct ittg_thread_poll *poll)
{
    _Alignas(struct dirent64) char entries[4096];
    char path[PATH_SIZE];
    uint32_t known = poll->count, hint = 0;

    snprintf(path, sizeof(path), "/proc/%u/task", poll->pid);
    int folder = may_open(poll) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0)
        return;
    for (ssize_t size; (size = getdents64(folder, entries, sizeof(entries))) > 0;) {
        for (const char *at = entries; at < entries + size;) {
            const struct dirent64 *entry = (const void *)at;
            uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
            at += entry->d_reclen;
            if (!tid || poll->count == MAX_THREADS || is_among_first(poll, known, tid, &hint))
                continue;
            struct ittg_polled_thread *thread = &poll->threads[poll->count++];
            *thread = (struct ittg_polled_thread){.tid = tid, .descriptor = -1};
            poll->search.missing_ns -= follow_thread(poll, thread, false);
        }
    }
    close(folder);
}

static void search(struct ittg_thread_poll *poll, struct ittg_poll_effort effort, uint64_t began_ns)
{
    if (!poll->search.left) {
        poll->search.missing_ns = poll->unexplained_ns;
        poll->search.left = poll->count;
        add_new_threads(poll);
    }
    for (uint32_t reads = 0; poll->search.left && poll->count; poll->search.left--) {
        if (poll->unexplained_ns <= effort.ignored_ns / 2 || reads == effort.most_idle_reads)
            return;
        poll->search.next %= poll->count;
        struct ittg_polled_thread *thread = &poll->threads[poll->search.next++];
        if (thread->read_ns < began_ns) {
            poll->search.missing_ns -= follow_thread(poll, thread, false);
            reads++;
        }
    }
    /* What no thread has, is the last work of those that ended. */
    poll->unexplained_ns -= MAX(poll->search.missing_ns, 0);
    poll->search.left = 0;
}

static void charge_search(struct ittg_thread_poll *poll, uint64_t cpu_before_ns, uint64_t now_ns)
{
    ittg_cpu_budget_spend(poll->search_budget,
                          ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns, now_ns);
}

/* Returns false if the process has ended. */
static bool follow_clock(struct ittg_thread_poll *poll, uint64_t now_ns)
{
    uint64_t cpu_ns = poll->count < MANY_THREADS ? 0 : ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct timespec clock;

    if (clock_gettime(poll->clock, &clock) != 0)
        return false;
    uint64_t clock_ns = (uint64_t)clock.tv_sec * 1000000000 + (uint64_t)clock.tv_nsec;
    poll->unexplained_ns += (int64_t)(clock_ns - poll->clock_ns);
    poll->clock_ns = clock_ns;
    if (cpu_ns)
        charge_search(poll, cpu_ns, now_ns);
    return true;
}

static bool map_table(struct ittg_thread_poll *poll)
{
    void *table = mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    poll->threads = table == MAP_FAILED ? NULL : table;
    return poll->threads;
}

/* The clock is read first, so work that is done during the round never looks unexplained. */
bool ittg_thread_poll_round(struct ittg_thread_poll *poll, struct ittg_poll_effort effort)
{
    uint64_t began_ns = ittg_monotonic_ns(), clock_ns = poll->clock_ns;
    bool may_search = ittg_cpu_budget_allows_at(poll->search_budget, began_ns) == began_ns;
    /* In ordinary rounds, a dear clock leaves some of the budget for when it tells something. */
    bool reads_clock =
        poll->count < MANY_THREADS ||
        (effort.ignored_ns ? ittg_cpu_budget_is_half_full(poll->search_budget, began_ns)
                           : may_search);

    if ((!poll->threads && !map_table(poll)) || (reads_clock && !follow_clock(poll, began_ns)))
        return false;
    if (!reads_clock || poll->clock_ns != clock_ns)
        follow_active_threads(poll, began_ns);
    if (reads_clock && may_search &&
        (poll->unexplained_ns > effort.ignored_ns || !poll->explained_ns)) {
        uint64_t cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        search(poll, effort, began_ns);
        charge_search(poll, cpu_ns, began_ns);
    }
    if (reads_clock &&
        (poll->explained_ns ? poll->unexplained_ns <= effort.ignored_ns : poll->count > 0)) {
        poll->explained_ns = began_ns;
        poll->search.left = 0;
    }
    if (poll->has_ended_threads)
        drop_ended_threads(poll);
    return true;
}

void ittg_thread_poll_forget_files(struct ittg_thread_poll *poll)
{
    for (uint32_t i = 0; i < poll->count; i++)
        poll->threads[i].descriptor = -1;
    poll->kept_files = 0;
}

void ittg_thread_poll_close(struct ittg_thread_poll *poll)
{
    for (uint32_t i = 0; i < poll->count; i++)
        end_thread(poll, &poll->threads[i]);
    if (poll->threads)
        munmap(poll->threads, TABLE_SIZE);
}

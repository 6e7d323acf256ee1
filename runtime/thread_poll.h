/*
 * Follows how long each thread of one process has run and waited for a core. The recorder uses it
 * for its own process, and the watcher for the program's. One thread at a time may use a poll. It
 * never calls malloc.
 *
 * Only the threads that ran lately are read in each round. The process's CPU clock is the sum of
 * all its threads' times, so it tells when an idle or a new one has run, and only then are those
 * looked for.
 */
#ifndef ITTG_RUNTIME_THREAD_POLL_H
#define ITTG_RUNTIME_THREAD_POLL_H

#include "runtime/cpu_budget.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Threads with these names are ours, and are never reported. */
#define ITTG_BACKGROUND_THREAD_NAME "itt-trace"
#define ITTG_GPU_THREAD_NAME "itt-trace-gpu"

bool ittg_thread_name_is_ours(const char *name);

#define ITTG_POLLED_NAME_SIZE 16

/* The kernel adds running time at each tick and switch, and queued time when the wait is over. */
struct ittg_schedstat {
    uint64_t ns; /* When it was read, on CLOCK_MONOTONIC. */
    uint64_t running_ns;
    uint64_t queued_ns;
    uint64_t turns; /* On a core. */
};

/* Sets all but the time. Returns false if the kernel keeps no such figures. */
bool ittg_schedstat_parse(const char *text, struct ittg_schedstat *totals);

static inline uint64_t ittg_schedstat_busy_ns(const struct ittg_schedstat *totals)
{
    return totals->running_ns + totals->queued_ns;
}

struct ittg_polled_thread {
    uint32_t tid;
    uint32_t id; /* These two start as zero, and are for the poll's user. */
    void *data;
    /* The readings on either side of its last change. The second has its present totals. */
    struct ittg_schedstat before, after;
    char name[ITTG_POLLED_NAME_SIZE]; /* This is empty until it is first active. */
    bool is_ours;

    /* The rest is the poll's own. */
    bool has_ended, has_new_name;
    int descriptor;
    uint64_t read_ns, active_until_ns;
    uint64_t reported_ns, reported_busy_ns;
    uint64_t first_named_ns, rename_ns;
};

/* `data` is the poll's. */
struct ittg_poll_listener {
    /* Comes before a thread's first totals, and when it has a new name. This may be NULL. */
    void (*on_name)(void *data, struct ittg_polled_thread *thread);
    /* Comes in the order of time. A thread's totals stand still from one until the next. */
    void (*on_totals)(void *data, struct ittg_polled_thread *thread,
                      const struct ittg_schedstat *totals);
    void (*on_end)(void *data, struct ittg_polled_thread *thread); /* This may be NULL. */
    bool (*may_open)(void); /* It is asked just before each file is opened, unless it is NULL. */
};

/* Looking for threads has its own budget, so that those which are known to run are still read when
 * it is used up. Its savings are enough to find thousands. */
#define ITTG_SEARCH_BUDGET \
    ((struct ittg_cpu_budget){.one_part_in = 3000, .most_saved_ns = 60000000})

/* Set the first five and leave the rest zero. */
struct ittg_thread_poll {
    uint32_t pid;
    clockid_t clock; /* The process's CPU clock. */
    const struct ittg_poll_listener *listener;
    void *data;
    struct ittg_cpu_budget *search_budget; /* Polls may share one. */

    struct ittg_polled_thread *threads; /* Oldest first. They move during a round. */
    uint32_t count;

    bool has_ended_threads;
    uint32_t kept_files;
    uint32_t next_active;
    uint64_t clock_ns;
    int64_t unexplained_ns; /* Running time that the clock shows and no thread's totals do. */
    uint64_t explained_ns;  /* The last time at which there was next to none. */
    struct {
        uint32_t next, left;
        int64_t missing_ns;
    } search;
};

struct ittg_poll_effort {
    int64_t ignored_ns;       /* Idle threads may run this long before they are looked for. */
    uint32_t most_idle_reads; /* A longer search goes on in the next round. */
};

#define ITTG_ORDINARY_EFFORT ((struct ittg_poll_effort){1000000, 128})

/* Returns false if the process has ended, or there is no memory. */
bool ittg_thread_poll_round(struct ittg_thread_poll *poll, struct ittg_poll_effort effort);

bool ittg_polled_thread_is_active(const struct ittg_polled_thread *thread, uint64_t now_ns);

/* Opens a file in the thread's folder of /proc. Returns -1 and sets errno if it cannot. */
int ittg_thread_file_open(uint32_t pid, uint32_t tid, const char *name);

/* Each leaves a string in `text`. It is empty, and the result is false, if nothing was read. */
bool ittg_thread_file_reread(int descriptor, char *text, size_t size);
bool ittg_thread_file_read(uint32_t pid, uint32_t tid, const char *name, char *text, size_t size);

/* For when their table of descriptors has gone. The next round opens them again. */
void ittg_thread_poll_forget_files(struct ittg_thread_poll *poll);

/* Ends every thread, and frees what the poll holds. */
void ittg_thread_poll_close(struct ittg_thread_poll *poll);

#endif

#include "cpu_perf/host/watcher/census.h"

#include "cpu_perf/host/watcher/lock_holder.h"
#include "util/time.h"

#include <stdlib.h>
#include <string.h>

/* The oldest threads are listed first, and a game's own are among those. */
#define MOST_THREADS 1024

/* A thread that naps stands still between two looks that are closer than this. */
#define SHORTEST_REST_NS 100000000

/* A thread is where it was for as long as its totals stand still. */
struct known_rest {
    struct ittg_schedstat since;
    bool has_sent_stack;
};

struct ittg_census {
    struct ittg_stalls_process *process;
    const struct ittg_thread_poll *poll;
    GHashTable *rests; /* By tid, as of the last census. */
};

static GHashTable *new_rests(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct ittg_census *ittg_census_new(struct ittg_stalls_process *process,
                                    const struct ittg_thread_poll *poll)
{
    struct ittg_census *census = g_new(struct ittg_census, 1);

    *census = (struct ittg_census){process, poll, new_rests()};
    return census;
}

void ittg_census_free(struct ittg_census *census)
{
    g_hash_table_unref(census->rests);
    g_free(census);
}

static bool is_ours(uint32_t pid, uint32_t tid)
{
    char name[ITTG_POLLED_NAME_SIZE + 1];

    ittg_thread_file_read(pid, tid, "comm", name, sizeof(name));
    return tid != pid && ittg_thread_name_is_ours(g_strchomp(name));
}

static bool are_equal(const struct ittg_schedstat *one, const struct ittg_schedstat *other)
{
    return one->running_ns == other->running_ns && one->turns == other->turns;
}

static struct known_rest find_rest(const struct ittg_census *census, uint32_t tid,
                                   const struct ittg_schedstat *now)
{
    const struct known_rest *last = g_hash_table_lookup(census->rests, GUINT_TO_POINTER(tid));
    const struct ittg_thread_poll *poll = census->poll;

    if (last && are_equal(&last->since, now))
        return *last;
    for (uint32_t i = 0; i < MIN(poll->count, MOST_THREADS); i++) {
        if (poll->threads[i].tid == tid && are_equal(&poll->threads[i].after, now) &&
            poll->threads[i].after.ns + SHORTEST_REST_NS < now->ns)
            return (struct known_rest){poll->threads[i].after, false};
    }
    return (struct known_rest){*now, false};
}

static struct known_rest add_glimpse(const struct ittg_census *census, uint32_t tid,
                                     uint64_t now_ns)
{
    struct ittg_stalls_process *process = census->process;
    struct ittg_blocked_in in = {0};
    bool is_blocked = ittg_stalls_look(process, (pid_t)tid, &in);
    struct ittg_schedstat totals = {.ns = now_ns};
    char text[64];

    ittg_thread_file_read((uint32_t)process->pid, tid, "schedstat", text, sizeof(text));
    struct known_rest rest = ittg_schedstat_parse(text, &totals)
                                 ? find_rest(census, tid, &totals)
                                 : (struct known_rest){totals, false};
    uint32_t holder = ittg_lock_holder_find(process->pid, &in);
    g_autoptr(GBytes) stack = in.sp && !rest.has_sent_stack
                                  ? ittg_blocked_thread_copy_stack(process->pid, (pid_t)tid, &in)
                                  : NULL;
    struct ittg_observed_wait wait = {
        .record = {.begin_ns = MIN(rest.since.ns, now_ns),
                   .end_ns = now_ns,
                   .flags = ITTG_WAIT_ESTIMATED | (is_blocked ? ITTG_WAIT_UNFINISHED : 0)},
        .is_glimpse = true,
        .holder = holder};

    ittg_stalls_send(process, (pid_t)tid, wait, &in, stack);
    rest.has_sent_stack |= stack != NULL;
    g_free(in.name);
    return rest;
}

void ittg_census_take(struct ittg_census *census)
{
    uint32_t pid = (uint32_t)census->process->pid;
    g_autofree char *path = g_strdup_printf("/proc/%u/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GHashTable *rests = new_rests();
    uint64_t now_ns = ittg_monotonic_ns();

    for (const char *name;
         folder && g_hash_table_size(rests) < MOST_THREADS && (name = g_dir_read_name(folder));) {
        uint32_t tid = (uint32_t)strtoul(name, NULL, 10);
        if (is_ours(pid, tid) || !ittg_thread_lives((pid_t)pid, (pid_t)tid))
            continue;
        struct known_rest rest = add_glimpse(census, tid, now_ns);
        g_hash_table_insert(rests, GUINT_TO_POINTER(tid), g_memdup2(&rest, sizeof(rest)));
    }
    g_hash_table_unref(census->rests);
    census->rests = rests;
}

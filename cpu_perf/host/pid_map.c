#include "cpu_perf/host/pid_map.h"

#include "util/time.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel's ids are below 2^22. */
#define FIRST_INVENTED_ID (1u << 30)
#define MOST_HELD_NAMESPACES 256
#define REMEMBERED_EXITS 1024
#define SHORTEST_SEARCH_PERIOD_NS 5000000u

struct known_thread {
    struct ittg_thread_ids own, ours;
    uint64_t invented_ns, searched_ns; /* Zero unless our ids for it are invented. */
    bool has_exited;
};

struct ittg_pid_map {
    GHashTable *by_our_tid; /* It owns them. */
    GHashTable *by_own_tid; /* By namespace and tid. */
    GHashTable *held; /* Namespaces' descriptors, which keep their inodes from being reused. */
    uint32_t own_namespace;
    uint32_t invented_count;
    uint32_t exits[REMEMBERED_EXITS]; /* A ring of our tids. */
    uint32_t exit_count;
};

/* Zero if it cannot be told. */
static uint32_t namespace_of(uint32_t pid)
{
    char path[64];
    struct stat status;

    g_snprintf(path, sizeof(path), pid ? "/proc/%u/ns/pid" : "/proc/self/ns/pid", pid);
    return stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
}

/* The line lists an id for each level of namespace, the innermost last. */
static uint32_t innermost_id(const char *status, const char *label)
{
    const char *line = status ? strstr(status, label) : NULL;
    uint32_t id = 0;

    for (char *rest = line ? (char *)line + strlen(label) : ""; *rest == '\t';)
        id = (uint32_t)strtoul(rest + 1, &rest, 10);
    return id;
}

static struct ittg_thread_ids read_ids(uint32_t pid_namespace, uint32_t pid, uint32_t tid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/task/%u/status", pid, tid);
    g_autofree char *status = NULL;

    g_file_get_contents(path, &status, NULL, NULL);
    return (struct ittg_thread_ids){pid_namespace, innermost_id(status, "\nNStgid:"),
                                    innermost_id(status, "\nNSpid:")};
}

struct ittg_thread_ids ittg_thread_ids_read(uint32_t pid, uint32_t tid)
{
    uint32_t pid_namespace = namespace_of(pid);
    struct ittg_thread_ids own = {0};

    if (pid_namespace && pid_namespace != namespace_of(0))
        own = read_ids(pid_namespace, pid, tid);
    return own.tid ? own : (struct ittg_thread_ids){0, pid, tid};
}

static void close_namespace(void *descriptor)
{
    close(GPOINTER_TO_INT(descriptor));
}

struct ittg_pid_map *ittg_pid_map_new(void)
{
    struct ittg_pid_map *map = g_new(struct ittg_pid_map, 1);

    *map = (struct ittg_pid_map){
        .by_our_tid = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .by_own_tid = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .held = g_hash_table_new_full(NULL, NULL, NULL, close_namespace),
        .own_namespace = namespace_of(0)};
    return map;
}

void ittg_pid_map_free(struct ittg_pid_map *map)
{
    g_hash_table_unref(map->by_own_tid);
    g_hash_table_unref(map->by_our_tid);
    g_hash_table_unref(map->held);
    g_free(map);
}

static uint64_t key_of(struct ittg_thread_ids own)
{
    return (uint64_t)own.pid_namespace << 32 | own.tid;
}

static struct known_thread *find_own(const struct ittg_pid_map *map, struct ittg_thread_ids own)
{
    return g_hash_table_lookup(map->by_own_tid, &(uint64_t){key_of(own)});
}

static struct known_thread *find_ours(const struct ittg_pid_map *map, uint32_t tid)
{
    return g_hash_table_lookup(map->by_our_tid, GUINT_TO_POINTER(tid));
}

static void forget(struct ittg_pid_map *map, uint32_t tid)
{
    const struct known_thread *thread = find_ours(map, tid);

    if (thread && find_own(map, thread->own) == thread)
        g_hash_table_remove(map->by_own_tid, &(uint64_t){key_of(thread->own)});
    g_hash_table_remove(map->by_our_tid, GUINT_TO_POINTER(tid));
}

void ittg_pid_map_note_exit(struct ittg_pid_map *map, uint32_t tid)
{
    uint32_t *oldest = &map->exits[map->exit_count++ % REMEMBERED_EXITS];

    if (find_ours(map, *oldest) && find_ours(map, *oldest)->has_exited)
        forget(map, *oldest);
    if (find_ours(map, tid))
        find_ours(map, tid)->has_exited = true;
    *oldest = tid;
}

static void hold_namespace(struct ittg_pid_map *map, const struct known_thread *thread)
{
    void *key = GUINT_TO_POINTER(thread->own.pid_namespace);
    if (g_hash_table_contains(map->held, key) ||
        g_hash_table_size(map->held) >= MOST_HELD_NAMESPACES)
        return;

    g_autofree char *path = g_strdup_printf("/proc/%u/ns/pid", thread->ours.pid);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        g_hash_table_insert(map->held, key, GINT_TO_POINTER(descriptor));
}

static struct known_thread *remember(struct ittg_pid_map *map, struct ittg_thread_ids own,
                                     uint32_t pid, uint32_t tid)
{
    struct known_thread *thread =
        g_memdup2(&(struct known_thread){own, .ours = {0, pid, tid}}, sizeof(*thread));

    forget(map, tid);
    g_hash_table_insert(map->by_our_tid, GUINT_TO_POINTER(tid), thread);
    if (own.pid_namespace) {
        g_hash_table_insert(map->by_own_tid, g_memdup2(&(uint64_t){key_of(own)}, sizeof(uint64_t)),
                            thread);
        hold_namespace(map, thread);
    }
    return thread;
}

/* A thread that has already ended still belongs to its process. */
struct ittg_thread_ids ittg_pid_map_inward(struct ittg_pid_map *map, uint32_t pid, uint32_t tid)
{
    const struct known_thread *thread = find_ours(map, tid), *first = find_ours(map, pid);
    if (thread && thread->ours.pid == pid)
        return thread->own;

    struct ittg_thread_ids own = {0, pid, tid};
    if (!first || first->own.pid_namespace)
        own = ittg_thread_ids_read(pid, tid);
    if (first && first->own.pid_namespace && !own.pid_namespace)
        own = (struct ittg_thread_ids){first->own.pid_namespace, first->own.pid,
                                       FIRST_INVENTED_ID | tid};
    return remember(map, own, pid, tid)->own;
}

void ittg_pid_map_doubt(struct ittg_pid_map *map, uint32_t pid, uint32_t tid)
{
    if (find_ours(map, tid) && namespace_of(pid))
        forget(map, tid);
}

/* Learns the ids of the folder's processes that are in the namespace, or else of its threads. */
static void search(struct ittg_pid_map *map, uint32_t pid_namespace, uint32_t pid)
{
    g_autofree char *path = pid ? g_strdup_printf("/proc/%u/task", pid) : g_strdup("/proc");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        uint32_t id = (uint32_t)strtoul(name, NULL, 10);
        const struct known_thread *known = find_ours(map, id);
        if (!id || (known && known->own.pid_namespace == pid_namespace) ||
            (!pid && namespace_of(id) != pid_namespace))
            continue;
        struct ittg_thread_ids own = read_ids(pid_namespace, pid ?: id, id);
        if (own.tid)
            remember(map, own, pid ?: id, id);
    }
}

/* `pid` is our id for the thread's process, or zero if the thread is the first of its own. A
 * process that has just changed its user hides its namespace until its exec, so the search is made
 * again at doubling intervals. */
static struct known_thread *find_or_invent(struct ittg_pid_map *map, struct ittg_thread_ids own,
                                           uint32_t pid)
{
    struct known_thread *thread = find_own(map, own);
    if (thread && !thread->invented_ns)
        return thread;

    uint64_t now_ns = ittg_monotonic_ns();
    if (thread && now_ns - thread->searched_ns <=
                      MAX(thread->searched_ns - thread->invented_ns, SHORTEST_SEARCH_PERIOD_NS))
        return thread;
    search(map, own.pid_namespace, pid);
    if (!(thread = find_own(map, own))) {
        uint32_t tid = FIRST_INVENTED_ID + map->invented_count++;
        thread = remember(map, own, pid ?: tid, tid);
        thread->invented_ns = now_ns;
    }
    thread->searched_ns = now_ns;
    return thread;
}

struct ittg_thread_ids ittg_pid_map_outward(struct ittg_pid_map *map, struct ittg_thread_ids own)
{
    if (!own.pid_namespace || own.pid_namespace == map->own_namespace)
        return (struct ittg_thread_ids){0, own.pid, own.tid};

    struct ittg_thread_ids first = {own.pid_namespace, own.pid, own.pid};
    return find_or_invent(map, own, find_or_invent(map, first, 0)->ours.pid)->ours;
}

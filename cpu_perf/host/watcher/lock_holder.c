/* The layouts are part of glibc's ABI, since programs initialise these objects statically. Nothing
 * says what a futex belongs to, so each reading must be consistent to count. */
#include "cpu_perf/host/watcher/lock_holder.h"

#include "cpu_perf/host/pid_map.h"

#include <linux/futex.h>
#include <signal.h>

#define CONTENDED 2u
#define MUTEX_KIND_BITS 0x3f3u /* Its type, and the flags for robust, shared and the like. */
#define MUTEX_HOLDS_TID (16u | 32u)
#define MOST_TIDS (1u << 22)

#define RWLOCK_IS_WRITE_LOCKED 2u
#define RWLOCK_READERS_FUTEX 2u /* Both in words. */
#define RWLOCK_WRITERS_FUTEX 3u

static bool read_words(pid_t pid, uint64_t address, uint32_t *words, size_t count)
{
    size_t size = count * sizeof(*words);
    return ittg_remote_memory_read(pid, address, words, size) == size;
}

/* The id is of the process's own pid namespace. */
static bool is_thread_of(pid_t pid, uint32_t tid)
{
    if (!tid || tid >= MOST_TIDS)
        return false;
    if (!ittg_thread_ids_read((uint32_t)pid, (uint32_t)pid).pid_namespace)
        return tgkill(pid, (pid_t)tid, 0) == 0;

    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *name; threads && (name = g_dir_read_name(threads));) {
        if (ittg_thread_ids_read((uint32_t)pid, (uint32_t)strtoul(name, NULL, 10)).tid == tid)
            return true;
    }
    return false;
}

/* The owner may have ended, or be in another process. */
static uint32_t owner_of_mutex(pid_t pid, const struct ittg_blocked_in *in)
{
    uint32_t words[5];
    if (!read_words(pid, in->futex.address, words, G_N_ELEMENTS(words)))
        return 0;

    bool is_wide = in->word_size == 8;
    uint32_t state = words[0], owner = words[2];
    uint32_t users = words[is_wide ? 3 : 4], kind = words[is_wide ? 4 : 3];
    bool is_held = kind & MUTEX_HOLDS_TID ? (state & FUTEX_TID_MASK) == owner
                                          : state == CONTENDED && in->futex.value == CONTENDED;
    return is_held && users && users < MOST_TIDS && owner < MOST_TIDS && !(kind & ~MUTEX_KIND_BITS)
               ? owner
               : 0;
}

static uint32_t writer_of_rwlock(pid_t pid, struct ittg_blocked_in *in, uint32_t futex_word)
{
    uint64_t lock = in->futex.address - futex_word * sizeof(uint32_t);
    uint32_t words[8];

    if (!read_words(pid, lock, words, G_N_ELEMENTS(words)) ||
        !(words[0] & RWLOCK_IS_WRITE_LOCKED) || words[4] || words[5])
        return 0;
    uint32_t writer = words[in->word_size == 8 ? 6 : 7];
    if (!is_thread_of(pid, writer))
        return 0;
    in->futex.address = lock;
    return writer;
}

uint32_t ittg_lock_holder_find(pid_t pid, struct ittg_blocked_in *in)
{
    if (!in->futex.address)
        return 0;

    uint32_t holder = owner_of_mutex(pid, in)
                          ?: writer_of_rwlock(pid, in, RWLOCK_READERS_FUTEX)
                             ?: writer_of_rwlock(pid, in, RWLOCK_WRITERS_FUTEX);
    if (holder) {
        in->kind = ITTG_WAIT_LOCK;
        in->object = in->futex.address;
        return holder;
    }
    /* The kernel clears a thread's id as it ends, and wakes that word as a shared futex. Where ids
     * are small, a counter of something else could pass for one. */
    if (in->object || in->futex.value <= CONTENDED || !is_thread_of(pid, in->futex.value))
        return 0;
    in->kind = ITTG_WAIT_JOIN;
    return in->futex.value;
}

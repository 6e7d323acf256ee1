#include "cpu_perf/guest/waits/ring.h"

#include "capture/shared_memory.h"
#include "cpu_perf/guest/sandbox.h"
#include "util/program_name.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ROOM_FOR_LONG_WAITS 4096u

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)

uint8_t ittg_hook_duties;
struct ittg_wait_shm *ittg_wait_shm;
ITTG_THREAD_LOCAL uint32_t ittg_ring_tid;

/* Points into a page that the kernel clears in a child, since `clone` runs no handlers of fork. */
static uint32_t *process_id;
static uint32_t pid_namespace;

/* The program can write over the shared memory, so what decides where we write is kept here. */
static ITTG_THREAD_LOCAL struct {
    struct ittg_wait_ring_header *header; /* NULL until it has a ring. */
    struct ittg_wait_ring *ring;
    const struct ittg_wait_entry *newest;
    uint32_t pid;
    uint32_t head;
    uint32_t period;
    uint32_t spent;
    volatile bool is_busy;
    bool has_ended;
} own;

void ittg_rings_stop(void)
{
    __atomic_fetch_and(&ittg_hook_duties, (uint8_t)~ITTG_HOOKS_RECORD, __ATOMIC_RELAXED);
}

void ittg_rings_tell_of(enum ittg_wait_obstacles obstacle)
{
    __atomic_fetch_or(&ittg_wait_shm->obstacles, obstacle, __ATOMIC_RELAXED);
}

/* A child may be in a new pid namespace. If that cannot be asked, only its first process shows it,
 * by having the id 1. */
static void set_process_id(uint32_t pid)
{
    ITTG_OWN_CALLS(calls);

    if (calls.are_allowed)
        pid_namespace = ittg_own_pid_namespace();
    bool is_known = pid_namespace && (calls.are_allowed || pid != 1);
    __atomic_store_n(process_id, pid, __ATOMIC_RELAXED);
    if (!is_known)
        ittg_rings_tell_of(ITTG_OBSTACLE_NAMESPACE);
    if (!is_known || !pid)
        ittg_rings_stop();
}

static void start_child(void)
{
    set_process_id(ittg_libc_thread_id());
}

/* These are the threads that the process had before an exec. */
static void end_earlier_rings(void)
{
    for (uint32_t i = 0; i < LOAD(ittg_wait_shm->ring_count) && i < ITTG_WAIT_RINGS; i++) {
        struct ittg_wait_ring_header *header = &ittg_wait_shm->headers[i];
        uint32_t state = __atomic_load_n(&header->state, __ATOMIC_ACQUIRE);
        if (state == ITTG_RING_OPEN && LOAD(header->pid) == *process_id &&
            LOAD(header->pid_namespace) == pid_namespace)
            __atomic_compare_exchange_n(&header->state, &state, ITTG_RING_ENDED, false,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    }
}

void ittg_rings_start(void)
{
    ittg_wait_shm = ittg_shared_memory_map(ITTG_WAIT_SHM_VARIABLE, sizeof(*ittg_wait_shm));
    if (!ittg_wait_shm)
        return;

    /* The loader has made this call too, so no filter forbids it. */
    struct stat link;
    if (stat("/proc/self/ns/pid", &link) != 0)
        return;
    pid_namespace = (uint32_t)link.st_ino;
    ittg_sandbox_look_around();
    process_id =
        mmap(NULL, sizeof(*process_id), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (process_id == MAP_FAILED || pthread_atfork(NULL, NULL, start_child) != 0)
        return;

    ITTG_OWN_CALLS(calls);
    if (calls.are_allowed) {
        madvise(process_id, sizeof(*process_id), MADV_WIPEONFORK);
        madvise(ittg_wait_shm, sizeof(*ittg_wait_shm), MADV_DONTDUMP);
    } else {
        ittg_rings_tell_of(ITTG_OBSTACLE_SANDBOX);
    }
    *process_id = calls.are_allowed ? (uint32_t)getpid() : ittg_libc_thread_id();
    end_earlier_rings();
    __atomic_fetch_or(&ittg_hook_duties, ITTG_HOOKS_RECORD, __ATOMIC_RELEASE);
}

uint32_t ittg_rings_pid(void)
{
    return LOAD(*process_id);
}

/* After `clone`, libc still has the parent's id for the thread. */
static void follow_fork(void)
{
    uint32_t tid = ittg_libc_thread_id();

    if (!ittg_rings_pid()) {
        ITTG_OWN_CALLS(calls);
        tid = calls.are_allowed ? (uint32_t)syscall(SYS_gettid) : 0;
        set_process_id(calls.are_allowed ? (uint32_t)getpid() : 0);
    }
    own.pid = ittg_rings_pid();
    own.header = NULL;
    ittg_ring_tid = tid;
}

static void open_ring(uint32_t index)
{
    own.header = &ittg_wait_shm->headers[index];
    own.ring = &ittg_wait_shm->rings[index];
    own.newest = NULL;
    own.head = 0;
    for (size_t i = 0; i < ITTG_WAIT_SITE_SLOTS; i++)
        __atomic_store_n(&own.ring->sites[i].key, 0, __ATOMIC_RELAXED);
    for (size_t i = 0; i < ITTG_WAIT_NAME_SLOTS; i++)
        __atomic_store_n(&own.ring->named[i], 0, __ATOMIC_RELAXED);
    own.header->pid = own.pid;
    own.header->tid = ittg_ring_tid;
    own.header->pid_namespace = pid_namespace;
    own.header->head = own.header->tail = own.header->counted = 0;
    ittg_program_name_of(program_invocation_name ?: "", own.header->program,
                         sizeof(own.header->program));

    uint32_t count = LOAD(ittg_wait_shm->ring_count);
    while (count <= index &&
           !__atomic_compare_exchange_n(&ittg_wait_shm->ring_count, &count, index + 1, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    __atomic_store_n(&own.header->state, ITTG_RING_OPEN, __ATOMIC_RELEASE);
}

/* A thread that finds none free looks again in the next period. */
static bool claim_ring(void)
{
    uint32_t period = LOAD(ittg_wait_shm->period);
    bool has_looked = own.spent == UINT32_MAX && own.period == period;

    for (uint32_t i = 0; !has_looked && i < ITTG_WAIT_RINGS; i++) {
        uint32_t *state = &ittg_wait_shm->headers[i].state, seen = LOAD(*state);
        if (seen == ITTG_RING_FREE &&
            __atomic_compare_exchange_n(state, &seen, ITTG_RING_CLAIMED, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED)) {
            open_ring(i);
            own.spent = 0;
            return true;
        }
    }
    own.period = period;
    own.spent = UINT32_MAX;
    ittg_ring_count_lost();
    return false;
}

struct ittg_wait_ring *ittg_ring_enter(void)
{
    if (!ittg_hooks_record() || own.is_busy || own.has_ended)
        return NULL;
    own.is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);

    if (LOAD(ittg_wait_shm->closed))
        ittg_rings_stop();
    else if (!own.pid || own.pid != ittg_rings_pid())
        follow_fork();
    if (ittg_hooks_record() && (own.header || claim_ring()))
        return own.ring;
    ittg_ring_leave();
    return NULL;
}

void ittg_ring_leave(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.is_busy = false;
}

bool ittg_ring_spend(void)
{
    uint32_t period = LOAD(ittg_wait_shm->period);

    if (own.period != period) {
        own.period = period;
        own.spent = 0;
    }
    if (own.spent < ITTG_WAIT_SHARE &&
        own.head - LOAD(own.header->tail) < ITTG_WAIT_RING_SIZE - ROOM_FOR_LONG_WAITS) {
        own.spent++;
        return true;
    }
    __atomic_store_n(&own.header->counted, LOAD(own.header->counted) + 1, __ATOMIC_RELAXED);
    return false;
}

static struct ittg_wait_entry *entry_at_head(void)
{
    return (struct ittg_wait_entry *)&own.ring->bytes[own.head % ITTG_WAIT_RING_SIZE];
}

struct ittg_wait_entry *ittg_ring_reserve(uint32_t size, uint32_t spare)
{
    uint32_t used = own.head - __atomic_load_n(&own.header->tail, __ATOMIC_ACQUIRE);
    uint32_t to_end = ITTG_WAIT_RING_SIZE - own.head % ITTG_WAIT_RING_SIZE;
    uint32_t padding = size > to_end ? to_end : 0;

    if (used > ITTG_WAIT_RING_SIZE || used + padding + size + spare > ITTG_WAIT_RING_SIZE)
        return NULL;
    if (padding) {
        entry_at_head()->type = ITTG_ENTRY_PADDING;
        ittg_ring_commit(entry_at_head(), padding);
    }
    return entry_at_head();
}

void ittg_ring_commit(struct ittg_wait_entry *entry, uint32_t size)
{
    size = (size + 7) & ~7u;
    entry->size = (uint16_t)size;
    own.newest = entry;
    own.head += size;
    __atomic_store_n(&own.header->head, own.head, __ATOMIC_RELEASE);
}

void ittg_ring_count_lost(void)
{
    __atomic_fetch_add(&ittg_wait_shm->lost, 1, __ATOMIC_RELAXED);
}

bool ittg_ring_is_pending(const struct ittg_wait_entry *entry)
{
    return entry && entry == own.newest && LOAD(own.header->tail) != own.head;
}

void ittg_ring_end(void)
{
    if (own.is_busy)
        return;
    own.has_ended = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (own.header && own.pid == ittg_rings_pid())
        __atomic_store_n(&own.header->state, ITTG_RING_ENDED, __ATOMIC_RELEASE);
    own.header = NULL;
}

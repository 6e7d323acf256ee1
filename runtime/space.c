#include "runtime/space.h"

#include "runtime/arena.h"
#include "runtime/fd_table.h"
#include "runtime/process.h"
#include "util/time.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>

#define NS_PER_S 1000000000

#define FIRST_EXTENT_SIZE (32u << 10)
#define FULL_EXTENT_SIZE (2u << 20)

/* The prefault thread ends when idle, so that it never keeps a finished process alive. */
#define PREFAULT_IDLE_NS UINT64_C(2000000000)
#define SHORTEST_SLEEP_NS UINT64_C(1000000)
#define LONGEST_SLEEP_NS (PREFAULT_IDLE_NS / 4)

struct ittg_extent {
    struct ittg_file_range range; /* Its `begin` moves up as chunks are cut. */
    unsigned users;               /* This counts open chunks, plus one while it is current. */
    bool trimmed;                 /* Its pages were dropped while a quiet thread still used it. */
    struct ittg_extent *next;
};

static struct {
    pthread_mutex_t lock;
    /* Claims have their own lock, so that their system calls hold up no change of chunk. */
    pthread_mutex_t file_lock;
    pthread_cond_t work_arrived;
    struct ittg_extent *current;
    struct ittg_extent *ready; /* The prefault thread made this one ahead. */
    struct ittg_extent *spent; /* These are cut up completely. The newest is first. */
    struct ittg_extent *spare; /* These are unmapped, and their structs can be reused. */
    unsigned doublings;        /* The next extent is the first's size, doubled this often. */
    bool prefault_runs, has_work;
    bool is_drawing; /* There has been a frame since the prefault thread last looked. */
} * space;

int ittg_space_start(void)
{
    space = ittg_arena_allocate_unforked(sizeof(*space));
    return space ? 0 : ENOMEM;
}

static int claim(size_t least, size_t wanted, struct ittg_file_range *range)
{
    pthread_mutex_lock(&space->file_lock);
    int error = ittg_process_claim(least, wanted, range);
    pthread_mutex_unlock(&space->file_lock);
    return error;
}

static struct ittg_extent *new_extent_locked(const struct ittg_file_range *range)
{
    struct ittg_extent *extent = space->spare;
    if (extent)
        space->spare = extent->next;
    else
        extent = ittg_arena_allocate(sizeof(*extent));

    if (extent)
        *extent = (struct ittg_extent){.range = *range, .users = 1};
    else
        munmap(range->mapping, range->mapping_size);
    return extent;
}

static size_t room(const struct ittg_extent *extent)
{
    return extent ? (size_t)(extent->range.end - extent->range.begin) : 0;
}

static bool is_drawing(void)
{
    return __atomic_load_n(&space->is_drawing, __ATOMIC_RELAXED);
}

static int advance_locked(size_t least)
{
    struct ittg_extent *fresh = space->ready;
    if (room(fresh) >= least) {
        space->ready = NULL;
    } else {
        struct ittg_file_range range;
        int error = claim(least, FIRST_EXTENT_SIZE << space->doublings, &range);
        if (error)
            return error;
        fresh = new_extent_locked(&range);
        if (!fresh)
            return ENOMEM;
    }

    if (space->current) {
        space->current->users--;
        space->current->next = space->spent;
        space->spent = space->current;
    }
    space->current = fresh;
    bool is_full_size = FIRST_EXTENT_SIZE << space->doublings == FULL_EXTENT_SIZE;
    space->doublings += !is_full_size;
    if (is_full_size || space->prefault_runs)
        __atomic_store_n(&space->has_work, true, __ATOMIC_RELAXED);
    return 0;
}

int ittg_space_take(struct ittg_space *taken, size_t least, size_t wanted)
{
    pthread_mutex_lock(&space->lock);
    int error = room(space->current) >= least ? 0 : advance_locked(least);
    if (!error) {
        struct ittg_extent *extent = space->current;
        size_t size = MIN(wanted, room(extent));
        *taken = (struct ittg_space){.memory = extent->range.begin, .size = size, .extent = extent};
        extent->range.begin += size;
        extent->users++;
        if (is_drawing() && !space->prefault_runs)
            __atomic_store_n(&space->has_work, true, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&space->lock);
    return error;
}

void ittg_space_release(struct ittg_space *taken)
{
    pthread_mutex_lock(&space->lock);
    taken->extent->users--;
    pthread_mutex_unlock(&space->lock);
    *taken = (struct ittg_space){0};
}

/* A failure is left for the thread that really runs out to find and report. */
static void prepare_next_locked(void)
{
    struct ittg_file_range range;
    size_t size = FIRST_EXTENT_SIZE << space->doublings;
    pthread_mutex_unlock(&space->lock);
    int error = claim(ITTG_BLOCK_SIZE, size, &range);
    if (!error)
        madvise(range.mapping, range.mapping_size, MADV_POPULATE_WRITE);
    pthread_mutex_lock(&space->lock);
    if (!error)
        space->ready = new_extent_locked(&range);
}

/* Only this thread unlinks, and others add at the head, so `link` survives the unlocked calls. */
static void drop_spent_locked(void)
{
    /* The newest is passed over: busy threads are still filling their last chunks from it. */
    struct ittg_extent **link = space->spent ? &space->spent->next : &space->spent;
    while (*link) {
        struct ittg_extent *extent = *link;
        struct ittg_file_range range = extent->range;
        bool unused = extent->users == 0;
        if (unused) {
            *link = extent->next;
            extent->next = space->spare;
            space->spare = extent;
        } else {
            link = &extent->next;
            if (extent->trimmed)
                continue;
            extent->trimmed = true;
        }

        pthread_mutex_unlock(&space->lock);
        if (unused)
            munmap(range.mapping, range.mapping_size);
        else
            madvise(range.mapping, range.mapping_size, MADV_DONTNEED);
        pthread_mutex_lock(&space->lock);
    }
}

/* The prefault thread polls, since waking it costs the traced thread a system call and tends to put
 * the two on one core. Each sleep is a quarter of the wait so far, so at a steady rate the next
 * extent is ready in time. */
static bool wait_for_work_locked(void)
{
    uint64_t began_ns = ittg_monotonic_ns(), now_ns = began_ns, needed_ns = began_ns;

    while (!space->has_work && now_ns - needed_ns < PREFAULT_IDLE_NS) {
        uint64_t sleep_ns = SHORTEST_SLEEP_NS + (now_ns - began_ns) / 4;
        uint64_t until_ns = now_ns + MIN(sleep_ns, LONGEST_SLEEP_NS);
        struct timespec until = {(time_t)(until_ns / NS_PER_S), (long)(until_ns % NS_PER_S)};
        pthread_cond_clockwait(&space->work_arrived, &space->lock, CLOCK_MONOTONIC, &until);

        now_ns = ittg_monotonic_ns();
        if (__atomic_exchange_n(&space->is_drawing, false, __ATOMIC_RELAXED))
            needed_ns = now_ns;
    }
    return __atomic_exchange_n(&space->has_work, false, __ATOMIC_RELAXED);
}

static void prefault_until_idle(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&space->lock);
    while (wait_for_work_locked()) {
        if (!space->ready)
            prepare_next_locked();
        drop_spent_locked();
    }
    space->prefault_runs = false;
    pthread_mutex_unlock(&space->lock);
}

static void *run_prefault_thread(void *unused)
{
    pthread_setname_np(pthread_self(), "itt-trace");
    ittg_fd_table_run_private(prefault_until_idle, NULL, NULL, 0);
    return unused;
}

static void start_prefault_thread(void *started)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    *(bool *)started = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                       pthread_create(&thread, &attributes, run_prefault_thread, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void ittg_space_prefault_if_needed(void)
{
    if (!__atomic_load_n(&space->has_work, __ATOMIC_RELAXED))
        return;

    pthread_mutex_lock(&space->lock);
    bool runs = space->prefault_runs;
    bool is_late = room(space->current) < space->current->range.mapping_size / 2;
    space->prefault_runs = true;
    pthread_mutex_unlock(&space->lock);

    if (!runs)
        ittg_fd_table_run_shared(start_prefault_thread, &runs);
    else if (is_late)
        pthread_cond_signal(&space->work_arrived);
    if (!runs) {
        /* No thread could be started, but memory must stay bounded all the same. */
        pthread_mutex_lock(&space->lock);
        __atomic_store_n(&space->has_work, false, __ATOMIC_RELAXED);
        drop_spent_locked();
        space->prefault_runs = false;
        pthread_mutex_unlock(&space->lock);
    }
}

void ittg_space_note_frame(void)
{
    if (!is_drawing())
        __atomic_store_n(&space->is_drawing, true, __ATOMIC_RELAXED);
}

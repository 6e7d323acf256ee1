#include "runtime/space.h"

#include "runtime/apart.h"
#include "runtime/arena.h"
#include "runtime/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#define FIRST_EXTENT_SIZE (32u << 10)
#define FULL_EXTENT_SIZE (2u << 20)

/* The keeper leaves when idle, so that it never keeps alive a process whose threads have ended. */
#define KEEPER_IDLE_S 2
#define KEEPER_NAPS 16
#define KEEPER_NAP_NS 1000000

struct ittg_extent {
    struct ittg_file_range range; /* Its `begin` moves up as chunks are cut. */
    unsigned users;               /* Chunks still open, plus one while chunks may be cut. */
    bool trimmed;                 /* Its pages were dropped while a quiet thread still used it. */
    struct ittg_extent *next;
};

static struct {
    pthread_mutex_t lock;
    /* Apart from the other, so that the keeper's system calls hold up no change of chunk. */
    pthread_mutex_t file_lock;
    pthread_cond_t work_arrived;
    struct ittg_extent *current;
    struct ittg_extent *ready; /* The keeper's, made ahead. */
    struct ittg_extent *spent; /* Cut up completely, newest first. */
    struct ittg_extent *spare; /* Unmapped, for reuse of the struct. */
    unsigned doublings;        /* Of the next extent's size. */
    bool keeper_runs, has_work;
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
    if (FIRST_EXTENT_SIZE << space->doublings < FULL_EXTENT_SIZE)
        space->doublings++;
    else
        __atomic_store_n(&space->has_work, true, __ATOMIC_RELAXED);
    return 0;
}

int ittg_space_take(struct ittg_space *taken, size_t least, size_t wanted)
{
    pthread_mutex_lock(&space->lock);
    int error = room(space->current) >= least ? 0 : advance_locked(least);
    if (!error) {
        struct ittg_extent *extent = space->current;
        size_t size = wanted < room(extent) ? wanted : room(extent);
        *taken = (struct ittg_space){.memory = extent->range.begin, .size = size, .extent = extent};
        extent->range.begin += size;
        extent->users++;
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
    pthread_mutex_unlock(&space->lock);
    int error = claim(ITTG_BLOCK_SIZE, FULL_EXTENT_SIZE, &range);
    if (!error)
        madvise(range.mapping, range.mapping_size, MADV_POPULATE_WRITE);
    pthread_mutex_lock(&space->lock);
    if (!error)
        space->ready = new_extent_locked(&range);
}

/* Only the keeper unlinks, and others add at the head, so `link` survives the unlocked calls. */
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

static bool wait_for_work_locked(void)
{
    /* While work comes fast, look for it. Being woken costs the traced thread a system call, and
     * tends to put the keeper on that thread's core. */
    for (int i = 0; i < KEEPER_NAPS && !space->has_work; i++) {
        pthread_mutex_unlock(&space->lock);
        nanosleep(&(struct timespec){.tv_nsec = KEEPER_NAP_NS}, NULL);
        pthread_mutex_lock(&space->lock);
    }

    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += KEEPER_IDLE_S;
    while (!space->has_work && pthread_cond_clockwait(&space->work_arrived, &space->lock,
                                                      CLOCK_MONOTONIC, &deadline) == 0) {
    }
    return __atomic_exchange_n(&space->has_work, false, __ATOMIC_RELAXED);
}

static void keep(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&space->lock);
    while (wait_for_work_locked()) {
        if (!space->ready)
            prepare_next_locked();
        drop_spent_locked();
    }
    space->keeper_runs = false;
    pthread_mutex_unlock(&space->lock);
}

static void *run_keeper(void *unused)
{
    pthread_setname_np(pthread_self(), "itt-trace");
    ittg_run_apart(keep, NULL, NULL, 0);
    return unused;
}

static void start_keeper(void *started)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    *(bool *)started = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                       pthread_create(&thread, &attributes, run_keeper, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

void ittg_space_tend(void)
{
    if (!__atomic_load_n(&space->has_work, __ATOMIC_RELAXED))
        return;

    pthread_mutex_lock(&space->lock);
    bool runs = space->keeper_runs;
    space->keeper_runs = true;
    pthread_mutex_unlock(&space->lock);

    if (runs)
        pthread_cond_signal(&space->work_arrived);
    else
        ittg_run_errand(start_keeper, &runs);
    if (!runs) {
        /* No thread to be had: memory must stay bounded all the same. */
        pthread_mutex_lock(&space->lock);
        __atomic_store_n(&space->has_work, false, __ATOMIC_RELAXED);
        drop_spent_locked();
        space->keeper_runs = false;
        pthread_mutex_unlock(&space->lock);
    }
}

#include "runtime/space.h"

#include "runtime/arena.h"
#include "runtime/process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

#define FIRST_EXTENT_SIZE (32u << 10)
#define FULL_EXTENT_SIZE (2u << 20)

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
    struct ittg_extent *current;
    struct ittg_extent *ready; /* The background thread made this one ahead. */
    struct ittg_extent *spent; /* These are cut up completely. The newest is first. */
    struct ittg_extent *spare; /* These are unmapped, and their structs can be reused. */
    unsigned doublings;        /* The next extent is the first's size, doubled this often. */
    bool is_in_demand;
    bool has_advanced; /* To a new extent, since the last prefault. */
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
    space->is_in_demand = FIRST_EXTENT_SIZE << space->doublings == FULL_EXTENT_SIZE;
    space->doublings += !space->is_in_demand;
    __atomic_store_n(&space->has_advanced, true, __ATOMIC_RELAXED);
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

/* Only one thread unlinks, and others add at the head, so `link` survives the unlocked calls. */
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

bool ittg_space_wants_prefault(void)
{
    return __atomic_load_n(&space->has_advanced, __ATOMIC_RELAXED);
}

bool ittg_space_is_in_demand(void)
{
    pthread_mutex_lock(&space->lock);
    bool is_in_demand = space->is_in_demand;
    pthread_mutex_unlock(&space->lock);
    return is_in_demand;
}

bool ittg_space_runs_low(void)
{
    pthread_mutex_lock(&space->lock);
    bool runs_low = room(space->current) < space->current->range.mapping_size / 2;
    pthread_mutex_unlock(&space->lock);
    return runs_low;
}

bool ittg_space_prefault(void)
{
    if (!ittg_space_wants_prefault())
        return false;
    pthread_mutex_lock(&space->lock);
    __atomic_store_n(&space->has_advanced, false, __ATOMIC_RELAXED);
    if (!space->ready)
        prepare_next_locked();
    drop_spent_locked();
    pthread_mutex_unlock(&space->lock);
    return true;
}

void ittg_space_drop_spent(void)
{
    pthread_mutex_lock(&space->lock);
    __atomic_store_n(&space->has_advanced, false, __ATOMIC_RELAXED);
    drop_spent_locked();
    pthread_mutex_unlock(&space->lock);
}

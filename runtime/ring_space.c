#include "runtime/ring_space.h"

#include "capture/writer.h"
#include "runtime/system.h"
#include "util/guest.h"
#include "util/time.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of a larger ring, only the slots in use count towards the program's memory. */
#define LARGEST_RESIDENT_RING (16u << 20)

_Static_assert(sizeof(struct ittg_chunk_header) +
                       ITTG_MAX_LISTED_SPANS * sizeof(struct ittg_open_span) + ITTG_MAX_RECORD <
                   ITTG_SMALLEST_SLOT_SIZE,
               "any record must fit in a slot");

static struct ittg_ring ring;

int ittg_ring_space_start(const struct ittg_run_file *file)
{
    void *memory;
    int error = ittg_run_file_map_ring(file, &memory);
    if (!error)
        ring = ittg_ring_of(memory);
    return error;
}

const struct ittg_ring *ittg_ring_space(void)
{
    return &ring;
}

/* This is looked up once per writer, since a child may be in another namespace than its parent. */
static uint32_t pid_namespace(uint32_t writer)
{
    static uint64_t known; /* The high half is a writer, and the low half is its namespace. */
    uint64_t both = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (both >> 32 != writer) {
        both = (uint64_t)writer << 32 | (uint32_t)ittg_system_pid_namespace();
        __atomic_store_n(&known, both, __ATOMIC_RELAXED);
    }
    return (uint32_t)both;
}

static bool stays_resident(void)
{
    return ring.header->size_limit <= LARGEST_RESIDENT_RING;
}

int ittg_ring_space_take(struct ittg_space *taken, uint32_t writer, uint32_t thread)
{
    struct ittg_ring_taker taker = {(uint32_t)getpid(), pid_namespace(writer), writer,
                                    thread == ITTG_DEFINITIONS_THREAD, ittg_monotonic_ns()};
    struct ittg_ring_slot slot;
    if (!ittg_ring_take(&ring, &taker, &slot))
        return ENOBUFS;

    size_t size = ring.header->ring_slot_size;
    struct ittg_chunk_header *chunk = (void *)(ring.slots + slot.index * size);
    /* One call is cheaper than a fault for each page, and on a full disk it fails with no signal.
     */
    if ((!slot.used_before || !stays_resident()) &&
        madvise(chunk, size, MADV_POPULATE_WRITE) != 0 && errno == EFAULT)
        return ENOSPC;
    if (slot.used_before) {
        __atomic_store_n(&chunk->magic, 0, __ATOMIC_SEQ_CST);
        memset(chunk, 0, size);
    }
    *taken = (struct ittg_space){
        .memory = chunk, .size = size, .slot = slot.index, .generation = slot.generation};
    return 0;
}

void ittg_ring_space_release(struct ittg_space *taken)
{
    ITTG_AS_GUEST;
    if (!stays_resident())
        madvise(taken->memory, taken->size, MADV_DONTNEED);
    ittg_ring_release(&ring, taken->slot, ittg_monotonic_ns());
    *taken = (struct ittg_space){0};
}

/*
 * Slots are reused by the clock algorithm: a shared cursor, the hand, goes round the table, and
 * each taker moves it on until it finds a slot that can be reused.
 *
 * A hitch gives each slot near it a rank, which grows with the hitch's length and falls with the
 * distance. The best-ranked slots, up to half of all, are pinned.
 */
#include "capture/ring.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* With about this many slots, a pass over the table is quick. */
#define WANTED_SLOTS 4096u

/* The time around a hitch ranks as a hitch this much shorter, so that other hitches come first. */
#define SURROUNDINGS_DIVISOR 16
#define HALVING_DISTANCE_NS 1e6 /* It is short, so that a busy program's slots differ. */
#define LONGEST_RANKED_START_NS UINT64_C(4000000000)
#define RANKS 256u
#define RANKS_PER_DOUBLING 8u

/* On its first lap of the table, a taker passes over slots that were sealed lately, as a quiet
 * thread's may be however long ago it was taken. On the first two it passes over pinned ones. */
#define LAPS_KEEPING_PINS 2u
#define MAX_LAPS 8u

enum state {
    FREE,
    OWNED,
    SEALED,
};

#define STATE_BITS 2
#define STATE_MASK ((UINT64_C(1) << STATE_BITS) - 1)

struct ittg_ring_entry {
    _Alignas(8) uint64_t owner; /* This has the pid, 30 bits of its namespace, and the state. */
    uint64_t begin_ns;
    uint64_t end_ns;    /* These two hold once it is sealed. */
    uint64_t sealed_at; /* This is the header's count of chunks at that time. */
    uint32_t writer;
    uint32_t holds_definitions;
    uint32_t rank; /* This is zero if the slot is near no hitch. */
    uint32_t is_needed_by_events;
};

_Static_assert(sizeof(struct ittg_ring_entry) == ITTG_RING_ENTRY_SIZE, "the table's layout moved");

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

uint32_t ittg_ring_slot_size(uint64_t file_size)
{
    uint64_t size = file_size / WANTED_SLOTS / ITTG_BLOCK_SIZE * ITTG_BLOCK_SIZE;
    return (uint32_t)MIN(MAX(size, ITTG_SMALLEST_SLOT_SIZE), ITTG_MAX_CHUNK_SIZE);
}

struct ittg_ring ittg_ring_of(void *file)
{
    struct ittg_file_header *header = file;
    return (struct ittg_ring){header, (struct ittg_ring_entry *)(header + 1),
                              (char *)file + ittg_first_chunk_offset(header),
                              (uint32_t)ittg_ring_slot_count(header)};
}

static uint32_t rank_of_length(uint64_t ns)
{
    uint64_t us = ns / 1000 + RANKS_PER_DOUBLING;
    unsigned shift = 60 - (unsigned)__builtin_clzll(us); /* Leaves the top four bits. */
    uint64_t rank = shift * RANKS_PER_DOUBLING + (us >> shift) - RANKS_PER_DOUBLING + 1;
    return rank < RANKS - 1 ? (uint32_t)rank : RANKS - 2; /* The top is for the frame's own slot. */
}

/* Returns the rank that a hitch gives to a slot that covers `from_ns` to `to_ns`. */
static uint32_t rank_near(uint64_t end_ns, uint64_t length_ns, uint64_t from_ns, uint64_t to_ns)
{
    uint64_t begin_ns = end_ns - length_ns;
    uint64_t before_ns = to_ns < begin_ns ? begin_ns - to_ns : 0;
    uint64_t after_ns = from_ns > end_ns ? from_ns - end_ns : 0;
    if (!length_ns || before_ns > ITTG_BEFORE_HITCH_NS || after_ns > ITTG_AFTER_HITCH_NS)
        return 0;
    if (!before_ns && !after_ns)
        return rank_of_length(length_ns);

    double nearness = HALVING_DISTANCE_NS / (HALVING_DISTANCE_NS + (double)(before_ns + after_ns));
    return rank_of_length((uint64_t)((double)length_ns * nearness / SURROUNDINGS_DIVISOR));
}

/* Leaves alone the slots that were taken after `last_taken_ns`. */
static void pin_around(const struct ittg_ring *ring, uint64_t end_ns, uint64_t length_ns,
                       uint64_t last_taken_ns, uint32_t frame_slot)
{
    for (uint32_t i = 0; i < ring->count; i++) {
        struct ittg_ring_entry *entry = &ring->entries[i];
        enum state state = __atomic_load_n(&entry->owner, __ATOMIC_ACQUIRE) & STATE_MASK;
        if (state == FREE || LOAD(entry->holds_definitions) ||
            LOAD(entry->begin_ns) > last_taken_ns)
            continue;
        uint64_t to_ns = state == OWNED ? UINT64_MAX : LOAD(entry->end_ns);
        uint32_t rank = i == frame_slot
                            ? rank_of_length(length_ns) + 1
                            : rank_near(end_ns, length_ns, LOAD(entry->begin_ns), to_ns);
        if (rank > LOAD(entry->rank))
            STORE(entry->rank, rank);
    }
}

void ittg_ring_keep_hitch(const struct ittg_ring *ring, uint64_t begin_ns, uint64_t end_ns,
                          uint32_t frame_slot)
{
    STORE(ring->header->hitch_length_ns, end_ns - begin_ns);
    STORE(ring->header->hitch_end_ns, end_ns);
    pin_around(ring, end_ns, end_ns - begin_ns, UINT64_MAX, frame_slot);
}

/* A series that has merely ended must not come to outrank every hitch. */
void ittg_ring_keep_start(const struct ittg_ring *ring, uint64_t begin_ns, uint64_t length_ns)
{
    if (length_ns <= LONGEST_RANKED_START_NS)
        pin_around(ring, begin_ns + length_ns, length_ns, begin_ns, UINT32_MAX);
}

/* Where the slots of one rank do not all fit, the hand takes them until they do. */
static uint32_t lowest_pinned_rank(const struct ittg_ring *ring)
{
    uint32_t counts[RANKS] = {0}, pinned = 0, rank = RANKS - 1;
    for (uint32_t i = 0; i < ring->count; i++)
        counts[LOAD(ring->entries[i].rank) % RANKS]++;
    while (rank && (pinned += counts[rank]) <= ring->count / 2)
        rank--;
    return rank + 1;
}

static uint64_t owner_word(const struct ittg_ring_taker *taker)
{
    return (uint64_t)taker->pid << 32 | taker->pid_namespace << STATE_BITS | OWNED;
}

static bool is_zombie(pid_t pid)
{
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    bool ended = process.fd >= 0 && poll(&process, 1, 0) > 0;
    if (process.fd >= 0)
        close(process.fd);
    return ended;
}

struct search {
    const struct ittg_ring *ring;
    const struct ittg_ring_taker *taker;
    uint32_t lap;
    uint32_t lowest_pinned; /* This is zero until it is needed. */
};

/* A reused pid only keeps a slot for longer. The costly test for a zombie waits for a shortage. */
static bool is_dead(const struct search *search, uint64_t owner)
{
    const struct ittg_ring_taker *taker = search->taker;
    uint32_t pid = (uint32_t)(owner >> 32);
    bool same_namespace = (uint32_t)(owner ^ owner_word(taker)) >> STATE_BITS == 0;
    return pid != taker->pid && taker->pid_namespace && same_namespace &&
           ((kill((pid_t)pid, 0) != 0 && errno == ESRCH) || (search->lap && is_zombie((pid_t)pid)));
}

static bool outlasts_events(const struct ittg_ring_entry *entry)
{
    return LOAD(entry->holds_definitions) || LOAD(entry->is_needed_by_events);
}

static bool has_events(const struct ittg_ring *ring, uint32_t writer)
{
    for (uint32_t i = 0; i < ring->count; i++) {
        if (LOAD(ring->entries[i].writer) == writer && !outlasts_events(&ring->entries[i]))
            return true;
    }
    return false;
}

static void seal(const struct ittg_ring *ring, struct ittg_ring_entry *entry, uint64_t owner,
                 uint64_t now_ns)
{
    STORE(entry->end_ns, now_ns);
    STORE(entry->sealed_at, LOAD(ring->header->chunks));
    __atomic_compare_exchange_n(&entry->owner, &owner, (owner & ~STATE_MASK) | SEALED, false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

void ittg_ring_release(const struct ittg_ring *ring, uint32_t index, uint64_t now_ns)
{
    seal(ring, &ring->entries[index], LOAD(ring->entries[index].owner), now_ns);
}

void ittg_ring_keep_for_events(const struct ittg_ring *ring, uint32_t index, bool keep)
{
    STORE(ring->entries[index].is_needed_by_events, keep);
}

static bool can_reuse(struct search *search, const struct ittg_ring_entry *entry, uint64_t owner)
{
    const struct ittg_ring *ring = search->ring;
    if (outlasts_events(entry))
        return is_dead(search, owner) && !has_events(ring, LOAD(entry->writer));
    if (search->lap == 0 && LOAD(ring->header->chunks) - LOAD(entry->sealed_at) < ring->count / 4)
        return false;
    if (search->lap >= LAPS_KEEPING_PINS || !LOAD(entry->rank))
        return true;
    search->lowest_pinned = search->lowest_pinned ?: lowest_pinned_rank(ring);
    return LOAD(entry->rank) < search->lowest_pinned;
}

static void describe(const struct ittg_ring *ring, struct ittg_ring_entry *entry,
                     const struct ittg_ring_taker *taker)
{
    uint32_t rank = rank_near(LOAD(ring->header->hitch_end_ns), LOAD(ring->header->hitch_length_ns),
                              taker->now_ns, UINT64_MAX);
    STORE(entry->begin_ns, taker->now_ns);
    STORE(entry->writer, taker->writer);
    STORE(entry->holds_definitions, taker->for_definitions);
    STORE(entry->is_needed_by_events, false);
    STORE(entry->rank, taker->for_definitions ? 0 : rank);
}

bool ittg_ring_take(const struct ittg_ring *ring, const struct ittg_ring_taker *taker,
                    struct ittg_ring_slot *slot)
{
    struct search search = {.ring = ring, .taker = taker};

    for (uint64_t tries = 0; tries < (uint64_t)MAX_LAPS * ring->count; tries++) {
        uint64_t turn = __atomic_fetch_add(&ring->header->ring_hand, 1, __ATOMIC_RELAXED);
        struct ittg_ring_entry *entry = &ring->entries[turn % ring->count];
        uint64_t owner = __atomic_load_n(&entry->owner, __ATOMIC_ACQUIRE);
        enum state state = owner & STATE_MASK;
        search.lap = (uint32_t)(tries / ring->count);

        if (state == OWNED) {
            if (is_dead(&search, owner))
                seal(ring, entry, owner, taker->now_ns);
        } else if ((state == FREE || can_reuse(&search, entry, owner)) &&
                   __atomic_compare_exchange_n(&entry->owner, &owner, owner_word(taker), false,
                                               __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
            describe(ring, entry, taker);
            *slot = (struct ittg_ring_slot){(uint32_t)(turn % ring->count),
                                            (uint32_t)(turn / ring->count), state != FREE};
            return true;
        }
    }
    return false;
}

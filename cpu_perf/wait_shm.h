/* Shared memory through which the hooks on libc hand waits and wakes to the command. Its layout is
 * the same for 32-bit and 64-bit processes. Each thread writes a ring of its own, and never waits:
 * what does not fit is counted as lost. */
#ifndef ITTG_CPU_PERF_WAIT_SHM_H
#define ITTG_CPU_PERF_WAIT_SHM_H

#include "capture/format.h"
#include "cpu_perf/sample_shm.h"
#include "util/atomic.h"

#include <stddef.h>

/* Holds a path that opens the memory. */
#define ITTG_WAIT_SHM_VARIABLE "ITT_TRACE_WAIT_RINGS"

#define ITTG_WAIT_RINGS 512u
#define ITTG_WAIT_RING_SIZE (64u << 10)
#define ITTG_WAIT_STACK_SIZE (24u << 10)
#define ITTG_WAIT_NAME_SIZE 1024u
#define ITTG_WAIT_NAME_SLOTS 16u
#define ITTG_WAIT_SITE_SLOTS 128u
#define ITTG_SOCKET_PAIR_SLOTS 4096u
#define ITTG_SHARED_WAITER_SLOTS 512u

/* A thread's share is so many entries in each period. Beyond it, it keeps only its long waits. */
#define ITTG_WAIT_PERIOD_NS 100000000u
#define ITTG_WAIT_SHARE 2500u

enum ittg_wait_entry_type {
    ITTG_ENTRY_PADDING = 1, /* Only `type` and `size` are there. It reaches to the ring's end. */
    ITTG_ENTRY_WAKE,        /* Ends before `begin_ns`. */
    ITTG_ENTRY_NAME,        /* The same; then a text with no final zero, of `object` bytes. */
    ITTG_ENTRY_WAIT,        /* Registers and a copy of the stack may follow. */
};

/* These are beside the flags of capture/format.h, and do not reach the capture. */
enum ittg_wait_entry_flags {
    ITTG_ENTRY_SHAREABLE = 1 << 8,  /* Its addresses may be in memory that processes share. */
    ITTG_ENTRY_LIKE_LOCK = 1 << 9,  /* A futex had the value of a contended mutex. */
    ITTG_ENTRY_RUN = 1 << 10,       /* Calls back to back. `ns` grows until the entry is read. */
    ITTG_ENTRY_CONTINUES = 1 << 11, /* It is more of the thread's last run. */

    /* A write that wakes its reader often loses the core to it. That is no wait for room. */
    ITTG_ENTRY_IF_WOKEN = 1 << 12,
};

struct ittg_wait_entry {
    uint8_t type;
    uint8_t kind;
    uint16_t flags;
    uint16_t size;      /* With what follows. A multiple of 8. */
    uint16_t name_slot; /* From 1, or zero. A name holds until the ring has another for its slot. */
    ittg_aligned_u64 ns; /* CLOCK_MONOTONIC. For a wait, its end. */
    uint64_t object;

    uint64_t begin_ns;
    uint64_t relocked;
    uint64_t site;
    uint64_t site_stack;
};

#define ITTG_SHORT_ENTRY_SIZE offsetof(struct ittg_wait_entry, begin_ns)

enum ittg_wait_ring_state {
    ITTG_RING_FREE,
    ITTG_RING_CLAIMED,
    ITTG_RING_OPEN,
    ITTG_RING_ENDED, /* Its thread is gone. The command empties and frees it. */
};

/* All that the command reads of an idle thread, in one cache line. */
struct ittg_wait_ring_header {
    _Alignas(64) uint32_t state;
    uint32_t pid;
    uint32_t tid;
    uint32_t pid_namespace;
    uint32_t head;    /* Bytes ever written. */
    uint32_t tail;    /* Bytes ever read. Only the command changes it. */
    uint32_t counted; /* Entries left out because the thread was over its share. */
    char program[16]; /* A brief process is gone before the command can ask for its name. */
};

/* What a thread knows of one place at which it waits. */
struct ittg_wait_site {
    uint32_t key;
    uint16_t period;      /* When it last copied the stack there. */
    uint16_t length_bits; /* Of that wait, in nanoseconds. */
};

struct ittg_wait_ring {
    _Alignas(64) uint8_t bytes[ITTG_WAIT_RING_SIZE];

    /* The thread's own notes. Thread-local storage would be taken out of every thread's stack. */
    struct ittg_wait_site sites[ITTG_WAIT_SITE_SLOTS];
    uint32_t named[ITTG_WAIT_NAME_SLOTS];
};

/* What has kept some process from being observed in full. */
enum ittg_wait_obstacles {
    ITTG_OBSTACLE_SANDBOX = 1 << 0,
    ITTG_OBSTACLE_NAMESPACE = 1 << 1,
};

struct ittg_wait_shm {
    ittg_aligned_u64 run_id;
    uint32_t closed; /* The command has left. */
    uint32_t period; /* The command counts them. */
    uint32_t lost;
    uint32_t obstacles;
    uint32_t ring_count; /* The first free ring is used, and those from here on never were. */

    /* The hooks of different processes tell each other these. */
    _Alignas(64) ittg_aligned_u64 socket_pairs[ITTG_SOCKET_PAIR_SLOTS]; /* Two inodes each. */
    uint32_t waiters[ITTG_SHARED_WAITER_SLOTS];                         /* By offset in a page. */
    uint32_t writers[ITTG_SHARED_WAITER_SLOTS]; /* By the key of a pipe or a socket. */

    struct ittg_wait_ring_header headers[ITTG_WAIT_RINGS];
    struct ittg_wait_ring rings[ITTG_WAIT_RINGS];
};

_Static_assert(sizeof(struct ittg_wait_entry) == 56, "an entry changed");
_Static_assert(sizeof(struct ittg_wait_shm) == 34181184, "the layout changed");

/* Keeps apart the keys of objects that have no address. */
enum ittg_key_space {
    ITTG_KEY_INODE = 1,
    ITTG_KEY_MAPPED,
    ITTG_KEY_EVENTFD,
    ITTG_KEY_SOCKET,
    ITTG_KEY_ROOM, /* What a writer waits for when a pipe or a socket is full. */
    ITTG_KEY_PROCESS,
    ITTG_KEY_DESCRIPTOR,
};

static inline uint64_t ittg_key_mix(uint64_t key, uint64_t value)
{
    key = (key * UINT64_C(0xd6e8feb86659fd93) ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

#endif

/*
 * Shared memory through which the command runs experiments in every process of a program. Its
 * layout is the same for 32-bit and 64-bit processes, and all access is atomic.
 *
 * To speed a target up virtually is to pause every other thread while it runs. `delay_ns` is the
 * total of those pauses, and a thread's virtual time is the clock less what it has paid of them.
 *
 * A task is known to be running. A function or a line is not, since only the command can unwind.
 * So a thread's time is cut at its waits, wakes and tasks, and each piece has a context: a hash of
 * the thread and of the call that began it. From samples the command learns what share of each
 * context is the target's, and a thread speeds up by that share for as long as it is there. The
 * delays are then as fine as the program's own synchronisation, however slowly the timer ticks.
 */
#ifndef ITTG_CAUSAL_EXPERIMENT_SHM_H
#define ITTG_CAUSAL_EXPERIMENT_SHM_H

#include "capture/format.h"

/* Holds a path that opens the memory. */
#define ITTG_EXPERIMENT_SHM_VARIABLE "ITT_TRACE_CAUSAL_SHM"

#define ITTG_SHM_CONTEXTS 8192u
#define ITTG_SHM_TASKS 1024u
#define ITTG_SHM_POINTS 64u
#define ITTG_SHM_RUNNERS 16u
#define ITTG_SHM_TEXT_SIZE 496u

/* Shares, rates and speed-ups are in fixed point, and this is their 1. */
#define ITTG_SHM_ONE 65536u

#define ITTG_SHM_GET(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define ITTG_SHM_SET(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define ITTG_SHM_ADD(field, value) __atomic_add_fetch(&(field), value, __ATOMIC_ACQ_REL)

/* A tally packs a count into its low bits and a time above, so that one store changes both. */
#define ITTG_TALLY_COUNT_BITS 20
#define ITTG_TALLY_COUNT_MASK ((1u << ITTG_TALLY_COUNT_BITS) - 1)

struct ittg_shm_name {
    _Alignas(8) uint64_t hash; /* Zero while the entry is free. */
    uint32_t kind;
    uint32_t is_written;
    char text[ITTG_SHM_TEXT_SIZE];
};

/* Coz's header fixes this layout: the program itself adds to the first size_t. */
struct ittg_shm_counter {
    uint64_t count;
    uint64_t reserved;
};

struct ittg_shm_point {
    _Alignas(64) struct ittg_shm_counter visits;
    struct ittg_shm_counter arrivals;
    uint64_t in_flight; /* A tally of arrivals less departures, and of their summed times. */
    /* A tally as of the last visit: the count of visits, and the virtual time or, for latency, the
     * integral of the requests in flight. */
    uint64_t last_visit;
    uint64_t idle_ns;   /* How long its visitors neither ran nor waited for a thread. */
    uint32_t is_polled; /* Coz's macros keep only the two counters, so the command polls. */
};

/* What a thread knows as it is sampled. `is_wanted` keeps it from zero, which drops the sample. */
union ittg_sample_tag {
    struct {
        uint32_t is_wanted : 1;
        uint32_t context : 13;
        uint32_t others_ran : 1; /* Another thread had a tick since this one's last. */
        uint32_t has_point : 1;  /* The next two are set. Coz's latency points take turns. */
        uint32_t point : 6;
        uint32_t requests : 10; /* How many it had in flight. */
    };
    uint32_t bits;
};

#define ITTG_MOST_TAGGED_REQUESTS 1023u
_Static_assert(ITTG_SHM_CONTEXTS == 1u << 13 && ITTG_SHM_POINTS == 1u << 6, "A tag holds each");

/* A thread in the target, which earns a delay that it has not yet added to `delay_ns`. */
struct ittg_shm_thread_in_target {
    /* The entry is free after this time, which is odd while the entry is being written. */
    _Alignas(64) ittg_aligned_u64 until_ns;
    uint64_t since_ns;
    uint64_t paid_ns; /* What the thread had paid at `since_ns`. */
    uint32_t rate;
};

struct ittg_experiment_shm {
    /* The command writes these. */
    _Alignas(64) uint64_t run_id;
    uint64_t until_ns;    /* The speed-up ends then, even if the command has died. */
    uint64_t forgiven_ns; /* No thread owes the delays up to here. */
    uint32_t speedup;
    uint32_t task; /* The target's index plus one, or zero if `shares` describes the target. */
    uint32_t wants_samples;

    /* The program writes these. */
    uint32_t is_joined;
    uint32_t has_dropped_names; /* A table of names was full. */
    uint32_t runner_count;      /* How many entries have ever been used. */
    /* For Coz's latency points: a bit for each, and what the timer's ticks saw of them. */
    _Alignas(64) ittg_aligned_u64 polled_latencies;
    uint64_t ticks;
    uint64_t tick_rates;                     /* The sum of the rates at which threads earned. */
    uint64_t tick_requests[ITTG_SHM_POINTS]; /* The sum of rate times requests in flight. */
    _Alignas(64) ittg_aligned_u64 delay_ns;
    ittg_aligned_u64 waker_ns; /* What the last thread to wake another had paid. */
    struct ittg_shm_thread_in_target runners[ITTG_SHM_RUNNERS];
    struct ittg_shm_point points[ITTG_SHM_POINTS];
    struct ittg_shm_name point_names[ITTG_SHM_POINTS];
    struct ittg_shm_name task_names[ITTG_SHM_TASKS];
    uint64_t task_ns[ITTG_SHM_TASKS]; /* This and the next are running times. */
    uint64_t context_ns[ITTG_SHM_CONTEXTS];

    uint32_t shares[ITTG_SHM_CONTEXTS]; /* The command writes the target's share of each. */
};

ITTG_PIN_SIZE(ittg_experiment_shm, 669376);

static inline bool ittg_shm_is_coz_latency(const struct ittg_experiment_shm *shm, size_t point)
{
    return ITTG_SHM_GET(shm->polled_latencies) >> point & 1;
}

/* Only for a latency point of Coz's. A 32-bit program counts in 32 bits. */
static inline uint32_t ittg_shm_requests_in_flight(const struct ittg_shm_point *point)
{
    uint32_t departures = (uint32_t)ITTG_SHM_GET(point->visits.count);
    int32_t count = (int32_t)((uint32_t)ITTG_SHM_GET(point->arrivals.count) - departures);

    return count > 0 ? (uint32_t)count : 0;
}

#endif

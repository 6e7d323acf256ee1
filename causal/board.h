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
#ifndef ITTG_CAUSAL_BOARD_H
#define ITTG_CAUSAL_BOARD_H

#include "capture/format.h"

/* A path that opens the memory. */
#define ITTG_BOARD_VARIABLE "ITT_TRACE_CAUSAL_BOARD"

#define ITTG_BOARD_CONTEXTS 8192u
#define ITTG_BOARD_TASKS 1024u
#define ITTG_BOARD_POINTS 64u
#define ITTG_BOARD_RUNNERS 16u
#define ITTG_BOARD_TEXT_SIZE 496u

/* Shares and speed-ups are fractions of this. */
#define ITTG_WHOLE 65536u

#define ITTG_GET(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define ITTG_SET(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define ITTG_ADD(field, value) __atomic_add_fetch(&(field), value, __ATOMIC_ACQ_REL)

/* A count in the low bits and a time above it, both wrapping, so that they change as one. */
#define ITTG_TALLY_COUNT_BITS 20
#define ITTG_TALLY_COUNT_MASK ((1u << ITTG_TALLY_COUNT_BITS) - 1)

struct ittg_board_name {
    _Alignas(8) uint64_t hash; /* Zero while the entry is free. */
    uint32_t kind;
    uint32_t is_written;
    char text[ITTG_BOARD_TEXT_SIZE];
};

/* As Coz's header has it: the program adds to the first size_t by itself. */
struct ittg_board_counter {
    uint64_t count;
    uint64_t reserved;
};

struct ittg_board_point {
    _Alignas(64) struct ittg_board_counter visits;
    struct ittg_board_counter arrivals;
    uint64_t in_flight; /* A tally: arrivals less departures, and the same of their times. */
    /* A tally as of the last visit: their count, and virtual time or, for latency, the integral of
     * the requests in flight. */
    uint64_t last_visit;
    uint64_t idle_ns;   /* Of the threads that visit it. */
    uint32_t is_polled; /* It is Coz's, and has only the two counters. */
};

/* What a thread tells of a sample. It fits the timer's tag, which is never zero. */
union ittg_sample_tag {
    struct {
        uint32_t is_wanted : 1;
        uint32_t context : 13;
        uint32_t has_company : 1; /* Another thread had a tick since this one's last. */
        uint32_t has_point : 1;   /* One of Coz's latency points, each in turn, */
        uint32_t point : 6;
        uint32_t requests : 10; /* and its requests in flight. */
    };
    uint32_t bits;
};

#define ITTG_MOST_TAGGED_REQUESTS 1023u
_Static_assert(ITTG_BOARD_CONTEXTS == 1u << 13 && ITTG_BOARD_POINTS == 1u << 6, "A tag holds each");

/* A thread in the target, which earns a delay that it has not yet added to `delay_ns`. */
struct ittg_board_runner {
    /* Free after this time. Odd while it is being written. */
    _Alignas(64) ittg_aligned_u64 until_ns;
    uint64_t since_ns;
    uint64_t paid_ns; /* At that time. */
    uint32_t rate;
};

struct ittg_board {
    /* The command's. */
    _Alignas(64) uint64_t run_id;
    uint64_t until_ns;    /* The speed-up ends then, even if the command has died. */
    uint64_t forgiven_ns; /* No thread owes the delays up to here. */
    uint32_t speedup;
    uint32_t task; /* The target, plus one; or zero if `shares` tell it. */
    uint32_t wants_samples;

    /* The program's. */
    uint32_t is_joined;
    uint32_t has_spare_names; /* Some found no entry. */
    uint32_t runner_count;    /* Of those ever used. */
    /* For Coz's latency points: a bit for each, and what the timer's ticks saw of them. */
    _Alignas(64) ittg_aligned_u64 polled_latencies;
    uint64_t ticks;
    uint64_t tick_rates;                       /* The sum of the rates at which threads earned, */
    uint64_t tick_requests[ITTG_BOARD_POINTS]; /* and of each times the requests in flight. */
    _Alignas(64) ittg_aligned_u64 delay_ns;
    ittg_aligned_u64 waker_ns; /* What the last thread to wake another had paid. */
    struct ittg_board_runner runners[ITTG_BOARD_RUNNERS];
    struct ittg_board_point points[ITTG_BOARD_POINTS];
    struct ittg_board_name point_names[ITTG_BOARD_POINTS];
    struct ittg_board_name task_names[ITTG_BOARD_TASKS];
    uint64_t task_ns[ITTG_BOARD_TASKS]; /* Running time, like the next. */
    uint64_t context_ns[ITTG_BOARD_CONTEXTS];

    uint32_t shares[ITTG_BOARD_CONTEXTS]; /* The command's. */
};

ITTG_PIN_SIZE(ittg_board, 669376);

/* For one of Coz's. A 32-bit program counts in 32 bits. */
static inline uint32_t ittg_requests_in_flight(const struct ittg_board_point *point)
{
    uint32_t departures = (uint32_t)ITTG_GET(point->visits.count);
    int32_t count = (int32_t)((uint32_t)ITTG_GET(point->arrivals.count) - departures);

    return count > 0 ? (uint32_t)count : 0;
}

#endif

/* Shared memory through which the sampling timer's signal handlers hand samples to the command. Its
 * layout is the same for 32-bit and 64-bit processes. A handler never waits: if no slot is free,
 * the sample is counted as lost. */
#ifndef ITTG_CPU_PERF_SAMPLE_SHM_H
#define ITTG_CPU_PERF_SAMPLE_SHM_H

#include "util/registers.h"

/* Holds a path that opens the memory. */
#define ITTG_SAMPLE_SHM_VARIABLE "ITT_TRACE_SAMPLE_MAILBOX"

#define ITTG_STACK_COPY_SIZE (32u << 10)
#define ITTG_SAMPLE_SLOTS 1024u
#define ITTG_COMM_SIZE 16u

enum ittg_sample_slot_state {
    ITTG_SAMPLE_FREE,
    ITTG_SAMPLE_FILLING, /* It stays so for good if its process dies meanwhile. */
    ITTG_SAMPLE_FULL,
};

struct ittg_sample_slot {
    struct ittg_registers registers;
    uint64_t ns;          /* CLOCK_MONOTONIC */
    uint64_t unloaded_ns; /* When its process last unloaded a library; or zero. */
    uint32_t periods;
    uint32_t pid;
    uint32_t tid;
    uint32_t stack_size;
    uint32_t tag; /* From the timer's client, or zero. */
    uint32_t pid_namespace;
    char thread_name[ITTG_COMM_SIZE];
    uint8_t stack[ITTG_STACK_COPY_SIZE];
};

struct ittg_sample_shm {
    _Alignas(8) uint64_t run_id;
    uint64_t lost;
    uint32_t period_ns;
    uint32_t only_wine; /* Perf events sample all but the calls to Wine's Unix side. */
    uint32_t reserved;
    uint32_t closed;                    /* The command has left, so the timers can stop. */
    uint32_t states[ITTG_SAMPLE_SLOTS]; /* The first free slot is used, so few are ever touched. */
    struct ittg_sample_slot slots[ITTG_SAMPLE_SLOTS];
};

_Static_assert(sizeof(struct ittg_sample_slot) == 360 + ITTG_STACK_COPY_SIZE, "a slot moved");

#endif

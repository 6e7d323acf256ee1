/* Tells from samples when a thread runs only to wait. One thread at a time. */
#ifndef ITTG_CPU_PERF_HOST_SPIN_FINDER_H
#define ITTG_CPU_PERF_HOST_SPIN_FINDER_H

#include "symbols/unwinder.h"

enum ittg_spin_certainty {
    ITTG_SPIN_NONE,
    ITTG_SPIN_IN_DOUBT,   /* It counts if it is in a row with a sure one of its kind. */
    ITTG_SPIN_IF_LASTING, /* It reads the clock, in code whose loop cannot be found. */
    ITTG_SPIN_SURE,
};

struct ittg_spin_sign {
    enum ittg_spin_certainty certainty;
    enum ittg_wait_kind kind;
};

/* What it keeps for each thread. It starts as zeros. */
struct ittg_register_history {
    uint64_t digest;
    uint32_t repeats;
};

/* The modules of the stacks that it is given must outlive it. */
struct ittg_spin_finder *ittg_spin_finder_new(void);
void ittg_spin_finder_free(struct ittg_spin_finder *finder);

/* It must see every sample. */
struct ittg_spin_sign ittg_spin_finder_judge(struct ittg_spin_finder *finder,
                                             const struct ittg_registers *registers,
                                             const struct ittg_unwound_stack *stack,
                                             struct ittg_register_history *history);

#endif

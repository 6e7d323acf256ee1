/* Turns registers and a copy of a stack into the code on that stack. Call it on the thread that
 * uses the address space. */
#ifndef ITTG_CPU_PERF_HOST_UNWINDER_H
#define ITTG_CPU_PERF_HOST_UNWINDER_H

#include "cpu_perf/host/address_space.h"

struct ittg_unwound_stack {
    size_t depth; /* At least one. */
    /* Innermost first. A caller's address is the last byte of its call. */
    struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH];
};

/* The event must have registers. */
void ittg_unwind(struct ittg_address_space *space, const struct ittg_cpu_event *event,
                 struct ittg_unwound_stack *stack);

#endif

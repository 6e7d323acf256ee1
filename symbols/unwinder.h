/* Turns registers and a copy of a stack into the code on that stack. Call it on the thread that
 * uses the address space. */
#ifndef ITTG_SYMBOLS_UNWINDER_H
#define ITTG_SYMBOLS_UNWINDER_H

#include "symbols/address_space.h"

struct ittg_unwound_stack {
    size_t depth; /* At least one. */
    /* Innermost first. A caller's address is the last byte of its call. */
    struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH];
};

struct ittg_stack_copy {
    const struct ittg_registers *registers;
    const char *bytes;
    size_t size;
    bool is_at_return; /* Its pc is where a call returns to, and not where it was interrupted. */
};

void ittg_unwind(struct ittg_address_space *space, const struct ittg_stack_copy *copy,
                 struct ittg_unwound_stack *stack);

#endif

/* Leads unwinding from Wine's Unix side to the Windows code that called it. Any thread may call. */
#ifndef ITTG_SYMBOLS_PE_WINE_STACK_H
#define ITTG_SYMBOLS_PE_WINE_STACK_H

#include "symbols/frame_state.h"

/* If the copy that `state` has holds both stacks, leaves it the Unix one, and fills in the state of
 * the Windows code, at the return from its call. */
bool ittg_wine_stack_split(const struct ittg_registers *registers, struct ittg_frame_state *state,
                           struct ittg_frame_state *windows);

/* Searches a copy of a stack alone, from `begin`, for the outermost call that Windows code has
 * made. Returns its offset, or `size` if there is none. */
size_t ittg_wine_stack_find_call(const void *stack, uint64_t begin, size_t size);

#endif

#include "symbols/pe/wine_stack.h"

#include "util/wine_call.h"

/* DWARF's numbers. */
enum {
    RBX = 3,
    RSI,
    RDI,
    RBP,
    RSP,
    R8,
    R12 = 12,
    R15 = 15
};

bool ittg_wine_stack_split(const struct ittg_registers *registers, struct ittg_frame_state *state,
                           struct ittg_frame_state *windows)
{
    struct ittg_wine_call call;
    uint64_t offset = registers->wine_call_offset, rest = offset + sizeof(call);

    if (!registers->wine_call || rest > state->stack_size)
        return false;
    memcpy(&call, state->stack + offset, sizeof(call));
    *windows = (struct ittg_frame_state){.pc = call.rip,
                                         .word_size = 8,
                                         .stack = state->stack + rest,
                                         .stack_begin = call.rsp,
                                         .stack_size = state->stack_size - rest};
    state->stack_size = offset;

    /* Wine saves only what a callee must preserve. */
    ittg_frame_set(windows, RBX, call.rbx);
    ittg_frame_set(windows, RSI, call.rsi);
    ittg_frame_set(windows, RDI, call.rdi);
    ittg_frame_set(windows, RBP, call.rbp);
    ittg_frame_set(windows, RSP, call.rsp);
    for (unsigned number = R12; number <= R15; number++)
        ittg_frame_set(windows, number, call.r8_to_r15[number - R8]);
    return true;
}

/* Those further in may be left over from calls that have returned. */
size_t ittg_wine_stack_find_call(const void *stack, uint64_t begin, size_t size)
{
    struct ittg_wine_call call;
    size_t found = size;

    for (size_t offset = -begin % ITTG_WINE_CALL_ALIGNMENT; offset + sizeof(call) <= size;
         offset += ITTG_WINE_CALL_ALIGNMENT) {
        memcpy(&call, (const char *)stack + offset, sizeof(call));
        if (ittg_wine_call_is_plausible(&call) && call.rsp - begin >= size)
            found = offset;
    }
    return found;
}

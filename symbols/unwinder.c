/* Each frame is unwound by its module's rules, and by the frame pointer in code that has none. */
#include "symbols/unwinder.h"

#include "symbols/code_shape.h"
#include "symbols/pe/wine_stack.h"

/* Trying a frame pointer unwinds the rest of the stack. */
#define MAX_GUESSES 16

/* AArch64 may sign a return address in the bits above these. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

static struct ittg_frame_state first_state(const struct ittg_stack_copy *copy)
{
    const struct ittg_registers *registers = copy->registers;
    struct ittg_frame_state state = {
        .known = (UINT64_C(1) << MIN(registers->count, ITTG_MAX_REGISTERS)) - 1,
        .pc = registers->pc,
        .interrupted = !copy->is_at_return,
        .word_size = registers->word_size == 4 ? 4 : 8,
        .stack = copy->bytes,
        .stack_begin = registers->stack,
        .stack_size = copy->size,
    };

    memcpy(state.values, registers->values, sizeof(state.values));
    if (!ittg_frame_knows(&state, ittg_frame_stack_register(&state)))
        ittg_frame_set(&state, ittg_frame_stack_register(&state), registers->stack);
    return state;
}

static enum ittg_step_result step_by_frame_pointer(struct ittg_frame_state *state)
{
    unsigned base = ittg_frame_base_register(state);
    uint64_t frame = state->values[base];

    if (!ittg_frame_knows(state, base))
        return ITTG_STEP_LACKS_REGISTER;
    if (!ittg_frame_read(state, frame, &state->values[base]) ||
        !ittg_frame_read(state, frame + state->word_size, &state->pc))
        return ITTG_STEP_FAILED;
    ittg_frame_set(state, ittg_frame_stack_register(state), frame + 2 * state->word_size);
    state->interrupted = false;
    return ITTG_STEP_TAKEN;
}

/* Appends the callers of the last frame, which `state` is in, and says why it went no further. */
static enum ittg_step_result add_callers(struct ittg_address_space *space,
                                         struct ittg_frame_state *state,
                                         struct ittg_unwound_stack *stack)
{
    const uint64_t *stack_pointer = &state->values[ittg_frame_stack_register(state)];

    while (stack->depth < ITTG_MAX_SAMPLE_DEPTH) {
        struct ittg_code_address code = stack->frames[stack->depth - 1];
        uint64_t lowest = *stack_pointer + !state->interrupted;
        enum ittg_step_result result =
            code.module ? ittg_module_step(code.module, code.address, state) : ITTG_STEP_NO_RULE;
        if (result == ITTG_STEP_NO_RULE)
            result = step_by_frame_pointer(state);
        if (result != ITTG_STEP_TAKEN)
            return result;
        if (!state->pc)
            return ITTG_STEP_OUTERMOST;

        /* A caller that is in no code, or not further up the stack, comes from a wrong rule. Only
         * a signal's handler may be on another stack than its caller. */
        code = ittg_address_space_locate(space, (state->pc & ADDRESS_MASK) - !state->interrupted);
        if ((!code.module && !code.address) || (*stack_pointer < lowest && !state->interrupted))
            break;
        stack->frames[stack->depth++] = code;
    }
    return ITTG_STEP_FAILED;
}

/* ---- With no frame pointer ---- */

enum likelihood {
    IMPOSSIBLE,
    UNLIKELY, /* It follows a call of another function, which may have ended in a jump to ours. */
    POSSIBLE,
    CERTAIN,
};

/* Stacks are littered with the return addresses of earlier calls. */
static enum likelihood judge_return_address(struct ittg_code_address after_call,
                                            struct ittg_code_address callee, uint32_t word_size)
{
    struct ittg_instruction call;

    if (ittg_code_follows(after_call, word_size, ITTG_INSTRUCTION_CALL, &call)) {
        uint64_t target = after_call.address + (uint64_t)call.distance;
        const struct ittg_symbol *called = ittg_module_find_function(after_call.module, target);
        if (after_call.module == callee.module &&
            called == ittg_module_find_function(callee.module, callee.address))
            return CERTAIN;
        return called && *called->text ? UNLIKELY : POSSIBLE; /* The PLT has no symbols. */
    }
    return ittg_code_follows(after_call, word_size, ITTG_INSTRUCTION_INDIRECT_CALL, &call)
               ? POSSIBLE
               : IMPOSSIBLE;
}

/* /proc tells only a blocked thread's stack pointer. Its frame pointer leads to the slot before a
 * return address. A guess stands if that call is of this function, or if it leads to the outermost
 * frame. */
static void guess_frame_pointer(struct ittg_address_space *space,
                                const struct ittg_frame_state *state,
                                struct ittg_unwound_stack *stack)
{
    size_t depth = stack->depth, guesses = 0;
    uint32_t word_size = state->word_size;

    for (enum likelihood least = POSSIBLE; least > IMPOSSIBLE; least--) {
        uint64_t slot = state->values[ittg_frame_stack_register(state)], word;
        for (; guesses < MAX_GUESSES && ittg_frame_read(state, slot + word_size, &word);
             slot += word_size) {
            enum likelihood likelihood = judge_return_address(
                ittg_address_space_locate(space, word), stack->frames[depth - 1], word_size);
            if (likelihood < least)
                continue;

            struct ittg_frame_state guessed = *state;
            ittg_frame_set(&guessed, ittg_frame_base_register(state), slot);
            if (add_callers(space, &guessed, stack) == ITTG_STEP_OUTERMOST || likelihood == CERTAIN)
                return;
            stack->depth = depth;
            guesses++;
        }
    }
}

static void add_windows_callers(struct ittg_address_space *space, struct ittg_frame_state *state,
                                struct ittg_unwound_stack *stack)
{
    struct ittg_code_address code = ittg_address_space_locate(space, state->pc - 1);

    if (stack->depth < ITTG_MAX_SAMPLE_DEPTH && code.module &&
        ittg_module_image_size(code.module)) {
        stack->frames[stack->depth++] = code;
        add_callers(space, state, stack);
    }
}

void ittg_unwind(struct ittg_address_space *space, const struct ittg_stack_copy *copy,
                 struct ittg_unwound_stack *stack)
{
    struct ittg_frame_state state = first_state(copy), windows;
    bool has_windows_stack = ittg_wine_stack_split(copy->registers, &state, &windows);

    stack->frames[0] = ittg_address_space_locate(space, state.pc - !state.interrupted);
    stack->depth = 1;
    if (add_callers(space, &state, stack) == ITTG_STEP_LACKS_REGISTER &&
        !ittg_frame_knows(&state, ittg_frame_base_register(&state)))
        guess_frame_pointer(space, &state, stack);
    if (has_windows_stack)
        add_windows_callers(space, &windows, stack);
}

/* A thread's registers in one frame of its stack, and the copy of that stack. Unwinding steps it
 * from a function to its caller. It owns nothing. */
#ifndef ITTG_SYMBOLS_FRAME_STATE_H
#define ITTG_SYMBOLS_FRAME_STATE_H

#include "util/registers.h"

#include <stdbool.h>
#include <string.h>

struct ittg_frame_state {
    uint64_t values[ITTG_MAX_REGISTERS]; /* By their DWARF numbers. */
    uint64_t known;                      /* A bit for each. */
    uint64_t pc;
    bool interrupted; /* Otherwise `pc` is where a call returns to. */
    uint32_t word_size;
    const char *stack;
    uint64_t stack_begin;
    uint64_t stack_size;
};

enum ittg_step_result {
    ITTG_STEP_TAKEN,
    ITTG_STEP_OUTERMOST,
    ITTG_STEP_NO_RULE,
    ITTG_STEP_LACKS_REGISTER, /* The state is unchanged, as with no rule. */
    ITTG_STEP_FAILED,
};

static inline unsigned ittg_frame_stack_register(const struct ittg_frame_state *state)
{
#ifdef __aarch64__
    return state->word_size == 8 ? 31 : 13;
#else
    return state->word_size == 8 ? 7 : 4;
#endif
}

static inline unsigned ittg_frame_base_register(const struct ittg_frame_state *state)
{
#ifdef __aarch64__
    return state->word_size == 8 ? 29 : 11;
#else
    return state->word_size == 8 ? 6 : 5;
#endif
}

static inline bool ittg_frame_knows(const struct ittg_frame_state *state, uint64_t number)
{
    return number < ITTG_MAX_REGISTERS && (state->known >> number & 1);
}

static inline void ittg_frame_set(struct ittg_frame_state *state, unsigned number, uint64_t value)
{
    state->values[number] = value;
    state->known |= UINT64_C(1) << number;
}

/* False if the word is not in the copy. */
static inline bool ittg_frame_read(const struct ittg_frame_state *state, uint64_t address,
                                   uint64_t *word)
{
    uint64_t offset = address - state->stack_begin;

    if (offset > state->stack_size || state->stack_size - offset < state->word_size)
        return false;
    *word = 0;
    memcpy(word, state->stack + offset, state->word_size == 8 ? 8 : 4);
    return true;
}

#endif

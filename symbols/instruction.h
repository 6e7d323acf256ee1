/* Decodes x86 instructions, as far as it takes to find loops and calls. On other machines nothing
 * can be decoded. Any thread may call. */
#ifndef ITTG_SYMBOLS_INSTRUCTION_H
#define ITTG_SYMBOLS_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum ittg_instruction_kind {
    ITTG_INSTRUCTION_COMPUTES, /* Any but those below. */
    ITTG_INSTRUCTION_INERT,    /* It only moves, masks or compares integers. */
    ITTG_INSTRUCTION_PAUSE,
    ITTG_INSTRUCTION_READS_CLOCK,
    ITTG_INSTRUCTION_SYSTEM_CALL,
    ITTG_INSTRUCTION_BRANCH, /* These three have a distance. */
    ITTG_INSTRUCTION_JUMP,
    ITTG_INSTRUCTION_CALL,
    ITTG_INSTRUCTION_INDIRECT_CALL,
    ITTG_INSTRUCTION_RETURN,
};

struct ittg_instruction {
    enum ittg_instruction_kind kind;
    uint32_t length;
    int32_t distance; /* From its end to its target. */

    /* Of an inert one. The last two have a bit for each register. */
    bool uses_memory;
    uint32_t written;
    uint32_t addressing;
};

/* False if the bytes do not begin with a whole instruction that is known. */
bool ittg_instruction_decode(const uint8_t *bytes, size_t size, uint32_t word_size,
                             struct ittg_instruction *instruction);

#endif

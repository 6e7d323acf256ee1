/* What the machine code around an address does. Call it on the thread that uses the module. Code
 * that is in no file has no shape. */
#ifndef ITTG_SYMBOLS_CODE_SHAPE_H
#define ITTG_SYMBOLS_CODE_SHAPE_H

#include "symbols/address_space.h"
#include "symbols/instruction.h"

/* False unless the bytes before the address can be read as an instruction of this kind. */
bool ittg_code_follows(struct ittg_code_address code, uint32_t word_size,
                       enum ittg_instruction_kind kind, struct ittg_instruction *instruction);

struct ittg_code_loop {
    struct ittg_module *module;
    uint64_t begin, end;
    bool pauses;
    /* It reads memory, and computes nothing. Only a chain of pointers could lead it on. */
    bool is_inert;
    bool may_follow_pointers;
};

/* The smallest loop around the instruction that begins at the address. False unless it is short. */
bool ittg_code_find_loop(struct ittg_code_address code, uint32_t word_size,
                         struct ittg_code_loop *loop);

#endif

#include "symbols/code_shape.h"

#define LONGEST_CALL 8
#define LONGEST_LOOP 256

bool ittg_code_follows(struct ittg_code_address code, uint32_t word_size,
                       enum ittg_instruction_kind kind, struct ittg_instruction *instruction)
{
    size_t size = 0;
    const uint8_t *bytes =
        code.module ? ittg_module_bytes(code.module, code.address - LONGEST_CALL, &size) : NULL;

    for (size_t length = 2; bytes && size >= LONGEST_CALL && length <= LONGEST_CALL; length++) {
        if (ittg_instruction_decode(bytes + LONGEST_CALL - length, length, word_size,
                                    instruction) &&
            instruction->length == length && instruction->kind == kind)
            return true;
    }
    return false;
}

struct code_reader {
    const uint8_t *bytes;
    size_t size;
    uint32_t word_size;
    uint64_t address; /* Of the next instruction. */
    struct ittg_instruction last;
};

static struct code_reader start_reading(struct ittg_code_address code, uint64_t most,
                                        uint32_t word_size)
{
    struct code_reader reader = {.word_size = word_size, .address = code.address};

    reader.bytes = ittg_module_bytes(code.module, code.address, &reader.size);
    reader.size = reader.bytes ? MIN(reader.size, most) : 0;
    return reader;
}

static bool read_next(struct code_reader *reader)
{
    if (!reader->size ||
        !ittg_instruction_decode(reader->bytes, reader->size, reader->word_size, &reader->last))
        return false;
    reader->bytes += reader->last.length;
    reader->size -= reader->last.length;
    reader->address += reader->last.length;
    return true;
}

static void describe(struct ittg_code_loop *loop, uint32_t word_size)
{
    struct code_reader reader = start_reading((struct ittg_code_address){loop->module, loop->begin},
                                              loop->end - loop->begin, word_size);
    const struct ittg_instruction *last = &reader.last;
    uint32_t written = 0, addressing = 0;
    bool computes = false, uses_memory = false;

    while (read_next(&reader)) {
        uint64_t target = reader.address + (uint64_t)last->distance;
        bool stays =
            last->kind == ITTG_INSTRUCTION_JUMP && target >= loop->begin && target < loop->end;
        loop->pauses |= last->kind == ITTG_INSTRUCTION_PAUSE;
        computes |= !stays && last->kind != ITTG_INSTRUCTION_INERT &&
                    last->kind != ITTG_INSTRUCTION_BRANCH && last->kind != ITTG_INSTRUCTION_PAUSE;
        uses_memory |= last->uses_memory;
        written |= last->written;
        addressing |= last->addressing;
    }
    loop->is_inert = reader.address == loop->end && uses_memory && !computes;
    loop->may_follow_pointers = written & addressing;
}

/* It reads on to the first branch that leads back. */
bool ittg_code_find_loop(struct ittg_code_address code, uint32_t word_size,
                         struct ittg_code_loop *loop)
{
    if (!code.module)
        return false;

    struct code_reader reader = start_reading(code, LONGEST_LOOP, word_size);
    const struct ittg_instruction *last = &reader.last;
    uint64_t reachable = code.address;

    while (read_next(&reader)) {
        bool jumps = last->kind == ITTG_INSTRUCTION_JUMP;
        uint64_t target = reader.address + (uint64_t)last->distance;
        if (jumps || last->kind == ITTG_INSTRUCTION_BRANCH) {
            if (target <= code.address && code.address - target <= LONGEST_LOOP) {
                *loop = (struct ittg_code_loop){code.module, target, .end = reader.address};
                describe(loop, word_size);
                return true;
            }
            /* A jump to another function must not lead on into the next one. */
            if (target - code.address <= LONGEST_LOOP)
                reachable = MAX(reachable, target);
        }
        if ((jumps || last->kind == ITTG_INSTRUCTION_RETURN) && reachable < reader.address)
            break;
    }
    return false;
}

/* The rules are those of Microsoft's "x64 exception handling". They describe a function's prologue,
 * last action first. */
#include "symbols/pe/pe_unwind.h"

#define CHAINED_FLAG (4 << 3)
#define LONGEST_CHAIN 32
#define STACK_REGISTER 7

enum action {
    PUSH,
    ALLOCATE_LARGE,
    ALLOCATE_SMALL,
    SET_FRAME_REGISTER,
    SAVE,
    SAVE_FAR,
    EPILOGUE,
    SAVE_VECTOR = 8,
    SAVE_VECTOR_FAR,
    PUSH_MACHINE_FRAME,
};

struct unwind_info {
    uint8_t version_and_flags;
    uint8_t prologue_size;
    uint8_t slot_count;
    uint8_t frame; /* A register, and in the high half its offset in sixteens. */
};

/* By the numbers that instructions and these rules use. */
static const uint8_t dwarf_numbers[16] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

static bool load(struct ittg_frame_state *state, unsigned number, uint64_t address)
{
    uint64_t value;
    bool found = ittg_frame_read(state, address, &value);

    if (found)
        ittg_frame_set(state, dwarf_numbers[number], value);
    return found;
}

static bool pop(struct ittg_frame_state *state, unsigned number)
{
    state->values[STACK_REGISTER] += 8;
    return load(state, number, state->values[STACK_REGISTER] - 8);
}

/* No rule describes an epilogue, but it must have a fixed form: pops, and a return or a jump. */
static bool finish_epilogue(const struct ittg_pe_file *file, uint64_t address,
                            struct ittg_frame_state *state)
{
    struct ittg_frame_state after = *state;
    size_t size = 0;
    const uint8_t *code = ittg_pe_file_bytes(file, address, &size);

    for (size_t i = 0; code && i + 1 < size; i++) {
        bool has_popped = i > 0, has_prefix = (code[i] & 0xf0) == 0x40;
        unsigned high = has_prefix ? (code[i++] & 1) * 8 : 0;
        if ((code[i] & 0xf8) == 0x58 && pop(&after, high + (code[i] & 7)))
            continue;
        bool jumps = code[i] == 0xe9 || code[i] == 0xeb || code[i] == 0xff;
        if (code[i] != 0xc3 && !(jumps && has_popped))
            return false;
        *state = after;
        return true;
    }
    return false;
}

static size_t extra_slots(unsigned action, unsigned detail)
{
    if (action == ALLOCATE_LARGE)
        return detail ? 2 : 1;
    if (action == SAVE_FAR || action == SAVE_VECTOR_FAR)
        return 2;
    return action == SAVE || action == SAVE_VECTOR;
}

/* Undoes the actions of the first `done` bytes of the prologue. */
static enum ittg_step_result undo_prologue(const struct unwind_info *info, const uint16_t *slots,
                                           uint64_t done, struct ittg_frame_state *state)
{
    uint64_t *stack = &state->values[STACK_REGISTER], frame = *stack;
    unsigned frame_register = dwarf_numbers[info->frame & 15];
    uint64_t set_frame = state->values[frame_register] - (uint64_t)(info->frame >> 4) * 16;

    if ((info->frame & 15) && done >= info->prologue_size) {
        if (!ittg_frame_knows(state, frame_register))
            return ITTG_STEP_FAILED;
        frame = set_frame;
    }
    for (size_t i = 0, extra; i < info->slot_count; i += 1 + extra) {
        unsigned action = slots[i] >> 8 & 15, detail = slots[i] >> 12;
        extra = extra_slots(action, detail);
        if (i + extra >= info->slot_count || action >= PUSH_MACHINE_FRAME)
            return ITTG_STEP_FAILED;
        if ((slots[i] & 0xffu) > done)
            continue;

        uint64_t amount = extra == 2   ? slots[i + 1] | (uint64_t)slots[i + 2] << 16
                          : extra == 1 ? slots[i + 1] * UINT64_C(8)
                                       : detail * UINT64_C(8) + 8;
        if (action == ALLOCATE_LARGE || action == ALLOCATE_SMALL)
            *stack += amount;
        else if (action == SET_FRAME_REGISTER)
            *stack = frame = set_frame;
        else if (action == SAVE || action == SAVE_FAR)
            load(state, detail, frame + amount);
        else if (action == PUSH && !pop(state, detail))
            return ITTG_STEP_FAILED;
    }
    return ITTG_STEP_TAKEN;
}

/* A part of a function may have rules of its own, which lead to those of the whole. */
static enum ittg_step_result undo_prologues(const struct ittg_pe_file *file,
                                            struct ittg_pe_function function, uint64_t done,
                                            struct ittg_frame_state *state)
{
    for (int i = 0; i < LONGEST_CHAIN; i++, done = UINT64_MAX) {
        struct unwind_info info;
        uint16_t slots[UINT8_MAX];
        uint64_t slots_offset = function.unwind_info + sizeof(info);
        if (!ittg_pe_file_read(file, function.unwind_info, &info, sizeof(info)) ||
            (info.slot_count &&
             !ittg_pe_file_read(file, slots_offset, slots, info.slot_count * sizeof(*slots))))
            break;

        enum ittg_step_result result = undo_prologue(&info, slots, done, state);
        if (result != ITTG_STEP_TAKEN || !(info.version_and_flags & CHAINED_FLAG))
            return result;
        uint64_t next = slots_offset + (info.slot_count + 1u) / 2 * 2 * sizeof(*slots);
        if (!ittg_pe_file_read(file, next, &function, sizeof(function)))
            break;
    }
    return ITTG_STEP_FAILED;
}

enum ittg_step_result ittg_pe_unwind_step(const struct ittg_pe_file *file, uint64_t address,
                                          struct ittg_frame_state *state)
{
    struct ittg_pe_function function;

    if (state->word_size != 8)
        return ITTG_STEP_NO_RULE;
    /* A function with no entry has not touched the stack. */
    if (ittg_pe_file_find_function(file, address, &function) &&
        !(state->interrupted && finish_epilogue(file, address, state))) {
        uint64_t done = address + !state->interrupted - ittg_pe_file_base(file) - function.begin;
        enum ittg_step_result result = undo_prologues(file, function, done, state);
        if (result != ITTG_STEP_TAKEN)
            return result;
    }
    if (!ittg_frame_read(state, state->values[STACK_REGISTER], &state->pc))
        return ITTG_STEP_FAILED;
    state->values[STACK_REGISTER] += 8;
    state->interrupted = false;
    return ITTG_STEP_TAKEN;
}

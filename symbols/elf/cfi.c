/* libdw's own unwinder runs a function's whole program of rules for every frame. Here libdw is
 * asked once for each address, and its answer is kept as a list of operations. */
#include "symbols/elf/cfi.h"

#include <dwarf.h>
#include <glib.h>
#include <stdlib.h>

#define MAX_OPERATIONS 128
#define MAX_OPERANDS 8

/* Our operations, after DWARF's. Each ends an expression, except the last two, which end a rule. */
enum {
    SET_CFA = 256,
    LOAD_REGISTER,
    SET_REGISTER,
    RETURN,
    RETURN_FROM_SIGNAL,
};

#define NO_REGISTER ITTG_MAX_REGISTERS

struct operation {
    uint32_t code;
    uint32_t number; /* Of a register. */
    uint64_t operand;
};

struct rule {
    struct operation operations[MAX_OPERATIONS];
    size_t count;
};

struct ittg_cfi {
    Dwfl_Module *file;
    bool has_debug_frame;
    GHashTable *by_address; /* To one of `rules`, or to NULL if it has none. */
    GHashTable *rules;      /* A set of GBytes. Most addresses share a few. */
};

struct ittg_cfi *ittg_cfi_new(Dwfl_Module *file, bool has_debug_frame)
{
    struct ittg_cfi *cfi = g_new(struct ittg_cfi, 1);

    *cfi = (struct ittg_cfi){
        file, has_debug_frame, g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
    return cfi;
}

void ittg_cfi_free(struct ittg_cfi *cfi)
{
    g_hash_table_unref(cfi->by_address);
    g_hash_table_unref(cfi->rules);
    g_free(cfi);
}

/* ---- From libdw's rules to ours ---- */

static void append(struct rule *rule, struct operation operation)
{
    if (rule->count < MAX_OPERATIONS)
        rule->operations[rule->count] = operation;
    rule->count++;
}

static struct operation translate(const Dwarf_Op *op)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return (struct operation){DW_OP_constu, .operand = op->atom - DW_OP_lit0};
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return (struct operation){DW_OP_constu, .operand = op->number};
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return (struct operation){DW_OP_bregx, op->atom - DW_OP_breg0, op->number};
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return (struct operation){DW_OP_bregx, (uint32_t)op->number, op->number2};
    return (struct operation){op->atom, .operand = op->number};
}

static void append_expression(struct rule *rule, const Dwarf_Op *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ops[i].atom != DW_OP_stack_value)
            append(rule, translate(&ops[i]));
    }
}

/* A register with no rule keeps its value, since libdw calls some that do undefined. */
static bool read_rule(Dwarf_Frame *frame, struct rule *rule)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    bool is_signal;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);

    if (return_register < 0 || return_register >= (int)ITTG_MAX_REGISTERS ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return false;
    append_expression(rule, ops, count);
    append(rule, (struct operation){.code = SET_CFA});

    struct operation last = {is_signal ? RETURN_FROM_SIGNAL : RETURN, (uint32_t)return_register, 0};
    for (int number = 0; number <= return_register; number++) {
        if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
            return false;
        if (!count && ops && number == return_register)
            last.number = NO_REGISTER;
        if (!count)
            continue;
        bool is_value = ops[count - 1].atom == DW_OP_stack_value || ops->atom == DW_OP_regx;
        append_expression(rule, ops, count);
        append(rule,
               (struct operation){is_value ? SET_REGISTER : LOAD_REGISTER, (uint32_t)number, 0});
    }
    append(rule, last);
    return rule->count <= MAX_OPERATIONS;
}

static Dwarf_Frame *find_frame(const struct ittg_cfi *cfi, uint64_t address)
{
    Dwarf_Addr bias;
    Dwarf_Frame *frame;
    Dwarf_CFI *table = dwfl_module_eh_cfi(cfi->file, &bias);

    if (table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0)
        return frame;
    table = cfi->has_debug_frame ? dwfl_module_dwarf_cfi(cfi->file, &bias) : NULL;
    return table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

static const struct operation *find_rule(struct ittg_cfi *cfi, uint64_t address)
{
    void *kept = NULL;
    if (g_hash_table_lookup_extended(cfi->by_address, GSIZE_TO_POINTER(address), NULL, &kept))
        return kept;

    Dwarf_Frame *frame = find_frame(cfi, address);
    struct rule rule;
    rule.count = 0;
    if (frame && read_rule(frame, &rule)) {
        g_autoptr(GBytes) bytes =
            g_bytes_new(rule.operations, rule.count * sizeof(*rule.operations));
        if (!g_hash_table_contains(cfi->rules, bytes))
            g_hash_table_add(cfi->rules, g_bytes_ref(bytes));
        kept = (void *)g_bytes_get_data(g_hash_table_lookup(cfi->rules, bytes), NULL);
    }
    free(frame);
    g_hash_table_insert(cfi->by_address, GSIZE_TO_POINTER(address), kept);
    return kept;
}

/* ---- Stepping ---- */

struct expression {
    uint64_t operands[MAX_OPERANDS];
    size_t count;
    enum ittg_step_result result;
};

static void push(struct expression *expression, uint64_t value)
{
    if (expression->count < MAX_OPERANDS)
        expression->operands[expression->count++] = value;
    else
        expression->result = ITTG_STEP_FAILED;
}

static uint64_t pop(struct expression *expression)
{
    if (expression->count)
        return expression->operands[--expression->count];
    expression->result = ITTG_STEP_FAILED;
    return 0;
}

/* These are what linkers write for the PLT, and compilers for a stack that they align. */
static uint64_t combine(struct expression *expression, uint32_t code)
{
    uint64_t right = pop(expression), left = pop(expression);

    switch (code) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return left << right % 64;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        expression->result = ITTG_STEP_FAILED;
        return 0;
    }
}

/* Moves `next` on to the operation of ours that takes the value. */
static enum ittg_step_result evaluate(const struct operation **next,
                                      const struct ittg_frame_state *state, uint64_t cfa,
                                      uint64_t *value)
{
    const struct operation *first = *next;

    /* Nearly every register is saved at an offset from the CFA. */
    if (first->code == DW_OP_call_frame_cfa && first[1].code == DW_OP_plus_uconst &&
        first[2].code >= SET_CFA && state->word_size == 8) {
        *next += 2;
        *value = cfa + first[1].operand;
        return ITTG_STEP_TAKEN;
    }

    struct expression expression = {.result = ITTG_STEP_TAKEN};
    for (const struct operation *op; (op = *next)->code < SET_CFA; ++*next) {
        uint64_t word = 0;
        if (op->code == DW_OP_call_frame_cfa) {
            push(&expression, cfa);
        } else if (op->code == DW_OP_plus_uconst) {
            push(&expression, pop(&expression) + op->operand);
        } else if (op->code == DW_OP_bregx) {
            if (!ittg_frame_knows(state, op->number)) {
                expression.result = ITTG_STEP_LACKS_REGISTER;
                break;
            }
            push(&expression, state->values[op->number] + op->operand);
        } else if (op->code == DW_OP_constu) {
            push(&expression, op->operand);
        } else if (op->code == DW_OP_drop) {
            pop(&expression);
        } else if (op->code == DW_OP_deref) {
            if (!ittg_frame_read(state, pop(&expression), &word))
                expression.result = ITTG_STEP_FAILED;
            push(&expression, word);
        } else {
            push(&expression, combine(&expression, op->code));
        }
    }
    while ((*next)->code < SET_CFA)
        ++*next;
    *value = expression.result == ITTG_STEP_TAKEN ? pop(&expression) : 0;
    if (state->word_size == 4)
        *value &= UINT32_MAX;
    return expression.result;
}

enum ittg_step_result ittg_cfi_step(struct ittg_cfi *cfi, uint64_t address,
                                    struct ittg_frame_state *state)
{
    const struct operation *next = find_rule(cfi, address);
    if (!next)
        return ITTG_STEP_NO_RULE;

    uint64_t cfa, value;
    enum ittg_step_result result = evaluate(&next, state, 0, &cfa);
    if (result != ITTG_STEP_TAKEN)
        return result;

    struct ittg_frame_state caller = *state;
    ittg_frame_set(&caller, ittg_frame_stack_register(state), cfa);
    for (next++; next->code < RETURN; next++) {
        bool found = evaluate(&next, state, cfa, &value) == ITTG_STEP_TAKEN;
        bool loads = found && next->code == LOAD_REGISTER;
        /* In an epilogue the rule outlives the pop, and the register is right as it is. */
        if (loads && value < state->stack_begin)
            continue;
        if (loads ? ittg_frame_read(state, value, &value) : found)
            ittg_frame_set(&caller, next->number, value);
        else
            caller.known &= ~(UINT64_C(1) << next->number);
    }
    if (!ittg_frame_knows(&caller, next->number))
        return next->number == NO_REGISTER ? ITTG_STEP_OUTERMOST : ITTG_STEP_FAILED;
    caller.pc = caller.values[next->number];
    caller.interrupted = next->code == RETURN_FROM_SIGNAL;
    *state = caller;
    return ITTG_STEP_TAKEN;
}

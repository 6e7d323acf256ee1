/*
 * One sample is enough where the code says what it does: a pause, a yield, a loop that computes
 * nothing, or a function that is known to spin.
 *
 * Work reads the clock too. So a sample in the clock counts only if most of the samples in the loop
 * around that call are in the clock.
 */
#include "cpu_perf/host/spin_finder.h"

#include "symbols/code_origin.h"
#include "symbols/code_shape.h"

#include <string.h>

/* A call of the clock or a yield is among so many innermost frames, and its loop among the next. */
#define POLLING_DEPTH 3
#define HOOKED_DEPTH 6 /* With our hook's frames. */
#define LOOP_DEPTH 8

/* A loop polls the clock if it has twice as many samples there as elsewhere, and so many more. */
#define CLOCK_MARGIN 4
#define REMEMBERED_SAMPLES 64
#define MAX_LOOPS 64

#define FIRST_ARGUMENT_REGISTER 5

static const char *const clocks[] = {"clock_gettime", "gettimeofday", "QueryPerformanceCounter",
                                     NULL};
static const char *const yields[] = {"sched_yield", "NtYieldExecution", NULL};

/* Wine 8.0's Direct3D spins with no pause, and counts its turns. */
static const char *const spinners[] = {"wined3d_cs_run",
                                       "wined3d_cs_mt_finish",
                                       "wined3d_cs_emit_present",
                                       "wined3d_cs_queue_is_empty",
                                       "wined3d_resource_wait_idle",
                                       NULL};

struct polling_loop {
    struct ittg_code_loop code;
    const struct ittg_symbol *callees[LOOP_DEPTH]; /* Those on its way to the clock. */
    uint32_t in_clock, in_other_waits, elsewhere;  /* Counts of samples. */
};

struct ittg_spin_finder {
    struct polling_loop loops[MAX_LOOPS];
    size_t loops_added; /* The oldest makes way. */
};

struct ittg_spin_finder *ittg_spin_finder_new(void)
{
    return g_new0(struct ittg_spin_finder, 1);
}

void ittg_spin_finder_free(struct ittg_spin_finder *finder)
{
    g_free(finder);
}

static const struct ittg_symbol *function_at(struct ittg_code_address code)
{
    return code.module ? ittg_module_find_function(code.module, code.address) : NULL;
}

/* Returns how many of the innermost frames, up to `depth`, are within a function of the list. Names
 * come with prefixes such as __vdso_, and suffixes such as .part.0. */
static size_t frames_within(const char *const *names, const struct ittg_unwound_stack *stack,
                            size_t depth)
{
    for (depth = MIN(depth, stack->depth); depth; depth--) {
        const struct ittg_symbol *function = function_at(stack->frames[depth - 1]);
        for (const char *const *name = names; function && *name; name++) {
            if (strstr(function->text, *name))
                return depth;
        }
    }
    return 0;
}

static bool follows(enum ittg_instruction_kind kind, const struct ittg_registers *registers,
                    const struct ittg_unwound_stack *stack)
{
    struct ittg_instruction instruction;
    return ittg_code_follows(stack->frames[0], registers->word_size, kind, &instruction);
}

/* A thread that runs until it has used some CPU time does not wait. Only the kernel has that clock.
 */
static bool reads_clock(const struct ittg_registers *registers,
                        const struct ittg_unwound_stack *stack)
{
    size_t caller = frames_within(clocks, stack, POLLING_DEPTH);

    /* Our hooks time the calls of a loop that may be waiting for anything, or working. */
    if (caller < stack->depth && stack->frames[caller].module &&
        ittg_code_origin_is_our_module(ittg_module_path(stack->frames[caller].module)))
        return false;
    if (!caller)
        return follows(ITTG_INSTRUCTION_READS_CLOCK, registers, stack);

    clockid_t clock = (clockid_t)registers->values[FIRST_ARGUMENT_REGISTER];
    bool counts_cpu_time = registers->word_size != 8 || clock < 0 ||
                           clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    return !(counts_cpu_time && follows(ITTG_INSTRUCTION_SYSTEM_CALL, registers, stack));
}

/* One repeat may be by chance, on a short ring of pointers. */
static bool nothing_changes(const struct ittg_registers *registers,
                            struct ittg_register_history *history)
{
    uint64_t digest = 0;

    for (uint32_t i = 0; i < registers->count; i++)
        digest = digest * UINT64_C(0x100000001b3) +
                 (registers->values[i] == registers->pc ? 0 : registers->values[i]);
    history->repeats = digest == history->digest ? history->repeats + 1 : 0;
    history->digest = digest;
    return history->repeats > 1;
}

static bool spins_on_memory(const struct ittg_registers *registers,
                            const struct ittg_unwound_stack *stack, bool nothing_changed)
{
    struct ittg_code_loop loop;

    if (frames_within(spinners, stack, 1) || frames_within(yields, stack, HOOKED_DEPTH))
        return true;
    if (follows(ITTG_INSTRUCTION_PAUSE, registers, stack))
        return true;
    return ittg_code_find_loop(stack->frames[0], registers->word_size, &loop) && loop.is_inert &&
           (loop.pauses || !loop.may_follow_pointers || nothing_changed);
}

/* The innermost known loop on the stack, and the frame that is in it. */
static struct polling_loop *find_loop(struct ittg_spin_finder *finder,
                                      const struct ittg_unwound_stack *stack, size_t *frame)
{
    for (*frame = 0; *frame < stack->depth; ++*frame) {
        struct ittg_code_address code = stack->frames[*frame];
        for (size_t i = 0; i < MIN(finder->loops_added, MAX_LOOPS); i++) {
            const struct ittg_code_loop *loop = &finder->loops[i].code;
            if (loop->module == code.module && code.address >= loop->begin &&
                code.address < loop->end)
                return &finder->loops[i];
        }
    }
    return NULL;
}

/* For a sample in the clock. NULL if no loop is near. */
static struct polling_loop *add_loop(struct ittg_spin_finder *finder, uint32_t word_size,
                                     const struct ittg_unwound_stack *stack, size_t depth)
{
    struct polling_loop found = {0};

    /* The clock has a loop of its own, for when the kernel has just changed it. */
    for (size_t i = frames_within(clocks, stack, POLLING_DEPTH); i < MIN(depth, LOOP_DEPTH); i++) {
        struct ittg_code_address next = stack->frames[i];
        next.address += i > 0;
        if (ittg_code_find_loop(next, word_size, &found.code) && found.code.begin < next.address) {
            for (size_t callee = 0; callee < i; callee++)
                found.callees[callee] = function_at(stack->frames[callee]);
            struct polling_loop *loop = &finder->loops[finder->loops_added++ % MAX_LOOPS];
            *loop = found;
            return loop;
        }
    }
    return NULL;
}

static bool is_on_way_to_clock(const struct polling_loop *loop, struct ittg_code_address code)
{
    const struct ittg_symbol *function = function_at(code);

    for (size_t i = 0; function && i < LOOP_DEPTH; i++) {
        if (loop->callees[i] == function)
            return true;
    }
    return false;
}

static void count_sample(struct polling_loop *loop, bool in_clock, bool spins)
{
    if (loop->in_clock + loop->in_other_waits + loop->elsewhere == REMEMBERED_SAMPLES) {
        loop->in_clock -= loop->in_clock / 2;
        loop->in_other_waits /= 2;
        loop->elsewhere /= 2;
    }
    ++*(in_clock ? &loop->in_clock : spins ? &loop->in_other_waits : &loop->elsewhere);
}

struct ittg_spin_sign ittg_spin_finder_judge(struct ittg_spin_finder *finder,
                                             const struct ittg_registers *registers,
                                             const struct ittg_unwound_stack *stack,
                                             struct ittg_register_history *history)
{
    bool is_stuck = nothing_changes(registers, history);
    bool in_clock = reads_clock(registers, stack);
    bool spins = !in_clock && spins_on_memory(registers, stack, is_stuck);
    size_t frame;
    struct polling_loop *loop = find_loop(finder, stack, &frame);

    if (in_clock) /* A known loop may be further out than its own. */
        loop = add_loop(finder, registers->word_size, stack, frame) ?: loop;
    if (!loop) {
        return in_clock ? (struct ittg_spin_sign){ITTG_SPIN_IF_LASTING, ITTG_WAIT_CLOCK_SPIN}
                        : (struct ittg_spin_sign){spins ? ITTG_SPIN_SURE : ITTG_SPIN_NONE,
                                                  ITTG_WAIT_SPIN};
    }

    count_sample(loop, in_clock, spins);
    bool polls = loop->in_clock + loop->in_other_waits >= 2 * loop->elsewhere + CLOCK_MARGIN;
    if (spins) {
        bool is_for_time = frame < POLLING_DEPTH && loop->in_clock > loop->elsewhere;
        return (struct ittg_spin_sign){ITTG_SPIN_SURE,
                                       is_for_time ? ITTG_WAIT_CLOCK_SPIN : ITTG_WAIT_SPIN};
    }
    if (in_clock || frame == 0 || is_on_way_to_clock(loop, stack->frames[0]))
        return (struct ittg_spin_sign){polls ? ITTG_SPIN_SURE : ITTG_SPIN_IN_DOUBT,
                                       ITTG_WAIT_CLOCK_SPIN};
    return (struct ittg_spin_sign){ITTG_SPIN_NONE, ITTG_WAIT_SPIN};
}

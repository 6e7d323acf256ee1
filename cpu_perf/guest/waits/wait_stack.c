/* Copying a stack is cheap, but unwinding it is not. So a thread copies it once for each place at
 * which it waits, and again only if the place may have another caller by now. */
#include "cpu_perf/guest/waits/wait_stack.h"

#include "cpu_perf/guest/own_stack.h"
#include "cpu_perf/guest/sandbox.h"
#include "cpu_perf/guest/waits/modules.h"
#include "cpu_perf/guest/waits/ring.h"
#include "cpu_perf/guest/wine.h"

#include <sys/param.h>

#define LONG_NS 500000u
#define NOTICEABLE_BITS 22 /* About 4 ms. */
#define SEARCHED_WORDS 48u
#define SEARCHED_CALLERS 3u
#define FRESH_PERIODS 50u
#define COPIES_IN_A_PERIOD 12u
#define SPARE_ROOM 8192u

static ITTG_THREAD_LOCAL struct {
    uint16_t period;
    uint16_t copies;
} own;

/* On a stack of unknown size, the rest of the page is all that is sure to be there. */
static uintptr_t readable_end(uintptr_t site_stack)
{
    return ittg_own_stack_end(site_stack) ?: ((site_stack - 1) | (ITTG_SMALLEST_PAGE - 1)) + 1;
}

/* Two functions with frames of one size call a wrapper, such as SDL_Delay, with the same stack
 * pointer. The first few addresses of code on the stack tell them apart. */
static uint64_t hash_callers(uintptr_t site_stack)
{
    uintptr_t end = MIN(readable_end(site_stack), site_stack + SEARCHED_WORDS * sizeof(uintptr_t));
    uint64_t hash = 0;
    uint32_t found = 0;

    for (uintptr_t at = site_stack; at + sizeof(at) <= end && found < SEARCHED_CALLERS;
         at += sizeof(at)) {
        uintptr_t word = *(const uintptr_t *)at;
        bool is_near = word - (site_stack - (1u << 20)) < 2u << 20;
        if (word >= 1u << 16 && !is_near && ittg_address_is_code(word)) {
            hash = ittg_key_mix(hash, word);
            found++;
        }
    }
    return hash;
}

static uint64_t hash_windows_callers(const struct ittg_wine_call *call)
{
    ITTG_OWN_CALLS(calls);
    return calls.are_allowed ? ittg_wine_hash_callers(call) : 0;
}

/* Tells apart the stacks that lead to one site. No address of a stack has the highest 16 bits. */
static uint64_t key_of_stack(uintptr_t site_stack, const struct ittg_wine_call *wine_call,
                             bool is_long)
{
    uint64_t hash = is_long ? hash_callers(site_stack) : 0;

    if (!wine_call)
        return site_stack | hash << 48;
    hash = ittg_key_mix(hash, is_long ? hash_windows_callers(wine_call) : 0);
    return ittg_key_mix(ittg_key_mix(ittg_key_mix(hash, site_stack), wine_call->rip),
                        wine_call->rsp);
}

static bool is_worth_copying(const struct ittg_wait_site *site, const struct ittg_wait_site *now)
{
    if (own.period != now->period) {
        own.period = now->period;
        own.copies = 0;
    }
    /* Few waits can be this long, so they need no other limit. */
    uint32_t most = COPIES_IN_A_PERIOD * (now->length_bits > NOTICEABLE_BITS ? 4 : 1);
    if (own.copies >= most)
        return false;

    uint32_t longer = MAX(site->length_bits, now->length_bits);
    uint32_t shorter = MIN(site->length_bits, now->length_bits);
    return site->key != now->key || (uint16_t)(now->period - site->period) > FRESH_PERIODS ||
           (longer > NOTICEABLE_BITS + 1 && longer - shorter > 2);
}

/* Unwinding needs only the registers that a callee must preserve. */
__attribute__((always_inline)) static inline void read_registers(struct ittg_registers *registers)
{
    uintptr_t saved[14] = {0};

#if defined(__x86_64__)
    static const uint8_t numbers[] = {16, 7, 3, 6, 12, 13, 14, 15};
    __asm__ volatile("lea 0(%%rip), %%rax; mov %%rax, (%0); mov %%rsp, 8(%0); mov %%rbx, 16(%0);"
                     "mov %%rbp, 24(%0); mov %%r12, 32(%0); mov %%r13, 40(%0); mov %%r14, 48(%0);"
                     "mov %%r15, 56(%0)"
                     :
                     : "D"(saved)
                     : "rax", "memory");
    registers->count = 17;
#elif defined(__i386__)
    static const uint8_t numbers[] = {8, 4, 3, 5, 6, 7};
    __asm__ volatile("call 1f; 1: pop %%eax; add $2f - 1b, %%eax; 2: mov %%eax, (%0);"
                     "mov %%esp, 4(%0); mov %%ebx, 8(%0); mov %%ebp, 12(%0); mov %%esi, 16(%0);"
                     "mov %%edi, 20(%0)"
                     :
                     : "c"(saved)
                     : "eax", "memory");
    registers->count = 9;
#elif defined(__aarch64__)
    static const uint8_t numbers[] = {32, 31, 29, 30};
    __asm__ volatile("adr x9, .; mov x10, sp; stp x9, x10, [%0]; stp x29, x30, [%0, 16]"
                     :
                     : "r"(saved)
                     : "x9", "x10", "memory");
    registers->count = 32;
#else
    static const uint8_t numbers[] = {0};
    registers->count = 0;
#endif
    for (size_t i = 0; i < ITTG_MAX_REGISTERS; i++)
        ((volatile uint64_t *)registers->values)[i] = 0;
    for (size_t i = 0; i < sizeof(numbers); i++)
        registers->values[numbers[i]] = saved[i];
    registers->pc = saved[0];
    registers->stack = saved[1];
    registers->word_size = sizeof(uintptr_t);
    registers->wine_call = 0;
}

/* Returns the copy's size. */
static uint32_t copy_wines_stacks(const struct ittg_wine_call *call,
                                  struct ittg_registers *registers)
{
    ITTG_OWN_CALLS(calls);
    return calls.are_allowed ? (uint32_t)ittg_wine_copy_stacks(call, registers, registers + 1,
                                                               ITTG_WAIT_STACK_SIZE)
                             : 0;
}

/* Returns the entry's size, or zero if the ring is too full. */
__attribute__((noinline)) static uint32_t reserve_with_stack(struct ittg_wait_entry **entry,
                                                             uintptr_t site_stack,
                                                             const struct ittg_wine_call *wine_call)
{
    struct ittg_registers registers;

    read_registers(&registers);
    uintptr_t from = (uintptr_t)registers.stack;
    uintptr_t readable = wine_call ? UINTPTR_MAX : readable_end(site_stack) - from;
    uint32_t size = (uint32_t)MIN(readable, ITTG_WAIT_STACK_SIZE) & ~7u;
    uint32_t head_size = sizeof(**entry) + sizeof(registers);
    *entry = from ? ittg_ring_reserve(head_size + size, SPARE_ROOM) : NULL;
    if (!*entry)
        return 0;

    struct ittg_registers *copy = (struct ittg_registers *)(*entry + 1);
    ittg_own_stack_copy(copy, (uintptr_t)&registers, sizeof(registers));
    if (wine_call)
        return head_size + copy_wines_stacks(wine_call, copy);
    ittg_own_stack_copy(copy + 1, from, size);
    return head_size + size;
}

struct ittg_wait_entry *ittg_wait_write_with_stack(struct ittg_wait_ring *ring,
                                                   const struct ittg_wait_entry *wait)
{
    uint64_t length_ns = wait->ns - wait->begin_ns, site_stack = wait->site_stack;
    struct ittg_wait_entry *entry = NULL;
    uint32_t size = 0;

    if (wait->site) {
        const struct ittg_wine_call *wine_call = ittg_wine_find_call((uintptr_t)site_stack);
        site_stack = key_of_stack((uintptr_t)site_stack, wine_call, length_ns >= LONG_NS);
        uint64_t hash = ittg_key_mix(wait->site, site_stack);
        struct ittg_wait_site *site = &ring->sites[(hash >> 32) % ITTG_WAIT_SITE_SLOTS];
        struct ittg_wait_site now = {
            .key = (uint32_t)hash | 1,
            .period = (uint16_t)__atomic_load_n(&ittg_wait_shm->period, __ATOMIC_RELAXED),
            .length_bits = (uint16_t)(64 - __builtin_clzll(length_ns | 1))};
        if (is_worth_copying(site, &now))
            size = reserve_with_stack(&entry, (uintptr_t)wait->site_stack, wine_call);
        if (size) {
            *site = now;
            own.copies++;
        }
    }
    if (!size)
        entry = ittg_ring_reserve(size = sizeof(*entry), 0);
    if (!entry)
        return NULL;
    *entry = *wait;
    entry->site_stack = site_stack;
    ittg_ring_commit(entry, size);
    return entry;
}

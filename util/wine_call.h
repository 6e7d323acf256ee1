/* Wine runs a thread's Windows code on one stack, and its own Unix side on another. A call from the
 * first to the second leaves the caller's registers at the top of the Unix stack. This is how those
 * begin in 64-bit processes, since Wine 6. */
#ifndef ITTG_UTIL_WINE_CALL_H
#define ITTG_UTIL_WINE_CALL_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_WINE_CALL_ALIGNMENT 64u

/* Half of a Unix stack. The Windows stack may lie right below that. */
#define ITTG_WINE_CALL_REACH (512u << 10)

struct ittg_wine_call {
    uint64_t rax, rbx, rcx, rdx, rsi, rdi, r8_to_r15[8];
    uint64_t rip;
    uint16_t code_segment, unused[3];
    uint64_t flags, rsp, more_unused, rbp;
};

_Static_assert(sizeof(struct ittg_wine_call) == 0xa0, "this is Wine's layout");

/* Whether a call at `address` may be the one that a thread with this stack pointer is in. */
static inline bool ittg_wine_call_may_lie_at(uint64_t address, uint64_t stack)
{
    return address - stack < ITTG_WINE_CALL_REACH && address % ITTG_WINE_CALL_ALIGNMENT == 0;
}

static inline bool ittg_wine_call_is_plausible(const struct ittg_wine_call *call)
{
    const uint16_t of_64_bit_code = 0x33;
    return call->code_segment == of_64_bit_code && call->rip > UINT16_MAX &&
           call->rsp > UINT16_MAX && call->rsp % 8 == 0 && !((call->rip | call->rsp) >> 47);
}

#endif

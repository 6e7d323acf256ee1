/* A thread's registers, for unwinding. The layout is the same in 32-bit and 64-bit processes. */
#ifndef ITTG_UTIL_REGISTERS_H
#define ITTG_UTIL_REGISTERS_H

#include <stdint.h>

#define ITTG_MAX_REGISTERS 33u

struct ittg_registers {
    _Alignas(8) uint64_t values[ITTG_MAX_REGISTERS]; /* By their DWARF numbers. */
    uint64_t pc;
    uint64_t stack; /* Where the copy of the stack starts. */
    uint32_t count;
    uint32_t word_size;

    /* On Wine's Unix side, the address of the thread's struct ittg_wine_call; otherwise zero. The
     * copy then has that struct at this offset, and after it the Windows stack. */
    uint64_t wine_call;
    uint32_t wine_call_offset;
    uint32_t reserved;
};

#endif

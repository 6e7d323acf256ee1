/* The text of a function's name, as capture/format_cpu.h defines it. The traced program and the
 * command must spell it alike. */
#ifndef ITTG_CPU_PERF_FUNCTION_KEY_H
#define ITTG_CPU_PERF_FUNCTION_KEY_H

#include <stddef.h>
#include <stdint.h>

#define ITTG_KEY_BUILD_ID_BYTES 8

struct ittg_function_key {
    char text[sizeof("0x ") + 2 * (sizeof(uint64_t) + ITTG_KEY_BUILD_ID_BYTES)];
};

/* No printf, because a signal handler may be the first to call a function. */
static inline struct ittg_function_key ittg_function_key(uint64_t address, const uint8_t *build_id,
                                                         size_t build_id_size)
{
    static const char digits[] = "0123456789abcdef";
    struct ittg_function_key key = {"0x"};
    char *next = key.text + 2;

    for (int shift = (63 - __builtin_clzll(address | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *next++ = digits[address >> shift & 15];
    *next++ = ' ';
    for (size_t i = 0; i < build_id_size && i < ITTG_KEY_BUILD_ID_BYTES; i++) {
        *next++ = digits[build_id[i] >> 4];
        *next++ = digits[build_id[i] & 15];
    }
    return key;
}

#endif

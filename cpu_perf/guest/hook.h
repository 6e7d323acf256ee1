/* Defines functions that hide libc's. A hook has a C name of its own, so that libc's headers, which
 * rename and wrap many of these functions, have no say in it. */
#ifndef ITTG_CPU_PERF_GUEST_HOOK_H
#define ITTG_CPU_PERF_GUEST_HOOK_H

#include "util/export.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* A 32-bit libc has a second name for each function that takes a time. */
#if __TIMESIZE == 32 && __GLIBC_PREREQ(2, 34)
#define ITTG_HAS_TIME64_NAMES
#endif

struct ittg_hook {
    void *next; /* The definition that it hides; NULL until it is looked up. */
    const char *name;
};

__attribute__((cold)) void *ittg_hook_look_up(struct ittg_hook *hook);

/* Call as the library loads, since a signal handler must not look anything up. */
void ittg_hooks_look_up_all(void);

#define ITTG_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* A function's body follows. */
#define ITTG_HOOK(type, name, parameters) \
    ITTG_DECLARE_HOOK(type, name, parameters) type hook_##name parameters

#define ITTG_DECLARE_HOOK(type, name, parameters)           \
    ITTG_EXPORT type hook_##name parameters __asm__(#name); \
    static struct ittg_hook hidden_##name                   \
        __attribute__((section("ittg_hooks"), used, aligned(sizeof(void *)))) = {NULL, #name};

/* The hidden definition. It works before the library's constructor has run. */
#define ITTG_NEXT(name)                                                                \
    ((__typeof__(&hook_##name))(__atomic_load_n(&hidden_##name.next, __ATOMIC_RELAXED) \
                                    ?: ittg_hook_look_up(&hidden_##name)))

/* The same, after ittg_hooks_look_up_all. */
#define ITTG_KNOWN_NEXT(name) ((__typeof__(&hook_##name))hidden_##name.next)

#define ITTG_UNPACK(...) __VA_ARGS__

/* Like libc, this reads as many of a function's further arguments as it can have. */
#define ITTG_READ_ARGUMENTS(last, values, count) \
    do {                                         \
        va_list list;                            \
        va_start(list, last);                    \
        for (size_t i = 0; i < (count); i++)     \
            (values)[i] = va_arg(list, long);    \
        va_end(list);                            \
    } while (0)

/* Where a hook returns to, and the stack pointer there. */
struct ittg_call_site {
    uintptr_t address;
    uintptr_t stack;
};

#define ITTG_HOOK_SITE                                               \
    ((struct ittg_call_site){(uintptr_t)__builtin_return_address(0), \
                             (uintptr_t)__builtin_dwarf_cfa()})

#endif

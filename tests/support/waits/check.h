/* What the programs in this folder share. */
#ifndef ITTG_TESTS_SUPPORT_WAITS_CHECK_H
#define ITTG_TESTS_SUPPORT_WAITS_CHECK_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* The function has a frame and a name of its own in a stack. */
#define OWN_FRAME __attribute__((noinline, optimize("no-optimize-sibling-calls", "no-ipa-icf")))

#ifdef __clang__
#undef OWN_FRAME
#define OWN_FRAME __attribute__((noinline, disable_tail_calls))
#endif

struct scenario {
    const char *name;
    void (*run)(void);
};

_Noreturn static inline void fail(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s: %s\n", line, condition, strerror(errno));
    exit(1);
}

static inline int run_scenario(const struct scenario *scenarios, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(scenarios[i].name, name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    fputs("unknown scenario\n", stderr);
    return 2;
}

#endif

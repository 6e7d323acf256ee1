/* Calls of an empty instrumented function, for functions.py. */
#include "tests/bench/rounds.h"

#define UNTRACED __attribute__((no_instrument_function))

__attribute__((noinline)) static void traced(void)
{
    __asm__ volatile("");
}

UNTRACED static void call(long count)
{
    for (long i = 0; i < count; i++)
        traced();
}

UNTRACED int main(void)
{
    return serve_rounds((struct subject[]){{"call", call}, {0}});
}

/*
 * A preload that makes someone else's program draw in rounds, so that start-up stays out of the
 * figures and tracers can take turns. POLL is the function with which it looks for input, once in
 * each frame. A request is a number of frames, and the answer their mean time in nanoseconds.
 */
#include "util/time.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TEXT_OF(name) #name
#define TEXT(name) TEXT_OF(name)

static void count_frame(void)
{
    static long wanted, drawn;
    static uint64_t began_ns;
    char request[32];

    if (++drawn < wanted)
        return;
    if (wanted)
        dprintf(STDIN_FILENO, "%f\n", (double)(ittg_monotonic_ns() - began_ns) / (double)drawn);
    if (!fgets(request, sizeof(request), stdin))
        _exit(0);
    wanted = strtol(request, NULL, 10);
    drawn = 0;
    began_ns = ittg_monotonic_ns();
}

__attribute__((visibility("default"))) RESULT POLL(void *connection);

RESULT POLL(void *connection)
{
    static __typeof__(POLL) *next;
    if (!next)
        next = dlsym(RTLD_NEXT, TEXT(POLL));
    RESULT input = next(connection);
    if (!input)
        count_frame();
    return input;
}

/* bench-calls COUNT: four threads make that many calls in all, as uneven trees of 64 functions.
 * Built as bench-calls they are ITT tasks, in frames; as bench-calls-instrumented, plain calls. */
#include <ittnotify.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 4
#define FUNCTIONS 64
#define CALLS_PER_FRAME 500

#define UNTRACED __attribute__((no_instrument_function))

typedef void function(uint32_t *random, uint32_t calls);

static function *const functions[FUNCTIONS];
static __itt_domain *domain;
static __itt_string_handle *names[FUNCTIONS];
static long frames;

UNTRACED static uint32_t draw(uint32_t *random, uint32_t below)
{
    *random = *random * 1664525 + 1013904223;
    return (*random >> 12) % below;
}

/* Shares the rest of its calls among its children. */
UNTRACED static void work(uint32_t *random, uint32_t calls, __itt_string_handle *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, name);
    for (uint32_t spins = draw(random, 64); spins > 0; spins--)
        __asm__ volatile("");
    for (uint32_t left = calls - 1, most = calls / 3 + 1; left > 0;) {
        uint32_t share = 1 + draw(random, left < most ? left : most);
        functions[draw(random, FUNCTIONS)](random, share);
        left -= share;
    }
    __itt_task_end(domain);
}

#define EIGHT(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define ALL(each)   \
    EIGHT(each, 00) \
    EIGHT(each, 01) \
    EIGHT(each, 02) EIGHT(each, 03) EIGHT(each, 04) EIGHT(each, 05) EIGHT(each, 06) EIGHT(each, 07)
#define DEFINE(octal)                                          \
    static void step_##octal(uint32_t *random, uint32_t calls) \
    {                                                          \
        work(random, calls, names[octal]);                     \
    }
#define LIST(octal) step_##octal,

ALL(DEFINE)
static function *const functions[FUNCTIONS] = {ALL(LIST)};

UNTRACED static void *run(void *number)
{
    uint32_t random = (uint32_t)(uintptr_t)number;

    for (long i = 0; i < frames; i++) {
        if (!number)
            __itt_frame_begin_v3(domain, NULL);
        functions[0](&random, CALLS_PER_FRAME);
        if (!number)
            __itt_frame_end_v3(domain, NULL);
    }
    return NULL;
}

UNTRACED int main(int argc, char **argv)
{
    pthread_t threads[THREADS];

    frames = argc > 1 ? strtol(argv[1], NULL, 10) / THREADS / CALLS_PER_FRAME : 1;
    domain = __itt_domain_create("bench");
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[sizeof("step_000")];
        snprintf(name, sizeof(name), "step_%03o", i);
        names[i] = __itt_string_handle_create(name);
    }
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, run, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

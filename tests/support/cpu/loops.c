/* Loops that only wait, and work that looks a little like them. Each argument names one, which runs
 * on a thread of that name until the kernel's ticks have found it running for RUN_MS. */
#include "tests/support/cpu/burn.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define RUN_MS 200
#define MOST_CPU_MS 600 /* On a busy machine, ticks may keep missing a thread. */
/* Without these bits, a thread's CPU clock is the one that the ticks count. */
#define EXACT_CLOCK_BITS 3

#define RING_NODES 4096

static atomic_bool done;
static volatile uint64_t sink;

static bool is_done(void)
{
    return atomic_load(&done);
}

APART static uint64_t now_ns(void)
{
    return ittg_monotonic_ns();
}

static inline void compute(int steps)
{
    uint64_t state = sink;

    for (int i = 0; i < steps; i++)
        state = state * state + 1;
    sink = state;
}

/* ---- Waiting ---- */

APART static void pauses(void)
{
    for (uint64_t turns = 0; !is_done(); sink = ++turns)
#ifdef __aarch64__
        __asm__ volatile("yield");
#else
        __builtin_ia32_pause();
#endif
}

APART static void loads(void)
{
    while (!is_done()) {
    }
}

APART static void yields(void)
{
    while (!is_done())
        sched_yield();
}

APART static void polls_clock(void)
{
    while (!is_done() && now_ns() < UINT64_MAX) {
    }
}

/* A frame limiter, whose spins are each shorter than the time between samples. */
APART static void limits(void)
{
    while (!is_done()) {
        uint64_t begin_ns = now_ns();
        while (now_ns() < begin_ns + 137000)
            compute(4000);
        while (now_ns() < begin_ns + 274000) {
        }
    }
}

/* ---- Working ---- */

APART static void counts(void)
{
    while (!is_done())
        sink++;
}

APART static void multiplies(void)
{
    double value = 1;

    while (!is_done())
        value = value * 0.999 + 1;
    sink = (uint64_t)value;
}

APART static void chases(void)
{
    static void *nodes[RING_NODES];

    for (size_t i = 0; i < RING_NODES; i++)
        nodes[i] = &nodes[(i + 17) % RING_NODES];
    for (void *volatile *node = nodes; !is_done();)
        node = *node;
}

APART static void exchanges(void)
{
    static atomic_uint_fast64_t references;

    while (!is_done()) {
        uint_fast64_t seen = atomic_load(&references);
        while (!atomic_compare_exchange_weak(&references, &seen, seen + 1)) {
        }
    }
}

APART static void times_work(void)
{
    while (!is_done() && now_ns() < UINT64_MAX)
        compute(400);
}

APART static void calls_kernel(void)
{
    while (!is_done())
        sink = (uint64_t)getppid();
}

APART static void uses_cpu_time(void)
{
    while (!is_done())
        sink = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

struct loop {
    const char *name;
    void (*run)(void);
};

static void *run_loop(void *data)
{
    const struct loop *loop = data;

    pthread_setname_np(pthread_self(), loop->name);
    loop->run();
    return NULL;
}

static void run_on_thread(const struct loop *loop)
{
    pthread_t thread;
    clockid_t clock;

    atomic_store(&done, false);
    if (pthread_create(&thread, NULL, run_loop, (void *)loop) != 0 ||
        pthread_getcpuclockid(thread, &clock) != 0)
        exit(1);
    while (ittg_read_clock_ns(clock & ~EXACT_CLOCK_BITS) < RUN_MS * UINT64_C(1000000) &&
           ittg_read_clock_ns(clock) < MOST_CPU_MS * UINT64_C(1000000))
        usleep(40000);
    atomic_store(&done, true);
    pthread_join(thread, NULL);
}

#define LOOP(name)  \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct loop loops[] = {LOOP(pauses),      LOOP(loads),        LOOP(yields),
                                        LOOP(polls_clock), LOOP(limits),       LOOP(counts),
                                        LOOP(multiplies),  LOOP(chases),       LOOP(exchanges),
                                        LOOP(times_work),  LOOP(calls_kernel), LOOP(uses_cpu_time)};

    for (int i = 1; i < argc; i++) {
        for (size_t j = 0; j < sizeof(loops) / sizeof(*loops); j++) {
            if (strcmp(argv[i], loops[j].name) == 0)
                run_on_thread(&loops[j]);
        }
    }
    return 0;
}

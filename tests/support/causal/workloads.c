/*
 * Programs with two busy threads, whose parts can really be made faster.
 *
 *     causal-workloads paths|lock|queue MILLISECONDS [--tasks] [PART PERCENT]
 *
 * It prints the nanoseconds that a visit to its progress point took. Each part is a function of one
 * line, and with --tasks a task too. Built with -DFOR_COZ, it has Coz's progress points instead.
 */
#include "util/time.h"

#include <ittnotify.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef FOR_COZ
#include <coz.h>
#define PROGRESS COZ_PROGRESS_NAMED("round")
#define ARRIVE COZ_BEGIN("request")
#define DEPART COZ_END("request")
#else
#include <omnitrace/causal.h>
#define PROGRESS OMNITRACE_CAUSAL_PROGRESS_NAMED("round")
#define ARRIVE OMNITRACE_CAUSAL_BEGIN("request")
#define DEPART OMNITRACE_CAUSAL_END("request")
#endif

/* A unit of work is about a microsecond. */
#define STEPS_PER_UNIT 600
#define QUEUE_SIZE 64
#define ARRIVAL_GAP_US 1500

static const char *faster_part = "";
static long speedup_pct;
static __itt_domain *domain;
static uint64_t end_ns, visits, latency_ns;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static long begin_part(const char *name, long units)
{
    if (domain)
        __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
    return units * STEPS_PER_UNIT * (strcmp(name, faster_part) ? 100 : 100 - speedup_pct) / 100;
}

/* Each step waits for the last, so a thread on the same core's other half hardly slows it. */
#define PART(name, units)                                       \
    __attribute__((noinline)) static void name(void)            \
    {                                                           \
        unsigned long value = 3;                                \
        for (long steps = begin_part(#name, units); steps--;) { \
            value *= value + 1;                                 \
            __asm__ volatile("" : "+r"(value));                 \
        }                                                       \
        if (domain)                                             \
            __itt_task_end(domain);                             \
    }

PART(simulate, 1000)
PART(draw, 1000)
PART(mix_audio, 1600)
PART(search, 300)
PART(commit, 500)
PART(encode, 300)
PART(decode, 800)
PART(store, 400)

static bool has_time(void)
{
    return ittg_monotonic_ns() < end_ns;
}

/* ---- The hottest code, mix_audio, is off the critical path. ---- */

static pthread_barrier_t barrier;
static uint64_t last_round = UINT64_MAX;

static void *run_main_path(void *unused)
{
    for (; visits <= last_round; visits++) {
        simulate();
        draw();
        if (!has_time())
            __atomic_store_n(&last_round, visits, __ATOMIC_RELAXED);
        pthread_barrier_wait(&barrier);
        PROGRESS;
    }
    return unused;
}

static void *run_side_path(void *unused)
{
    for (uint64_t round = 0; round <= __atomic_load_n(&last_round, __ATOMIC_RELAXED); round++) {
        mix_audio();
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

/* ---- A contended lock ---- */

static void *contend(void *unused)
{
    while (has_time()) {
        search();
        pthread_mutex_lock(&lock);
        commit();
        visits++;
        pthread_mutex_unlock(&lock);
        PROGRESS;
    }
    return unused;
}

/* ---- A producer and a consumer, with a latency point ---- */

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static uint64_t queue[QUEUE_SIZE], pushed, popped; /* Of arrival times; zero ends it. */

static void push(uint64_t arrival_ns)
{
    pthread_mutex_lock(&lock);
    while (pushed - popped == QUEUE_SIZE)
        pthread_cond_wait(&changed, &lock);
    queue[pushed++ % QUEUE_SIZE] = arrival_ns;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&changed);
}

static uint64_t pop(void)
{
    pthread_mutex_lock(&lock);
    while (pushed == popped)
        pthread_cond_wait(&changed, &lock);
    uint64_t arrival_ns = queue[popped++ % QUEUE_SIZE];
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&changed);
    return arrival_ns;
}

static void *produce(void *unused)
{
    while (has_time()) {
        usleep(ARRIVAL_GAP_US);
        ARRIVE;
        uint64_t arrival_ns = ittg_monotonic_ns();
        encode();
        push(arrival_ns);
    }
    push(0);
    return unused;
}

static void *consume(void *unused)
{
    for (uint64_t arrival_ns; (arrival_ns = pop()); visits++) {
        decode();
        store();
        latency_ns += ittg_monotonic_ns() - arrival_ns;
        DEPART;
    }
    return unused;
}

static const struct workload {
    const char *name;
    void *(*first)(void *), *(*second)(void *);
} workloads[] = {
    {"paths", run_main_path, run_side_path},
    {"lock", contend, contend},
    {"queue", produce, consume},
    {0},
};

/* Or the kernel may wake one thread on the other's core, and leave it waiting there. */
static void give_each_a_core(const pthread_t threads[2])
{
    cpu_set_t allowed, one;

    if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    for (int core = 0, given = 0; given < 2; core++) {
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        if (CPU_ISSET(core, &allowed))
            pthread_setaffinity_np(threads[given++], sizeof(one), &one);
    }
}

int main(int argc, char **argv)
{
    const struct workload *workload = workloads;
    pthread_t second;

    while (argc > 2 && workload->name && strcmp(workload->name, argv[1]) != 0)
        workload++;
    if (argc < 3 || !workload->name)
        return 2;
    char **rest = argv + 3;
    if (*rest && strcmp(*rest, "--tasks") == 0) {
        domain = __itt_domain_create("workloads");
        rest++;
    }
    if (rest[0] && rest[1]) {
        faster_part = rest[0];
        speedup_pct = strtol(rest[1], NULL, 10);
    }

    uint64_t begin_ns = ittg_monotonic_ns();
    end_ns = begin_ns + strtoull(argv[2], NULL, 10) * 1000000;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&second, NULL, workload->second, NULL);
    give_each_a_core((pthread_t[]){pthread_self(), second});
    workload->first(NULL);
    pthread_join(second, NULL);
    printf("%.0f\n", (double)(latency_ns ?: ittg_monotonic_ns() - begin_ns) / (double)visits);
    return 0;
}

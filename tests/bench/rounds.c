#include "tests/bench/rounds.h"

#include "runtime/clock.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 64

/* Long enough for a tracer's own thread to finish what the round has left it. */
#define SETTLING_NS 3000000

/* The threads stay between rounds, as a program's workers do. */
static struct {
    sem_t begun[MAX_THREADS], ended;
    long started;
    void (*run)(long count);
    long count;
} pool;

static uint64_t left_out_wall_ns, left_out_cpu_ns;

static void read_cycles(long count)
{
    for (long i = 0; i < count; i++) {
        __asm__ volatile("" : : "r"(ittg_clock_cycles()));
        __asm__ volatile("" : : "r"(ittg_clock_cycles()));
    }
}

static void read_monotonic(long count)
{
    for (long i = 0; i < 2 * count; i++)
        ittg_monotonic_ns();
}

static bool recorder_uses_cycles(void)
{
    char source[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "r");
    bool cycles = file && fgets(source, sizeof(source), file) && strcmp(source, "tsc\n") == 0;
    if (file)
        fclose(file);
    return cycles;
}

void leave_out(void (*wait)(void))
{
    left_out_wall_ns -= ittg_monotonic_ns();
    left_out_cpu_ns -= ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    wait();
    left_out_cpu_ns += ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    left_out_wall_ns += ittg_monotonic_ns();
}

static void *work(void *begun)
{
    while (sem_wait(begun) == 0) {
        pool.run(pool.count);
        sem_post(&pool.ended);
    }
    return NULL;
}

static void run_on_threads(void (*run)(long), long count_each, long threads)
{
    for (; pool.started < threads - 1; pool.started++) {
        pthread_t thread;
        sem_init(&pool.begun[pool.started], 0, 0);
        if (pthread_create(&thread, NULL, work, &pool.begun[pool.started]) != 0)
            abort();
    }
    pool.run = run;
    pool.count = count_each;
    for (long i = 0; i < threads - 1; i++)
        sem_post(&pool.begun[i]);
    run(count_each);
    for (long i = 0; i < threads - 1; i++)
        sem_wait(&pool.ended);
}

static void answer_mean(FILE *out, void (*run)(long), long count, long threads)
{
    left_out_wall_ns = left_out_cpu_ns = 0;
    uint64_t cpu_ns = ittg_read_clock_ns(CLOCK_PROCESS_CPUTIME_ID), wall_ns = ittg_monotonic_ns();
    run_on_threads(run, count / threads, threads);
    wall_ns = ittg_monotonic_ns() - wall_ns - left_out_wall_ns;
    nanosleep(&(struct timespec){.tv_nsec = SETTLING_NS}, NULL);
    cpu_ns = ittg_read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns - left_out_cpu_ns;
    fprintf(out, "%f %f", (double)wall_ns / (double)count, (double)cpu_ns / (double)count);
}

static void answer_each(FILE *out, void (*run)(long), long count)
{
    for (long i = 0; i < count; i++) {
        uint64_t began_ns = ittg_monotonic_ns();
        run(1);
        fprintf(out, "%.0f ", (double)(ittg_monotonic_ns() - began_ns));
    }
}

static bool answer(FILE *out, const struct subject *subject, void (*floor)(long), char *request)
{
    const char *verb = strsep(&request, " "), *name = strsep(&request, " ");
    if (!request)
        return false;
    long count = strtol(request, &request, 10), threads = strtol(request, NULL, 10);
    while (subject->name && strcmp(subject->name, name) != 0)
        subject++;
    void (*run)(long) = strcmp(name, "floor") == 0 ? floor : subject->run;

    if (run && strcmp(verb, "each") == 0)
        answer_each(out, run, count);
    else if (run && threads >= 1 && threads <= MAX_THREADS)
        answer_mean(out, run, count, threads);
    else
        return false;
    return fputc('\n', out) != EOF && fflush(out) == 0;
}

int serve_rounds(const struct subject *subjects)
{
    void (*floor)(long) = recorder_uses_cycles() ? read_cycles : read_monotonic;
    FILE *out = fdopen(dup(STDIN_FILENO), "w");
    bool understood = out;

    sem_init(&pool.ended, 0, 0);
    for (char request[128]; understood && fgets(request, sizeof(request), stdin);)
        understood = answer(out, subjects, floor, request);
    if (!understood)
        fputs("Run this through scripts/bench.\n", stderr);
    if (out)
        fclose(out);
    return understood ? 0 : 2;
}

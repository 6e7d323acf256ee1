/*
 * Prints, as JSON, how many seconds the preload makes a thread pause in each of several cases.
 *
 *     causal-ledger PRELOADS
 *
 * It stands in for the command, and speeds one task up by half. It also stands in for the clocks:
 * the task takes 100,000 s by making them jump, and a pause makes them jump 1,000 s at a time.
 * So the figures do not depend on how fast or busy the machine is.
 */
#include "capture/run_file.h"
#include "causal/experiment_shm.h"
#include "cpu_perf/host/shared_memory.h"
#include "cpu_perf/host/source.h"
#include "runtime/runtime.h"
#include "tests/support/causal/primitives.h"
#include "util/next_symbol.h"

#include <ittnotify.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define TASK_S 100000
#define PAUSE_S 1000
#define SHM_DESCRIPTOR 100

static long jumped_s;
static __thread long worked_s, paused_s;
static struct ittg_experiment_shm *shm;
static pid_t waiter;

ITTG_DEFINE_NEXT(clock_gettime)

ITTG_EXPORT int clock_gettime(clockid_t clock, struct timespec *time) // NOLINT(*-parameter-name)
{
    int result = next_clock_gettime()(clock, time);
    time->tv_sec += clock == CLOCK_THREAD_CPUTIME_ID ? worked_s : ITTG_SHM_GET(jumped_s);
    return result;
}

/* Only the preload sleeps through `syscall`, which is declared here with all its arguments. */
ITTG_EXPORT long bare_call(long number, long a, long b, long c, long d, long e,
                           long f) __asm__("syscall");
long bare_call(long number, long a, long b, long c, long d, long e, long f)
{
    static __typeof__(&bare_call) next;

    if (number == SYS_nanosleep) {
        paused_s += PAUSE_S;
        ITTG_SHM_ADD(jumped_s, PAUSE_S);
        return 0;
    }
    next = next ?: (__typeof__(next))dlsym(RTLD_NEXT, "syscall");
    return next(number, a, b, c, d, e, f);
}

static void run_task(long seconds)
{
    __itt_domain *domain = __itt_domain_create("ledger");

    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("target"));
    worked_s += seconds;
    ITTG_SHM_ADD(jumped_s, seconds);
    __itt_task_end(domain);
}

static void await_block(void)
{
    for (bool is_blocked = false; !is_blocked; poll(NULL, 0, 1)) {
        g_autofree char *path = g_strdup_printf("/proc/self/task/%d/stat", ITTG_SHM_GET(waiter));
        g_autofree char *stat = NULL;
        is_blocked = g_file_get_contents(path, &stat, NULL, NULL) && strstr(stat, ") S ");
    }
    ITTG_SHM_SET(waiter, 0);
}

/* Any event makes a thread pay what it owes. */
static void *count_pauses(G_GNUC_UNUSED void *unused)
{
    usleep(0);
    return (void *)paused_s;
}

static void *wait_on(void *primitive)
{
    usleep(0);
    ITTG_SHM_SET(waiter, gettid());
    ((const struct primitive *)primitive)->wait();
    return count_pauses(NULL);
}

static void *work_once_joined(G_GNUC_UNUSED void *unused)
{
    await_block();
    run_task(TASK_S);
    return count_pauses(NULL);
}

static pthread_t start(void *(*routine)(void *), const void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, (void *)argument);
    return thread;
}

static long join(pthread_t thread)
{
    void *result;
    pthread_join(thread, &result);
    return (long)result;
}

static void print_ledger(void)
{
    shm = mmap(NULL, sizeof(*shm), PROT_READ | PROT_WRITE, MAP_SHARED, SHM_DESCRIPTOR, 0);
    run_task(0);
    for (uint32_t i = 0; i < ITTG_SHM_TASKS; i++)
        shm->task = shm->task_names[i].is_written ? i + 1 : shm->task;
    shm->until_ns = UINT64_MAX;
    shm->speedup = ITTG_SHM_ONE / 2;

    printf("{");
    for (const struct primitive *each = primitives; each->name; each++) {
        each->close();
        pthread_t thread = start(wait_on, each);
        await_block();
        run_task(TASK_S);
        each->wake();
        printf("\"%s\": %ld, ", each->name, join(thread));
    }
    run_task(TASK_S);
    printf("\"new thread\": %ld, ", join(start(count_pauses, NULL)));
    printf("\"target\": %ld, ", paused_s);

    pthread_t worker = start(work_once_joined, NULL);
    ITTG_SHM_SET(waiter, gettid());
    join(worker);
    printf("\"join\": %ld}\n", (long)count_pauses(NULL));
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_ledger();
        return 0;
    }

    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", argv[1], true);
    uint64_t run_id = strtoull(g_getenv(ITTG_RUN_ID_VARIABLE) ?: "0", NULL, 16);
    struct ittg_shared_memory memory;
    int status = 1;
    if (ittg_shared_memory_open(&memory, sizeof(*shm), run_id, ITTG_EXPERIMENT_SHM_VARIABLE,
                                &environment) &&
        ittg_timer_source_open(run_id, 2, &environment) &&
        dup2(memory.descriptor, SHM_DESCRIPTOR) > 0 && fork() == 0)
        execve(argv[0], (char *[]){argv[0], NULL}, environment);
    wait(&status);
    return status != 0;
}

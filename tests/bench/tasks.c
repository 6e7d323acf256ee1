/* The cost of one ITT task, in units of two bare reads of the clock that the recorder uses.
 * scripts/bench runs it, with our collector and an output set. It also builds against Intel's
 * library, to compare what the calls cost when nothing is recorded. */
#define INTEL_ITTNOTIFY_API_PRIVATE
#include "runtime/clock.h"
#include "tests/bench/measure.h"

#include <ittnotify.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 31
#define TASKS_PER_ROUND 2000000 /* Several times what the recorder prepares ahead. */

struct cost {
    double thread_ns, process_ns;
};

static __itt_domain *domain;
static __itt_string_handle *name;

static void read_cycles(void)
{
    for (long i = 0; i < TASKS_PER_ROUND; i++) {
        __asm__ volatile("" : : "r"(ittg_cycles()));
        __asm__ volatile("" : : "r"(ittg_cycles()));
    }
}

static void read_monotonic(void)
{
    for (long i = 0; i < TASKS_PER_ROUND; i++) {
        __asm__ volatile("" : : "r"(ittg_monotonic_ns()));
        __asm__ volatile("" : : "r"(ittg_monotonic_ns()));
    }
}

static void run_tasks(void)
{
    for (long i = 0; i < TASKS_PER_ROUND; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __itt_task_end(domain);
    }
}

/* The barrier stands for a program's own work, across which nothing stays in a register. */
static void run_tasks_apart(void)
{
    for (long i = 0; i < TASKS_PER_ROUND; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __asm__ volatile("" : : : "memory");
        __itt_task_end(domain);
        __asm__ volatile("" : : : "memory");
    }
}

static void create_strings(void)
{
    for (long i = 0; i < TASKS_PER_ROUND; i++)
        name = __itt_string_handle_create("a string made at every use");
}

/* The thread's cost is time on the wall, so that waiting for the recorder's own thread counts.
 * The process's includes what that thread finishes afterwards. */
static struct cost measure(void (*round)(void))
{
    double process_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID), wall_ns = read_ns(CLOCK_MONOTONIC);
    round();
    wall_ns = read_ns(CLOCK_MONOTONIC) - wall_ns;
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    process_ns = read_ns(CLOCK_PROCESS_CPUTIME_ID) - process_ns;
    return (struct cost){wall_ns / TASKS_PER_ROUND, process_ns / TASKS_PER_ROUND};
}

/* The first line of the file that starts with `prefix`, after that; or an empty text. */
static const char *find_line(const char *path, const char *prefix)
{
    static char line[256];
    const char *found = NULL;
    FILE *file = fopen(path, "r");
    while (file && !found && fgets(line, sizeof(line), file))
        found = strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
    if (file)
        fclose(file);
    return found ?: "";
}

static bool recorder_uses_cycles(void)
{
    const char *source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    const char *setting = getenv("ITT_TRACE_CLOCK") ?: "auto";
    return strcmp(setting, "auto") == 0 && strcmp(find_line(source, ""), "tsc\n") == 0;
}

static void print_ratio(const char *what, double *ratios, double target)
{
    struct spread ratio = spread_of(ratios, ROUNDS);
    printf("  %-26s %5.2f x (%.2f to %.2f)   target %.2f: %s\n", what, ratio.median, ratio.low,
           ratio.high, target, ratio.median <= target ? "met" : "MISSED");
}

static void print_time(const char *what, void (*round)(void))
{
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        times[i] = measure(round).thread_ns;
    struct spread time = spread_of(times, ROUNDS);
    printf("  %-26s %5.2f ns (%.2f to %.2f)\n", what, time.median, time.low, time.high);
}

/* In a child, as a process looks for a collector only once. */
static void measure_with_no_collector(void)
{
    pid_t child = fork();
    if (child == 0) {
        unsetenv("INTEL_LIBITTNOTIFY64");
        domain = __itt_domain_create("bench");
        name = __itt_string_handle_create("task");
        puts("With no collector");
        print_time("a task", run_tasks_apart);
        print_time("a string handle", create_strings);
        exit(0);
    }
    waitpid(child, NULL, 0);
}

int main(void)
{
    double floors[ROUNDS], on_thread[ROUNDS], in_process[ROUNDS];
    bool cycles = recorder_uses_cycles();
    const char *output = getenv("ITT_TRACE_OUTPUT");

    measure_with_no_collector();
    domain = __itt_domain_create("bench");
    name = __itt_string_handle_create("task");
    if (!(__itt_api_version()) || !output) {
        fputs("Run this through scripts/bench.\n", stderr);
        return 2;
    }

    for (int i = 0; i < ROUNDS; i++) {
        struct cost floor = measure(cycles ? read_cycles : read_monotonic);
        struct cost task = measure(run_tasks);
        floors[i] = floor.thread_ns;
        on_thread[i] = task.thread_ns / floor.thread_ns;
        in_process[i] = task.process_ns / floor.process_ns;
    }

    struct stat capture;
    if (stat(output, &capture) != 0) {
        perror(output);
        return 1;
    }
    double tasks = (double)ROUNDS * TASKS_PER_ROUND, bytes = (double)capture.st_size / tasks;
    printf("One ITT task, against two bare reads of %s (%.1f ns); %.0f tasks\n",
           cycles ? "the cycle counter" : "CLOCK_MONOTONIC", spread_of(floors, ROUNDS).median,
           tasks);
    print_ratio("time on the thread", on_thread, 1.10);
    print_ratio("CPU of the whole process", in_process, 1.5);
    printf("  %-26s %5.2f bytes              target 12: %s\n", "in the file", bytes,
           bytes <= 12 ? "met" : "MISSED");
    printf("  %-26s %5.1f MiB\n", "peak resident memory",
           strtod(find_line("/proc/self/status", "VmHWM:"), NULL) / 1024);

    domain->flags = 0;
    print_time("in a muted domain", run_tasks_apart);
    return 0;
}

/*
 * causal-steady ROUNDS: a program whose gains other load on the machine does not move.
 *
 * A round is 1 ms of CPU time in `work`, and then a rest of 5 ms. The rest is cut short by any time
 * for which the thread had no core, so rounds last as long as on an idle machine. Each is a visit
 * to a throughput point, and a request. It prints the share of its time that `work` took.
 */
#include "util/time.h"

#include <ittnotify.h>
#include <omnitrace/causal.h>
#include <stdio.h>
#include <stdlib.h>

#define WORK_NS 1000000
#define REST_NS 5000000
#define NS_PER_S 1000000000

/* Returns the CPU time that it took. */
__attribute__((noinline)) static uint64_t work(void)
{
    uint64_t begin_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID), spent_ns = 0;

    for (; spent_ns < WORK_NS; spent_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - begin_ns) {
        for (volatile int i = 0; i < 10000; i++)
            continue;
    }
    return spent_ns;
}

int main(int argc, char **argv)
{
    __itt_domain *domain = __itt_domain_create("steady");
    __itt_string_handle *name = __itt_string_handle_create("work");
    uint64_t begin_ns = ittg_monotonic_ns(), due_ns = begin_ns, worked_ns = 0;

    for (long rounds = argc == 2 ? strtol(argv[1], NULL, 10) : 0; rounds > 0; rounds--) {
        OMNITRACE_CAUSAL_BEGIN("request")
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        uint64_t spent_ns = work();
        __itt_task_end(domain);

        worked_ns += spent_ns;
        due_ns += spent_ns + REST_NS;
        struct timespec due = {(time_t)(due_ns / NS_PER_S), (long)(due_ns % NS_PER_S)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        OMNITRACE_CAUSAL_END("request")
        OMNITRACE_CAUSAL_PROGRESS_NAMED("round")
    }
    printf("%f\n", (double)worked_ns / (double)(ittg_monotonic_ns() - begin_ns));
    return 0;
}

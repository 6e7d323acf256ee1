/* Ends a fuzzer after $FUZZ_CPU_SECONDS of CPU time. libFuzzer's own limit is on the wall clock,
 * which says little on a busy machine. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

__attribute__((constructor)) static void limit_cpu_time(void)
{
    const char *seconds = getenv("FUZZ_CPU_SECONDS");
    struct itimerspec limit = {.it_value.tv_sec = seconds ? strtol(seconds, NULL, 10) : 0};
    timer_t timer;

    /* At this signal, libFuzzer finishes its input and exits with success. */
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &limit, NULL) != 0)
        abort();
}

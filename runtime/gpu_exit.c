#include "runtime/gpu_exit.h"

#include <signal.h>
#include <unistd.h>

#define SIGNAL_COUNT 64

struct ittg_gpu_exit_baseline ittg_gpu_exit_take_baseline(void)
{
    struct ittg_gpu_exit_baseline now = {.pid = getpid()};
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int bit = 0; bit < SIGNAL_COUNT; bit++)
        now.blocked_signals |= (uint64_t)(sigismember(&blocked, bit + 1) == 1) << bit;
    return now;
}

/* A handler for one use only has gone by the time that it runs, but its flag stays. */
static bool may_be_handled(int signal)
{
    struct sigaction action;

    return sigaction(signal, NULL, &action) == 0 &&
           ((action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
            action.sa_flags & SA_RESETHAND);
}

/* A handler runs with its own signal blocked. */
bool ittg_gpu_exit_is_orderly(struct ittg_gpu_exit_baseline baseline)
{
    struct ittg_gpu_exit_baseline now = ittg_gpu_exit_take_baseline();
    uint64_t newly_blocked = now.blocked_signals & ~baseline.blocked_signals;

    for (int bit = 0; bit < SIGNAL_COUNT; bit++) {
        if (newly_blocked >> bit & 1 && may_be_handled(bit + 1))
            return false;
    }
    return now.pid == baseline.pid;
}

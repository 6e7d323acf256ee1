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

/* A handler runs with its own signal blocked. */
bool ittg_gpu_exit_is_orderly(struct ittg_gpu_exit_baseline baseline)
{
    struct ittg_gpu_exit_baseline now = ittg_gpu_exit_take_baseline();
    return now.pid == baseline.pid && !(now.blocked_signals & ~baseline.blocked_signals);
}

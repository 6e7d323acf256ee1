/* Tells whether an exit is one at which the last GPU times may be read. Any thread. */
#ifndef ITTG_RUNTIME_GPU_EXIT_H
#define ITTG_RUNTIME_GPU_EXIT_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* How things stood for a thread while it used the driver in the ordinary way. */
struct ittg_gpu_exit_baseline {
    pid_t pid;
    uint64_t blocked_signals;
};

struct ittg_gpu_exit_baseline ittg_gpu_exit_take_baseline(void);

/* False in a forked child, which lacks the driver's threads and mappings. Also false in a signal
 * handler, which may have interrupted the holder of a lock. */
bool ittg_gpu_exit_is_orderly(struct ittg_gpu_exit_baseline baseline);

#endif
